//! Gets past what blocks a step. Only the runner calls this, so every step recovers alike.

use std::sync::Arc;

use super::actor::input::{Effect, Input, Purpose};
use super::attempt::{Attempt, Obstacle, Recovery, Suspects, Unfinished};
use super::context::Context;
use super::entered::{Changed, Refill};
use super::http_login;
use super::pause::Pause;
use super::program::Failure;
use super::resolve::choice::{Query, choose_node};
use super::safety::gate::RiskSource;
use super::safety::refusal::RefusalKind;
use super::steps::typing::write;
use super::thresholds::{BLAME_AFTER, CHALLENGE_WAIT, TARGET, WALL_WAIT};
use super::undrawn;
use crate::dom::layers::{closers, is_consent};
use crate::dom::matching::{self, Grade, Use};
use crate::dom::risk::risk_of;
use crate::dom::suggestions::{BoxKind, offer_to_create, rows};
use crate::dom::verdict::Verdict;
use crate::dom::walls::{asked_fields, has_challenge, login_wall, says};
use crate::dom::{Found, Handle, Node, Snapshot, describe, find_again};
use crate::page::{Gesture, Patience};
use crate::task::{PauseKind, Target};
use crate::text::Phrase;

/// Tries the next way past the obstacle, and says what the runner is to do then.
pub async fn overcome(cx: &mut Context<'_, '_>, obstacle: Obstacle) -> Unfinished {
    let tried = match obstacle {
        Obstacle::Notice(closer) => close_with(cx, closer).await.map(|()| Unfinished::Stale),
        Obstacle::Covered(target, by) => uncover(cx, target, by).await,
        Obstacle::Disabled(target) => enable(cx, target).await,
        Obstacle::Behind(target) => get_behind(cx, target).await,
        Obstacle::Changed(changed) => refill(cx, *changed).await,
        Obstacle::Undrawn(target, usage) => scroll_to(cx, &target, usage).await,
        Obstacle::Suspected { suspects, otherwise } => investigate(cx, suspects).await.map(|()| *otherwise),
    };
    tried.unwrap_or_else(|unfinished| unfinished)
}

// Each function below returns `Ok` only if it had nothing left to try.

async fn investigate(cx: &mut Context<'_, '_>, suspects: Suspects) -> Attempt {
    let Some(snapshot) = cx.view().snapshot().cloned() else { return Ok(()) };
    http_login::answer_challenge(cx).await?;
    if suspects == Suspects::Walls {
        return raise_wall(cx, &snapshot);
    }
    cx.expect_no_alert(&snapshot)?;
    cx.expect_no_banner(&snapshot)?;
    raise_wall(cx, &snapshot)?;
    if cx.tools.attempts.have_lasted(BLAME_AFTER) && !cx.view().is_loading() {
        answer_own_dialog(cx, &snapshot).await?;
        // With a layer in front that has nothing for the step, a judge is not shown the page behind it.
        let is_stray = |layer: &Node| {
            snapshot.dialog.is_none()
                && !cx.ownership().is_own(*layer)
                && snapshot.controls().any(|(node, _)| node.behind)
        };
        let stray = snapshot.front_layers().find(is_stray);
        if let Some(layer) = stray {
            clear(cx, &snapshot, layer).await?;
        }
        if cx.tools.attempts.first(Recovery::Layers) && cx.task.definition().options.vision {
            return Err(Unfinished::Stale);
        }
    }
    Ok(())
}

