//! Which control a step means.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::validator::{Author, Validator};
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
    pub css: Option<String>,
    pub test_id: Option<String>,
}

impl Target {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// Whether it goes by the page's markup, and not only by what a person sees.
    pub fn uses_markup(&self) -> bool {
        self.css.is_some() || self.test_id.is_some()
    }

    pub(in crate::task) fn validate(&self, at: &str, check: &mut Validator) {
        let said = self.name.is_some() || self.role.is_some() || self.within.is_some() || self.uses_markup();
        check.faults.require(said, at, "a target needs `name`, `role`, `in`, `css` or `test_id`");
        check.faults.require(self.nth != Some(0), at, "`nth` counts from 1");
        let may_use_markup = !self.uses_markup() || matches!(check.author, Author::Caller);
        check.faults.require(may_use_markup, at, "only the task's caller may write `css` or `test_id`");
    }
}

impl Display for Target {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let what = match (&self.name, &self.role) {
            (Some(name), Some(role)) => format!("the {name} {role}"),
            (Some(name), None) => name.clone(),
            (None, role) => format!("the {}", role.as_deref().unwrap_or("control")),
        };
        let markup = clause("matching", self.css.as_ref()) + &clause("with the test id", self.test_id.as_ref());
        write!(formatter, "{what}{markup}{}{}", clause("number", self.nth), clause("in", self.within.as_ref()))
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
    /// A CSS selector, through open shadow roots and frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    css: Option<String>,
    /// A `data-testid`, `data-test` or `data-qa`.
    #[serde(skip_serializing_if = "Option::is_none")]
    test_id: Option<String>,
}

impl From<Shorthand<TargetFields>> for Target {
    fn from(wire: Shorthand<TargetFields>) -> Self {
        match wire {
            Shorthand::Words(name) => Self::named(name),
            Shorthand::Full(TargetFields { name, role, within, nth, css, test_id }) => {
                Self { name, role, within, nth, css, test_id }
            }
        }
    }
}

impl From<Target> for Shorthand<TargetFields> {
    fn from(target: Target) -> Self {
        match target {
            Target { name: Some(name), role: None, within: None, nth: None, css: None, test_id: None } => {
                Self::Words(name)
            }
            Target { name, role, within, nth, css, test_id } => {
                Self::Full(TargetFields { name, role, within, nth, css, test_id })
            }
        }
    }
}
