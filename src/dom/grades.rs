//! How surely a control bears a name.

use super::control::{Control, NameSource};
use super::mentions::has_piece;
use super::role::Role;
use super::scopes::{heading_before, is_item};
use super::snapshot::Node;
use crate::text::{self, Difference, Fit, Named, Phrase, Wanted};

/// How far around a control its row or card, or its label, is looked for.
const NEAR_LEVELS: usize = 5;

/// How well a node answers to a name, worst first. Each is sure: a name with unknown words has no grade.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// Plain text that holds the words, for a step that only points at it or that gave its role.
    InText,
    /// Plain text that is the words.
    Text,
    /// Its icon commonly stands for the words.
    Drawn,
    /// The words beside a field add only harmless ones.
    NearPart,
    /// Its name adds only harmless words.
    Part,
    /// A control with a longer name, one piece of whose text is the words.
    Piece,
    /// The words name its kind, or stand beside or above it.
    Near,
    /// One of its other names, such as a placeholder or an icon.
    Alias,
    Loose,
    Exact,
}

impl Grade {
    /// Whether the caller named the control word for word.
    pub fn is_literal(self) -> bool {
        self >= Self::Alias
    }

    /// Why such a match is sure, for the journal.
    pub fn evidence(self) -> &'static str {
        match self {
            Self::Exact | Self::Loose | Self::Alias => "it has that name",
            Self::Near => "the words name its kind or stand beside it",
            Self::Piece => "one part of it has that name",
            Self::Part | Self::NearPart => "its name adds only harmless words",
            Self::Drawn => "its icon stands for that",
            Self::Text | Self::InText => "it has that text",
        }
    }
}

/// What sort of name a control has.
pub fn named(node: Node, control: &Control) -> Named {
    match control.role {
        _ if control.field.is_some() => Named::Field,
        Role::Checkbox | Role::Switch | Role::MenuItemCheckbox => Named::Toggle,
        Role::Radio | Role::Option | Role::MenuItemRadio => Named::Option,
        Role::Link | Role::Tab | Role::TreeItem => Named::Link,
        _ if control.implicit && (is_item(node) || node.role == Role::Heading) => Named::Link,
        _ => Named::Action,
    }
}

/// The grade that a control's names earn. `within` is the target's `in`, which a name may repeat.
pub fn grade(node: Node, control: &Control, wanted: &Wanted, named: Named, within: &str) -> Option<Grade> {
    let difference = |name: &str, named: Named| {
        // Most names share no word with the wanted ones, and that is far quicker to tell.
        text::fit(wanted.words, name)?;
        Some(wanted.difference_about(name, named, &subject(node, control, named, within)))
    };
    let sort =
        |name: &str, is_icon: bool| if is_icon && !name.contains(char::is_uppercase) { Named::Icon } else { named };
    let own = difference(&control.name, sort(&control.name, control.from == NameSource::Icon));
    // What a button shows outranks a label that its script has left behind.
    if own.is_some() && matches!(named, Named::Action | Named::Link) && shows_otherwise(node, wanted) {
        return None;
    }
    let grade = match own {
        Some(Difference::Same) if text::fit(wanted.words, &control.name) == Some(Fit::Exact) => {
            return Some(Grade::Exact);
        }
        Some(Difference::Same) => return Some(Grade::Loose),
        Some(_) if has_piece(caption(node, control), wanted, named) => Some(Grade::Piece),
        Some(Difference::Harmless) => Some(Grade::Part),
        _ => None,
    };
    // The placeholder "Email" does not undo the label "Manager's email", nor a bin icon the name "Delete all".
    let is_overruled =
        grade.is_none() && (own == Some(Difference::Conflicting) || own.is_some() && control.from == NameSource::Label);
    if is_overruled {
        return wanted.is_same(node.text()).then_some(Grade::Alias);
    }
    let other = |name: &str, named: Named, same: Grade, harmless: Grade| match difference(name, named)? {
        Difference::Same => Some(same),
        Difference::Harmless => Some(harmless),
        _ => None,
    };
    let is_picture = control.field.is_none() && !node.text().contains(char::is_alphabetic);
    let aliases =
        control.aliases.iter().filter_map(|alias| other(alias, sort(alias, is_picture), Grade::Alias, Grade::Part));
    let near = control.nearby.as_deref().and_then(|words| other(words, named, Grade::Near, Grade::NearPart));
    let is_unrelated =
        own.is_none() && control.nearby.as_deref().is_none_or(|words| text::fit(wanted.words, words).is_none());
    let is_keyed =
        is_unrelated && control.field.as_ref().is_some_and(|field| !field.key.is_empty() && wanted.is_same(&field.key));
    let meaning = (control.from == NameSource::Icon).then(|| text::icon_meaning(&control.name)).flatten();
    let is_drawn = meaning.is_some_and(|meaning| difference(meaning, named).is_some_and(Difference::is_sure));
    aliases
        .chain(grade)
        .chain(near)
        .chain(is_keyed.then_some(Grade::NearPart))
        .chain(is_drawn.then_some(Grade::Drawn))
        .max()
}

/// What draws a control's name: its label, or itself.
fn caption<'a>(node: Node<'a>, control: &Control) -> Node<'a> {
    let is_label = |other: &Node| other.tag == "label" && text::fit(other.text(), &control.name) > Some(Fit::Part);
    let around = node.ancestors().take(if control.from == NameSource::Label { NEAR_LEVELS } else { 0 });
    around.flat_map(|outer| outer.subtree().take(200)).find(is_label).unwrap_or(node)
}

/// What a control's name may repeat without saying more: its row, or the value that a dropdown's face shows.
fn subject(node: Node, control: &Control, named: Named, within: &str) -> String {
    let own = match named {
        // A label that is drawn beside the control is not another source for its own words.
        Named::Action | Named::Link if control.from == NameSource::Accessibility => {
            let row = node.ancestors().take(NEAR_LEVELS).find(|outer| is_item(*outer));
            row.map(|row| row.text_without(|part| part == node)).unwrap_or_default()
        }
        Named::Field if control.from != NameSource::Text && node.text() != control.name => node.text().into(),
        _ => String::new(),
    };
    let is_in_row = !within.is_empty() && matches!(named, Named::Action | Named::Link);
    format!("{within}\n{}\n{own}", if is_in_row { kind_of_rows(node, control) } else { String::new() })
}

/// What the page calls its rows, so that "Delete invoice" is "Delete" in a list of invoices.
fn kind_of_rows(node: Node, control: &Control) -> String {
    let plain = control.name.rsplit(' ').next().filter(|noun| Phrase::AnyRow.is(noun)).unwrap_or_default();
    let is_search = |control: &&Control| control.field.is_some() && Phrase::SearchBox.is_in(&control.name);
    let search =
        node.snapshot.controls().map(|(_, control)| control).find(is_search).map_or("", |control| &control.name);
    let heading = node.lineage().find_map(heading_before).map_or("", Node::text);
    format!("{heading}\n{search}\n{plain}")
}

/// Whether a control's name rules it out, so that not even a judge may take it for the wanted one.
pub fn conflicts(node: Node, wanted: &Wanted) -> bool {
    wanted.conflicts_with(&node.name()) && !wanted.is_same(node.text()) || shows_otherwise(node, wanted)
}

fn shows_otherwise(node: Node, wanted: &Wanted) -> bool {
    let is_relabelled =
        node.control().is_some_and(|control| control.from == NameSource::Accessibility && control.field.is_none());
    is_relabelled && node.text().contains(char::is_alphabetic) && wanted.conflicts_with(node.text())
}
