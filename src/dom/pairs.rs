//! Where the value is of a label that has a line to itself: in the next cell or box, under it, or above it.

use std::iter::successors;

use super::lines::Line;
use super::role::Role;
use super::snapshot::Node;
use super::tables::{cells_of, column, is_under_value, names_columns};
use super::values::Shown;
use crate::task::ValueKind;
use crate::text;

/// A box with more lines than this is a section, not a value.
const MOST_LINES: usize = 8;
/// How many elements after a label its field may come.
const FIELD_REACH: usize = 20;
const LABEL_TAGS: [&str; 5] = ["dt", "th", "label", "b", "strong"];
const LABEL_CLASSES: [&str; 8] = ["label", "key", "term", "title", "head", "header", "heading", "caption"];
const HINT_CLASSES: [&str; 4] = ["hint", "help", "description", "subtitle"];

/// What the label in this line stands for. It is two things if the layout can be read in two ways.
pub fn values_beside<'a>(lines: &[Line<'a>], at: usize, kind: ValueKind) -> Vec<Shown<'a>> {
    let label = &lines[at];
    let own = label.holder().lineage().take_while(|outer| outer.text() == label.text.trim()).last();
    let is_cell = |node: &Node| node.parent().is_some_and(|row| row.role == Role::Row);
    let cell = label.holder().lineage().find(is_cell).filter(|cell| cell.text().starts_with(label.text));
    // A cell may hold a label with its value, and a header cell a label with its hint.
    if let Some(cell) = cell.filter(|cell| cell.text() == label.text || cell.tag == "th") {
        return under(cell).unwrap_or_else(|| along(cell));
    }
    let next = lines.get(at + 1).map_or(usize::MAX, |next| next.node().index);
    let following = label.node().snapshot.nodes().skip(label.node().index).take_while(|node| node.index < next);
    let mut following = following.take(FIELD_REACH).filter_map(Node::control);
    // It is that field's label, and the lines around it are other things.
    let ticks =
        |node: Node| node.controls().take(2).any(|(_, control)| control.is_toggle() && control.name == label.text);
    let is_ticked = own.is_some_and(|own| ticks(own) || own.previous_sibling().is_some_and(ticks));
    if is_ticked || following.any(|control| control.field.is_some()) {
        return Vec::new();
    }
    let Some(around) = own.map_or(Some(label.holder()), Node::parent) else { return Vec::new() };
    let mut values = match own.filter(|own| own.tag == "dt") {
        Some(term) => vec![defined(term)],
        None => own.and_then(across).map_or_else(|| in_box(lines, at, own, around, kind), |value| vec![value]),
    };
    // The words of a button or a tab label nothing outside it, and one link of a menu is not the value of another.
    let control =
        label.holder().lineage().take(4).find_map(Node::with_control).filter(|(_, control)| !control.implicit);
    if let Some((node, control)) = control {
        let is_link = |value: &Shown| {
            value.node.controls().any(|(link, _)| link.text() == value.text)
                || value.node.ancestors().take(3).any(|outer| outer.control.is_some())
        };
        values.retain(|value| {
            node.contains(value.node) || control.is_link() && (!is_link(value) || text::starts_with_figure(&value.text))
        });
    }
    values
}

fn blank(node: Node) -> Shown {
    Shown { node, text: String::new() }
}

/// A box's words, without the button that edits or copies them.
fn value_in(node: Node) -> Shown {
    let acts = |part: Node| part.control.is_some() && text::acts_on_a_value(part.text());
    let words = node.text_without(|part| part.struck || acts(part));
    match node.subtree().skip(1).any(acts) {
        true => Shown { node, text: words },
        false => Shown::of(node),
    }
}

/// Whether a box only holds something to press, or a mark such as "?" or a row of dots.
fn is_trimming(node: Node) -> bool {
    let text = node.text();
    let is_pressed = node.controls().any(|(part, control)| {
        part.text() == text
            && control.field.is_none()
            && !control.is_toggle()
            && (control.role == Role::Button && !control.implicit && text.chars().count() <= 1
                || text::acts_on_a_value(text))
    });
    is_pressed || !text.is_empty() && text.chars().all(|mark| ":?ⓘℹ*. …·".contains(mark))
}

/// The elements that hold just a node's first words, innermost first.
fn opening(node: Node) -> impl Iterator<Item = Node> + Clone {
    let first = node.runs().next();
    first.into_iter().flat_map(|(holder, run)| holder.lineage().take_while(move |outer| outer.text() == run))
}

