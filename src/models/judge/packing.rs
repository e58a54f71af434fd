//! Fitting a state and its questions into requests that the provider takes.

use indexmap::IndexMap;
use serde_json::Value;

use super::wire::{self, Asked};
use crate::models::shrink::{bytes, shrink};

const CUT_NOTE: (&str, &str) = ("cut", "The longest texts and lists of this state were cut short to fit.");
/// Kept free in each request for the suffixes of ids and the reference to an image.
const SLACK: usize = 150;
/// Ollama takes no more in one request.
const MAX_QUESTIONS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Caps {
    pub bytes: usize,
    pub options: usize,
}

/// A state, and the room that it leaves for questions.
pub(super) struct Packing {
    pub state: Value,
    room: usize,
    max_options: usize,
}

impl Packing {
    /// If one request cannot hold everything, the state gets half of each at most, so that questions do not go
    /// one to a request.
    pub fn new(model: &str, mut state: Value, questions: &[Asked], caps: Caps) -> Self {
        let usable = caps.bytes - SLACK;
        if bytes(&wire::body(model, &state, questions)) > usable && shrink(&mut state, usable / 2 - bytes(&CUT_NOTE)) {
            state[CUT_NOTE.0] = CUT_NOTE.1.into();
        }
        let room = usable.saturating_sub(bytes(&wire::body(model, &state, &[])));
        Self { state, room, max_options: caps.options }
    }

    fn holds(&self, asked: &Asked) -> bool {
        asked.options.len() <= self.max_options && size(asked) <= self.room + 1
    }

    /// Shortens what is too long in `asked`. If that is not enough, gives batches that hold every option between them.
    pub fn batches(&self, asked: &mut Asked) -> Option<Vec<Asked>> {
        if size(asked) > self.room + 1 {
            shrink(&mut asked.instructions, self.room / if asked.options.is_empty() { 2 } else { 4 });
            for option in asked.options.values_mut() {
                shrink(&mut option.description, self.room / 8);
            }
        }
        if self.holds(asked) || asked.options.len() <= 2 {
            return None;
        }
        let room = self.room.saturating_sub(size(&asked.variant("batch", IndexMap::new())));
        let options: Vec<_> = asked.options.clone().into_iter().collect();
        // Even batches, so that no option of the last wins for lack of rivals.
        let most = options.len().div_ceil(options.len().div_ceil(self.max_options));
        let runs = runs(&options, room, 2..=most, |(name, option)| bytes(name) + bytes(&option.description) + 2);
        let batch =
            |(run, number): (&[_], usize)| asked.variant(format!("batch{number}"), run.iter().cloned().collect());
        Some(runs.into_iter().zip(1..).map(batch).collect())
    }

    /// The questions in order, divided into as few requests as hold them.
    pub fn parts<'a>(&self, questions: &'a [Asked]) -> Vec<&'a [Asked]> {
        runs(questions, self.room + 1, 1..=MAX_QUESTIONS, size)
    }
}

/// With its id, a colon and a comma.
fn size(asked: &Asked) -> usize {
    bytes(&asked.id) + bytes(&asked.to_json()) + 2
}

/// Consecutive runs that each fill `room`, with a length in `lengths` while items last.
fn runs<T>(
    mut items: &[T],
    room: usize,
    lengths: std::ops::RangeInclusive<usize>,
    size: impl Fn(&T) -> usize,
) -> Vec<&[T]> {
    let mut runs = Vec::new();
    while !items.is_empty() {
        let mut used = 0;
        let fitting = items.iter().take(*lengths.end()).take_while(|item| {
            used += size(item);
            used <= room
        });
        let (run, rest) = items.split_at(fitting.count().max(*lengths.start()).min(items.len()));
        runs.push(run);
        items = rest;
    }
    runs
}
