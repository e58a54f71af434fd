//! `enter`: fills each field in order.

use jiff::civil::Date;

use super::select;
use super::typing::write;
use super::widget::{Remainder, fill};
use crate::dom::date_parts::date_parts;
use crate::dom::fields::iso_date;
use crate::dom::matching::{Grade, Use};
use crate::dom::options::box_beside;
use crate::dom::{Control, Found, Handle, Node, describe, find_again};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Obstacle, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::{Failure, Typed};
use crate::engine::resolve::choice::{Query, choose_node};
use crate::engine::resolve::target::{Want, locate, matches};
use crate::engine::thresholds::REVEAL;
use crate::page::Patience;
use crate::task::{Decider, Slot, Target};
use crate::text;

#[derive(Default)]
pub struct Entering {
    /// The boxes that earlier fields went into.
    taken: Vec<Handle>,
    remainder: Option<Remainder>,
    has_tried_revealing: bool,
}

pub async fn enter(cx: &mut Context<'_, '_>, slots: &[Slot], state: &mut Entering) -> Attempt {
    let Some(slot) = slots.get(cx.position().parts_done()) else { return cx.expect_values_kept(None) };
    if state.remainder.is_none() {
        state.remainder = begin(cx, slot, state).await?;
    }
    if let Some(remainder) = &mut state.remainder {
        remainder.attempt(cx).await?;
    }
    (state.remainder, state.has_tried_revealing) = (None, false);
    Err(cx.finish_part())
}

async fn begin(cx: &mut Context<'_, '_>, slot: &Slot, state: &mut Entering) -> Attempt<Option<Remainder>> {
    let date = iso_date(&cx.variables().expand(&slot.text));
    let snapshot = cx.look(Patience::Brief).await?;
    if let Some((date, parts)) = date.and_then(|date| Some((date, date_parts(&snapshot, &slot.field)?))) {
        return enter_in_parts(cx, parts, date).await.map(|()| None);
    }
    let want = |usage| Want { taken: &state.taken, ..Want::new("enter", usage, &slot.field) };
    let matching = |usage| matches(cx.ownership(), &snapshot, &want(usage));
    // A date is often chosen behind a button that has no box at all.
    let is_picker = date.is_some()
        && matching(Use::Fill).is_none()
        && matching(Use::Choose).is_some_and(|found| found.grade >= Grade::Text);
    let field = match locate(cx, &want(if is_picker { Use::Choose } else { Use::Fill })).await {
        Err(absent @ Unfinished::Blocked(Obstacle::Suspected { .. })) if !state.has_tried_revealing => {
            reveal(cx, &slot.field, &mut state.has_tried_revealing).await?;
            return Err(absent);
        }
        located => located?.found,
    };
    let beside = box_beside(field.node(), &cx.variables().expand(&slot.text), cx.task.today());
    let field = beside.map_or_else(|| field.clone(), |node| Found::new(&field.snapshot, node));
    let remainder = fill(cx, &field, &slot.text, slot.suggestion).await?;
    state.taken.push(field.node().handle());
    Ok(remainder)
}

async fn enter_in_parts(cx: &mut Context<'_, '_>, parts: [Node<'_>; 3], date: Date) -> Attempt {
    for (part, number) in parts.into_iter().zip([date.year(), date.month().into(), date.day().into()]) {
        // Setting one part often redraws the others.
        let snapshot = cx.look(Patience::Brief).await?;
        let lacks = |what: &str| Unfinished::Wait(Failure::not_found(format!("{} {what}", describe::title(part))));
        let node = find_again(part, &snapshot).ok_or_else(|| lacks("went away"))?;
        cx.task.journal.settle_on(Decider::Code, "enter", node, "it is that part of the date")?;
        let found = Found::new(&snapshot, node);
        let Some(field) =
            node.control().and_then(|control| control.field.as_deref()).filter(|field| !field.options.is_empty())
        else {
            write(cx, &found, &Typed::plain(&format!("{number:02}")), Patience::Brief).await?;
            continue;
        };
        let is_it = |label: &&String| label.parse().ok().or(text::month_number(label).map(i16::from)) == Some(number);
        let label = field
            .options
            .iter()
            .map(|option| &option.label)
            .find(is_it)
            .ok_or_else(|| lacks(&format!("does not offer {number}")))?;
        select::select(cx, &found, field, std::slice::from_ref(label)).await?;
    }
    Ok(())
}

/// Presses a control that hides the wanted box, if the judge is quite sure that it does.
async fn reveal(cx: &mut Context<'_, '_>, field: &Target, has_tried: &mut bool) -> Attempt {
    let Some(snapshot) = cx.view().snapshot().cloned() else { return Ok(()) };
    let about = field.name.as_deref().unwrap_or_default();
    let shares_word =
        |control: &Control| control.field.is_none() && control.names().any(|name| text::likeness(about, name) > 0.0);
    let offered = cx.ownership().offered(&snapshot, "").into_iter();
    let nodes: Vec<_> = offered.filter(|(_, control)| shares_word(control)).map(|(node, _)| node).collect();
    *has_tried = !nodes.is_empty();
    let ask = "The box that the step types into is not shown yet. Which control would show it?";
    let query = Query { operation: "reveal", ask, about: None, bar: REVEAL };
    let Some((node, source)) = choose_node(cx, query, &format!("type into {field}"), nodes, true).await?.sure() else {
        return Ok(());
    };
    cx.perform(Input::judged_click(Found::new(&snapshot, node), source, Purpose::Middle)).await?;
    Err(Unfinished::Progress)
}
