//! A list as a person reads it: rows in the order in which they are drawn, and cells under their headers.

use std::ops::Range;

use crate::dom::layout::Bounds;
use crate::dom::{Control, Node, Role};
use crate::text::{self, ListPhrase};

const MOST_NAMES: usize = 3;
/// How far back among its siblings a node's heading is looked for.
const HEADING_REACH: usize = 12;

/// A table, a grid or a run of cards. It has no rows only if it has a header.
#[derive(Clone)]
pub struct List<'a> {
    /// The table, or the tightest node that holds every row.
    pub container: Node<'a>,
    /// Cards have none.
    pub columns: Vec<Column>,
    pub rows: Vec<Row<'a>>,
    /// What is drawn among the rows and is not data: headers, headings, totals and pagers.
    pub skipped: Vec<Row<'a>>,
    /// Rows with nothing in them, which may be waiting for their data.
    pub blanks: Vec<Row<'a>>,
    /// It lies inside one row of another list.
    pub nested: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// Its headers from the top down, such as "Actual" and "Revenue".
    pub path: Vec<String>,
    pub(super) place: Place,
}

/// Where a cell is along its row.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    /// The columns that it takes, by counting cells.
    pub order: Range<i64>,
    pub pixels: Option<Range<i64>>,
}

#[derive(Clone)]
pub struct Row<'a> {
    /// The elements that draw it: several for frozen columns or a second line. There is at least one.
    pub parts: Vec<Node<'a>>,
    /// What stands in each of the list's columns.
    pub cells: Vec<Vec<Node<'a>>>,
    /// The heading that it comes under within its list, such as a day.
    pub heading: Option<Node<'a>>,
}

impl Column {
    pub fn name(&self) -> String {
        self.path.join(" ")
    }
}

impl<'a> Row<'a> {
    pub fn of(parts: Vec<Node<'a>>) -> Self {
        Self { parts, cells: Vec::new(), heading: None }
    }

    pub fn node(&self) -> Node<'a> {
        self.parts[0]
    }

    pub fn text(&self) -> String {
        let texts: Vec<_> = self.parts.iter().map(|part| part.text()).filter(|text| !text.is_empty()).collect();
        texts.join("\n")
    }

    pub fn line(&self) -> String {
        self.text().replace('\n', " ")
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.parts.iter().flat_map(|part| part.subtree())
    }

    pub fn controls(&self) -> impl Iterator<Item = (Node<'a>, &'a Control)> + Clone {
        self.parts.iter().flat_map(|part| part.controls())
    }

    pub fn contains(&self, node: Node) -> bool {
        self.parts.iter().any(|part| part.contains(node))
    }

    /// Its place among all the rows, drawn or not, if the page states it.
    pub fn position(&self) -> Option<u32> {
        self.node().layout.position
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.parts.iter().filter_map(|part| bounds_of(*part)).reduce(Bounds::union)
    }
}

impl<'a> List<'a> {
    pub(super) fn of(container: Node<'a>, rows: Vec<Row<'a>>) -> Self {
        Self { container, columns: Vec::new(), rows, skipped: Vec::new(), blanks: Vec::new(), nested: false }
    }

    pub fn has_header(&self) -> bool {
        self.columns.iter().any(|column| !column.path.is_empty())
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(Column::name).collect()
    }

