//! Makes columns of a header, and puts a row's cells under them.

use std::collections::HashSet;
use std::ops::Range;

use super::model::{Column, List, Place, Row, is_blank};
use super::{sublines, totals};
use crate::dom::Node;
use crate::text::{self, ListPhrase};

/// A cell and where it is.
#[derive(Clone)]
pub(super) struct Cell<'a> {
    pub node: Node<'a>,
    pub place: Place,
}

/// One row's cells.
#[derive(Clone)]
pub(super) struct Line<'a> {
    pub row: Row<'a>,
    pub cells: Vec<Cell<'a>>,
    /// Its markup gives each cell's column. Otherwise a missing cell would shift the count.
    pub numbered: bool,
}

#[derive(Clone, Copy)]
enum Axis {
    Order,
    Pixels,
}

impl Axis {
    fn of(self, place: &Place) -> Range<i64> {
        match (self, &place.pixels) {
            (Self::Pixels, Some(pixels)) => pixels.clone(),
            _ => place.order.clone(),
        }
    }

    fn covers(self, outer: &Place, inner: &Place) -> bool {
        let (outer, inner) = (self.of(outer), self.of(inner));
        (outer.start * 2..outer.end * 2).contains(&(inner.start + inner.end))
    }

    /// From 0 for places that do not meet to 1 for the same place.
    fn agreement(self, one: &Place, other: &Place) -> f64 {
        let (one, other) = (self.of(one), self.of(other));
        let shared = one.end.min(other.end) - one.start.max(other.start);
        shared.max(0) as f64 / (one.end.max(other.end) - one.start.min(other.start)).max(1) as f64
    }
}

impl<'a> Line<'a> {
    /// Cells that are known only by where they are drawn.
    pub fn of_boxes(row: Row<'a>, boxes: Vec<Node<'a>>) -> Self {
        let cell = |(node, at): (Node<'a>, i64)| Cell {
            node,
            place: Place { order: at..at + 1, pixels: node.layout.bounds.map(|bounds| bounds.across()) },
        };
        Self { row, cells: boxes.into_iter().zip(0..).map(cell).collect(), numbered: false }
    }

    pub fn filled(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().filter(|cell| !is_blank(cell.node))
    }

    fn is_measured(&self) -> bool {
        self.cells.iter().all(|cell| cell.place.pixels.is_some())
    }
}

/// A header's words, without its sorting arrows and ranks, and without "1-50 of 64".
pub(super) fn header_name(cell: Node) -> String {
    let is_count = |part: Node| {
        part != cell
            && part.text().starts_with(char::is_numeric)
            && text::counts(part.text(), "").iter().any(|count| matches!(count, text::Count::Range { .. }))
    };
    let own = cell.text_without(|part| part.tag == "sup" || is_count(part));
    let has_letters = own.contains(char::is_alphabetic);
    let lines = own.lines().filter(|line| !has_letters || line.contains(char::is_alphabetic));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    let name = words.join(" ").replace(|mark| "▲▼△▽▴▾↑↓↕⇅⬆⬇".contains(mark), "");
    if text::is_blank(&name) { cell.label.clone() } else { name.trim().into() }
}

/// One column for each header cell that has none under it, named by the cells above it too.
fn columns(header: &[Line]) -> Vec<Column> {
    let has_boxes_to_fill =
        |line: &Line| line.row.controls().any(|(_, control)| control.field.is_some() && !control.is_toggle());
    let mut tiers: Vec<_> = header.iter().filter(|line| line.filled().next().is_some()).collect();
    // A lone cell above the others is the table's title, and a row of boxes under them holds filters.
    let width = tiers.iter().filter_map(|line| Some(line.cells.last()?.place.order.end)).max().unwrap_or(0);
    let is_title = |line: &&Line| {
        line.cells.len() == 1 && (line.cells[0].place.order == (0..width) || line.row.node().tag == "tr")
    };
    if !tiers.iter().all(is_title) {
        tiers.retain(|line| !is_title(line));
    }
    tiers.truncate(1 + tiers.iter().skip(1).take_while(|line| !has_boxes_to_fill(line)).count());
    let axis = if tiers.len() > 1 && tiers.iter().all(|line| line.is_measured() && !line.numbered) {
        Axis::Pixels
    } else {
        Axis::Order
    };
    let mut columns = Vec::<Column>::new();
    for cell in tiers.iter().rev().flat_map(|line| &line.cells) {
        if columns.iter().any(|column| axis.covers(&cell.place, &column.place)) {
            continue;
        }
        let above =
            tiers.iter().filter_map(|line| line.cells.iter().find(|upper| axis.covers(&upper.place, &cell.place)));
        let mut path: Vec<_> = above.map(|upper| header_name(upper.node)).filter(|name| !name.is_empty()).collect();
        path.dedup();
        columns.push(Column { path, place: cell.place.clone() });
    }
    columns.sort_by_key(|column| axis.of(&column.place).start);
    columns
}

