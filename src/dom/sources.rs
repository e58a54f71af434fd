//! Where on a page the value that a `read` asks for may be.

use serde_json::Value;

use super::labels::{LabelMatch, Labelled, labelled, strongest};
use super::lines::lines;
use super::markup::is_in_marked;
use super::matching::{Grade, Matches, Use};
use super::role::Role;
use super::scopes::{context, groups, is_peripheral, is_section};
use super::snapshot::{Node, Snapshot};
use super::values::{Reader, Shown};
use super::verdict::Verdict;
use super::within::within;
use crate::prefer::prefer;
use crate::task::{Target, ValueKind};
use crate::text::{self, Label, Phrase, Unreadable};

/// A longer text that asks for a sign-in is a page's content, not a wall in place of a value.
const LONGEST_WALL: usize = 200;
/// How much of a line a judge is shown as the label of the rest.
const LONGEST_LABEL: usize = 60;

/// Finds the controls that a target names.
pub type Controls<'f, 's> = &'f (dyn Fn(&Target, Use) -> Option<Matches<'s>> + Sync);

/// What one `read` asks of one page.
pub struct Request<'r, 's> {
    pub snapshot: &'s Snapshot,
    pub what: &'r Target,
    pub kind: ValueKind,
    pub reader: Reader<'s>,
}

