//! Which control a step means.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::task::decode::Faults;
use crate::task::wire::{Shorthand, shorthand_schema};
use crate::task::wording::clause;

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

    pub(in crate::task) fn validate(&self, at: &str, faults: &mut Faults) {
        let said = self.name.is_some() || self.role.is_some() || self.within.is_some();
        faults.require(said, at, "a target needs `name`, `role` or `in`");
        faults.require(self.nth != Some(0), at, "`nth` counts from 1");
    }
}

impl Display for Target {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let what = match (&self.name, &self.role) {
            (Some(name), Some(role)) => format!("the {name} {role}"),
            (Some(name), None) => name.clone(),
            (None, role) => format!("the {}", role.as_deref().unwrap_or("control")),
        };
        write!(formatter, "{what}{}{}", clause("number", self.nth), clause("in", self.within.as_ref()))
    }
}

shorthand_schema!(
    Target,
    TargetFields,
    "Which control is meant. Bare words are its name, whatever their case, accents, spacing and punctuation.",
    ["Save draft", {"name": "Edit", "role": "link", "in": "Invoice 42"}]
);

/// A control, by any of its name, role, surroundings and place.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// An ARIA role, such as `button`, `link` or `textbox`.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    /// Whole visible words from the enclosing section, dialog, row or card. The tightest wins.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    within: Option<String>,
    /// Counts from 1, in page order.
    #[serde(skip_serializing_if = "Option::is_none")]
    nth: Option<usize>,
}

impl From<Shorthand<TargetFields>> for Target {
    fn from(wire: Shorthand<TargetFields>) -> Self {
        match wire {
            Shorthand::Words(name) => Self::named(name),
            Shorthand::Full(TargetFields { name, role, within, nth }) => Self { name, role, within, nth },
        }
    }
}

impl From<Target> for Shorthand<TargetFields> {
    fn from(target: Target) -> Self {
        match target {
            Target { name: Some(name), role: None, within: None, nth: None } => Self::Words(name),
            Target { name, role, within, nth } => Self::Full(TargetFields { name, role, within, nth }),
        }
    }
}
