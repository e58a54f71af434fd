//! Joins a record's second line, where a table draws that as a row of its own, to the record.

use super::model::{List, Row, is_blank};
use super::shape::{ALIKE, Shape};
use crate::text::ListPhrase;

/// Fewer may be records that happen to lack most of their cells.
const FEWEST: usize = 2;

/// A subline has one cell, which is not the first, and most records have one. The table may end in its pager.
pub(super) fn join(list: &mut List) {
    let mut is_subline: Vec<_> =
        list.rows.iter().map(|row| lone_cell(row).is_some_and(|at| !is_made_alike(row, &list.rows[0], at))).collect();
    let is_pager = |row: &Row| {
        let words = row.line();
        row.controls().next().is_some() && (ListPhrase::MoreRows.is(&words) || ListPhrase::NextRows.is(&words))
    };
    if list.rows.len() > FEWEST && list.rows.last().is_some_and(|row| lone_cell(row).is_some() && is_pager(row)) {
        is_subline.pop();
        list.skipped.extend(list.rows.pop());
    }
    let count = is_subline.iter().filter(|is_one| **is_one).count();
    if count < FEWEST
        || count * 3 <= is_subline.len()
        || is_subline[0]
        || is_subline.windows(2).any(|pair| pair == [true; 2])
    {
        return;
    }
    for (row, is_subline) in std::mem::take(&mut list.rows).into_iter().zip(is_subline) {
        match list.rows.last_mut().filter(|_| is_subline) {
            Some(record) => record.parts.extend(row.parts),
            None => list.rows.push(row),
        }
    }
}

/// The column of its only cell, unless that is the first.
fn lone_cell(row: &Row) -> Option<usize> {
    let mut filled = (0..row.cells.len()).filter(|at| row.cells[*at].iter().any(|node| !is_blank(*node)));
    filled.next().filter(|at| *at > 0 && filled.next().is_none())
}

/// A record with blank cells is still built as the others are.
fn is_made_alike(row: &Row, record: &Row, column: usize) -> bool {
    let mut pair = row.cells[column].iter().zip(record.cells.get(column).into_iter().flatten());
    pair.any(|(cell, other)| {
        cell.looks_like(*other) && cell.span == other.span && Shape::of(*cell).likeness(&Shape::of(*other)) >= ALIKE
    })
}
