//! Brings a row into a list that draws only the rows in view.

use std::sync::Arc;

use super::actor::input::Input;
use super::attempt::Attempt;
use super::context::Context;
use crate::dom::lists::virtualised::{Virtualised, virtualised};
use crate::dom::{Found, Handle, Snapshot};
use crate::page::{Patience, ScrollTo};

/// Enough for some thousands of rows. A longer list is for its search box.
const MAX_SCROLLS: usize = 300;

/// Scrolls through each of these panes from its top until the page passes the test, and says whether it did. A pane
/// that does not have the row is put back.
pub async fn scroll_until(
    cx: &mut Context<'_, '_>,
    panes: &[Handle],
    shows: impl Fn(&Snapshot) -> bool,
) -> Attempt<bool> {
    for pane in panes {
        let mut snapshot = cx.look(Patience::Brief).await?;
        let Some(home) = snapshot.find(pane).and_then(|node| node.layout.pane).map(|pane| pane.y) else { continue };
        let mut to = if home > 0 { Some(0) } else { further(&snapshot, pane) };
        for _ in 0..MAX_SCROLLS {
            let Some(y) = to else { break };
            snapshot = scroll(cx, &snapshot, pane, y).await?;
            if shows(&snapshot) {
                return Ok(true);
            }
            to = further(&snapshot, pane).filter(|next| *next > y);
        }
        scroll(cx, &snapshot, pane, home).await?;
    }
    Ok(false)
}

/// The panes on the page that hold such a list.
pub fn panes(snapshot: &Snapshot) -> Vec<Handle> {
    lists(snapshot).iter().map(|list| list.scroller.node.handle()).collect()
}

fn lists(snapshot: &Snapshot) -> Vec<Virtualised<'_>> {
    snapshot.nodes().next().map(virtualised).unwrap_or_default()
}

/// Where rows are still loading there is no list to go by, and then a step is most of a window.
fn further(snapshot: &Snapshot, pane: &Handle) -> Option<i64> {
    let node = snapshot.find(pane)?;
    match virtualised(node).into_iter().find(|list| list.scroller.node == node) {
        Some(list) => list.further(),
        None => node
            .layout
            .pane
            .filter(|pane| pane.below > 0)
            .zip(node.layout.bounds)
            .map(|(pane, bounds)| pane.y + bounds.height() * 3 / 4),
    }
}

async fn scroll(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, pane: &Handle, y: i64) -> Attempt<Arc<Snapshot>> {
    let Some(node) = snapshot.find(pane) else { return Ok(snapshot.clone()) };
    Ok(cx.perform(Input::scroll(Found::new(snapshot, node), ScrollTo::Y(y))).await?.after)
}
