//! Where a field is in a card, which has no headers.

use std::iter::successors;

use jiff::civil::Date;

use crate::dom::labels::{LabelMatch, labelled};
use crate::dom::lines::lines_of;
use crate::dom::values::Shown;
use crate::dom::{Control, Node, Role};
use crate::task::ValueKind;
use crate::text::{self, Measure, Unreadable};

/// The fields that any card has.
pub const TITLE: [&str; 2] = ["title", "name"];
pub const LINK: [&str; 3] = ["link", "url", "href"];
/// Classes of what is drawn inside a title and is no part of it.
const ASIDES: [&str; 6] = ["author", "badge", "byline", "count", "excerpt", "preview"];
/// The likeness at which a link's name counts as a field's.
const NAMES_IT: f64 = 0.5;

/// The part of a card that Jev pointed at: which of the card's nodes of that make it is.
#[derive(Clone, PartialEq)]
pub struct Part {
    tag: String,
    class: String,
    nth: usize,
}

impl Part {
    pub fn of(item: Node, part: Node) -> Self {
        let nth = item
            .subtree()
            .take_while(|node| *node != part)
            .filter(|node| node.tag == part.tag && node.class == part.class)
            .count();
        Self { tag: part.tag.clone(), class: part.class.clone(), nth }
    }

    pub fn find<'a>(&self, item: Node<'a>) -> Option<Shown<'a>> {
        item.subtree().filter(|node| node.tag == self.tag && node.class == self.class).nth(self.nth).map(Shown::of)
    }
}

/// What code finds for a field in one card: beside its label, by its class, or by what it is.
pub fn value<'a>(item: Node<'a>, field: &str, kind: ValueKind, today: Date) -> Option<Shown<'a>> {
    let field = field.replace('_', " ").to_lowercase();
    let readable = |value: &Shown| !value.text.is_empty() && value.value(kind, today) != Err(Unreadable::Missing);
    let by_label = || {
        labelled(item, &field, kind)
            .into_iter()
            .filter(|found| found.strength >= LabelMatch::Loose)
            .map(|found| found.value)
            .find(readable)
    };
    let is_classed =
        |node: &Node| !node.struck && node.class.split_whitespace().any(|class| text::class_names(class, &field));
    let by_class = || {
        item.subtree()
            .skip(1)
            .filter(is_classed)
            .filter(|node| !node.subtree().skip(1).any(|inner| is_classed(&inner)))
            .map(Shown::of)
            .find(readable)
    };
    let line_with = |test: &dyn Fn(&str) -> bool| {
        let labels =
            item.subtree().filter(|node| !node.label.is_empty()).map(|node| Shown { node, text: node.label.clone() });
        lines_of(item).map(|line| Shown::of(line.holder())).chain(labels).find(|line| test(&line.text))
    };
    let measured = |measure: Measure| {
        let line = line_with(&|words| measure.of(words, item.language(), today) != Err(Unreadable::Missing))?;
        match measure.of(&line.text, item.language(), today) {
            Ok(value) if kind == ValueKind::Number => Some(Shown { text: plain_number(value), ..line }),
            _ => Some(line),
        }
    };
    match field.as_str() {
        name if LINK.contains(&name) => title(item)
            .filter(|title| title.value(ValueKind::Url, today).is_ok())
            .or_else(|| Some(Shown::of(item)))
            .and_then(|holder| {
                Some(Shown { text: holder.value(ValueKind::Url, today).ok()?.as_str()?.into(), ..holder })
            }),
        name if TITLE.contains(&name) => by_label().or_else(|| title(item)),
        "price" | "cost" | "fare" => by_label().or_else(|| measured(Measure::Price)).or_else(by_class),
        "rating" | "stars" => measured(Measure::Rating).or_else(by_label).or_else(by_class),
        "duration" => by_label().or_else(by_class).or_else(|| measured(Measure::Duration)),
        "time" => by_label().or_else(by_class).or_else(|| line_with(&|words| text::time(words).is_some())),
        _ if kind == ValueKind::Date => by_label()
            .or_else(by_class)
            .or_else(|| line_with(&|words| text::date(words, item.language(), today) != Err(Unreadable::Missing))),
        _ if kind == ValueKind::Url => by_label().or_else(|| {
            item.controls()
                .find(|(_, control)| text::likeness(&field, &control.name) >= NAMES_IT)
                .map(|(node, _)| Shown::of(node))
        }),
        _ => by_label().or_else(by_class),
    }
}

