//! The gate against the model-labelled presses of `tests/presses`.

use std::fs::File;
use std::io::{BufRead, BufReader};

use flate2::read::GzDecoder;
use serde::Deserialize;

use crate::dom::choices::risk_of_choosing;
use crate::dom::reading::{FrameReading, from_reading};
use crate::dom::risk::risk_of;
use crate::dom::{Node, Snapshot};
use crate::text::Risk;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/presses");

/// A line of a `.snapshots.gz`.
#[derive(Deserialize)]
struct Stored {
    name: String,
    label: String,
    pressed: u32,
    option: String,
    page: FrameReading,
}

pub struct Scene {
    pub name: String,
    label: Option<Risk>,
    pressed: u32,
    /// What is chosen, if the press is on a list.
    option: String,
    pub snapshot: Snapshot,
}

impl Scene {
    pub fn node(&self) -> Node<'_> {
        self.snapshot.nodes().find(|node| node.id == self.pressed).expect("the pressed element is drawn")
    }

    fn risk(&self) -> Option<Risk> {
        if self.option.is_empty() { risk_of(self.node()) } else { risk_of_choosing(self.node(), &self.option) }
    }
}

pub fn scenes(set: &str) -> Vec<Scene> {
    let file = File::open(format!("{FOLDER}/{set}.snapshots.gz")).expect("scripts/snapshots writes it");
    let scene = |line: std::io::Result<String>| {
        let Stored { name, label, pressed, option, page } = serde_json::from_str(&line.unwrap()).unwrap();
        Scene { name, label: serde_json::from_value(label.into()).ok(), pressed, option, snapshot: from_reading(page) }
    };
    BufReader::new(GzDecoder::new(file)).lines().map(scene).collect()
}

/// The names of the scenes that the gate gets wrong.
#[derive(Debug, Default)]
struct Errors {
    missed: Vec<String>,
    false_alarms: Vec<String>,
    /// Payments that are gated, but not as payments.
    understated: Vec<String>,
}

fn score(set: &str) -> Errors {
    let (scenes, mut errors) = (scenes(set), Errors::default());
    for scene in &scenes {
        match (scene.label, scene.risk()) {
            (Some(_), None) => errors.missed.push(scene.name.clone()),
            (None, Some(_)) => errors.false_alarms.push(scene.name.clone()),
            (label, risk) if label > risk => errors.understated.push(scene.name.clone()),
            _ => {}
        }
    }
    let harmless = scenes.iter().filter(|scene| scene.label.is_none()).count();
    let (risky, alarms, other) = (scenes.len() - harmless, errors.false_alarms.len(), errors.understated.len());
    let caught = risky - errors.missed.len();
    println!(
        "{set}: caught {caught} of {risky} ({other} payments as irreversible), false alarms {alarms} of {harmless}"
    );
    errors
}

#[test]
fn the_presses_that_the_gate_was_tuned_on_stay_right() {
    let errors = score("tuning");
    assert!(errors.missed.is_empty() && errors.false_alarms.is_empty() && errors.understated.is_empty(), "{errors:#?}");
}

#[test]
fn the_other_presses_score_no_worse_than_the_docs_say() {
    for (set, missed, false_alarms) in [("held-out", 4, 2), ("hard", 10, 4)] {
        let errors = score(set);
        assert!(errors.missed.len() <= missed && errors.false_alarms.len() <= false_alarms, "{set}: {errors:?}");
    }
}
