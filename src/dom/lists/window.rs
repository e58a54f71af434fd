//! The rows that are drawn at one moment: which of them were read before, and how to scroll to the others.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::model::{Column, List, Row};
use crate::dom::layout::{Bounds, Pane, SLACK};
use crate::dom::{Handle, Node};

/// How much of a pane's width one step sideways moves, so that no column is passed over.
const STRIDE: f64 = 0.7;
/// How many windows are scrolled through for the end of a list whose rows have no known place.
const MOST_BLIND_STEPS: usize = 30;

/// How the page got from one window to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Scrolled,
    /// More rows were asked for, to be added to these.
    Extended,
    Turned,
}

#[derive(Default, Clone)]
pub struct Window {
    rows: Vec<Seen>,
    /// How long all that its pane scrolls is.
    extent: i64,
}

/// What knows a row again.
#[derive(Debug, Clone, PartialEq)]
pub struct Seen {
    node: Handle,
    pub text: String,
    link: Option<String>,
    position: Option<u32>,
    /// How far down its pane's content it is.
    pub offset: Option<i64>,
    /// Its runs of text that no other row has. They tell it apart while a time or a price in it ticks.
    marks: HashSet<String>,
}

impl Seen {
    /// Whether the two say the same and lead to the same place.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.text == other.text && self.link == other.link
    }

    /// Row numbers and sorted values come again on another page, so there only the whole row counts.
    fn is(&self, other: &Self, change: Change) -> bool {
        match change {
            Change::Turned => self.reads_as(other),
            Change::Extended => {
                self.text == other.text || self.node == other.node && !self.marks.is_disjoint(&other.marks)
            }
            Change::Scrolled => {
                self.is(other, Change::Extended) || self.is_at(other) && !self.marks.is_disjoint(&other.marks)
            }
        }
    }

    /// Whether the two are in the same place of the whole list.
    pub fn is_at(&self, other: &Self) -> bool {
        match (self.position.zip(other.position), self.offset.zip(other.offset)) {
            (Some((one, other)), _) => one == other,
            (_, Some((one, other))) => (one - other).abs() <= SLACK,
            _ => self.node == other.node,
        }
    }
}

/// What scrolls a list.
#[derive(Clone, Copy)]
pub struct Scroller<'a> {
    pub node: Node<'a>,
    pub pane: Pane,
    bounds: Bounds,
}

impl<'a> Scroller<'a> {
    fn around(node: Node<'a>, moves: impl Fn(Pane) -> bool) -> Option<Self> {
        node.lineage()
            .take_while(|outer| outer.frame == node.frame)
            .filter_map(Self::at)
            .find(|scroller| moves(scroller.pane))
    }

    pub fn at(node: Node<'a>) -> Option<Self> {
        Some(Self { node, pane: node.layout.pane?, bounds: node.layout.bounds? })
    }

    /// What moves this node up and down.
    pub fn down(node: Node<'a>) -> Option<Self> {
        Self::around(node, |pane| pane.y + pane.below > SLACK)
    }

    pub fn of(list: &List<'a>) -> Option<Self> {
        let last = list.rows.last().or(list.blanks.last()).map_or(list.container, Row::node);
        Self::down(last.parent()?)
    }

    /// What moves the list's columns, if some of them are drawn only then.
    pub fn across(list: &List<'a>) -> Option<Self> {
        let moves = |part: &Node<'a>| Self::around(part.parent()?, |pane| pane.x.abs() + pane.across > SLACK);
        let scroller = list.rows.first()?.parts.iter().filter_map(moves).max_by_key(|scroller| scroller.node.index)?;
        let drawn = list.columns.iter().filter_map(|column| column.place.pixels.clone());
        let drawn: i64 = drawn.map(|pixels| pixels.end - pixels.start).sum();
        let width = scroller.bounds.width() + scroller.pane.x.abs() + scroller.pane.across;
        let is_partial = match list.container.layout.columns {
            Some(columns) => list.columns.len() < columns as usize,
            // A whole column more would fit.
            None => {
                drawn > 0
                    && list.container.contains(scroller.node)
                    && width - drawn >= drawn / list.columns.len() as i64
            }
        };
        is_partial.then_some(scroller)
    }

