//! What only a control's neighbours can tell: whether it is really two, or none, and what to call it if unnamed.

use std::ops::Range;

use super::control::{Control, NameSource};
use super::lines::{Line, lines_in};
use super::role::Role;
use super::snapshot::{Node, Snapshot};
use super::tables::{cells_of, column, is_under_value};
use crate::text::{self, Phrase};

const MAX_NEARBY_CHARS: usize = 60;
const MAX_NEARBY_LEVELS: usize = 5;
const MAX_EDITOR_LEVELS: usize = 12;
/// A select's box for searching is narrower than this while it is empty, and the choice is drawn beside it.
const CARET_WIDTH: f64 = 16.0;
/// How much text before a field is read for its name.
const NEARBY_BYTES: usize = 600;
const MAX_HINT_LINES: usize = 2;
/// A shorter line under a title is more likely the field's own label.
const FEWEST_HINT_WORDS: usize = 3;
const HINT_CLASSES: [&str; 7] = ["hint", "help", "desc", "muted", "subtitle", "form-text", "gutter"];

pub fn refine(snapshot: &mut Snapshot) {
    for index in (0..snapshot.elements.len()).rev() {
        unwrap_control(snapshot, index);
        if is_backdrop(snapshot.node(index)) {
            snapshot.elements[index].control = None;
        }
    }
    // Every name is worked out before any is given, since a stepper is known by both of its buttons being unnamed.
    let names: Vec<_> = snapshot
        .controls()
        .map(|(node, control)| {
            let nearby =
                needs_nearby(control).then(|| nearby_words(node, control).or_else(|| editor_title(node))).flatten();
            let column = needs_nearby(control).then(|| column(node)).flatten().map(Node::line);
            let row = column.as_ref().and_then(|_| row_name(node));
            let quantity = is_quantity(node, control).then(|| "quantity".to_owned());
            (
                node.index,
                nearby,
                column.into_iter().chain(row).chain(quantity).chain(unnumbered(control)).chain(unsized_name(control)),
                stepper_name(node, control),
            )
        })
        .collect();
    for (index, nearby, aliases, step) in names {
        let Some(control) = &mut snapshot.elements[index].control else { continue };
        if let Some(step) = step {
            if control.from == NameSource::Text {
                control.aliases.push(step.into());
            } else {
                control.aliases.push(std::mem::replace(&mut control.name, step.into()));
                control.from = NameSource::Nearby;
            }
        }
        control.aliases.extend(aliases);
        match nearby {
            Some(words) if control.name.is_empty() => (control.name, control.from) = (words, NameSource::Nearby),
            nearby => control.nearby = nearby,
        }
    }
}

/// Of a control and those inside it, keeps the ones that a person would see as separate.
fn unwrap_control(snapshot: &mut Snapshot, index: usize) {
    let Some((node, outer)) = snapshot.node(index).with_control() else { return };
    let Some((first, inner)) = node.controls().nth(1) else { return };
    let alone = node.controls().nth(2).is_none();
    let holds_field = node.controls().skip(1).any(|(_, inner)| inner.field.is_some());
    // A table's row may open its record, where its box only marks it.
    let is_its_box = inner.name.is_empty() && inner.is_toggle() && node.role != Role::Row;
    let same = alone && (is_its_box || text::normalize(&outer.name) == text::normalize(&inner.name));
    // A handler around declared controls, with no words of its own, only listens in on them.
    let listens_in =
        outer.implicit && node.text_without(|part| part.control.is_some()).is_empty() && !node.text().is_empty();
    let is_choice = matches!(outer.role, Role::Tab | Role::Radio | Role::Option | Role::Checkbox);
    if same && (is_choice || inner.implicit && !outer.implicit) {
        let (first, checked) = (first.index, inner.checked);
        snapshot.elements[first].control = None;
        if let Some(outer) = &mut snapshot.elements[index].control {
            outer.checked = outer.checked.or(checked);
        }
    } else if same || listens_in || holds_field && matches!(outer.role, Role::Button | Role::Link) {
        let first = first.index;
        snapshot.elements[first].selected |= same && snapshot.elements[index].selected;
        snapshot.elements[index].control = None;
    }
}

