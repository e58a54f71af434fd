//! What a task read.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::FileId;

/// The record that answers a goal which names no others.
pub const ANSWER: &str = "answer";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Records {
    /// What was read, by the name that each step's `into` gave.
    pub values: Map<String, Value>,
    /// Where each value came from.
    pub sources: IndexMap<String, Source>,
}

impl Records {
    pub fn apply(&mut self, RecordChange { name, source, edit }: RecordChange) {
        let value = self.values.entry(&name).or_insert(Value::Null);
        match (edit, value) {
            (Edit::Append(rows), Value::Array(list)) => list.extend(rows),
            (Edit::Append(rows), value) => *value = rows.into(),
            (Edit::Set(new), value) => *value = new,
        }
        self.sources.insert(name, source);
    }
}

impl FromIterator<RecordChange> for Records {
    fn from_iter<I: IntoIterator<Item = RecordChange>>(changes: I) -> Self {
        let mut records = Self::default();
        changes.into_iter().for_each(|change| records.apply(change));
        records
    }
}

/// One change to one record. It is stored as JSON, so its fields are only ever added to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordChange {
    pub name: String,
    /// Replaces the record's source.
    pub source: Source,
    pub edit: Edit,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Set(Value),
    /// Adds rows to the list of that name. Anything else of that name gives way to a new list.
    Append(Vec<Value>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Source {
    pub url: String,
    /// The path of the step that read it.
    pub step: String,
    /// The page's text that holds the value.
    pub text: String,
    /// Of a list: whether the rows are known to be all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
    /// Of a list: how many loads were read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    /// Of a list: how many rows the page says that it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// Of a list: the header that each field came from, or null if it came from none.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, Option<String>>,
    /// Of a list: the unit of each number field whose figures were shown in several, and converted.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub units: IndexMap<String, String>,
}

/// The largest upload or download.
pub const MAX_FILE_BYTES: usize = 25 * 1024 * 1024;

/// A stored upload or download.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileRef {
    #[schema(value_type = String)]
    pub id: FileId,
    pub name: String,
    pub size: u64,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_fold_in_order() {
        let edits = [
            ("rows", Edit::Append(vec![json!(1)])),
            ("total", Edit::Set(json!(3))),
            ("rows", Edit::Append(vec![json!(2), json!(3)])),
            ("total", Edit::Set(json!(6))),
            ("none", Edit::Set(json!("text"))),
            ("none", Edit::Append(Vec::new())),
        ];
        let changes = edits.into_iter().enumerate().map(|(step, (name, edit))| RecordChange {
            name: name.into(),
            source: Source { step: step.to_string(), ..Source::default() },
            edit,
        });
        let records: Records = changes.collect();
        assert_eq!(json!(records.values).to_string(), r#"{"rows":[1,2,3],"total":6,"none":[]}"#);
        assert_eq!(records.sources["rows"].step, "2");
    }
}
