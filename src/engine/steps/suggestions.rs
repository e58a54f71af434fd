//! After typing: presses the suggestion that the text meant, and at most one.

use std::sync::Arc;
use std::time::Duration;

use crate::engine::gate::stake_of;
use crate::engine::halt::{Result, insist};
use crate::engine::judging::Selection;
use crate::engine::matching::is_search_box;
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::engine::thresholds::LIKELY;
use crate::sight::{Control, Found, Node, Patience, Screen};
use crate::task::Decider;
use crate::text::{self, Fit, Phrase};

const MAX_OFFERED: usize = 12;
/// A name with more words than this beyond the text is many rows strung together.
const MAX_EXTRA_WORDS: usize = 12;
const LATE_LOOKS: usize = 2;
const LATE_LOOK: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
enum BoxKind {
    /// It wants one of its own rows, which often come from afar.
    Place,
    /// It takes any words, so a longer completion would be another search.
    Search,
    Plain,
}

impl BoxKind {
    fn of(control: &Control) -> Self {
        match control.names().chain(control.nearby.as_deref()).any(|name| Phrase::PlaceBox.within(name).is_some()) {
            true => Self::Place,
            false if is_search_box(control) => Self::Search,
            false => Self::Plain,
        }
    }
}

fn holds(row: Node, typed: &str) -> bool {
    text::normalize(&row.name()).contains(&text::normalize(typed))
}

/// The rows that typing brought up. For a place, those that were there before count too.
fn rows<'s>(screen: &'s Screen, before: &Screen, field: Node, kind: BoxKind, typed: &str) -> Vec<Node<'s>> {
    let (is_new, words) = (screen.newness(before), text::words(typed));
    let here = screen.find(&field.handle());
    let is_apart = |node: Node| here.is_none_or(|field| !node.contains(field));
    let in_popup = |node: Node| {
        node.lineage()
            .take_while(|outer| is_apart(*outer))
            .any(|outer| outer.floats || matches!(outer.role.as_str(), "listbox" | "menu"))
    };
    let follows_box = |node: Node| {
        here.is_some_and(|field| {
            node.index > field.index && field.ancestors().take(4).any(|outer| outer.contains(node))
        })
    };
    let shares_half =
        |node: Node| words.iter().filter(|word| text::contains_words(&node.name(), word)).count() * 2 >= words.len();
    let is_row = |node: Node| {
        let is_listed = node.shown_role() == "option"
            || in_popup(node)
            || follows_box(node)
                && (kind == BoxKind::Place
                    || node.control().is_none_or(|control| control.implicit)
                    || node.lineage().take(2).any(|outer| outer.role == "listitem"));
        let is_due = is_new(node)
            || kind == BoxKind::Place && !node.is_peripheral() && node.control.is_some() && shares_half(node);
        !node.behind
            && is_apart(node)
            && is_due
            && is_listed
            && node.name().split_whitespace().count() <= words.len() + MAX_EXTRA_WORDS
            && stake_of(node).is_none()
    };
    let pressable = screen
        .usable()
        .filter(|(node, control)| control.field.is_none() && !control.disabled && !node.text().is_empty());
    let mut rows: Vec<_> = pressable.map(|(node, _)| node).filter(|node| is_row(*node)).collect();
    if rows.is_empty() {
        // Rows whose presses are taken by something far above them show no sign of it. A lone line is a message.
        let is_one_of_several = |node: &Node| {
            [node.previous_sibling(), node.next_sibling()]
                .into_iter()
                .flatten()
                .any(|other| node.looks_like(other) && is_new(other))
        };
        let lines = screen.mentions(typed).into_iter().filter_map(|(node, _)| node.lineage().find(|outer| outer.block));
        rows = lines.filter(|node| is_row(*node) && (in_popup(*node) || is_one_of_several(node))).collect();
        rows.sort_by_key(|node| node.index);
        rows.dedup();
    }
    let holds_another: Vec<_> =
        rows.windows(2).filter(|pair| pair[0].contains(pair[1])).map(|pair| pair[0].index).collect();
    rows.retain(|node| !holds_another.contains(&node.index));
    rows
}

fn lone<'s>(rows: &[Node<'s>], test: impl Fn(Node) -> bool) -> Option<Node<'s>> {
    let mut passing = rows.iter().copied().filter(|row| test(*row));
    passing.next().filter(|_| passing.next().is_none())
}

impl Run<'_> {
    pub async fn commit_suggestion(&mut self, field: &Found, before: &Arc<Screen>, typed: &str) -> Result<()> {
        let Some(kind) = field.node().control().map(BoxKind::of).filter(|_| !self.masker.holds_secret(typed)) else {
            return Ok(());
        };
        for _ in 0..if kind == BoxKind::Place { LATE_LOOKS } else { 0 } {
            let has_rows = |screen: &Screen| {
                !screen.same_document(before) || !rows(screen, before, field.node(), kind, typed).is_empty()
            };
            if self.await_effect(LATE_LOOK, has_rows).await?.is_some() {
                break;
            }
        }
        insist!(self, self.press_suggestion(field, before, kind, typed))
    }

    async fn press_suggestion(&mut self, field: &Found, before: &Screen, kind: BoxKind, typed: &str) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        let mut rows =
            if screen.same_document(before) { rows(&screen, before, field.node(), kind, typed) } else { Vec::new() };
        let is_same = |words: &str| text::fit(typed, words) > Some(Fit::Part);
        let is_model = self.engine.has_jev();
        let by_code = match lone(&rows, |row| is_same(&row.name())) {
            None if kind != BoxKind::Search && !is_model => {
                lone(&rows, |row| row.text().lines().next().is_some_and(is_same))
                    .or_else(|| lone(&rows, |row| text::contains_words(&row.name(), typed)))
                    .or_else(|| lone(&rows, |row| holds(row, typed)))
            }
            exact => exact,
        };
        if let Some(row) = by_code {
            self.settle_on(Decider::Code, "suggestion", row)?;
            return self.press(Press::click(Found::new(&screen, row), Purpose::Widget)).await.map(drop);
        }
        rows.sort_by_cached_key(|row| !holds(*row, typed));
        rows.truncate(if is_model && kind != BoxKind::Search { MAX_OFFERED } else { 0 });
        let asks = [
            "Which suggestion is what was typed?",
            "Which suggestion is the same place as what was typed, perhaps in other words?",
        ];
        for ask in asks.into_iter().take(if kind == BoxKind::Place { 2 } else { 1 }) {
            let step = format!("type \"{typed}\" into {}", field.node().name());
            let selection = Selection {
                operation: "suggestion",
                step,
                about: String::new(),
                ask,
                nodes: rows.clone(),
                sure: LIKELY,
                presses: true,
            };
            if let Some((nodes, scrutiny)) = self.select(&screen, selection).await? {
                return self
                    .press(Press { scrutiny, ..Press::click(Found::new(&screen, nodes[0]), Purpose::Widget) })
                    .await
                    .map(drop);
            }
        }
        Ok(())
    }
}
