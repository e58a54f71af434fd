//! Finds a header that no markup declares, by its words and by how it lines up with the rows.

use super::grid::{Cell, Line, header_name};
use super::model::{Row, is_blank};
use crate::dom::layout::Bounds;
use crate::dom::tables::is_styled_as_header;
use crate::dom::{Node, Role};
use crate::text::{self, Fit};

const LONGEST_NAME: usize = 60;
/// How many rows a header is compared with.
const SAMPLE: usize = 8;
/// How far from the first row a header is looked for: among so many earlier siblings of so many ancestors.
const REACH: (usize, usize) = (2, 6);
/// A header's padding or its sorting arrow sets it off from its cells by up to this many pixels.
const MISALIGNMENT: i64 = 12;
/// How many wrappers deep a row's cells may be.
const DEEPEST_CELL: usize = 6;

/// The boxes that stand side by side in a row: its cells, if it is a row of a table.
pub(super) fn boxes(row: Node) -> Vec<Node> {
    let mut holder = row;
    for _ in 0..DEEPEST_CELL {
        let line = first_line(holder);
        match (line.len(), holder.children().find(|child| !is_blank(*child))) {
            (0 | 1, Some(inner)) if inner.children().next().is_some() => holder = inner,
            _ => return line,
        }
    }
    Vec::new()
}

/// The measured children that are level with the first of them.
fn first_line(holder: Node) -> Vec<Node> {
    let mut band: Option<Bounds> = None;
    let is_level = |child: &Node| {
        let Some(bounds) = child.layout.bounds.filter(|bounds| band.is_none_or(|band| band.is_level_with(*bounds)))
        else {
            return false;
        };
        band = Some(band.map_or(bounds, |band| band.union(bounds)));
        true
    };
    holder.children().filter(is_level).collect()
}

/// A row's cells under this header. A box that lies under several names only groups its cells.
pub(super) fn line_under<'a>(header: &Line, row: Row<'a>) -> Line<'a> {
    let names_over = |node: Node| {
        let across = node.layout.bounds.map(Bounds::across).unwrap_or_default();
        let middles = header.cells.iter().filter_map(|cell| cell.place.pixels.as_ref());
        middles.filter(|pixels| across.contains(&i64::midpoint(pixels.start, pixels.end))).count()
    };
    let mut pending = if let [only] = row.parts[..] { boxes(only) } else { row.parts.clone() };
    let mut cells = Vec::new();
    while let Some(node) = pending.pop() {
        match Some(node).filter(|node| names_over(*node) > 1).map(boxes).filter(|inner| inner.len() > 1) {
            Some(inner) => pending.extend(inner),
            None => cells.push(node),
        }
    }
    cells.reverse();
    Line::of_boxes(row, cells)
}

/// Whether every cell could be the name of a column.
fn is_worded(line: &Line) -> bool {
    let is_name = |cell: &Cell| {
        let name = header_name(cell.node);
        name.len() <= LONGEST_NAME
            && text::amounts(&name, "").is_empty()
            && !(name.starts_with(char::is_numeric) && name.len() != 4)
    };
    line.filled().count() > 1
        && line.filled().all(is_name)
        && line.row.controls().all(|(_, control)| control.field.is_none() || control.is_toggle())
}

/// Whether the first of these rows names the columns of the others. Taking a row for a header would lose it.
pub(super) fn is_header(lines: &[Line], fields: &[String]) -> bool {
    let [first, body @ ..] = lines else { return false };
    let body = &body[..body.len().min(SAMPLE)];
    if body.is_empty() || !is_worded(first) {
        return false;
    }
    let is_asked = |field: &&String| {
        first.filled().any(|cell| text::fit(&field.replace('_', " "), &header_name(cell.node)) > Some(Fit::Part))
    };
    let is_styled = |line: &Line| is_styled_as_header(line.row.node(), line.filled().map(|cell| cell.node));
    let heads_figures = |name: &Cell| {
        let cells = body.iter().flat_map(Line::filled);
        let mut under = cells.filter(|cell| lines_up(name, cell)).peekable();
        !name.node.text().contains(char::is_numeric) && under.peek().is_some() && under.all(|cell| is_figure(cell.node))
    };
    let stands_apart =
        first.row.node().parent() != body[0].row.node().parent() && first.row.heading == body[0].row.heading;
    // Labels down the first column have values beside them, and are no header.
    let asked_below = body
        .iter()
        .filter_map(|line| line.filled().next())
        .any(|cell| fields.iter().any(|field| text::fit(&field.replace('_', " "), cell.node.text()) > Some(Fit::Part)));
    fields.iter().filter(is_asked).count() * 2 >= fields.len().max(1) && !asked_below
        || is_styled(first) && !body.iter().all(is_styled)
        || first.filled().filter(|name| heads_figures(name)).count() > usize::from(!stands_apart)
}

fn is_figure(node: Node) -> bool {
    node.text().trim_start_matches(|mark: char| !mark.is_alphanumeric()).starts_with(char::is_numeric)
}

fn lines_up(name: &Cell, cell: &Cell) -> bool {
    let (Some(name), Some(cell)) = (&name.place.pixels, &cell.place.pixels) else {
        return name.place.order == cell.place.order;
    };
    (name.start - cell.start).abs() <= MISALIGNMENT
        || (name.end - cell.end).abs() <= MISALIGNMENT
            && name.start.abs_diff(cell.start) < name.end.abs_diff(name.start)
}

/// Whether the names stand over the cells of these rows. A title and a button at the two ends of a bar do not.
pub(super) fn stands_over(header: &Line, rows: &[Row]) -> bool {
    let body: Vec<_> = rows.iter().take(SAMPLE).map(|row| line_under(header, row.clone())).collect();
    let cells = || body.iter().flat_map(|line| &line.cells);
    let start = |cell: &Cell| cell.place.pixels.as_ref().map_or(0, |pixels| pixels.start);
    let starts_over = |name: &&Cell| cells().any(|cell| (start(name) - start(cell)).abs() <= MISALIGNMENT);
    let over = header.filled().filter(|name| cells().any(|cell| lines_up(name, cell))).count();
    body.iter().any(|line| line.cells.len() > 1)
        && header.filled().filter(starts_over).count() > 1
        && over * 3 >= header.filled().count() * 2
}

/// The line of names that is drawn just above these rows, in whatever container.
pub(super) fn header_above<'a>(body: &[Line<'a>]) -> Option<Vec<Line<'a>>> {
    let rows: Vec<_> = body.iter().take(SAMPLE).map(|line| line.row.clone()).collect();
    let first = body.iter().map(|line| line.row.node()).min_by_key(|node| node.index)?;
    let earlier = first.lineage().take(REACH.1).flat_map(|node| {
        std::iter::successors(node.previous_sibling(), |node| node.previous_sibling()).filter(|node| !is_blank(*node))
    });
    let header = earlier.take(REACH.0).find_map(|node| {
        let line = Line::of_boxes(Row::of(vec![node]), boxes(node));
        // More text than its names would make it a card, or a list of its own.
        let named: usize = line.cells.iter().map(|cell| cell.node.text().len() + 1).sum();
        let is_link = |cell: &Cell| cell.node.shown_role() == Role::Tab;
        (node.text().len() <= named && is_worded(&line) && !line.cells.iter().any(is_link) && stands_over(&line, &rows))
            .then_some(line)
    })?;
    Some(vec![header])
}
