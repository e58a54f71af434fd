//! What a step is checked against.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use crate::task::decode::{Faults, unknown};
use crate::task::expression::Expression;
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
    /// The names that the loops and the `catch` around the step in hand define.
    pub bound: Vec<String>,
    /// Every other name that the steps can give a value, if that can be told before they run.
    pub defined: Option<HashSet<String>>,
    pub faults: &'a mut Faults,
}

impl Validator<'_> {
    /// A list inside one step, which needs `least` members.
    pub fn members(&mut self, at: &str, count: usize, least: usize) {
        self.faults.count(at, count, least, MAX_MEMBERS);
    }

    /// `is_own` tells the names that the step itself gives it.
    pub fn expression(&mut self, at: &str, text: &str, is_own: impl Fn(&str) -> bool) {
        let expression = match Expression::parse(text) {
            Ok(expression) => expression,
            Err(why) => return self.faults.add(at, why),
        };
        let known = self.defined.iter().flatten().chain(self.inputs.keys()).chain(&self.bound).map(String::as_str);
        let known: Vec<&str> = known.chain([template::TODAY, template::LOOP]).collect();
        for name in expression.names() {
            if self.secrets.contains_key(name) {
                self.faults.add(at, format!("an expression cannot see the secret `{name}`"));
            } else if self.defined.is_some() && !known.contains(&name) && !is_own(name) {
                self.faults.add(at, unknown(name, &known));
            }
        }
    }

    /// An input that is declared empty is only a placeholder, which a step may fill.
    pub fn new_name(&mut self, at: &str, name: &str) {
        self.faults.name(at, name);
        let holder = if self.secrets.contains_key(name) {
            "a secret"
        } else if self.inputs.get(name).is_some_and(|value| !template::is_empty(value)) {
            "an input"
        } else if self.bound.iter().any(|member| member == name) {
            "a loop's member or a caught error"
        } else {
            return;
        };
        self.faults.add(at, format!("`{name}` is already the name of {holder}"));
    }
}
