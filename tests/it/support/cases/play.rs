//! Takes one case through the service, and checks all that it expects.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::{Map, Value, json};

use super::{Case, Expected, Screen, Turn};
use crate::support::TestApp;
use crate::support::client::path;
use crate::support::matching::{check, check_among};
use crate::support::site::{PAGES, Run};

const JOURNAL_LINES_SHOWN: usize = 12;

pub struct Play<'a> {
    pub name: &'a Path,
    pub app: &'a TestApp,
    pub run: Run,
    pub task: Value,
}

impl<'a> Play<'a> {
    pub fn new(name: &'a Path, app: &'a TestApp, run: Run) -> Self {
        Self { name, app, run, task: Value::Null }
    }

    /// Runs the task until it ends or pauses.
    pub async fn start(&mut self, task: Value) -> Result<()> {
        self.task = self.app.create(self.with_files(task).await?).await;
        self.task = self.app.settle(&self.task).await;
        Ok(())
    }

    pub async fn answer(&mut self, answer: Value) -> Result<()> {
        self.task = self.app.answer(&self.task, answer_for(&self.task["pause"], answer)?).await;
        Ok(())
    }

    /// `sent` gives all that the models have been sent.
    pub async fn through(&mut self, case: Case, sent: impl Fn() -> String) -> Result<()> {
        self.start(case.task.into()).await?;
        for (turn, number) in case.pauses.into_iter().zip(1..) {
            self.take(turn).await.with_context(|| format!("at pause {number}"))?;
        }
        self.check_ending(&case.expect).await?;
        check_texts("what the models were sent", &sent(), &case.expect.sent, &case.expect.never_sent)
    }

    async fn with_files(&self, task: Value) -> Result<Value> {
        let (written, mut filled) = (task.to_string(), task.to_string());
        for found in Regex::new(r"\{file:([^}]+)\}")?.captures_iter(&written) {
            let bytes =
                fs::read(Path::new(PAGES).join(self.name).with_file_name(&found[1])).context(found[0].to_owned())?;
            filled = filled.replace(&found[0], &self.app.upload(&found[1], bytes).await);
        }
        Ok(serde_json::from_str(&filled)?)
    }

    async fn take(&mut self, turn: Turn) -> Result<()> {
        self.check_standing(&json!({"status": "needs_human", "pause": turn.expect}))?;
        self.check_page(&turn.reports, &turn.screen).await?;
        for mut input in turn.inputs {
            if let Some(name) = input.pointer_mut("/click/control") {
                let screen = self.screen().await;
                let control = items(&screen["controls"]).iter().find(|control| control["name"] == *name);
                *name = control.with_context(|| format!("no control to click is named {name}"))?["id"].clone();
            }
            self.app.post(&path(&self.task, "/input"), input).await.ok();
        }
        self.answer(turn.answer).await
    }

    async fn check_ending(&self, expect: &Expected) -> Result<()> {
        self.check_standing(&json!({"status": expect.status.as_deref().unwrap_or("succeeded"), "stop": expect.stop}))?;
        self.check_page(&expect.reports, &expect.screen).await?;
        for (key, wanted) in &expect.task {
            check(key, wanted, &self.task[key])?;
        }
        let (records, journal) = (self.app.records(&self.task).await, self.app.journal(&self.task).await);
        check("values", &json!(expect.values), &records["values"])?;
        check("sources", &json!(expect.sources), &records["sources"])?;
        for name in &expect.no_values {
            ensure!(records["values"].get(name).is_none(), "{name} is among the records");
        }
        for (name, wanted) in &expect.downloads {
            let id = records["values"][name]["id"].as_str().with_context(|| format!("{name} is not a file"))?;
            check(name, wanted, &self.app.get(&format!("/v1/files/{id}")).await.text().into())?;
        }
        check_among("journal", &expect.journal, &expect.no_journal, &journal)?;
        let shown = json!([self.task, records, journal]).to_string() + &self.app.process.log();
        check_texts("the task with its records, journal and log", &shown, &[], &expect.never_shown)
    }

    fn check_standing(&self, wanted: &Value) -> Result<()> {
        let standing = ["status", "stop", "pause", "step"].map(|key| (key.to_owned(), self.task[key].clone()));
        check("task", wanted, &Value::from_iter(standing))
    }

    async fn check_page(&self, reports: &Option<Value>, wanted: &Option<Screen>) -> Result<()> {
        if let Some(reports) = reports {
            check("reports", reports, &self.run.reports().into())?;
        }
        let Some(wanted) = wanted else { return Ok(()) };
        let screen = self.screen().await;
        let keyed = |controls: &[Value]| -> Vec<Value> {
            let key = |control: &Value| if control.is_string() { json!({"name": control}) } else { control.clone() };
            controls.iter().map(key).collect()
        };
        check_among("controls", &keyed(&wanted.controls), &keyed(&wanted.no_controls), items(&screen["controls"]))?;
        check_texts("the screen's text", screen["text"].as_str().unwrap_or_default(), &wanted.text, &wanted.no_text)
    }

    async fn screen(&self) -> Value {
        self.app.get(&path(&self.task, "/screen")).await.ok()
    }

    /// Frees the task's browser for the other cases, and gives the end of its journal.
    pub async fn abandon(&self) -> String {
        if self.task.is_null() {
            return String::new();
        }
        let journal = self.app.journal(&self.task).await;
        self.app.post(&path(&self.task, "/cancel"), json!({})).await;
        let line = |entry: &Value| {
            let mut fields = entry.as_object().cloned().unwrap_or_default();
            fields.retain(|key, value| {
                !value.is_null() && !["at", "seq", "outline", "elapsed_ms"].contains(&key.as_str())
            });
            format!("\n    {:.300}", Value::from(fields).to_string())
        };
        journal[journal.len().saturating_sub(JOURNAL_LINES_SHOWN)..].iter().map(line).collect()
    }
}

fn check_texts(what: &str, text: &str, wanted: &[String], unwanted: &[String]) -> Result<()> {
    for words in wanted {
        ensure!(text.contains(words), "{what} lacks {words:?}: {text:.1500}");
    }
    for words in unwanted {
        ensure!(!text.contains(words), "{what} holds {words:?}");
    }
    Ok(())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Turns a case's field labels and candidate's place into the names that this pause gave them.
fn answer_for(pause: &Value, mut answer: Value) -> Result<Value> {
    if let Some(place) = answer["candidate"].as_u64() {
        let candidate = items(&pause["candidates"]).iter().zip(1..).find(|(_, number)| *number == place);
        answer["candidate"] = candidate.with_context(|| format!("no candidate {place} in {pause}"))?.0["id"].clone();
    }
    if let Some(values) = answer["values"].as_object() {
        let named = |(word, text): (&String, &Value)| {
            let holds = |field: &&Value| {
                format!("{} {}", field["name"], field["label"]).to_lowercase().contains(&word.to_lowercase())
            };
            let name = items(&pause["fields"]).iter().find(holds).and_then(|field| field["name"].as_str());
            Ok((name.with_context(|| format!("no field for {word:?} in {pause}"))?.to_owned(), text.clone()))
        };
        answer["values"] = values.iter().map(named).collect::<Result<Map<_, _>>>()?.into();
    }
    Ok(answer)
}
