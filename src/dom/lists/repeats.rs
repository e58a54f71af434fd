//! Finds lists by structure: siblings of one make, as cards or as the rows of a grid of plain boxes.

use std::collections::HashSet;
use std::iter::{once, successors};

use indexmap::IndexMap;

use super::declared::headers_apart;
use super::grid::{Line, assemble, is_heading};
use super::headers::{boxes, header_above, is_header, line_under, stands_over};
use super::model::{List, Row, bounds_of, is_blank};
use super::shape::{Shape, is_like};
use super::totals;
use crate::dom::{Node, Role};
use crate::text::{self, ListPhrase};

/// Links or buttons in a row are results only if they say this much.
const MIN_BARE_CONTROL_CHARS: usize = 20;
/// Below this likeness, siblings that share a class are the sections of a page.
const UNRELATED: f64 = 0.45;
/// Odd cards out are matched against this many of a container's commonest makes.
const MOST_KINDS: usize = 4;

/// The runs of like children in a container, each in page order.
pub(super) fn runs(container: Node) -> Vec<Vec<Node>> {
    let mut makes = IndexMap::<_, Vec<Node>>::new();
    for child in container.children().filter(|child| !child.behind && !is_blank(*child)) {
        makes.entry(child.make()).or_default().push(child);
    }
    makes.sort_by(|_, one, _, other| other.len().cmp(&one.len()));
    let several = makes.len() > 1;
    let mut kinds = Vec::<(Shape, Vec<Node>)>::new();
    for nodes in makes.into_values() {
        let is_kind = |(shape, kind): &&mut (Shape, Vec<Node>)| is_like(kind[kind.len() / 2], shape, nodes[0]);
        match kinds.iter_mut().take(MOST_KINDS).find(is_kind) {
            Some((_, kind)) => kind.extend(nodes),
            None => kinds.push((if several { Shape::of(nodes[nodes.len() / 2]) } else { Shape::default() }, nodes)),
        }
    }
    let in_order = |(_, mut kind): (Shape, Vec<_>)| {
        kind.sort_by_key(|node: &Node| node.index);
        kind
    };
    kinds.into_iter().map(in_order).collect()
}

pub(super) fn is_declared(item: Node) -> bool {
    matches!(item.role, Role::Row | Role::ListItem | Role::Article | Role::Option | Role::Radio)
}

/// Whether like siblings are a list, and not the lines, cells, chips or sections of something else.
pub(super) fn is_list(items: &[Node]) -> bool {
    let first = items[0];
    let is_marker = |item: &Node| item.text().chars().filter(|c| c.is_alphanumeric()).take(4).count() <= 3;
    if items.iter().all(is_marker)
        || matches!(first.role, Role::Cell | Role::GridCell | Role::ColumnHeader | Role::Heading | Role::Table)
    {
        return false;
    }
    let is_card =
        |item: &Node| item.subtree().len() > 2 || item.subtree().len() == 2 && item.controls().next().is_some();
    let is_worded =
        |item: &Node| item.control.is_some() && (item.block || item.text().chars().count() >= MIN_BARE_CONTROL_CHARS);
    let classed = !first.make().1.is_empty();
    match items.len() {
        _ if is_declared(first) => true,
        1 => false,
        _ if items.iter().all(is_worded) && (classed || items.len() > 2) => true,
        _ if !are_related(items) => false,
        2 => items.iter().all(is_card) && (classed || items.iter().all(|item| item.text().contains('\n'))),
        _ => items.iter().filter(|item| is_card(item)).count() * 4 >= items.len() * 3 || classed && first.block,
    }
}

fn are_related(items: &[Node]) -> bool {
    let shapes: Vec<_> = items.iter().take(12).map(|item| Shape::of(*item)).collect();
    let related = shapes.windows(2).filter(|pair| pair[0].likeness(&pair[1]) >= UNRELATED).count();
    related * 2 >= shapes.len() - 1
}

