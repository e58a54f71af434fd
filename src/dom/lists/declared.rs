//! Reads a table that says it is one: an HTML table or an ARIA grid, whatever containers hold its parts.

use indexmap::IndexMap;

use super::grid::{Cell, Line, assemble};
use super::headers::{header_above, is_header};
use super::model::{List, Place, Row, common_ancestor};
use crate::dom::layout::SLACK;
use crate::dom::tables::{cells_of, is_table, rows_of};
use crate::dom::{Node, Role};

/// How far above a table's body a header in a table of its own is looked for, in ancestors.
const HEADER_DEPTH: usize = 4;
/// The same in elements.
const HEADER_REACH: usize = 1000;

/// The list that these tables draw side by side. `fields` help to know a header that is not marked as one.
pub(super) fn read<'a>(tables: &[Node<'a>], fields: &[String]) -> Option<List<'a>> {
    let all = lines(tables);
    let is_footer: Vec<_> = all.iter().map(|line| is_in(line, "tfoot") || is_pinned_summary(line, &all)).collect();
    let (mut lines, mut footer) = (Vec::new(), Vec::new());
    for (line, is_footer) in all.into_iter().zip(is_footer) {
        if is_footer { &mut footer } else { &mut lines }.push(line);
    }
    let mut header: Vec<_> = lines.drain(..header_rows(&lines, fields)).collect();
    if header.is_empty() {
        let first = lines.iter().find(|line| line.row.node().layout.bounds.is_some()).or(lines.first())?;
        let width = |lines: &[Line]| lines.iter().filter_map(|line| Some(line.cells.last()?.place.order.end)).max();
        let wanted = width(&lines).unwrap_or_default();
        // The header may have one more cell, over the scrollbar.
        let fits = |header: &Vec<Line>| width(header).is_some_and(|width| (0..=1).contains(&(width - wanted)));
        header = headers_apart(tables[0], &first.row)
            .into_iter()
            .find(fits)
            .or_else(|| header_above(&lines))
            .unwrap_or_default();
    }
    let container = if let [first, .., last] = tables { common_ancestor(*first, *last) } else { tables[0] };
    let mut list = assemble(container, header, lines);
    list.skipped.extend(footer.into_iter().map(|line| line.row));
    Some(list)
}

/// Whether two tables are the frozen and the moving columns of one: they touch, and their rows are level.
pub(super) fn are_halves(one: Node, other: Node) -> bool {
    let ends = |table: Node| {
        let rows: Vec<_> = rows_of(table).into_iter().filter_map(|row| row.layout.bounds).collect();
        Some((*rows.first()?, *rows.last()?))
    };
    let (Some((first, last)), Some((other_first, other_last))) = (ends(one), ends(other)) else { return false };
    !one.contains(other)
        && one.frame == other.frame
        && (last.top - other_last.top).abs() <= SLACK
        && first.is_level_with(other_first)
        && first.left.max(other_first.left) - first.right.min(other_first.right) <= SLACK
}

/// A grid pins its sums beside its scrolling rows, and may give them the position of one of those.
fn is_pinned_summary(line: &Line, all: &[Line]) -> bool {
    let says_so = |line: &Line| ["pinned", "summary", "footer"].iter().any(|word| line.row.node().class.contains(word));
    line.row.position().is_some()
        && says_so(line)
        && all.iter().filter(|other| says_so(other)).count() * 2 < all.len()
        && line.row.node().parent() != all[all.len() / 2].row.node().parent()
        && all.iter().filter(|other| other.row.position() == line.row.position()).count() > 1
}

fn is_in(line: &Line, section: &str) -> bool {
    line.row.node().parent().is_some_and(|part| part.tag == section)
}

/// The rows from top to bottom, each with all its parts. Grids that recycle rows keep them in any order.
fn lines<'a>(tables: &[Node<'a>]) -> Vec<Line<'a>> {
    let parts: Vec<_> = tables.iter().flat_map(|table| rows_of(*table)).filter(|row| !is_ruler(*row)).collect();
    let is_numbered = tables.len() == 1 && parts.iter().all(|part| part.layout.position.is_some());
    let mut rows = Vec::<Vec<Node>>::new();
    let mut by_place = IndexMap::new();
    for part in parts {
        let top = part.layout.bounds.map(|bounds| bounds.top);
        let place = if is_numbered { part.layout.position.map(i64::from) } else { top };
        let twin = by_place.get(&place).copied().filter(|at: &usize| {
            let first = rows[*at][0];
            let is_level =
                first.layout.bounds.zip(part.layout.bounds).is_none_or(|(one, other)| one.is_level_with(other));
            place.is_some() && first.parent() != part.parent() && is_level && is_head(first) == is_head(part)
        });
        match twin {
            Some(at) => rows[at].push(part),
            None => {
                by_place.insert(place, rows.len());
                rows.push(vec![part]);
            }
        }
    }
    // A sticky header is drawn over rows that have scrolled by.
    if rows.iter().all(|parts| parts[0].tag != "tr" || parts[0].floats) {
        let top = |part: Node| part.layout.bounds.map(|bounds| bounds.top);
        rows.sort_by_cached_key(|parts| {
            (!is_head(parts[0]), parts[0].layout.position.filter(|_| is_numbered), top(parts[0]))
        });
    }
    rows.into_iter().map(line).collect()
}

