//! From a target's words to one node.

use std::sync::Arc;

use super::choice::{Query, Selected, choose_node, nearest, review};
use super::tooltips;
use super::vision::{self, Seen};
use crate::dom::layers::is_consent;
use crate::dom::markup::is_in_marked;
use crate::dom::matching::{self, Grade, Matches, Use};
use crate::dom::surroundings::is_dialog;
use crate::dom::targets::target_for;
use crate::dom::verdict::Verdict;
use crate::dom::within::within;
use crate::dom::{Found, Handle, Node, Snapshot};
use crate::engine::actor::input::{Input, Press, Purpose};
use crate::engine::attempt::{Attempt, Obstacle, Recovery, Unfinished};
use crate::engine::context::Context;
use crate::engine::ownership::Ownership;
use crate::engine::program::Failure;
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::{BLAME_AFTER, FIELD, ICON_WAIT, TARGET, TOOLTIPS_AFTER};
use crate::engine::undrawn;
use crate::page::{Gesture, Patience, Spot};
use crate::prefer::prefer;
use crate::task::{ControlRef, Decider, Target};
use crate::text;

/// What a step is looking for.
pub struct Want<'t> {
    pub target: &'t Target,
    pub usage: Use,
    /// For the journal and for memory.
    pub operation: &'static str,
    /// The parts of the list item that it must be in.
    pub inside: Option<&'t [Handle]>,
    /// The boxes that earlier fields of the step went into.
    pub taken: &'t [Handle],
}

pub struct Resolved {
    pub found: Found,
    pub source: RiskSource,
    /// The place, if only a screenshot showed it, and what was being looked for there.
    pub point: Option<(Spot, ControlRef)>,
}

impl<'t> Want<'t> {
    pub fn new(operation: &'static str, usage: Use, target: &'t Target) -> Self {
        Self { target, usage, operation, inside: None, taken: &[] }
    }

    fn admits<'s>(&self, snapshot: &'s Snapshot) -> impl Fn(Node) -> bool + use<'s> {
        let item = self.inside.map(|parts| Vec::from_iter(parts.iter().filter_map(|part| snapshot.find(part))));
        // `nth` counts every box, filled or not.
        let taken = self.taken.iter().filter(|_| self.target.nth.is_none());
        let taken: Vec<usize> = taken.filter_map(|field| Some(snapshot.find(field)?.index)).collect();
        move |node| {
            item.as_ref().is_none_or(|parts| parts.iter().any(|part| part.contains(node)))
                && !taken.contains(&node.index)
        }
    }

    fn words(&self) -> &str {
        self.target.name.as_deref().unwrap_or_default()
    }
}

impl Resolved {
    fn new(snapshot: &Arc<Snapshot>, (node, source): Selected) -> Self {
        Self { found: Found::new(snapshot, node), source, point: None }
    }

    pub fn into_click(self, purpose: Purpose) -> Input {
        let Self { found, source, point } = self;
        let Some((spot, control)) = point else { return Input::judged_click(found, source, purpose) };
        Input { press: Some(Press { found, control, source }), spot: Some(spot), ..Input::new(Gesture::Click, purpose) }
    }
}

/// What code alone makes of a target, given the layers and what the task has been doing.
pub fn matches<'s>(ownership: &Ownership, snapshot: &'s Snapshot, want: &Want) -> Option<Matches<'s>> {
    let admits = want.admits(snapshot);
    let front = matching::find(snapshot, want.target, want.usage, |node| !node.behind && admits(node));
    let front = front.or_else(|| confirmation(ownership, snapshot, want));
    let is_settled =
        |front: &Matches| front.grade >= Grade::Near || front.grade > Grade::Text && ownership.is_own(front.nodes[0]);
    let mut best = match front {
        front if snapshot.front_layers().next().is_none() || front.as_ref().is_some_and(is_settled) => front?,
        front => {
            let back = matching::find(snapshot, want.target, want.usage, |node| node.behind && admits(node));
            back.into_iter().chain(front).max_by_key(|matches| matches.grade)?
        }
    };
    if best.nodes.len() > 1 {
        prefer(&mut best.nodes, |node| ownership.is_own(*node));
        prefer(&mut best.nodes, |node| !node.ancestors().any(is_consent));
        prefer(&mut best.nodes, |node| ownership.is_in_filled_form(*node));
    }
    // A banner's "Save preferences" is not what "Save" means.
    let is_banners = !best.grade.is_literal() && best.nodes[0].ancestors().any(is_consent);
    (!is_banners).then_some(best)
}