/// With no header, the fullest row gives the columns.
fn unnamed_columns(body: &[Line]) -> Vec<Column> {
    let fullest = body.iter().max_by_key(|line| line.cells.len());
    let cells = fullest.into_iter().flat_map(|line| &line.cells);
    cells.map(|cell| Column { path: Vec::new(), place: cell.place.clone() }).collect()
}

/// The list that these rows make, with what is not data set apart.
pub(super) fn assemble<'a>(container: Node<'a>, header: Vec<Line<'a>>, body: Vec<Line<'a>>) -> List<'a> {
    let columns = Some(columns(&header)).filter(|columns| !columns.is_empty());
    let mut list =
        List { columns: columns.unwrap_or_else(|| unnamed_columns(&body)), ..List::of(container, Vec::new()) };
    let header_texts: Vec<_> = header.iter().map(|line| line.row.text()).collect();
    list.skipped.extend(header.into_iter().map(|line| line.row));
    let is_measured = list.columns.iter().all(|column| column.place.pixels.is_some());
    let mut heading = None;
    let days = day_headings(&body);
    for (at, line) in body.into_iter().enumerate() {
        let axis = if !line.numbered && is_measured && line.is_measured() && !counts_alike(&line, &list.columns) {
            Axis::Pixels
        } else {
            Axis::Order
        };
        let filled: Vec<_> = line.filled().collect();
        let spans = |cell: &Cell| {
            let covered = list.columns.iter().filter(|column| axis.covers(&cell.place, &column.place)).count();
            covered > 1 && covered * 2 > list.columns.len()
        };
        let is_across = match filled[..] {
            [] => true,
            [only] => {
                spans(only) || days.contains(&at) || line.cells.len() == 1 && line.numbered && list.columns.len() > 2
            }
            _ => false,
        };
        if line.row.parts.iter().all(|part| is_blank(*part)) || ListPhrase::LoadingRow.is(&line.row.line()) {
            list.blanks.push(line.row);
        } else if is_across || header_texts.contains(&line.row.text()) {
            let named = filled.first().map_or(line.row.node(), |cell| cell.node);
            heading = Some(named).filter(|named| is_across && is_heading(*named)).or(heading);
            list.skipped.push(line.row);
        } else {
            let cells = place(&line, &list.columns, axis);
            list.rows.push(Row { cells, heading: heading.or(line.row.heading), ..line.row });
        }
    }
    totals::set_apart(&mut list);
    sublines::join(&mut list);
    list
}

/// The places of the rows that only name the day of those below, and keep their other cells blank.
fn day_headings(body: &[Line]) -> Vec<usize> {
    let is_record = |line: &Line| line.filled().nth(1).is_some();
    let is_dated = |line: &Line| {
        let first = line.cells.first().map_or("", |cell| cell.node.text());
        first.contains(char::is_numeric) && text::is_in_series(first)
    };
    let records = || body.iter().filter(|line| is_record(line));
    let mut days: Vec<_> = (0..body.len()).filter(|at| !is_record(&body[*at]) && is_dated(&body[*at])).collect();
    if days.is_empty() || records().next().is_none() || records().any(is_dated) {
        return Vec::new();
    }
    // A folder may be named for a month too, but such rows do not part a whole table.
    let parts_all = days.len() > 1 && days[0] == 0 && days.iter().all(|at| body.get(at + 1).is_some_and(is_record));
    let classes: HashSet<_> = records().map(|line| line.row.node().class.clone()).collect();
    days.retain(|at| parts_all || !classes.contains(&body[*at].row.node().class));
    days
}

/// A grid keeps its empty cells, so there a full count gives the order, even while pinned cells lie over others.
fn counts_alike(line: &Line, columns: &[Column]) -> bool {
    line.row.node().role == crate::dom::Role::Row
        && line.cells.iter().map(|cell| &cell.place.order).eq(columns.iter().map(|column| &column.place.order))
}

fn place<'a>(line: &Line<'a>, columns: &[Column], axis: Axis) -> Vec<Vec<Node<'a>>> {
    let mut cells = vec![Vec::new(); columns.len()];
    for cell in &line.cells {
        let agreements = columns.iter().map(|column| axis.agreement(&cell.place, &column.place)).enumerate();
        // Of equals, the first.
        let best = agreements.rev().max_by(|(_, one), (_, other)| one.total_cmp(other));
        if let Some((at, _)) = best.filter(|(_, agreement)| *agreement > 0.0) {
            cells[at].push(cell.node);
        }
    }
    cells
}

/// Whether it could be the title of the rows that follow it.
pub(super) fn is_heading(node: Node) -> bool {
    const LONGEST_HEADING: usize = 80;
    !is_blank(node)
        && node.text().len() <= LONGEST_HEADING
        && node.text().lines().count() <= 2
        && node.controls().nth(1).is_none()
}
