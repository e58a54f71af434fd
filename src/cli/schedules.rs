//! `errand schedules`: workflows that run by the clock.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::push::Push;
use super::remote::Remote;
use super::{lines, task_file};

#[derive(Args)]
pub struct SchedulesArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    /// Save each file, which holds a workflow's name, a cron pattern and a time zone, as the schedule of its name
    Push(Push),
    /// List the schedules, with their next times and last tasks
    List,
    /// Turn a schedule on
    Enable { name: String },
    /// Turn a schedule off
    Disable { name: String },
    /// Delete a schedule
    Delete { name: String },
}

pub async fn run(SchedulesArgs { command, remote }: SchedulesArgs) -> Result<ExitCode> {
    let client = remote.client()?;
    match command {
        Command::Push(push) => push.run(&remote, &client, "schedules", task_file::read, line).await?,
        Command::List => remote.print_all(&client.items(&["schedules"], &[], usize::MAX).await?, |one| Some(line(one))),
        Command::Enable { name } => {
            remote.print(&client.post(&["schedules", &name, "enable"], &json!({})).await?, line)
        }
        Command::Disable { name } => {
            remote.print(&client.post(&["schedules", &name, "disable"], &json!({})).await?, line)
        }
        Command::Delete { name } => client.delete(&["schedules", &name]).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn line(schedule: &Value) -> String {
    let next = schedule["next_at"].as_str().map_or("off".into(), |time| format!("next {}", lines::plain(time)));
    let last = lines::fields(schedule, &["/last_task/status", "/last_task/id", "/last_error"]);
    format!("{}  {next}  {last}", lines::fields(schedule, &["/name", "/workflow", "/cron", "/timezone"]))
}
