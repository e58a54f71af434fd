//! Dialogs, banners and menus: which the task opened itself, and how the others are got out of the way.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::gate::Scrutiny;
use super::gesture::Gesture;
use super::halt::{Halt, Result};
use super::judging::Selection;
use super::press::{Press, Purpose};
use super::run::{Remedy, Run};
use super::thresholds;
use crate::dom::layers::{closers, covered_by, is_consent, is_named};
use crate::dom::risk::risk_of;
use crate::dom::{Control, DialogKind, Found, Handle, Node, Snapshot};
use crate::page::Patience;
use crate::text::Phrase;

/// A layer that first shows later than this after a press is the page's own idea.
const REACTION: Duration = Duration::from_millis(1500);
/// A smaller layer, such as a tooltip, is not worth keeping open.
const MIN_COVERED: usize = 3;

#[derive(Default)]
pub struct Layers {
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

impl Layers {
    pub fn expect_own(&mut self, before: Option<Arc<Snapshot>>) {
        self.pressed = before.map(|screen| (screen, None));
    }

    pub fn follows_press(&self) -> bool {
        self.pressed.is_some()
    }

    pub fn observe(&mut self, screen: &Snapshot) {
        let layers =
            |screen: &Snapshot| screen.nodes().filter(|node| node.floats).map(Node::handle).collect::<HashSet<_>>();
        if screen.dialog.is_some() {
            return;
        }
        let showing = layers(screen);
        self.own.retain(|layer| showing.contains(layer));
        let Some((before, seen)) = &mut self.pressed else { return };
        if seen.get_or_insert_with(Instant::now).elapsed() > REACTION || !screen.same_document(before) {
            return;
        }
        let earlier = layers(before);
        for layer in
            screen.nodes().filter(|node| node.floats && !earlier.contains(&node.handle()) && !is_consent(*node))
        {
            if self.own.insert(layer.handle()) && !layer.ancestors().any(|outer| self.own.contains(&outer.handle())) {
                self.hold = Hold::Unused;
            }
        }
    }

    pub fn work_at(&mut self, node: Node) {
        if self.hold == Hold::Unused && self.is_own(node) {
            self.hold = Hold::Used;
        }
        if node.control().is_some_and(|control| control.field.is_some()) {
            self.typed_in = Some(node.handle());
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
    fn is_held(&self, node: Node) -> bool {
        let is_dialog =
            |layer: Node| layer.in_front || layer.role.is_dialog() || layer.floats && covered_by(layer) >= MIN_COVERED;
        self.hold != Hold::Released && self.is_own(node) && node.lineage().any(is_dialog)
    }

    pub fn is_in_filled_form(&self, node: Node) -> bool {
        let field = self
            .typed_in
            .as_ref()
            .and_then(|field| node.snapshot.find(field))
            .filter(|field| field.document() == node.document());
        let form = |node: Node| node.control()?.form;
        form(node).is_some() && form(node) == field.and_then(form)
    }
}

impl Run<'_> {
    /// The controls that a judge may choose from. The task's own dialog is not closed unless the words ask for that.
    pub fn offered<'s>(&self, screen: &'s Snapshot, words: &str) -> impl Iterator<Item = (Node<'s>, &'s Control)> {
        let may_close = Phrase::Close.within(words).is_some() || Phrase::Decline.within(words).is_some();
        let closes = move |node: Node, control: &Control| {
            !may_close && self.layers.is_own(node) && is_named(control, Phrase::Close) && self.layers.is_held(node)
        };
        screen.usable().filter(move |(node, control)| !control.disabled && !closes(*node, control))
    }

