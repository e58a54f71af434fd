//! The rows that a box offers for what was typed into it.

use super::changes::newness;
use super::control::Control;
use super::matching::is_search_box;
use super::mentions::{has_piece, mentions};
use super::risk::risk_of;
use super::role::Role;
use super::scopes::is_peripheral;
use super::snapshot::{Node, Snapshot};
use super::verdict::Verdict;
use crate::text::{self, Named, Phrase, Wanted};

/// A name with more words than this beyond the text is many rows strung together.
const MAX_EXTRA_WORDS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum BoxKind {
    /// It wants one of its own rows, which often come from afar.
    Place,
    /// It takes any words, so a longer completion would be another search.
    Search,
    Plain,
}

impl BoxKind {
    pub fn of(control: &Control) -> Self {
        match control.names().chain(control.nearby.as_deref()).any(|name| Phrase::PlaceBox.within(name).is_some()) {
            true => Self::Place,
            false if is_search_box(control) => Self::Search,
            false => Self::Plain,
        }
    }
}

pub fn holds(row: Node, typed: &str) -> bool {
    text::normalize(&row.name()).contains(&text::normalize(typed))
}

/// The rows that typing brought up. For a place, those that were there before count too.
pub fn rows<'s>(snapshot: &'s Snapshot, before: &Snapshot, field: Node, kind: BoxKind, typed: &str) -> Vec<Node<'s>> {
    let (is_new, words) = (newness(snapshot, before), text::words(typed));
    let wanted = Wanted::new(typed);
    let here = snapshot.find(&field.handle());
    let is_apart = |node: Node| here.is_none_or(|field| !node.contains(field));
    let in_popup = |node: Node| {
        node.lineage()
            .take_while(|outer| is_apart(*outer))
            .any(|outer| outer.floats || matches!(outer.role, Role::ListBox | Role::Menu))
    };
    let follows_box = |node: Node| {
        here.is_some_and(|field| {
            node.index > field.index && field.ancestors().take(4).any(|outer| outer.contains(node))
        })
    };
    let shares_half =
        |node: Node| words.iter().filter(|word| text::contains_words(&node.name(), word)).count() * 2 >= words.len();
    let is_row = |node: Node| {
        let is_listed = node.shown_role() == Role::Option
            || in_popup(node)
            || follows_box(node)
                && (kind == BoxKind::Place
                    || node.control().is_none_or(|control| control.implicit)
                    || node.lineage().take(2).any(|outer| outer.role == Role::ListItem));
        let is_due = is_new(node)
            || kind == BoxKind::Place && !is_peripheral(node) && node.control.is_some() && shares_half(node);
        !node.behind
            && is_apart(node)
            && is_due
            && is_listed
            && node.name().split_whitespace().count() <= words.len() + MAX_EXTRA_WORDS
            && risk_of(node).is_none()
            && !wanted.conflicts_with(&node.name())
    };
    let pressable = snapshot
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
        let lines = mentions(snapshot, typed)
            .into_iter()
            .filter_map(|mention| mention.node.lineage().find(|outer| outer.block));
        rows = lines.filter(|node| is_row(*node) && (in_popup(*node) || is_one_of_several(node))).collect();
        rows.sort_by_key(|node| node.index);
        rows.dedup();
    }
    let holds_another: Vec<_> =
        rows.windows(2).filter(|pair| pair[0].contains(pair[1])).map(|pair| pair[0].index).collect();
    rows.retain(|node| !holds_another.contains(&node.index));
    rows
}

/// The row that is surely what was typed. A search takes only the same words.
pub fn meant<'s>(rows: &[Node<'s>], kind: BoxKind, typed: &str) -> Verdict<Node<'s>> {
    let wanted = Wanted::new(typed);
    let those = |test: &dyn Fn(Node) -> bool, evidence: &str| {
        Verdict::of(rows.iter().copied().filter(|row| test(*row)), evidence)
    };
    let is_harmless =
        |row: Node| wanted.difference(&row.name(), Named::Option).is_sure() || has_piece(row, &wanted, Named::Option);
    let same = those(&|row| wanted.is_same(&row.name()), "it reads as typed");
    if kind == BoxKind::Search {
        return same;
    }
    same.or_else(|| {
        those(
            &|row| row.text().lines().next().is_some_and(|line| wanted.is_same(line)) && is_harmless(row),
            "its title reads as typed",
        )
    })
    .or_else(|| those(&is_harmless, "it adds only harmless words"))
}

/// With no model to ask: the one row that goes on from what was typed.
pub fn completion<'s>(rows: &[Node<'s>], kind: BoxKind, typed: &str) -> Verdict<Node<'s>> {
    let wanted = Wanted::new(typed);
    let completes = |row: &Node| kind != BoxKind::Search && wanted.is_completed_by(&row.name());
    Verdict::of(rows.iter().copied().filter(completes), "it alone completes what was typed")
}

/// The only row, if it offers to take what was typed as a new value: `Add tag "urgent"`.
pub fn offer_to_create<'s>(rows: &[Node<'s>], typed: &str) -> Option<Node<'s>> {
    let [row] = *rows else { return None };
    let is_quoted = row.name().split(['"', '“', '”', '\'', '‘', '’']).nth(1) == Some(typed);
    (is_quoted && Phrase::Creates.is_in(&row.name())).then_some(row)
}
