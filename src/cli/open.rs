//! `errand open`: works a page one step at a time, and saves the steps that worked.

use std::path::Path;
use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::client::Client;
use super::draft::Values;
use super::follow::{Answerer, Watch, settle};
use super::own_service::ServiceArgs;
use super::{lines, prompt, results, task_file};
use crate::task::{Pause, Records, ScreenView, Task, TaskBody, WorkflowDefinition};

const HELP: &str = "Type a step, such as `click Sign in` or `extract: {what: orders, into: rows}`. Or:
  /screen       list the page's controls
  /records      print what has been read
  /steps        print the steps that worked
  /save FILE    write them as a workflow, in JSON or YAML
  /quit         finish";

#[derive(Args)]
pub struct OpenArgs {
    /// The first page
    url: String,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    service: ServiceArgs,
}

pub async fn run(OpenArgs { url, values, service }: OpenArgs) -> Result<ExitCode> {
    let mut request = values.add_to(json!({"url": url, "options": {"keep_open": true}}).into()).await?;
    let needs = request.value.clone();
    let work = async |client: &Client, stops: &mut _| {
        values.upload_files(client, &mut request).await?;
        let id = client.post::<Task>(&["tasks"], &request).await?.id;
        eprintln!("{}", lines::faint(&id));
        let mut session = Session { client, id: &id, request: &request, shown: String::new() };
        let task = tokio::select! {
            task = session.work() => task?,
            () = super::serve::Stops::next(stops) => client.post(&["tasks", &id, "cancel"], &json!({})).await?,
        };
        eprintln!("{}", lines::standing(&task));
        Ok(super::run::exit_code(&task))
    };
    service.with(&needs, work).await
}

struct Session<'a> {
    client: &'a Client,
    id: &'a str,
    request: &'a TaskBody,
    /// The list of controls that was printed last.
    shown: String,
}

impl Session<'_> {
    async fn work(&mut self) -> Result<Task> {
        eprintln!("{HELP}");
        let mut watch = Watch::new(self.client, self.id);
        loop {
            let task = watch.until_it_rests().await?;
            match &task.pause {
                Some(pause) if pause.ask.kind.is_open() => self.take_step(pause).await?,
                Some(pause) if settle(self.client, pause, Answerer::Terminal).await => {}
                Some(_) => return self.client.post(&["tasks", self.id, "cancel"], &json!({})).await,
                None => return Ok(task),
            }
        }
    }

    /// Returns once the pause has its answer.
    async fn take_step(&mut self, pause: &Pause) -> Result<()> {
        self.show_new_controls().await;
        loop {
            let line = prompt::ask(">", false).await.unwrap_or("/quit".into());
            let answered = async {
                let Some(answer) = self.obey(line.trim()).await? else { return Ok(false) };
                self.client
                    .post::<Task>(&["tasks", self.id, "pauses", &pause.id, "answer"], &answer)
                    .await
                    .map(|_| true)
            };
            match answered.await {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) => {
                    eprintln!("{}", format!("{error:#}").lines().map(lines::plain).collect::<Vec<_>>().join("\n"));
                    let task: Task = self.client.get(&["tasks", self.id]).await?;
                    if task.pause.is_none_or(|open| open.id != pause.id) {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// The answer that the line stands for, if it is not dealt with here.
    async fn obey(&self, line: &str) -> Result<Option<Value>> {
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        match command {
            "" => {}
            "/quit" => return Ok(Some(json!({"action": "finish"}))),
            "/screen" => println!("{}", self.screen().await?),
            "/records" => {
                println!("{}", lines::json(&self.client.get::<Records>(&["tasks", self.id, "records"]).await?.values))
            }
            "/steps" => println!("{}", lines::json(&self.steps().await?)),
            "/save" if !rest.is_empty() => {
                let mut workflow = WorkflowDefinition::from_task(&self.request.value, &self.steps().await?);
                workflow.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| *field != json!({})));
                let file = Path::new(rest.trim());
                results::save(file, task_file::text(file, &workflow)?.as_bytes())?;
            }
            _ if command.starts_with('/') => eprintln!("{HELP}"),
            _ => return Ok(Some(json!({"action": "run", "steps": [task_file::step(line)?]}))),
        }
        Ok(None)
    }

    async fn steps(&self) -> Result<Value> {
        Ok(self.client.get::<Value>(&["tasks", self.id, "steps"]).await?["steps"].take())
    }

    async fn screen(&self) -> Result<String> {
        Ok(lines::screen(&self.client.get::<ScreenView>(&["tasks", self.id, "screen"]).await?))
    }

    async fn show_new_controls(&mut self) {
        let Ok(screen) = self.screen().await else { return };
        let is_new_page = screen.lines().next() != self.shown.lines().next();
        let new = screen.lines().filter(|line| is_new_page || !self.shown.lines().any(|shown| shown == *line));
        new.for_each(|line| println!("{line}"));
        self.shown = screen;
    }
}
