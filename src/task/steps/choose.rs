//! Setting a control: `choose`, `check` and `uncheck`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Pressed, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;
use super::validator::Validator;
use crate::task::decode::child;
use crate::task::wire;
use crate::task::wording::{clause, joined};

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

impl Kind for Choose {
    type Payload = Self;

    fn describe(choose: &Self) -> String {
        format!("choose {}{}", joined(&choose.options, ", "), clause("in", choose.what.as_ref()))
    }

    fn parts(choose: &mut Self) -> Parts<'_> {
        Parts::default().targets(&mut choose.what).texts(&mut choose.options)
    }

    fn effect(choose: &Self) -> Effect<'_> {
        Effect::new(Reach::Sets).pressing(choose.options.iter().map(|label| Pressed::Named(label)))
    }

    fn validate(choose: &Self, at: &str, check: &mut Validator) {
        check.members(&child(at, "option"), choose.options.len(), 1);
    }
}

pub struct Check;

impl Kind for Check {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("check {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(target: &Target) -> Effect<'_> {
        Effect::new(Reach::Sets).pressing([target])
    }
}

pub struct Uncheck;

impl Kind for Uncheck {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("uncheck {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(target: &Target) -> Effect<'_> {
        Effect::new(Reach::Sets).pressing([target])
    }
}
