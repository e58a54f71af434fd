//! What differs between two looks.

use std::collections::{HashMap, HashSet};

use super::snapshot::{Node, Snapshot};
use crate::task::Changes;
use crate::text;
use crate::vault::Masker;

const MAX_LISTED: usize = 6;

/// The lines of two texts, without those that both begin and end with. Most actions change little.
fn differing_lines<'a>(one: &'a str, other: &'a str) -> (Vec<&'a str>, Vec<&'a str>) {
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

pub fn changes_since(snapshot: &Snapshot, before: &Snapshot, masker: &Masker) -> Changes {
    // Half a secret is no longer recognised, so text is masked before it is cut.
    let clip = |words: &str, chars| text::clip(&masker.mask(words), chars);
    let (lines, lines_before) = differing_lines(&snapshot.text, &before.text);
    let only_in = |one: &[&str], other: &[&str]| {
        let mut known = HashMap::<&str, usize>::new();
        other.iter().for_each(|line| *known.entry(line).or_default() += 1);
        let is_new =
            |line: &&&str| known.get_mut(**line).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
        one.iter().filter(is_new).take(MAX_LISTED).map(|line| clip(line, 120)).collect()
    };
    let comparable = snapshot.same_document(before);
    let states: HashMap<_, _> = before.controls().map(|(node, _)| ((node.frame, node.id), state(node))).collect();
    let restated = snapshot.controls().filter(|_| comparable).filter_map(|(node, control)| {
        let (was, now) = (states.get(&(node.frame, node.id))?, state(node));
        let shown = || {
            now.0
                .map_or_else(|| if now.1.is_empty() { "off".into() } else { now.1.join(", ") }, |value| clip(value, 80))
        };
        (*was != now).then(|| format!("{}: {}", clip(&control.name, 60), shown()))
    });
    let dialog = snapshot.dialog.as_ref().map(|dialog| clip(&dialog.message, 200));
    let layer =
        || snapshot.front_layers().find(|layer| before.find(&layer.handle()).is_none() && !layer.text().is_empty());
    Changes {
        address: (snapshot.url != before.url).then(|| snapshot.url.clone()),
        appeared: only_in(&lines, &lines_before),
        disappeared: if comparable { only_in(&lines_before, &lines) } else { Vec::new() },
        controls: restated.take(MAX_LISTED).collect(),
        dialog: dialog.or_else(|| layer().map(|layer| clip(&layer.line(), 200))),
        ..Changes::default()
    }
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
