//! The sections, dialogs, rows and cards around a node.

use std::ops::Range;

use super::role::Role;
use super::snapshot::{Node, Snapshot};
use super::tables::column;
use crate::text::{self, Fit};

const MAX_GROUPS: usize = 3;
const MAX_GROUP_CHARS: usize = 80;
/// How far back among its siblings a node's heading is looked for.
const MAX_HEADING_DISTANCE: usize = 30;

/// Whether the page says that this is a whole of its own.
pub fn is_section(node: Node) -> bool {
    matches!(
        node.role,
        Role::Region
            | Role::Form
            | Role::Search
            | Role::Dialog
            | Role::AlertDialog
            | Role::Group
            | Role::RadioGroup
            | Role::Article
            | Role::TabPanel
    )
}

/// Whether this is a row or a card: one of several of a make, with more than one part.
pub fn is_item<'a>(subject: Node<'a>) -> bool {
    if matches!(subject.role, Role::Row | Role::ListItem | Role::Article) {
        return true;
    }
    let lead = |node: Node<'a>| node.children().next().map(Node::make);
    let is_twin =
        |other: Node<'a>| subject.looks_like(other) && (lead(subject) == lead(other) || !subject.make().1.is_empty());
    let is_cell = matches!(subject.role, Role::Cell | Role::GridCell | Role::ColumnHeader | Role::RowHeader);
    subject.block
        && !is_cell
        && subject.subtree().len() > 1
        && [subject.previous_sibling(), subject.next_sibling()].into_iter().flatten().any(is_twin)
}

/// Whether it is in the site's header, footer, navigation or a sidebar.
pub fn is_peripheral(node: Node) -> bool {
    let mut landmarks = node.lineage().filter_map(|outer| match outer.role {
        Role::Navigation | Role::Complementary | Role::MenuBar => Some(true),
        Role::Banner | Role::ContentInfo => {
            Some(!outer.ancestors().any(|outer| is_section(outer) || outer.role == Role::Main))
        }
        Role::Main | Role::Dialog => Some(false),
        _ => None,
    });
    landmarks.next().unwrap_or(false)
}

/// The heading that this node comes under among its siblings.
pub fn heading_before<'a>(subject: Node<'a>) -> Option<Node<'a>> {
    let earlier = std::iter::successors(subject.previous_sibling(), |node| node.previous_sibling());
    earlier.take(MAX_HEADING_DISTANCE).filter(|node| !is_section(*node) && !is_item(*node)).find_map(as_heading)
}

/// The heading that this is, or that it is a thin wrapper of.
fn as_heading<'a>(subject: Node<'a>) -> Option<Node<'a>> {
    let is_thin = subject.subtree().len() <= 8 && subject.controls().all(|(_, control)| control.field.is_none());
    subject
        .subtree()
        .take(if is_thin { 4 } else { 1 })
        .find(|node| node.role == Role::Heading && !node.text().is_empty())
}

/// A row's or a card's own words, without those of its buttons.
pub fn own_words(node: Node) -> String {
    let words = node.text_without(|part| part.control().is_some_and(|control| !control.is_link() && !control.implicit));
    words.split_whitespace().take(40).collect::<Vec<_>>().join(" ")
}

/// The names of the groups around it, innermost first.
pub fn groups(node: Node) -> Vec<String> {
    let (mut names, own) = (Vec::<String>::new(), node.name());
    for (inner, outer) in node.lineage().zip(node.ancestors()) {
        let small = outer.subtree().len() <= 120;
        let row =
            (small && outer.label.is_empty() && outer.role != Role::Group && is_item(outer)).then(|| own_words(outer));
        let heading = row.is_none().then(|| heading_before(inner).map(Node::line)).flatten();
        // Where a row has one such control, its column says nothing.
        let has_twin = || outer.controls().take(30).any(|(other, control)| other != node && control.name == own);
        let column = (outer.role == Role::Row && has_twin()).then(|| column(inner).map(Node::line)).flatten();
        for name in [heading, row, column, Some(outer.label.clone())].into_iter().flatten() {
            let name = text::clip(&name, MAX_GROUP_CHARS);
            if !name.is_empty() && name != own && !names.contains(&name) {
                names.push(name);
            }
        }
        if names.len() >= MAX_GROUPS || outer.role.is_dialog() {
            break;
        }
    }
    names.truncate(MAX_GROUPS);
    names
}

pub fn context(node: Node) -> String {
    groups(node).join(" · ")
}

