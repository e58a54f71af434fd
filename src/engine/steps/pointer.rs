//! The three clicks, `stop_before`, `check`, `uncheck`, `hover`, `scroll` and `drag`.

use super::navigate::click_through;
use crate::dom::matching::Use;
use crate::dom::risk::{risk_of, risk_of_dropping};
use crate::dom::{Fingerprint, Found, Node, Role, Snapshot, describe, find_again};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::{Context, Tools};
use crate::engine::entered::Refill;
use crate::engine::program::Failure;
use crate::engine::resolve::target::{Resolved, Want, locate};
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::EFFECT_WAIT;
use crate::page::{Gesture, Patience, ScrollTo};
use crate::task::{Drag, Edge, GatePolicy, Offset, Point, Scroll, Target};
use crate::text::Risk;

pub async fn click(cx: &mut Context<'_, '_>, target: &Target) -> Attempt {
    let resolved = locate(cx, &Want::new("click", Use::Press, target)).await?;
    click_through(cx, resolved.into_click(Purpose::Last)).await.map(drop)
}

pub async fn double_click(cx: &mut Context<'_, '_>, target: &Target) -> Attempt {
    press_with(cx, Gesture::DoubleClick, Use::Press, target).await
}

pub async fn right_click(cx: &mut Context<'_, '_>, target: &Target) -> Attempt {
    press_with(cx, Gesture::RightClick, Use::Press, target).await
}

/// Makes the gesture where a click would go, through the same gate.
async fn press_with(cx: &mut Context<'_, '_>, gesture: Gesture, usage: Use, target: &Target) -> Attempt {
    let resolved = locate(cx, &Want::new(gesture.operation(), usage, target)).await?;
    cx.perform(Input { gesture, ..resolved.into_click(Purpose::Last) }).await.map(drop)
}

pub async fn stop_before(cx: &mut Context<'_, '_>, target: &Target) -> Attempt {
    let resolved = locate(cx, &Want::new("click", Use::Press, target)).await?;
    let (definition, node) = (cx.task.definition(), resolved.found.node());
    let is_allowed = |risk| match risk {
        Some(Risk::Payment) => definition.policy.payment == GatePolicy::Allow,
        _ => definition.policy.irreversible == GatePolicy::Allow,
    };
    // In a goal's plan it is only the model's opinion that the press is grave, and the caller's policy decides.
    let mut source = RiskSource::Requested;
    if cx.position().is_planned() && cx.position().is_written() && is_allowed(risk_of(node)) {
        let Tools { judge, memory, .. } = &mut *cx.tools;
        let confidence = if let RiskSource::Judged(_, confidence) = resolved.source { confidence } else { 1.0 };
        source = RiskSource::Judged(judge.risk_of(node, memory).await?.max(Some(Risk::Irreversible)), confidence);
    }
    cx.perform(Resolved { source, ..resolved }.into_click(Purpose::Last)).await.map(drop)
}

pub async fn hover(cx: &mut Context<'_, '_>, target: &Target) -> Attempt {
    let found = locate(cx, &Want::new("hover", Use::Point, target)).await?.found;
    cx.perform(Input::to(found, Gesture::Hover)).await.map(drop)
}

pub async fn check(cx: &mut Context<'_, '_>, target: &Target, on: bool) -> Attempt {
    let resolved = locate(cx, &Want::new(if on { "check" } else { "uncheck" }, Use::Toggle, target)).await?;
    set_state(cx, resolved, on, Purpose::Last).await
}

/// Presses only if the node does not show the state yet, and sees that it then does.
pub async fn set_state(cx: &mut Context<'_, '_>, resolved: Resolved, on: bool, purpose: Purpose) -> Attempt {
    let before = resolved.found.clone();
    let (node, title) = (before.node(), describe::title(before.node()));
    let is_mixed = |node: Node| node.control().is_some_and(|control| control.mixed);
    if node.shows_chosen() == on && !is_mixed(node) {
        return Ok(());
    }
    if !on && node.shown_role() == Role::Radio {
        return Err(Failure::refused(format!("{title} is cleared only by choosing another")).into());
    }
    // Many pages show a choice by colour alone, and then any reaction is all that can be asked for.
    let states_it = node.control().is_some_and(|control| control.checked.is_some());
    let effect = cx.perform(resolved.into_click(if states_it { Purpose::Value } else { purpose })).await?;
    // A half-ticked box goes one way at its first press, whichever was wanted.
    if is_mixed(node) && find_again(node, &effect.after).is_some_and(|now| !is_mixed(now)) {
        return Err(Unfinished::Progress);
    }
    let is_inert = node.control.is_none() && effect.is_nothing() && cx.view().requests().is_empty();
    let shows = |now: &Snapshot| match states_it {
        true => find_again(node, now).is_none_or(|node| node.shows_chosen() == on && !is_mixed(node)),
        false => !is_inert || !now.is_untouched_since(&effect.before),
    };
    if shows(&effect.after) || cx.await_effect(EFFECT_WAIT, shows).await?.is_some() {
        cx.note_entered(node, Some(Refill::Toggle));
        return Ok(());
    }
    Err(Failure::refused(format!(
        "{title} was pressed, and is still {}",
        if is_mixed(node) {
            "half ticked"
        } else if on {
            "off"
        } else {
            "on"
        }
    ))
    .into())
}

pub async fn scroll(cx: &mut Context<'_, '_>, Scroll { to, within }: &Scroll) -> Attempt {
    let mut input =
        Input::new(Gesture::Scroll(if *to == Edge::Top { ScrollTo::Top } else { ScrollTo::Bottom }), Purpose::Widget);
    if let Some(target) = within {
        let found = locate(cx, &Want::new("scroll", Use::Point, target)).await?.found;
        // A heading names the box below it.
        let named = found.node();
        let scrolls = |node: &Node| node.scrolls && (node.index >= named.index || node.contains(named));
        let beside = named.lineage().take(3).find_map(|outer| outer.subtree().find(scrolls));
        input.on = Some(Found::new(&found.snapshot, beside.unwrap_or(named)));
    } else {
        let snapshot = cx.look(Patience::Brief).await?;
        cx.expect_no_alert(&snapshot)?;
    }
    cx.perform(input).await.map(drop)
}

/// Where to drop, once that is known.
#[derive(Default)]
pub struct Dragging(Option<Found>);

pub async fn drag(cx: &mut Context<'_, '_>, Drag { what, to, by }: &Drag, Dragging(onto): &mut Dragging) -> Attempt {
    let Some(to) = to else {
        let Offset { x, y } = by.unwrap_or_default();
        return press_with(cx, Gesture::DragBy(Point { x, y }), Use::Point, what).await;
    };
    let Some(onto) = onto else {
        *onto = Some(locate(cx, &Want::new("drop", Use::Point, to)).await?.found);
        return Err(Unfinished::Progress);
    };
    let carried = locate(cx, &Want::new("drag", Use::Point, what)).await?.found;
    // Dropping something on "Delete for ever" is a press of that.
    let click = Input::judged_click(carried, RiskSource::Judged(risk_of_dropping(onto.node()), 1.0), Purpose::Last);
    cx.perform(Input { gesture: Gesture::Drag(Fingerprint::of(onto.node())), ..click }).await.map(drop)
}
