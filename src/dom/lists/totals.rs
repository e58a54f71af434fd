//! Tells the rows that sum a table up from its data.

use super::model::{List, Row, is_blank};
use crate::dom::Role;
use crate::text::{self, ListPhrase, Phrase};

/// Printed sums are rounded.
const ROUNDING: f64 = 0.051;

/// Moves totals, and the taxes and fees between a subtotal and its total, out of the list's rows.
pub(super) fn set_apart(list: &mut List) {
    let rows = std::mem::take(&mut list.rows);
    let mut is_total = vec![false; rows.len()];
    let mut since = 0;
    for (at, row) in rows.iter().enumerate() {
        let label = label(row);
        let is_last = at + 1 == rows.len();
        let adds_up = |from: usize| {
            let data: Vec<_> = (from..at).filter(|at| !is_total[*at]).map(|at| &rows[at]).collect();
            sums(row, &data)
        };
        // A shop may be called Total, so the word alone is not enough.
        is_total[at] = match &label {
            Some(label) if ListPhrase::TotalRow.is(label) => {
                at > 0 && rows[at + 1..].iter().all(is_summary)
                    || is_set_off(row, &rows)
                    || adds_up(since)
                    || adds_up(0)
            }
            Some(label) => ListPhrase::PartTotalRow.is_in(label) && (adds_up(since) || adds_up(0)),
            None => is_last && at > 1 && lacks_first_cell(row, &rows[..at]) && adds_up(0),
        };
        if is_total[at] {
            since = at + 1;
        }
    }
    let closing = rows.iter().rev().take_while(|row| is_summary(row)).count();
    for at in (rows.len() - closing..rows.len()).skip(1) {
        is_total[at] |= is_total[at - 1];
    }
    for (row, is_total) in rows.into_iter().zip(is_total) {
        if is_total { &mut list.skipped } else { &mut list.rows }.push(row);
    }
}

/// The words of a row that is a label and then figures. Words in a later cell make it a record.
fn label(row: &Row) -> Option<String> {
    let mut texts: Vec<_> = row.cells.iter().flatten().map(|cell| cell.text()).collect();
    if row.cells.is_empty() {
        texts = row.node().text().lines().collect();
    }
    let mut filled = texts.into_iter().filter(|text| text.contains(char::is_alphanumeric));
    let first = filled.next().filter(|first| first.contains(char::is_alphabetic) && !is_figure(first))?;
    let bare = first.split_once('(').map_or(first, |(bare, _)| bare);
    filled.all(is_figure).then(|| bare.into())
}

fn is_figure(text: &str) -> bool {
    text.contains(char::is_numeric) && text.chars().filter(|mark| mark.is_alphabetic()).count() <= 3
}

fn is_summary(row: &Row) -> bool {
    label(row).is_some_and(|label| ListPhrase::TotalRow.is(&label) || Phrase::Fee.within(&label).is_some())
}

/// Whether it is drawn otherwise than the other rows: in bold, across columns, or with a class that says so.
fn is_set_off(row: &Row, rows: &[Row]) -> bool {
    let stands_out = |row: &Row| {
        row.node().class.contains("total")
            || row.nodes().any(|node| {
                matches!(node.tag.as_str(), "b" | "strong") || node.role == Role::ColumnHeader || node.span > 1
            })
    };
    stands_out(row) && !rows.iter().all(stands_out)
}

fn lacks_first_cell(row: &Row, others: &[Row]) -> bool {
    let first = |row: &Row| row.cells.iter().position(|cell| cell.iter().any(|node| !is_blank(*node)));
    let has_words = |row: &Row| row.cells.iter().flatten().any(|cell| !is_blank(*cell) && !is_figure(cell.text()));
    !has_words(row) && others.iter().all(|other| first(other) < first(row))
}

/// Whether one of its figures is the sum of that column of `data`.
fn sums(row: &Row, data: &[&Row]) -> bool {
    let figure = |row: &Row, column: usize| {
        let cell = row.cells.get(column)?.iter().find(|cell| is_figure(cell.text()))?;
        text::number(cell.text(), cell.language()).ok()
    };
    (0..row.cells.len()).any(|column| {
        figure(row, column).is_some_and(|total| {
            total != 0.0 && (data.iter().filter_map(|row| figure(row, column)).sum::<f64>() - total).abs() < ROUNDING
        })
    })
}