impl<'s> Request<'_, 's> {
    pub fn value(&self, source: &Shown) -> Result<Value, Unreadable> {
        self.reader.value(source, self.kind, self.what.name.as_deref().unwrap_or_default())
    }

    /// What code alone finds. It is sure if all the places that are equally good give one value.
    pub fn source(&self, controls: Controls<'_, 's>) -> Verdict<Shown<'s>> {
        let (mut sources, evidence) = self.candidates(controls);
        if let Some(nth) = self.what.nth.filter(|_| self.what.role.is_none() && self.what.name.is_some()) {
            sources = sources.into_iter().skip(nth.saturating_sub(1)).take(1).collect();
        }
        prefer(&mut sources, |source| !source.node.behind);
        prefer(&mut sources, |source| !is_peripheral(source.node));
        let first = sources.first().map(|source| self.value(source));
        if sources.iter().skip(1).all(|source| Some(self.value(source)) == first) {
            sources.truncate(1);
        }
        Verdict::of(sources, evidence)
    }

    /// The places of the first kind that the page has, and what that kind is.
    fn candidates(&self, controls: Controls<'_, 's>) -> (Vec<Shown<'s>>, &'static str) {
        let Self { snapshot, what, kind, .. } = *self;
        let nth = what.nth.filter(|_| what.role.is_some() || what.name.is_none());
        let unplaced = Target { within: None, nth, ..what.clone() };
        let matches = |usage| controls(&unplaced, usage);
        let (Some(words), None, Some(root)) = (what.name.as_deref(), &what.role, snapshot.nodes().next()) else {
            let nodes = matches(Use::Point).map(|matches| matches.nodes).unwrap_or_default();
            return (self.held_by(nodes), "the target names it");
        };
        let label = Label::new(words, kind == ValueKind::Date);
        let is_link = |node: &Node| node.control().is_some_and(|control| control.href.is_some());
        let links = matches(Use::Press).filter(|matches| kind == ValueKind::Url && matches.nodes.iter().all(is_link));
        let mut named = matches(Use::Fill).into_iter().chain(links).map(|Matches { mut nodes, grade, .. }| {
            nodes.retain(|node| {
                grade >= Grade::Near
                    || label.fits(&node.name()).is_some()
                    || is_link(node) && !label.is_qualified_in(&node.name())
            });
            self.held_by(nodes)
        });
        let fields = named.find(|fields| !fields.is_empty()).unwrap_or_default();
        if fields.iter().any(|field| !field.text.is_empty()) {
            return (fields, "it is the field or link of that name");
        }
        let ticked = self.placed(ticked_under(snapshot, &label), |group| group);
        if !ticked.is_empty() {
            return (ticked, "it is what is checked in the group of that name");
        }

        let is_readable = |value: &Shown| self.value(value) != Err(Unreadable::Missing);
        let mut found = self.placed(labelled(root, words, kind), |found| &found.value);
        // "Log in to see your balance" is not the balance.
        found.retain(|Labelled { value, .. }| {
            value.text.len() > LONGEST_WALL || Phrase::LoginWall.within(&value.text).is_none()
        });
        prefer(&mut found, |found| !found.value.node.behind || what.nth.is_some());
        let found = strongest(found, is_readable);
        let strength = found.first().map(|found| found.strength);
        let found: Vec<_> = found.into_iter().map(|found| found.value).collect();
        // An empty field is the answer, unless the page shows a value under the same label.
        if strength >= Some(LabelMatch::Alike)
            && (fields.is_empty() || found.iter().any(|value| !value.text.is_empty()))
        {
            return (found, "it stands under that label");
        }
        if !fields.is_empty() {
            return (fields, "it is the field of that name");
        }
        let mut chosen = Phrase::Chosen
            .within(words)
            .map(|_| self.placed(chosen_items(snapshot), |group| group))
            .unwrap_or_default();
        if !chosen.is_empty() {
            let about = |group: &Shown| format!("{} {} {}", context(group.node), group.node.name(), group.node.class);
            prefer(&mut chosen, |group| text::likeness(words, &about(group)) > 0.0);
            return (chosen, "they are the chosen items");
        }
        // A region, an output or a checkbox has a name, and no label beside a value.
        let names = |node: &Node| match node.control() {
            Some(control) => control.is_toggle() && label.fits(&control.name).is_some(),
            None => {
                !node.label.is_empty()
                    && label.fits(&node.label).is_some()
                    && node.text() != node.label
                    && !node.text().is_empty()
            }
        };
        let state = |node: Node<'s>| {
            node.control().map_or_else(|| Shown::of(node), |_| Shown { node, text: node.is_chosen().to_string() })
        };
        let regions =
            self.placed(snapshot.nodes().filter(names).map(state).filter(is_readable).collect(), |region| region);
        match strength {
            Some(LabelMatch::Loose) => (found, "it stands beside those words"),
            _ if !regions.is_empty() => (regions, "it has that name"),
            Some(LabelMatch::Message) => (found, "it is the message with those words"),
            _ => (found, "a sentence states it"),
        }
    }

    /// What these nodes hold or say. A password is never read.
    fn held_by(&self, nodes: Vec<Node<'s>>) -> Vec<Shown<'s>> {
        let held = |node: Node<'s>| match node.control().and_then(|control| Some((control.kind(), control.value()?))) {
            Some(("password", _)) => None,
            Some((_, value)) => Some(Shown { node, text: value.into() }),
            None => Some(Shown::of(node)),
        };
        self.placed(nodes.into_iter().filter_map(held).collect(), |held| held)
    }

    /// Those that lie where the target's `in`, `css` and `test_id` say.
    fn placed<T>(&self, mut all: Vec<T>, shown: impl Fn(&T) -> &Shown<'s>) -> Vec<T> {
        all.retain(|one| is_in_marked(shown(one).node, self.what));
        if let Some(words) = self.what.within.as_ref().filter(|_| !all.is_empty()) {
            all.sort_by_key(|one| shown(one).node.index);
            let inside = within(self.snapshot, words, &all.iter().map(|one| shown(one).node).collect::<Vec<_>>());
            all.retain(|one| inside.contains(&shown(one).node));
        }
        all
    }

    /// Every line and field that a judge may take for the value, each with its label and the likeliest first.
    pub fn offered(&self) -> Vec<(String, Shown<'s>)> {
        let Self { snapshot, what, .. } = *self;
        let (mut offered, mut above) = (Vec::new(), "");
        for line in lines(snapshot).filter(|line| !line.node().behind) {
            let own = line.pieces().next().map(|(_, piece)| piece.end);
            let own = own.filter(|end| *end < line.text.len() && line.text[*end..].contains(char::is_numeric));
            let cut = line.text.find(": ").map(|at| at + 1).or(own).filter(|at| *at <= LONGEST_LABEL);
            let label = cut.map_or(above, |at| &line.text[..at]);
            offered.push((text::clip(label, LONGEST_LABEL), line.shown(cut.unwrap_or(0)..line.text.len())));
            above = line.text;
        }
        let fields = snapshot.usable().filter(|(_, control)| control.kind() != "password");
        offered.extend(
            fields.filter_map(|(node, control)| {
                Some((control.name.clone(), Shown { node, text: control.value()?.into() }))
            }),
        );
        offered.extend(chosen_items(snapshot).into_iter().map(|group| ("the checked or selected items".into(), group)));

        let about = what.name.as_deref().unwrap_or_default();
        let wanted = Label::new(about, self.kind == ValueKind::Date);
        let inside = what.within.as_ref().map(|words| {
            within(snapshot, words, &snapshot.nodes().filter(|node| node.subtree().len() < 20).collect::<Vec<_>>())
        });
        offered.retain(|(label, source)| {
            !source.text.is_empty()
                && is_in_marked(source.node, what)
                && !wanted.is_qualified_in(label)
                && Phrase::LoginWall.within(label).or(Phrase::LoginWall.within(&source.text)).is_none()
                && self.value(source) != Err(Unreadable::Missing)
                && inside.as_ref().is_none_or(|inside| inside.contains(&source.node))
        });
        offered.sort_by_cached_key(|(label, source)| {
            let likeness = text::likeness(about, label) + text::likeness(about, &text::clip(&source.text, 200)) / 2.0;
            std::cmp::Reverse((likeness * 1000.0) as u32)
        });
        offered
    }
}

/// What is checked in each group that has this label, as one text.
fn ticked_under<'s>(snapshot: &'s Snapshot, label: &Label) -> Vec<Shown<'s>> {
    let is_in_group =
        |node: Node| groups(node).first().is_some_and(|group| text::fit(label.words, group) > Some(text::Fit::Part));
    let ticked: Vec<_> =
        snapshot.controls().filter(|(node, control)| control.checked == Some(true) && is_in_group(*node)).collect();
    let section = |node: Node| node.ancestors().find(|outer| is_section(*outer)).map(|outer| outer.index);
    let each = ticked.chunk_by(|(one, _), (next, _)| section(*one) == section(*next)).map(|group| {
        let names: Vec<_> = group.iter().map(|(_, control)| control.name.as_str()).collect();
        Shown { node: group[0].0, text: names.join(", ") }
    });
    each.collect()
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