/// In the dialog that "Delete" opened, "Delete selected" is that same deed, if no other button there starts so.
fn confirmation<'s>(ownership: &Ownership, snapshot: &'s Snapshot, want: &Want) -> Option<Matches<'s>> {
    let is_plain = |name: &&str| {
        let role = want.target.role.clone().filter(|role| role == "button");
        *want.target == Target { role, ..Target::named(*name) }
    };
    let name = want.target.name.as_deref().filter(|name| want.usage == Use::Press && is_plain(name))?;
    let (verb, admits) = (text::normalize(name) + " ", want.admits(snapshot));
    let asked = snapshot
        .usable()
        .filter(|(node, _)| admits(*node) && ownership.is_own(*node) && node.ancestors().any(is_dialog));
    let mut deeds = asked
        .filter_map(|(node, control)| Some((node, text::normalize(&control.name).strip_prefix(&verb)?.to_owned())));
    let (node, object) = deeds.next().filter(|_| deeds.next().is_none())?;
    text::Phrase::SelectsRow.is(&object).then(|| Matches { nodes: vec![node], grade: Grade::Part })
}

/// The control that the agent meant by this target, if the step is one of its moves.
pub fn pinned(cx: &Context, snapshot: &Arc<Snapshot>, target: &Target) -> Attempt<Option<Resolved>> {
    let Some(pin) = cx.position().pins().and_then(|pins| pins.iter().find(|pin| pin.target == *target)) else {
        return Ok(None);
    };
    let same = pin.node.as_ref().and_then(|node| snapshot.find(node)).filter(|node| node.name() == pin.control.name);
    let gone = || Failure::not_found(format!("\"{}\" went away", pin.control.name));
    let node = same.or_else(|| pin.control.find_loosely(snapshot)).ok_or_else(gone)?;
    Ok(Some(Resolved::new(snapshot, (node, pin.risk.into()))))
}

/// The one node that a step means, with nothing in front of it.
pub async fn locate(cx: &mut Context<'_, '_>, want: &Want<'_>) -> Attempt<Resolved> {
    let resolved = climb(cx, want).await?;
    let was_helped =
        resolved.source != RiskSource::Words || cx.tools.chosen.is_some() || cx.tools.memory.has_recalled();
    // A list's item, like "the latest invoice", is another control each time.
    let is_lasting =
        || want.inside.is_none() && (cx.position().is_move() || !text::is_comparative(&want.target.to_string()));
    if was_helped && resolved.point.is_none() && is_lasting() {
        let node = resolved.found.node();
        let is_enough = !cx.position().is_move()
            && matches(cx.ownership(), node.snapshot, want).is_some_and(|found| found.nodes == [node]);
        let real = (!is_enough).then(|| target_for(node, want.usage, &cx.task.masker)).flatten();
        cx.note_found(want.target, real);
    }
    Ok(resolved)
}

async fn climb(cx: &mut Context<'_, '_>, want: &Want<'_>) -> Attempt<Resolved> {
    let snapshot = cx.look(Patience::Brief).await?;
    if let Some(resolved) = pinned(cx, &snapshot, want.target)? {
        return Ok(resolved);
    }
    let is_plain =
        |matches: &Matches| matches.grade >= Grade::Near && matches.nodes.len() == 1 && !matches.nodes[0].behind;
    if let Some(matches) = matches(cx.ownership(), &snapshot, want).filter(is_plain) {
        return take(cx, &snapshot, matches, want).await;
    }
    // Anything less than one control of that name may only mean that the right one is still to come.
    let snapshot = cx.look(Patience::Full).await?;
    if snapshot.icon_due && !cx.tools.attempts.have_lasted(ICON_WAIT) {
        return Err(Unfinished::Wait(Failure::not_found(missing(&snapshot, want))));
    }
    match matches(cx.ownership(), &snapshot, want) {
        Some(matches) if matches.grade > Grade::InText => take(cx, &snapshot, matches, want).await,
        _ => Box::pin(seek(cx, &snapshot, want)).await,
    }
}

