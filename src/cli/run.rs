//! `errand run`: one task, from its request to its records.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::{Context, Result};
use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::client::Client;
use super::draft::Draft;
use super::follow::{Answerer, follow};
use super::lines;
use super::own_service::OwnService;
use super::serve::Stops;
use crate::config::Config;
use crate::task::{FileRef, Records, Status, Task, TaskBody};

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    draft: Draft,

    /// Where records.json and downloads/ are written
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    out: PathBuf,

    /// Save the last picture of the page, as JPEG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,

    /// Print the task and its records as JSON
    #[arg(long)]
    json: bool,

    /// A running service [default: one is started for this run, with the settings below]
    #[arg(long, env = "ERRAND_URL", value_name = "URL", value_parser = super::client::service_url)]
    server: Option<Url>,

    #[command(flatten, next_help_heading = "Service")]
    config: Config,
}

pub async fn run(args: RunArgs) -> Result<ExitCode> {
    let request = args.draft.request().await?;
    fs::create_dir_all(&args.out).with_context(|| format!("cannot make {}", args.out.display()))?;
    let mut stops = Stops::listen()?;
    let Some(server) = &args.server else {
        let service = OwnService::for_task(args.config.clone(), &request.value).await?;
        let outcome = args.carry_out(&service.client, request, &mut stops).await;
        service.stop(&mut stops).await;
        return outcome;
    };
    let client = Client::for_service(server, args.config.api_key.as_ref(), &args.config.data)?;
    args.carry_out(&client, request, &mut stops).await
}

/// Submits a task and watches it. An interrupt cancels it.
pub async fn see_through(client: &Client, request: TaskBody, answerer: Answerer, stops: &mut Stops) -> Result<Task> {
    let id = client.post(&["tasks"], &request).await?.id;
    eprintln!("{}", lines::faint(&id));
    let task = tokio::select! {
        task = follow(client, &id, answerer) => task?,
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
        self.draft.upload_files(client, &mut request).await?;
        let task = see_through(client, request, Answerer::Terminal, stops).await?;
        let records: Records = client.get(&["tasks", &task.id, "records"]).await?;
        let shown = match &task.output {
            _ if self.json => lines::json(&Everything { task: &task, records: &records }),
            Some(output) => lines::json(output),
            None => lines::json(&records.values),
        };
        println!("{shown}");
        save(&self.out.join("records.json"), format!("{:#}\n", json!(records)).as_bytes())?;
        self.save_downloads(client, &records).await?;
        if let Some(path) = &self.screenshot {
            match client.bytes(&["tasks", &task.id, "screenshot"]).await {
                Ok(picture) => save(path, &picture)?,
                Err(error) => eprintln!("No screenshot was saved: {}", lines::plain(&error.to_string())),
            }
        }
        Ok(exit_code(&task))
    }

    /// A site chooses a file's name, so each gets a folder of its own, which it cannot leave.
    async fn save_downloads(&self, client: &Client, records: &Records) -> Result<()> {
        for file in records.values.values().filter_map(|value| FileRef::deserialize(value).ok()) {
            let last_part = |name: &str| PathBuf::from(Path::new(name).file_name().unwrap_or("file".as_ref()));
            let folder = self.out.join("downloads").join(last_part(&file.id));
            let bytes = client.bytes(&["files", &file.id]).await?;
            fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
            save(&folder.join(last_part(&file.name)), &bytes)?;
        }
        Ok(())
    }
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("{}", lines::faint(&format!("Wrote {}", path.display())));
    Ok(())
}