/// What a heading governs: its later siblings, up to the next heading of its rank or a higher one.
fn governed(subject: Node, heading: Node) -> Range<usize> {
    let ends = |later: &Node| as_heading(*later).is_some_and(|next| next.tag <= heading.tag);
    let end = std::iter::successors(subject.next_sibling(), |node| node.next_sibling()).find(ends);
    subject.index..end.map(|node| node.index).or(subject.parent().map(|parent| parent.end)).unwrap_or(subject.end)
}

/// The tightest nodes whose text or name holds these whole words, and whether it is just those words.
pub fn mentions<'a>(snapshot: &'a Snapshot, words: &str) -> Vec<(Node<'a>, bool)> {
    let holds = |text: &str| text::contains_words(text, words);
    let is_all = |text: &str| text::fit(words, text).is_some_and(|fit| fit > Fit::Part);
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(snapshot.nodes().next().filter(|root| holds(root.text())));
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children().filter(|child| holds(child.text())));
        let own = || node.runs().filter(move |(holder, _)| *holder == node).map(|(_, run)| run);
        if pending.len() == before || node.subtree().len() <= 50 && own().any(holds) {
            found.push((node, is_all(node.text()) || own().any(is_all)));
        }
    }
    for node in snapshot.nodes() {
        let shown = node.control().filter(|control| control.kind() != "password").and_then(|control| control.value());
        let name = shown.unwrap_or(&node.element().label);
        if !name.is_empty() && holds(name) {
            found.push((node, is_all(name)));
        }
    }
    found
}

/// Those of `candidates` (in page order) that share their tightest section, row or card with these words.
pub fn within<'a>(snapshot: &'a Snapshot, words: &str, candidates: &[Node<'a>]) -> Vec<Node<'a>> {
    let is_under = |node: &&Node| column(**node).is_some_and(|name| text::fit(words, name.text()) > Some(Fit::Part));
    let in_column: Vec<_> = candidates.iter().filter(is_under).copied().collect();
    if !in_column.is_empty() {
        return in_column;
    }
    let inside = |scope: &Range<usize>| {
        let [first, last] = [scope.start, scope.end].map(|at| candidates.partition_point(|node| node.index < at));
        &candidates[first..last]
    };
    let scope_of = |mention: Node| {
        let heading = mention.lineage().take(4).find(|node| node.role == Role::Heading);
        for node in mention.lineage() {
            if !inside(&(node.index..node.end)).is_empty() {
                return Some(node.index..node.end);
            }
            if let Some(heading) = heading.filter(|heading| as_heading(node) == Some(*heading) && !is_section(node)) {
                let governed = governed(node, heading);
                if !inside(&governed).is_empty() {
                    return Some(governed);
                }
                if node.parent().is_some_and(|parent| governed.end < parent.end) {
                    return None;
                }
            }
            // Words in one row say nothing about the buttons of another.
            let siblings = || node.parent().into_iter().flat_map(Node::children);
            let rivals =
                || siblings().any(|other| node.looks_like(other) && !inside(&(other.index..other.end)).is_empty());
            let titles_table = node.role == Role::Row && node.children().all(|cell| cell.tag == "th");
            if is_section(node) || is_item(node) && !titles_table && rivals() {
                return None;
            }
        }
        None
    };
    let mut scopes: Vec<_> =
        mentions(snapshot, words).into_iter().filter_map(|(node, exact)| Some((scope_of(node)?, exact))).collect();
    scopes.sort_by_key(|(scope, exact)| (scope.start, std::cmp::Reverse(scope.end), !exact));
    scopes.dedup_by(|later, earlier| later.0 == earlier.0);
    // Sorted so, a scope that holds another is directly followed by one that it holds.
    let holds_next = |at: usize| scopes.get(at + 1).is_some_and(|(next, _)| next.start < scopes[at].0.end);
    let tightest: Vec<_> = (0..scopes.len()).filter(|at| !holds_next(*at)).map(|at| &scopes[at]).collect();
    let any_exact = tightest.iter().any(|(_, exact)| *exact);
    tightest
        .into_iter()
        .filter(|(_, exact)| *exact || !any_exact)
        .flat_map(|(scope, _)| inside(scope))
        .copied()
        .collect()
}

/// A control's own form, dialog or section, or failing those the page.
pub fn scope_of(node: Node) -> Node {
    let form = node.control().and_then(|control| control.form);
    let own_form = node.snapshot.nodes().find(|other| Some(other.id) == form && other.document() == node.document());
    let bounds = |outer: &Node| {
        outer.in_front
            || is_section(*outer)
            || outer.role == Role::Main
            || matches!(outer.role, Role::Row | Role::ListItem)
    };
    own_form.or_else(|| node.ancestors().find(bounds)).or_else(|| node.ancestors().last()).unwrap_or(node)
}