/// Whether it is the read-only box in which a suggestion is drawn behind the field that is typed in.
fn is_backdrop(node: Node) -> bool {
    let is_read_only = |control: &Control| control.field.as_ref().map(|field| field.read_only);
    let Some(own) = node.control().filter(|control| is_read_only(control) == Some(true)) else { return false };
    let neighbours = [node.previous_sibling(), node.next_sibling()].into_iter().flatten().filter_map(Node::control);
    neighbours
        .into_iter()
        .any(|other| is_read_only(other) == Some(false) && own.rect[2] > 0.0 && other.rect == own.rect)
}

/// Whether the box before this one opens as this one does. Then each box's first line is its caption, however small.
fn is_captioned(outer: Node) -> bool {
    let caption = |node| {
        Node::children(node).next().filter(|first| first.controls().next().is_none() && !first.text().is_empty())
    };
    let before = outer.previous_sibling().filter(|before| before.looks_like(outer));
    before.and_then(caption).zip(caption(outer)).is_some_and(|(theirs, own)| theirs.looks_like(own))
}

/// A name without its place in a list: "Intro" for "1. Intro" or "(1) Intro".
fn unnumbered(control: &Control) -> Option<String> {
    let (mark, rest) = control.name.split_once(' ')?;
    let number = mark.trim_start_matches(['(', '[', '{']).strip_suffix(['.', ')', ']', '}'])?;
    (number.parse::<u8>().is_ok() && rest.starts_with(char::is_alphabetic)).then(|| rest.into())
}

/// A download's name without its size: "PDF" for "PDF (1.2 MB)".
fn unsized_name(control: &Control) -> Option<String> {
    let (name, size) = control.name.strip_suffix(')')?.rsplit_once(" (")?;
    let is_size = control.is_link()
        && text::starts_with_figure(size)
        && text::unit_of(size, "").is_some_and(|unit| unit.kind == "data");
    is_size.then(|| name.into())
}

/// The words above an editor that has a frame to itself, past its menus and toolbars.
fn editor_title(node: Node) -> Option<String> {
    let is_alone = |outer: &Node| outer.controls().all(|(other, control)| other == node || control.field.is_none());
    let is_framed = node.ancestors().take(2).any(|outer| outer.document() != node.document());
    let own = node.ancestors().take_while(|_| is_framed).take(MAX_EDITOR_LEVELS).take_while(is_alone);
    let is_title =
        |before: &Node| before.controls().next().is_none() && (1..=MAX_NEARBY_CHARS).contains(&before.text().len());
    own.filter_map(Node::previous_sibling).find(is_title).map(|title| title.line())
}

/// A row's first cell, for the field that holds the row's value: its only one, or the one under "Value".
fn row_name(node: Node) -> Option<String> {
    let is_field = |other: &Node| other.control().is_some_and(|other| other.field.is_some() && !other.is_toggle());
    let row = node.ancestors().find(|outer| outer.role == Role::Row)?;
    let first = cells_of(row).next().filter(|first| !first.contains(node))?;
    let holds_value = is_under_value(node) || row.subtree().filter(is_field).eq([node]);
    (is_field(&node) && holds_value && (1..=MAX_NEARBY_CHARS).contains(&first.text().len())).then(|| first.line())
}

fn needs_nearby(control: &Control) -> bool {
    let is_unlabelled = control.from != NameSource::Label;
    // A file input's own label is often the button that stands for it, and says only "Browse".
    control.kind() == "file"
        || is_unlabelled && (control.field.is_some() || control.is_toggle() && control.name.is_empty())
}

