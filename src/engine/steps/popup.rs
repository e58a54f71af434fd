//! Chooses from the list that a widget shows when it is pressed.

use std::sync::Arc;

use super::calendar;
use crate::dom::calendar::months;
use crate::dom::changes::newness;
use crate::dom::fields::iso_date;
use crate::dom::matching::{self, Grade, Use};
use crate::dom::options::{days_named, has_taken_option, is_time, may_hold};
use crate::dom::verdict::Verdict;
use crate::dom::{Found, Handle, Node, Role, Snapshot, find_again};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::resolve::choice::{Query, Selected, choose_node, nearest};
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::{EFFECT_WAIT, TARGET};
use crate::engine::undrawn;
use crate::page::{Gesture, Patience};
use crate::prefer::prefer;
use crate::task::{Decider, Target};
use crate::text::Phrase;

pub struct Popup {
    /// The widget, before it was opened.
    closed: Found,
    labels: Vec<String>,
    chosen: usize,
    /// What held the last option that was pressed. While it shows, pressing the widget again would close it.
    list: Option<Handle>,
    tried: Tried,
}

/// What has been done to bring up the option in hand.
#[derive(Default)]
struct Tried {
    opening: bool,
    searching: bool,
    /// Through a list that draws only the rows in view: for the very label, and then for any that surely means it.
    scanning: bool,
    scrolling: bool,
}

impl Popup {
    pub fn new(closed: Found, labels: &[String]) -> Self {
        Self { closed, labels: labels.to_vec(), chosen: 0, list: None, tried: Tried::default() }
    }

    pub async fn attempt(&mut self, cx: &mut Context<'_, '_>) -> Attempt {
        let snapshot = cx.look(Patience::Brief).await?;
        if let Some(label) = self.labels.get(self.chosen).cloned() {
            self.choose(cx, &snapshot, &label).await?;
            (self.chosen, self.tried) = (self.chosen + 1, Tried::default());
            return Err(Unfinished::Progress);
        }
        // A list that takes several options stays open.
        let is_new = newness(&snapshot, &self.closed.snapshot);
        let floats = |node: Node| {
            node.role == Role::ListBox && is_new(node) && node.lineage().any(|outer| outer.floats && is_new(outer))
        };
        let is_expanded = snapshot
            .find(&self.closed.node().handle())
            .and_then(Node::control)
            .is_some_and(|control| control.expanded == Some(true));
        let list = self.list.as_ref().and_then(|list| snapshot.find(list));
        // Escape would throw away a choice that waits for the list's own "Apply", which is the caller's to press.
        let awaits_button =
            list.is_some_and(|list| list.controls().any(|(_, control)| Phrase::AppliesChoice.is(&control.name)));
        let stays = list.is_some_and(|list| list.floats) || snapshot.nodes().any(floats);
        if !awaits_button && (is_expanded || self.labels.len() > 1 && stays) {
            cx.perform(Input::escape()).await?;
        }
        cx.note_entered(self.closed.node(), None);
        Ok(())
    }

