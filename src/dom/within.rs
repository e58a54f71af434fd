//! A target's `in`: which candidates are in the row, card or section that some words name.

use std::ops::Range;

use super::lists::flat_row;
use super::mentions::{Mention, mentions, with_its_line};
use super::role::Role;
use super::scopes::{as_heading, is_item, is_peripheral, is_section, own_words};
use super::snapshot::{Node, Snapshot};
use super::tables::{column, row_parts};
use crate::text::{self, Phrase, Wanted};

/// How far above its words a heading, a chip or a cell's row may be.
const WRAPPERS: usize = 4;
/// A chip is a few words and a cross.
const CHIP_NODES: usize = 6;
/// Anything larger is a column of the page's layout, though it may look like its neighbour.
const MAX_CARD_NODES: usize = 120;

/// The part of the page that one mention names.
struct Scope<'a> {
    mention: Mention<'a>,
    /// The tightest node around the mention and a candidate.
    holder: Node<'a>,
    range: Range<usize>,
}

/// Those of `candidates` (in page order) that share their tightest section, row or card with these words.
pub fn within<'a>(snapshot: &'a Snapshot, words: &str, candidates: &[Node<'a>]) -> Vec<Node<'a>> {
    let wanted = Wanted::new(words);
    let is_under = |node: &&Node| column(**node).is_some_and(|name| wanted.is_same(name.text()));
    let in_column: Vec<_> = candidates.iter().filter(is_under).copied().collect();
    if !in_column.is_empty() {
        return in_column;
    }
    let mentions = mentions(snapshot, words);
    let (scopes, idle): (Vec<_>, Vec<_>) =
        mentions.iter().map(|mention| (*mention, scope(*mention, candidates))).partition(|(_, scope)| scope.is_some());
    let idle: Vec<_> = idle.into_iter().map(|(mention, _)| mention).filter(|mention| mention.exact).collect();
    let mut scopes: Vec<_> = scopes.into_iter().filter_map(|(_, scope)| scope).collect();
    scopes.retain(|scope| {
        !text::is_longer_name(scope.mention.node.text(), words)
            && !echoes_query(scope, words)
            && !refers_to_another_row(scope, &wanted, &idle)
    });
    scopes.sort_by_key(|scope| (scope.range.start, std::cmp::Reverse(scope.range.end), !scope.mention.exact));
    let owns = |scope: &Scope, candidate: &Node| owns(scope, *candidate, &wanted);
    scopes.retain(|scope| inside(candidates, &scope.range).iter().any(|candidate| owns(scope, candidate)));
    scopes.dedup_by(|later, earlier| later.range == earlier.range);
    // Sorted so, a scope that holds another is directly followed by one that it holds.
    let holds_next = |at: usize| scopes.get(at + 1).is_some_and(|next| next.range.start < scopes[at].range.end);
    let mut tightest: Vec<_> = (0..scopes.len()).filter(|at| !holds_next(*at)).map(|at| &scopes[at]).collect();
    if tightest.iter().any(|scope| scope.mention.exact) {
        tightest.retain(|scope| scope.mention.exact);
    }
    let owned = |scope: &Scope| {
        inside(candidates, &scope.range).iter().filter(|node| owns(scope, node)).copied().collect::<Vec<_>>()
    };
    tightest.into_iter().flat_map(owned).collect()
}

fn inside<'c, 'a>(candidates: &'c [Node<'a>], range: &Range<usize>) -> &'c [Node<'a>] {
    let [first, last] = [range.start, range.end].map(|at| candidates.partition_point(|node| node.index < at));
    &candidates[first..last]
}

/// What a heading governs: its later siblings, up to the next heading of its rank or a higher one.
fn governed(subject: Node, heading: Node) -> Range<usize> {
    let ends = |later: &Node| as_heading(*later).is_some_and(|next| next.tag <= heading.tag);
    let end = std::iter::successors(subject.next_sibling(), |node| node.next_sibling()).find(ends);
    subject.index..end.map(|node| node.index).or(subject.parent().map(|parent| parent.end)).unwrap_or(subject.end)
}

