//! The cases in `tests/pages`. CONTRIBUTING.md gives their format.

mod mind;
mod play;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub use mind::{Rule, believed};
pub use play::Play;

use super::site::{PAGES, Run};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub task: Map<String, Value>,
    /// The same task with no steps, for a real model.
    pub goal: Option<String>,
    #[serde(default)]
    pub pauses: Vec<Turn>,
    pub expect: Expected,
    pub jev: Option<Vec<Rule>>,
    pub llm: Option<Vec<Value>>,
    #[serde(default)]
    pub settings: IndexMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub expect: Value,
    reports: Option<Value>,
    screen: Option<Screen>,
    #[serde(default)]
    inputs: Vec<Value>,
    pub answer: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expected {
    pub status: Option<String>,
    stop: Map<String, Value>,
    task: Map<String, Value>,
    pub reports: Option<Value>,
    values: Map<String, Value>,
    sources: Map<String, Value>,
    no_values: Vec<String>,
    downloads: IndexMap<String, Value>,
    screen: Option<Screen>,
    journal: Vec<Value>,
    no_journal: Vec<Value>,
    never_shown: Vec<String>,
    sent: Vec<String>,
    never_sent: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Screen {
    controls: Vec<Value>,
    no_controls: Vec<Value>,
    text: Vec<String>,
    no_text: Vec<String>,
}

/// The path under `tests/pages`, without its extension, of each case that holds any of the comma-separated words.
pub fn named(words: &str) -> Vec<PathBuf> {
    let mut names = cases_in(Path::new(PAGES));
    names.retain(|name| words.split(',').any(|word| name.to_string_lossy().contains(word.trim())));
    names.sort();
    assert!(!names.is_empty(), "no case's path holds any of {words}");
    names
}

fn cases_in(folder: &Path) -> Vec<PathBuf> {
    let found = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => cases_in(&path),
        Some(extension) if extension == "json" => vec![path.strip_prefix(PAGES).unwrap().with_extension("")],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| found(entry.unwrap().path())).collect()
}

pub fn load(name: &Path, run: &Run) -> Result<Case> {
    let folder = run.url(&name.parent().unwrap().to_string_lossy());
    let text = fs::read_to_string(Path::new(PAGES).join(name).with_extension("json"))?;
    let text = text.replace("{folder}", &folder).replace("{other}", &folder.replace("127.0.0.1", "localhost"));
    let mut case: Case = serde_json::from_str(&text)?;
    case.task.entry("url").or_insert(json!(run.url(&format!("{}.html", name.display()))));
    Ok(case)
}
