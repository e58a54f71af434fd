//! What a step is checked against.

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use crate::task::decode::Faults;
use crate::task::secret::Secret;
use crate::task::template;

/// The most slots, options, columns or parts of a condition in one step.
const MAX_MEMBERS: usize = 100;

#[derive(Clone, Copy)]
pub enum Author<'a> {
    Caller,
    /// It has read a page, so it may be repeating what that page told it.
    Model {
        is_own_site: &'a dyn Fn(&str) -> bool,
        /// All that the caller wrote, in which a file must be named.
        task_text: &'a str,
    },
}

pub struct Validator<'a> {
    pub author: Author<'a>,
    /// The task's first page.
    pub url: &'a Url,
    pub inputs: &'a Map<String, Value>,
    pub secrets: &'a IndexMap<String, Secret>,
    /// The `as` names of the loops around the step in hand.
    pub loop_members: Vec<String>,
    pub faults: &'a mut Faults,
}

impl Validator<'_> {
    /// A list inside one step, which needs `least` members.
    pub fn members(&mut self, at: &str, count: usize, least: usize) {
        self.faults.count(at, count, least, MAX_MEMBERS);
    }

    /// An input that is declared empty is only a placeholder, which a step may fill.
    pub fn new_name(&mut self, at: &str, name: &str) {
        self.faults.name(at, name);
        let holder = if self.secrets.contains_key(name) {
            "a secret"
        } else if self.inputs.get(name).is_some_and(|value| !template::is_empty(value)) {
            "an input"
        } else if self.loop_members.iter().any(|member| member == name) {
            "a loop's member"
        } else {
            return;
        };
        self.faults.add(at, format!("`{name}` is already the name of {holder}"));
    }
}
