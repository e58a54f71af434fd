//! Steps that leave the page alone: `collect`, `set` and `fail`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::validator::Validator;
use crate::task::decode::child;
use crate::task::template::{self, TextUse};
use crate::task::wording::joined;

/// Appends a row to a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"into": "costs", "row": {"ticket": "${ticket.title}", "cost": "${cost}"}})))]
pub struct Collect {
    /// The name of the record.
    pub into: String,
    /// Each column's text. One that is a single `${name}` keeps that value's type.
    pub row: Map<String, Value>,
}

impl Kind for Collect {
    type Payload = Self;

    fn describe(collect: &Self) -> String {
        format!("collect a row of {}", collect.into)
    }

    fn parts(collect: &mut Self) -> Parts<'_> {
        collect.row.values_mut().fold(Parts::default(), |parts, cell| match cell {
            Value::String(text) => parts.text(TextUse::Kept, text),
            _ => parts,
        })
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::Reads)
    }

    fn records(collect: &Self) -> Vec<&str> {
        vec![&collect.into]
    }

    fn validate(collect: &Self, at: &str, check: &mut Validator) {
        let at = child(at, "row");
        check.members(&at, collect.row.len(), 1);
        for (column, cell) in &collect.row {
            let is_single = !cell.is_array() && !cell.is_object();
            check.faults.require(is_single, &child(&at, column), "must be a text, a number, a boolean or null");
        }
    }
}

pub struct Set;

impl Kind for Set {
    type Payload = IndexMap<String, String>;

    fn describe(values: &Self::Payload) -> String {
        format!("set {}", joined(values.keys(), ", "))
    }

    fn parts(_: &mut Self::Payload) -> Parts<'_> {
        Parts::default()
    }

    fn effect(_: &Self::Payload) -> Effect<'_> {
        Effect::new(Reach::Reads)
    }

    fn records(values: &Self::Payload) -> Vec<&str> {
        values.keys().map(String::as_str).collect()
    }

    fn validate(values: &Self::Payload, at: &str, check: &mut Validator) {
        check.members(at, values.len(), 1);
        values.iter().for_each(|(name, expression)| check.expression(&child(at, name), expression, |_| false));
    }
}

/// Fails with the caller's own code.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"code": "too_dear", "message": "It costs ${price}"})))]
pub struct Fail {
    /// Becomes `stop.code`: lower-case letters, digits and underscores, or `${error.code}`.
    pub code: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// A code is never masked, so it is never a page's text.
fn is_code(code: &str) -> bool {
    (1..=64).contains(&code.len()) && code.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

impl Kind for Fail {
    type Payload = Self;

    fn describe(fail: &Self) -> String {
        format!("fail with {}", fail.code)
    }

    fn parts(fail: &mut Self) -> Parts<'_> {
        Parts::default().texts([&mut fail.code]).texts(&mut fail.message)
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::Reads)
    }

    fn validate(fail: &Self, at: &str, check: &mut Validator) {
        let is_caught = template::sole_name(&fail.code) == Some("error.code")
            && check.bound.iter().any(|name| name == super::CAUGHT);
        let rule = "must be 1 to 64 lower-case letters, digits or underscores, or in a `catch` `${error.code}`";
        check.faults.require(is_caught || is_code(&fail.code), &child(at, "code"), rule);
    }
}
