//! The steps that a task did, in the form in which they can be given to it again.

use super::program::{Program, Variables, names_in, names_password};
use super::recorder::secret_name;
use super::task::Task;
use crate::task::{Action, Step, Target, plain, template};

/// A step that is done, with the targets by which code alone would do it. The agent's own step is only its moves.
pub fn as_done(task: &Task, program: &Program, step: &Step, found_as: &[(Target, Target)]) -> Vec<Step> {
    if matches!(step.action, Action::Do(_)) {
        return Vec::new();
    }
    let (mut done, variables, is_move) =
        (step.clone(), Variables { spec: &task.spec, program }, program.position.is_move());
    if found_as.is_empty() && !is_move {
        return vec![done];
    }
    let names = names_in(program.position.shown_step().map_or(&[], std::slice::from_ref));
    let values: Vec<_> = names.iter().filter_map(|name| Some((name.as_str(), variables.text_of(name)?))).collect();
    let filled = (!is_move).then(|| variables.fill_in(&step.action, &task.masker).ok()).flatten();
    let mut asked = filled.unwrap_or(step.action.clone());
    for (written, asked) in done.action.targets_mut().into_iter().zip(asked.targets_mut()) {
        if let Some((_, real)) = found_as.iter().find(|(known, _)| known == asked) {
            *written = real.clone();
            written.name.iter_mut().chain(&mut written.within).for_each(|words| put_names_back(words, &values));
        }
    }
    if let (Action::Choose(choose), true) = (&mut done.action, is_move) {
        choose.options.iter_mut().for_each(|label| put_names_back(label, &values));
    }
    // A move waits for nothing, as the agent has just seen its target.
    done.timeout = done.timeout.filter(|_| !is_move);
    vec![done]
}

/// Where the page's words hold a value whole, they get its `${name}`.
fn put_names_back(words: &mut String, values: &[(&str, String)]) {
    let lower = words.to_ascii_lowercase();
    let place = |(name, value): &(&str, String)| {
        let is_whole = |(at, _): &(usize, &str)| {
            !lower[..*at].ends_with(char::is_alphanumeric)
                && !lower[at + value.len()..].starts_with(char::is_alphanumeric)
        };
        let value = &value.to_ascii_lowercase();
        let (at, _) = lower.match_indices(value).find(is_whole).filter(|_| !value.trim().is_empty())?;
        Some((at..at + value.len(), format!("${{{name}}}")))
    };
    if let Some((range, name)) = values.iter().filter_map(place).max_by_key(|(range, _)| range.len()) {
        words.replace_range(range, &name);
    }
}

/// The task's `/steps`. A secret that was written into a step becomes a `${name}`.
pub fn steps_done(task: &Task, program: &Program) -> Vec<Step> {
    let mut steps = program.script.steps(&program.position);
    if !task.masker.is_empty() {
        name_secrets(task, &mut steps);
    }
    steps
}

fn name_secrets(task: &Task, steps: &mut Vec<Step>) {
    let is_secret =
        |text: &str| task.masker.holds_secret(&template::expand(text, |_| Some(" ".into())).unwrap_or_default());
    let typed = |step: Step| match &step.action {
        Action::Do(words) if is_secret(words) => {
            plain::step(words).map_or(vec![step.clone()], |actions| actions.into_iter().map(Step::from).collect())
        }
        _ => vec![step],
    };
    *steps = std::mem::take(steps).into_iter().flat_map(typed).collect();
    for Step { action, .. } in steps {
        action.branches_mut().into_iter().for_each(|steps| name_secrets(task, steps));
        let Action::Enter(slots) = action else { continue };
        for slot in slots.iter_mut().filter(|slot| is_secret(&slot.text)) {
            let label = slot.field.name.as_deref().unwrap_or_default();
            let name = secret_name(label, names_password(label), |name| task.spec.invocation.inputs.contains_key(name));
            slot.text = format!("${{{name}}}");
        }
    }
}