/// Whether `other` opens with a label of the same make as this one.
fn opens_like(label: Node, other: Node) -> bool {
    let marks_label = |node: &Node| LABEL_TAGS.contains(&node.tag.as_str()) || node.has_class(&LABEL_CLASSES);
    let is_twin = |mine: Node| opening(other).any(|theirs| theirs.tag == mine.tag && theirs.class == mine.class);
    let has_colon = |node: Node| node.runs().next().is_some_and(|(_, run)| run.ends_with([':', '：']));
    opening(label).filter(marks_label).any(is_twin) || has_colon(label) && has_colon(other)
}

/// The cells of the column that this cell names, if it is in a row of column names.
fn under(cell: Node) -> Option<Vec<Shown>> {
    let is_named = |row: &Node| {
        row.children().count() > 1
            && row.children().all(|other| opens_like(cell, other))
            && row.previous_sibling().is_none()
    };
    let header =
        cell.parent().filter(|row| names_columns(*row) || is_named(row) && !row.text().contains(char::is_numeric))?;
    let column = cells_of(header).position(|other| other == cell)?;
    let table =
        header.ancestors().take(4).find(|outer| matches!(outer.role, Role::Table | Role::Grid | Role::TreeGrid))?;
    let rows = table.subtree().filter(|row| row.role == Role::Row && row.index >= header.end && !names_columns(*row));
    let cells: Vec<_> = rows.filter_map(|row| cells_of(row).nth(column)).map(value_in).collect();
    // A row of a label and its value looks like a row of names when the value is blank.
    let is_pair = header.children().count() == 2 && cell.next_sibling().is_some_and(|next| next.text().is_empty());
    (!is_pair).then_some(cells)
}

/// The cells after a label in its row, up to the next label.
fn along(label: Node) -> Vec<Shown> {
    let cells: Vec<_> =
        successors(label.next_sibling(), |cell| cell.next_sibling()).filter(|cell| !is_trimming(*cell)).collect();
    if let Some(cell) = cells.iter().find(|cell| is_under_value(**cell)) {
        return vec![value_in(*cell)];
    }
    let is_label = |(at, cell): &(usize, &Node)| {
        let is_words = cell.text().contains(char::is_alphabetic) && !cell.text().contains(char::is_numeric);
        let is_marked = cell.text().ends_with([':', '：']) || is_words && *at > 0 && cell.tag == "th";
        column(**cell).is_none() && (is_marked || is_words && *at > 0)
    };
    let own: Vec<_> =
        cells.iter().enumerate().take_while(|cell| !is_label(cell)).map(|(_, cell)| value_in(*cell)).collect();
    // A total's row is empty up to the column that it adds up.
    match own.iter().any(|value| !value.text.is_empty()) {
        true => own.into_iter().filter(|value| !value.text.is_empty()).collect(),
        false => own.into_iter().take(1).collect(),
    }
}

/// What a list of terms gives for one of them.
fn defined(term: Node) -> Shown {
    let parts = successors(term.next_sibling(), |node| node.next_sibling())
        .take_while(|node| node.tag != "dt" && !node.subtree().take(3).any(|inner| inner.tag == "dt"));
    let mut parts = parts.filter(|part| !is_trimming(*part)).map(value_in);
    let first = parts.next().unwrap_or_else(|| blank(term));
    parts
        .filter(|part| part.node.tag == "dd")
        .fold(first, |all, part| Shown { text: format!("{}\n{}", all.text, part.text), ..all })
}

/// The value in the same place of the next box, where one box holds all the labels and the next all the values.
fn across(label: Node) -> Option<Shown> {
    let (labels, values) = (label.parent()?, label.parent()?.next_sibling()?);
    let count = labels.children().count();
    let is_label = |other: Node| {
        let is_words =
            !other.text().contains(|mark: char| mark.is_numeric() || mark == '\n') && !other.text().is_empty();
        is_words && other.looks_like(label) && other.control.is_none()
    };
    // Two plain boxes are as likely to be a label and its value.
    let are_marked = labels.children().all(|other| opens_like(label, other)) && !opens_like(label, values);
    let are_figures = || values.children().all(|value| text::starts_with_figure(value.text()));
    let fits = count > 1
        && count == values.children().count()
        && labels.children().all(is_label)
        && (are_marked || are_figures());
    values.children().nth(labels.children().position(|other| other == label)?).filter(|_| fits).map(value_in)
}

