//! What can hold of a page.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::kind::Parts;
use super::target::Target;
use super::validator::Validator;
use crate::task::decode::child;
use crate::task::wire::{Shorthand, shorthand_schema};
use crate::task::wording::joined;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Shorthand<ComputedCondition>", into = "Shorthand<ComputedCondition>")]
pub enum Condition {
    /// Bare words, which the judge decides.
    Judged(String),
    Text(String),
    Url(String),
    Control(Target),
    /// An expression, and whether it holds, which is filled in with the step's names.
    Expr(String, Option<bool>),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// Whether it takes a look to tell.
    pub fn is_about_page(&self) -> bool {
        match self {
            Self::Judged(_) | Self::Text(_) | Self::Url(_) | Self::Control(_) => true,
            Self::Expr(..) => false,
            Self::Not(inner) => inner.is_about_page(),
            Self::All(members) | Self::Any(members) => members.iter().any(Self::is_about_page),
        }
    }

    pub(super) fn add_parts<'a>(&'a mut self, mut parts: Parts<'a>) -> Parts<'a> {
        match self {
            Self::Expr(expression, holds) => {
                parts.verdicts.push((expression, holds));
                parts
            }
            Self::Judged(text) | Self::Text(text) | Self::Url(text) => parts.texts([text]),
            Self::Control(target) => parts.targets([target]),
            Self::Not(inner) => inner.add_parts(parts),
            Self::All(members) | Self::Any(members) => members.iter_mut().fold(parts, |parts, it| it.add_parts(parts)),
        }
    }

    pub(super) fn validate(&self, at: &str, check: &mut Validator) {
        let (at, members) = match self {
            Self::Judged(_) | Self::Text(_) | Self::Url(_) | Self::Control(_) => return,
            Self::Expr(expression, _) => return check.expression(&child(at, "expr"), expression, |_| false),
            Self::Not(inner) => return inner.validate(&child(at, "not"), check),
            Self::All(members) => (child(at, "all"), members),
            Self::Any(members) => (child(at, "any"), members),
        };
        check.members(&at, members.len(), 1);
        members.iter().enumerate().for_each(|(index, member)| member.validate(&child(&at, index), check));
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Judged(words) | Self::Expr(words, _) => formatter.write_str(words),
            Self::Text(text) => write!(formatter, "the text \"{text}\""),
            Self::Url(part) => write!(formatter, "an address with \"{part}\""),
            Self::Control(target) => write!(formatter, "the control \"{target}\""),
            Self::Not(inner) => write!(formatter, "not {inner}"),
            Self::All(parts) => write!(formatter, "({})", joined(parts, " and ")),
            Self::Any(parts) => write!(formatter, "({})", joined(parts, " or ")),
        }
    }
}

shorthand_schema!(
    Condition,
    ComputedCondition,
    "Words, which the judge decides, or a condition that is computed.",
    ["the order is confirmed", {"not": {"text": "Sold out"}}]
);

/// A condition that needs no judge. It has exactly one key.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ComputedCondition {
    /// This text is visible.
    Text(String),
    /// The address contains this.
    Url(String),
    /// This control is there.
    Control(Target),
    /// This expression over the task's values is true.
    Expr(String),
    #[schema(no_recursion)]
    Not(Box<Condition>),
    #[schema(no_recursion)]
    All(Vec<Condition>),
    #[schema(no_recursion)]
    Any(Vec<Condition>),
}

impl From<Shorthand<ComputedCondition>> for Condition {
    fn from(wire: Shorthand<ComputedCondition>) -> Self {
        match wire {
            Shorthand::Words(words) => Self::Judged(words),
            Shorthand::Full(ComputedCondition::Text(text)) => Self::Text(text),
            Shorthand::Full(ComputedCondition::Url(part)) => Self::Url(part),
            Shorthand::Full(ComputedCondition::Control(target)) => Self::Control(target),
            Shorthand::Full(ComputedCondition::Expr(expression)) => Self::Expr(expression, None),
            Shorthand::Full(ComputedCondition::Not(inner)) => Self::Not(inner),
            Shorthand::Full(ComputedCondition::All(parts)) => Self::All(parts),
            Shorthand::Full(ComputedCondition::Any(parts)) => Self::Any(parts),
        }
    }
}

impl From<Condition> for Shorthand<ComputedCondition> {
    fn from(condition: Condition) -> Self {
        Self::Full(match condition {
            Condition::Judged(words) => return Self::Words(words),
            Condition::Text(text) => ComputedCondition::Text(text),
            Condition::Url(part) => ComputedCondition::Url(part),
            Condition::Control(target) => ComputedCondition::Control(target),
            Condition::Expr(expression, _) => ComputedCondition::Expr(expression),
            Condition::Not(inner) => ComputedCondition::Not(inner),
            Condition::All(parts) => ComputedCondition::All(parts),
            Condition::Any(parts) => ComputedCondition::Any(parts),
        })
    }
}
