//! Where a task is in its nested steps. It is data, so that it can be saved and gone on from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dom::{Fingerprint, Handle};
use crate::task::{Action, Allow, CAUGHT, Step, Target};
use crate::text::Risk;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// Outermost first.
    frames: Vec<Frame>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Frame {
    kind: FrameKind,
    /// Which of its step's lists it runs, if it runs one.
    #[serde(default)]
    branch: usize,
    steps: Arc<[Step]>,
    at: usize,
    /// How much of the current step is behind it: rounds of a loop, fields of an `enter`, options of a `choose`.
    done: usize,
    /// Later steps that a rescue has done in their stead.
    skipped: Vec<usize>,
    /// What the agent has done towards the current step, and what was done for it out of this browser's sight.
    turns: Vec<Turn>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameKind {
    /// The caller's own steps, or a branch of an `if`.
    Given,
    /// One round of a loop, with its variable if it has one.
    Round(Option<(String, Value)>),
    /// What the grammar made of plain words.
    Plain,
    /// Steps that an LLM wrote, as a plan or a rescue.
    Written,
    /// One move of the agent, whose step is attempted again afterwards.
    Move(Vec<Pin>),
    /// The steps of a `try`, which is attempted again afterwards to see that the site took the last.
    Try,
    /// The steps of a `catch`, with the error.
    Catch(Value),
    /// The steps of a `run` answer, after which the task pauses again where it was.
    Manual,
}

/// How a frame's steps stand to the step that it was entered from.
#[derive(PartialEq)]
pub enum Relation {
    /// They are its own.
    Nested,
    /// They are done in its place.
    Instead,
    /// They are done on the way to it.
    Before,
}

/// A target of a move, and the very control that the agent meant by it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pin {
    pub target: Target,
    pub control: Fingerprint,
    /// Tells it from its twins while the words around it change.
    #[serde(skip)]
    pub node: Option<Handle>,
    /// The judge's view of pressing it, if it was asked.
    pub risk: Option<Opinion>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Opinion {
    pub risk: Option<Risk>,
    /// That this is the right control.
    pub confidence: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub operation: String,
    pub target: String,
    /// What changed, or `{"error": why}`. Null while the move is under way.
    pub outcome: Value,
    pub changed: bool,
    /// For a press inside a list's item, what its copies on the other items have in common with it.
    pub kind_in_list: Option<String>,
}

/// For each of the caller's own loops around a step: that loop's place among its steps, and its round from 0.
pub type Rounds = Vec<(usize, usize)>;

impl Turn {
    /// A press whose effect this browser did not see.
    pub fn unseen(target: String, outcome: &str) -> Self {
        Self { operation: "click".into(), target, outcome: outcome.into(), changed: true, kind_in_list: None }
    }

    pub fn error(&self) -> Option<&str> {
        self.outcome["error"].as_str()
    }
}

impl Frame {
    pub fn new(kind: FrameKind, steps: impl Into<Arc<[Step]>>) -> Self {
        Self { kind, branch: 0, steps: steps.into(), at: 0, done: 0, skipped: Vec::new(), turns: Vec::new() }
    }

    /// For the second of a step's lists: an `else` or a `catch`.
    pub fn second(kind: FrameKind, steps: impl Into<Arc<[Step]>>) -> Self {
        Self { branch: 1, ..Self::new(kind, steps) }
    }

    pub fn relation(&self) -> Relation {
        match self.kind {
            FrameKind::Given | FrameKind::Round(_) | FrameKind::Try | FrameKind::Catch(_) => Relation::Nested,
            FrameKind::Plain | FrameKind::Written => Relation::Instead,
            FrameKind::Move(_) | FrameKind::Manual => Relation::Before,
        }
    }

    /// The steps that are behind it.
    pub fn passed(&self) -> &[Step] {
        &self.steps[..self.at.min(self.steps.len())]
    }

    fn is_move(&self) -> bool {
        matches!(self.kind, FrameKind::Move(_))
    }

    pub fn is_round(&self) -> bool {
        matches!(self.kind, FrameKind::Round(_))
    }
}

impl Position {
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    pub fn enter(&mut self, frame: Frame) {
        self.frames.push(frame);
    }

    /// The step to attempt, after leaving every frame that has run out.
    pub fn next_step(&mut self) -> Option<&Step> {
        while self.has_run_out() {
            self.leave();
        }
        self.step()
    }

    /// Whether the innermost frame has no step left, and is not the task's own.
    pub fn has_run_out(&self) -> bool {
        self.frames.len() > 1 && self.step().is_none()
    }

    /// Leaves a frame that has run out.
    pub fn leave(&mut self) {
        match self.frames.pop().map(|frame| frame.kind) {
            Some(FrameKind::Round(_) | FrameKind::Try) => self.finish_part(),
            Some(FrameKind::Given | FrameKind::Plain | FrameKind::Written | FrameKind::Catch(_)) => self.advance(),
            Some(FrameKind::Move(_) | FrameKind::Manual) | None => {}
        }
    }

    /// Leaves a frame whose step is not done.
    pub fn abandon(&mut self) {
        self.frames.pop();
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The step that the frame at this depth, from 1, is on.
    pub fn step_at(&self, depth: usize) -> Option<&Step> {
        self.frames.get(depth.checked_sub(1)?).and_then(|frame| frame.steps.get(frame.at))
    }

    /// Names that step, the same in every round.
    pub fn address(&self, depth: usize) -> String {
        self.frames
            .get(depth.wrapping_sub(1))
            .map_or(String::new(), |frame| format!("{}{}", self.prefix(depth), frame.at))
    }

    /// What the addresses of that frame's steps begin with.
    pub fn prefix(&self, depth: usize) -> String {
        match self.frames.get(depth.wrapping_sub(1)).filter(|_| depth > 1) {
            None => String::new(),
            Some(frame) if frame.relation() == Relation::Nested => {
                format!("{}/{}:", self.address(depth - 1), frame.branch)
            }
            Some(_) => format!("{}/*:", self.address(depth - 1)),
        }
    }

    /// The depth of the steps of a `run` answer, while they are under way.
    pub fn manual_depth(&self) -> Option<usize> {
        self.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Manual)).map(|at| at + 1)
    }

    /// What a person runs owes nothing to the steps around the pause.
    fn own_frames(&self) -> &[Frame] {
        &self.frames[self.manual_depth().map_or(0, |depth| depth - 1)..]
    }

    /// The depth of the `try` that a failure here would go to.
    pub fn try_depth(&self) -> Option<usize> {
        let is_ending = self.parts_done() > 0 && self.step().is_some_and(|step| matches!(step.action, Action::Try(_)));
        let around = self.own_frames().iter().rposition(|frame| matches!(frame.kind, FrameKind::Try));
        is_ending.then_some(self.depth()).or(around.map(|at| at + self.depth() - self.own_frames().len()))
    }

    pub fn step(&self) -> Option<&Step> {
        self.frames.last().and_then(|frame| frame.steps.get(frame.at))
    }

    /// The current step as clients know it: a move is part of the step that it serves.
    pub fn shown_step(&self) -> Option<&Step> {
        self.frames.iter().rfind(|frame| !frame.is_move()).and_then(|frame| frame.steps.get(frame.at))
    }

    pub fn advance(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            (frame.at, frame.done, frame.turns) = (frame.at + 1, 0, Vec::new());
            while frame.skipped.contains(&frame.at) {
                frame.at += 1;
            }
        }
    }

    /// The steps after the current one in its own list.
    pub fn later(&self) -> &[Step] {
        self.frames.last().and_then(|frame| frame.steps.get(frame.at + 1..)).unwrap_or_default()
    }

    /// Whether the task's own steps are an LLM's.
    pub fn is_planned(&self) -> bool {
        self.frames.first().is_some_and(|frame| matches!(frame.kind, FrameKind::Written))
    }

    /// Puts these in place of the current step and those after it.
    pub fn replace_rest(&mut self, steps: Vec<Step>) {
        if let Some(frame) = self.frames.last_mut() {
            let passed = frame.passed().to_vec();
            frame.skipped.retain(|place| *place < passed.len());
            (frame.at, frame.done, frame.turns) = (passed.len(), 0, Vec::new());
            frame.steps = [passed, steps].concat().into();
        }
    }

    /// The members of the loops around the step.
    pub fn members(&self) -> impl Iterator<Item = &Value> {
        self.frames
            .iter()
            .filter_map(|frame| if let FrameKind::Round(Some((_, member))) = &frame.kind { Some(member) } else { None })
    }

    pub fn skip_later(&mut self, places: &[usize]) {
        if let Some(frame) = self.frames.last_mut() {
            frame.skipped.extend(places.iter().map(|place| frame.at + 1 + place));
        }
    }

    pub fn parts_done(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.done)
    }

    pub fn finish_part(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.done += 1;
        }
    }

    pub fn turns(&self) -> &[Turn] {
        self.frames.last().map_or(&[], |frame| &frame.turns)
    }

    pub fn add_turn(&mut self, turn: Turn) {
        if let Some(frame) = self.frames.last_mut() {
            frame.turns.push(turn);
        }
    }

    /// The agent's latest turn, from its step or from inside its move.
    pub fn last_turn_mut(&mut self) -> Option<&mut Turn> {
        self.frames.iter_mut().rfind(|frame| !frame.is_move())?.turns.last_mut()
    }

    /// The pins of the move that is under way, if one is.
    pub fn pins(&self) -> Option<&[Pin]> {
        match &self.frames.last()?.kind {
            FrameKind::Move(pins) => Some(pins),
            _ => None,
        }
    }

    pub fn is_move(&self) -> bool {
        self.pins().is_some()
    }

    /// Gives up the grammar's reading of plain words, if the first step of one is current.
    pub fn leave_plain(&mut self) -> bool {
        let is_first = |frame: &mut Frame| matches!(frame.kind, FrameKind::Plain) && frame.at == 0;
        let left = self.frames.len() > 1 && self.frames.pop_if(is_first).is_some();
        if left {
            self.finish_part();
        }
        left
    }

    /// Such as `4.2`. Plain words and moves keep the path of the step that holds them.
    pub fn path(&self) -> String {
        let is_numbered = |(depth, frame): &(usize, &Frame)| {
            *depth == 0 || !matches!(frame.kind, FrameKind::Plain | FrameKind::Move(_))
        };
        let numbers = self.frames.iter().enumerate().filter(is_numbered).map(|(_, frame)| (frame.at + 1).to_string());
        numbers.collect::<Vec<_>>().join(".")
    }

    pub fn rounds(&self) -> Rounds {
        let given = self.frames.windows(2).take_while(|pair| !matches!(pair[0].kind, FrameKind::Written));
        given.filter(|pair| pair[1].is_round()).map(|pair| (pair[0].at, pair[0].done)).collect()
    }

    /// The round of every loop around the step, outermost first and from 1.
    pub fn round_numbers(&self) -> Vec<usize> {
        self.frames.windows(2).filter(|pair| pair[1].is_round()).map(|pair| pair[0].done + 1).collect()
    }

    /// Such as `, in round 3`, or nothing outside loops.
    pub fn round_clause(&self) -> String {
        let rounds: Vec<_> = self.round_numbers().iter().rev().map(|round| format!("round {round}")).collect();
        if rounds.is_empty() { String::new() } else { format!(", in {}", rounds.join(" of ")) }
    }

    /// Whether a model, and not the caller, wrote the current step.
    pub fn is_written(&self) -> bool {
        self.own_frames().iter().any(|frame| matches!(frame.kind, FrameKind::Written | FrameKind::Move(_)))
    }

    /// Whether the current step, or one around it, allows that. What an LLM writes in its place is not that step.
    pub fn allows(&self, what: Allow) -> bool {
        let is_rewritten = self.own_frames().iter().any(|frame| matches!(frame.kind, FrameKind::Written));
        !is_rewritten
            && self
                .own_frames()
                .iter()
                .filter_map(|frame| frame.steps.get(frame.at))
                .any(|step| step.allow == Some(what))
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.frames.iter().rev().find_map(|frame| match &frame.kind {
            FrameKind::Round(Some((bound, value))) if bound == name => Some(value),
            FrameKind::Catch(error) if name == CAUGHT => Some(error),
            _ => None,
        })
    }

    /// Whether the step after the current one is sure to act on the page, or there is none.
    pub fn acts_next(&self) -> bool {
        let mut next = self.clone();
        next.advance();
        let action = next.next_step().map(|step| step.action.clone());
        action.filter(|_| next.manual_depth() == self.manual_depth()).is_none_or(|action| {
            !action.is_check()
                && action.branches().is_empty()
                && !matches!(action, Action::Read(_) | Action::Extract(_) | Action::Do(_))
        })
    }

    /// Whether every step still to come is a check. A loop or an agent that is under way has more to come.
    pub fn has_only_checks_left(&self) -> bool {
        self.frames.iter().enumerate().all(|(depth, frame)| {
            let has_begun = self
                .frames
                .get(depth + 1)
                .is_some_and(|inner| !inner.is_round() && inner.relation() != Relation::Before);
            frame.steps.iter().skip(frame.at + usize::from(has_begun)).all(|step| step.action.is_check())
        })
    }
}
