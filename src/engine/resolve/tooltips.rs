//! Finds an icon that only its tooltip names, by pointing at each.

use std::sync::Arc;
use std::time::Duration;

use crate::dom::changes::changes_since;
use crate::dom::scopes::is_peripheral;
use crate::dom::{Found, Node, Snapshot};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::page::{Gesture, Patience};
use crate::text::{Named, Wanted};

/// Pointing at more would take longer than a step waits. A target's `in` narrows them.
const MAX_ICONS: usize = 12;
/// Widget libraries show a tooltip after 100 to 700 ms.
const TOOLTIP_WAIT: Duration = Duration::from_millis(800);

/// Those of `nodes` whose tooltip is the wanted name, each with that tooltip.
pub async fn named<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Arc<Snapshot>,
    mut nodes: Vec<Node<'s>>,
    words: &str,
) -> Attempt<Vec<(Node<'s>, String)>> {
    nodes.retain(|node| node.control().is_some_and(|control| control.is_bare_icon()) && node.text().is_empty());
    if nodes.len() > MAX_ICONS {
        nodes.retain(|node| !is_peripheral(*node));
    }
    if nodes.is_empty() || nodes.len() > MAX_ICONS {
        return Ok(Vec::new());
    }
    // The pointer may be resting on one of them.
    cx.perform(Input::blur(Found::new(snapshot, nodes[0]))).await?;
    let (plain, task) = (cx.look(Patience::Brief).await?, cx.task);
    // A menu that opens under the pointer is no tooltip.
    let tooltip = |now: &Snapshot| {
        let appeared = changes_since(now, &plain, &task.masker).appeared.into_iter().next();
        appeared.filter(|_| now.controls().count() == plain.controls().count())
    };
    let (wanted, mut found) = (Wanted::new(words), Vec::new());
    for node in nodes {
        cx.perform(Input { purpose: Purpose::Setup, ..Input::to(Found::new(snapshot, node), Gesture::Hover) }).await?;
        let shown = cx.await_effect(TOOLTIP_WAIT, |now| tooltip(now).is_some()).await?;
        let Some(text) = shown.and_then(|now| tooltip(&now)) else { continue };
        cx.perform(Input::blur(Found::new(snapshot, node))).await?;
        // What stays when the pointer leaves came by itself, and would be taken for the next one's too.
        if cx.await_effect(TOOLTIP_WAIT, |now| tooltip(now).is_none()).await?.is_none() {
            return Ok(Vec::new());
        }
        // A step calls an icon by its picture, and the tooltip adds what it acts on.
        if wanted.difference(&text, Named::Icon).is_sure() {
            found.push((node, text));
        }
    }
    Ok(found)
}
