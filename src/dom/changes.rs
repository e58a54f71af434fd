//! What differs between two looks.

use std::collections::{HashMap, HashSet};

use super::lines::{Line, lines};
use super::role::Role;
use super::snapshot::{Node, Snapshot};
use crate::task::Changes;
use crate::text;
use crate::vault::Masker;

const MAX_LISTED: usize = 6;

/// The lines of two texts, without those that both begin and end with. Most actions change little.
fn differing_lines<'a, 'b>(one: &'a str, other: &'b str) -> (Vec<&'a str>, Vec<&'b str>) {
    let (mut one, mut other) = (one.lines().peekable(), other.lines().peekable());
    while one.next_if(|line| other.peek() == Some(line)).is_some() {
        other.next();
    }
    let (mut one, mut other): (Vec<_>, Vec<_>) = (one.collect(), other.collect());
    while one.pop_if(|line| other.last() == Some(line)).is_some() {
        other.pop();
    }
    (one, other)
}

/// Lines, each as often as it occurs.
pub struct Tally<'a>(HashMap<&'a str, usize>);

impl<'a> Tally<'a> {
    pub fn of(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        lines.into_iter().for_each(|line| *counts.entry(line).or_default() += 1);
        Self(counts)
    }

    /// Takes one of that line, and says whether there was one left.
    pub fn take(&mut self, line: &str) -> bool {
        self.0.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

/// The lines that `before` lacks, counting repeats.
pub fn new_lines<'a>(snapshot: &'a Snapshot, before: &Snapshot) -> Vec<&'a str> {
    let (mut lines, lines_before) = differing_lines(&snapshot.text, &before.text);
    let mut known = Tally::of(lines_before);
    lines.retain(|line| !known.take(line));
    lines
}

/// The lines, wherever they are drawn, that say something new.
pub fn lines_since<'a>(snapshot: &'a Snapshot, before: &Snapshot) -> impl Iterator<Item = Line<'a>> + use<'a> {
    let new: HashSet<_> = new_lines(snapshot, before).into_iter().collect();
    lines(snapshot).filter(move |line| new.contains(line.text))
}

pub fn changes_since(snapshot: &Snapshot, before: &Snapshot, masker: &Masker) -> Changes {
    // Half a secret is no longer recognised, so text is masked before it is cut.
    let clip = |words: &str, chars| text::clip(&masker.mask(words), chars);
    let listed = |lines: Vec<&str>| lines.iter().take(MAX_LISTED).map(|line| clip(line, 120)).collect();
    let comparable = snapshot.same_document(before);
    let states: HashMap<_, _> = before.controls().map(|(node, _)| ((node.frame, node.id), state(node))).collect();
    // A control that was drawn anew has another id, and is known by its place among those of its name.
    let is_redrawn = comparable && snapshot.controls().any(|(node, _)| !states.contains_key(&(node.frame, node.id)));
    let redrawn: HashMap<_, _> =
        by_name(before).take_while(|_| is_redrawn).map(|(key, node)| (key, state(node))).collect();
    let restated = by_name(snapshot).filter(|_| comparable).filter_map(|(key, node)| {
        let (was, now) = (states.get(&(node.frame, node.id)).or_else(|| redrawn.get(&key))?, state(node));
        let shown = || {
            now.0
                .map_or_else(|| if now.1.is_empty() { "off".into() } else { now.1.join(", ") }, |value| clip(value, 80))
        };
        (*was != now).then(|| format!("{}: {}", clip(key.0, 60), shown()))
    });
    let dialog = snapshot.dialog.as_ref().map(|dialog| clip(&dialog.message, 200));
    let layer =
        || snapshot.front_layers().find(|layer| before.find(&layer.handle()).is_none() && !layer.text().is_empty());
    Changes {
        address: (snapshot.url != before.url).then(|| snapshot.url.clone()),
        appeared: listed(new_lines(snapshot, before)),
        disappeared: if comparable { listed(new_lines(before, snapshot)) } else { Vec::new() },
        controls: restated.take(MAX_LISTED).collect(),
        dialog: dialog.or_else(|| layer().map(|layer| clip(&layer.line(), 200))),
        ..Changes::default()
    }
}

fn by_name(snapshot: &Snapshot) -> impl Iterator<Item = ((&str, Role, usize), Node<'_>)> {
    let mut counts = HashMap::<_, usize>::new();
    snapshot.controls().map(move |(node, control)| {
        let count = counts.entry((control.name.as_str(), control.role)).and_modify(|count| *count += 1).or_default();
        ((control.name.as_str(), control.role, *count), node)
    })
}

/// Tells which of this look's nodes were not drawn, or said something else, in `before`.
pub fn newness<'a>(snapshot: &'a Snapshot, before: &'a Snapshot) -> impl Fn(Node) -> bool + 'a {
    let known: HashSet<_> = before
        .nodes()
        .filter(|_| snapshot.same_document(before))
        .map(|node| (node.frame, node.id, node.text().len()))
        .collect();
    move |node| !known.contains(&(node.frame, node.id, node.text().len()))
}

fn state<'a>(node: Node<'a>) -> (Option<&'a str>, Vec<&'static str>) {
    let mut flags = node.flags();
    flags.retain(|flag| !matches!(*flag, "focused" | "covered"));
    (node.control().and_then(|control| control.value()), flags)
}
