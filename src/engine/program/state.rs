//! All of a task's own state. None of it lives in the browser.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::position::Position;
use crate::task::{RecordChange, Records, Secret};
use crate::text;

/// How many steps a rescuer is told of.
const MAX_LOG: usize = 30;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Program {
    pub position: Position,
    /// The host keeps them as changes, of which a checkpoint holds only the count.
    #[serde(skip)]
    pub records: Arc<Records>,
    pub record_changes: usize,
    /// What `input` pauses were given.
    pub provided: Map<String, Value>,
    pub provided_secrets: IndexMap<String, Secret>,
    /// The last steps and how each went, for a rescuer.
    pub log: Vec<String>,
    /// Whether a condition has held on the page since the last action.
    pub verified: bool,
}

impl Program {
    /// Gives the change's number.
    pub fn keep(&mut self, change: RecordChange) -> usize {
        Arc::make_mut(&mut self.records).apply(change);
        self.record_changes += 1;
        self.record_changes - 1
    }

    pub fn add_to_log(&mut self, line: &str) {
        self.log.push(text::clip(line, 400));
        self.log.drain(..self.log.len().saturating_sub(MAX_LOG));
    }

    pub fn last_failure(&self) -> Option<String> {
        let turn = self.position.turns().last();
        let of_turn =
            turn.and_then(|turn| Some(format!("{} {} failed: {}", turn.operation, turn.target, turn.error()?)));
        of_turn.or_else(|| self.log.last().filter(|line| !line.ends_with(": done")).cloned())
    }
}