async fn refill(cx: &mut Context<'_, '_>, Changed { field, refill, failure }: Changed) -> Attempt<Unfinished> {
    let offers = |labels: &[String]| {
        let options =
            field.node().control().and_then(|control| control.field.as_ref()).map_or(&[][..], |field| &field.options);
        labels.iter().all(|label| options.iter().any(|option| option.label == *label && !option.disabled))
    };
    match refill {
        Some(Refill::Text(typed)) => {
            let Effect { before, after, .. } = write(cx, &field, &typed, Patience::Typing).await?;
            // A box that drops its text takes only its own rows.
            if let Some(row) =
                offer_to_create(&rows(&after, &before, field.node(), BoxKind::Plain, &typed.text), &typed.text)
            {
                cx.perform(Input::click(Found::new(&after, row), Purpose::Widget)).await?;
                cx.note_entered(field.node(), None);
                return Err(Unfinished::Stale);
            }
            // What changed it may do so again once it is left.
            let Some(left) = find_again(field.node(), &after) else { return Err(Unfinished::Stale) };
            cx.perform(Input::blur(Found::new(&after, left)).with_patience(Patience::Full)).await?
        }
        Some(Refill::Options(labels)) if offers(&labels) => {
            cx.perform(Input::to(field, Gesture::Select(labels.clone())).shown_as(labels.join(", "))).await?
        }
        Some(Refill::Toggle) => cx.perform(Input::click(field, Purpose::Value)).await?,
        Some(Refill::Options(_)) | None => return Ok(failure.into()),
    };
    Err(Unfinished::Stale)
}

async fn scroll_to(cx: &mut Context<'_, '_>, target: &Target, usage: Use) -> Attempt<Unfinished> {
    cx.tools.attempts.first(Recovery::Scroll);
    let panes = cx.view().snapshot().map(|snapshot| undrawn::panes(snapshot)).unwrap_or_default();
    let shows = |now: &Snapshot| {
        matching::find(now, target, usage, |node| !node.behind).is_some_and(|found| found.grade > Grade::InText)
    };
    undrawn::scroll_until(cx, &panes, shows).await?;
    cx.tools.attempts.restart_clock();
    Ok(Unfinished::Stale)
}

async fn uncover(cx: &mut Context<'_, '_>, target: Found, by: Option<Handle>) -> Attempt<Unfinished> {
    let cover = by.and_then(|by| target.snapshot.find(&by));
    if !cover.is_some_and(is_consent) && cx.tools.attempts.first(Recovery::Blur) {
        cx.perform(Input::blur(target)).await?;
        return Err(Unfinished::Stale);
    }
    if let Some(cover) = cover {
        clear(cx, &target.snapshot, cover).await?;
    }
    let cover = cover.map_or("something else".into(), describe::title);
    Ok(Unfinished::Wait(Failure::refused(format!("{} is covered by {cover}", describe::title(target.node())))))
}

async fn enable(cx: &mut Context<'_, '_>, target: Found) -> Attempt<Unfinished> {
    if cx.tools.attempts.first(Recovery::Blur) {
        cx.perform(Input::blur(target)).await?;
        return Err(Unfinished::Stale);
    }
    Ok(Unfinished::Wait(Failure::refused(format!("{} is disabled", describe::title(target.node())))))
}

async fn get_behind(cx: &mut Context<'_, '_>, target: Found) -> Attempt<Unfinished> {
    let snapshot = &target.snapshot;
    let Some(layer) = snapshot.front_layers().max_by_key(|layer| layer.text().len()) else {
        return Ok(Unfinished::Stale);
    };
    clear(cx, snapshot, layer).await?;
    answer_own_dialog(cx, snapshot).await?;
    let behind = format!("{} is behind a dialog: \"{}\"", describe::title(target.node()), layer.name());
    Ok(Unfinished::Wait(Failure::refused(behind)))
}

/// Closes the layers in front, or the one that `cover` is in, unless the task has yet to finish with them.
async fn clear(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, cover: Node<'_>) -> Attempt {
    let mut layers: Vec<_> = snapshot.front_layers().collect();
    if layers.is_empty() {
        layers.extend(cover.lineage().find(|outer| outer.floats));
    }
    if !layers.is_empty() && !layers.iter().any(|layer| cx.ownership().is_held(*layer)) {
        for closer in layers.into_iter().flat_map(closers).collect::<Vec<_>>() {
            close_with(cx, Found::new(snapshot, closer)).await?;
        }
        // These close whatever is on top, or everything.
        let is_safe = !snapshot.nodes().any(|other| other.floats && cx.ownership().is_held(other));
        if is_safe && cx.tools.attempts.first(Recovery::Escape) {
            cx.perform(Input::escape()).await?;
            return Err(Unfinished::Stale);
        }
        if is_safe
            && snapshot.front_layers().next().is_none()
            && cx.tools.attempts.first(Recovery::PressOutside)
            && let spot @ Some(_) = cx.view().blank_spot().await?
        {
            cx.perform(Input { spot, ..Input::new(Gesture::Click, Purpose::Clearing) }.shown_as("beside a popup"))
                .await?;
            return Err(Unfinished::Stale);
        }
    }
    raise_wall(cx, snapshot)
}

