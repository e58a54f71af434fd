//! What only a control's neighbours can tell: whether it is really two, or none, and what to call it if unnamed.

use super::control::{Control, NameSource};
use super::role::Role;
use super::snapshot::{Node, Snapshot};
use super::tables::column;
use crate::text;

const MAX_NEARBY_CHARS: usize = 60;
const MAX_NEARBY_LEVELS: usize = 5;

pub fn refine(snapshot: &mut Snapshot) {
    for index in (0..snapshot.elements.len()).rev() {
        unwrap_control(snapshot, index);
    }
    // Every name is worked out before any is given, since a stepper is known by both of its buttons being unnamed.
    let names: Vec<_> = snapshot
        .controls()
        .map(|(node, control)| {
            let nearby = needs_nearby(control).then(|| nearby_words(node, control)).flatten();
            let column = needs_nearby(control).then(|| column(node)).flatten().map(Node::line);
            (node.index, nearby, column, stepper_name(node, control))
        })
        .collect();
    for (index, nearby, column, step) in names {
        let Some(control) = &mut snapshot.elements[index].control else { continue };
        if let Some(step) = step {
            if control.from == NameSource::Text {
                control.aliases.push(step.into());
            } else {
                control.aliases.push(std::mem::replace(&mut control.name, step.into()));
                control.from = NameSource::Nearby;
            }
        }
        control.aliases.extend(column);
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
    let same = alone
        && (inner.name.is_empty() && inner.is_toggle() || text::normalize(&outer.name) == text::normalize(&inner.name));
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

fn needs_nearby(control: &Control) -> bool {
    (control.field.is_some() || control.is_toggle() && control.name.is_empty()) && control.from != NameSource::Label
}

/// The line beside a field that no other control has a better claim to.
fn nearby_words(node: Node, control: &Control) -> Option<String> {
    let is_field = |other: &Node| other.control().is_some_and(|other| other.field.is_some() || other.is_toggle());
    for outer in node.ancestors().take(MAX_NEARBY_LEVELS) {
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
            let is_taken =
                |part: Node| part.control.is_some() || part.tag == "label" && part.controls().next().is_some();
            !holder.lineage().take_while(|part| !part.contains(node)).any(is_taken)
        };
        let text = &node.snapshot.text;
        let words = |run: Option<(Node, &str)>, line: Option<&str>| {
            let (holder, run) = run?;
            let line = line.filter(|line| line.chars().count() <= MAX_NEARBY_CHARS).unwrap_or(run);
            let line = line.trim_matches(|c: char| c.is_whitespace() || c == ':' || c == '*');
            let fits = !line.is_empty() && line.chars().count() <= MAX_NEARBY_CHARS && !text::is_divider(line);
            (free(holder) && fits).then(|| line.to_owned())
        };
        let ahead = words(node.runs_in(before.clone()).next_back(), text[before].trim().lines().next_back());
        let behind = words(node.runs_in(after.clone()).next(), text[after].trim().lines().next());
        // Words after a box are the next box's, if there is one.
        let found = if control.is_toggle() {
            behind.or(ahead)
        } else {
            ahead.or(behind.filter(|_| later.is_none() && earlier.is_none()))
        };
        if found.is_some() || earlier.is_some() || outer.role == Role::Row {
            return found;
        }
    }
    None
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
