//! The part of a page that speaks of one control: what is around it, less what another control has a better claim to.

use std::ops::Range;

use super::role::Role;
use super::scopes::{is_item, is_peripheral, is_section};
use super::snapshot::Node;
use crate::text::{self, Action};

/// How many neighbours are read on each side at each level, and how many controls in each.
const MAX_SIBLINGS: usize = 40;
const MAX_CONTROLS: usize = 40;
/// A neighbour with more text than this is an article or a table, not a notice or a summary.
const MAX_PART_BYTES: usize = 4000;
const MAX_BYTES: usize = 12_000;

#[derive(Default)]
pub struct Surroundings<'a> {
    /// The text of its own row, form, section or dialog.
    pub own: String,
    /// That, and what the rest of the page says to all its parts. In a dialog there is no rest.
    pub all: String,
    /// The neighbours that hold that text, nearest first. The first `own_parts` hold `own`.
    parts: Vec<Node<'a>>,
    own_parts: usize,
    /// What the other controls that share `own` do.
    pub beside: Vec<Action>,
    /// What those further off do.
    pub elsewhere: Vec<Action>,
}

/// What a control's names say that it does.
pub fn action_of(node: Node) -> Action {
    let Some(control) = node.control() else { return Action::of(&node.name()) };
    let (first, is_picture) = (Action::of(&control.name), !node.text().contains(char::is_alphabetic));
    // An icon says less than the label that it was given.
    if is_picture && first == Action::Looks && control.name.chars().nth(1).is_some() {
        return first;
    }
    if is_picture && (node.text().contains('🗑') || control.names().any(text::is_bin)) {
        return Action::Deletes;
    }
    // A cross or a tick is named by its column.
    let header = super::tables::column(node).filter(|_| is_picture && first <= Action::Unknown).map(Node::text);
    let header = header.map(Action::of).filter(|action| *action >= Action::Removes);
    let known = control.aliases.iter().map(|name| Action::of(name)).chain([first]).chain(header);
    known.filter(|action| *action != Action::Unknown).max().unwrap_or(Action::Unknown)
}

pub fn is_dialog(node: Node) -> bool {
    node.role.is_dialog() || node.in_front && !matches!(node.role, Role::Menu | Role::ListBox)
}

/// What the buttons in a part of the page do, leaving out those that only look.
fn actions_in(part: Node) -> Vec<Action> {
    let acts = |(node, control): (Node, &super::Control)| {
        let action = (!control.only_sets_value()).then(|| action_of(node))?;
        let is_idle = action == Action::Unknown && (control.is_link() || !control.name.contains(char::is_alphabetic));
        (action != Action::Looks && !is_idle).then_some(action)
    };
    part.controls().take(MAX_CONTROLS).filter_map(acts).collect()
}

/// Whether a neighbour has nothing to do with `inner`: another row, a menu, a banner.
fn is_apart(part: Node, inner: Node) -> bool {
    let is_record = matches!(inner.role, Role::Row | Role::ListItem | Role::Article);
    part.behind && !inner.behind
        || part.role.is_dialog()
        || is_record && part.role == inner.role
        || matches!(part.role, Role::Navigation | Role::Banner | Role::ContentInfo) && is_peripheral(part)
        || part.text().len() > MAX_PART_BYTES
}

impl<'a> Surroundings<'a> {
    /// A control for whose action `is_rival` holds keeps its own section, and the words just before it.
    pub fn of(node: Node<'a>, is_rival: impl Fn(Action) -> bool) -> Self {
        let (mut around, mut ranges, mut is_own) = (Self::default(), Vec::new(), true);
        for (inner, outer) in node.lineage().zip(node.ancestors()) {
            let mut actions = Vec::new();
            for forwards in [false, true] {
                around.read_side(inner, outer, forwards, &is_rival, &mut ranges, &mut actions);
            }
            if is_own { &mut around.beside } else { &mut around.elsewhere }.extend(actions);
            around.all = joined(node, &mut ranges);
            if is_own {
                (around.own, around.own_parts) = (around.all.clone(), around.parts.len());
                let bounds = is_section(outer) || is_item(outer) || outer.role == Role::Main;
                // A form or a bar that holds nothing but buttons belongs to what is around it.
                let has_field =
                    around.nodes().any(|part| part.control().is_some_and(|control| control.field.is_some()));
                is_own = !bounds || around.own.is_empty() && !has_field;
            }
            if is_dialog(outer) || around.all.len() > MAX_BYTES {
                break;
            }
        }
        around
    }

