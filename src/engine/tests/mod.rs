//! The engine with no Chrome and no database.

mod checkpoints;
mod commit_log;
mod crashes;
mod form;
mod gate;
mod program;
mod world;

use serde_json::{Value, json};

use super::program::{Frame, FrameKind, Position};
use crate::dom::Snapshot;
use crate::dom::reading::from_reading;
use crate::task::Step;

const URL: &str = "https://club.test/members";

/// From tokens as `js/look.js` gives them.
fn snapshot(document: &str, tokens: Value) -> Snapshot {
    let reading = json!({
        "url": URL, "origin": URL, "title": "Members", "language": "en", "scroll": {"x": 0, "y": 0}, "below": 0,
        "revision": 0, "icon_due": false, "overflowed": false, "unexplained": [], "tokens": tokens,
    });
    from_reading(serde_json::from_value(json!({"document": document, "inner": {}, "reading": reading})).unwrap())
}

fn steps(list: Value) -> Vec<Step> {
    serde_json::from_value(list).unwrap()
}

/// At the first of these steps.
fn position(list: Value) -> Position {
    let mut position = Position::default();
    position.enter(Frame::new(FrameKind::Given, steps(list)));
    position
}
