//! `errand tasks`: the tasks of a running service.

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::client::Client;
use super::draft::named;
use super::follow::{Answerer, Watch};
use super::remote::Remote;
use super::run::exit_code;
use super::{lines, prompt, results, task_file};
use crate::task::{ScreenView, Task};

#[derive(Args)]
pub struct TasksArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    /// List tasks, newest first
    List {
        /// Such as needs_human or failed
        #[arg(long)]
        status: Option<String>,
        #[arg(long, value_name = "NAME")]
        workflow: Option<String>,
        #[arg(long, value_name = "ID")]
        batch: Option<String>,
        #[arg(long, value_name = "NAME")]
        schedule: Option<String>,
        /// Only those whose name, goal, first page or metadata holds this
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
    /// Show where a task stands
    Show { id: String },
    /// Print what a task has done
    Journal { id: String },
    /// Print what a task has read
    Records {
        id: String,
        /// Print this list as CSV
        #[arg(long, value_name = "NAME")]
        csv: Option<String>,
    },
    /// List the controls of a task's page, each by the target that names it
    Screen { id: String },
    /// Print what a task did, as steps that run again with no model
    Steps { id: String },
    /// Save a task's run as one HTML file, to attach to a bug report
    Report { id: String, file: PathBuf },
    /// Pause a task before its next action, to take over
    Pause { id: String },
    /// Follow a task to its end, answering its pauses
    Watch { id: String },
    /// Answer a task's pause
    Answer(AnswerArgs),
    /// End a task
    Cancel { id: String },
    /// Continue a stopped task
    Resume {
        id: String,
        /// A limit to raise, such as actions=200
        #[arg(long = "limit", value_name = "NAME=N", value_parser = limit)]
        limits: Vec<(String, Value)>,
    },
}

#[derive(Args)]
struct AnswerArgs {
    id: String,
    /// approve, decline, continue, provide, choose, retry, run, skip or finish [default: asked for]
    action: Option<String>,
    /// Answer only if this is still the open pause
    #[arg(long, value_name = "ID")]
    pause: Option<String>,
    /// With provide. Leave the action out to be asked for a password instead
    #[arg(long = "value", value_name = "NAME=TEXT", value_parser = named, requires = "action")]
    values: Vec<(String, String)>,
    /// With run: a step, in plain words or as JSON
    #[arg(long = "step", value_name = "STEP", requires = "action")]
    steps: Vec<String>,
    /// With choose
    #[arg(long, value_name = "ID", requires = "action")]
    candidate: Option<String>,
    /// With approve: how high a moving price may rise
    #[arg(long, value_name = "N", requires = "action")]
    max_amount: Option<serde_json::Number>,
}

fn limit(pair: &str) -> Result<(String, Value), &'static str> {
    let (name, number) = named(pair)?;
    Ok((name, Value::Number(number.parse().map_err(|_| "expected a number after =")?)))
}

pub async fn run(TasksArgs { command, remote }: TasksArgs) -> Result<ExitCode> {
    let client = remote.client()?;
    let print_task = |task: &Task| remote.print(task, lines::whole);
    match command {
        Command::List { status, workflow, batch, schedule, search, limit } => {
            let filter =
                [("status", status), ("workflow", workflow), ("batch", batch), ("schedule", schedule), ("q", search)];
            let tasks = client.items(&["tasks"], &filter, limit).await?;
            remote.print_all(&tasks, |task| Task::deserialize(task).ok().as_ref().map(lines::row));
        }
        Command::Journal { id } => {
            remote.print_all(&client.items(&["tasks", &id, "journal"], &[], usize::MAX).await?, lines::entry)
        }
        Command::Records { id, csv: None } => {
            println!("{}", lines::json(&client.get::<Value>(&["tasks", &id, "records"]).await?))
        }
        Command::Records { id, csv: Some(name) } => {
            let request =
                client.request(Method::GET, &["tasks", &id, "records"]).query(&[("format", "csv"), ("name", &name)]);
            client.send(request).await?.text().await?.lines().for_each(|line| println!("{}", lines::plain(line)));
        }
        Command::Show { id } => print_task(&client.get(&["tasks", &id]).await?),
        Command::Screen { id } => {
            remote.print::<ScreenView>(&client.get(&["tasks", &id, "screen"]).await?, lines::screen)
        }
        Command::Steps { id } => println!("{}", lines::json(&client.get::<Value>(&["tasks", &id, "steps"]).await?)),
        Command::Report { id, file } => results::save(&file, &client.bytes(&["tasks", &id, "report"]).await?)?,
        Command::Pause { id } => {
            print_task(
                &client.json(client.request(Method::POST, &["tasks", &id, "pause"]).query(&[("wait", 30)])).await?,
            );
        }
        Command::Cancel { id } => print_task(&client.post(&["tasks", &id, "cancel"], &json!({})).await?),
        Command::Resume { id, limits } => {
            print_task(&client.post(&["tasks", &id, "resume"], &json!({"limits": Map::from_iter(limits)})).await?);
        }
        Command::Answer(given) => print_task(&given.send(&client).await?),
        Command::Watch { id } => {
            client.get::<Task>(&["tasks", &id]).await?;
            let task = Watch::new(&client, &id).follow(Answerer::Terminal).await?;
            print_task(&task);
            return Ok(exit_code(&task));
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl AnswerArgs {
    async fn send(self, client: &Client) -> Result<Task> {
        let task: Task = client.get(&["tasks", &self.id]).await?;
        let pause =
            task.pause.with_context(|| format!("the task is not waiting for an answer: it is {}", task.status))?;
        ensure!(
            self.pause.as_ref().is_none_or(|meant| *meant == *pause.id),
            "the task is now on another pause, {}",
            pause.id
        );
        let answer = match self.action {
            Some(action) => {
                let values = Map::from_iter(self.values.into_iter().map(|(name, text)| (name, text.into())));
                let values = (!values.is_empty()).then_some(values);
                let steps = self.steps.iter().map(|step| task_file::step(step)).collect::<Result<Vec<_>>>()?;
                let steps = (!steps.is_empty()).then_some(steps);
                let mut answer = json!({"action": action, "values": values, "steps": steps, "candidate": self.candidate, "max_amount": self.max_amount});
                answer.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
                answer
            }
            None => {
                anstream::eprintln!("{}", lines::plain(&pause.ask.message));
                lines::particulars(&pause.ask).iter().for_each(|line| anstream::eprintln!("{line}"));
                prompt::answer(&pause).await.context("no answer was given")?
            }
        };
        client.post(&["tasks", &self.id, "pauses", &pause.id, "answer"], &answer).await
    }
}
