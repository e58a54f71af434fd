//! Turns a node into a point that a press will reach, and presses it.

use serde::Deserialize;
use serde_json::json;

use super::Sight;
use crate::browser::{BrowserError, Result};
use crate::dom::{Handle, Node, rect_of};
use crate::task::{Point, Rect};

/// Where a node can be pressed, in the window.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spot {
    pub point: Point,
    pub rect: Rect,
}

/// Why a node cannot be pressed now.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    /// It is gone, or is no longer what it was when it was chosen.
    Changed,
    Disabled,
    /// No scrolling brings it into view.
    Unseen,
    /// By the outermost node, if known, that lies over it.
    Covered(Option<Handle>),
}

#[derive(Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
enum Aim {
    Ready { point: Point, rect: [f64; 4] },
    Covered { by: Vec<u32> },
    Changed,
    Disabled,
    Unseen,
}

impl Sight {
    /// Checks that the node is the same, enabled, still and uncovered, scrolling to it if need be.
    pub async fn aim(&self, node: Node<'_>) -> Result<std::result::Result<Spot, Refusal>> {
        let aimed = match self.aim_once(node, false).await {
            // Only scrolling from inside a frame moves the page around it.
            Ok(Err(Refusal::Unseen | Refusal::Covered(_))) if node.frame > 0 => self.aim_once(node, true).await,
            aimed => aimed,
        };
        match aimed {
            Err(BrowserError::Gone | BrowserError::Dialog) => Ok(Err(Refusal::Changed)),
            aimed => aimed,
        }
    }

    async fn aim_once(&self, node: Node<'_>, centred: bool) -> Result<std::result::Result<Spot, Refusal>> {
        let known = node.control().map(|control| {
            [control.role.to_string(), control.given_name.clone(), control.href.clone().unwrap_or_default()]
        });
        let mut aim: Aim = self.call_at(node, "aim", json!([known.unwrap_or_default(), centred])).await?;
        let mut at = node;
        loop {
            let owner = at.frame().and_then(|frame| frame.owner).map(|owner| node.snapshot.node(owner));
            return Ok(match (aim, owner) {
                (Aim::Ready { point, rect }, Some(owner)) => {
                    (aim, at) = (self.call_at(owner, "aimThrough", json!([point, rect])).await?, owner);
                    continue;
                }
                (Aim::Ready { point, rect }, None) => Ok(Spot { point, rect: rect_of(rect) }),
                (Aim::Covered { by }, _) => {
                    let covers =
                        || node.snapshot.nodes().filter(|other| other.frame == at.frame && by.contains(&other.id));
                    Err(Refusal::Covered(
                        covers().find(|cover| cover.floats).or_else(|| covers().next()).map(Node::handle),
                    ))
                }
                (Aim::Changed, _) => Err(Refusal::Changed),
                (Aim::Disabled, _) => Err(Refusal::Disabled),
                (Aim::Unseen, _) => Err(Refusal::Unseen),
            });
        }
    }

    /// A place in the window where a press would reach nothing but the page itself.
    pub async fn blank_spot(&self) -> Result<Option<Spot>> {
        let point: Option<Point> = self.call(&self.main_world().await?, "blankPoint", json!([])).await?;
        Ok(point.map(|point| Spot { point, ..Spot::default() }))
    }

    /// Presses an aimed node. Gives false if the page moved and the press was kept from it, so that nothing happened.
    pub async fn click(&self, node: Node<'_>, spot: Spot) -> Result<bool> {
        let world = node.document().ok_or(BrowserError::Gone)?;
        for _ in 0..if node.frame > 0 { 10 } else { 0 } {
            self.browser.move_mouse(spot.point).await?;
            if self.call(world, "pointerArrived", json!([])).await.unwrap_or(true) {
                break;
            }
        }
        // Input takes another road to the page than scripts do, so the guard must be known to be up.
        match self.call_at::<()>(node, "guardPress", json!([])).await {
            Err(BrowserError::Gone | BrowserError::Dialog) => return Ok(false),
            raised => raised?,
        }
        self.browser.click(spot.point).await?;
        let verdict = self.call::<bool>(world, "pressMissed", json!([]));
        tokio::select! {
            biased;
            missed = verdict => Ok(!missed.unwrap_or(false)),
            // A press that navigates has landed, and Chrome would hold the verdict back until the next page.
            _ = self.browser.await_departure() => Ok(true),
        }
    }
}
