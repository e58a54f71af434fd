//! `errand run`: one task, from its request to its records.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::client::{Client, refusal};
use super::draft::Draft;
use super::follow::{Answerer, Watch};
use super::own_service::ServiceArgs;
use super::results::{save, save_downloads};
use super::serve::Stops;
use super::{lines, rows};
use crate::task::{Records, Status, Task, TaskBody, WorkflowDefinition};

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    draft: Draft,

    #[command(flatten)]
    rows: rows::RowsArgs,

    /// Where records.json or results.csv, and downloads/, are written
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    out: PathBuf,

    /// Save the last picture of the page, as JPEG
    #[arg(long, value_name = "FILE", conflicts_with = "rows")]
    screenshot: Option<PathBuf>,

    /// Print the task and its records as JSON
    #[arg(long, conflicts_with = "rows")]
    json: bool,

    #[command(flatten)]
    service: ServiceArgs,
}

pub async fn run(args: RunArgs) -> Result<ExitCode> {
    let request = args.draft.request().await?;
    fs::create_dir_all(&args.out).with_context(|| format!("cannot make {}", args.out.display()))?;
    args.service.with(&request.value.clone(), async |client, stops| args.carry_out(client, request, stops).await).await
}

/// Submits a task and watches it. An interrupt cancels it.
pub async fn see_through(client: &Client, request: TaskBody, answerer: Answerer, stops: &mut Stops) -> Result<Task> {
    let id = client.post::<Task>(&["tasks"], &request).await?.id;
    let mut watch = Watch::new(client, &id);
    eprintln!("{}", lines::faint(&id));
    let task = tokio::select! {
        task = watch.follow(answerer) => task?,
        () = stops.next() => client.post(&["tasks", &id, "cancel"], &json!({})).await?,
    };
    eprintln!("\n{}", lines::standing(&task));
    Ok(task)
}

pub fn exit_code(task: &Task) -> ExitCode {
    if task.status == Status::Succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// What `--json` prints.
#[derive(Serialize)]
struct Everything<'a> {
    task: &'a Task,
    records: &'a Records,
}

impl RunArgs {
    async fn carry_out(&self, client: &Client, mut request: TaskBody, stops: &mut Stops) -> Result<ExitCode> {
        self.draft.values.upload_files(client, &mut request).await?;
        if let Some(sheet) = &self.rows.rows {
            let batch = self.rows.start(client, &request.value, sheet, &self.draft.name()).await?;
            return rows::see_through(client, batch, &self.out, stops).await;
        }
        if request.value.get("parameters").is_some() {
            let (definition, run) = WorkflowDefinition::split(&request.value);
            let task = WorkflowDefinition::parse(&definition).and_then(|(definition, _)| definition.bind(&run));
            request = request.with_value(task.map_err(|faults| refusal(&faults))?);
        }
        let task = see_through(client, request, Answerer::Terminal, stops).await?;
        let records: Records = client.get(&["tasks", &task.id, "records"]).await?;
        let shown = match &task.output {
            _ if self.json => lines::json(&Everything { task: &task, records: &records }),
            Some(output) => lines::json(output),
            None => lines::json(&records.values),
        };
        println!("{shown}");
        save(&self.out.join("records.json"), format!("{:#}\n", json!(records)).as_bytes())?;
        save_downloads(client, records.values.values(), &self.out).await?;
        if let Some(path) = &self.screenshot {
            match client.bytes(&["tasks", &task.id, "screenshot"]).await {
                Ok(picture) => save(path, &picture)?,
                Err(error) => eprintln!("No screenshot was saved: {}", lines::plain(&error.to_string())),
            }
        }
        Ok(exit_code(&task))
    }
}