fn scope<'a>(mention: Mention<'a>, candidates: &[Node<'a>]) -> Option<Scope<'a>> {
    let has_any = |range: &Range<usize>| !inside(candidates, range).is_empty();
    let heading = mention.node.lineage().take(WRAPPERS).find(|node| node.role == Role::Heading);
    for node in mention.node.lineage() {
        if let Some(part) = row_parts(node).into_iter().find(|part| has_any(&(part.index..part.end))) {
            return Some(Scope { mention, holder: part, range: part.index..part.end });
        }
        if let Some(range) = flat_row(node).filter(has_any) {
            return Some(Scope { mention, holder: node.parent()?, range });
        }
        if let Some(heading) = heading.filter(|heading| as_heading(node) == Some(*heading) && !is_section(node)) {
            let range = governed(node, heading);
            if has_any(&range) {
                return Some(Scope { mention, holder: node.parent()?, range });
            }
            if node.parent().is_some_and(|parent| range.end < parent.end) {
                return None;
            }
        }
        if titles_group(node) {
            let end =
                std::iter::successors(node.next_sibling(), |item| item.next_sibling()).find(|item| titles_group(*item));
            let holder = node.parent()?;
            let range = node.index..end.map_or(holder.end, |next| next.index);
            return has_any(&range).then_some(Scope { mention, holder, range });
        }
        // Words in one row say nothing about the buttons of another, or of the toolbar above them all.
        let siblings = || node.parent().into_iter().flat_map(Node::children);
        let rivals = || siblings().any(|other| node.looks_like(other) && has_any(&(other.index..other.end)));
        let titles_table = node.role == Role::Row && node.children().all(|cell| cell.tag == "th");
        let is_record = || node.role == Role::Row && column(mention.node).is_some() && !node.ancestors().any(is_whole);
        if is_section(node) || is_item(node) && !titles_table && (rivals() || is_record()) {
            return None;
        }
    }
    None
}

/// Whether an item of a menu is the title of those after it.
fn titles_group(item: Node) -> bool {
    item.role == Role::ListItem && item.has_class(&["heading", "header", "title"]) && item.controls().next().is_none()
}

/// Whether all that is in it is about one thing, as in a card or a dialog.
fn is_whole(node: Node) -> bool {
    node.in_front || node.role.is_dialog() || is_item(node) && node.subtree().len() <= MAX_CARD_NODES
}

/// Whether the mention is the text of a search box, a filter's chip, or a line like "Results for…".
fn echoes_query(Scope { mention, holder, .. }: &Scope, words: &str) -> bool {
    let node = mention.node;
    let is_search = |text: &str| Phrase::SearchBox.within(text).or(Phrase::QueryEcho.within(text)).is_some();
    if is_search(words) || matches!(holder.role, Role::Row | Role::ListItem | Role::Article) {
        return false;
    }
    if let Some(control) = node.control().filter(|control| control.field.is_some()) {
        return control.role == Role::SearchBox || control.names().any(is_search) || !is_whole(*holder);
    }
    let is_chip = |outer: Node| {
        let class = outer.class.to_lowercase();
        let has_cross = outer.text().ends_with(['×', '✕', '✖'])
            || outer.controls().any(|(_, control)| Phrase::Close.is(&control.name));
        outer.subtree().len() <= CHIP_NODES && (has_cross || ["chip", "filter"].iter().any(|word| class.contains(word)))
    };
    let mut around = node.lineage().take(WRAPPERS).take_while(|outer| outer != holder);
    Phrase::QueryEcho.within(with_its_line(node)).is_some() && node.text().lines().count() <= 1
        || !is_whole(*holder) && !is_title(node) && around.any(is_chip)
}

fn is_title(node: Node) -> bool {
    node.lineage().take(WRAPPERS).any(|outer| {
        matches!(outer.role, Role::Heading | Role::Caption | Role::ColumnHeader | Role::RowHeader)
            || matches!(outer.tag.as_str(), "legend" | "caption" | "summary" | "label" | "dt" | "th")
            || ["title", "head"].iter().any(|word| outer.class.contains(word))
    })
}

/// Whether a row only speaks of the wanted one, as "Replaces 1001" does. `idle` are exact mentions with no candidate.
fn refers_to_another_row(Scope { mention, holder, .. }: &Scope, wanted: &Wanted, idle: &[Mention]) -> bool {
    if !is_item(*holder) {
        return false;
    }
    let place = |row: Node, node: Node| row.children().position(|cell| cell.contains(node));
    let is_better = |other: &Mention| {
        let row = other.node.lineage().find(|outer| outer.parent() == holder.parent() && outer.looks_like(*holder));
        row.is_some_and(|row| !mention.exact || place(row, other.node) < place(*holder, mention.node))
    };
    let earlier = holder.runs().take_while(|(node, _)| node.index < mention.node.index);
    idle.iter().any(is_better) || !mention.exact && earlier.take(CHIP_NODES).any(|(_, run)| wanted.has_rival_in(run))
}

/// A candidate in a row of its own belongs to words outside that row only if they title it.
fn owns(Scope { mention, holder, .. }: &Scope, candidate: Node, wanted: &Wanted) -> bool {
    let between: Vec<_> =
        candidate.ancestors().take_while(|outer| holder.contains(*outer) && !outer.contains(mention.node)).collect();
    let Some(outermost) = between.last() else { return true };
    // A radio and its label are no row.
    let says_more = |row: Node| !own_words(row).is_empty() && !text::contains_words(&candidate.name(), &own_words(row));
    let row = between.iter().find(|outer| is_item(**outer) && says_more(**outer));
    let is_labelled = mention.node == *holder;
    // A line of its own above the rows is their title, whatever its tag.
    let is_loose = |outer: Node| outer.control.is_none() && outer.role != Role::ListItem && !is_peripheral(outer);
    let leads = mention.exact
        && (holder.runs().next().is_some_and(|(first, _)| mention.node.contains(first))
            || mention.node.index < candidate.index
                && mention.node.lineage().take_while(|outer| outer != holder).all(is_loose));
    !wanted.has_rival_in(&own_words(*row.unwrap_or(outermost)))
        && (row.is_none() || is_whole(*holder) || is_labelled || leads || is_title(mention.node))
}
