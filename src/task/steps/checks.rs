//! `verify` and `wait_for`.

use super::condition::Condition;
use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::validator::Validator;

pub struct Verify;

impl Kind for Verify {
    type Payload = Condition;

    fn describe(condition: &Condition) -> String {
        format!("verify {condition}")
    }

    fn parts(condition: &mut Condition) -> Parts<'_> {
        condition.add_parts(Parts::default())
    }

    fn effect(_: &Condition) -> Effect<'_> {
        Effect::new(Reach::Checks)
    }

    fn validate(condition: &Condition, at: &str, check: &mut Validator) {
        condition.validate(at, check);
    }
}

pub struct WaitFor;

impl Kind for WaitFor {
    type Payload = Condition;

    fn describe(condition: &Condition) -> String {
        format!("wait for {condition}")
    }

    fn parts(condition: &mut Condition) -> Parts<'_> {
        condition.add_parts(Parts::default())
    }

    fn effect(_: &Condition) -> Effect<'_> {
        Effect::new(Reach::Checks)
    }

    fn validate(condition: &Condition, at: &str, check: &mut Validator) {
        condition.validate(at, check);
    }
}