    fn read_side(
        &mut self,
        inner: Node<'a>,
        outer: Node<'a>,
        forwards: bool,
        is_rival: &impl Fn(Action) -> bool,
        ranges: &mut Vec<Range<usize>>,
        actions: &mut Vec<Action>,
    ) {
        let step = |node: &Node<'a>| if forwards { node.next_sibling() } else { node.previous_sibling() };
        let ends = |node: Node| [node.range.start, node.range.end];
        let [near, far] = if forwards { [0, 1] } else { [1, 0] };
        let between = |one: usize, other: usize| one.min(other)..one.max(other);
        let has_words = |range: &Range<usize>| !inner.snapshot.text[range.clone()].trim().is_empty();
        let (mut edge, mut mark) = (ends(inner)[far], (ranges.len(), self.parts.len()));
        let mut siblings = std::iter::successors(step(&inner), step);
        for part in siblings.by_ref().take(MAX_SIBLINGS) {
            ranges.push(between(edge, ends(part)[near]));
            edge = ends(part)[far];
            if is_apart(part, inner) {
                continue;
            }
            let found = actions_in(part);
            let is_bare = part.control.is_some() || part.text_without(|inside| inside.control.is_some()).is_empty();
            if !found.iter().any(|action| is_rival(*action)) {
                actions.extend(found);
                // A button's label says nothing of its neighbour, but a tick box's does.
                if part.control().is_none_or(|control| control.only_sets_value()) {
                    ranges.push(part.range.clone());
                    self.parts.push(part);
                }
                continue;
            }
            let is_adjacent = is_bare && !ranges[mark.0..].iter().any(has_words);
            if is_adjacent {
                actions.extend(found)
            } else {
                self.elsewhere.extend(found)
            };
            // Words come before the button, or the section, that they introduce.
            let introduces = is_bare || self.parts.get(mark.1).is_some_and(|first| first.role == Role::Heading);
            if forwards && introduces {
                ranges.truncate(mark.0);
                self.parts.truncate(mark.1);
            }
            if is_bare && !is_adjacent {
                return;
            }
            if !is_bare && forwards {
                mark = (ranges.len(), self.parts.len());
            }
        }
        if siblings.next().is_none() {
            ranges.push(between(edge, ends(outer)[far]));
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.parts.iter().flat_map(|part| part.subtree())
    }

    pub fn own_nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.parts[..self.own_parts].iter().flat_map(|part| part.subtree())
    }

    /// What the other controls do, near and far.
    pub fn others(&self) -> impl Iterator<Item = Action> {
        self.beside.iter().chain(&self.elsewhere).copied()
    }
}

/// The page's text in those ranges, in its order, with a line break wherever something is left out.
fn joined(node: Node, ranges: &mut [Range<usize>]) -> String {
    ranges.sort_by_key(|range| (range.start, range.end));
    let (mut text, mut end) = (String::new(), 0);
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        if range.start > end {
            text.push('\n');
        }
        text.push_str(&node.snapshot.text[range.start.max(end).min(range.end)..range.end]);
        end = end.max(range.end);
    }
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The headings and region names that a control comes under, innermost first, a line each.
pub fn titles(node: Node) -> String {
    let mut titles = Vec::new();
    for (inner, outer) in node.lineage().zip(node.ancestors()) {
        titles.extend(super::scopes::heading_before(inner).map(Node::line));
        titles.extend(Some(outer.label.clone()).filter(|label| !label.is_empty()));
        if is_dialog(outer) {
            break;
        }
    }
    titles.join("\n")
}
