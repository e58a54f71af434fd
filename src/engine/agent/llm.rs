//! The three moments at which an LLM is asked: for a plan, for a rescue, and for the output's shape.

use serde_json::Value;

use crate::dom::{Snapshot, describe};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::program::{Failure, FrameKind};
use crate::engine::task::Task;
use crate::models::{Brief, PlannerError, Reply, Rescue, Trouble, shape_by_name};
use crate::page::Patience;
use crate::task::{Action, Definition, Event, Records, Step, StopReason, plain};

const MAX_CONTROLS: usize = 200;
const MAX_DIALOG_CONTROLS: usize = 8;

fn brief<'a>(cx: &Context<'_, 'a>, snapshot: &Snapshot) -> Brief<'a> {
    let Task { spec, masker, .. } = cx.task;
    let mut page = describe::page(snapshot, masker, true);
    page["controls"] = snapshot.usable().take(MAX_CONTROLS).map(|(node, _)| describe::option(node, true)).collect();
    Brief { spec, page, values: cx.variables().program.records.values.keys().cloned().collect(), masker }
}

/// The task's own steps, or those that stand for its goal.
pub async fn first_steps(cx: &mut Context<'_, '_>) -> Result<(FrameKind, Vec<Step>), Halt> {
    let Definition { steps, goal, .. } = cx.task.definition();
    let (None, Some(goal)) = (steps, goal.clone()) else {
        return Ok((FrameKind::Given, steps.clone().unwrap_or_default()));
    };
    let (kind, steps, model) = match cx.task.planner {
        Some(planner) => {
            let snapshot = cx.look(Patience::Full).await?;
            let Reply { result, call } = cx.task.await_llm(planner.plan(&brief(cx, &snapshot))).await?;
            (
                FrameKind::Written,
                result.map_err(|fault| Halt::of_planner(fault, StopReason::PlanInvalid))?,
                Some(call.model),
            )
        }
        None if cx.tools.judge.is_model() => (FrameKind::Given, vec![Action::Do(goal).into()], None),
        None => {
            let lacks =
                "is not a plain instruction, and this worker has neither TYPESAFE_API_KEY nor ERRAND_LLM_BASE_URL";
            let actions = plain::goal(&goal)
                .map_err(|part| Halt::stop(StopReason::PlanInvalid, format!("\"{part}\" {lacks}")))?;
            (FrameKind::Plain, actions.into_iter().map(Step::from).collect(), None)
        }
    };
    cx.task.journal.record(Event::Plan { steps: steps.clone(), model });
    Ok((kind, steps))
}

/// Steps to put in a failed one's place, if an LLM can write any.
pub async fn rescue(cx: &mut Context<'_, '_>, step: &Step, failure: &Failure) -> Result<Option<Rescue>, Halt> {
    let task = cx.task;
    let Some(planner) = task.planner.filter(|_| task.meter().usage().rescues < task.meter().limits().rescues) else {
        return Ok(None);
    };
    task.meter().may_spend()?;
    let snapshot = cx.look(Patience::Full).await?;
    let in_dialog = snapshot.front_layers().flat_map(|layer| layer.controls());
    let trouble = Trouble {
        step: step.clone(),
        message: failure.message.clone(),
        done: cx.variables().program.log.clone(),
        later: cx.position().later().to_vec(),
        dialog_controls: in_dialog.take(MAX_DIALOG_CONTROLS).map(|(node, _)| describe::title(node)).collect(),
    };
    task.meter().count(|usage| usage.rescues += 1);
    let Reply { result, call } = task.await_llm(planner.rescue(&brief(cx, &snapshot), &trouble)).await?;
    match result {
        Ok(rescue) => {
            task.journal.record(Event::Rescue { steps: rescue.steps.clone(), model: call.model });
            Ok(Some(rescue))
        }
        Err(PlannerError::Invalid(why)) => {
            task.journal.note_failure(&format!("No rescue was found: {why}"));
            Ok(None)
        }
        Err(fault) => Err(Halt::of_planner(fault, StopReason::StepFailed)),
    }
}

pub async fn output(task: &Task<'_>, records: &Records) -> Result<Option<Value>, Halt> {
    let Definition { output_schema: Some(schema), goal, .. } = task.definition() else { return Ok(None) };
    let Some(planner) = task.planner else {
        return shape_by_name(schema, records).map(Some).map_err(|why| Halt::stop(StopReason::OutputInvalid, why));
    };
    let shaped = task.await_llm(planner.shape(goal.as_deref(), schema, records, &task.masker)).await?;
    shaped.result.map(Some).map_err(|fault| Halt::of_planner(fault, StopReason::OutputInvalid))
}
