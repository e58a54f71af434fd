//! `do`: plain words become typed steps, and other words are pursued a move at a time until they are done.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::jev::{self, Move, Next};
use super::texts::NOTE;
use crate::dom::Snapshot;
use crate::dom::changes::changes_since;
use crate::engine::attempt::{Attempt, Suspects, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::{Failure, FrameKind};
use crate::engine::steps::files::keep_download;
use crate::engine::thresholds::{EFFECT_WAIT, ICON_WAIT};
use crate::page::Patience;
use crate::task::{Action, Edit, Step, StopReason, Target, plain};
use crate::text;

/// So many turns in a row that change nothing end the step.
const STALL: usize = 3;

/// How things stood before the move that is under way.
#[derive(Default)]
pub struct Pursuing(Option<Before>);

struct Before {
    snapshot: Arc<Snapshot>,
    records: usize,
    downloads: usize,
    acted_at: Instant,
}

pub async fn attempt(
    cx: &mut Context<'_, '_>,
    words: &str,
    timeout: Option<f64>,
    Pursuing(before): &mut Pursuing,
) -> Attempt {
    if let Some(actions) = plain_reading(cx, words) {
        let steps: Vec<_> = actions.into_iter().map(|action| Step { timeout, ..action.into() }).collect();
        return Err(Unfinished::enter(FrameKind::Plain, steps));
    }
    cx.await_effect(ICON_WAIT, |now| !now.icon_due).await?;
    let snapshot = cx.look(Patience::Full).await?;
    if before.is_some() || cx.position().turns().last().is_some_and(|turn| turn.outcome.is_null()) {
        end_turn(cx, &snapshot, before.take()).await?;
    }
    cx.expect_loaded()?;
    cx.expect_no_banner(&snapshot)?;
    let Move { turn, next } = jev::next_move(cx, &snapshot, words).await?;
    let (records, downloads) = (cx.variables().program.records.values.len(), cx.view().downloads().len());
    // Clearing a layer would throw away a form that was filled in there.
    let suspects = if cx.tools.entered.is_empty() { Suspects::WallsAndLayers } else { Suspects::Walls };
    let then = match next {
        Next::Done => {
            cx.note_checked();
            cx.confirm(false);
            return Ok(());
        }
        Next::Blocked => {
            let blocked =
                Failure { reason: StopReason::Blocked, ..Failure::not_found("Jev found the page blocking it") };
            return Err(Unfinished::Wait(blocked).unless(suspects));
        }
        Next::Impossible => {
            return Err(Unfinished::Wait(Failure::not_found("Jev found nothing on the page that can do it"))
                .unless(Suspects::Walls));
        }
        Next::Note(text) => {
            cx.keep(&format!("{NOTE}{}", records + 1), Edit::Set(text.as_str().into()), &snapshot.url, &text);
            Unfinished::Stale
        }
        Next::Wait => {
            cx.await_effect(EFFECT_WAIT, |now| now.text() != snapshot.text()).await?;
            Unfinished::Stale.unless(suspects)
        }
        Next::Steps(steps, pins) => Unfinished::enter(FrameKind::Move(pins), steps),
    };
    cx.add_turn(turn);
    *before = Some(Before { snapshot, records, downloads, acted_at: cx.view().acted_at() });
    Err(then)
}

/// The typed steps for plain words. With no model, other words can only be the name of something to press.
fn plain_reading(cx: &Context, words: &str) -> Option<Vec<Action>> {
    if !cx.tools.judge.is_model() {
        return plain::step(words).or_else(|| Some(vec![Action::Click(Target::named(words))]));
    }
    // The grammar's reading has failed, or the words are a whole goal.
    let is_open = cx.position().parts_done() > 0 || cx.task.definition().steps.is_none() && !cx.position().is_written();
    plain::step(words).filter(|_| !is_open && !text::counts_several(words))
}

/// Notes what came of the last move. `before` is lost with the browser that made it.
async fn end_turn(cx: &mut Context<'_, '_>, now: &Snapshot, before: Option<Before>) -> Attempt {
    let Some(turn) = cx.position().turns().last().cloned() else { return Ok(()) };
    let has_read = before.as_ref().is_some_and(|before| cx.variables().program.records.values.len() > before.records);
    // Of several values to read, the rest may be on another page.
    let has_failed = turn.error().is_some() && !has_read;
    let mut outcome = match &before {
        _ if has_failed => turn.outcome,
        Some(before) => json!(changes_since(now, &before.snapshot, &cx.task.masker)),
        None => json!("It was done, and the page was then loaded again."),
    };
    if let Some(&Before { downloads, .. }) = before.as_ref()
        && let Some(file) = cx.view().downloads().get(downloads)
    {
        let name = if downloads == 0 { "download".into() } else { format!("download_{}", downloads + 1) };
        keep_download(cx, downloads, &name, &turn.target).await?;
        outcome["download"] = file.name.clone().into();
    }
    if has_read && let Some(outcome) = outcome.as_object_mut() {
        let new = cx.variables().program.records.values.iter().skip(before.as_ref().map_or(0, |before| before.records));
        let shown = |(name, value): (&String, &Value)| (name.clone(), text::clip(&value.to_string(), 200).into());
        outcome.insert("recorded".into(), new.map(shown).collect::<Map<_, _>>().into());
    }
    let changed = has_read || !has_failed && outcome != json!({});
    let has_acted = before.is_none_or(|before| before.acted_at != cx.view().acted_at());
    let has_sent = has_acted && cx.reaction().has_sent();
    if !changed && !has_failed && turn.operation != "wait" && !has_sent {
        cx.take_back_move();
    }
    if let Some(outcome) = outcome.as_object_mut().filter(|_| changed && has_sent) {
        outcome.insert("sent".into(), true.into());
    }
    if let Some(turn) = cx.last_turn_mut() {
        (turn.outcome, turn.changed) = (outcome, changed);
    }
    if cx.position().turns().iter().rev().take_while(|turn| !turn.changed).count() >= STALL {
        let stalled = format!(
            "{STALL} turns in a row changed nothing, and the page does not show it done, though its work may already be"
        );
        return Err(Unfinished::from(Failure::check_failed(stalled)).unless(Suspects::Walls));
    }
    if changed { Err(Unfinished::Progress) } else { Ok(()) }
}
