//! `errand tasks`: the tasks of a running service.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::client::{Client, service_url};
use super::draft::named;
use super::follow::{Answerer, follow};
use super::run::exit_code;
use super::{lines, prompt};
use crate::config::DataConfig;
use crate::task::Task;

const PAGE_SIZE: usize = 100;

#[derive(Args)]
pub struct TasksArgs {
    #[command(subcommand)]
    command: Command,

    /// The service
    #[arg(long, env = "ERRAND_URL", default_value = "http://127.0.0.1:8080", global = true, value_name = "URL", value_parser = service_url)]
    server: Url,

    /// [default: the key that a service on this machine generated]
    #[arg(long, env = "ERRAND_API_KEY", hide_env_values = true, global = true, value_name = "KEY")]
    api_key: Option<String>,

    /// Print what the API returns
    #[arg(long, global = true)]
    json: bool,

    #[command(flatten)]
    data: DataConfig,
}

#[derive(Subcommand)]
enum Command {
    /// List tasks, newest first
    List {
        /// Such as needs_human or failed
        #[arg(long)]
        status: Option<String>,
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
    /// approve, decline, continue, provide, choose or retry [default: asked for]
    action: Option<String>,
    /// Answer only if this is still the open pause
    #[arg(long, value_name = "ID")]
    pause: Option<String>,
    /// With provide. Leave the action out to be asked for a password instead
    #[arg(long = "value", value_name = "NAME=TEXT", value_parser = named, requires = "action")]
    values: Vec<(String, String)>,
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

pub async fn run(args: TasksArgs) -> Result<ExitCode> {
    let client = Client::for_service(&args.server, args.api_key.as_ref(), &args.data)?;
    let print_task = |task: &Task| match args.json {
        true => println!("{}", lines::json(task)),
        false => println!("{}", lines::whole(task)),
    };
    let print_items = |items: Vec<Value>, line: fn(&Value) -> Option<String>| match args.json {
        true => println!("{}", lines::json(&items)),
        false => items.iter().filter_map(line).for_each(|line| println!("{line}")),
    };
    match args.command {
        Command::List { status, limit } => {
            let tasks = items(&client, &["tasks"], status, limit).await?;
            print_items(tasks, |task| Task::deserialize(task).ok().as_ref().map(lines::row));
        }
        Command::Journal { id } => {
            print_items(items(&client, &["tasks", &id, "journal"], None, usize::MAX).await?, lines::entry)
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
        Command::Cancel { id } => print_task(&client.post(&["tasks", &id, "cancel"], &json!({})).await?),
        Command::Resume { id, limits } => {
            print_task(&client.post(&["tasks", &id, "resume"], &json!({"limits": Map::from_iter(limits)})).await?);
        }
        Command::Answer(given) => print_task(&given.send(&client).await?),
        Command::Watch { id } => {
            client.get::<Task>(&["tasks", &id]).await?;
            let task = follow(&client, &id, Answerer::Terminal).await?;
            print_task(&task);
            return Ok(exit_code(&task));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The first items of a list, over as many pages as that takes.
async fn items(client: &Client, path: &[&str], status: Option<String>, most: usize) -> Result<Vec<Value>> {
    #[derive(Deserialize)]
    struct Page {
        items: Vec<Value>,
        next: Option<String>,
    }
    let (mut items, mut after) = (Vec::new(), None);
    while items.len() < most {
        let size = PAGE_SIZE.min(most - items.len()).to_string();
        let query = [("status", status.clone()), ("after", after), ("limit", Some(size))];
        let page: Page = client.json(client.request(Method::GET, path).query(&query)).await?;
        items.extend(page.items);
        let Some(next) = page.next else { break };
        after = Some(next);
    }
    Ok(items)
}

impl AnswerArgs {
    async fn send(self, client: &Client) -> Result<Task> {
        let task: Task = client.get(&["tasks", &self.id]).await?;
        let pause = task
            .pause
            .with_context(|| format!("the task is not waiting for an answer: it is {}", lines::word(task.status)))?;
        ensure!(
            self.pause.as_ref().is_none_or(|meant| *meant == *pause.id),
            "the task is now on another pause, {}",
            pause.id
        );
        let answer = match self.action {
            Some(action) => {
                let values = Map::from_iter(self.values.into_iter().map(|(name, text)| (name, text.into())));
                let values = (!values.is_empty()).then_some(values);
                let mut answer = json!({"action": action, "values": values, "candidate": self.candidate, "max_amount": self.max_amount});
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
