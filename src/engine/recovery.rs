//! Finds a way on from a failed step: the agent, a `catch`, a rescue or a person. Only the runner calls this.

use serde_json::json;
use tokio::time::Instant;

use super::agent::llm;
use super::context::Parts;
use super::entered::Entered;
use super::halt::Halt;
use super::program::{Failure, Frame, FrameKind, Wheel};
use crate::models::Rescue;
use crate::task::{Action, FailurePolicy, Step, StepsReason, StopReason};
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
        let may_rescue = !is_navigation && !matches!(step.action, Action::Fail(_));
        let rescue = if may_rescue { llm::rescue(&mut parts.context(), step, &failure).await? } else { None };
        let program = &mut parts.program;
        if let Some(Rescue { steps, dropped }) = rescue {
            dropped.iter().for_each(|place| program.script.drop_later(&program.position, *place));
            program.position.skip_later(&dropped);
            program.position.enter(Frame::new(FrameKind::Written, steps));
            program.repaired = true;
        } else if parts.task.definition().policy.failure == FailurePolicy::Ask {
            program.wheel = Some(Wheel { reason: StepsReason::Failed, error: Some(error) });
        } else {
            return Err(Halt::Stop(failure.into_stop(&message)));
        }
    }
    parts.actor.forgive();
    parts.actor.pass();
    Ok(())
}
