//! `errand run --rows`: a task for each row of a sheet, from the upload to a sheet of results.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anstream::{eprintln, println};
use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::Client;
use super::follow::{Answerer, OUTAGE, settle};
use super::serve::Stops;
use super::{lines, prompt, results};
use crate::task::{Batch, BatchStatus, Pause, PauseKind, RowResult, Status, WorkflowDefinition};

/// How many rows that did not succeed are printed. The sheet has them all.
const SHOWN_FAILURES: usize = 20;

#[derive(Args)]
pub struct RowsArgs {
    /// Run once for each row of this CSV or XLSX file, whose headers are the ${names}
    #[arg(long, value_name = "SHEET")]
    pub rows: Option<PathBuf>,

    /// The most rows that run at once [default: 4]
    #[arg(long, value_name = "N", requires = "rows")]
    concurrency: Option<u32>,

    /// Start no more rows once this many have failed
    #[arg(long, value_name = "N", requires = "rows")]
    stop_after_failures: Option<u32>,
}

impl RowsArgs {
    pub async fn start(&self, client: &Client, request: &Value, sheet: &Path, name: &str) -> Result<Batch> {
        let (definition, mut batch) = WorkflowDefinition::split(request);
        batch
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|key, _| !["name", "metadata"].contains(&key.as_str())));
        batch["file"] = json!(client.upload(sheet).await?.id);
        (batch["concurrency"], batch["stop_after_failures"]) =
            (json!(self.concurrency), json!(self.stop_after_failures));
        if batch["workflow"].is_string() {
            return client.post(&["batches"], &batch).await;
        }
        // A batch keeps its own copy. A name of its own leaves a saved workflow, which schedules may run, as it is.
        let name = format!("{}-{:06x}", name.trim_matches('-'), rand::random_range(0..1 << 24));
        client.put(&["workflows", &name], &definition).await?;
        batch["workflow"] = json!(name);
        let started = client.post(&["batches"], &batch).await;
        let _ = client.delete(&["workflows", &name]).await;
        started
    }
}

/// Watches a batch and saves its results. An interrupt cancels it.
pub async fn see_through(client: &Client, batch: Batch, out: &Path, stops: &mut Stops) -> Result<ExitCode> {
    eprintln!("{}", lines::faint(&batch.id));
    if !batch.ignored_columns.is_empty() {
        eprintln!("These columns are not used: {}", lines::plain(&batch.ignored_columns.join(", ")));
    }
    let batch = tokio::select! {
        batch = follow(client, &batch.id) => batch?,
        () = stops.next() => client.post(&["batches", &batch.id, "cancel"], &json!({})).await?,
    };
    save_results(client, &batch, out).await
}

/// Gives the batch once it has ended, or waits for answers that nobody is there to give.
pub async fn follow(client: &Client, id: &str) -> Result<Batch> {
    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:30} {pos}/{len}  {msg}  {eta} left")?);
    let mut last_seen = tokio::time::Instant::now();
    loop {
        let batch: Batch = match client.json(client.request(Method::GET, &["batches", id]).query(&[("wait", 1)])).await
        {
            Ok(batch) => batch,
            Err(error) if last_seen.elapsed() > OUTAGE => return Err(error),
            Err(_) => {
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
        };
        let ended = batch.counts.iter().filter(|(status, _)| status.has_ended()).map(|(_, count)| u64::from(*count));
        bar.set_length(batch.rows.unsigned_abs().into());
        bar.set_position(ended.sum());
        bar.set_message(lines::counts(&batch));
        if batch.status != BatchStatus::Running {
            bar.finish_and_clear();
            if batch.status == BatchStatus::Ended || !answer(client, id).await? {
                return Ok(batch);
            }
            bar.reset();
        }
        last_seen = tokio::time::Instant::now();
    }
}

/// Puts the open pauses to whoever is at the terminal, approvals together. False if nobody is there.
pub async fn answer(client: &Client, id: &str) -> Result<bool> {
    let open: Vec<Pause> = client.items(&["pauses"], &[("batch", Some(id.into()))], usize::MAX).await?;
    let (approvals, mut singly): (Vec<_>, Vec<_>) =
        open.iter().rev().partition(|pause| matches!(pause.ask.kind, PauseKind::Approval(_)));
    if approvals.len() > 1 {
        for pause in &approvals {
            eprintln!("{}\n{}", lines::plain(&pause.ask.message), lines::particulars(&pause.ask).join("\n"));
        }
        let question = format!("For these {}: approve / decline / each?", approvals.len());
        match prompt::choose(&question, &["approve", "decline", "each"]).await {
            None => return Ok(false),
            Some("each") => singly.extend(approvals),
            Some(action) => {
                let pauses = Vec::from_iter(approvals.iter().map(|pause| &pause.id));
                client.post::<Value>(&["batches", id, "answers"], &json!({"action": action, "pauses": pauses})).await?;
            }
        }
    } else {
        singly.extend(approvals);
    }
    for pause in singly {
        eprintln!("{}", lines::plain(&pause.ask.message));
        if !settle(client, pause, Answerer::Terminal).await {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Writes results.csv and every download, and says which rows did not succeed.
pub async fn save_results(client: &Client, batch: &Batch, out: &Path) -> Result<ExitCode> {
    let path = ["batches", &batch.id, "results"];
    let sheet = client.send(client.request(Method::GET, &path).query(&[("format", "csv")])).await?.bytes().await?;
    results::save(&out.join("results.csv"), &sheet)?;
    let rows: Vec<RowResult> = client.items(&path, &[], usize::MAX).await?;
    results::save_downloads(client, rows.iter().flat_map(|row| row.values.values()), out).await?;
    let failed = Vec::from_iter(rows.iter().filter(|row| row.status != Status::Succeeded));
    for row in failed.iter().take(SHOWN_FAILURES) {
        eprintln!(
            "Row {} {}: {}",
            row.row,
            row.status,
            lines::plain(row.message.as_deref().unwrap_or("it has not ended"))
        );
    }
    println!("{}", lines::counts(batch));
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
