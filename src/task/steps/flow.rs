//! Steps that hold steps: `if`, `repeat_until`, `for_each` and `try`. Their types stand beside `Step`, which holds them in turn.

use serde_json::Value;

use super::action::{ForEach, If, RepeatUntil, Try};
use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::validator::Validator;
use crate::task::decode::child;
use crate::task::template;

const MAX_ROUNDS: usize = 1000;
/// What the steps of a `catch` call the failure.
pub const CAUGHT: &str = "error";

impl Kind for If {
    type Payload = Self;

    fn describe(branch: &Self) -> String {
        format!("if {}", branch.condition)
    }

    fn parts(branch: &mut Self) -> Parts<'_> {
        branch.condition.add_parts(Parts::default())
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }

    fn validate(branch: &Self, at: &str, check: &mut Validator) {
        check.faults.require(branch.then.len() + branch.otherwise.len() > 0, at, "needs steps in `then` or `else`");
        branch.condition.validate(&child(at, "condition"), check);
    }
}

impl Kind for RepeatUntil {
    type Payload = Self;

    fn describe(repeat: &Self) -> String {
        format!("repeat until {}", repeat.condition)
    }

    fn parts(repeat: &mut Self) -> Parts<'_> {
        repeat.condition.add_parts(Parts::default())
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }

    fn validate(repeat: &Self, at: &str, check: &mut Validator) {
        check.faults.require(!repeat.steps.is_empty(), &child(at, "steps"), "must not be empty");
        check.faults.range(&child(at, "max"), repeat.max, 1, MAX_ROUNDS);
        repeat.condition.validate(&child(at, "condition"), check);
    }
}

impl Kind for ForEach {
    type Payload = Self;

    fn describe(each: &Self) -> String {
        format!("for each {} in {}", each.item, each.list)
    }

    fn parts(_: &mut Self) -> Parts<'_> {
        Parts::default()
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }

    fn member<'a>(each: &'a Self, _: &str) -> Option<&'a str> {
        Some(&each.item)
    }

    fn validate(each: &Self, at: &str, check: &mut Validator) {
        check.faults.require(!each.steps.is_empty(), &child(at, "steps"), "must not be empty");
        let (list, root) = (child(at, "in"), template::root(&each.list));
        check.faults.name(&list, root);
        let input = check.inputs.get(root).filter(|value| !template::is_empty(value));
        let is_list = |value: &Value| value.is_array() || template::is_empty(value);
        let usable = input.is_none_or(|input| template::value_at(input, &each.list).is_some_and(is_list))
            && !check.secrets.contains_key(root);
        check.faults.require(usable, &list, format!("`{}` is not a list", each.list));
        check.new_name(&child(at, "as"), &each.item);
    }
}

impl Kind for Try {
    type Payload = Self;

    fn describe(_: &Self) -> String {
        "try".into()
    }

    fn parts(_: &mut Self) -> Parts<'_> {
        Parts::default()
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }

    fn member<'a>(_: &'a Self, branch: &str) -> Option<&'a str> {
        (branch == "catch").then_some(CAUGHT)
    }

    fn validate(attempt: &Self, at: &str, check: &mut Validator) {
        check.faults.require(!attempt.steps.is_empty(), &child(at, "steps"), "must not be empty");
    }
}