async fn take(
    cx: &mut Context<'_, '_>,
    snapshot: &Arc<Snapshot>,
    Matches { nodes, grade }: Matches<'_>,
    want: &Want<'_>,
) -> Attempt<Resolved> {
    if nodes[0].behind {
        return Err(Unfinished::Blocked(Obstacle::Behind(Found::new(snapshot, nodes[0]))));
    }
    let is_literal =
        (grade.is_literal() || grade == Grade::Text) && !cx.position().is_written() && want.inside.is_none();
    let source = if is_literal { RiskSource::Words } else { RiskSource::Unjudged };
    let nodes = match Verdict::of(nodes, grade.evidence()) {
        Verdict::Sure(node, evidence) => {
            cx.task.journal.settle_on(Decider::Code, want.operation, node, evidence)?;
            return Ok(Resolved::new(snapshot, (node, source)));
        }
        Verdict::Several(nodes) => nodes,
        Verdict::None => return Err(Unfinished::absent(missing(snapshot, want))),
    };
    if let Some(known) = already_settled(cx, snapshot, want, source).await? {
        return Ok(known);
    }
    // With the same name on each and no goal, a model would have nothing to go by. Words alone never have.
    let can_tell = cx.tools.judge.is_model() && (!grade.is_literal() || cx.task.definition().goal.is_some());
    let judged = if can_tell { judge(cx, snapshot, want, nodes.clone(), TARGET).await? } else { None };
    judged.ok_or_else(|| review(cx, &want.target.to_string(), &nodes))
}

/// What a person chose for this step, or what settled the same words on this page before.
async fn already_settled(
    cx: &mut Context<'_, '_>,
    snapshot: &Arc<Snapshot>,
    want: &Want<'_>,
    source: RiskSource,
) -> Attempt<Option<Resolved>> {
    let Want { operation, target, .. } = *want;
    // A list's item is another control each time.
    let is_stable = want.inside.is_none();
    if let Some((print, remember)) = &cx.tools.chosen
        && let Some(node) = print.find(snapshot)
    {
        cx.task.journal.settle_on(Decider::Person, operation, node, "a person chose it")?;
        if *remember && is_stable {
            cx.tools.memory.note_target(operation, target, node, source);
        }
        return Ok(Some(Resolved::new(snapshot, (node, source))));
    }
    let recalled = if is_stable { cx.tools.memory.recall_target(snapshot, operation, target).await } else { None };
    let Some(selected) = recalled.filter(|(node, _)| want.admits(snapshot)(*node)) else { return Ok(None) };
    cx.task.journal.settle_on(Decider::Memory, operation, selected.0, "the same words meant it on this page before")?;
    Ok(Some(Resolved::new(snapshot, selected)))
}

async fn judge(
    cx: &mut Context<'_, '_>,
    snapshot: &Arc<Snapshot>,
    want: &Want<'_>,
    nodes: Vec<Node<'_>>,
    bar: f64,
) -> Attempt<Option<Resolved>> {
    let Want { operation, target, usage, .. } = *want;
    let query = Query { operation, ask: "Which control does the step mean?", about: Some(want.words()), bar };
    match choose_node(cx, query, &format!("{operation} {target}"), nodes, !matches!(usage, Use::Fill | Use::Choose))
        .await?
    {
        Verdict::Sure(selected, _) => {
            // The word judge's answer is free, and so not worth keeping.
            if cx.tools.judge.is_model() && want.inside.is_none() {
                cx.tools.memory.note_target(operation, target, selected.0, selected.1);
            }
            Ok(Some(Resolved::new(snapshot, selected)))
        }
        Verdict::Several(twins) => {
            Err(review(cx, &target.to_string(), &Vec::from_iter(twins.iter().map(|(node, _)| *node))))
        }
        Verdict::None => Ok(None),
    }
}