/// The value among the other lines of the box `around` the label. `own` is the box that holds the label alone.
fn in_box<'a>(
    lines: &[Line<'a>],
    at: usize,
    own: Option<Node<'a>>,
    around: Node<'a>,
    kind: ValueKind,
) -> Vec<Shown<'a>> {
    let label = &lines[at];
    let is_inside = |line: &&Line| around.contains(line.node());
    let box_of = |line: &Line<'a>| {
        let child = line.node().lineage().find(|outer| outer.parent() == Some(around));
        child.filter(|child| child.text().starts_with(line.text) && !child.contains(label.node()))
    };
    let shown = |line: &Line<'a>| box_of(line).map_or_else(|| line.shown(0..line.text.len()), value_in);
    let earlier: Vec<_> = lines[..at].iter().rev().take_while(is_inside).take(MOST_LINES).collect();
    let mut later = lines[at + 1..].iter().take_while(is_inside).filter(|line| !box_of(line).is_some_and(is_trimming));
    let (next, has_colon) = (later.next(), label.text.ends_with([':', '：']));
    let (gap, nothing) = (label.blank_after(), blank(label.holder()));
    let gap = gap.filter(|holder| around.contains(*holder));
    let above = earlier.first().filter(|_| !has_colon).map(|line| line.shown(0..line.text.len()));
    let above = above.map(|line| {
        lines[at - 1]
            .node()
            .lineage()
            .find(|outer| outer.parent() == Some(around))
            .filter(|outer| !outer.contains(label.node()) && outer.text().lines().count() <= 2)
            .map_or(line, value_in)
    });

    // A figure often stands above its caption, and then the box opens with a figure.
    let opens_with_figure = earlier.len() < MOST_LINES
        && earlier
            .last()
            .is_some_and(|line| text::starts_with_figure(line.text) && line.text.split_whitespace().count() <= 2);
    let is_caption = opens_with_figure && above.as_ref().is_some_and(|above| text::starts_with_figure(&above.text));
    let Some(next) = next else {
        return match above {
            _ if gap.is_some() || has_colon && earlier.iter().any(|line| line.text.contains([':', '：'])) => {
                vec![nothing]
            }
            Some(above) if is_caption || earlier.len() == 1 => vec![above],
            _ => Vec::new(),
        };
    };
    let below = shown(next);
    if let Some(above) = above.filter(|_| is_caption) {
        let is_rival = text::starts_with_figure(&below.text)
            && !below.text.starts_with(['+', '-', '−', '▲', '▼', '↑', '↓'])
            && later.next().is_none();
        return [above].into_iter().chain(is_rival.then_some(below)).collect();
    }

    let next_box = box_of(next).unwrap_or(next.holder());
    let is_twin = |other: Node| own.is_none_or(|own| own.looks_like(other));
    let is_pair =
        |line: &Line| line.text.split_once(": ").is_some_and(|(label, _)| label.split_whitespace().count() <= 4);
    let is_next_label = next.text.ends_with([':', '：'])
        || own.is_some_and(|own| opens_like(own, next_box) && !text::starts_with_figure(next.text))
        || is_pair(next) && is_twin(next_box);
    let is_heading = |node: Node| node.lineage().take(3).any(|outer| outer.role == Role::Heading);
    if is_next_label {
        return Vec::from_iter((!is_heading(label.node())).then_some(nothing));
    }
    let is_section = below.text.lines().count() > MOST_LINES
        || next_box.subtree().any(|part| part.tag == "dt" || part.role == Role::Row)
        || is_heading(next.node())
            && !text::starts_with_figure(next.text)
            && (is_heading(label.node()) || later.next().is_some());
    if is_section {
        return Vec::new();
    }
    let is_one_of_rows = own.is_some_and(|own| {
        let neighbours = [own.previous_sibling(), own.next_sibling()].into_iter().flatten();
        gap.is_some_and(|holder| own.contains(holder))
            && neighbours.into_iter().any(|row| row.looks_like(own) && (has_colon || row.runs().nth(1).is_some()))
    });
    if is_one_of_rows {
        return vec![nothing];
    }
    let follows_pairs = has_colon && is_twin(next_box) && earlier.first().is_some_and(|line| is_pair(line));
    if gap.is_some() || follows_pairs {
        return vec![nothing, below];
    }
    vec![past_hint(around, next_box, kind).unwrap_or(below)]
}

/// The value beside a box that holds a label over its hint.
fn past_hint<'a>(around: Node<'a>, hint: Node<'a>, kind: ValueKind) -> Option<Shown<'a>> {
    let is_prose = hint.text().split_whitespace().count() >= 3 && !text::starts_with_figure(hint.text());
    let is_hint = hint.tag == "small" || hint.has_class(&HINT_CLASSES) || kind == ValueKind::Number && is_prose;
    let beside = around
        .next_sibling()
        .filter(|next| next.next_sibling().is_none_or(is_trimming) && !next.text().contains('\n'))?;
    (is_hint
        && around.text().lines().count() == 2
        && around.previous_sibling().is_none_or(|icon| icon.text().is_empty()))
    .then(|| value_in(beside))
}
