//! The moments at which an LLM is asked: for each stage of a goal, for a rescue, and for the output's shape.

use serde_json::Value;

use crate::browser::Picture;
use crate::dom::changes::changes_since;
use crate::dom::{Snapshot, describe, forms};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::program::{Conclusion, Failure, FrameKind, Program};
use crate::engine::task::Task;
use crate::models::{Brief, PlannerError, Progress, Reply, Rescue, Stage, Trouble, shape_by_name};
use crate::page::Patience;
use crate::task::{ANSWER, Action, Definition, Event, Rect, Step, StopReason, plain};

const MAX_DIALOG_CONTROLS: usize = 8;

fn brief<'a>(cx: &Context<'_, 'a>, snapshot: &Snapshot) -> Brief<'a> {
    let Task { spec, masker, .. } = cx.task;
    let page = describe::whole_page(snapshot, masker, spec.definition.goal.as_deref().unwrap_or_default());
    Brief { spec, page, records: cx.variables().program.records.clone(), masker }
}

/// The task's own steps, or those that stand for its goal. An LLM's come in stages, of which there is none yet.
pub fn first_steps(cx: &Context<'_, '_>) -> Result<(FrameKind, Vec<Step>), Halt> {
    let Definition { steps, goal, .. } = cx.task.definition();
    let (None, Some(goal)) = (steps, goal.clone()) else {
        return Ok((FrameKind::Given, steps.clone().unwrap_or_default()));
    };
    let (kind, steps) = match cx.task.planner {
        Some(_) => return Ok((FrameKind::Written, Vec::new())),
        None if cx.tools.judge.is_model() => (FrameKind::Given, vec![Action::Do(goal).into()]),
        None => {
            let lacks =
                "is not a plain instruction, and this worker has neither TYPESAFE_API_KEY nor ERRAND_LLM_BASE_URL";
            let actions = plain::goal(&goal)
                .map_err(|part| Halt::stop(StopReason::PlanInvalid, format!("\"{part}\" {lacks}")))?;
            (FrameKind::Plain, actions.into_iter().map(Step::from).collect())
        }
    };
    cx.task.journal.record(Event::Plan { steps: steps.clone(), model: None });
    Ok((kind, steps))
}

/// A field that the last action filled in, and the button that would send it, if the site has not been told.
pub fn unsent(cx: &Context, now: &Snapshot) -> Option<String> {
    let (field, button) = forms::unsent(now, cx.before()?).filter(|_| !cx.reaction().has_sent())?;
    Some(format!("{} was set, and {} has not been pressed since", describe::title(field), describe::title(button)))
}

/// What the LLM makes of the goal now, or why it has nothing. `not_run` is what a failure has cut off.
pub async fn next_stage(cx: &mut Context<'_, '_>, not_run: Vec<Step>) -> Result<Result<Stage, String>, Halt> {
    let task = cx.task;
    let planner = task.planner.ok_or_else(|| {
        Halt::stop(
            StopReason::ProviderUnavailable,
            "The task was planned by an LLM, and this worker has no ERRAND_LLM_BASE_URL",
        )
    })?;
    let snapshot = cx.look_whole().await?;
    let mut progress = Progress {
        done: cx.variables().program.log.clone(),
        not_run,
        changes: cx.before().map(|before| changes_since(&snapshot, before, &task.masker)),
        removed: cx.before().map(|before| describe::removed_controls(&snapshot, before)).unwrap_or_default(),
        unsent: unsent(cx, &snapshot),
        screenshot: None,
    };
    if task.definition().options.vision && planner.plans_by_sight() {
        let window = task.definition().browser.viewport;
        let clip = Rect {
            x: snapshot.scroll.x,
            y: snapshot.scroll.y,
            width: window.width.into(),
            height: window.height.into(),
        };
        progress.screenshot = cx.view().screenshot(Picture::Png { clip, scale: 1.0 / window.scale }).await.ok();
    }
    let Reply { result, call } = task.await_llm(planner.plan(&brief(cx, &snapshot), &progress)).await?;
    match result {
        Ok(stage) => {
            let steps = if let Stage::Steps(steps, _) = &stage { steps.clone() } else { Vec::new() };
            task.journal.record(Event::Plan { steps, model: Some(call.model) });
            Ok(Ok(stage))
        }
        Err(PlannerError::Invalid(why)) => Ok(Err(why)),
        Err(fault) => Err(Halt::of_planner(fault, StopReason::PlanInvalid)),
    }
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

pub async fn output(task: &Task<'_>, Program { records, conclusion, .. }: &Program) -> Result<Option<Value>, Halt> {
    if let Some(Conclusion { output: answer @ Some(_) }) = conclusion {
        return Ok(answer.clone());
    }
    let Definition { output_schema, goal, steps, .. } = task.definition();
    let Some(schema) = output_schema else {
        return Ok(records.values.get(ANSWER).filter(|_| steps.is_none() && task.planner.is_none()).cloned());
    };
    let Some(planner) = task.planner else {
        return shape_by_name(schema, records).map(Some).map_err(|why| Halt::stop(StopReason::OutputInvalid, why));
    };
    let shaped = task.await_llm(planner.shape(goal.as_deref(), schema, records, &task.masker)).await?;
    shaped.result.map(Some).map_err(|fault| Halt::of_planner(fault, StopReason::OutputInvalid))
}
