//! Where on a page the value that a `read` asks for may be.

use jiff::civil::Date;

use super::labels::{LabelMatch, labelled};
use super::lines::lines;
use super::matching::{Grade, Matches, Use, prefer};
use super::role::Role;
use super::scopes::{context, groups, is_peripheral, is_section};
use super::snapshot::{Node, Snapshot};
use super::values::Shown;
use super::within::within;
use crate::task::{Target, ValueKind};
use crate::text::{self, Phrase, Unreadable};

/// Finds the controls that a target names.
pub type Controls<'f, 's> = &'f (dyn Fn(&Target, Use) -> Option<Matches<'s>> + Sync);

/// What code alone finds, all equally good. `takes_sentences` says whether a value may be taken out of prose.
pub fn sources<'s>(
    snapshot: &'s Snapshot,
    what: &Target,
    kind: ValueKind,
    today: Date,
    controls: Controls<'_, 's>,
    takes_sentences: bool,
) -> Vec<Shown<'s>> {
    let mut sources = candidates(snapshot, what, kind, today, controls, takes_sentences);
    if let Some(words) = &what.within {
        sources.sort_by_key(|source| source.node.index);
        let inside = within(snapshot, words, &sources.iter().map(|source| source.node).collect::<Vec<_>>());
        sources.retain(|source| inside.contains(&source.node));
    }
    if let Some(nth) = what.nth.filter(|_| what.role.is_none() && what.name.is_some()) {
        sources = sources.into_iter().skip(nth.saturating_sub(1)).take(1).collect();
    }
    // "Log in to see your balance" is not the balance.
    sources.retain(|source| {
        source.node.control.is_some()
            || source.text.len() > 200
            || Phrase::LoginWall.within(&source.text).is_none()
            || what.role.is_some()
    });
    prefer(&mut sources, |source| !source.node.behind);
    prefer(&mut sources, |source| !is_peripheral(source.node));
    sources
}

fn candidates<'s>(
    snapshot: &'s Snapshot,
    what: &Target,
    kind: ValueKind,
    today: Date,
    controls: Controls<'_, 's>,
    takes_sentences: bool,
) -> Vec<Shown<'s>> {
    let unplaced =
        Target { within: None, nth: what.nth.filter(|_| what.role.is_some() || what.name.is_none()), ..what.clone() };
    let matches = |usage| controls(&unplaced, usage);
    let shown = |nodes: Vec<Node<'s>>| {
        nodes
            .into_iter()
            .filter(|node| node.control().is_none_or(|control| control.kind() != "password"))
            .map(|node| match node.control().and_then(|control| control.value()) {
                Some(value) => Shown { node, text: value.into() },
                None => Shown::of(node),
            })
            .collect::<Vec<_>>()
    };
    let (Some(words), None, Some(root)) = (what.name.as_deref(), &what.role, snapshot.nodes().next()) else {
        return matches(Use::Point).map(|matches| shown(matches.nodes)).unwrap_or_default();
    };
    let fields = matches(Use::Fill);
    let links = matches(Use::Press).filter(|matches| {
        kind == ValueKind::Url && matches.nodes[0].control().is_some_and(|control| control.href.is_some())
    });
    let named_control = fields.iter().chain(&links).find(|matches| matches.grade >= Grade::Near);
    let held = named_control.map(|matches| shown(matches.nodes.clone()));
    if let Some(held) = held.as_ref().filter(|held| held.iter().any(|value| !value.text.is_empty())) {
        return held.clone();
    }
    let is_in_group =
        |node: Node| groups(node).first().is_some_and(|group| text::fit(words, group) > Some(text::Fit::Part));
    let ticked = snapshot.controls().filter(|(node, control)| control.checked == Some(true) && is_in_group(*node));
    if let ticked @ [(node, _), ..] = &ticked.collect::<Vec<_>>()[..] {
        let names: Vec<_> = ticked.iter().map(|(_, control)| control.name.as_str()).collect();
        return vec![Shown { node: *node, text: names.join(", ") }];
    }
    let readable = |value: &Shown| value.value(kind, today) != Err(Unreadable::Missing);
    let found: Vec<_> = labelled(root, words)
        .into_iter()
        .filter_map(|found| Some((found.strength, found.values.into_iter().find(readable)?)))
        .collect();
    let best = found.iter().map(|(strength, _)| *strength).max();
    // An empty field is the answer, unless the page shows a value under the same label.
    if let Some(held) = held.filter(|_| best < Some(LabelMatch::Label)) {
        return held;
    }
    let is_weak = best < Some(LabelMatch::Loose);
    // A region or an output can be named with no label drawn.
    let named: Vec<_> = snapshot
        .nodes()
        .filter(|node| !node.label.is_empty() && text::fit(words, &node.label) > Some(text::Fit::Part))
        .map(Shown::of)
        .filter(readable)
        .collect();
    match fields.into_iter().chain(links).next() {
        _ if best < Some(LabelMatch::Label)
            && Phrase::Chosen.within(words).is_some()
            && !chosen_items(snapshot).is_empty() =>
        {
            let mut groups = chosen_items(snapshot);
            prefer(&mut groups, |group| {
                text::likeness(words, &format!("{} {} {}", context(group.node), group.node.name(), group.node.class))
                    > 0.0
            });
            groups
        }
        _ if is_weak && !named.is_empty() => named,
        Some(matches) if is_weak => shown(matches.nodes),
        _ if best == Some(LabelMatch::Sentence) && !takes_sentences => Vec::new(),
        _ => found.into_iter().filter(|(strength, _)| Some(*strength) == best).map(|(_, value)| value).collect(),
    }
}

