//! One value that a form takes in several boxes: a code in groups, or the two ends of a range of dates.

use super::control::{Control, NameSource};
use super::role::Role;
use super::snapshot::Node;
use crate::text;

/// A box for more characters than this holds a value of its own.
const LONGEST_GROUP: usize = 8;
/// In pixels: how far the boxes of one line may differ in height on the page.
const SAME_LINE: f64 = 4.0;

fn room(control: &Control) -> Option<usize> {
    control.field.as_ref()?.max_length.filter(|most| control.is_text_box() && *most <= LONGEST_GROUP)
}

/// The short boxes that stand in a line from this one on, with at most a dash between, and each one's length. Empty
/// for a box that stands alone.
pub fn groups_from(first: Node) -> Vec<(Node, usize)> {
    let Some(top) = first.control().filter(|control| room(control) > Some(1)).map(|control| control.rect().y) else {
        return Vec::new();
    };
    // A table's cells each hold a value of their own.
    let outer = first.ancestors().take(3).take_while(|outer| outer.role != Role::Row).last();
    let later = outer.into_iter().flat_map(Node::controls).skip_while(|(node, _)| *node != first);
    let is_next = |(node, control): &(Node, &Control)| {
        let between = &first.snapshot.text()[first.range.start..node.range.start];
        (control.rect().y - top).abs() < SAME_LINE
            && !between.contains(char::is_alphanumeric)
            && (*node == first || control.from != NameSource::Label)
    };
    let boxes: Vec<_> = later.take_while(is_next).map_while(|(node, control)| Some((node, room(control)?))).collect();
    if boxes.len() > 1 { boxes } else { Vec::new() }
}

/// Whether a box asks for a date, by its kind or its format.
pub fn takes_date(control: &Control) -> bool {
    let placeholder = control.field.as_ref().map(|field| field.placeholder.as_str());
    control.kind() == "date"
        || control.is_text_box()
            && control
                .names()
                .chain(placeholder)
                .any(|name| text::has_date_pattern(name) || text::contains_words(name, "date"))
}
