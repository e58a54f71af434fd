//! Which cell of a table is in which column, and what that column is called.

use super::role::Role;
use super::snapshot::{Carried, Node, Snapshot};
use crate::text::{self, Fit};

const MAX_SPAN: usize = 50;
/// Two cells may be a label and its value.
const FEWEST_NAMES: usize = 3;
/// How far into a table its row of column names is looked for.
const HEADER_REACH: usize = 400;

/// Gives each row the cells of earlier rows that reach down into it.
pub fn carry_spans(snapshot: &mut Snapshot) {
    for index in 0..snapshot.elements.len() {
        let row = snapshot.node(index);
        let Some(above) = (row.role == Role::Row).then(|| row.previous_sibling()).flatten() else { continue };
        let rows_left = |(column, cell): (usize, Node)| {
            let carried = above.carried.iter().find(|carried| carried.column == column);
            let rows = carried.map_or(cell.rows, |carried| carried.rows).checked_sub(1).filter(|rows| *rows > 0)?;
            Some(Carried { column, cell: cell.index, rows })
        };
        snapshot.elements[index].carried = cells_of(above).enumerate().filter_map(rows_left).collect();
    }
}

/// A row's cells, with one entry for every column that a cell spans.
pub fn cells_of(row: Node) -> impl Iterator<Item = Node> {
    let mut own = row.children().flat_map(|cell| std::iter::repeat_n(cell, cell.span.min(MAX_SPAN)));
    (0..).map_while(move |column| match row.element().carried.iter().find(|carried| carried.column == column) {
        Some(carried) => Some(row.snapshot.node(carried.cell)),
        None => own.next(),
    })
}

/// Whether this is a table's row of column names.
pub fn names_columns(node: Node) -> bool {
    let is_name =
        |cell: Node| cell.role == Role::ColumnHeader || cell.text().is_empty() && cell.controls().next().is_none();
    node.role == Role::Row
        && (node.children().all(is_name)
            || node.parent().is_some_and(|part| part.tag == "thead")
            || looks_like_header(node))
}

/// Whether a first row of plain cells is all words, and is styled as a header where the next row is not.
fn looks_like_header(row: Node) -> bool {
    fn filled(row: Node) -> impl Iterator<Item = Node> {
        row.children().filter(|cell| !cell.text().is_empty())
    }
    row.previous_sibling().is_none()
        && filled(row).count() >= FEWEST_NAMES
        && !row.text().contains(|mark: char| mark.is_numeric() || mark == ':')
        && is_styled_as_header(row, filled(row))
        && row.next_sibling().is_some_and(|next| !is_styled_as_header(next, filled(next)))
}

pub fn is_styled_as_header<'a>(row: Node, cells: impl Iterator<Item = Node<'a>>) -> bool {
    let cells: Vec<_> = cells.collect();
    let says_so = |node: Node| node.class.to_lowercase().contains("head") || node.role == Role::ColumnHeader;
    let is_bold = |cell: Node| cell.subtree().any(|node| matches!(node.tag.as_str(), "b" | "strong"));
    says_so(row) || cells.iter().copied().all(says_so) || cells.into_iter().all(is_bold)
}

/// Whether this is in the column that holds each row's value.
pub fn is_under_value(node: Node) -> bool {
    column(node).is_some_and(|name| text::fit("value", name.text()) > Some(Fit::Part))
}

/// The row of column names above a table's row. Grids that scroll keep it in a table of its own.
pub fn header<'a>(subject: Node<'a>) -> Option<Node<'a>> {
    let table =
        subject.ancestors().take(4).find(|outer| matches!(outer.role, Role::Table | Role::Grid | Role::TreeGrid))?;
    let headers_in = |outer: Node<'a>| {
        let earlier = outer.subtree().take_while(move |node| node.index < subject.index).take(HEADER_REACH);
        earlier.filter(|node| names_columns(*node))
    };
    // A heading across the table titles a group of rows.
    let own =
        headers_in(table).max_by_key(|header| header.children().filter(|cell| !cell.text().is_empty()).count().min(2));
    own.or_else(|| {
        let header = table.ancestors().take(3).find_map(|outer| headers_in(outer).last())?;
        let is_alone = (header.end..table.index).all(|index| subject.snapshot.node(index).role != Role::Row);
        (is_alone && cells_of(header).count() == cells_of(subject).count()).then_some(header)
    })
}

/// The cell that names the column which this is in.
pub fn column<'a>(node: Node<'a>) -> Option<Node<'a>> {
    let cell = node.lineage().take(5).find(|outer| outer.parent().is_some_and(|row| row.role == Role::Row))?;
    let row = cell.parent().filter(|row| !names_columns(*row))?;
    let header = header(row).filter(|header| header.children().nth(1).is_some())?;
    cells_of(header).nth(cells_of(row).position(|other| other == cell)?).filter(|name| !name.text().is_empty())
}

pub fn is_table(node: Node) -> bool {
    matches!(node.role, Role::Table | Role::Grid | Role::TreeGrid)
}

/// A table's own row elements in page order, without those of the tables inside its cells.
pub fn rows_of(table: Node) -> Vec<Node> {
    let (mut rows, mut next) = (Vec::new(), table.index + 1);
    while next < table.end {
        let node = table.snapshot.node(next);
        rows.extend(Some(node).filter(|node| node.role == Role::Row));
        next = if node.role == Role::Row || is_table(node) { node.end } else { next + 1 };
    }
    rows
}

/// The elements that draw a row: itself, and those level with it in the containers of a grid's frozen columns.
pub fn row_parts(row: Node) -> Vec<Node> {
    let grid =
        (row.role == Role::Row && row.tag != "tr").then(|| row.ancestors().find(|outer| is_table(*outer))).flatten();
    let is_part = |other: &Node| {
        let is_level = row.layout.bounds.zip(other.layout.bounds).is_some_and(|(one, other)| one.top == other.top);
        *other == row || other.parent() != row.parent() && other.layout.position == row.layout.position && is_level
    };
    grid.map_or_else(|| vec![row], |grid| rows_of(grid).into_iter().filter(is_part).collect())
}