/// No control has the target's name.
async fn seek(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, want: &Want<'_>) -> Attempt<Resolved> {
    cx.expect_no_alert(snapshot)?;
    if let Some(known) = already_settled(cx, snapshot, want, RiskSource::Unjudged).await? {
        return Ok(known);
    }
    cx.expect_no_banner(snapshot)?;
    // It may be in another window, as it is when signing in through a provider.
    if cx
        .find_tab(|other, ownership| {
            matches(ownership, other, want).is_some_and(|matches| matches.grade >= Grade::Part)
        })
        .await?
    {
        return Err(Unfinished::Stale);
    }
    // A row is known by words of its own or by a number. Other names are given a moment to come, and the judge first.
    let may_be_row = want.target.within.is_some()
        || want.words().contains(char::is_numeric)
        || cx.tools.attempts.have_lasted(BLAME_AFTER);
    if may_be_row
        && want.inside.is_none()
        && !cx.tools.attempts.have_tried(&Recovery::Scroll)
        && !undrawn::panes(snapshot).is_empty()
    {
        return Err(Unfinished::Blocked(Obstacle::Undrawn(Box::new(want.target.clone()), want.usage)));
    }
    // Words alone cannot tell that the right control is still to come.
    if want.target.name.is_some() && (cx.tools.judge.is_model() || !cx.view().is_loading()) {
        let (nodes, bar) = (pool(cx.ownership(), snapshot, want), if want.usage == Use::Fill { FIELD } else { TARGET });
        if let Some(resolved) = judge(cx, snapshot, want, nodes, bar).await? {
            return Ok(resolved);
        }
    }
    if let Some(matches) = matches(cx.ownership(), snapshot, want) {
        return take(cx, snapshot, matches, want).await;
    }
    if let Some(dialog) = &snapshot.dialog {
        let asks = text::clip(&cx.task.masker.mask(&dialog.message), 200);
        return Err(Failure::not_found(format!(
            "the page asks \"{asks}\", and a step must answer with OK or Cancel first"
        ))
        .into());
    }
    // Pointing takes time, so it waits until the page has had some of its own.
    let may_point =
        want.usage == Use::Press && cx.tools.attempts.have_lasted(TOOLTIPS_AFTER) && !cx.view().is_loading();
    if may_point && !want.words().is_empty() && !cx.tools.attempts.have_tried(&Recovery::Tooltips) {
        if let Some(resolved) = by_tooltip(cx, snapshot, want).await? {
            return Ok(resolved);
        }
        cx.tools.attempts.first(Recovery::Tooltips);
        // The target may have come meanwhile.
        return Err(Unfinished::Stale);
    }
    let may_see = cx.task.definition().options.vision && want.usage == Use::Press && want.inside.is_none();
    if may_see && cx.tools.attempts.have_tried(&Recovery::Layers) && !cx.tools.attempts.have_tried(&Recovery::Vision) {
        if let Some(Seen { node, source, point }) = vision::locate(cx, snapshot, want.target).await? {
            return Ok(Resolved { found: Found::new(snapshot, node), source, point });
        }
        cx.tools.attempts.first(Recovery::Vision);
    }
    Err(Unfinished::absent(missing(snapshot, want)))
}

async fn by_tooltip(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, want: &Want<'_>) -> Attempt<Option<Resolved>> {
    let nodes = pool(cx.ownership(), snapshot, want);
    let mut named = tooltips::named(cx, snapshot, nodes, want.words()).await?;
    if let Some(nth) = want.target.nth {
        named = named.into_iter().skip(nth.saturating_sub(1)).take(1).collect();
    }
    match Verdict::of(named, "its tooltip has that name") {
        Verdict::Sure((node, tooltip), evidence) => {
            cx.task.journal.settle_on(Decider::Code, want.operation, node, evidence)?;
            // The gate cannot see the tooltip, which may say "Delete".
            Ok(Some(Resolved::new(snapshot, (node, RiskSource::Judged(text::risk_of_control(&tooltip), 1.0)))))
        }
        Verdict::Several(named) => {
            Err(review(cx, &want.target.to_string(), &Vec::from_iter(named.iter().map(|(node, _)| *node))))
        }
        Verdict::None => Ok(None),
    }
}

/// What a judge may choose from: the controls in the dialog in front, the `in` section or the list item.
fn pool<'s>(ownership: &Ownership, snapshot: &'s Snapshot, want: &Want) -> Vec<Node<'s>> {
    let (admits, offered) = (want.admits(snapshot), ownership.offered(snapshot, want.words()).into_iter());
    let nodes: Vec<_> = offered
        .filter(|(node, control)| want.usage.suits(control) && admits(*node) && is_in_marked(*node, want.target))
        .map(|(node, _)| node)
        .collect();
    match &want.target.within {
        Some(words) => within(snapshot, words, &nodes),
        None => nodes,
    }
}

fn missing(snapshot: &Snapshot, want: &Want) -> String {
    let names =
        snapshot.usable().filter(|(_, control)| want.usage.suits(control)).map(|(_, control)| control.name.as_str());
    let thing = if want.usage == Use::Fill { "no field" } else { "nothing" };
    format!("{thing} on the page fits {}{}", want.target, nearest("names", want.words(), names))
}
