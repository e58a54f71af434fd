//! Writing steps for a goal.

use serde_json::{Value, json};

use super::chat::Faults;
use super::{Planner, Reply};
use crate::judge::shrink;
use crate::task::{self, Action, Step, Target, TaskSpec};
use crate::text;
use crate::vault::Masker;

const PROMPT: &str = concat!(include_str!("prompts/plan.md"), "\n", include_str!("prompts/steps.md"));
const MAX_PAGE_BYTES: usize = 24_000;
const MAX_INPUT_BYTES: usize = 8000;

/// What the LLM is told of a task.
pub struct Brief<'a> {
    pub spec: &'a TaskSpec,
    /// The page's address, title, text and controls.
    pub page: Value,
    /// The names of what was read so far.
    pub values: Vec<String>,
    pub masker: &'a Masker,
}

impl Brief<'_> {
    /// Of secrets it holds only the names.
    pub(super) fn to_json(&self) -> Value {
        let Self { spec, masker, .. } = self;
        json!({
            "goal": spec.goal.as_deref().map(|goal| masker.mask(goal)),
            "url": masker.mask(spec.url.as_str()),
            "today": jiff::Timestamp::now().in_tz(spec.browser.timezone.as_deref().unwrap_or("UTC")).ok().map(|now| now.date()),
            "inputs": self.fitted(spec.inputs.clone().into(), MAX_INPUT_BYTES),
            "secrets": spec.secrets.keys().collect::<Vec<_>>(),
            "read_so_far": self.values,
            "other_hosts": spec.policy.hosts,
            "output_schema": self.fitted(spec.output_schema.clone().into(), MAX_INPUT_BYTES),
            "untrusted_page": self.fitted(self.page.clone(), MAX_PAGE_BYTES),
        })
    }

    pub(super) fn fitted(&self, mut value: Value, bytes: usize) -> Value {
        self.masker.mask_json(&mut value);
        shrink(&mut value, bytes);
        value
    }
}

impl Planner {
    pub async fn plan(&self, brief: &Brief<'_>) -> Reply<Vec<Step>> {
        let check = |reply: &Value| {
            let mut steps = checked_steps(steps_of(reply), brief.spec)?;
            ungate_sign_in(&mut steps);
            Ok(steps)
        };
        self.chat.ask(&self.plan_model, PROMPT, brief.to_json().to_string().into(), check).await
    }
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
        match action {
            Action::StopBefore(target) if only_signs_in(target) => *action = Action::Click(target.clone()),
            Action::If(branch) => {
                [&mut branch.then, &mut branch.otherwise].into_iter().for_each(|steps| ungate_sign_in(steps))
            }
            Action::RepeatUntil(repeat) => ungate_sign_in(&mut repeat.steps),
            Action::ForEach(each) => ungate_sign_in(&mut each.steps),
            _ => {}
        }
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
