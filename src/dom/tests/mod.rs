//! These run on snapshots that Chrome once made of the pages in `tests/snapshots`. `scripts/snapshots` renews them.

mod blockers;
mod gate;
mod lists;
mod names;
mod naming;
pub mod presses;
mod targets;
mod values;

use super::{Node, Snapshot};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots");

pub fn fixture(name: &str) -> Snapshot {
    let json = std::fs::read_to_string(format!("{FOLDER}/{name}.json")).expect("scripts/snapshots writes it");
    super::reading::from_reading(serde_json::from_str(&json).unwrap())
}

/// The first control of that name.
pub fn control<'s>(snapshot: &'s Snapshot, name: &str) -> Node<'s> {
    snapshot.controls().find(|(_, control)| control.name == name).unwrap_or_else(|| panic!("no control {name}")).0
}
