//! Writing steps for a goal.

use serde_json::Value;

use super::brief::Brief;
use super::chat::{self, Chat, Faults};
use super::reply::Reply;
use crate::task::{self, Action, Step, Target, TaskSpec};
use crate::text;
use crate::vault::Masker;

const PROMPT: &str = concat!(include_str!("prompts/plan.md"), "\n", include_str!("prompts/steps.md"));

pub(super) async fn plan(chat: &dyn Chat, model: &str, brief: &Brief<'_>) -> Reply<Vec<Step>> {
    let check = |reply: &Value| {
        let mut steps = checked_steps(steps_of(reply), brief.spec)?;
        ungate_sign_in(&mut steps);
        Ok(steps)
    };
    chat::ask(chat, model, PROMPT, brief.to_json().to_string().into(), check).await
}

/// Models sometimes send the bare list.
pub(super) fn steps_of(reply: &Value) -> &Value {
    reply.get("steps").unwrap_or(reply)
}

pub(super) fn checked_steps(list: &Value, spec: &TaskSpec) -> Result<Vec<Step>, Faults> {
    if list.to_string().contains(Masker::MARK) {
        return Err(vec![format!("{} only hides a secret; type one as ${{name}}", Masker::MARK)]);
    }
    let told = |fault: task::FieldError| format!("/steps{}: {}", fault.pointer, fault.message);
    task::parse_steps(list, spec).map_err(|faults| faults.into_iter().map(told).collect())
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
