//! All of a task's own state. None of it lives in the browser.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::position::{Frame, FrameKind, Position};
use super::script::Script;
use crate::models::Rescue;
use crate::task::{RecordChange, Records, Secret, Step, StepError, StepsReason, Usage};
use crate::text;

/// How many steps the LLM is told of.
const MAX_LOG: usize = 60;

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
    /// The last steps and how each went, for the LLM.
    pub log: Vec<String>,
    /// Whether a condition has held on the page since the last action.
    pub verified: bool,
    #[serde(default)]
    pub script: Script,
    /// Whether a model or a person had to change a step.
    #[serde(default)]
    pub repaired: bool,
    /// Set while a person has the task, and between their steps too.
    #[serde(default)]
    pub wheel: Option<Wheel>,
    /// A person has said that the task is done.
    #[serde(default)]
    pub is_finished: bool,
    /// What had been spent when the latest round of the caller's loops began.
    #[serde(default)]
    pub round_start: Usage,
    /// How much `collect` and `set` have recorded.
    #[serde(default)]
    pub computed_bytes: usize,
    /// How often the LLM has been asked to carry the goal on.
    #[serde(default)]
    pub stages: u32,
    /// Set once it has found the goal done, with the answer if it gave one.
    #[serde(default)]
    pub conclusion: Option<Conclusion>,
    /// The rescues that served in a loop and name nothing of their round, by the address of their step.
    #[serde(default)]
    pub repairs: BTreeMap<String, Rescue>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conclusion {
    pub output: Option<Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Wheel {
    pub reason: StepsReason,
    pub error: Option<StepError>,
}

impl Program {
    /// The step to attempt, after leaving every frame that has run out.
    pub fn next_step(&mut self) -> Option<&Step> {
        while self.position.has_run_out() {
            self.script.close(&self.position, false);
            self.position.leave();
        }
        self.position.step().filter(|_| !self.is_finished)
    }

    /// Moves past the current step, for which these were done.
    pub fn advance(&mut self, done: Vec<Step>, is_by_person: bool) {
        self.script.settle(&self.position, self.position.depth(), done, is_by_person);
        self.position.advance();
    }

    /// Leaves every frame deeper than that, with its step not done.
    pub fn unwind(&mut self, depth: usize) {
        while self.position.depth() > depth {
            self.script.close(&self.position, true);
            self.position.abandon();
        }
    }

    /// Goes to the `catch` of the `try` around the current step, and says whether there is one.
    pub fn catch(&mut self, error: &StepError) -> bool {
        let Some(depth) = self.position.try_depth() else { return false };
        self.unwind(depth);
        let steps = self.position.step().and_then(|step| Some(step.action.branches().get(1)?.1.to_vec()));
        self.position.enter(Frame::second(FrameKind::Catch(json!(error)), steps.unwrap_or_default()));
        true
    }

    /// Whether an LLM has yet to find the goal done.
    pub fn has_stage_due(&self) -> bool {
        self.position.is_planned() && self.conclusion.is_none() && !self.is_finished
    }

    /// Puts a stage of the goal in place of all that has not run.
    pub fn begin_stage(&mut self, steps: Vec<Step>) {
        self.unwind(1);
        self.position.replace_rest(steps);
        self.script.forget_from(&self.position);
        self.repairs.clear();
    }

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
        of_turn.or_else(|| self.log.last().filter(|line| line.contains("failed: ")).cloned())
    }
}
