//! `errand batches`: the batches of a running service.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde::Deserialize;
use serde_json::json;

use super::remote::Remote;
use super::{lines, rows};
use crate::task::Batch;

#[derive(Args)]
pub struct BatchesArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    /// List batches, newest first. `errand run --rows` starts one
    List {
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
    /// Show how a batch's rows stand
    Show { id: String },
    /// Follow a batch to its end, answering its pauses
    Watch { id: String },
    /// Write results.csv and every download
    Results {
        id: String,
        #[arg(long, default_value = ".", value_name = "FOLDER")]
        out: PathBuf,
    },
    /// Run failed rows again, but none that had sent something
    Retry {
        id: String,
        /// Run just this row, even if it had sent something
        #[arg(long = "row", value_name = "N")]
        rows: Option<Vec<u32>>,
    },
    /// End the rows that have not ended
    Cancel { id: String },
    /// Erase an ended batch, with its tasks
    Delete { id: String },
}

pub async fn run(BatchesArgs { command, remote }: BatchesArgs) -> Result<ExitCode> {
    let client = remote.client()?;
    let print = |batch: Batch| remote.print(&batch, line);
    match command {
        Command::List { limit } => {
            let batches = client.items(&["batches"], &[], limit).await?;
            remote.print_all(&batches, |batch| Batch::deserialize(batch).ok().as_ref().map(line));
        }
        Command::Show { id } => print(client.get(&["batches", &id]).await?),
        Command::Watch { id } => {
            client.get::<Batch>(&["batches", &id]).await?;
            print(rows::follow(&client, &id).await?);
        }
        Command::Results { id, out } => {
            std::fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
            return rows::save_results(&client, &client.get(&["batches", &id]).await?, &out).await;
        }
        Command::Retry { id, rows } => print(client.post(&["batches", &id, "retry"], &json!({"rows": rows})).await?),
        Command::Cancel { id } => print(client.post(&["batches", &id, "cancel"], &json!({})).await?),
        Command::Delete { id } => client.delete(&["batches", &id]).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn line(batch: &Batch) -> String {
    let Batch { id, status, workflow, created_at, .. } = batch;
    let created = created_at.strftime("%F %R UTC");
    lines::plain(&format!(
        "{id}  {status:11}  {created}  {}@{}  {}",
        workflow.name,
        workflow.version,
        lines::counts(batch)
    ))
}
