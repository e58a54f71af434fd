//! Which controls a point in the window may mean.

use super::snapshot::{Node, Snapshot};
use crate::task::{Point, Rect};

const NEAR_PIXELS: f64 = 32.0;

const NEARER_BY_PIXELS: f64 = 8.0;

/// The controls that a point may mean. A canvas is not one thing, so it is never among them.
pub fn controls_at(snapshot: &Snapshot, point: Point) -> Vec<Node<'_>> {
    let boxes = snapshot
        .usable()
        .filter(|(node, _)| node.subtree().all(|part| part.tag != "canvas"))
        .map(|(node, control)| (node, control.rect()));
    let holds = |rect: &Rect| {
        (rect.x..rect.x + rect.width).contains(&point.x) && (rect.y..rect.y + rect.height).contains(&point.y)
    };
    let holders: Vec<_> = boxes.clone().filter(|(_, rect)| holds(rect)).map(|(node, _)| node).collect();
    if !holders.is_empty() {
        return holders
            .iter()
            .copied()
            .filter(|outer| !holders.iter().any(|inner| inner != outer && outer.contains(*inner)))
            .collect();
    }
    let distance = |rect: Rect| (rect.x + rect.width / 2.0 - point.x).hypot(rect.y + rect.height / 2.0 - point.y);
    let away: Vec<_> = boxes.map(|(node, rect)| (node, distance(rect))).collect();
    let least = away.iter().map(|(_, distance)| *distance).fold(f64::INFINITY, f64::min);
    away.into_iter()
        .filter(|(_, distance)| least <= NEAR_PIXELS && *distance <= least + NEARER_BY_PIXELS)
        .map(|(node, _)| node)
        .collect()
}

/// Whether it is a large control with no words, such as a map or a chart, on which the place of a press matters.
pub fn is_surface(node: Node) -> bool {
    let is_large = |rect: Rect| rect.width.min(rect.height) > 2.0 * NEAR_PIXELS;
    node.text().is_empty() && node.control().is_some_and(|control| is_large(control.rect()))
}
