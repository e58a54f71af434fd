//! Every list on a page.

use std::collections::{HashMap, HashSet};

use super::joins::{Joined, join};
use super::model::{List, Row, bounds_of};
use super::shape::{Shape, is_like};
use super::{declared, repeats};
use crate::dom::scopes::{is_peripheral, is_section};
use crate::dom::tables::is_table;
use crate::dom::{Node, Role, Snapshot};

/// Frozen columns are drawn within this many tables of their moving ones.
const NEAREST_TABLES: usize = 6;

/// Every list that no layer keeps a person from, in page order. `fields` are names that a header may have.
pub(super) fn lists<'a>(snapshot: &'a Snapshot, fields: &[String]) -> Vec<List<'a>> {
    let mut lists = tables(snapshot, fields);
    let mut taken = HashSet::new();
    let in_table = |node: Node| node.lineage().find(|outer| is_table(*outer) || is_cell(*outer)).is_some_and(is_table);
    let has_rows = |table: Node| table.subtree().any(|node| node.role == Role::Row);
    for container in snapshot.nodes().filter(|node| node.subtree().len() > 1 && node.role != Role::Row) {
        if container.behind && !container.subtree().any(|node| node.in_front)
            || in_table(container) && has_rows(container)
        {
            continue;
        }
        if let Some(grid) = repeats::flat_grid(container, fields) {
            lists.push(grid);
            continue;
        }
        let runs = repeats::runs(container);
        for list in runs.iter().filter_map(|items| repeats::under_headings(container, items)) {
            taken.extend(list.rows.iter().flat_map(|row| &row.parts).map(|part| part.index));
            lists.push(list);
        }
        for items in runs {
            if !taken.contains(&items[0].index) && repeats::is_list(&items) {
                let list = repeated(container, &items, fields);
                taken.extend(list.rows.iter().map(|row| row.node().index));
                lists.push(list);
            }
        }
    }
    lists.retain(|list| !list.rows.is_empty() || list.has_header());
    // Of the lists under one header the longest is the table. The others are the header alone, or the box around it.
    let header = |list: &List<'a>| list.skipped.first().filter(|_| list.has_header()).map(|row| row.node());
    let headed: Vec<_> = lists.iter().filter_map(|list| Some((header(list)?, list.rows.len()))).collect();
    lists.retain(|list| {
        let is_longer = |own: Node| {
            headed.iter().any(|(other, rows)| *rows > list.rows.len() && (own.contains(*other) || other.contains(own)))
        };
        header(list)
            .map_or_else(|| headed.iter().all(|(names, _)| !names.contains(list.anchor())), |own| !is_longer(own))
    });
    lists.sort_by_key(|list| list.anchor().index);
    relate(lists)
}

fn is_cell(node: Node) -> bool {
    matches!(node.role, Role::Cell | Role::GridCell)
}

fn tables<'a>(snapshot: &'a Snapshot, fields: &[String]) -> Vec<List<'a>> {
    let mut groups = Vec::<Vec<Node>>::new();
    for table in snapshot.nodes().filter(|node| is_table(*node) && !node.behind) {
        let mut near = groups.iter_mut().rev().take(NEAREST_TABLES);
        match near.find(|group| group.iter().any(|other| declared::are_halves(*other, table))) {
            Some(group) => group.push(table),
            None => groups.push(vec![table]),
        }
    }
    let mut read: Vec<_> = groups.iter().filter_map(|group| declared::read(group, fields)).collect();
    read.retain(|list| !is_calendar(list));
    let by_container: HashMap<_, _> = read.iter().map(|list| (list.container.index, list)).collect();
    let (mut lists, mut taken) = (Vec::new(), HashSet::new());
    for list in read.iter().filter(|list| list.rows.is_empty() || list.has_header() || !is_markers(list)) {
        if taken.contains(&list.anchor().index) {
            continue;
        }
        let rows_in = |table: Node| {
            let twin = by_container.get(&table.index).filter(|twin| twin.column_names() == list.column_names());
            twin.filter(|_| list.has_header()).map(|twin| twin.rows.clone()).unwrap_or_default()
        };
        let whole = match join(list.container, rows_in).filter(|_| !list.rows.is_empty()) {
            Some(Joined { container, rows }) => List { container, rows, ..list.clone() },
            None => list.clone(),
        };
        taken.extend(whole.rows.iter().map(|row| row.node().index));
        lists.push(whole);
    }
    lists
}

fn is_markers(list: &List) -> bool {
    list.rows.iter().flat_map(|row| row.cells.iter().flatten()).all(|cell| cell.text().chars().count() <= 3)
}

fn is_calendar(list: &List) -> bool {
    list.columns.len() == 7 && !list.rows.is_empty() && is_markers(list)
}

