//! `read`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;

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

impl Kind for Read {
    type Payload = Self;

    fn describe(read: &Self) -> String {
        format!("read {}", read.what)
    }

    fn parts(read: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut read.what])
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::Reads)
    }

    fn records(read: &Self) -> Vec<&str> {
        vec![&read.into]
    }
}
