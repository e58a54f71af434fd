//! What every step must satisfy, whatever its kind. Callers and models pass the same checks, and models a few more.

use std::collections::HashSet;

use super::decode::child;
use super::steps::{Action, Author, Step, Validator};
use super::{TextUse, plain, template};

/// Nested steps count too.
const MAX_STEPS: usize = 500;
const MAX_NESTING: usize = 8;
/// Each may stand for a long value, so their number bounds what a step can grow to.
const MAX_PLACEHOLDERS: usize = 200;
const MAX_TIMEOUT_SECONDS: f64 = 600.0;

pub fn validate_steps(check: &mut Validator, pointer: &str, steps: &[Step]) {
    let mut seen = 0;
    validate_list(check, pointer, steps, 1, &mut seen);
    check.faults.require(
        seen <= MAX_STEPS,
        pointer,
        format!("may hold at most {MAX_STEPS} steps, nested ones included"),
    );
}

fn validate_list(check: &mut Validator, pointer: &str, steps: &[Step], depth: usize, seen: &mut usize) {
    if depth > MAX_NESTING && !steps.is_empty() {
        return check.faults.add(pointer, format!("steps may nest {MAX_NESTING} deep at most"));
    }
    for (index, Step { action, timeout, allow }) in steps.iter().enumerate() {
        *seen += 1;
        if *seen > MAX_STEPS {
            return;
        }
        let at = child(pointer, index);
        if let Some(seconds) = *timeout {
            check.faults.range(&child(&at, "timeout"), seconds, 0.0, MAX_TIMEOUT_SECONDS);
        }
        let may_allow = allow.is_none() || matches!(check.author, Author::Caller);
        check.faults.require(may_allow, &child(&at, "allow"), "only the task's caller may allow a step");
        // Words may have been written bare, with no key to point at.
        let at = if let Action::Do(_) = action { at } else { child(&at, action.keyword()) };
        validate_action(check, &at, action);
        for (key, steps) in action.branches() {
            let outer = check.bound.len();
            check.bound.extend(action.member(key).map(String::from));
            validate_list(check, &child(&at, key), steps, depth + 1, seen);
            check.bound.truncate(outer);
        }
    }
}

/// One step, without those inside it.
pub fn validate_action(check: &mut Validator, at: &str, action: &Action) {
    if let Action::Do(words) = action
        && let Some(actions) = plain::step(words)
    {
        return actions.iter().for_each(|action| validate_action(check, at, action));
    }
    let mut copy = action.clone();
    validate_texts(check, at, &copy.texts_mut());
    copy.targets_mut().iter().for_each(|target| target.validate(at, check));
    action.validate(at, check);
    action.record_names().into_iter().for_each(|name| check.new_name(at, name));
}

/// The records that the steps write, and the names that they would ask a person for. `None` if an agent may add more.
pub fn defined_names(steps: &[Step]) -> Option<HashSet<String>> {
    let mut names = HashSet::new();
    for step in steps.iter().flat_map(Step::with_nested) {
        let actions =
            if let Action::Do(words) = &step.action { plain::step(words)? } else { vec![step.action.clone()] };
        for mut action in actions {
            names.extend(action.record_names().into_iter().map(String::from));
            let texts = action.texts_mut();
            names.extend(
                texts.iter().flat_map(|(_, text)| template::names(text)).map(|name| template::root(name).into()),
            );
        }
    }
    Some(names)
}

fn validate_texts(check: &mut Validator, at: &str, texts: &[(TextUse, &mut String)]) {
    let uses: usize = texts.iter().map(|(_, text)| template::names(text).count()).sum();
    check.faults.require(uses <= MAX_PLACEHOLDERS, at, format!("may use `${{name}}` {MAX_PLACEHOLDERS} times at most"));
    for (used, text) in texts.iter().filter(|(used, _)| *used != TextUse::Typed) {
        check.faults.require(*used == TextUse::Kept || !text.trim().is_empty(), at, "must not hold blank text");
        for name in template::names(text).map(template::root).filter(|name| check.secrets.contains_key(*name)) {
            let hint = if *used == TextUse::Instruction { ", or of a plain step that types" } else { "" };
            check.faults.add(at, format!("the secret `{name}` is valid only as the text of `enter`{hint}"));
        }
    }
}
