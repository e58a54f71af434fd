//! The body of a new task, or of whatever holds steps or inputs, with its numbers as they were written.
//!
//! Parsing turns `10.50` into `10.5`, `1e3` into `1000.0` and twenty digits into a rounded float. So a document is read
//! twice, once as it is and once with such values in quotes, and the second reading corrects the first.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use super::decode::{Faults, FieldError};
use super::spec::TaskSpec;

const MAX_METADATA_BYTES: usize = 16 * 1024;

/// The keys of steps under which a number stands for text.
const TEXT_KEYS: [&str; 5] = ["enter", "option", "having", "without", "set"];

pub struct TaskBody {
    /// In `inputs` and in the texts of steps, a value that parsing would respell is a string.
    pub value: Value,
    /// The `metadata` with each number as a string. It goes back to its sender, so its numbers stay numbers.
    written_metadata: Value,
}

impl TaskBody {
    /// `written` is the document that gave `value`, read with its unquoted values as strings.
    pub fn new(mut value: Value, written: &Value) -> Self {
        // The rows of a batch and the defaults of a workflow are inputs too.
        for key in ["inputs", "rows", "parameters"] {
            if let Some(inputs) = value.get_mut(key) {
                each_member(inputs, &written[key], |_, input, written| keep_input(input, written));
            }
        }
        if let Some(steps) = value.get_mut("steps") {
            keep_texts(steps, &written["steps"], false);
        }
        Self { value, written_metadata: written["metadata"].clone() }
    }

    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|(-?[0-9][0-9.eE+-]*)"#).expect("the pattern is valid"));
        let value = super::parse_json(json)?;
        let quote =
            |token: &Captures| token.get(1).map_or(token[0].into(), |number| format!("\"{}\"", number.as_str()));
        let written = serde_json::from_str(&TOKEN.replace_all(&String::from_utf8_lossy(json), quote))?;
        Ok(Self::new(value, &written))
    }

    /// Reads and checks the task.
    pub fn spec(&self) -> Result<TaskSpec, Vec<FieldError>> {
        let (spec, mut faults) = (TaskSpec::parse(&self.value)?, Faults::default());
        let rule = format!("may take {MAX_METADATA_BYTES} bytes at most");
        faults.require(self.metadata().get().len() <= MAX_METADATA_BYTES, "/metadata", rule);
        faults.finish(spec)
    }

    /// The task's `metadata`, with its numbers as they were written.
    pub fn metadata(&self) -> Box<RawValue> {
        let value = self.value.get("metadata").cloned().unwrap_or_else(|| Map::new().into());
        to_raw_value(&AsWritten { value: &value, written: &self.written_metadata }).expect("every key is a string")
    }

    /// The same body with its `value` changed, as by masking.
    pub fn with_value(&self, value: Value) -> Self {
        Self { value, written_metadata: self.written_metadata.clone() }
    }
}

/// For a body that was parsed elsewhere, so that how it was written is not known.
impl From<Value> for TaskBody {
    fn from(value: Value) -> Self {
        Self { value, written_metadata: Value::Null }
    }
}

impl Serialize for TaskBody {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = Value::from_iter([("metadata", self.written_metadata.clone())]);
        AsWritten { value: &self.value, written: &written }.serialize(serializer)
    }
}

/// Visits each member of a list or object, with its key if it has one and with how it was written.
fn each_member(value: &mut Value, written: &Value, mut visit: impl FnMut(&str, &mut Value, &Value)) {
    match value {
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(at, item)| visit("", item, &written[at])),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| visit(key, field, &written[key])),
        _ => {}
    }
}

/// YAML also reads `Null` and `TRUE`, which may be a surname and a code, as other things than text.
fn keep_input(value: &mut Value, written: &Value) {
    match written.as_str() {
        Some(text) if !value.is_string() && serde_json::to_string(value).is_ok_and(|json| json != text) => {
            *value = text.into();
        }
        _ => each_member(value, written, |_, member, written| keep_input(member, written)),
    }
}

/// A step takes only a whole number for text, since it cannot know how a fraction was written.
fn keep_texts(value: &mut Value, written: &Value, is_text: bool) {
    match (&*value, written.as_str()) {
        (Value::Number(number), Some(text)) if is_text && (number.is_f64() || number.to_string() != text) => {
            *value = text.into();
        }
        _ => each_member(value, written, |key, member, written| {
            keep_texts(member, written, is_text || TEXT_KEYS.contains(&key));
        }),
    }
}

/// Serializes each number of `value` as `written` has it, where that is a way that JSON has.
struct AsWritten<'a> {
    value: &'a Value,
    written: &'a Value,
}

impl Serialize for AsWritten<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { value, written } = *self;
        match (value, written.as_str()) {
            (Value::Array(items), _) => serializer
                .collect_seq(items.iter().enumerate().map(|(at, value)| Self { value, written: &written[at] })),
            (Value::Object(fields), _) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (key, Self { value, written: &written[key] })))
            }
            (Value::Number(_), Some(text)) if let Ok(raw) = serde_json::from_str::<&RawValue>(text) => {
                raw.serialize(serializer)
            }
            _ => value.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::task::template;

    #[test]
    fn only_what_would_be_respelled_becomes_text() {
        let body = br#"{"inputs": {"a": [42, 2.5, 10.50, true, null, "x\" 1.10 \\", {"b": -0}], "d": 1e3},
            "steps": [{"enter": {"Price": 2.5, "Age": 7}, "timeout": 1.50}, {"choose": {"option": [1.10]}}],
            "limits": {"usd": 0.50}}"#;
        let expected = json!({
            "inputs": {"a": [42, 2.5, "10.50", true, null, "x\" 1.10 \\", {"b": "-0"}], "d": "1e3"},
            "steps": [{"enter": {"Price": "2.5", "Age": 7}, "timeout": 1.5}, {"choose": {"option": ["1.10"]}}],
            "limits": {"usd": 0.5},
        });
        assert_eq!(TaskBody::from_json(body).unwrap().value, expected);
    }

    #[test]
    fn metadata_is_measured_as_it_was_written() {
        let body =
            format!(r#"{{"url": "https://shop.example", "goal": "go back", "metadata": {{"n": 1.{:017000}}}}}"#, 0);
        assert_eq!(TaskBody::from_json(body.as_bytes()).unwrap().spec().unwrap_err()[0].pointer, "/metadata");
    }

    proptest! {
        #![proptest_config(crate::property::seeded(300))]

        #[test]
        fn any_number_is_typed_and_returned_as_it_was_written(
            number in r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,9})?([eE][+-]?[0-9]{1,2})?",
        ) {
            let metadata = format!(r#"{{"ids":[{number}]}}"#);
            let sent = format!(
                r#"{{"url": "https://shop.example", "inputs": {{"n": [{number}]}}, "metadata": {metadata},
                    "steps": [{{"enter": {{"N": {number}}}}}]}}"#
            );
            // As `errand run` sends it on, and as the store keeps it.
            let forwarded = serde_json::to_vec(&TaskBody::from_json(sent.as_bytes())?)?;
            let body = TaskBody::from_json(&forwarded)?;
            let spec: TaskSpec = serde_json::from_str(&serde_json::to_string(&body.spec().unwrap())?)?;
            prop_assert_eq!(template::text_at(&spec.invocation.inputs["n"], "n.0"), Some(number.clone()));
            prop_assert_eq!(json!(spec.definition.steps), json!([{"enter": {"N": number}}]));
            prop_assert_eq!(body.metadata().to_string(), metadata);
        }
    }
}
