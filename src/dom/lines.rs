//! The page's text as the lines in which it is drawn.

use std::ops::Range;

use super::snapshot::{Node, Snapshot};
use super::values::Shown;
use crate::text;

#[derive(Clone)]
pub struct Line<'a> {
    pub text: &'a str,
    snapshot: &'a Snapshot,
    /// Its places among the snapshot's runs. There is at least one.
    runs: Range<usize>,
}

impl<'a> Line<'a> {
    /// The node that holds its first words.
    pub fn node(&self) -> Node<'a> {
        self.snapshot.node(self.snapshot.runs[self.runs.start].0)
    }

    /// The tightest node that holds all of it.
    pub fn holder(&self) -> Node<'a> {
        let last = self.snapshot.node(self.snapshot.runs[self.runs.end - 1].0);
        self.node().lineage().find(|outer| outer.contains(last)).unwrap_or(last)
    }

    /// Its stretches of text: the node that directly holds each, and where in `text` each is.
    pub fn pieces(&self) -> impl Iterator<Item = (Node<'a>, Range<usize>)> + use<'a> {
        let (snapshot, length) = (self.snapshot, self.text.len());
        let start = self.text.as_ptr().addr() - snapshot.text.as_ptr().addr();
        let within = move |at: usize| at.saturating_sub(start).min(length);
        snapshot.runs[self.runs.clone()]
            .iter()
            .map(move |(index, run)| (snapshot.node(*index), within(run.start)..within(run.end)))
    }

    /// A stretch of it, without what is struck through and without a link that edits or copies it.
    pub fn shown(&self, range: Range<usize>) -> Shown<'a> {
        let inside: Vec<_> =
            self.pieces().filter(|(_, piece)| piece.end > range.start && piece.start < range.end).collect();
        let acts = |holder: Node| {
            holder.lineage().take(2).any(|outer| outer.control.is_some() && text::acts_on_a_value(outer.text()))
        };
        let mut text = self.text[range.clone()].to_owned();
        for (_, piece) in inside.iter().rev().filter(|(holder, _)| holder.struck || acts(*holder)) {
            text.replace_range(
                piece.start.max(range.start) - range.start..piece.end.min(range.end) - range.start,
                "\t",
            );
        }
        let holds_all = |outer: &Node| inside.iter().all(|(holder, _)| outer.contains(*holder));
        let node = inside.first().and_then(|(first, _)| first.lineage().find(holds_all));
        Shown { node: node.unwrap_or(self.holder()), text: text.trim().into() }
    }

    /// The element in which an empty box comes straight after this line, if one does.
    pub fn blank_after(&self) -> Option<Node<'a>> {
        let (index, run) = &self.snapshot.runs[self.runs.end - 1];
        let holder = self.snapshot.node(*index);
        let is_last =
            holder.runs().rfind(|(other, _)| *other == holder)?.1.as_ptr() == self.snapshot.text[run.clone()].as_ptr();
        holder.lineage().find(|outer| is_last && Some(outer.id) == holder.blank_in)
    }
}

pub fn lines(snapshot: &Snapshot) -> impl Iterator<Item = Line<'_>> {
    lines_in(snapshot, 0..snapshot.text.len())
}

pub(super) fn lines_in(snapshot: &Snapshot, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut start = range.start;
    snapshot.text[range].split('\n').filter_map(move |text| {
        let first = snapshot.runs.partition_point(|(_, run)| run.end <= start);
        let end = snapshot.runs.partition_point(|(_, run)| run.start < start + text.len());
        start += text.len() + 1;
        (first < end && !text.trim().is_empty()).then_some(Line { text, snapshot, runs: first..end })
    })
}

pub fn lines_of<'a>(node: Node<'a>) -> impl Iterator<Item = Line<'a>> {
    lines_in(node.snapshot, node.range.clone())
}
