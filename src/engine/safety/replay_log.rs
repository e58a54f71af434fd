//! How to bring a page back in a new browser: its address, the inputs that sent nothing, and how it should then look.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::likeness::Likeness;
use crate::dom::changes::new_lines;
use crate::dom::fields::value_of;
use crate::dom::{Fingerprint, Handle, Node, Snapshot};
use crate::page::Gesture;

/// Bounds a checkpoint. What is left out shows as a difference, so it is not lost unnoticed.
const MAX_ENTRIES: usize = 300;
/// So many of the lines that an input brought up are enough to tell whether its effect still shows.
const MAX_EFFECT_LINES: usize = 5;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Place {
    pub url: String,
    pub replay: Vec<Replay>,
    pub likeness: Likeness,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Replay {
    pub on: Option<Fingerprint>,
    pub gesture: Gesture,
    pub sets_value: bool,
    /// It typed a secret, or a part of one too short for the masker to know.
    pub is_secret: bool,
}

impl Place {
    pub fn at(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// What is known of the page after a press on it whose result was not seen. It may have taken its form with it.
    pub fn after_sending(self) -> Self {
        Self { replay: Vec::new(), likeness: Likeness { fields: Vec::new(), ..self.likeness }, ..self }
    }
}

/// What has been done to the document that is showing, as far as it may be done again.
#[derive(Clone, Default)]
pub struct ReplayLog {
    entries: Vec<Arc<Logged>>,
    /// Whether the last entry is the last input's.
    ends_with_last_input: bool,
    /// When the last input was made.
    last_input: Option<Instant>,
    /// The page before the first input.
    untouched: Option<Arc<Snapshot>>,
}

struct Logged {
    replay: Replay,
    shows: Shows,
}

/// What an input brought about.
enum Shows {
    Value(Handle, Option<String>),
    Lines(Vec<String>),
}

impl Logged {
    fn still_shows(&self, now: &Snapshot) -> bool {
        match &self.shows {
            Shows::Value(node, value) => {
                let found = now.find(node).or_else(|| self.replay.on.as_ref()?.find_loosely(now));
                found.is_some_and(|node| value_of(node) == *value)
            }
            Shows::Lines(lines) => now.text().lines().any(|line| lines.iter().any(|known| known == line)),
        }
    }
}

impl ReplayLog {
    /// For a new document. All that it shows beyond `untouched` must come back with it.
    pub fn new(untouched: Option<Arc<Snapshot>>) -> Self {
        Self { untouched, ..Self::default() }
    }

    /// Notes an input to this page, which is not to be done again unless `add` follows.
    pub fn touch(&mut self, before: &Arc<Snapshot>, at: Instant) {
        self.untouched.get_or_insert_with(|| before.clone());
        (self.ends_with_last_input, self.last_input) = (false, Some(at));
    }

    pub fn has_same_last_input(&self, other: &Self) -> bool {
        self.last_input == other.last_input
    }

    pub fn add(&mut self, on: Option<Node>, gesture: Gesture, before: &Snapshot, after: &Snapshot) {
        if self.entries.len() >= MAX_ENTRIES {
            return;
        }
        let now = on.and_then(|node| after.find(&node.handle()));
        let is_secret = now.and_then(|node| node.control()?.field.as_ref()).is_some_and(|field| field.secret);
        let sets_value = gesture.sets_value() || on.and_then(value_of).is_some();
        let shows = match on.filter(|_| sets_value) {
            Some(node) => Shows::Value(node.handle(), now.and_then(value_of)),
            None => {
                Shows::Lines(new_lines(after, before).into_iter().take(MAX_EFFECT_LINES).map(String::from).collect())
            }
        };
        let replay = Replay { on: on.map(Fingerprint::of), gesture, sets_value, is_secret };
        self.entries.push(Arc::new(Logged { replay, shows }));
        self.ends_with_last_input = true;
    }

    /// The last input sent or stored something, and now the page shows this.
    ///
    /// It is not to be done again. Nor is what it used up: a value that has left its field, a dialog that has closed,
    /// and any press that may have worked on such a value.
    pub fn consume(&mut self, now: &Snapshot) {
        if std::mem::take(&mut self.ends_with_last_input) {
            self.entries.pop();
        }
        let mut has_lost_value = false;
        self.entries.retain(|entry| {
            let (shows, sets_value) = (entry.still_shows(now), entry.replay.sets_value);
            has_lost_value |= sets_value && !shows;
            shows && (sets_value || !has_lost_value)
        });
    }

    /// Under another address the same buttons may mean something else, but what was typed may still be there.
    pub fn change_address(&mut self, now: &Snapshot) {
        let stays = |entry: &Arc<Logged>| entry.replay.sets_value && entry.still_shows(now);
        self.ends_with_last_input &= self.entries.last().is_some_and(stays);
        self.entries.retain(stays);
    }

    /// The last input wrote to the browser's storage, which comes back by itself. Doing it again could double that.
    pub fn note_stored(&mut self, now: &Snapshot) {
        if self.ends_with_last_input && self.entries.last().is_some_and(|last| !last.replay.sets_value) {
            self.consume(now);
        }
    }

    pub fn place(&self, now: &Snapshot) -> Place {
        let replay = self.entries.iter().map(|entry| entry.replay.clone()).collect();
        Place { url: now.url.clone(), replay, likeness: Likeness::of(now, self.untouched.as_deref()) }
    }
}
