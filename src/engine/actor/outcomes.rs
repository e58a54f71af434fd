//! Follows the last action until the task has dealt with whatever came of it.

use std::sync::Arc;

use super::input::{Input, Purpose};
use crate::dom::{Role, Snapshot};
use crate::engine::safety::refusal::{ActionKind, Refusal, Watched};
use crate::engine::safety::requests::Reaction;
use crate::page::Gesture;
use crate::task::StepRef;
use crate::vault::Masker;

#[derive(Default)]
pub struct Outcomes {
    watched: Option<Watched>,
    /// Whether a later step has looked at what came of it.
    is_checked: bool,
    /// The page before the last action that could change anything.
    before: Option<Arc<Snapshot>>,
}

impl Outcomes {
    pub fn watch(&mut self, input: &Input, before: &Arc<Snapshot>, has_values: bool, step: Option<StepRef>) {
        let kind = match (input.purpose, &input.gesture) {
            (Purpose::Setup | Purpose::Clearing, _) | (_, Gesture::Hover | Gesture::Scroll(_)) => return,
            (Purpose::Last | Purpose::Middle, _) => Some(ActionKind::Press),
            (Purpose::Value, Gesture::Fill(_) | Gesture::Type(_)) => Some(ActionKind::Typing),
            (Purpose::Value, _) => Some(ActionKind::Choice),
            (Purpose::Widget, _) => {
                input.node().filter(|node| node.shown_role() == Role::Option).map(|_| ActionKind::Choice)
            }
        };
        let control = input.press.as_ref().map(|press| press.found.clone());
        (self.before, self.is_checked) = (Some(before.clone()), false);
        self.watched =
            kind.zip(step).map(|(kind, step)| Watched { before: before.clone(), kind, control, has_values, step });
    }

    /// Gives the refusal once, when it first shows.
    pub fn take_refusal(
        &mut self,
        reaction: impl FnOnce(String) -> Reaction,
        now: &Snapshot,
        masker: &Masker,
    ) -> Option<Refusal> {
        let watched = self.watched.as_ref()?;
        let reaction = reaction(watched.before.host());
        // The page may be making the request again.
        let refusal = watched.refusal(&reaction, now, masker).filter(|_| !reaction.is_open())?;
        self.watched = None;
        Some(refusal)
    }

    /// The last action, unless a step has read or checked the page since.
    pub fn unchecked(&self) -> Option<&Watched> {
        self.watched.as_ref().filter(|_| !self.is_checked)
    }

    pub fn note_checked(&mut self) {
        self.is_checked = true;
    }

    pub fn stop_watching(&mut self) {
        self.watched = None;
    }

    pub fn before(&self) -> Option<&Snapshot> {
        self.before.as_deref()
    }
}
