//! Carrying a goal on by one stage: more steps, or the word that it is done and its answer.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::brief::Brief;
use super::chat::{self, Chat, Faults};
use super::reply::Reply;
use super::shape::checked_answer;
use crate::task::{self, Action, Changes, Step, Target, step_reference};
use crate::text;
use crate::vault::Masker;

static PROMPT: LazyLock<String> = LazyLock::new(|| with_language(include_str!("prompts/plan.md")));
const MAX_PROGRESS_BYTES: usize = 12_000;

/// What has come of the stages so far.
#[derive(Default)]
pub struct Progress {
    /// The step log. Its last line says why, if a step has just failed.
    pub done: Vec<String>,
    /// The steps that a failure has cut off.
    pub not_run: Vec<Step>,
    /// By the last action.
    pub changes: Option<Changes>,
    /// The controls that it took off the page.
    pub removed: Vec<Value>,
    /// A field that was filled in, with the button that has not sent it.
    pub unsent: Option<String>,
    /// The window, as PNG.
    pub screenshot: Option<Vec<u8>>,
}

#[derive(Debug)]
pub enum Stage {
    /// With anything that the model wants to be told again.
    Steps(Vec<Step>, Option<String>),
    /// With the answer, if the goal asks something.
    Done(Option<Value>),
}

pub(super) fn with_language(job: &str) -> String {
    format!("{job}\n{}\n## Steps\n\n{}", include_str!("prompts/steps.md"), step_reference())
}

pub(super) async fn plan(chat: &dyn Chat, model: &str, brief: &Brief<'_>, progress: &Progress) -> Reply<Stage> {
    let Progress { done, not_run, changes, removed, unsent, screenshot } = progress;
    let mut content = brief.to_json();
    if !done.is_empty() {
        let told = json!({
            "done": done,
            "not_run": not_run,
            "last_action_changed": changes,
            "last_action_removed": removed,
            "not_sent_yet": unsent,
        });
        content["untrusted_progress"] = brief.fitted(told, MAX_PROGRESS_BYTES);
    }
    let check = |reply: &Value| {
        let has_steps = steps_of(reply).as_array().is_some_and(|steps| !steps.is_empty());
        if reply["done"] == true && !has_steps {
            let output = reply.get("output").filter(|output| !output.is_null());
            return output.map(|output| checked_answer(output, brief)).transpose().map(Stage::Done);
        }
        let mut steps = checked_steps(steps_of(reply), brief)?;
        ungate_sign_in(&mut steps);
        Ok(Stage::Steps(steps, reply["note"].as_str().map(String::from)))
    };
    let content =
        screenshot.as_ref().map_or(content.to_string().into(), |png| chat::with_image(content.to_string(), png));
    chat::ask(chat, model, &PROMPT, content, check).await
}

/// Models sometimes send the bare list.
pub(super) fn steps_of(reply: &Value) -> &Value {
    reply.get("steps").unwrap_or(reply)
}

pub(super) fn checked_steps(list: &Value, brief: &Brief) -> Result<Vec<Step>, Faults> {
    if list.to_string().contains(Masker::MARK) {
        return Err(vec![format!("{} only hides a secret; type one as ${{name}}", Masker::MARK)]);
    }
    let told = |fault: task::FieldError| format!("/steps{}: {}", fault.pointer, fault.message);
    task::parse_steps(list, brief.spec).map_err(|faults| faults.into_iter().map(told).collect())
}

/// Models ask approval for signing in out of caution. It becomes a click, which still passes the gate.
pub(super) fn ungate_sign_in(steps: &mut [Step]) {
    for Step { action, .. } in steps {
        if let Action::StopBefore(target) = action
            && only_signs_in(target)
        {
            *action = Action::Click(target.clone());
        }
        action.branches_mut().into_iter().for_each(|steps| ungate_sign_in(steps));
    }
}

fn only_signs_in(target: &Target) -> bool {
    const FILLERS: [&str; 12] =
        ["the", "to", "your", "my", "account", "button", "link", "now", "or", "securely", "continue", "and"];
    let mut words = text::words(target.name.as_deref().unwrap_or_default());
    words.retain(|word| !FILLERS.contains(&word.as_str()));
    let joined = words.concat();
    let phrases = ["login", "logon", "signin", "signon", "loggingin", "signingin"];
    !joined.is_empty() && phrases.iter().fold(joined, |rest, phrase| rest.replace(phrase, "")).is_empty()
}
