//! Finds a way on from a failed step: the agent, a `catch`, a new stage, a rescue or a person. Only the runner calls this.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::agent::llm;
use super::context::Parts;
use super::entered::Entered;
use super::halt::Halt;
use super::program::{Failure, Frame, FrameKind, Program, Wheel, names_in};
use super::stages;
use crate::models::Rescue;
use crate::task::{Action, Event, FailureCode, FailurePolicy, Step, StepsReason, StopReason};
use crate::text;

/// Whether anything but a rescue would take a failure here.
pub fn is_expected(Parts { task, program, .. }: &Parts) -> bool {
    program.position.try_depth().or(program.position.manual_depth()).is_some()
        || task.definition().policy.failure == FailurePolicy::Ask
}

/// `since` is when the step, or the action before it, began. An error ends the task.
pub async fn recover(parts: &mut Parts<'_>, step: &Step, failure: Failure, since: Instant) -> Result<(), Halt> {
    let Parts { task, tools, program, actor } = &mut *parts;
    let (errors, requests) = actor.view.faults_since(since);
    let is_navigation = matches!(failure.reason, StopReason::NavigationFailed | StopReason::EgressDenied);
    actor.view.forgive_load();
    if program.position.is_move() {
        task.journal.note_failure_amid(&failure.message, errors, requests);
        program.position.last_turn_mut().into_iter().for_each(|turn| turn.outcome = json!({"error": failure.message}));
        program.advance(Vec::new(), true);
        actor.pass();
        return Ok(());
    }
    let (path, text) =
        (program.position.path(), task.journal.step().map(|step| text::clip(&step.text, 200)).unwrap_or_default());
    let round = program.position.round_clause();
    let message = format!("Step {path} ({text}) failed{}: {}", round.trim_start_matches(','), failure.message);
    task.journal.note_failure_amid(&message, errors, requests);
    program.add_to_log(&format!("{step}: failed: {}", failure.message));
    let mut error = failure.to_error(path);
    error.message = task.masker.mask(&error.message);

    actor.account();
    // Going on could pay again, or leave a payment untold.
    let is_in_doubt = actor.saver.log().in_doubt().is_some();
    // Words that the grammar misread may still be pursued.
    let is_pursued = !is_navigation && tools.judge.is_model() && program.position.leave_plain();
    if is_pursued || !is_in_doubt && program.catch(&error) {
        tools.entered = Entered::default();
    } else if let Some(depth) = program.position.manual_depth() {
        program.unwind(depth - 1);
        program.wheel.iter_mut().for_each(|wheel| wheel.error = Some(error.clone()));
    } else {
        actor.mark_place();
        let is_for_stage = !is_navigation && stages::takes_failure(&parts.program, step);
        let may_rescue = !is_navigation && !is_for_stage && !matches!(step.action, Action::Fail(_));
        let rescue = if may_rescue { rescue(parts, step, &failure).await? } else { None };
        let stage = if is_for_stage { Some(stages::advance(parts).await?) } else { None };
        let program = &mut parts.program;
        if let Some(Err(why)) = &stage {
            parts.task.journal.note_failure(&format!("No other way was found: {why}"));
        }
        // The site's own refusal is not for a model to call done.
        let is_overruled =
            program.conclusion.take_if(|_| is_for_stage && failure.code == FailureCode::Rejected).is_some();
        if matches!(stage, Some(Ok(()))) && !is_overruled {
            parts.tools.entered = Entered::default();
        } else if let Some(Rescue { steps, dropped }) = rescue {
            dropped.iter().for_each(|place| program.script.drop_later(&program.position, *place));
            program.position.skip_later(&dropped);
            program.position.enter(Frame::new(FrameKind::Written, steps));
            program.repaired = true;
        } else if parts.task.definition().policy.failure == FailurePolicy::Ask {
            program.wheel = Some(Wheel { reason: StepsReason::Failed, error: Some(error) });
        } else {
            return Err(Halt::Stop(failure.into_stop(&message).into()));
        }
    }
    parts.actor.forgive();
    parts.actor.pass();
    Ok(())
}

/// The rescue that served for this step in an earlier round, or else a new one.
async fn rescue(parts: &mut Parts<'_>, step: &Step, failure: &Failure) -> Result<Option<Rescue>, Halt> {
    let address = parts.program.position.address(parts.program.position.depth());
    if let Some(kept) = parts.program.repairs.get(&address) {
        parts.task.journal.record(Event::Rescue { steps: kept.steps.clone(), model: "an earlier round".into() });
        return Ok(Some(kept.clone()));
    }
    let rescue = llm::rescue(&mut parts.context(), step, failure).await?;
    let Program { position, repairs, records, .. } = &mut parts.program;
    if let Some(rescue) = rescue.as_ref().filter(|_| !position.round_numbers().is_empty()) {
        // Words from this round's own values would press the same row in every round.
        let (written, own) = (json!(rescue.steps).to_string(), json!(step).to_string());
        let read = records.values.values().filter(|value| !value.is_array());
        let mut values = position.members().chain(read).flat_map(texts_in);
        let is_particular =
            values.any(|value| text::contains_words(&written, &value) && !text::contains_words(&own, &value));
        if !is_particular && names_in(std::slice::from_ref(step)).is_subset(&names_in(&rescue.steps)) {
            repairs.insert(address, rescue.clone());
        }
    }
    Ok(rescue)
}

fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        Value::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    }
}
