//! Jinja expressions over a task's values. minijinja evaluates them, with operators and filters of our own wherever
//! its would guess, round badly or grow without bound.

mod budget;
mod filters;
mod operators;
mod syntax;
mod values;

use std::collections::HashMap;

use indexmap::IndexMap;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde_json::Value as Json;

use budget::Budget;
pub use values::is_number;

/// It also bounds how deep an expression can nest.
const MAX_CHARS: usize = 1000;

/// The budget is for all of its evaluations together.
pub struct Expression {
    environment: Environment<'static>,
    /// With each operator as a call of ours.
    source: String,
    /// How often it uses each name.
    names: IndexMap<String, usize>,
    budget: Budget,
}

/// The values that an expression is given, each with its size.
#[derive(Clone, Default)]
pub struct Scope(HashMap<String, (Value, usize)>);

impl Scope {
    pub fn set(&mut self, name: &str, value: &Json) {
        let mut size = 0;
        let value = values::from_json(value, &mut size);
        self.0.insert(name.into(), (value, size));
    }
}

impl Expression {
    /// The error is a clause.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.chars().count() > MAX_CHARS {
            return Err(format!("an expression may hold at most {MAX_CHARS} characters"));
        }
        let (mut environment, budget) = (Environment::empty(), Budget::default());
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        operators::add(&mut environment, &budget);
        let known = filters::add(&mut environment, &budget);
        let syntax::Rewritten { source, names } = syntax::rewrite(text, &known)?;
        environment.compile_expression(&source).map_err(explain)?;
        Ok(Self { environment, source, names, budget })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    pub fn evaluate(&self, scope: &Scope) -> Result<Json, String> {
        let given = self.names.iter().filter_map(|(name, uses)| Some((name, uses, scope.0.get(name)?)));
        self.budget.spend(given.clone().map(|(_, uses, (_, size))| uses * size).sum()).map_err(explain)?;
        let context = Value::from_pairs(given.map(|(name, _, (value, _))| (name.as_str(), value.clone())));
        let value = self.environment.compile_expression(&self.source).and_then(|compiled| compiled.eval(context));
        value.and_then(|value| values::to_json(&value, 0)).map_err(|error| {
            match self.names().find(|name| !scope.0.contains_key(*name)) {
                Some(name) if error.kind() == minijinja::ErrorKind::UndefinedError => {
                    format!("`{name}` has no value yet")
                }
                _ => explain(error),
            }
        })
    }

    /// Whether it is true, as Jinja takes a value: nothing, zero and whatever is empty are not.
    pub fn holds(&self, scope: &Scope) -> Result<bool, String> {
        Ok(values::from_json(&self.evaluate(scope)?, &mut 0).is_true())
    }
}

fn explain(error: minijinja::Error) -> String {
    match (error.kind(), error.detail()) {
        (minijinja::ErrorKind::UndefinedError, _) => "it uses a field or an item that is not there".into(),
        (_, Some(detail)) => detail.into(),
        (kind, None) => kind.to_string(),
    }
}

#[cfg(test)]
mod tests;