    /// Where to scroll for the next columns, or None at the last.
    pub fn further_across(self) -> Option<i64> {
        let step = (self.bounds.width() as f64 * STRIDE) as i64;
        (self.pane.across > SLACK).then_some(self.pane.x.abs() + step.max(1))
    }

    pub fn bounds(self) -> Bounds {
        self.bounds
    }

    pub fn height(self) -> i64 {
        self.bounds.height()
    }

    fn offset(self, row: &Row) -> Option<i64> {
        Some(row.bounds()?.top - self.bounds.top + self.pane.y)
    }

    /// Whether the list's first row is its very first, wherever it is scrolled to.
    pub fn shows_start(self, list: &List) -> bool {
        let Some((first, bounds)) = list.rows.first().and_then(|first| Some((first, first.bounds()?))) else {
            return false;
        };
        match first.position() {
            Some(position) => position as usize <= list.skipped.len() + 1,
            None => self.node.parent().is_none() && bounds.top > self.height() / 4,
        }
    }

    /// Where to scroll for more rows, after so many tries that brought none: until the last row is at the top, so that
    /// it is drawn again with those after it, and then to the very end, where an endless list asks for more.
    pub fn further(self, last: Option<&Row>, tries: usize) -> Option<i64> {
        let last = last?;
        let (here, end) = (self.pane.y, self.pane.y + self.pane.below);
        let Some((top, height)) = self.offset(last).zip(last.bounds().map(Bounds::height)) else {
            // With no row to go by, it is most of a window at a time.
            return (self.pane.below > SLACK && tries < MOST_BLIND_STEPS).then(|| here + self.height() * 3 / 4);
        };
        // A sticky header may lie over the first row, and a list may then leave that row out.
        let margin = (height * 2).min(self.height() / 3);
        let stops = [top - margin, top + height - margin, end];
        let mut ahead = stops.into_iter().map(|stop| stop.min(end)).filter(|stop| *stop > here + SLACK);
        if tries < 2 { ahead.next() } else { ahead.next_back().filter(|_| tries == 2) }
    }
}

impl Window {
    pub fn of(list: &List) -> Self {
        let scroller = Scroller::of(list);
        let mut counts = HashMap::<&str, usize>::new();
        let runs = |row: &Row<'_>| -> Vec<_> {
            row.parts.iter().flat_map(|part| part.runs()).map(|(_, run)| run.to_owned()).collect()
        };
        let all: Vec<_> = list.rows.iter().map(runs).collect();
        all.iter().flatten().for_each(|run| *counts.entry(run).or_default() += 1);
        let is_numbered = list.rows.windows(2).all(|pair| pair[0].position() < pair[1].position());
        let seen = |(row, runs): (&Row, &Vec<String>)| Seen {
            node: row.node().handle(),
            text: row.text(),
            link: row.controls().find_map(|(_, control)| control.href.clone()),
            position: row.position().filter(|_| is_numbered),
            offset: scroller.and_then(|scroller| scroller.offset(row)),
            marks: runs.iter().filter(|run| counts[run.as_str()] == 1).cloned().collect(),
        };
        let extent = scroller.map_or(0, |scroller| scroller.pane.y + scroller.pane.below);
        Self { rows: list.rows.iter().zip(&all).map(seen).collect(), extent }
    }

    pub fn rows(&self) -> &[Seen] {
        &self.rows
    }

    /// Leaves out the rows from `end` on, which are yet to be read.
    pub fn truncate(&mut self, end: usize) {
        self.rows.truncate(end);
    }

    /// Whether nothing has come or gone.
    pub fn is_still(&self, now: &Self, change: Change) -> bool {
        self.rows.len() == now.rows.len() && self.rows.iter().zip(&now.rows).all(|(old, new)| old.is(new, change))
    }

    /// Whether a scroll made the list itself longer, and did not just bring more of it into view.
    pub fn has_grown(&self, now: &Self, pane_height: i64) -> bool {
        let kept = self.rows.first().zip(now.rows.first()).is_some_and(|(old, new)| old.is(new, Change::Scrolled));
        now.extent - self.extent > if kept { SLACK } else { pane_height / 2 }
    }

    /// How many of the first rows of `now` have been read. None if a scroll has lost the place.
    pub fn overlap(&self, now: &Self, change: Change) -> Option<usize> {
        let (before, now) = (&self.rows, &now.rows);
        let Some(last) = before.last() else { return Some(0) };
        let is_last = |row: &Seen| last.is_at(row) && (last.position.is_some() || last.is(row, change));
        if let Some(at) = now
            .iter()
            .rposition(is_last)
            .filter(|_| change == Change::Scrolled || change == Change::Extended && last.position.is_some())
        {
            return Some(at + 1);
        }
        let in_place = before.iter().zip(now).filter(|(old, new)| old.is(new, change)).count();
        if now.len() >= before.len()
            && (in_place == before.len() || change != Change::Turned && in_place * 2 > before.len())
        {
            return Some(before.len());
        }
        // Two pages may well end and begin with the same words, so there only a link tells that it is the same row.
        let is_repeat =
            |(old, new): (&Seen, &Seen)| old.is(new, change) && (change != Change::Turned || old.link.is_some());
        let shared = |end: &usize| before.iter().rev().zip(now[..*end].iter().rev()).all(is_repeat);
        let found = (1..=now.len()).rev().filter(|end| change != Change::Turned || *end <= before.len()).find(shared);
        let follows = || {
            now.first()
                .is_some_and(|first| first.position.zip(last.position).is_some_and(|(first, last)| first == last + 1))
        };
        found.or_else(|| (change != Change::Scrolled || follows()).then_some(0))
    }
}

