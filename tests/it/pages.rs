//! Runs the cases in `tests/pages`. CONTRIBUTING.md gives their format.

use std::fs;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::{FutureExt, StreamExt, stream};
use indexmap::IndexMap;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::support::client::path;
use crate::support::matching::{check, check_among};
use crate::support::models::{Asked, Belief, Jev};
use crate::support::site::{PAGES, Run};
use crate::support::{Site, TestApp};

const AT_ONCE: usize = 3;
const JOURNAL_LINES_SHOWN: usize = 12;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    task: Map<String, Value>,
    #[serde(default)]
    pauses: Vec<Turn>,
    expect: Expected,
    jev: Option<Vec<Rule>>,
}

/// What the stand-in for Jev answers to some questions.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    question: String,
    shows: Option<String>,
    answer: Opinion,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Opinion {
    Sure(bool),
    Probability(f64),
    OptionWith(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Turn {
    expect: Value,
    reports: Option<Value>,
    screen: Option<Screen>,
    #[serde(default)]
    inputs: Vec<Value>,
    answer: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    status: Option<String>,
    stop: Map<String, Value>,
    task: Map<String, Value>,
    reports: Option<Value>,
    values: Map<String, Value>,
    downloads: IndexMap<String, Value>,
    screen: Option<Screen>,
    journal: Vec<Value>,
    no_journal: Vec<Value>,
    never_shown: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Screen {
    controls: Vec<Value>,
    no_controls: Vec<Value>,
    text: Vec<String>,
    no_text: Vec<String>,
}

#[tokio::test]
async fn every_case_does_what_it_expects() {
    let words = std::env::var("CASES").unwrap_or_default();
    let mut names = cases_in(Path::new(PAGES));
    names.retain(|name| words.split(',').any(|word| name.to_string_lossy().contains(word.trim())));
    names.sort();
    assert!(!names.is_empty(), "no case's path holds any of CASES={words}");

    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let outcomes = stream::iter(&names).map(|name| failure_of(name, &app, &site)).buffer_unordered(AT_ONCE);
    let mut failures: Vec<String> = outcomes.filter_map(std::future::ready).collect().await;
    failures.sort();
    // The log's end is about whichever case ran last, so it is not shown.
    drop(app);
    let tally = format!("{} of {} cases passed", names.len() - failures.len(), names.len());
    println!("{tally}");
    assert!(failures.is_empty(), "\n\n{}\n\n{tally}. CASES=WORD,WORD runs some of them.", failures.join("\n\n"));
}

/// Each case's path under `tests/pages`, without its extension.
fn cases_in(folder: &Path) -> Vec<PathBuf> {
    let found = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => cases_in(&path),
        Some(extension) if extension == "json" => vec![path.strip_prefix(PAGES).unwrap().with_extension("")],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| found(entry.unwrap().path())).collect()
}

async fn failure_of(name: &Path, shared: &TestApp, site: &Site) -> Option<String> {
    let run = site.run();
    let mut case = match load(name, &run) {
        Ok(case) => case,
        Err(fault) => return Some(format!("FAIL {}: the case cannot be read: {fault:#}", name.display())),
    };
    let mut own = None;
    if let Some(rules) = case.jev.take() {
        let jev = Jev::exact(move |asked| believed(&rules, asked)).await;
        own = Some((TestApp::builder().envs(jev.settings()).start().await, jev));
    }
    let mut play = Play { name, app: own.as_ref().map_or(shared, |(app, _)| app), run, task: Value::Null };
    let outcome = AssertUnwindSafe(play.through(case)).catch_unwind().await;
    let fault = outcome.unwrap_or_else(|panic| Err(anyhow!(panic.downcast::<String>().unwrap_or_default()))).err()?;
    let asked = own.as_ref().map(|(_, jev)| format!("\n  Jev was asked {:?}", jev.asked())).unwrap_or_default();
    Some(format!("FAIL {}: {fault:#}{asked}{}", name.display(), play.abandon().await))
}

fn load(name: &Path, run: &Run) -> Result<Case> {
    let folder = run.url(&name.parent().unwrap().to_string_lossy());
    let text = fs::read_to_string(Path::new(PAGES).join(name).with_extension("json"))?;
    let text = text.replace("{folder}", &folder).replace("{other}", &folder.replace("127.0.0.1", "localhost"));
    let mut case: Case = serde_json::from_str(&text)?;
    case.task.entry("url").or_insert(json!(run.url(&format!("{}.html", name.display()))));
    Ok(case)
}

fn believed(rules: &[Rule], asked: &Asked) -> Belief {
    let applies = |rule: &&Rule| asked.is(&rule.question) && rule.shows.as_ref().is_none_or(|words| asked.shows(words));
    rules.iter().find(applies).map_or(Belief::No, |rule| match &rule.answer {
        Opinion::Sure(yes) => (*yes).into(),
        Opinion::Probability(probability) => Belief::Yes(*probability),
        Opinion::OptionWith(words) => asked.option_with(words),
    })
}

struct Play<'a> {
    name: &'a Path,
    app: &'a TestApp,
    run: Run,
    task: Value,
}

impl Play<'_> {
    async fn through(&mut self, case: Case) -> Result<()> {
        self.task = self.app.create(self.with_files(case.task.into()).await?).await;
        self.task = self.app.settle(&self.task).await;
        for (turn, number) in case.pauses.into_iter().zip(1..) {
            self.take(turn).await.with_context(|| format!("at pause {number}"))?;
        }
        self.check_ending(case.expect).await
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
        self.check_page(turn.reports, turn.screen).await?;
        for mut input in turn.inputs {
            if let Some(name) = input.pointer_mut("/click/control") {
                let screen = self.screen().await;
                let control = items(&screen["controls"]).iter().find(|control| control["name"] == *name);
                *name = control.with_context(|| format!("no control to click is named {name}"))?["id"].clone();
            }
            self.app.post(&path(&self.task, "/input"), input).await.ok();
        }
        self.task = self.app.answer(&self.task, answer_for(&self.task["pause"], turn.answer)?).await;
        Ok(())
    }

    async fn check_ending(&self, expect: Expected) -> Result<()> {
        self.check_standing(&json!({"status": expect.status.as_deref().unwrap_or("succeeded"), "stop": expect.stop}))?;
        self.check_page(expect.reports, expect.screen).await?;
        for (key, wanted) in &expect.task {
            check(key, wanted, &self.task[key])?;
        }
        let (records, journal) = (self.app.records(&self.task).await, self.app.journal(&self.task).await);
        check("values", &expect.values.into(), &records["values"])?;
        for (name, wanted) in &expect.downloads {
            let id = records["values"][name]["id"].as_str().with_context(|| format!("{name} is not a file"))?;
            check(name, wanted, &self.app.get(&format!("/v1/files/{id}")).await.text().into())?;
        }
        check_among("journal", &expect.journal, &expect.no_journal, &journal)?;
        let shown = json!([self.task, records, journal]).to_string() + &self.app.process.log();
        for text in &expect.never_shown {
            ensure!(!shown.contains(text), "{text:?} shows in the task, its records, its journal or the log");
        }
        Ok(())
    }

    fn check_standing(&self, wanted: &Value) -> Result<()> {
        let standing = ["status", "stop", "pause", "step"].map(|key| (key.to_owned(), self.task[key].clone()));
        check("task", wanted, &Value::from_iter(standing))
    }

    async fn check_page(&self, reports: Option<Value>, wanted: Option<Screen>) -> Result<()> {
        if let Some(reports) = reports {
            check("reports", &reports, &self.run.reports().into())?;
        }
        let Some(wanted) = wanted else { return Ok(()) };
        let screen = self.screen().await;
        let keyed = |controls: Vec<Value>| -> Vec<Value> {
            controls
                .into_iter()
                .map(|control| if control.is_string() { json!({"name": control}) } else { control })
                .collect()
        };
        check_among("controls", &keyed(wanted.controls), &keyed(wanted.no_controls), items(&screen["controls"]))?;
        let text = screen["text"].as_str().unwrap_or_default();
        for (texts, is_wanted) in [(wanted.text, true), (wanted.no_text, false)] {
            for words in texts {
                let fault = if is_wanted { "lacks" } else { "holds" };
                ensure!(text.contains(&words) == is_wanted, "the screen's text {fault} {words:?}: {text:?}");
            }
        }
        Ok(())
    }

    async fn screen(&self) -> Value {
        self.app.get(&path(&self.task, "/screen")).await.ok()
    }

    /// Frees the task's browser for the other cases, and gives the end of its journal.
    async fn abandon(&self) -> String {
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