/// Rows for these siblings, in the order in which they are drawn, each with the heading before it.
pub(super) fn rows<'a>(items: &[Node<'a>]) -> (Vec<Row<'a>>, Vec<Row<'a>>) {
    let (mut rows, mut headings, mut heading) = (Vec::new(), Vec::new(), None);
    let is_card = items.iter().filter(|item| item.subtree().len() > 2).count() * 2 > items.len();
    // A layout's rows are all of one make, and the first often holds only the title of the others.
    let level = |item: Node<'a>| item.subtree().find(|node| node.role == Role::Heading);
    let usual = level(items[items.len() / 2]).map(|heading| heading.tag.clone());
    let is_title = |item: Node<'a>| {
        items.len() > 2
            && level(item)
                .is_some_and(|own| own.text() == item.text() && usual.as_ref().is_none_or(|usual| own.tag < *usual))
    };
    for sibling in items[0].parent().into_iter().flat_map(Node::children) {
        let is_item = items.binary_search_by_key(&sibling.index, |item| item.index).is_ok();
        let is_titled = || sibling.subtree().take(4).any(|node| node.role == Role::Heading);
        // Among cards, a bare line that is a day heads those after it.
        let heads = match is_item {
            true => {
                is_card && sibling.subtree().len() <= 2 && is_heading(sibling) && text::is_in_series(sibling.text())
                    || is_title(sibling)
            }
            false => is_heading(sibling) && (is_titled() || text::is_in_series(sibling.text())),
        };
        if heads {
            heading = Some(sibling);
            headings.extend(is_item.then(|| Row::of(vec![sibling])));
        } else if is_item {
            rows.push(Row { heading, ..Row::of(vec![sibling]) });
        }
    }
    // A virtual list places its rows by hand, and may recycle them in any order.
    let lefts: Vec<_> = rows.iter().map(|row| row.bounds().map(|bounds| bounds.left)).collect();
    if items.iter().all(|item| item.floats) && lefts.iter().all(|left| left.is_some() && *left == lefts[0]) {
        rows.sort_by_key(|row| row.bounds().map(|bounds| bounds.top));
    }
    (rows, headings)
}

/// The list that these rows make: a table if a line of names stands over them, and otherwise cards.
pub(super) fn read<'a>(container: Node<'a>, mut rows: Vec<Row<'a>>, fields: &[String]) -> List<'a> {
    let line = |row: &Row<'a>| {
        Line::of_boxes(row.clone(), if let [only] = row.parts[..] { boxes(only) } else { row.parts.clone() })
    };
    let sample: Vec<_> = rows.iter().take(9).map(line).collect();
    let header = if is_header(&sample, fields) && stands_over(&sample[0], &rows[1..]) {
        rows.remove(0);
        sample.into_iter().take(1).collect()
    } else {
        let is_over = |header: &Vec<Line>| header.last().is_some_and(|names| stands_over(names, &rows));
        let apart = || headers_apart(container, rows.first()?).into_iter().find(is_over);
        let has_cells = sample.iter().any(|line| line.cells.len() > 1);
        has_cells.then(|| header_above(&sample).or_else(apart)).flatten().unwrap_or_default()
    };
    let mut list = match header.last() {
        Some(names) => {
            let body = rows.into_iter().map(|row| line_under(names, row)).collect();
            assemble(container, header, body)
        }
        None => {
            let (blanks, rows) = rows.into_iter().partition(|row| ListPhrase::LoadingRow.is(&row.line()));
            let mut cards = List { blanks, ..List::of(container, rows) };
            cards.skipped.extend(cards.rows.pop_if(|row| is_pager(row)));
            if cards.rows.first().is_some_and(is_pager) {
                cards.skipped.push(cards.rows.remove(0));
            }
            totals::set_apart(&mut cards);
            cards
        }
    };
    let stands_in = |child: &Node| is_blank(*child) && child.subtree().any(|node| node.layout.busy);
    list.blanks.extend(container.children().filter(stands_in).map(|child| Row::of(vec![child])));
    list
}

