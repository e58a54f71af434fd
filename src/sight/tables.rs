//! Which cell of a table is in which column, and what that column is called.

use super::screen::{Node, Screen};

const MAX_SPAN: usize = 50;
/// How far into a table its row of column names is looked for.
const HEADER_REACH: usize = 400;

/// Gives each row the cells of earlier rows that reach down into it.
pub fn carry_spans(screen: &mut Screen) {
    for index in 0..screen.elements.len() {
        let row = screen.node(index);
        let Some(above) = (row.role == "row").then(|| row.previous_sibling()).flatten() else { continue };
        let rows_left = |(column, cell): (usize, Node)| {
            let carried = above.carried.iter().find(|carried| carried.column == column);
            let rows = carried.map_or(cell.rows, |carried| carried.rows).checked_sub(1).filter(|rows| *rows > 0)?;
            Some(Carried { column, cell: cell.index, rows })
        };
        screen.elements[index].carried = cells_of(above).enumerate().filter_map(rows_left).collect();
    }
}

/// A cell of an earlier row.
#[derive(Debug)]
pub struct Carried {
    column: usize,
    cell: usize,
    /// How many rows it still takes, this one included.
    rows: usize,
}

/// A row's cells, with one entry for every column that a cell spans.
pub fn cells_of(row: Node) -> impl Iterator<Item = Node> {
    let mut own = row.children().flat_map(|cell| std::iter::repeat_n(cell, cell.span.min(MAX_SPAN)));
    (0..).map_while(move |column| match row.element().carried.iter().find(|carried| carried.column == column) {
        Some(carried) => Some(row.screen.node(carried.cell)),
        None => own.next(),
    })
}

impl<'a> Node<'a> {
    /// Whether this is a table's row of column names.
    pub fn names_columns(self) -> bool {
        let is_name =
            |cell: Node| cell.role == "columnheader" || cell.text().is_empty() && cell.controls().next().is_none();
        self.role == "row" && (self.children().all(is_name) || self.parent().is_some_and(|part| part.tag == "thead"))
    }

    /// The row of column names above a table's row. Grids that scroll keep it in a table of its own.
    pub fn header(self) -> Option<Self> {
        let table =
            self.ancestors().take(4).find(|outer| matches!(outer.role.as_str(), "table" | "grid" | "treegrid"))?;
        let headers_in = |outer: Self| {
            let earlier = outer.subtree().take_while(move |node| node.index < self.index).take(HEADER_REACH);
            earlier.filter(|node| node.names_columns())
        };
        // A heading across the table titles a group of rows.
        let own = headers_in(table)
            .max_by_key(|header| header.children().filter(|cell| !cell.text().is_empty()).count().min(2));
        own.or_else(|| {
            let header = table.ancestors().take(3).find_map(|outer| headers_in(outer).last())?;
            let is_alone = (header.end..table.index).all(|index| self.screen.node(index).role != "row");
            (is_alone && cells_of(header).count() == cells_of(self).count()).then_some(header)
        })
    }

    /// The cell that names the column which this is in.
    pub fn column(self) -> Option<Self> {
        let cell = self.lineage().take(5).find(|outer| outer.parent().is_some_and(|row| row.role == "row"))?;
        let row = cell.parent().filter(|row| !row.names_columns())?;
        let header = row.header().filter(|header| header.children().nth(1).is_some())?;
        cells_of(header).nth(cells_of(row).position(|other| other == cell)?).filter(|name| !name.text().is_empty())
    }
}
