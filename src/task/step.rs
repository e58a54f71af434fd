//! The step language.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::wire::{self, ComputedCondition, Shorthand, StepFields, TargetFields};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Shorthand<StepFields>", into = "Shorthand<StepFields>")]
pub struct Step {
    pub action: Action,
    /// Seconds to wait for the step's target or condition.
    pub timeout: Option<f64>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, timeout: None }
    }
}

/// What a step does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// Looks, decides and acts until the words are done.
    Do(String),
    /// Navigates. A relative address resolves against the page.
    Open(String),
    /// Goes back one page.
    Back {},
    /// One press.
    Click(Target),
    /// Moves the pointer over the target.
    Hover(Target),
    /// Fills each field in order, reads it back and commits a matching suggestion.
    #[serde(with = "wire::slots")]
    #[schema(value_type = wire::Slots)]
    Enter(Vec<Slot>),
    Choose(Choose),
    /// Sets a checkbox, switch or radio, pressing only if needed.
    Check(Target),
    /// Clears a checkbox or switch, pressing only if needed.
    Uncheck(Target),
    /// A key or chord, named as in Playwright: `Enter`, `Control+a`.
    Press(String),
    Scroll(Scroll),
    Drag(Drag),
    Upload(Upload),
    Download(Download),
    Pick(Pick),
    Read(Read),
    Extract(Extract),
    /// Fails unless the condition holds now.
    Verify(Condition),
    /// Fails unless the condition holds within 30 seconds, or the step's `timeout`.
    WaitFor(Condition),
    If(If),
    RepeatUntil(RepeatUntil),
    ForEach(ForEach),
    /// A click that asks for approval first, whatever the policy and wording.
    StopBefore(Target),
}

impl Action {
    /// The lists of steps inside this one, each with its key on the wire.
    pub fn branches(&self) -> Vec<(&'static str, &[Step])> {
        match self {
            Self::If(branch) => vec![("then", &branch.then), ("else", &branch.otherwise)],
            Self::RepeatUntil(RepeatUntil { steps, .. }) | Self::ForEach(ForEach { steps, .. }) => {
                vec![("steps", steps)]
            }
            _ => Vec::new(),
        }
    }

    /// The name of the record that this step writes.
    pub fn record_name(&self) -> Option<&str> {
        match self {
            Self::Read(Read { into, .. }) | Self::Extract(Extract { into, .. }) => Some(into),
            Self::Download(Download { into, .. }) => Some(into),
            Self::Pick(pick) => pick.into.as_deref(),
            _ => None,
        }
    }
}

/// Which control a step means. Bare words are a `name`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Shorthand<TargetFields>", into = "Shorthand<TargetFields>")]
pub struct Target {
    pub name: Option<String>,
    pub role: Option<String>,
    /// Whole visible words from the enclosing section, dialog, row or card.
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
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub field: Target,
    /// Dates are written `2027-03-14` and times `18:30`, whatever the widget. Empty text clears the field.
    #[serde(deserialize_with = "wire::text")]
    pub text: String,
    /// Whether to commit a matching suggestion.
    #[serde(default = "wire::yes", skip_serializing_if = "Clone::clone")]
    pub suggestion: bool,
}

/// Chooses by the label shown in a select, combobox, radio or button group, or by an ISO date in a calendar.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"what": "Size", "option": "Large"})))]
pub struct Choose {
    /// Absent when the option's own label is enough to find it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub what: Option<Target>,
    #[serde(rename = "option", with = "wire::labels")]
    #[schema(value_type = wire::Labels)]
    pub options: Vec<String>,
}

/// Scrolls, for pages that react to it. Other steps scroll by themselves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Scroll {
    pub to: Edge,
    /// What to scroll, if not the page.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    pub within: Option<Target>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edge {
    Top,
    Bottom,
}

/// A pointer or HTML5 drag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Drag {
    pub what: Target,
    pub to: Target,
}

/// Gives a file to a file input, or to the button that opens one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub to: Target,
    /// An id from `POST /v1/files`.
    pub file: String,
}

/// Presses the target and waits for the whole file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Download {
    pub what: Target,
    /// The record that gets the file's `id`, `name` and `size`.
    pub into: String,
}

/// Opens one item of a list, or presses a control inside it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"from": "the products", "without": ["Sponsored"], "by": "lowest price", "press": "Add"})))]
pub struct Pick {
    /// The kind of item.
    pub from: String,
    /// Texts that the item must show.
    #[serde(default, with = "wire::labels", skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = wire::Labels)]
    pub having: Vec<String>,
    /// Texts that the item must not show.
    #[serde(default, with = "wire::labels", skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = wire::Labels)]
    pub without: Vec<String>,
    /// A condition in words, such as `rated 4 or more` or `under 500`.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// `first` (the default), `last`, `lowest price`, `highest rating`, `earliest time`, `shortest duration`,
    /// their opposites, or other words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// A control inside the item, to press instead of opening it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub press: Option<Target>,
    /// The record that gets the item's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<String>,
}

/// Records one value, of text or of a field, without its label.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"what": "Total", "into": "total", "as": "number"})))]
pub struct Read {
    pub what: Target,
    /// The name of the record.
    pub into: String,
    #[serde(rename = "as", default)]
    pub kind: ValueKind,
}

/// What a value is read as: text, a JSON number, an ISO date or an absolute address.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    #[default]
    Text,
    Number,
    Date,
    Url,
}

/// Records a list or table as rows with named columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"what": "the books", "fields": {"title": "text", "price": "number"}, "into": "books"})))]
pub struct Extract {
    /// The list or table, in words.
    pub what: String,
    /// The columns, in order. A cell is null where an item lacks it.
    pub fields: IndexMap<String, ValueKind>,
    /// The name of the record.
    pub into: String,
    /// The most loads to read, the first included.
    #[serde(default = "wire::one")]
    pub pages: u32,
    /// The most rows to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

/// Runs one of two lists of steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct If {
    pub condition: Condition,
    #[schema(no_recursion)]
    pub then: Vec<Step>,
    #[serde(rename = "else", default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub otherwise: Vec<Step>,
}

/// Runs steps until a condition holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RepeatUntil {
    pub condition: Condition,
    #[schema(no_recursion)]
    pub steps: Vec<Step>,
    /// The most rounds. The step fails if the condition still does not hold.
    pub max: usize,
}

/// Runs steps once for each member of a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ForEach {
    /// The name of an input list or of extracted rows.
    #[serde(rename = "in")]
    pub list: String,
    /// The name of each member, as in `${row.title}`.
    #[serde(rename = "as")]
    pub item: String,
    #[schema(no_recursion)]
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Shorthand<ComputedCondition>", into = "Shorthand<ComputedCondition>")]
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
