//! Which dialogs and menus the task opened itself, and which form it is filling in.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::dom::layers::{covered_by, is_consent, is_named};
use crate::dom::{Control, Handle, Node, Snapshot};
use crate::text::Phrase;

/// A layer that first shows later than this after a press is the page's own idea.
const REACTION: Duration = Duration::from_millis(1500);
/// A smaller layer, such as a tooltip, is not worth keeping open.
const MIN_COVERED: usize = 3;

#[derive(Default)]
pub struct Ownership {
    /// The layers that the task's own presses opened.
    own: HashSet<Handle>,
    hold: Hold,
    /// The page before the last action, if that was a press that a step asked for, and when it was next seen.
    pressed: Option<(Arc<Snapshot>, Option<Instant>)>,
    /// The last field that was typed into.
    typed_in: Option<Handle>,
}

#[derive(Default, PartialEq)]
enum Hold {
    /// No step has done anything inside them yet.
    Unused,
    Used,
    /// The step that used them is over, so they may be closed.
    #[default]
    Released,
}

impl Ownership {
    /// `owns` says whether the layers that the input opens are the task's own.
    pub fn note_input(&mut self, on: Option<Node>, before: &Arc<Snapshot>, owns: bool) {
        self.pressed = owns.then(|| (before.clone(), None));
        let Some(node) = on else { return };
        if self.hold == Hold::Unused && self.is_own(node) {
            self.hold = Hold::Used;
        }
        if node.control().is_some_and(|control| control.field.is_some()) {
            self.typed_in = Some(node.handle());
        }
    }

    pub fn follows_press(&self) -> bool {
        self.pressed.is_some()
    }

    pub fn observe(&mut self, snapshot: &Snapshot) {
        if snapshot.dialog.is_some() {
            return;
        }
        let layers = |snapshot: &Snapshot| -> HashSet<_> {
            snapshot.nodes().filter(|node| node.floats).map(Node::handle).collect()
        };
        let showing = layers(snapshot);
        self.own.retain(|layer| showing.contains(layer));
        let Some((before, seen)) = &mut self.pressed else { return };
        if seen.get_or_insert_with(Instant::now).elapsed() > REACTION || !snapshot.same_document(before) {
            return;
        }
        let earlier = layers(before);
        for layer in
            snapshot.nodes().filter(|node| node.floats && !earlier.contains(&node.handle()) && !is_consent(*node))
        {
            if self.own.insert(layer.handle()) && !layer.ancestors().any(|outer| self.own.contains(&outer.handle())) {
                self.hold = Hold::Unused;
            }
        }
    }

    pub fn next_step(&mut self) {
        if self.hold == Hold::Used {
            self.hold = Hold::Released;
        }
    }

    pub fn is_own(&self, node: Node) -> bool {
        !self.own.is_empty() && node.lineage().any(|outer| outer.floats && self.own.contains(&outer.handle()))
    }

    /// Whether this is in a dialog that the task opened and has yet to finish with.
    pub fn is_held(&self, node: Node) -> bool {
        let is_dialog =
            |layer: Node| layer.in_front || layer.role.is_dialog() || layer.floats && covered_by(layer) >= MIN_COVERED;
        self.hold != Hold::Released && self.is_own(node) && node.lineage().any(is_dialog)
    }

    pub fn is_in_filled_form(&self, node: Node) -> bool {
        let field = self.typed_in.as_ref().and_then(|field| node.snapshot.find(field));
        let form = |node: Node| node.control()?.form;
        form(node).is_some() && form(node) == field.filter(|field| field.document() == node.document()).and_then(form)
    }

    /// The controls that a judge may choose from. The task's own dialog is not closed unless the words ask for that.
    pub fn offered<'s>(&self, snapshot: &'s Snapshot, words: &str) -> Vec<(Node<'s>, &'s Control)> {
        let may_close = Phrase::Close.within(words).is_some() || Phrase::Decline.within(words).is_some();
        let closes = |node: Node, control: &Control| {
            !may_close && self.is_own(node) && is_named(control, Phrase::Close) && self.is_held(node)
        };
        snapshot.usable().filter(|(node, control)| !control.disabled && !closes(*node, control)).collect()
    }
}
