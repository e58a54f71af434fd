//! Turns the way that a run ended into what the client is told, and keeps what a resume or a profile needs.

use std::io::Cursor;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::context::{Context, Parts};
use super::halt::{Halt, Interrupt};
use super::host::{Ending, FileFault};
use super::program::{Failure, Program, Wheel};
use super::replies::doubt;
use super::saver::Saver;
use super::steps_done::steps_done;
use super::task::Task;
use crate::dom::DialogKind;
use crate::page::Patience;
use crate::task::{Edit, FailurePolicy, Source, StepsReason, Stop, StopReason, StorageState};
use crate::text;

/// The page may be the very thing that has failed.
const LAST_LOOK: Duration = Duration::from_secs(2);

/// The last action has no later step to answer for it. Says whether the task is over.
pub async fn is_over(parts: &mut Parts<'_>) -> Result<bool, Halt> {
    let Parts { task, program, actor, .. } = parts;
    if program.is_finished {
        return Ok(true);
    }
    // What it set off must reach the site before the browser closes.
    if !program.verified && !actor.view.is_final() {
        actor.look(Patience::Full).await?;
    }
    let dialog = actor.view.snapshot().and_then(|now| now.dialog.as_ref());
    let open = dialog.filter(|dialog| dialog.kind != DialogKind::Alert).map(|dialog| {
        let asks = text::clip(&task.masker.mask(&dialog.message), 200);
        Failure::rejected(format!("the page still asks \"{asks}\", and a step must answer with OK or Cancel"))
    });
    let failure = match actor.saver.refusal.as_ref().map(|refusal| refusal.failure("")).or(open) {
        None if program.conclusion.is_none() => doubt(&mut parts.context()).await?,
        failure => failure,
    };
    let Some(failure) = failure else { return Ok(true) };
    let Parts { task, program, actor, .. } = parts;
    let (errors, requests) = actor.view.faults_since(actor.view.acted_at());
    task.journal.note_failure_amid(&failure.message, errors, requests);
    if task.definition().policy.failure == FailurePolicy::Fail {
        return Err(unhandled(failure));
    }
    // No step is left to try again.
    let step = task.journal.step().map(|step| step.path).unwrap_or_default();
    program.wheel = Some(Wheel { reason: StepsReason::Open, error: Some(failure.to_error(step)) });
    actor.forgive();
    Ok(false)
}

pub fn unhandled(failure: Failure) -> Halt {
    let message = format!("Every step was done, but {}", failure.message);
    Halt::Stop(failure.into_stop(&message).into())
}

pub async fn end(mut parts: Parts<'_>, outcome: Result<Option<Value>, Halt>) -> Result<Ending, Interrupt> {
    use crate::task::StopReason::*;
    if parts.task.definition().options.trace && !matches!(outcome, Err(Halt::Interrupt(_))) {
        keep_trace(&mut parts.context()).await?;
    }
    let Parts { task, mut program, mut actor, .. } = parts;
    program.next_step();
    task.host.keep_steps(steps_done(task, &program));
    task.journal.set_repaired(program.repaired);
    let (mut stop, output) = match outcome {
        Ok(output) => (completion(task, &program), output),
        Err(Halt::Stop(stop)) => (*stop, None),
        Err(Halt::Interrupt(Interrupt::Yield)) => {
            let _ = timeout(LAST_LOOK, actor.capture()).await;
            // A host that has parked a pause keeps the checkpoint that it has.
            actor.saver.store(&program).await?;
            return Err(Interrupt::Yield);
        }
        Err(Halt::Interrupt(interrupt)) => return Err(interrupt),
    };
    if matches!(stop.reason, BrowserFailed | TimeLimit) {
        actor.interrupt_script();
    }
    stop.resumable = matches!(
        stop.reason,
        DecisionLimit | ActionLimit | TimeLimit | CostLimit | ProviderRejected | ProviderUnavailable
    );
    let keeps_profile = task.spec.invocation.profile.is_some();
    actor.account();
    let is_captured =
        (stop.resumable || keeps_profile) && matches!(timeout(LAST_LOOK, actor.capture()).await, Ok(Ok(())));
    if stop.resumable {
        if let Some(failure) = program.last_failure() {
            stop.message = format!("{} Before that, {}", stop.message, text::sentence(&failure));
        }
        actor.saver.store(&program).await?;
    }
    let log = actor.saver.log();
    stop.in_doubt = if stop.reason == BrowserFailed { log.in_doubt_if_lost() } else { log.in_doubt() };
    task.journal.set_presses(stop.in_doubt.clone(), log.may_have_sent());
    task.journal.report();
    let Saver { cookies, storage, .. } = actor.saver;
    let origins = storage.into_iter().map(Into::into).collect();
    Ok(Ending { stop, output, profile: (keeps_profile && is_captured).then_some(StorageState { cookies, origins }) })
}

/// No step can write records of these names, which hold a dot.
async fn keep_trace(cx: &mut Context<'_, '_>) -> Result<(), Interrupt> {
    let (trace, masker) = (cx.view().trace(), &cx.task.masker);
    let mut har = trace.har();
    let mask =
        |entry: &mut Value| ["request", "response"].into_iter().for_each(|part| masker.mask_json(&mut entry[part]));
    har["log"]["entries"].as_array_mut().into_iter().flatten().for_each(mask);
    let lines = trace.console.iter().map(|line| format!("{} {} {}\n", line.at, line.level, masker.mask(&line.text)));
    for (name, text) in [("trace.har", har.to_string()), ("console.log", lines.collect())] {
        match cx.task.host.store_file(name, &mut Cursor::new(text)).await {
            Ok(file) => cx.record(name, Edit::Set(json!(file)), Source::default()),
            Err(FileFault::Failed(why)) => cx.task.journal.note_failure(&format!("{name} was not kept: {why}")),
            Err(FileFault::Interrupt(interrupt)) => return Err(interrupt),
        }
    }
    Ok(())
}

fn completion(task: &Task, program: &Program) -> Stop {
    let message = match (task.definition().options.plan_only, program.verified) {
        (true, _) => "The steps were written, and none was run.",
        _ if program.is_finished => "An answer finished the task.",
        (_, true) => "Every step was done, and the result was checked on the page.",
        (_, false) => "Every step was done. No condition was checked after the last action.",
    };
    Stop { verified: Some(program.verified), ..Stop::new(StopReason::Completed, message) }
}
