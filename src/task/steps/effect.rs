//! What a step may do to the page, as far as can be told before it runs.

use super::target::Target;

pub struct Effect<'a> {
    pub reach: Reach<'a>,
    pub presses: Vec<Pressed<'a>>,
}

/// How far a step goes.
#[derive(Debug, PartialEq)]
pub enum Reach<'a> {
    /// It only checks that something holds.
    Checks,
    /// It only records what the page shows.
    Reads,
    /// It types into these fields.
    Fills(Vec<&'a Target>),
    /// It sets a control, and stays on the page.
    Sets,
    /// It may lead to another page.
    MayLeave,
    /// It presses this once a person has approved.
    Gated(&'a Target),
}

/// Something that a step may press.
#[derive(Debug, PartialEq)]
pub enum Pressed<'a> {
    Named(&'a str),
    /// A control that the step's words do not name, such as the one with the focus.
    Unnamed,
}

impl<'a> Effect<'a> {
    pub fn new(reach: Reach<'a>) -> Self {
        Self { reach, presses: Vec::new() }
    }

    pub fn pressing(mut self, presses: impl IntoIterator<Item = impl Into<Pressed<'a>>>) -> Self {
        self.presses.extend(presses.into_iter().map(Into::into));
        self
    }
}

impl<'a> From<&'a Target> for Pressed<'a> {
    fn from(target: &'a Target) -> Self {
        target.name.as_deref().map_or(Self::Unnamed, Self::Named)
    }
}
