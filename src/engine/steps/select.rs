//! Chooses in a native select.

use std::collections::HashSet;

use crate::dom::options::{offered, option_among};
use crate::dom::verdict::Verdict;
use crate::dom::{Field, Found, Node, SelectOption, describe};
use crate::engine::actor::input::Input;
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::entered::Refill;
use crate::engine::program::Failure;
use crate::engine::resolve::candidates::plain_choice;
use crate::engine::resolve::choice::{Offer, Query, choose, nearest};
use crate::engine::thresholds::TARGET;
use crate::models::Choice;
use crate::page::Gesture;

pub async fn select(cx: &mut Context<'_, '_>, found: &Found, field: &Field, wanted: &[String]) -> Attempt {
    let (node, title) = (found.node(), describe::title(found.node()));
    if wanted.len() > 1 && !field.multiple {
        return Err(Failure::refused(format!("{title} takes only one option")).into());
    }
    if node.control().is_some_and(|control| control.disabled) {
        return Err(Unfinished::Wait(Failure::refused(format!("{title} is disabled"))));
    }
    let mut labels = Vec::new();
    for label in wanted {
        labels.push(resolve(cx, node, field, label).await?.to_owned());
    }
    let is_set = |field: &Field| {
        let selected: HashSet<_> =
            field.options.iter().filter(|option| option.selected).map(|option| &option.label).collect();
        selected == labels.iter().collect()
    };
    let refill = || Some(Refill::Options(labels.clone()));
    if is_set(field) {
        cx.note_entered(node, refill());
        return Ok(());
    }
    let effect =
        cx.perform(Input::to(found.clone(), Gesture::Select(labels.clone())).shown_as(labels.join(", "))).await?;
    // A menu that acts on a choice may go back to its first line, but then something else has changed.
    let now = effect.after.find(&node.handle()).and_then(|node| node.control()?.field.as_deref());
    if effect.is_nothing() && now.is_some_and(|field| !is_set(field)) {
        return Err(Failure::refused(format!("{title} did not keep \"{}\"", labels.join(", "))).into());
    }
    if now.is_none_or(is_set) {
        cx.note_entered(node, refill());
    }
    Ok(())
}

async fn resolve<'f>(cx: &mut Context<'_, '_>, select: Node<'_>, field: &'f Field, wanted: &str) -> Attempt<&'f str> {
    let (title, by_code) = (describe::title(select), option_among(field, wanted, select.language(), cx.task.today()));
    let by_code = match by_code {
        Verdict::Sure(SelectOption { label, disabled: true, .. }, _) => {
            return Err(Unfinished::Wait(Failure::refused(format!("the option \"{label}\" of {title} is disabled"))));
        }
        Verdict::Sure(option, _) => return Ok(&option.label),
        Verdict::Several(options) => Verdict::Several(options.iter().map(|option| option.label.as_str()).collect()),
        Verdict::None => Verdict::None,
    };
    let open = if cx.task.masker.holds_secret(wanted) { Vec::new() } else { offered(field, wanted) };
    let offers = open.into_iter().map(|(at, SelectOption { label, .. })| Offer {
        choice: Choice { name: label.clone(), ..plain_choice(format!("o{at}"), label.as_str()) },
        value: label.as_str(),
        title: label.clone(),
    });
    let (offers, ask) = (offers.collect(), format!("Which option of \"{}\" means \"{wanted}\"?", select.name()));
    let query = Query { operation: "choose", ask: &ask, about: Some(wanted), bar: TARGET };
    let labels = field.options.iter().map(|option| option.label.as_str());
    match choose(cx, select.snapshot, query, offers, "None of these").await?.or_else(|| by_code) {
        Verdict::Sure(label, _) => Ok(label),
        Verdict::Several(labels) => Err(Unfinished::Wait(Failure::ambiguous(format!(
            "{title} has several options like \"{wanted}\"{}",
            nearest("ones", wanted, labels.into_iter())
        )))),
        Verdict::None => Err(Unfinished::Wait(Failure::not_found(format!(
            "{title} has no option \"{wanted}\"{}",
            nearest("ones", wanted, labels)
        )))),
    }
}