/// A number written so that it reads back the same in any language: no grouping, and never three decimals.
fn plain_number(value: f64) -> String {
    let text = value.to_string();
    if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { text + "0" } else { text }
}

fn title<'a>(item: Node<'a>) -> Option<Shown<'a>> {
    let worded = || item.subtree().filter(|node| node.text().contains(char::is_alphabetic));
    let is_titled = |node: &Node| node.class.contains("title") || node.class.contains("name");
    let is_plain_link = |node: &Node| node.control().is_some_and(Control::is_link) && !is_action(*node, item);
    let node = worded()
        .find(|node| node.role == Role::Heading)
        .or_else(|| worded().skip(1).find(is_titled))
        .or_else(|| worded().find(is_plain_link))
        .unwrap_or(item);
    let node = if node == item { item } else { bare_title(node) };
    let whole = |node: Node<'a>| {
        (node != item && !node.text().contains('\n')).then(|| Shown::without(node, |part| part.has_class(&ASIDES)))
    };
    let (holder, run) = node.runs().next()?;
    whole(node).or_else(|| whole(holder)).or(Some(Shown { node: holder, text: run.into() }))
}

/// A cell's first line as a title, if it has a link or is a heading. The lines under it are a byline or the like.
pub(super) fn title_line(cell: Node) -> Option<Shown> {
    let first = lines_of(cell).next()?;
    let is_title = |node: Node| node.role == Role::Heading || node.control().is_some_and(Control::is_link);
    let is_titled = |holder: Node| holder.lineage().take_while(|outer| cell.contains(*outer)).any(is_title);
    first
        .pieces()
        .find(|(holder, piece)| is_titled(*holder) && first.text[piece.clone()].contains(char::is_alphabetic))?;
    let title = bare_title(first.holder());
    Some(match title.text().contains('\n') {
        true => first.shown(0..first.text.len()),
        false => Shown::without(title, |part| part.has_class(&ASIDES)),
    })
}

/// The link or the inner title that opens a title's box, if all that follows it there has an element of its own.
fn bare_title(outer: Node) -> Node {
    let is_bare = |inner: &Node| {
        let is_title = inner.has_class(&["title"]) || inner.control().is_some_and(Control::is_link);
        let is_code = inner.text().split_whitespace().all(|word| word.contains(char::is_numeric));
        let mut rest = outer.runs().filter(|(holder, _)| !inner.contains(*holder));
        // "acme / tools" is one name.
        let is_apart = |holder: Node, run: &str| !holder.contains(*inner) && !matches!(run, "/" | "›" | ":");
        is_title
            && !is_code
            && outer.text().starts_with(inner.text())
            && rest.all(|(holder, run)| is_apart(holder, run.trim()) || run.trim_start().starts_with('('))
    };
    outer.subtree().rfind(is_bare).unwrap_or(outer)
}

/// Whether a link acts on its card: it is drawn as a button, or the cards around it have the same one.
fn is_action(link: Node, item: Node) -> bool {
    const NEIGHBOURS: usize = 3;
    let earlier = successors(item.previous_sibling(), |node| node.previous_sibling()).take(NEIGHBOURS);
    let later = successors(item.next_sibling(), |node| node.next_sibling()).take(NEIGHBOURS);
    let others: Vec<_> = earlier.chain(later).filter(|other| other.looks_like(item)).collect();
    let has_it = |other: &Node| other.controls().any(|(twin, _)| twin.text() == link.text());
    link.has_class(&["btn", "button"]) || !others.is_empty() && others.iter().all(has_it)
}