    /// Its first row, or failing that whatever else is drawn of it.
    pub fn anchor(&self) -> Node<'a> {
        self.rows.first().or(self.skipped.first()).map_or(self.container, Row::node)
    }

    /// What the page calls it, innermost first. A day is the name of a part of it.
    pub fn names(&self) -> Vec<String> {
        let heading = self.rows.first().and_then(|row| row.heading);
        let shared = heading.filter(|_| self.rows.iter().all(|row| row.heading == heading));
        let mut names: Vec<_> = shared.map(name_of).into_iter().collect();
        // The headings between its parts are not its own.
        let inner = self.anchor().lineage().find(|node| node.parent() == Some(self.container));
        for node in inner.into_iter().chain(self.container.lineage()) {
            let earlier = std::iter::successors(node.previous_sibling(), |node| node.previous_sibling());
            let is_own = |found: &Node| {
                shared.is_some() || heading.is_none_or(|heading| !heading.contains(*found) && !found.contains(heading))
            };
            let mut titles = earlier.take(HEADING_REACH).filter_map(title_in);
            let title = titles.find(|title| !text::is_in_series(title.text())).filter(is_own);
            names.extend(title.map(Node::line).into_iter().chain(node.parent().map(|outer| outer.label.clone())));
            names.retain(|name| !name.is_empty() && !text::is_in_series(name));
            names.dedup();
            if names.len() >= MOST_NAMES || node.role.is_dialog() {
                break;
            }
        }
        names
    }

    /// How the journal and a failure speak of it.
    pub fn title(&self) -> String {
        let first = self.rows.first().map_or_else(|| self.column_names().join(", "), Row::line);
        format!("list of {} from \"{}\"", self.rows.len(), text::clip(&first, 60))
    }

    /// The indexes of the nodes from its first row or header to its last row.
    pub(super) fn span(&self) -> Range<usize> {
        let parts = || self.rows.iter().flat_map(|row| &row.parts);
        let headers = self.skipped.first().map(|row| row.node().index);
        let start = parts().map(|part| part.index).chain(headers).min().unwrap_or(self.container.index);
        start..parts().map(|part| part.index + part.subtree().len()).max().unwrap_or(start + 1)
    }

    /// The blank rows that stand in for rows on their way.
    pub fn placeholders(&self) -> impl Iterator<Item = &Row<'a>> {
        self.blanks.iter().filter(|row| {
            row.position().is_some()
                || row.nodes().any(|node| node.layout.busy)
                || ListPhrase::LoadingRow.is(&row.line())
        })
    }

    /// Whether it says that what it shows is about to be replaced.
    pub fn is_busy(&self) -> bool {
        self.anchor().ancestors().take(6).any(|outer| outer.layout.busy)
    }
}

/// A row that has no box of its own is where its first cell is.
pub(super) fn bounds_of(node: Node) -> Option<Bounds> {
    node.subtree().take(6).find_map(|inner| inner.layout.bounds)
}

/// Whether it shows nothing. Skeletons keep their height with characters that draw nothing.
pub(super) fn is_blank(node: Node) -> bool {
    let has_value = || node.controls().any(|(_, control)| control.value().is_some_and(|value| !value.is_empty()));
    text::is_blank(node.text()) && !has_value()
}

/// The tightest node that holds both.
pub(super) fn common_ancestor<'a>(one: Node<'a>, other: Node<'a>) -> Node<'a> {
    one.ancestors().find(|outer| outer.contains(other)).unwrap_or(one)
}

/// What a row's heading says. A part that has only a label is its own heading.
pub(super) fn name_of(heading: Node) -> String {
    if heading.label.is_empty() { heading.line() } else { heading.label.clone() }
}

/// The heading that this is, or that it is the title bar of. A box with much else in it keeps its heading to itself.
fn title_in(node: Node) -> Option<Node> {
    const LARGEST_BAR: usize = 40;
    let holds_rows = || node.subtree().any(|inner| matches!(inner.role, Role::Row | Role::Article));
    let mut headings =
        node.subtree().take(LARGEST_BAR).filter(|inner| inner.role == Role::Heading && !inner.text().is_empty());
    let heading = headings.next().filter(|_| node.subtree().len() <= LARGEST_BAR && headings.next().is_none())?;
    let prose = node.text_without(|inner| inner == heading || inner.control.is_some());
    let is_card = node.next_sibling().is_some_and(|next| next.looks_like(node) && !node.class.is_empty());
    (node == heading || node.role != Role::Region && !holds_rows() && !is_card && prose.lines().count() <= 2)
        .then_some(heading)
}