/// Whether a line explains a field, numbers its lines or gives its state, and so is not its name.
fn is_hint(line: &Line) -> bool {
    let is_small_print = |part: Node| {
        let class = part.class.to_lowercase();
        part.tag == "small" || HINT_CLASSES.iter().any(|word| class.contains(word))
    };
    let mut wrappers = line.holder().lineage().take_while(|part| part.text() == line.text.trim());
    let is_label = wrappers.clone().any(|part| part.tag == "label");
    !line.text.contains(char::is_alphabetic)
        || Phrase::FieldHint.within(line.text).is_some() && !is_label
        || !is_label && wrappers.any(is_small_print)
}

/// Whether a line is the sentence under a title, though nothing marks it so.
fn explains(line: &Line, title: &Line) -> bool {
    let [own, above] = [line, title].map(|line| line.text.split_whitespace().count());
    let pair = title.holder().lineage().find(|outer| outer.contains(line.holder()));
    own >= FEWEST_HINT_WORDS
        && above < own
        && !line.text.trim_end().ends_with(['?', ':', '*'])
        && line.holder().tag != "label"
        && pair.is_some_and(|pair| {
            title.holder().tag == "label" || pair.text().lines().count() == 2 && pair.controls().next().is_none()
        })
}

/// The line beside a field that no other control has a better claim to.
fn nearby_words(node: Node, control: &Control) -> Option<String> {
    let is_field = |other: &Node| other.control().is_some_and(|other| other.field.is_some() || other.is_toggle());
    let is_editor = matches!(control.kind(), "textarea" | "editor" | "code");
    // A hint names it only if nothing better does.
    let mut hint = None;
    let own_box = node.ancestors().nth(1).filter(|_| control.role == Role::ComboBox && control.rect[2] < CARET_WIDTH);
    let is_hint = |line: &Line| {
        is_hint(line) || line.holder().tag != "label" && own_box.is_some_and(|own| own.contains(line.holder()))
    };
    for outer in node.ancestors().take(if is_editor { MAX_EDITOR_LEVELS } else { MAX_NEARBY_LEVELS }) {
        let near = |index: usize| node.snapshot.node(index);
        let earlier = (outer.index + 1..node.index)
            .rev()
            .take(200)
            .map(near)
            .find(|other| is_field(other) && !other.contains(node));
        let later = (node.end..outer.end).take(200).map(near).find(is_field);
        let before = earlier.map_or(outer.range.start, |other| other.range.end)..node.range.start;
        let after = node.range.end..later.map_or(outer.range.end, |other| other.range.start);
        let free = |holder: Node| {
            // The bar that folds a panel away is also the title of the editor in it.
            let is_bar = |bar: &Control| is_editor && (holder.tag == "label" || bar.expanded == Some(true));
            let is_taken = |part: Node| {
                part.control().is_some_and(|control| !is_bar(control))
                    || part.tag == "label" && part.controls().next().is_some()
            };
            !holder.lineage().take_while(|part| !part.contains(node)).any(is_taken)
        };
        let words = |line: &Line, run: Option<(Node, Range<usize>)>| {
            let (holder, run) = run?;
            let words = if line.text.chars().count() <= MAX_NEARBY_CHARS { line.text } else { &line.text[run] };
            let words = words.trim_matches(|c: char| c.is_whitespace() || c == ':' || c == '*');
            let fits = !words.is_empty() && words.chars().count() <= MAX_NEARBY_CHARS && !text::is_divider(words);
            (free(holder) && fits).then(|| words.to_owned())
        };
        let start = node.snapshot.text.floor_char_boundary(before.end.saturating_sub(NEARBY_BYTES)).max(before.start);
        let mut above: Vec<_> = lines_in(node.snapshot, start..before.end).collect();
        // An editor's toolbar and line numbers stand between it and its label.
        above.retain(|line| {
            !is_editor || line.text.contains(char::is_alphabetic) && line.pieces().any(|(holder, _)| free(holder))
        });
        let is_title = |at: &usize| !(is_hint(&above[*at]) || *at > 0 && explains(&above[*at], &above[at - 1]));
        let title = (0..above.len()).rev().take(MAX_HINT_LINES + 1).find(is_title).map(|at| &above[at]);
        // A link or a button after a label, such as to its help, is no part of it.
        let label = |line: &Line| {
            let (holder, _) = line.pieces().filter(|(holder, _)| free(*holder)).last()?;
            let label = holder.lineage().take(3).find(|outer| outer.tag == "label")?;
            Some(label.line().trim_end_matches([':', '*', ' ']).to_owned()).filter(|words| !words.is_empty())
        };
        let ahead = title.and_then(|line| words(line, line.pieces().last()).or_else(|| label(line)));
        // Words after a box are the next box's, if there is one.
        let may_follow = control.is_toggle() || later.is_none() && earlier.is_none();
        let below = lines_in(node.snapshot, after).next().filter(|_| may_follow);
        let behind = below.as_ref().and_then(|line| words(line, line.pieces().next()));
        hint =
            hint.or_else(|| above.last().and_then(|line| words(line, line.pieces().last()))).or_else(|| behind.clone());
        let behind = behind.filter(|_| below.is_some_and(|line| !is_hint(&line)));
        let found = if control.is_toggle() { behind.or(ahead) } else { ahead.or(behind) };
        // Further out, a heading is the whole form's, and a hint at least is this field's own.
        let is_heading = title.is_some_and(|line| line.holder().role == Role::Heading);
        let is_whole = outer.role == Role::Row || hint.is_some() && is_captioned(outer);
        if found.is_some() || earlier.is_some() || is_whole {
            return if is_heading && !control.is_toggle() { hint.or(found) } else { found.or(hint) };
        }
    }
    hint
}