async fn close_with(cx: &mut Context<'_, '_>, closer: Found) -> Attempt {
    // One alert's button is the next one's too.
    if closer.snapshot.dialog.is_none() && !cx.tools.attempts.first(Recovery::Press(closer.node().handle())) {
        return Ok(());
    }
    cx.perform(Input::click(closer, Purpose::Clearing)).await?;
    cx.tools.attempts.restart_clock();
    Err(Unfinished::Stale)
}

/// When the task's own dialog has nothing that the step names, the judge may still see which answer lets it go on.
async fn answer_own_dialog(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>) -> Attempt {
    let commits = |node: Node| {
        risk_of(node).is_some()
            || Phrase::Affirming.is(&node.name())
            || Phrase::Committing.within(&node.name()).is_some()
    };
    let answers = cx.ownership().offered(snapshot, "").into_iter();
    let answers =
        answers.filter(|(node, control)| control.field.is_none() && cx.ownership().is_held(*node) && !commits(*node));
    let nodes: Vec<_> = answers.map(|(node, _)| node).collect();
    if nodes.is_empty() || !cx.tools.attempts.first(Recovery::AnswerDialog) {
        return Ok(());
    }
    let step = cx.task.journal.step().map(|step| step.text).unwrap_or_default();
    let ask =
        "A dialog must be answered before the step can be done. Which of its controls answers it as the task needs?";
    match choose_node(cx, Query { operation: "answer", ask, about: None, bar: TARGET }, &step, nodes, true).await? {
        Verdict::Sure((node, source), _) if !matches!(source, RiskSource::Judged(Some(_), _)) => {
            cx.perform(Input::judged_click(Found::new(snapshot, node), source, Purpose::Middle)).await?;
            cx.tools.attempts.restart_clock();
            Err(Unfinished::Stale)
        }
        Verdict::Sure(..) | Verdict::Several(_) | Verdict::None => Ok(()),
    }
}

/// Asks for a person if a wall is what keeps the step from going on. Many are passed by the page itself in a moment.
fn raise_wall(cx: &Context, snapshot: &Snapshot) -> Attempt {
    let attempts = &cx.tools.attempts;
    if !attempts.have_lasted(WALL_WAIT) || cx.view().is_loading() && !attempts.are_spent() {
        return Ok(());
    }
    if has_challenge(snapshot) {
        return if attempts.have_lasted(CHALLENGE_WAIT) { Err(Pause::challenge(snapshot).into()) } else { Ok(()) };
    }
    let Some(login) = login_wall(snapshot) else { return Ok(()) };
    if let Some(refusal) = cx.refusal().filter(|refusal| refusal.kind == RefusalKind::LostForm) {
        return Err(refusal.failure(&cx.position().path()).into());
    }
    let refused = says(snapshot, Phrase::BadCredentials);
    let is_filled =
        login.fields.last().and_then(|field| field.control()?.value()).is_some_and(|value| !value.is_empty());
    // The task is filling the form in itself, or has sent it and the answer is slow.
    if is_filled && !refused && !(cx.ownership().follows_press() && attempts.are_spent()) {
        return Ok(());
    }
    let again = if refused { ", and refused what it was given" } else { "" };
    let message = format!("{} asks for {} before the step can be done{again}", snapshot.host(), login.wants);
    Err(Pause::new(&message, PauseKind::Login { fields: asked_fields(&login, &cx.task.masker) }, &login.fields).into())
}
