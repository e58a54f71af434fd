//! What the items of a list say, and what opens one.

use super::control::{Control, NameSource};
use super::lists::List;
use super::matching;
use super::role::Role;
use super::snapshot::Node;
use super::tables::cells_of;
use crate::text::{self, Phrase};

/// An item's lines and the names of its pictures, without what is struck through.
pub fn words_of(item: Node) -> String {
    let labels = item.subtree().filter_map(|part| match part.control() {
        Some(control) if part.text().is_empty() => Some(control.name.as_str()),
        _ => Some(part.element().label.as_str()).filter(|label| !label.is_empty()),
    });
    std::iter::once(item.text_without(|part| part.struck).as_str()).chain(labels).collect::<Vec<_>>().join("\n")
}

/// In a table, a figure's meaning is in the name of its column.
pub fn figures_of(list: &List, item: Node, words: &str) -> String {
    let column = list
        .columns()
        .iter()
        .position(|name| text::content_words(name).iter().any(|word| text::content_words(words).contains(word)));
    match column.and_then(|column| Some((list.columns().swap_remove(column), cells_of(item).nth(column)?))) {
        Some((name, cell)) => format!("{name}: {}", cell.text_without(|part| part.struck)),
        None => words_of(item),
    }
}

/// What opens or chooses an item.
pub fn opener(item: Node) -> Node {
    let first = |test: fn(&Control) -> bool| {
        item.controls().find(|(_, control)| !control.disabled && test(control)).map(|(node, _)| node)
    };
    let own = item.control.is_some().then_some(item);
    own.or_else(|| first(|control| control.role == Role::Radio))
        .or_else(|| first(|control| Phrase::OpensItem.within(&control.name).is_some()))
        .or_else(|| first(|control| control.is_link() && control.from != NameSource::Icon && !control.name.is_empty()))
        .or_else(|| first(|control| control.field.is_none()))
        .unwrap_or(item)
}

/// With no model: the items that show a word which narrows the kind, as "car" does in "the car options".
pub fn of_named_kind<'s>(list: &List, from: &str, mut items: Vec<Node<'s>>) -> Vec<Node<'s>> {
    let page = text::content_words(&format!("{} {}", list.container.snapshot.title, list.names().join(" ")));
    let mut modifiers = text::content_words(from);
    modifiers.truncate(
        text::words(from)
            .iter()
            .filter(|word| !matches!(word.as_str(), "the" | "a" | "an" | "all"))
            .count()
            .saturating_sub(1),
    );
    for word in modifiers.iter().filter(|word| !page.contains(word)) {
        matching::prefer(&mut items, |item| text::content_words(&words_of(*item)).contains(word));
    }
    items
}
