//! Where a task is in its nested steps. It is data, so that it can be saved and gone on from.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::task::Step;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// Outermost first.
    levels: Vec<Level>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Level {
    pub kind: Kind,
    pub steps: Vec<Step>,
    pub at: usize,
    /// How much of the current step is behind it: rounds of a loop, fields of an `enter`, options of a `choose`.
    pub done: usize,
    /// Later steps that a rescue has done in their stead.
    #[serde(default)]
    pub skipped: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The caller's own steps, or a branch of an `if`.
    Given,
    /// One round of a loop, with its variable if it has one.
    Round(Option<(String, Value)>),
    /// What the grammar made of plain words.
    Plain,
    /// Steps that an LLM wrote, as a plan or a rescue.
    Written,
}

impl Position {
    pub fn is_unset(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn enter(&mut self, kind: Kind, steps: Vec<Step>) {
        self.levels.push(Level { kind, steps, at: 0, done: 0, skipped: Vec::new() });
    }

    /// The step to attempt, after leaving every level that has run out.
    pub fn next_step(&mut self) -> Option<&Step> {
        while self.levels.len() > 1 && self.step().is_none() {
            match self.levels.pop().map(|level| level.kind) {
                Some(Kind::Round(_)) => self.finish_part(),
                _ => self.advance(),
            }
        }
        self.step()
    }

    pub fn step(&self) -> Option<&Step> {
        self.levels.last().and_then(|level| level.steps.get(level.at))
    }

    fn level_mut(&mut self) -> Option<&mut Level> {
        self.levels.last_mut()
    }

    pub fn advance(&mut self) {
        if let Some(level) = self.level_mut() {
            (level.at, level.done) = (level.at + 1, 0);
            while level.skipped.contains(&level.at) {
                level.at += 1;
            }
        }
    }

    /// The steps after the current one in its own list.
    pub fn later(&self) -> &[Step] {
        self.levels.last().and_then(|level| level.steps.get(level.at + 1..)).unwrap_or_default()
    }

    pub fn skip_later(&mut self, places: &[usize]) {
        if let Some(level) = self.level_mut() {
            level.skipped.extend(places.iter().map(|place| level.at + 1 + place));
        }
    }

    pub fn parts_done(&self) -> usize {
        self.levels.last().map_or(0, |level| level.done)
    }

    pub fn finish_part(&mut self) {
        if let Some(level) = self.level_mut() {
            level.done += 1;
        }
    }

    /// Gives up the grammar's reading of plain words, if the first step of one is current.
    pub fn leave_plain(&mut self) -> bool {
        let left =
            self.levels.len() > 1 && self.levels.pop_if(|level| level.kind == Kind::Plain && level.at == 0).is_some();
        if left {
            self.finish_part();
        }
        left
    }

    /// Such as `4.2`. Plain words keep the path of the step that holds them.
    pub fn path(&self) -> String {
        let numbered = self.levels.iter().enumerate().filter(|(depth, level)| *depth == 0 || level.kind != Kind::Plain);
        numbered.map(|(_, level)| (level.at + 1).to_string()).collect::<Vec<_>>().join(".")
    }

    /// Tells one visit to a step from every other.
    pub fn visit(&self) -> Vec<(usize, usize)> {
        self.levels.iter().map(|level| (level.at, level.done)).collect()
    }

    /// Which round of which of the caller's own loops this is.
    pub fn rounds(&self) -> Vec<(usize, usize)> {
        let given = self.levels.windows(2).take_while(|pair| pair[0].kind != Kind::Written);
        given.filter(|pair| matches!(pair[1].kind, Kind::Round(_))).map(|pair| (pair[0].at, pair[0].done)).collect()
    }

    /// Whether a model, and not the caller, wrote the current step.
    pub fn is_written(&self) -> bool {
        self.levels.iter().any(|level| level.kind == Kind::Written)
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.levels.iter().rev().find_map(|level| match &level.kind {
            Kind::Round(Some((bound, value))) if bound == name => Some(value),
            _ => None,
        })
    }

    /// Every step still to come, the current one first. A loop that is under way counts as one.
    pub fn remaining(&self) -> Vec<&Step> {
        let mut steps = Vec::new();
        for (depth, level) in self.levels.iter().enumerate().rev() {
            let has_begun = self.levels.get(depth + 1).is_some_and(|inner| !matches!(inner.kind, Kind::Round(_)));
            steps.extend(level.steps.iter().skip(level.at + usize::from(has_begun)));
        }
        steps
    }
}
