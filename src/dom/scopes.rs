//! The sections, dialogs, rows and cards around a node.

use super::role::Role;
use super::snapshot::Node;
use super::tables::column;
use crate::text;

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
pub(super) fn as_heading<'a>(subject: Node<'a>) -> Option<Node<'a>> {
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