/// The list of these siblings, and of their like in neighbouring containers.
pub(super) fn repeated<'a>(container: Node<'a>, items: &[Node<'a>], fields: &[String]) -> List<'a> {
    let model = items[items.len() / 2];
    let shape = Shape::of(model);
    let rows_in = |holder: Node<'a>| {
        let is_row = |child: &Node| match holder == container {
            true => items.binary_search_by_key(&child.index, |item| item.index).is_ok(),
            false => is_like(model, &shape, *child) && !child.text().is_empty(),
        };
        let alike: Vec<_> = holder.children().filter(is_row).collect();
        if alike.is_empty() { Vec::new() } else { repeats::rows(&alike).0 }
    };
    let (rows, headings) = repeats::rows(items);
    let joined = are_whole_items(items).then(|| join(container, rows_in)).flatten();
    let Joined { container, rows } = joined.unwrap_or(Joined { container, rows });
    let mut list = repeats::read(container, rows, fields);
    list.skipped.extend(headings);
    list
}

/// Whether each is a thing of its own, and not a cell or a line of one.
fn are_whole_items(items: &[Node]) -> bool {
    let is_beside =
        |pair: &[Node]| bounds_of(pair[0]).zip(bounds_of(pair[1])).is_some_and(|(one, other)| one.is_level_with(other));
    let lead = |item: &Node| item.subtree().find(|part| part.control.is_some()).map(|part| part.tag.clone());
    let is_card = |item: &Node| item.subtree().len() > 2 && item.text().contains('\n') && lead(item) == lead(&items[0]);
    let is_stacked = !items.windows(2).take(1).any(is_beside);
    repeats::is_declared(items[0]) && items[0].subtree().len() > 1
        || items.iter().all(is_card) && (is_stacked || Shape::of(items[0]).is_distinct())
}

/// Marks the lists that lie in a row of another, and drops those whose rows only wrap the parts of a joined one.
fn relate(mut lists: Vec<List>) -> Vec<List> {
    let mut owners = HashMap::<usize, usize>::new();
    for (at, list) in lists.iter().enumerate().filter(|(_, list)| list.rows.len() > 1) {
        owners.extend(list.rows.iter().flat_map(|row| &row.parts).map(|part| (part.index, at)));
    }
    let (mut nested, mut wrappers) = (vec![false; lists.len()], vec![false; lists.len()]);
    for (at, list) in lists.iter().enumerate() {
        let (first, last) = (list.anchor(), list.rows.last().map_or(list.anchor(), Row::node));
        for holder in first.ancestors() {
            let Some(&outer) = owners.get(&holder.index).filter(|outer| **outer != at) else { continue };
            if holder.contains(last) {
                nested[at] |= !is_section(holder) || holder.role == Role::Article;
            } else if lists[outer].has_header() || is_lines_of(list, holder) {
                nested[at] = true;
            } else {
                wrappers[outer] |= list.rows.iter().all(|row| row.heading.is_none());
            }
        }
    }
    lists.iter_mut().zip(nested).for_each(|(list, nested)| list.nested = nested);
    lists.into_iter().zip(wrappers).filter(|(_, wraps)| !wraps).map(|(list, _)| list).collect()
}

/// Whether a joined list is only the lines of cards such as this one: stacked, and with nothing to press or open.
fn is_lines_of(list: &List, card: Node) -> bool {
    let first = &list.rows[0];
    let is_dated = first.heading.is_some_and(|heading| crate::text::is_in_series(heading.text()));
    let is_plain = !first.nodes().any(|node| node.role == Role::Heading || node.control.is_some());
    !is_dated
        && (card.role == Role::Article || is_plain && !repeats::is_declared(first.node()) && first.heading.is_none())
}

/// A card has one title, and at most a subtitle. The page's own title above another is no card's.
fn has_sections(node: Node) -> bool {
    let levels: Vec<_> =
        node.subtree().filter(|part| part.role == Role::Heading).map(|part| &part.element().tag).collect();
    levels.len() > 1 && (levels[0] == "h1" || levels.iter().collect::<HashSet<_>>().len() < levels.len())
}

/// A search with one result draws one card, which no structure marks as a list.
pub(super) fn lone_cards<'a>(snapshot: &'a Snapshot, fields: &[String]) -> Vec<List<'a>> {
    const LARGEST_CARD: usize = 60;
    // The row is the outermost box of the card, as it is where there are several: inside the one that would hold them.
    let is_wrapped = |node: Node| {
        let same = |outer: &Node| outer.text() == node.text() && !outer.class.is_empty();
        let holds_cards = |outer: &Node| {
            ["row", "list", "grid", "results", "items", "cards"].iter().any(|word| outer.class.contains(word))
        };
        node.parent().filter(same).is_some_and(|outer| !holds_cards(&outer))
    };
    let is_card = |node: &Node| {
        node.block
            && !node.behind
            && !node.class.is_empty()
            && node.subtree().len() <= LARGEST_CARD
            && node.text().contains('\n')
            && !is_peripheral(*node)
            && !is_wrapped(*node)
            && !has_sections(*node)
    };
    let list = |card: Node<'a>| Some(repeats::read(card.parent()?, vec![Row::of(vec![card])], fields));
    let is_worth_it = |list: &List| list.rows.iter().any(|row| list.has_header() || row.controls().next().is_some());
    snapshot.nodes().filter(is_card).filter_map(list).filter(is_worth_it).collect()
}
