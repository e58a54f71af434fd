//! Builds a task's request from a file and flags.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Map, Value, json};

use super::client::Client;
use super::{prompt, task_file};
use crate::task::TaskBody;

#[derive(Args)]
pub struct Draft {
    /// A task or a workflow, as JSON or YAML. Flags add to it and override it
    #[arg(required_unless_present_any = ["url", "workflow"])]
    file: Option<PathBuf>,

    /// A saved workflow to run
    #[arg(long, value_name = "NAME[@VERSION]", conflicts_with_all = ["file", "url", "goal"])]
    workflow: Option<String>,

    /// The first page
    #[arg(long)]
    url: Option<String>,

    /// What to get done, in words
    #[arg(long, value_name = "WORDS", required_unless_present_any = ["file", "workflow"])]
    goal: Option<String>,

    #[command(flatten)]
    pub values: Values,
}

#[derive(Args)]
pub struct Values {
    /// A value for ${NAME}
    #[arg(long = "input", value_name = "NAME=TEXT", value_parser = named)]
    inputs: Vec<(String, String)>,

    /// A secret for ${NAME}, from the environment variable VARIABLE or NAME, else asked for
    #[arg(long = "secret", value_name = "NAME[=VARIABLE]")]
    secrets: Vec<String>,

    /// A file for an upload step, whose id becomes ${NAME}
    #[arg(long = "upload", value_name = "NAME=PATH", value_parser = named)]
    uploads: Vec<(String, String)>,

    /// The saved login to start from and to update
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

pub fn named(pair: &str) -> Result<(String, String), &'static str> {
    let (name, text) = pair.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=…")?;
    Ok((name.to_owned(), text.to_owned()))
}

impl Draft {
    pub async fn request(&self) -> Result<TaskBody> {
        let mut task = self.file.as_deref().map_or(Ok(json!({}).into()), task_file::read)?;
        for (field, given) in [("url", &self.url), ("goal", &self.goal), ("workflow", &self.workflow)] {
            given.iter().for_each(|text| task.value[field] = json!(text));
        }
        self.values.add_to(task).await
    }

    /// What its runs are listed as.
    pub fn name(&self) -> String {
        let stem = self.file.as_deref().and_then(Path::file_stem).unwrap_or("run".as_ref()).to_string_lossy();
        stem.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' }).take(40).collect()
    }
}

impl Values {
    pub async fn add_to(&self, mut task: TaskBody) -> Result<TaskBody> {
        self.profile.iter().for_each(|name| task.value["profile"] = json!(name));
        for (name, text) in &self.inputs {
            section(&mut task, "inputs")?.insert(name.clone(), json!(text));
        }
        for flag in &self.secrets {
            let (name, text) = secret(flag).await?;
            // The file may say where the secret can be typed, and leave its value out.
            match section(&mut task, "secrets")?.entry(name).or_insert(Value::Null) {
                Value::Object(fields) => {
                    let field = if fields.contains_key("totp") { "totp" } else { "value" };
                    fields.insert(field.to_owned(), json!(text));
                }
                whole => *whole = json!(text),
            }
        }
        Ok(task)
    }

    pub async fn upload_files(&self, client: &Client, task: &mut TaskBody) -> Result<()> {
        for (name, path) in &self.uploads {
            let file = client.upload(path.as_ref()).await?;
            section(task, "inputs")?.insert(name.clone(), json!(file.id));
        }
        Ok(())
    }
}

fn section<'a>(task: &'a mut TaskBody, name: &str) -> Result<&'a mut Map<String, Value>> {
    let section = task.value.as_object_mut().and_then(|task| task.entry(name).or_insert(json!({})).as_object_mut());
    section.with_context(|| format!("the task's `{name}` must be an object"))
}

async fn secret(flag: &str) -> Result<(&str, String)> {
    if let Some((name, variable)) = flag.split_once('=') {
        // What follows the sign is not repeated: it may be the secret itself, given by mistake.
        let unset = || format!("--secret {name}=… must name an environment variable that is set, not give the value");
        return Ok((name, std::env::var(variable).ok().with_context(unset)?));
    }
    let text = match std::env::var(flag) {
        Ok(text) => Some(text),
        Err(_) => prompt::ask(&format!("{flag}:"), true).await,
    };
    Ok((flag, text.with_context(|| format!("the secret {flag} is not in the environment, and nobody typed it"))?))
}
