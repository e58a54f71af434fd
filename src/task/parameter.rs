//! The typed parameters of a workflow.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::expression::is_number;
use super::{FileId, PrefixedId, is_plain_name};

/// A value that each run of a workflow is given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    #[serde(rename = "type")]
    pub kind: ParameterKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Without one the parameter is required. That of a secret is `{"stored": name}`.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

/// A default of null is a default.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    Text,
    Number,
    /// Written `2027-03-14`.
    Date,
    Boolean,
    List,
    /// An id from `POST /v1/files`.
    File,
    /// Given under `secrets`.
    Secret,
}

impl ParameterKind {
    /// The value as steps get it. Text stands for a number, a boolean or a list, as it must on a command line.
    pub fn take(self, value: &Value) -> Result<Value, &'static str> {
        let text = value.as_str().unwrap_or_default();
        let parsed = || serde_json::from_str::<Value>(text).ok();
        match (self, value) {
            (Self::Text, Value::String(_))
            | (Self::Number, Value::Number(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::List, Value::Array(_)) => Ok(value.clone()),
            (Self::Text, Value::Number(number)) => Ok(number.to_string().into()),
            (Self::Text, _) => Err("expected text"),
            // One that parsing would respell stays text, so that it is typed as it was written.
            (Self::Number, _) if is_number(text) => Ok(parsed()
                .filter(|number| serde_json::to_string(number).is_ok_and(|json| json == text))
                .unwrap_or(value.clone())),
            (Self::Number, _) => Err("expected a number"),
            (Self::Date, _) if text.parse::<Date>().is_ok_and(|day| day.to_string() == text) => Ok(value.clone()),
            (Self::Date, _) => Err("expected a date, such as 2027-03-14"),
            (Self::Boolean, _) => parsed().filter(Value::is_boolean).ok_or("expected true or false"),
            (Self::List, _) => parsed().filter(Value::is_array).ok_or("expected a list"),
            (Self::File, _) if FileId::parse(text).is_some() => Ok(value.clone()),
            (Self::File, _) => Err("expected the id of a file"),
            (Self::Secret, _) => Err("is a secret, so it goes under `secrets`"),
        }
    }

    /// The narrowest kind that takes the value.
    pub fn of(value: &Value) -> Self {
        let of_text = [Self::File, Self::Date].into_iter().find(|kind| kind.take(value).is_ok());
        match value {
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Boolean,
            Value::Array(_) => Self::List,
            _ => of_text.unwrap_or(Self::Text),
        }
    }

    /// Any value of this kind, with which a definition can be checked before it has real ones.
    pub(super) fn sample(self) -> Value {
        match self {
            Self::Text | Self::Secret => json!("sample"),
            Self::Number => json!(1),
            Self::Date => json!("2027-03-14"),
            Self::Boolean => json!(true),
            Self::List => json!(["sample"]),
            Self::File => json!(FileId::generate()),
        }
    }
}

impl Parameter {
    pub(super) fn check_default(&self) -> Result<(), &'static str> {
        match (&self.default, self.kind) {
            (Some(default), ParameterKind::Secret) => {
                let is_stored = default["stored"].as_str().is_some_and(is_plain_name)
                    && *default == json!({"stored": default["stored"]});
                is_stored.then_some(()).ok_or("a secret's default must be {\"stored\": name}")
            }
            (None | Some(Value::Null), _) => Ok(()),
            (Some(default), kind) => kind.take(default).map(drop),
        }
    }

    /// As JSON Schema, for a caller that is given a secret only by its stored name.
    pub fn schema(&self) -> Value {
        let (kind, hint) = match self.kind {
            ParameterKind::Text => ("string", ""),
            ParameterKind::Number => ("number", ""),
            ParameterKind::Boolean => ("boolean", ""),
            ParameterKind::Date => ("string", "A date such as 2027-03-14."),
            ParameterKind::List => ("string", "A list, written as JSON."),
            ParameterKind::File => ("string", "The id of an uploaded file."),
            ParameterKind::Secret => ("string", "The name of a stored secret, never its value."),
        };
        let default = self.default.as_ref().map(|default| format!("By default {default}."));
        let words = [self.description.as_deref().unwrap_or_default(), hint, default.as_deref().unwrap_or_default()];
        json!({"type": kind, "description": words.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")})
    }
}
