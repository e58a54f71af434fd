//! The page's text as the lines in which it is drawn.

use std::ops::Range;

use super::screen::{Node, Screen};

#[derive(Clone)]
pub struct Line<'a> {
    pub text: &'a str,
    screen: &'a Screen,
    /// Its places among the screen's runs. There is at least one.
    runs: Range<usize>,
}

impl<'a> Line<'a> {
    /// The node that holds its first words.
    pub fn node(&self) -> Node<'a> {
        self.screen.node(self.screen.runs[self.runs.start].0)
    }

    /// The tightest node that holds all of it.
    pub fn holder(&self) -> Node<'a> {
        let last = self.screen.node(self.screen.runs[self.runs.end - 1].0);
        self.node().lineage().find(|outer| outer.contains(last)).unwrap_or(last)
    }

    /// Its stretches of text: the node that directly holds each, and where in `text` each is.
    pub fn pieces(&self) -> impl Iterator<Item = (Node<'a>, Range<usize>)> + use<'a> {
        let (screen, length) = (self.screen, self.text.len());
        let start = self.text.as_ptr().addr() - screen.text.as_ptr().addr();
        let within = move |at: usize| at.saturating_sub(start).min(length);
        screen.runs[self.runs.clone()]
            .iter()
            .map(move |(index, run)| (screen.node(*index), within(run.start)..within(run.end)))
    }
}

impl Screen {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines_in(0..self.text.len())
    }

    fn lines_in(&self, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
        let mut start = range.start;
        self.text[range].split('\n').filter_map(move |text| {
            let first = self.runs.partition_point(|(_, run)| run.end <= start);
            let end = self.runs.partition_point(|(_, run)| run.start < start + text.len());
            start += text.len() + 1;
            (first < end && !text.trim().is_empty()).then_some(Line { text, screen: self, runs: first..end })
        })
    }
}

impl<'a> Node<'a> {
    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        self.screen.lines_in(self.range.clone())
    }
}
