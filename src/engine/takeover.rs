//! Serves a person's inputs during a pause. In a `steps` pause each becomes a step, and is stored before it is answered.

use std::convert::Infallible;

use tokio::sync::mpsc;

use super::actor::person::{Call, Given};
use super::context::Parts;
use super::pause::Pause;
use super::recorder::{Recorded, Recorder};
use super::steps_done::steps_done;
use crate::task::{Entry, Event, PauseKind, Step, StepsReason};

/// Runs for as long as it is awaited.
pub async fn serve(parts: &mut Parts<'_>, pause: &Pause, calls: &mut mpsc::Receiver<Call>) -> Infallible {
    let (mut recorder, records) = (Recorder::default(), matches!(pause.ask.kind, PauseKind::Steps { .. }));
    while let Some((input, reply)) = calls.recv().await {
        // Whoever gave up on an input must not have it made later.
        if reply.is_closed() {
            continue;
        }
        let _ = reply.send(match parts.actor.give(input, records).await {
            Ok(Some(given)) => record(parts, pause, &mut recorder, &given).await,
            other => other.map(drop),
        });
    }
    std::future::pending().await
}

async fn record(
    Parts { task, program, actor, .. }: &mut Parts<'_>,
    pause: &Pause,
    recorder: &mut Recorder,
    given: &Given,
) -> Result<(), String> {
    let is_taken =
        |name: &str| task.spec.invocation.inputs.contains_key(name) || program.records.values.contains_key(name);
    let mut entry = None;
    if let Some(Recorded { action, amends, secret }) = recorder.record(given, &task.masker, is_taken) {
        let steps = vec![Step::from(action)];
        if amends {
            program.script.take_back(&program.position);
        }
        program.script.add(&program.position, program.position.depth(), steps.clone());
        program.provided_secrets.extend(secret);
        program.repaired |= program.wheel.as_ref().is_some_and(|wheel| wheel.reason != StepsReason::Open);
        program.verified = false;
        entry =
            Some(Entry { step: task.journal.step().map(|step| step.path), event: Event::Recorded { steps, amends } });
    }
    let unstored = "The input was given, but could not be stored.";
    actor.capture().await.map_err(|_| unstored)?;
    let checkpoint = actor.saver.checkpoint(program, Some(pause.clone()));
    task.host.amend_pause(&checkpoint, entry, steps_done(task, program)).await.map_err(|_| unstored.into())
}