/// The index of the first row from `start` on that has rows missing above it. A grid may be waiting for those, or keep
/// the row that has the focus far from the others.
pub fn first_gap(list: &List, start: usize) -> usize {
    let waiting: Vec<_> = list.placeholders().filter_map(Row::bounds).collect();
    let is_apart = |at: &usize| {
        let (above, below) = (&list.rows[at - 1], &list.rows[*at]);
        let Some((upper, lower)) = above.bounds().zip(below.bounds()) else { return false };
        let skips = above.position().zip(below.position()).is_some_and(|(from, to)| {
            let known = list.skipped.iter().filter(|row| row.position().is_some_and(|at| from < at && at < to));
            to > from + 1 + known.count() as u32
        });
        (lower.top - upper.bottom).abs() > lower.height() / 2
            && (skips || waiting.iter().any(|blank| upper.top < blank.top && blank.top < lower.top))
    };
    (start.max(1)..list.rows.len()).find(is_apart).unwrap_or(list.rows.len())
}

/// Adds the columns that `other` shows of the same rows, after a scroll sideways. False if a row is not there.
pub fn widen<'a>(list: &mut List<'a>, other: &List<'a>, rows: Range<usize>) -> bool {
    let (here, there) = (Window::of(list), Window::of(other));
    let twin = |at: usize| match there.rows.iter().position(|row| row.is_at(&here.rows[at])) {
        None if here.rows[at].offset.is_none() && here.rows.len() == there.rows.len() => Some(at),
        found => found,
    };
    let twins: Vec<_> = (0..list.rows.len()).map(twin).collect();
    let is_numbered = list.container.layout.columns.is_some();
    for (from, column) in other.columns.iter().enumerate() {
        let is_known =
            |known: &Column| known.path == column.path && (!is_numbered || known.place.order == column.place.order);
        if !list.columns.iter().any(is_known) {
            let later =
                list.columns.iter().position(|known| is_numbered && known.place.order.start > column.place.order.start);
            let at = later.unwrap_or(list.columns.len());
            list.columns.insert(at, column.clone());
            for (row, twin) in list.rows.iter_mut().zip(&twins) {
                row.cells.insert(at, twin.map(|twin| other.rows[twin].cells[from].clone()).unwrap_or_default());
            }
        }
    }
    twins[rows].iter().all(Option::is_some)
}