/// Whether it is a box for how many: between a minus and a plus, or a small number beside a price.
fn is_quantity(node: Node, control: &Control) -> bool {
    let Some(field) = control.field.as_deref().filter(|_| control.from == NameSource::None) else { return false };
    let mut around = node.ancestors().take(2).flat_map(|outer| outer.subtree().take(40));
    let is_priced = || {
        node.ancestors()
            .take(3)
            .any(|outer| outer.text().len() < NEARBY_BYTES && !text::amounts(outer.text(), node.language()).is_empty())
    };
    field.key.split(' ').any(|word| matches!(word, "qty" | "quantity"))
        || field.value.parse::<u8>().is_ok()
            && (around.any(|other| other.control().and_then(|button| stepper_name(other, button)).is_some())
                || field.kind == "number" && column(node).is_none() && is_priced())
}

/// "decrease" or "increase", for a wordless button on either side of a bare number.
fn stepper_name(node: Node, control: &Control) -> Option<&'static str> {
    let wordless = |control: &Control| {
        control.role == Role::Button
            && (control.from == NameSource::Icon || !control.name.contains(char::is_alphanumeric))
    };
    if !wordless(control) {
        return None;
    }
    let outer = node.ancestors().take(2).find(|outer| outer.controls().nth(1).is_some())?;
    let buttons: Vec<_> = outer.subtree().take(40).filter(|other| other.control().is_some_and(wordless)).collect();
    buttons.windows(2).filter(|pair| pair.contains(&node) && !pair[0].contains(pair[1])).find_map(|pair| {
        let mut between = (pair[0].end..pair[1].index).filter_map(|index| node.snapshot.node(index).control()?.value());
        let count = between.next().unwrap_or(&node.snapshot.text[pair[0].range.end..pair[1].range.start]).trim();
        let is_arrow = control.name.contains(['<', '>', '‹', '›', '«', '»', '←', '→']);
        (count.parse::<u16>().is_ok() && !is_arrow).then_some(if pair[0] == node { "decrease" } else { "increase" })
    })
}