    /// Tries the next way to close a layer, and then asks for another attempt. Returns when there is no way left.
    pub async fn clear(&mut self, cover: &Found) -> Result<()> {
        let (screen, node) = (&cover.snapshot, cover.node());
        let mut layers: Vec<_> = screen.front_layers().collect();
        if layers.is_empty() {
            layers.extend(node.lineage().find(|outer| outer.floats));
        }
        if !layers.is_empty() && !layers.iter().any(|layer| self.layers.is_held(*layer)) {
            for closer in layers.iter().flat_map(|layer| closers(*layer)).collect::<Vec<_>>() {
                self.close_with(screen, closer).await?;
            }
            // These close whatever is on top, or everything.
            let is_safe = !screen.nodes().any(|other| other.floats && self.layers.is_held(other));
            if is_safe && self.effort.first(Remedy::Escape) {
                self.act(None, Gesture::Key("Escape".into(), 1), Some("Escape".into()), Patience::Brief).await?;
                return Err(Halt::Again);
            }
            if is_safe
                && screen.front_layers().next().is_none()
                && self.effort.first(Remedy::PressOutside)
                && let Some(spot) = self.sight.blank_spot().await?
            {
                self.layers.expect_own(None);
                self.act_at(None, spot, Gesture::Click, Some("beside a popup".into()), Patience::Brief).await?;
                return Err(Halt::Again);
            }
        }
        self.raise_wall(screen).await
    }

    async fn close_with(&mut self, screen: &Arc<Snapshot>, closer: Node<'_>) -> Result<()> {
        if !self.effort.first(Remedy::Press(closer.handle())) {
            return Ok(());
        }
        Box::pin(self.press(Press::click(Found::new(screen, closer), Purpose::Clearing))).await?;
        self.effort.began = Instant::now();
        Err(Halt::Again)
    }

    /// Some pages draw nothing else until their banner is answered.
    pub async fn clear_consent(&mut self, screen: &Arc<Snapshot>) -> Result<()> {
        let banner = screen.nodes().find(|node| !node.behind && is_consent(*node));
        for closer in banner.map(closers).unwrap_or_default() {
            self.close_with(screen, closer).await?;
        }
        Ok(())
    }

    /// Closes a layer in front that has nothing for the step, so that a judge is shown the page behind it.
    pub async fn clear_stray_layer(&mut self, screen: &Arc<Snapshot>) -> Result<()> {
        let is_stray = |layer: &Node| {
            screen.dialog.is_none() && !self.layers.is_own(*layer) && screen.controls().any(|(node, _)| node.behind)
        };
        match screen.front_layers().find(is_stray) {
            Some(layer) => self.clear(&Found::new(screen, layer)).await,
            None => Ok(()),
        }
    }

    /// An alert has one answer, so a step that wants something else need not give it.
    pub async fn dismiss_alert(&mut self, screen: &Arc<Snapshot>) -> Result<()> {
        let is_alert = screen.dialog.as_ref().is_some_and(|dialog| dialog.kind == DialogKind::Alert);
        let Some((button, _)) = screen.controls().next().filter(|_| is_alert) else { return Ok(()) };
        self.press(Press::click(Found::new(screen, button), Purpose::Clearing)).await?;
        Err(Halt::Again)
    }

    /// When the task's own dialog has nothing that the step names, Jev may still see which answer lets it go on.
    pub async fn answer_own_dialog(&mut self, screen: &Arc<Snapshot>) -> Result<()> {
        let commits = |node: Node| {
            risk_of(node).is_some()
                || Phrase::Affirming.is(&node.name())
                || Phrase::Committing.within(&node.name()).is_some()
        };
        let answers = self
            .offered(screen, "")
            .filter(|(node, control)| control.field.is_none() && self.layers.is_held(*node) && !commits(*node));
        let nodes: Vec<_> = answers.map(|(node, _)| node).collect();
        if nodes.is_empty() || !self.engine.has_jev() || !self.effort.first(Remedy::AnswerDialog) {
            return Ok(());
        }
        let step = self.step.as_ref().map(|step| self.expand(&step.text)).unwrap_or_default();
        let ask = "A dialog must be answered before the step can be done. Which of its controls answers it as the task needs?";
        let selection = Selection {
            operation: "answer",
            about: step.clone(),
            step,
            ask,
            nodes,
            sure: thresholds::TARGET,
            presses: true,
        };
        match self.select(screen, selection).await? {
            Some((nodes, scrutiny)) if nodes.len() == 1 && !matches!(scrutiny, Scrutiny::Judged(Some(_), _)) => {
                self.press(Press { scrutiny, ..Press::click(Found::new(screen, nodes[0]), Purpose::Middle) }).await?;
                self.effort.began = Instant::now();
                Err(Halt::Again)
            }
            _ => Ok(()),
        }
    }
}
