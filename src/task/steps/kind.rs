//! What each kind of step must say of itself.

use super::effect::Effect;
use super::target::Target;
use super::validator::Validator;
use crate::task::template::TextUse;

/// The payload of a step that has none. Unlike `()`, an empty array can be lent mutably for any lifetime.
pub type Nothing = [(); 0];

/// Several kinds share a payload, as `click` and `hover` do a target, so the payload is an argument and not `self`.
pub trait Kind {
    type Payload;

    /// The step in words, for statuses, the journal and models. Typed text is left out.
    fn describe(step: &Self::Payload) -> String;

    /// Its targets, and its other strings that may hold `${name}`. Those of nested steps are not its own.
    fn parts(step: &mut Self::Payload) -> Parts<'_>;

    fn effect(step: &Self::Payload) -> Effect<'_>;

    /// The names of the records that it writes.
    fn records(_: &Self::Payload) -> Vec<&str> {
        Vec::new()
    }

    /// The name that it defines for the nested steps under that key.
    fn member<'a>(_: &'a Self::Payload, _branch: &str) -> Option<&'a str> {
        None
    }

    /// What it must satisfy beyond the rules for every step's parts and record. The pointer is to its payload.
    fn validate(_: &Self::Payload, _pointer: &str, _: &mut Validator) {}
}

#[derive(Default)]
pub struct Parts<'a> {
    pub texts: Vec<(TextUse, &'a mut String)>,
    pub targets: Vec<&'a mut Target>,
    /// The expressions of its condition, each with the place for whether it holds.
    pub verdicts: Vec<(&'a str, &'a mut Option<bool>)>,
}

impl<'a> Parts<'a> {
    pub fn texts(self, texts: impl IntoIterator<Item = &'a mut String>) -> Self {
        texts.into_iter().fold(self, |parts, text| parts.text(TextUse::Other, text))
    }

    pub fn text(mut self, used: TextUse, text: &'a mut String) -> Self {
        self.texts.push((used, text));
        self
    }

    pub fn targets(mut self, targets: impl IntoIterator<Item = &'a mut Target>) -> Self {
        self.targets.extend(targets);
        self
    }
}