/// Whether a box of the cards' make holds only what leads to more of them.
fn is_pager(row: &Row) -> bool {
    use ListPhrase::{FirstPage, LastPage, MoreRows, NextRows, PreviousRows};
    let turns = |words: &str| [MoreRows, NextRows, PreviousRows, FirstPage, LastPage].iter().any(|turn| turn.is(words));
    let is_count = |words: &str| !text::counts(words, "").is_empty();
    let is_paging = |words: &str| !words.contains(char::is_alphabetic) || turns(words) || is_count(words);
    let is_marked = |node: Node| {
        (node.role == Role::Navigation || ListPhrase::Paging.is_in(&node.class)) && node.text() == row.text()
    };
    let mut runs = row.parts.iter().flat_map(|part| part.runs()).map(|(_, run)| run.trim());
    row.controls().next().is_some()
        && (row.nodes().any(is_marked)
            || row.controls().any(|(_, control)| turns(&control.name)) && (turns(&row.line()) || runs.all(is_paging)))
}

/// Results with no box around each: a heading that links to another page, and what follows it up to the next.
pub(super) fn under_headings<'a>(container: Node<'a>, headings: &[Node<'a>]) -> Option<List<'a>> {
    const MOST_LINES: usize = 30;
    let page = container.snapshot.url.split('#').next();
    let leads_away = |heading: &Node| {
        heading.controls().next().is_some_and(|(link, control)| {
            !link.text().is_empty()
                && heading.text().starts_with(link.text())
                && control.href.as_ref().is_some_and(|href| href.split('#').next() != page)
        })
    };
    let headings: Vec<_> = headings.iter().filter(|node| node.role == Role::Heading && leads_away(node)).collect();
    let row = |heading: &&Node<'a>| {
        let lines = successors(heading.next_sibling(), |node| node.next_sibling());
        // A byline is often a lesser heading.
        let is_own = |node: &Node| node.role != Role::Heading || node.tag > heading.tag;
        Row::of(once(**heading).chain(lines.take_while(is_own).take(MOST_LINES)).collect())
    };
    let mut rows: Vec<_> = headings.iter().map(row).collect();
    // What follows the last result, such as a pager, is no part of it.
    let (last, others) = rows.split_last_mut()?;
    let longest = others.iter().map(|row| row.parts.len()).max()?;
    let makes: HashSet<_> = others.iter().flat_map(|row| &row.parts).map(|part| part.make()).collect();
    last.parts.truncate(last.parts.iter().take(longest).take_while(|part| makes.contains(&part.make())).count().max(1));
    // A heading over little but a list is that list's title.
    let is_section = |row: &Row| {
        let titles = row.nodes().filter(|node| node.role == Role::Heading && leads_away(node));
        let items = row.nodes().filter(|node| is_declared(*node));
        titles.count() > 2 || items.map(|item| item.text().len()).sum::<usize>() * 2 > row.text().len()
    };
    (!rows.iter().any(is_section)).then(|| List::of(container, rows))
}

/// A CSS grid whose cells have no rows around them. Only a header tells it from a grid of cards.
pub(super) fn flat_grid<'a>(container: Node<'a>, fields: &[String]) -> Option<List<'a>> {
    let mut rows = Vec::<Row>::new();
    for cell in container.children() {
        let bounds = cell.layout.bounds.filter(|_| !cell.behind && cell.text().lines().nth(2).is_none())?;
        match rows.last_mut().filter(|row| bounds_of(row.node()).is_some_and(|first| first.is_level_with(bounds))) {
            Some(row) => row.parts.push(cell),
            None => rows.push(Row::of(vec![cell])),
        }
    }
    let is_grid = rows.len() > 1 && rows.iter().take(2).all(|row| row.parts.len() > 1);
    is_grid.then(|| read(container, rows, fields)).filter(List::has_header)
}

/// The nodes of the row of such a grid that this is a cell of.
pub fn flat_row(cell: Node) -> Option<std::ops::Range<usize>> {
    let row = flat_grid(cell.parent()?, &[])?.rows.into_iter().find(|row| row.parts.contains(&cell))?;
    Some(row.node().index..row.parts.last()?.end)
}
