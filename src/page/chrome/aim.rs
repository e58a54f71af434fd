//! Turns a node into a point that a press will reach, and presses it.

use serde::Deserialize;
use serde_json::json;

use super::scripts::{call, call_at, main_document};
use crate::browser::{BrowserError, Click, Context, Result, input, navigate};
use crate::dom::{Node, rect_of};
use crate::page::port::{Miss, Spot};
use crate::task::Point;

#[derive(Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
enum Aim {
    Ready { point: Point, rect: [f64; 4] },
    Covered { by: Vec<u32> },
    Changed,
    Disabled,
    Unseen,
}

/// Checks that the node is the same, enabled, still and uncovered, scrolling to it if need be.
pub async fn aim(browser: &Context, node: Node<'_>) -> Result<std::result::Result<Spot, Miss>> {
    // A JavaScript dialog's buttons are not drawn in the page.
    if node.snapshot.dialog.is_some() {
        return Ok(Ok(Spot::default()));
    }
    let aimed = match aim_once(browser, node, false).await {
        // Only scrolling from inside a frame moves the page around it.
        Ok(Err(Miss::Unseen | Miss::Covered(_))) if node.frame > 0 => aim_once(browser, node, true).await,
        aimed => aimed,
    };
    match aimed {
        Err(BrowserError::Gone | BrowserError::Dialog) => Ok(Err(Miss::Changed)),
        aimed => aimed,
    }
}

async fn aim_once(browser: &Context, node: Node<'_>, centred: bool) -> Result<std::result::Result<Spot, Miss>> {
    let known = node.control().map(|control| {
        [control.role.to_string(), control.given_name.clone(), control.href.clone().unwrap_or_default()]
    });
    let mut aim: Aim = call_at(browser, node, "aim", json!([known.unwrap_or_default(), centred])).await?;
    let mut at = node;
    loop {
        let owner = at.frame().and_then(|frame| frame.owner).map(|owner| node.snapshot.node(owner));
        return Ok(match (aim, owner) {
            (Aim::Ready { point, rect }, Some(owner)) => {
                (aim, at) = (call_at(browser, owner, "aimThrough", json!([point, rect])).await?, owner);
                continue;
            }
            (Aim::Ready { point, rect }, None) => Ok(Spot { point, rect: rect_of(rect), guards_value: false }),
            (Aim::Covered { by }, _) => {
                let covers = || node.snapshot.nodes().filter(|other| other.frame == at.frame && by.contains(&other.id));
                Err(Miss::Covered(covers().find(|cover| cover.floats).or_else(|| covers().next()).map(Node::handle)))
            }
            (Aim::Changed, _) => Err(Miss::Changed),
            (Aim::Disabled, _) => Err(Miss::Disabled),
            (Aim::Unseen, _) => Err(Miss::Unseen),
        });
    }
}

/// A place in the window where a press would reach nothing but the page itself.
pub async fn blank_spot(browser: &Context) -> Result<Option<Spot>> {
    let point: Option<Point> = call(browser, &main_document(browser).await?, "blankPoint", json!([])).await?;
    Ok(point.map(|point| Spot { point, ..Spot::default() }))
}

/// Presses an aimed node. Gives false if the page moved and the press was kept from it, so that nothing happened.
pub async fn click(browser: &Context, node: Node<'_>, spot: Spot, click: Click) -> Result<bool> {
    let world = node.document().ok_or(BrowserError::Gone)?;
    for _ in 0..if node.frame > 0 { 10 } else { 0 } {
        input::move_mouse(browser, spot.point).await?;
        if call(browser, world, "pointerArrived", json!([])).await.unwrap_or(true) {
            break;
        }
    }
    // Input takes another road to the page than scripts do, so the guard must be known to be up.
    match call_at::<()>(browser, node, "guardPress", json!([spot.guards_value])).await {
        Err(BrowserError::Gone | BrowserError::Dialog) => return Ok(false),
        raised => raised?,
    }
    input::click(browser, spot.point, click).await?;
    let verdict = call::<bool>(browser, world, "pressMissed", json!([]));
    tokio::select! {
        biased;
        missed = verdict => Ok(!missed.unwrap_or(false)),
        // A press that navigates has landed, and Chrome would hold the verdict back until the next page.
        _ = navigate::await_departure(browser) => Ok(true),
    }
}
