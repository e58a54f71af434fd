//! Climbs the ladder from a target's words to one node: code, memory, the judge, a person.

use std::sync::Arc;

use super::gate::Scrutiny;
use super::halt::{Halt, Result, failed};
use super::judging::Selection;
use super::press::Pointed;
use super::run::{Remedy, Run};
use super::thresholds;
use crate::dom::layers::is_consent;
use crate::dom::matching::{self, Grade, Matches, Use, prefer};
use crate::dom::scopes::within;
use crate::dom::{Found, Handle, Node, Snapshot, describe};
use crate::page::Patience;
use crate::task::{Decider, PauseKind, Target, UnsurePolicy};
use crate::text;

const MAX_REVIEWED: usize = 50;
const NEAREST_NAMES: usize = 5;

/// What a step is looking for.
pub struct Want<'t> {
    pub target: &'t Target,
    pub usage: Use,
    /// For the journal and for memory.
    pub operation: &'static str,
    /// The list item that it must be in.
    pub inside: Option<Handle>,
}

impl<'t> Want<'t> {
    pub fn new(operation: &'static str, usage: Use, target: &'t Target) -> Self {
        Self { target, usage, operation, inside: None }
    }
}

pub struct Grounded {
    pub found: Found,
    pub scrutiny: Scrutiny,
    pub at: Option<Pointed>,
}

impl Grounded {
    pub fn new(screen: &Arc<Snapshot>, node: Node, scrutiny: Scrutiny) -> Self {
        Self { found: Found::new(screen, node), scrutiny, at: None }
    }
}

