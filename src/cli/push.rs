//! The `push` of workflows and of schedules: saves each file under its name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::Value;

use super::client::Client;
use super::remote::Remote;

#[derive(Args)]
pub struct Push {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Save one file under this name
    #[arg(long)]
    name: Option<String>,
}

impl Push {
    /// `collection` is the route that they are saved under.
    pub async fn run<Body: Serialize>(
        &self,
        remote: &Remote,
        client: &Client,
        collection: &str,
        read: impl Fn(&Path) -> Result<Body>,
        line: impl Fn(&Value) -> String,
    ) -> Result<()> {
        ensure!(self.name.is_none() || self.files.len() == 1, "--name is for one file");
        for file in &self.files {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let saved = client.put(&[collection, self.name.as_deref().unwrap_or(&stem)], &read(file)?).await;
            remote.print(&saved.with_context(|| format!("cannot save {}", file.display()))?, &line);
        }
        Ok(())
    }
}
