//! The step language.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    #[schema(no_recursion)]
    pub action: Action,
    /// Seconds to wait for the step's target or condition.
    pub timeout: Option<f64>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, timeout: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Do(String),
    Open(String),
    Back {},
    Click(Target),
    Hover(Target),
    Enter(Vec<Slot>),
    Choose(Choose),
    Check(Target),
    Uncheck(Target),
    Press(String),
    Scroll(Scroll),
    Drag(Drag),
    Upload(Upload),
    Download(Download),
    Pick(Pick),
    Read(Read),
    Extract(Extract),
    Verify(Condition),
    WaitFor(Condition),
    If(If),
    RepeatUntil(RepeatUntil),
    ForEach(ForEach),
    StopBefore(Target),
}

/// Which control a step means. Bare words are a `name`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Target {
    pub name: Option<String>,
    pub role: Option<String>,
    /// Whole visible words from the enclosing section, dialog, row or card.
    #[serde(rename = "in")]
    pub within: Option<String>,
    /// Counts from 1, in page order.
    pub nth: Option<usize>,
}

impl Target {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }
}

/// One field and the text for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Slot {
    pub field: Target,
    pub text: String,
    /// Whether to commit a matching suggestion.
    pub suggestion: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Choose {
    /// Absent when the option's own label is enough to find it.
    pub what: Option<Target>,
    #[serde(rename = "option")]
    pub options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Scroll {
    pub to: Edge,
    #[serde(rename = "in")]
    pub within: Option<Target>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edge {
    Top,
    Bottom,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Drag {
    pub what: Target,
    pub to: Target,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Upload {
    pub to: Target,
    /// A file's id.
    pub file: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Download {
    pub what: Target,
    pub into: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pick {
    pub from: String,
    pub having: Vec<String>,
    pub without: Vec<String>,
    #[serde(rename = "where")]
    pub filter: Option<String>,
    pub by: Option<String>,
    pub press: Option<Target>,
    pub into: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Read {
    pub what: Target,
    pub into: String,
    #[serde(rename = "as")]
    pub kind: ValueKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    #[default]
    Text,
    Number,
    Date,
    Url,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Extract {
    pub what: String,
    pub fields: IndexMap<String, ValueKind>,
    pub into: String,
    /// The most loads to read, the first included.
    pub pages: u32,
    /// The most rows to keep.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct If {
    pub condition: Condition,
    pub then: Vec<Step>,
    #[serde(rename = "else")]
    pub otherwise: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RepeatUntil {
    pub condition: Condition,
    pub steps: Vec<Step>,
    pub max: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ForEach {
    #[serde(rename = "in")]
    pub list: String,
    #[serde(rename = "as")]
    pub item: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(no_recursion)]
pub enum Condition {
    /// Bare words, which the judge decides.
    Judged(String),
    Text(String),
    Url(String),
    Control(Target),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}