/// Some tables measure their columns with an empty row of no height.
fn is_ruler(row: Node) -> bool {
    row.text().is_empty() && row.layout.bounds.is_some_and(|bounds| bounds.height() == 0)
}

/// A grid's header may have rows with nothing to read: its filters, or a tier that is empty over frozen columns.
fn is_head(part: Node) -> bool {
    const MOST_TIERS: usize = 5;
    let has_names = |row: Node| row.subtree().take(12).any(|node| node.role == Role::ColumnHeader && node.tag != "th");
    let Some(section) = part.parent() else { return false };
    let tiers = || section.children().take(MOST_TIERS + 1);
    section.tag == "thead"
        || has_names(part)
        || part.text().is_empty()
            && !is_table(section)
            && tiers().count() <= MOST_TIERS
            && tiers().any(has_names)
            && tiers().all(|row| has_names(row) || row.text().is_empty())
}

fn line(mut parts: Vec<Node>) -> Line {
    parts.sort_by_key(|part| part.layout.bounds.map(|bounds| bounds.left));
    let mut cells = Vec::<Cell>::new();
    let mut numbered = true;
    for part in &parts {
        let own: Vec<_> = if part.tag == "tr" { cells_of(*part).collect() } else { grid_cells(*part) };
        for node in own {
            let next = cells.last().map_or(0, |cell| cell.place.order.end);
            match cells.last_mut().filter(|last| last.node == node) {
                Some(spanning) => spanning.place.order.end += 1,
                None => {
                    numbered &= part.tag == "tr" || node.layout.position.is_some();
                    let start = node.layout.position.map_or(next, |position| i64::from(position) - 1);
                    let width = if part.tag == "tr" { 1 } else { node.span as i64 };
                    let pixels = node.layout.bounds.map(|bounds| bounds.across());
                    cells.push(Cell { node, place: Place { order: start..start + width, pixels } });
                }
            }
        }
    }
    Line { row: Row::of(parts), cells, numbered }
}

/// A grid's cells may be wrapped, or have no role.
fn grid_cells(row: Node) -> Vec<Node> {
    let mut cells = Vec::<Node>::new();
    for node in row.subtree().skip(1) {
        let is_cell = matches!(node.role, Role::Cell | Role::GridCell | Role::ColumnHeader | Role::RowHeader);
        if is_cell && !cells.last().is_some_and(|last| last.contains(node)) {
            cells.push(node);
        }
    }
    if cells.is_empty() { row.children().collect() } else { cells }
}

/// How many of the first rows name the columns.
fn header_rows(lines: &[Line], fields: &[String]) -> usize {
    let sectioned = lines.iter().take_while(|line| is_head(line.row.node())).count();
    if sectioned > 0 {
        return sectioned;
    }
    let is_marked = |line: &&Line| {
        line.cells.iter().any(|cell| cell.node.role == Role::ColumnHeader)
            && line.filled().all(|cell| cell.node.role == Role::ColumnHeader)
    };
    let marked = lines.iter().take_while(is_marked).count();
    // A lone `th` after the names is the heading of a group, or of a row whose cells are blank.
    let is_tier = |line: &Line| line.filled().count() > 1 || line.row.node().tag != "tr";
    let is_headed =
        |line: &Line| line.cells.first().is_some_and(|cell| cell.node.tag == "th" && !cell.node.text().is_empty());
    let heads_rows = lines.len() > 1 && lines.iter().all(is_headed);
    match (0..marked).rfind(|at| is_tier(&lines[*at])) {
        Some(last) => last + 1,
        None if marked > 0 && !heads_rows && lines.iter().all(|line| line.cells.len() <= lines[0].cells.len()) => 1,
        None => {
            let title = usize::from(lines.first().is_some_and(|line| line.cells.len() == 1) && lines.len() > 2);
            if lines.get(title..).is_some_and(|lines| is_header(lines, fields)) { title + 1 } else { 0 }
        }
    }
}

/// Tables that scroll keep their header in a table of its own, just above. It is given alone, and with its frozen half.
pub(super) fn headers_apart<'a>(body: Node<'a>, first: &Row) -> Vec<Vec<Line<'a>>> {
    let Some((outer, row)) = body.ancestors().take(HEADER_DEPTH).last().zip(first.bounds()) else { return Vec::new() };
    let earlier = (outer.index..body.index).rev().take(HEADER_REACH).map(|index| body.snapshot.node(index));
    let is_above = |table: &Node| {
        let bounds = rows_of(*table).first().and_then(|row| row.layout.bounds);
        bounds.is_some_and(|bounds| bounds.left <= row.left + SLACK && row.left < bounds.right)
    };
    let mut tables =
        earlier.take_while(|node| node.role != Role::Heading).filter(|node| is_table(*node) && !node.contains(body));
    let Some(table) = tables.find(is_above) else { return Vec::new() };
    let beside: Vec<_> =
        outer.subtree().filter(|other| is_table(*other) && (*other == table || are_halves(table, *other))).collect();
    let is_only_header = |header: &Vec<Line>| !header.is_empty() && header_rows(header, &[]) == header.len();
    [lines(&[table]), lines(&beside)].into_iter().filter(is_only_header).collect()
}
