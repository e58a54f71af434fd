//! What a page says around a list: how long it is, which page this is, that it is empty or could not be loaded.

use super::model::List;
use crate::dom::lines::lines;
use crate::dom::scopes::is_peripheral;
use crate::dom::{Node, Role};
use crate::text::{self, Count, ListPhrase, Phrase};

/// How many lines before and after a list may be about it. A toolbar or a pager has a line for each of its buttons.
const NEAR_LINES: usize = 25;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Stated {
    /// The rows of all its pages.
    pub total: Option<usize>,
    /// The first and the last row of this page, from 1.
    pub range: Option<(usize, usize)>,
    /// This page, and how many there are.
    pub page: Option<(usize, usize)>,
    /// What ARIA gives as its rows, headers and the like included.
    pub aria: Option<usize>,
    /// The count calls the rows what the step does.
    pub is_named: bool,
}

impl Stated {
    pub fn of(list: &List, what: &str) -> Self {
        let mut stated = Self { aria: aria_count(list), ..Self::default() };
        let (mut bare, drawn) = (None::<usize>, list.rows.len());
        // A basket counts what is in its lines, not the lines.
        let has_quantities = || {
            list.column_names().iter().any(|name| ListPhrase::Quantity.is_in(name))
                || list.rows.first().is_some_and(|row| {
                    ListPhrase::Quantity.is_in(&row.text())
                        || row.controls().any(|(_, control)| matches!(control.kind(), "number" | "select"))
                })
        };
        for (node, line) in around(list) {
            let is_button =
                node.lineage().take(3).any(|outer| outer.control().is_some_and(|control| !control.implicit));
            for count in text::counts(line, what) {
                match count {
                    Count::Range { first, last, total }
                        if stated.range.is_none() && last + 1 >= first + drawn.min(1) =>
                    {
                        (stated.range, stated.total) = (Some((first, last)), total.or(stated.total));
                    }
                    Count::Part { shown, total } if shown >= drawn => stated.total = stated.total.or(Some(total)),
                    Count::Page { page, pages } => stated.page = stated.page.or(Some((page, pages))),
                    Count::Total { total, named }
                        if !(is_button
                            || total < drawn
                            || line.to_lowercase().contains("item") && has_quantities()) =>
                    {
                        bare = Some(bare.map_or(total, |bare| bare.min(total)));
                        stated.is_named |= named && total == drawn;
                    }
                    _ => {}
                }
            }
        }
        Self { total: stated.total.or(bare.filter(|_| stated.range.is_none())), ..stated }
    }

    /// Whether there are rows after those of this page.
    pub fn goes_on(&self) -> bool {
        self.page.is_some_and(|(page, pages)| page < pages)
            || self.range.zip(self.total).is_some_and(|((_, last), total)| last < total)
    }

    /// Whether this is the last page.
    pub fn ends(&self) -> bool {
        !self.goes_on() && (self.page.is_some() || self.range.is_some() && self.total.is_some())
    }

    /// Whether there are rows before those of this page, if it says.
    pub fn is_past_the_first(&self) -> Option<bool> {
        self.page.map(|(page, _)| page > 1).or(self.range.map(|(first, _)| first > 1))
    }
}

fn aria_count(list: &List) -> Option<usize> {
    let first = list.anchor();
    let of_table =
        first.ancestors().find(|outer| crate::dom::tables::is_table(*outer)).filter(|_| first.role == Role::Row);
    of_table.unwrap_or(first).layout.count.map(|count| count as usize)
}

/// The lines that may be about the list, nearest first: back to its heading, and on to the next heading or table.
fn around<'a>(list: &List<'a>) -> Vec<(Node<'a>, &'a str)> {
    let span = list.span();
    let all: Vec<_> = lines(list.container.snapshot).map(|line| (line.node(), line.text)).collect();
    let is_heading = |node: Node| node.lineage().take(3).any(|outer| outer.role == Role::Heading);
    let is_other = |node: Node| {
        let row = node.ancestors().find(|outer| outer.role == Role::Row);
        // A table of one row with controls in it lays out a toolbar.
        let is_bar =
            |row: Node| row.previous_sibling().or(row.next_sibling()).is_none() && row.controls().next().is_some();
        row.is_some_and(|row| !row.contains(list.anchor()) && !list.container.contains(row) && !is_bar(row))
            && !node.ancestors().take(8).any(|outer| outer.class.to_lowercase().contains("pagin"))
    };
    let is_usable = |(node, _): &&(Node, &str)| {
        let is_pager = || {
            node.ancestors().any(|outer| {
                ListPhrase::Paging.is_in(&format!("{} {}", outer.label, outer.class)) && outer.role == Role::Navigation
            })
        };
        !node.behind
            && node.frame == list.container.frame
            && (!is_peripheral(*node) || is_peripheral(list.container) || node.index >= span.end || is_pager())
    };
    let before = all.iter().rev().filter(|(node, _)| node.index < span.start).take(NEAR_LINES);
    let mut past_heading = false;
    let before = before.take_while(|(node, line)| {
        // A count often stands between a page's heading and a day's.
        let goes_on = !past_heading && !is_other(*node);
        past_heading = is_heading(*node) && !text::is_in_series(line);
        goes_on
    });
    let after = all.iter().filter(|(node, _)| node.index >= span.end);
    let after = after.take(NEAR_LINES).take_while(|(node, _)| !is_heading(*node) && !is_other(*node));
    let mut near: Vec<_> = after.enumerate().chain(before.enumerate()).filter(|(_, line)| is_usable(line)).collect();
    near.sort_by_key(|(distance, _)| *distance);
    near.into_iter().map(|(_, line)| *line).collect()
}

/// Whether the page says that a list with no rows has none.
pub fn says_empty(list: &List) -> bool {
    around(list).iter().any(|(_, line)| ListPhrase::NoRows.is_in(line) || Phrase::NothingFound.within(line).is_some())
}

/// The words in which the page says, beside the list, that something could not be loaded.
pub fn load_failure<'a>(list: &List<'a>) -> Option<&'a str> {
    around(list).into_iter().map(|(_, line)| line).find(|line| ListPhrase::LoadFailed.is_in(line))
}

/// Whether a line beside the list says that it is loading.
pub fn says_loading(list: &List) -> bool {
    around(list).iter().take(4).any(|(_, line)| ListPhrase::LoadingRow.is(line))
}