/// What a judge may choose from, each with its label and the likeliest first: `among`, or else every line and field.
pub fn offered<'s>(
    snapshot: &'s Snapshot,
    what: &Target,
    kind: ValueKind,
    today: Date,
    among: &[Shown<'s>],
) -> Vec<(String, Shown<'s>)> {
    let mut offered: Vec<(String, Shown)> = among.iter().map(|source| (context(source.node), source.clone())).collect();
    if offered.is_empty() {
        let mut above = "";
        for line in lines(snapshot).filter(|line| !line.node().behind) {
            let own = line
                .pieces()
                .next()
                .map(|(_, piece)| piece.end)
                .filter(|end| *end < line.text.len() && line.text[*end..].contains(char::is_numeric));
            let cut = line.text.find(": ").map(|at| at + 1).or(own).filter(|at| *at <= 60);
            let (label, value) = cut.map_or((above, line.text), |at| line.text.split_at(at));
            offered.push((text::clip(label, 60), Shown { node: line.holder(), text: value.trim().into() }));
            above = line.text;
        }
        let fields = snapshot
            .usable()
            .filter(|(_, control)| control.kind() != "password")
            .filter_map(|(node, control)| Some((control.name.clone(), Shown { node, text: control.value()?.into() })));
        offered
            .extend(fields.chain(
                chosen_items(snapshot).into_iter().map(|group| ("the checked or selected items".into(), group)),
            ));
    }
    let about = what.name.clone().unwrap_or_default();
    let inside = what.within.as_ref().map(|words| {
        within(snapshot, words, &snapshot.nodes().filter(|node| node.subtree().len() < 20).collect::<Vec<_>>())
    });
    offered.retain(|(label, source)| {
        !source.text.is_empty()
            && Phrase::LoginWall.within(label).or(Phrase::LoginWall.within(&source.text)).is_none()
            && source.value(kind, today) != Err(Unreadable::Missing)
            && inside.as_ref().is_none_or(|inside| inside.contains(&source.node))
    });
    offered.sort_by_cached_key(|(label, source)| {
        std::cmp::Reverse(
            ((text::likeness(&about, label) + text::likeness(&about, &text::clip(&source.text, 200)) / 2.0) * 1000.0)
                as u32,
        )
    });
    offered
}

/// The chosen items of each list that has any, as one text.
fn chosen_items(snapshot: &Snapshot) -> Vec<Shown<'_>> {
    let chosen = snapshot.nodes().filter(|node| {
        node.is_chosen()
            && node.shown_role() != Role::Tab
            && !is_peripheral(*node)
            && !node.ancestors().any(Node::is_chosen)
    });
    let mut groups = Vec::<Vec<Node>>::new();
    for node in chosen {
        let section = |node: Node<'_>| node.ancestors().find(|outer| is_section(*outer)).map(|outer| outer.index);
        match groups.iter_mut().find(|group| group[0].looks_like(node) && section(group[0]) == section(node)) {
            Some(group) => group.push(node),
            None => groups.push(vec![node]),
        }
    }
    let joined = |group: Vec<Node<'_>>| {
        group
            .iter()
            .map(|node| if node.text().is_empty() { node.name() } else { node.line() })
            .collect::<Vec<_>>()
            .join(", ")
    };
    groups.into_iter().map(|group| Shown { node: group[0], text: joined(group) }).collect()
}
