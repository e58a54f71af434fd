//! The sections, dialogs, rows and cards around a node.

use std::ops::Range;

use super::screen::{Node, Screen};
use crate::text::{self, Fit};

const MAX_GROUPS: usize = 3;
const MAX_GROUP_CHARS: usize = 80;
/// How far back among its siblings a node's heading is looked for.
const MAX_HEADING_DISTANCE: usize = 30;

impl<'a> Node<'a> {
    /// Whether the page says that this is a whole of its own.
    pub fn is_section(self) -> bool {
        matches!(
            self.role.as_str(),
            "region" | "form" | "search" | "dialog" | "alertdialog" | "group" | "radiogroup" | "article" | "tabpanel"
        )
    }

    /// Whether this is a row or a card: one of several of a make, with more than one part.
    pub fn is_item(self) -> bool {
        if matches!(self.role.as_str(), "row" | "listitem" | "article") {
            return true;
        }
        let lead = |node: Node<'a>| node.children().next().map(Node::make);
        let is_twin =
            |other: Node<'a>| self.looks_like(other) && (lead(self) == lead(other) || !self.make().1.is_empty());
        let is_cell = matches!(self.role.as_str(), "cell" | "gridcell" | "columnheader" | "rowheader");
        self.block
            && !is_cell
            && self.subtree().len() > 1
            && [self.previous_sibling(), self.next_sibling()].into_iter().flatten().any(is_twin)
    }

    /// Whether it is in the site's header, footer, navigation or a sidebar.
    pub fn is_peripheral(self) -> bool {
        let mut landmarks = self.lineage().filter_map(|outer| match outer.role.as_str() {
            "navigation" | "complementary" | "menubar" => Some(true),
            "banner" | "contentinfo" => {
                Some(!outer.ancestors().any(|outer| outer.is_section() || outer.role == "main"))
            }
            "main" | "dialog" => Some(false),
            _ => None,
        });
        landmarks.next().unwrap_or(false)
    }

    /// The heading that this node comes under among its siblings.
    pub fn heading_before(self) -> Option<Node<'a>> {
        let earlier = std::iter::successors(self.previous_sibling(), |node| node.previous_sibling());
        earlier
            .take(MAX_HEADING_DISTANCE)
            .filter(|node| !node.is_section() && !node.is_item())
            .find_map(Node::as_heading)
    }

    /// The heading that this is, or that it is a thin wrapper of.
    fn as_heading(self) -> Option<Node<'a>> {
        let is_thin = self.subtree().len() <= 8 && self.controls().all(|(_, control)| control.field.is_none());
        self.subtree().take(if is_thin { 4 } else { 1 }).find(|node| node.role == "heading" && !node.text().is_empty())
    }

    /// A row's or a card's own words, without those of its buttons.
    pub fn own_words(self) -> String {
        let words =
            self.text_without(|part| part.control().is_some_and(|control| !control.is_link() && !control.implicit));
        words.split_whitespace().take(40).collect::<Vec<_>>().join(" ")
    }

    /// The names of the groups around it, innermost first.
    pub fn groups(self) -> Vec<String> {
        let (mut names, own) = (Vec::<String>::new(), self.name());
        for (inner, outer) in self.lineage().zip(self.ancestors()) {
            let small = outer.subtree().len() <= 120;
            let row = (small && outer.label.is_empty() && outer.role != "group" && outer.is_item())
                .then(|| outer.own_words());
            let heading = row.is_none().then(|| inner.heading_before().map(Node::line)).flatten();
            // Where a row has one such control, its column says nothing.
            let has_twin = || outer.controls().take(30).any(|(other, control)| other != self && control.name == own);
            let column = (outer.role == "row" && has_twin()).then(|| inner.column().map(Node::line)).flatten();
            for name in [heading, row, column, Some(outer.label.clone())].into_iter().flatten() {
                let name = text::clip(&name, MAX_GROUP_CHARS);
                if !name.is_empty() && name != own && !names.contains(&name) {
                    names.push(name);
                }
            }
            if names.len() >= MAX_GROUPS || outer.role.ends_with("dialog") {
                break;
            }
        }
        names.truncate(MAX_GROUPS);
        names
    }

    pub fn context(self) -> String {
        self.groups().join(" · ")
    }

    /// What a heading governs: its later siblings, up to the next heading of its rank or a higher one.
    fn governed(self, heading: Node) -> Range<usize> {
        let ends = |later: &Node| later.as_heading().is_some_and(|next| next.tag <= heading.tag);
        let end = std::iter::successors(self.next_sibling(), |node| node.next_sibling()).find(ends);
        self.index..end.map(|node| node.index).or(self.parent().map(|parent| parent.end)).unwrap_or(self.end)
    }
}

impl Screen {
    /// The tightest nodes whose text or name holds these whole words, and whether it is just those words.
    pub fn mentions(&self, words: &str) -> Vec<(Node<'_>, bool)> {
        let holds = |text: &str| text::contains_words(text, words);
        let is_all = |text: &str| text::fit(words, text).is_some_and(|fit| fit > Fit::Part);
        let mut found = Vec::new();
        let mut pending = Vec::from_iter(self.nodes().next().filter(|root| holds(root.text())));
        while let Some(node) = pending.pop() {
            let before = pending.len();
            pending.extend(node.children().filter(|child| holds(child.text())));
            let own = || node.runs().filter(move |(holder, _)| *holder == node).map(|(_, run)| run);
            if pending.len() == before || node.subtree().len() <= 50 && own().any(holds) {
                found.push((node, is_all(node.text()) || own().any(is_all)));
            }
        }
        for node in self.nodes() {
            let shown =
                node.control().filter(|control| control.kind() != "password").and_then(|control| control.value());
            let name = shown.unwrap_or(&node.element().label);
            if !name.is_empty() && holds(name) {
                found.push((node, is_all(name)));
            }
        }
        found
    }

    /// Those of `candidates` (in page order) that share their tightest section, row or card with these words.
    pub fn within<'a>(&'a self, words: &str, candidates: &[Node<'a>]) -> Vec<Node<'a>> {
        let is_under = |node: &&Node| node.column().is_some_and(|name| text::fit(words, name.text()) > Some(Fit::Part));
        let in_column: Vec<_> = candidates.iter().filter(is_under).copied().collect();
        if !in_column.is_empty() {
            return in_column;
        }
        let inside = |scope: &Range<usize>| {
            let [first, last] = [scope.start, scope.end].map(|at| candidates.partition_point(|node| node.index < at));
            &candidates[first..last]
        };
        let scope_of = |mention: Node| {
            let heading = mention.lineage().take(4).find(|node| node.role == "heading");
            for node in mention.lineage() {
                if !inside(&(node.index..node.end)).is_empty() {
                    return Some(node.index..node.end);
                }
                if let Some(heading) =
                    heading.filter(|heading| node.as_heading() == Some(*heading) && !node.is_section())
                {
                    let governed = node.governed(heading);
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
                let titles_table = node.role == "row" && node.children().all(|cell| cell.tag == "th");
                if node.is_section() || node.is_item() && !titles_table && rivals() {
                    return None;
                }
            }
            None
        };
        let mut scopes: Vec<_> =
            self.mentions(words).into_iter().filter_map(|(node, exact)| Some((scope_of(node)?, exact))).collect();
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
}
