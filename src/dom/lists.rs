//! Finds lists by structure: siblings of one make, however the page lays them out.

use indexmap::IndexMap;

use super::role::Role;
use super::scopes::{groups, heading_before, is_item, is_section};
use super::snapshot::{Node, Snapshot};
use super::tables::{cells_of, header, names_columns};

/// Links or buttons in a row are results only if they say this much.
const MIN_BARE_CONTROL_CHARS: usize = 20;

#[derive(Clone)]
pub struct List<'a> {
    pub container: Node<'a>,
    pub items: Vec<Node<'a>>,
    /// A table's row of column names.
    pub header: Option<Node<'a>>,
    /// It lies inside one item of another list.
    pub nested: bool,
}

impl<'a> List<'a> {
    /// What the page calls it, innermost first.
    pub fn names(&self) -> Vec<String> {
        let groups = |item: Node<'a>| groups(item.parent().filter(|parent| is_item(*parent)).unwrap_or(item));
        let (first, last) = (self.items[0], self.items[self.items.len() - 1]);
        let mut names = groups(first);
        if first.parent() != last.parent() {
            let shared = groups(last);
            names.retain(|name| shared.contains(name));
        }
        names
    }

    /// The name of each column, with one entry for every column that a name spans.
    pub fn columns(&self) -> Vec<String> {
        self.header.map(|header| cells_of(header).map(Node::line).collect()).unwrap_or_default()
    }
}

/// Whether siblings of one make are a list, and not the lines, cells or chips of something else.
fn is_list(items: &[Node]) -> bool {
    let first = items[0];
    // Under column names even short rows are data, unless those are the days of a week.
    let is_marker = |item: &Node| item.text().chars().filter(|c| c.is_alphanumeric()).take(4).count() <= 3;
    if items.iter().all(is_marker)
        && (first.role != Role::Row || header(first).is_none_or(|header| header.children().count() == 7))
        || matches!(first.role, Role::Cell | Role::GridCell | Role::ColumnHeader | Role::Heading)
    {
        return false;
    }
    let declared = matches!(first.role, Role::Row | Role::ListItem | Role::Article | Role::Option | Role::Radio);
    let is_card =
        |item: &Node| item.subtree().len() > 2 || item.subtree().len() == 2 && item.controls().next().is_some();
    let is_worded =
        |item: &Node| item.control.is_some() && (item.block || item.text().chars().count() >= MIN_BARE_CONTROL_CHARS);
    let classed = !first.make().1.is_empty();
    match items.len() {
        _ if declared => true,
        1 => false,
        2 => classed && items.iter().all(|item| is_card(item) || is_worded(item)),
        _ => {
            items.iter().all(is_worded)
                || items.iter().filter(|item| is_card(item)).count() * 4 >= items.len() * 3
                || classed && first.block
        }
    }
}

/// Every list that no layer keeps a person from, in page order.
pub fn lists(snapshot: &Snapshot) -> Vec<List<'_>> {
    let mut lists: Vec<List> = Vec::new();
    let mut merged_until = 0;
    for container in
        snapshot.nodes().filter(|node| !matches!(node.tag.as_str(), "thead" | "tfoot") && node.role != Role::Row)
    {
        let mut makes = IndexMap::<_, Vec<Node>>::new();
        for child in
            container.children().filter(|child| !child.behind && !child.text().is_empty() && !names_columns(*child))
        {
            makes.entry(child.make()).or_default().push(child);
        }
        for items in makes.into_values() {
            if items[0].index < merged_until && is_grid_row(container) {
                continue;
            }
            let cards = grid_cards(&items);
            // Under headings of their own, a grid's rows are lists too.
            if cards.is_some() && heading_before(items[0]) == heading_before(items[items.len() - 1]) {
                merged_until = container.end;
            }
            let items = cards.unwrap_or(items);
            if is_list(&items) {
                let holder = |list: &List| {
                    let at = list.items.partition_point(|item| item.end <= container.index);
                    list.items.len() > 1
                        && list.items.get(at).is_some_and(|item| {
                            item.contains(container) && !is_section(*item)
                                || item.contains(container) && item.role == Role::Article
                        })
                };
                let nested = lists.iter().rev().filter(|list| !list.nested).take(20).any(holder);
                lists.push(List { container, header: header(items[0]), items, nested });
            }
        }
    }
    lists
}

/// Whether this only lays cards out: it holds nothing but several-part children of one make.
fn is_grid_row(row: Node) -> bool {
    let Some(first) = row.children().next() else { return false };
    let is_card = |card: Node| card.looks_like(first) && card.subtree().len() > 2 && card.text().contains('\n');
    row.role != Role::Article
        && row.label.is_empty()
        && row.children().all(is_card)
        && row.runs().all(|(holder, _)| holder != row)
}

/// The cards of a grid, as one list, if these are its rows.
fn grid_cards<'a>(rows: &[Node<'a>]) -> Option<Vec<Node<'a>>> {
    let cards: Vec<_> = rows.iter().flat_map(|row| row.children()).collect();
    let lead = |card: &Node<'a>| card.subtree().filter(|part| part.control.is_some()).map(Node::make).next();
    let alike = cards.iter().all(|card| card.looks_like(cards[0]) && lead(card) == lead(&cards[0]));
    (rows.len() > 1 && cards.len() > rows.len() && alike && rows.iter().all(|row| is_grid_row(*row))).then_some(cards)
}
