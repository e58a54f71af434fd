//! Writing steps to get past a failed one, without getting around the task's gates and checks.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::brief::Brief;
use super::chat::{self, Chat, Faults};
use super::plan::{checked_steps, steps_of, ungate_sign_in, with_language};
use super::reply::Reply;
use crate::task::{Action, Pressed, Reach, Step, Target, TaskSpec, plain, template};
use crate::text;

static PROMPT: LazyLock<String> = LazyLock::new(|| with_language(include_str!("prompts/rescue.md")));
const MAX_STEPS: usize = 12;
const MAX_LOG_LINES: usize = 30;
const MAX_TROUBLE_BYTES: usize = 16_000;

/// A failed step and what surrounds it.
#[derive(Debug, Clone)]
pub struct Trouble {
    pub step: Step,
    pub message: String,
    /// The step log.
    pub done: Vec<String>,
    /// The steps after it in its own list.
    pub later: Vec<Step>,
    /// The controls of the dialog in front, if there is one.
    pub dialog_controls: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rescue {
    /// They run in place of the failed step, and end with it if it is to be rerun.
    pub steps: Vec<Step>,
    /// The later steps that these perform, as indexes into `later`.
    pub dropped: Vec<usize>,
}

pub(super) async fn rescue(chat: &dyn Chat, model: &str, brief: &Brief<'_>, trouble: &Trouble) -> Reply<Rescue> {
    let told = json!({
        "failed_step": trouble.step,
        "untrusted_failure": trouble.message,
        "untrusted_dialog_controls": trouble.dialog_controls,
        "done": trouble.done[trouble.done.len().saturating_sub(MAX_LOG_LINES)..],
        "later_steps": trouble.later,
    });
    let mut content = brief.to_json();
    content["trouble"] = brief.fitted(told, MAX_TROUBLE_BYTES);
    let check = |reply: &Value| checked_rescue(reply, brief, trouble);
    chat::ask(chat, model, &PROMPT, content.to_string().into(), check).await
}

fn checked_rescue(reply: &Value, brief: &Brief, trouble: &Trouble) -> Result<Rescue, Faults> {
    let failed = &trouble.step;
    let mut written = steps_of(reply).as_array().ok_or_else(|| vec!["`steps` must be a list".to_owned()])?.clone();
    // The failed step may be the caller's own, which the stricter checks on a model's steps do not bind.
    let is_failed =
        |last: &mut Value| serde_json::from_value(last.clone()).is_ok_and(|last: Step| last.action == failed.action);
    let repeated = written.pop_if(is_failed).is_some();
    let binding = |action: &Action| action.is_check() || gated(action).is_some();
    let retry = repeated || reply["retry"] == true || actions(std::slice::from_ref(failed)).iter().any(binding);
    let mut steps = if written.is_empty() && retry { Vec::new() } else { checked_steps(&written.into(), brief)? };

    let performed = actions(&steps);
    let mut faults = gate_faults(&performed, brief.spec, trouble);
    if performed.len() > MAX_STEPS {
        faults.push(format!("a rescue has {MAX_STEPS} steps at most"));
    }
    let writes = |name| performed.iter().any(|action| action.record_names().contains(&name));
    if let Some(name) = failed.action.record_names().into_iter().find(|name| !retry && !writes(*name)) {
        faults.push(format!("a step must still read into `{name}`"));
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    // Without a retry, the last step stands for the failed one and not for a later one.
    let ahead = if retry { &steps[..] } else { &steps[..steps.len().saturating_sub(1)] };
    let dropped = dropped(ahead, &trouble.later);
    ungate_sign_in(&mut steps);
    steps.extend(retry.then(|| failed.clone()));
    Ok(Rescue { steps, dropped })
}

/// Every action of `steps`, nested ones included, with plain instructions as what they stand for.
fn actions(steps: &[Step]) -> Vec<Action> {
    let of_step = |Step { action, .. }: &Step| {
        let spelt_out = if let Action::Do(words) = action { plain::step(words) } else { None };
        let nested = action.branches().into_iter().flat_map(|(_, steps)| actions(steps));
        spelt_out.unwrap_or_else(|| [action.clone()].into_iter().chain(nested).collect())
    };
    steps.iter().flat_map(of_step).collect()
}

/// What in `performed` could press the target of a `stop_before` ahead of its approval.
fn gate_faults(performed: &[Action], spec: &TaskSpec, trouble: &Trouble) -> Faults {
    let lists =
        [std::slice::from_ref(&trouble.step), &trouble.later, spec.definition.steps.as_deref().unwrap_or_default()];
    let filled = |words: &str| {
        let input = |name: &str| template::text_at(spec.invocation.inputs.get(template::root(name))?, name);
        template::expand(words, input).unwrap_or_else(|_| words.into())
    };
    let gates = lists.into_iter().flat_map(actions).filter_map(|action| gated(&action)?.name.as_deref().map(filled));
    let presses: Vec<_> = performed.iter().flat_map(|action| action.effect().presses).collect();
    let name_of = |pressed: &Pressed| match pressed {
        Pressed::Named(words) => Some(filled(words)),
        Pressed::Unnamed => None,
    };
    let pressed: Vec<_> = presses.iter().filter_map(name_of).collect();
    let is_pressed =
        |name: &String| pressed.iter().any(|words| text::fit(name, words).or(text::fit(words, name)).is_some());
    let mut faults: Faults = gates
        .filter(is_pressed)
        .map(|name| format!("`{name}` is pressed only by its own `stop_before`; leave it out"))
        .collect();
    faults.dedup();
    if gated(&trouble.step.action).is_some() && presses.contains(&Pressed::Unnamed) {
        faults.push("before a `stop_before`, name each control: no Enter, no Space and no step in free words".into());
    }
    faults
}

/// What the step presses once a person has approved.
fn gated(action: &Action) -> Option<&Target> {
    if let Reach::Gated(target) = action.effect().reach { Some(target) } else { None }
}

/// Worked out from the steps themselves, whatever the LLM claims to cover. It stops at the first step that may
/// lead to another page, where the same words mean another control.
fn dropped(ahead: &[Step], later: &[Step]) -> Vec<usize> {
    let mut unmatched: Vec<&Action> = ahead.iter().map(|step| &step.action).collect();
    let key = |field: &Target| text::normalize(&field.to_string());
    let fields_of = |step: &Step| {
        if let Reach::Fills(fields) = step.action.effect().reach {
            fields.into_iter().map(key).collect()
        } else {
            vec![]
        }
    };
    let filled: Vec<_> = ahead.iter().flat_map(fields_of).collect();
    let mut dropped = Vec::new();
    for (index, Step { action, .. }) in later.iter().enumerate() {
        let same = unmatched.iter().position(|other| *other == action);
        match action.effect().reach {
            Reach::Checks | Reach::Reads => {}
            Reach::Fills(fields) => dropped.extend(fields.iter().all(|it| filled.contains(&key(it))).then_some(index)),
            Reach::Sets | Reach::MayLeave if let Some(position) = same => {
                unmatched.remove(position);
                dropped.push(index);
            }
            Reach::Sets => {}
            Reach::MayLeave | Reach::Gated(_) => break,
        }
    }
    dropped
}