    /// Presses the option if it shows, or else does the next thing that may bring it up.
    async fn choose(&mut self, cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, label: &str) -> Attempt {
        let closed = self.closed.clone();
        let (widget, is_new) = (find_again(closed.node(), snapshot), newness(snapshot, &closed.snapshot));
        let is_row = |node: Node| {
            !node.behind
                && widget.is_none_or(|widget| !node.contains(widget))
                && (is_new(node) || node.shown_role() == Role::Option)
        };
        let is_opened =
            self.tried.opening || widget.and_then(Node::control).is_some_and(|control| control.expanded == Some(true));
        let has_stayed_open = self.list.as_ref().is_some_and(|list| snapshot.find(list).is_some());
        let is_outside = |node: Node| widget.is_none_or(|widget| !widget.contains(node));
        let is_open = snapshot.nodes().filter(|node| is_row(*node) && !node.text().is_empty()).any(|node| {
            match node.shown_role() {
                Role::Option => is_opened || is_new(node) && is_outside(node),
                _ => is_opened && is_outside(node),
            }
        });
        if let Some(widget) = widget.filter(|_| !is_open && !has_stayed_open && !self.tried.opening) {
            cx.perform(Input::click(Found::new(snapshot, widget), Purpose::Widget)).await?;
            self.tried.opening = true;
            return Err(Unfinished::Progress);
        }
        if let Some((date, month)) = iso_date(label).and_then(|date| Some((date, months(snapshot).pop()?))) {
            self.note_list(month.days[0]);
            return calendar::choose_day(cx, date).await;
        }

        let labelled = matching::find(snapshot, &Target::named(label), Use::Toggle, is_row);
        let days = iso_date(label).map(|date| days_named(snapshot, date, cx.task.today())).unwrap_or_default();
        let times = snapshot
            .usable()
            .filter(|(node, control)| is_row(*node) && is_time(&control.name, label))
            .map(|(node, _)| node);
        let mut rows =
            labelled.as_ref().map_or_else(|| days.into_iter().chain(times).collect(), |found| found.nodes.clone());
        prefer(&mut rows, |node| node.shown_role() == Role::Option);
        let is_exact = labelled.as_ref().is_none_or(|found| found.grade.is_literal());
        let is_whole = labelled.is_none_or(|found| found.grade >= Grade::Piece || found.grade == Grade::Text);
        let search = snapshot.focused().filter(|(_, control)| {
            control.is_text_box() && control.field.as_ref().is_some_and(|field| !field.read_only)
        });
        if let Some((search, _)) = search.filter(|_| (rows.is_empty() || !is_whole) && !self.tried.searching) {
            let typing = Input::to(Found::new(snapshot, search), Gesture::Fill(label.into()));
            cx.perform(typing.shown_as(label).with_patience(Patience::Typing)).await?;
            self.tried.searching = true;
            return Err(Unfinished::Progress);
        }

        let pane = rows.first().and_then(|row| pane_of(*row)).filter(|_| !is_exact && !self.tried.scanning);
        if let Some(pane) = pane.filter(|pane| undrawn::panes(snapshot).contains(pane)) {
            self.tried.scanning = true;
            return scroll_to(cx, pane, label, Grade::Alias).await;
        }
        let (row, source) = match rows[..] {
            // A list may repeat its commonest options at the top.
            [only, ..] if rows.iter().all(|row| row.name() == only.name()) => {
                cx.task.journal.settle_on(Decider::Code, "choose", only, "it has that label")?;
                (only, RiskSource::Words)
            }
            _ => {
                let rows = snapshot
                    .usable()
                    .filter(|(node, control)| is_row(*node) && control.field.is_none() && !control.disabled);
                self.seek(cx, rows.map(|(node, _)| node).collect(), label).await?
            }
        };
        self.note_list(row);
        // Some lists mark as selected whichever row the keyboard is on, so the widget must show it too.
        let is_ticked = row.subtree().any(|part| part.control().is_some_and(|control| control.checked == Some(true)));
        if row.shows_chosen() && (is_ticked || may_hold(closed.node(), row)) {
            return Ok(());
        }
        let sent = cx.perform(Input::judged_click(Found::new(snapshot, row), source, Purpose::Widget)).await?.sent;
        let has_reacted = |now: &Snapshot| has_taken_option(closed.node(), row, now, sent);
        let reacted = cx.await_effect(EFFECT_WAIT, has_reacted).await?;
        reacted
            .map(drop)
            .ok_or_else(|| Failure::refused(format!("pressing \"{}\" did not choose it", row.name())).into())
    }

    /// The list is the outermost thing around a row that opening the widget brought up.
    fn note_list(&mut self, row: Node) {
        let drawn = row.ancestors().take_while(|outer| self.closed.snapshot.find(&outer.handle()).is_none());
        self.list = drawn.last().map(Node::handle);
    }

    /// No row has the label: it may be elsewhere in a list that draws only what is in view, or go by other words.
    async fn seek<'s>(&mut self, cx: &mut Context<'_, '_>, rows: Vec<Node<'s>>, label: &str) -> Attempt<Selected<'s>> {
        let pane = rows.last().and_then(|row| pane_of(*row));
        if let Some(pane) = pane.filter(|_| !std::mem::replace(&mut self.tried.scrolling, true)) {
            return scroll_to(cx, pane, label, Grade::Text).await;
        }
        let names: Vec<_> = rows.iter().map(|node| node.name()).collect();
        if !cx.view().is_loading() && !cx.task.masker.holds_secret(label) {
            let query =
                Query { operation: "choose", ask: "Which option does the step mean?", about: Some(label), bar: TARGET };
            match choose_node(cx, query, &format!("choose {label}"), rows, true).await? {
                Verdict::Sure(selected, _) => return Ok(selected),
                Verdict::Several(twins) => {
                    return Err(
                        Failure::ambiguous(format!("{} options read the same as \"{label}\"", twins.len())).into()
                    );
                }
                Verdict::None => {}
            }
        }
        let hint = nearest("ones", label, names.iter().map(String::as_str));
        Err(Unfinished::Wait(Failure::not_found(format!("no option is \"{label}\"{hint}"))))
    }
}

fn pane_of(row: Node) -> Option<Handle> {
    row.ancestors().take(6).find(|outer| outer.layout.pane.is_some() && outer.parent().is_some()).map(Node::handle)
}

/// Scrolls until a row has the label at least so surely. The step goes on from whatever then shows.
async fn scroll_to<T>(cx: &mut Context<'_, '_>, pane: Handle, label: &str, least: Grade) -> Attempt<T> {
    let shows = |now: &Snapshot| {
        let list = now.find(&pane);
        let found = matching::find(now, &Target::named(label), Use::Toggle, |node| {
            list.is_some_and(|list| list.contains(node))
        });
        found.is_some_and(|found| found.grade >= least)
    };
    undrawn::scroll_until(cx, std::slice::from_ref(&pane), shows).await?;
    Err(Unfinished::Progress)
}
