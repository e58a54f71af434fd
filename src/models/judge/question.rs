//! What can be asked.

use serde_json::{Map, Value};

/// Questions about one state. They cannot see each other, so all evidence goes in the state.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub state: Map<String, Value>,
    pub questions: Vec<Question>,
    /// A PNG.
    pub image: Option<Vec<u8>>,
}

/// One option of a choice.
#[derive(Debug, Clone)]
pub struct Choice {
    pub id: String,
    /// What Jev reads.
    pub description: Value,
    /// What the local judge matches.
    pub name: String,
    /// What the local judge tells equal names apart by.
    pub context: String,
}

#[derive(Debug, Clone)]
pub struct Question {
    pub id: String,
    pub instructions: String,
    pub(super) kind: Kind,
    pub about: Option<String>,
    pub(super) among: Option<Vec<String>>,
    pub(super) votes: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Choice(Vec<Choice>),
    YesNo,
    Box,
}

impl Question {
    /// Jev favours early options, so list the likely ones first.
    pub fn choice(id: impl Into<String>, instructions: impl Into<String>, options: Vec<Choice>) -> Self {
        Self::new(id.into(), instructions.into(), Kind::Choice(options))
    }

    pub fn yes_no(id: impl Into<String>, instructions: impl Into<String>) -> Self {
        Self::new(id.into(), instructions.into(), Kind::YesNo)
    }

    /// Where something is in the request's image. Jev always gives a box, so also ask whether it is there.
    pub fn find_box(id: impl Into<String>, instructions: impl Into<String>) -> Self {
        Self::new(id.into(), instructions.into(), Kind::Box)
    }

    fn new(id: String, instructions: String, kind: Kind) -> Self {
        Self { id, instructions, kind, about: None, among: None, votes: true }
    }

    /// The words that the local judge matches. Without them it is unsure.
    pub fn about(self, words: impl Into<String>) -> Self {
        Self { about: Some(words.into()), ..self }
    }

    /// The names that the local judge matches a yes or no against.
    pub fn among(self, names: Vec<String>) -> Self {
        Self { among: Some(names), ..self }
    }

    /// Takes the first answer even if it is a close call.
    pub fn without_vote(self) -> Self {
        Self { votes: false, ..self }
    }

    /// Empty unless it is a choice.
    pub fn options(&self) -> &[Choice] {
        match &self.kind {
            Kind::Choice(options) => options,
            Kind::YesNo | Kind::Box => &[],
        }
    }
}
