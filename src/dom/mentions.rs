//! Where a page has some words, and whether they stand there as a name or only as part of other words.

use super::role::Role;
use super::snapshot::{Node, Snapshot};
use crate::text::{self, Named, Wanted};

/// How much of a line on either side of a node can change what the node says.
const REACH_BYTES: usize = 200;
/// A control with more stretches of text than this is a region, and its later ones are not its name.
const MAX_PIECES: usize = 60;
/// A larger node's own text is not searched once a child has the words.
const SMALL_NODE: usize = 50;

/// A node whose text, name or value has the words whole.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub node: Node<'a>,
    /// They are all that it says, and no part of a sentence around it.
    pub exact: bool,
}

/// The tightest nodes that name what these words do. "Not paid" does not mention "Paid", nor "INV-1-B" "INV-1".
pub fn mentions<'a>(snapshot: &'a Snapshot, words: &str) -> Vec<Mention<'a>> {
    let (wanted, holds) = (Wanted::new(words), |text: &str| text::contains_words(text, words));
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(snapshot.nodes().next().filter(|root| holds(root.text())));
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children().filter(|child| holds(child.text())));
        let own = || node.runs().filter(move |(holder, _)| *holder == node).map(|(_, run)| run);
        if pending.len() == before || node.subtree().len() <= SMALL_NODE && own().any(holds) {
            let is_line = |run: &str| wanted.is_same(run) && node.text().lines().any(|line| line == run);
            let exact = (wanted.is_same(node.text()) || own().any(is_line)) && !is_in_sentence(node);
            // Neighbouring elements may be kept apart by a margin alone, and then their texts run together.
            if exact || text::is_named_in(&wanted, with_its_line(node), node.language()) {
                found.push(Mention { node, exact });
            }
        }
    }
    for node in snapshot.nodes() {
        let shown = node.control().filter(|control| control.kind() != "password").and_then(|control| control.value());
        let name = shown.unwrap_or(&node.element().label);
        if !name.is_empty() && holds(name) && text::is_named_in(&wanted, name, node.language()) {
            found.push(Mention { node, exact: wanted.is_same(name) });
        }
    }
    found
}

/// A node's text, with the words before and after it on its line.
pub fn with_its_line<'a>(node: Node<'a>) -> &'a str {
    let (text, own) = (node.snapshot.text(), node.text());
    let start = own.as_ptr().addr() - text.as_ptr().addr();
    let end = start + own.len();
    let before = &text[text.floor_char_boundary(start.saturating_sub(REACH_BYTES))..start];
    let after = &text[end..text.floor_char_boundary(end + REACH_BYTES)];
    let [ahead, behind] = [before.rsplit('\n').next(), after.split('\n').next()].map(|part| part.map_or(0, str::len));
    &text[start - ahead..end + behind]
}

/// Whether an inline node's words go on outside it, as in "Press <b>Export</b> to begin" or a match that is
/// highlighted. After a label's colon, or beside other things of its own kind, it stands alone.
fn is_in_sentence(node: Node) -> bool {
    let (line, own) = (with_its_line(node), node.text());
    let at = own.as_ptr().addr() - line.as_ptr().addr();
    let (before, after) = (&line[..at], &line[at + own.len()..]);
    let touches = |edge: Option<char>| edge.is_some_and(|mark| "-._@".contains(mark));
    if touches(before.chars().next_back())
        || touches(after.chars().next()) && after[1..].starts_with(char::is_alphanumeric)
    {
        return true;
    }
    let goes_on =
        before.trim_end().ends_with(char::is_alphanumeric) || after.trim_start().starts_with(char::is_alphanumeric);
    let Some(outer) = node.ancestors().find(|outer| outer.text() != own).filter(|_| goes_on) else { return false };
    let is_bare = |(holder, run): (Node, &str)| holder == outer && run.contains(char::is_alphabetic);
    let is_emphasis = matches!(node.tag.as_str(), "b" | "strong" | "em" | "i" | "mark" | "u")
        || ["highlight", "match"].iter().any(|word| node.class.to_lowercase().contains(word));
    is_emphasis || outer.runs().take(MAX_PIECES).any(is_bare) || [before, after].into_iter().any(text::only_modifies)
}

/// Whether one part of a larger thing is the wanted name, as a card's title or a mail's sender is, and the other
/// parts are about it. In "Delete" above "all", or "Save" above "as draft", they are the rest of the name.
pub fn has_piece(node: Node, wanted: &Wanted, named: Named) -> bool {
    let lines: Vec<_> = node.text().lines().take(MAX_PIECES).collect();
    let continues =
        |rest: &str| text::only_modifies(rest) || named == Named::Action && rest.starts_with(char::is_lowercase);
    let is_line = |at: usize| {
        wanted.difference(lines[at], named).is_sure()
            && !lines.get(at + 1).is_some_and(|next| continues(next))
            && !(at > 0 && text::only_modifies(lines[at - 1]))
    };
    let runs: Vec<_> = node.runs().take(MAX_PIECES).collect();
    let is_run = |at: usize| {
        let (holder, run) = runs[at];
        let line = lines.iter().find(|line| line.as_ptr() == run.as_ptr());
        let rest = line.and_then(|line| line.strip_prefix(run)).map(str::trim);
        let next = runs.get(at + 1).filter(|(other, _)| *other != holder);
        let is_badge = next.is_some_and(|(_, next)| {
            next.len() <= 3 && next.trim_end_matches('+').parse::<u16>().is_ok() && rest == Some(next)
        });
        let is_apart = next.is_some_and(|(other, next)| {
            // A hint is set in its own element, after a title or in small print.
            let is_hint = other.tag == "small"
                || !holder.contains(*other) && !is_in_sentence(holder) && !holder.looks_like(*other);
            is_hint && next.starts_with(|letter: char| letter.is_uppercase() || letter.is_numeric()) && !continues(next)
        });
        wanted.is_same(run)
            && rest.is_some_and(|rest| !rest.is_empty())
            && (is_badge && !run.contains(char::is_numeric) || is_apart)
    };
    // A count that is drawn at the right often comes first in the markup.
    let follows_badge = matches!(runs[..], [(badge, count), (holder, name)] if badge != holder && badge.has_class(&["badge", "count", "counter", "label"]) && count.parse::<u16>().is_ok() && wanted.is_same(name));
    lines.len() > 1 && (0..lines.len()).any(is_line) || (0..runs.len()).any(is_run) || follows_badge
}

/// Whether it titles the page or tells of something, so that pressing it would do nothing.
pub fn only_informs(node: Node) -> bool {
    let informs = |outer: Node| {
        outer.tag == "h1" || matches!(outer.role, Role::Alert | Role::Status | Role::Tooltip | Role::Caption)
    };
    node.lineage().take(2).any(informs) && node.lineage().all(|outer| outer.control.is_none())
}