impl Run<'_> {
    /// The one node that a step means, with nothing in front of it.
    pub async fn ground(&mut self, want: &Want<'_>) -> Result<Grounded> {
        let mut screen = self.look(Patience::Brief).await?;
        let is_plain =
            |matches: &Matches| matches.grade >= Grade::Near && matches.nodes.len() == 1 && !matches.nodes[0].behind;
        if let Some(matches) = self.matches(&screen, want).filter(is_plain) {
            return self.take(&screen, matches, want).await;
        }
        // Anything less than one control of that name may only mean that the right one is still to come.
        screen = self.look(Patience::Full).await?;
        if screen.icon_due && self.effort.began.elapsed() < thresholds::ICON_WAIT {
            self.await_change(thresholds::WAIT_SLICE).await?;
            return Err(Halt::Again);
        }
        match self.matches(&screen, want) {
            Some(matches) if matches.grade > Grade::InText || !self.engine.has_jev() => {
                self.take(&screen, matches, want).await
            }
            _ => Box::pin(self.seek(&screen, want)).await,
        }
    }

    /// What code alone makes of a target, given the layers and what the task has been doing.
    pub fn matches<'s>(&self, screen: &'s Snapshot, want: &Want) -> Option<Matches<'s>> {
        let admits = self.admits(screen, want);
        let front = matching::find(screen, want.target, want.usage, |node| !node.behind && admits(node));
        let is_settled = |front: &Matches| {
            front.grade >= Grade::Near || front.grade > Grade::Text && self.layers.is_own(front.nodes[0])
        };
        let mut best = match front {
            front if screen.front_layers().next().is_none() || front.as_ref().is_some_and(is_settled) => front?,
            front => {
                let back = matching::find(screen, want.target, want.usage, |node| node.behind && admits(node));
                back.into_iter().chain(front).max_by_key(|matches| matches.grade)?
            }
        };
        if best.nodes.len() > 1 {
            prefer(&mut best.nodes, |node| self.layers.is_own(*node));
            prefer(&mut best.nodes, |node| !node.ancestors().any(is_consent));
            prefer(&mut best.nodes, |node| self.layers.is_in_filled_form(*node));
        }
        // A banner's "Save preferences" is not what "Save" means.
        let is_banners = !best.grade.is_literal() && best.nodes[0].ancestors().any(is_consent);
        (!is_banners).then_some(best)
    }

    fn admits<'s>(&self, screen: &'s Snapshot, want: &Want) -> impl Fn(Node) -> bool + use<'s> {
        let item = want.inside.as_ref().map(|item| screen.find(item));
        // `nth` counts every box, filled or not.
        let taken = self.effort.filled.iter().filter(|_| want.target.nth.is_none());
        let filled: Vec<usize> = taken.filter_map(|field| Some(screen.find(field)?.index)).collect();
        move |node| {
            item.is_none_or(|item| item.is_some_and(|item| item.contains(node))) && !filled.contains(&node.index)
        }
    }

    async fn take(
        &mut self,
        screen: &Arc<Snapshot>,
        Matches { nodes, grade }: Matches<'_>,
        want: &Want<'_>,
    ) -> Result<Grounded> {
        if nodes[0].behind {
            return Err(self.get_past_layers(screen, nodes[0]).await);
        }
        let is_literal =
            (grade.is_literal() || grade == Grade::Text) && !self.state.position.is_written() && want.inside.is_none();
        let scrutiny = if is_literal { Scrutiny::Words } else { Scrutiny::Unjudged };
        if let [only] = nodes[..] {
            self.settle_on(Decider::Code, want.operation, only)?;
            return Ok(Grounded::new(screen, only, scrutiny));
        }
        if let Some(known) = self.already_settled(screen, want, scrutiny).await? {
            return Ok(known);
        }
        // With the same name on each and no goal, a model would have nothing to go by.
        if self.engine.has_jev() && (!grade.is_literal() || self.spec.definition.goal.is_some()) {
            return match self.judge_target(screen, want, nodes.clone(), thresholds::TARGET).await? {
                Some(grounded) => Ok(grounded),
                None => Err(self.review(&want.target.to_string(), &nodes).await),
            };
        }
        Err(self.review(&want.target.to_string(), &nodes).await)
    }

    async fn get_past_layers(&mut self, screen: &Arc<Snapshot>, wanted: Node<'_>) -> Halt {
        let Some(layer) = screen.front_layers().max_by_key(|layer| layer.text().len()) else { return Halt::Again };
        let cleared = async {
            self.clear(&Found::new(screen, layer)).await?;
            self.answer_own_dialog(screen).await
        };
        match cleared.await {
            Err(halt) => halt,
            Ok(()) => {
                self.not_yet(format!("{} is behind a dialog: \"{}\"", describe::title(wanted), layer.name())).await
            }
        }
    }

    /// What a person chose for this step, or what settled the same words on this page before.
    async fn already_settled(
        &mut self,
        screen: &Arc<Snapshot>,
        want: &Want<'_>,
        scrutiny: Scrutiny,
    ) -> Result<Option<Grounded>> {
        if let Some((print, remember)) = self.effort.chosen.clone()
            && let Some(node) = print.find(screen)
        {
            self.settle_on(Decider::Person, want.operation, node)?;
            if remember {
                self.note_lesson(want, node, scrutiny);
            }
            return Ok(Some(Grounded::new(screen, node, scrutiny)));
        }
        let Some((node, scrutiny)) = self.recall(screen, want).await else { return Ok(None) };
        self.settle_on(Decider::Memory, want.operation, node)?;
        Ok(Some(Grounded::new(screen, node, scrutiny)))
    }

    async fn judge_target(
        &mut self,
        screen: &Arc<Snapshot>,
        want: &Want<'_>,
        nodes: Vec<Node<'_>>,
        sure: f64,
    ) -> Result<Option<Grounded>> {
        let step = format!("{} {}", want.operation, want.target);
        let about = want.target.name.clone().unwrap_or_default();
        let presses = !matches!(want.usage, Use::Fill | Use::Choose);
        let ask = "Which control does the step mean?";
        let selection = Selection { operation: want.operation, step, about, ask, nodes, sure, presses };
        match self.select(screen, selection).await? {
            Some((twins, _)) if twins.len() > 1 => Err(self.review(&want.target.to_string(), &twins).await),
            Some((nodes, scrutiny)) => {
                if self.engine.has_jev() {
                    self.note_lesson(want, nodes[0], scrutiny);
                }
                Ok(Some(Grounded::new(screen, nodes[0], scrutiny)))
            }
            None => Ok(None),
        }
    }

    /// Several nodes fit, and nothing tells them apart.
    pub async fn review(&mut self, words: &str, nodes: &[Node<'_>]) -> Halt {
        let fits = format!("{} things on the page fit {words}", nodes.len());
        if self.spec.definition.policy.unsure == UnsurePolicy::Fail {
            return Halt::Failed(format!("{fits}; add `in` or `nth` to say which"));
        }
        let shown = &nodes[..nodes.len().min(MAX_REVIEWED)];
        let cut =
            if shown.len() < nodes.len() { format!(". The first {MAX_REVIEWED} are listed") } else { String::new() };
        let candidates = shown.iter().map(|node| describe::candidate(*node, None)).collect();
        self.pause(format!("{fits}, and nothing tells which is meant{cut}"), PauseKind::Review { candidates }, shown)
            .await
    }

    /// No control has the target's name.
    async fn seek(&mut self, screen: &Arc<Snapshot>, want: &Want<'_>) -> Result<Grounded> {
        self.dismiss_alert(screen).await?;
        if let Some(known) = self.already_settled(screen, want, Scrutiny::Unjudged).await? {
            return Ok(known);
        }
        self.clear_consent(screen).await?;
        self.try_other_tabs(want).await?;
        if want.target.name.is_some() && (self.engine.has_jev() || !self.is_loading()) {
            let sure = if want.usage == Use::Fill { thresholds::FIELD } else { thresholds::TARGET };
            if let Some(grounded) = self.judge_target(screen, want, self.pool(screen, want), sure).await? {
                return Ok(grounded);
            }
        }
        if let Some(matches) = self.matches(screen, want) {
            return self.take(screen, matches, want).await;
        }
        if let Some(dialog) = &screen.dialog {
            return failed(format!(
                "the page asks \"{}\", and a step must answer with OK or Cancel first",
                text::clip(&dialog.message, 200)
            ));
        }
        self.raise_wall(screen).await?;
        if want.usage == Use::Fill {
            self.reveal_field(screen, want.target).await?;
        }
        if self.effort.began.elapsed() >= thresholds::BLAME_AFTER && !self.is_loading() {
            self.answer_own_dialog(screen).await?;
            self.clear_stray_layer(screen).await?;
            let may_see = self.spec.definition.options.vision && want.usage == Use::Press && want.inside.is_none();
            if may_see && !self.effort.has_tried(&Remedy::Vision) {
                if let Some(seen) = self.locate(screen, want.target).await? {
                    return Ok(seen);
                }
                self.effort.first(Remedy::Vision);
            }
        }
        Err(self.not_yet(missing(screen, want)).await)
    }

    /// What a judge may choose from: the controls in the dialog in front, the `in` section or the list item.
    fn pool<'s>(&self, screen: &'s Snapshot, want: &Want) -> Vec<Node<'s>> {
        let admits = self.admits(screen, want);
        let words = want.target.name.as_deref().unwrap_or_default();
        let offered = self.offered(screen, words).filter(|(node, control)| want.usage.suits(control) && admits(*node));
        let nodes: Vec<_> = offered.map(|(node, _)| node).collect();
        match &want.target.within {
            Some(words) => within(screen, words, &nodes),
            None => nodes,
        }
    }

    /// Moves to another of the task's tabs if the target is there, as it is in a sign-in window.
    async fn try_other_tabs(&mut self, want: &Want<'_>) -> Result<()> {
        let browser = self.sight.browser.clone();
        let here = browser.tab()?;
        for tab in browser.tabs().iter().rev().filter(|tab| tab.id != here.id && !tab.is_navigating() && !tab.crashed) {
            browser.switch_to(tab);
            let screen = self.sight.look().await;
            if screen
                .is_ok_and(|screen| self.matches(&screen, want).is_some_and(|matches| matches.grade >= Grade::Part))
            {
                self.view.outdate();
                return Err(Halt::Again);
            }
            browser.switch_to(&here);
        }
        Ok(())
    }
}

fn missing(screen: &Snapshot, want: &Want) -> String {
    let names =
        screen.usable().filter(|(_, control)| want.usage.suits(control)).map(|(_, control)| control.name.as_str());
    let nearest = text::nearest(want.target.name.as_deref().unwrap_or_default(), names.take(2000), NEAREST_NAMES);
    let quoted: Vec<_> = nearest.iter().map(|name| format!("\"{}\"", text::clip(name, 60))).collect();
    let thing = if want.usage == Use::Fill { "no field" } else { "nothing" };
    let hint = if quoted.is_empty() { String::new() } else { format!("; the nearest names are {}", quoted.join(", ")) };
    format!("{thing} on the page fits {}{hint}", want.target)
}
