//! `errand workflows`: saved workflows, from and to files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::push::Push;
use super::remote::Remote;
use super::{lines, results, task_file};
use crate::task::{WorkflowDefinition, split_version};

#[derive(Args)]
pub struct WorkflowsArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    /// Save each file as the workflow of its name. One that has not changed keeps its version
    Push(Push),
    /// Print a workflow, or write it to a JSON or YAML file
    Pull {
        #[arg(value_name = "NAME[@VERSION]")]
        workflow: String,
        file: Option<PathBuf>,
    },
    /// Save what a task did as a workflow
    Save {
        name: String,
        #[arg(long, value_name = "ID")]
        from_task: String,
    },
    /// List the workflows
    List,
    /// Delete a workflow with all its versions
    Delete { name: String },
}

pub async fn run(WorkflowsArgs { command, remote }: WorkflowsArgs) -> Result<ExitCode> {
    let client = remote.client()?;
    match command {
        Command::Push(push) => push.run(&remote, &client, "workflows", definition, line).await?,
        Command::Pull { workflow, file } => {
            let (name, version) = split_version(&workflow);
            let request = client.request(Method::GET, &["workflows", name]).query(&[("version", version)]);
            let mut saved: Map<String, Value> = client.json(request).await?;
            saved.retain(|key, _| !["name", "version", "created_at"].contains(&key.as_str()));
            match file {
                Some(file) => results::save(&file, task_file::text(&file, &saved.into())?.as_bytes())?,
                None => println!("{}", lines::json(&saved)),
            }
        }
        Command::Save { name, from_task } => {
            remote.print(&client.put(&["workflows", &name], &json!({"from_task": from_task})).await?, line)
        }
        Command::List => remote.print_all(&client.items(&["workflows"], &[], usize::MAX).await?, |one| Some(line(one))),
        Command::Delete { name } => client.delete(&["workflows", &name]).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A task's file will do too. Its inputs and stored secrets become defaults.
fn definition(file: &Path) -> Result<Value> {
    let (mut definition, run) = WorkflowDefinition::split(&task_file::read(file)?.value);
    for (key, values) in run.as_object().into_iter().flatten() {
        let is_values = ["inputs", "secrets"].contains(&key.as_str());
        ensure!(is_values, "{} has `{}`, which a workflow does not take", file.display(), lines::plain(key));
        for (name, value) in values.as_object().into_iter().flatten() {
            let parameter = definition["parameters"].get_mut(name).and_then(Value::as_object_mut);
            let parameter = parameter.with_context(|| {
                format!("`{}` is not among the parameters of {}", lines::plain(name), file.display())
            })?;
            parameter.insert("default".into(), value.clone());
        }
    }
    Ok(definition)
}

fn line(workflow: &Value) -> String {
    let names = Vec::from_iter(workflow["parameters"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()));
    let field = |pointer| lines::fields(workflow, &[pointer]);
    format!(
        "{}@{}  ({})  {}",
        field("/name"),
        field("/version"),
        lines::plain(&names.join(", ")),
        lines::faint(&field("/description"))
    )
}
