//! Which option of a select, a group or a date strip has a label.

use indexmap::IndexSet;
use jiff::civil::Date;

use super::control::Field;
use super::fields::{iso_date, iso_time, value_of};
use super::fingerprint::find_again;
use super::matching::{self, Grade, Use, prefer};
use super::scopes::within;
use super::snapshot::{Node, Snapshot};
use super::verdict::Verdict;
use crate::task::Target;
use crate::text::{self, Fit};

pub fn is_time(label: &str, wanted: &str) -> bool {
    iso_time(wanted).is_some_and(|time| text::time(label) == Some(time))
}

/// The controls whose own words are this date, as in a strip or a calendar that labels its days.
pub fn days_named(snapshot: &Snapshot, date: Date, today: Date) -> Vec<Node<'_>> {
    let day = date.day().to_string();
    let is_date = |node: Node, name: &str| {
        name.len() < 100 && name.contains(&day) && text::date_matches(name, date, node.language(), today)
    };
    let named = snapshot
        .usable()
        .filter(|(node, control)| control.field.is_none() && control.names().any(|name| is_date(*node, name)));
    named.map(|(node, _)| node).collect()
}

/// The radio, button or day with this label in the group that `what` names.
pub fn shown_option<'s>(snapshot: &'s Snapshot, what: Option<&Target>, label: &str, today: Date) -> Verdict<Node<'s>> {
    let group = what.and_then(|what| what.name.clone());
    let mut nodes = match iso_date(label) {
        Some(date) => {
            let days = days_named(snapshot, date, today);
            let grouped = group.map(|words| within(snapshot, &words, &days)).unwrap_or_default();
            if grouped.is_empty() { days } else { grouped }
        }
        None if what.is_some() && group.is_none() => Vec::new(),
        None => {
            let found =
                matching::find(snapshot, &Target { within: group, ..Target::named(label) }, Use::Toggle, |node| {
                    !node.behind
                });
            found.filter(|found| found.grade > Grade::Text).map(|found| found.nodes).unwrap_or_default()
        }
    };
    if let Some(words) = what.and_then(|what| what.within.as_ref()) {
        nodes = within(snapshot, words, &nodes);
    }
    prefer(&mut nodes, |node| node.controls().nth(1).is_none());
    Verdict::of(nodes, "it alone has that label")
}

/// The label of a native select that fits best.
pub fn label_among<'f>(field: &'f Field, wanted: &str, language: &str, today: Date) -> Verdict<&'f str> {
    let date = iso_date(wanted);
    let fit = |label: &str| {
        // "06:30" is in "06:30 PM", and is another time.
        let is_other_time = iso_time(wanted).is_some() && text::time(label).is_some() && !is_time(label, wanted);
        text::fit(wanted, label).filter(|_| !is_other_time).or_else(|| {
            let is_date = date.is_some_and(|date| text::date_matches(label, date, language, today));
            (is_date || is_time(label, wanted)).then_some(Fit::Loose)
        })
    };
    let open = field.options.iter().filter(|option| !option.disabled);
    let fitting: Vec<_> = open.filter_map(|option| Some((fit(&option.label)?, option.label.as_str()))).collect();
    let best = fitting.iter().map(|(fit, _)| *fit).max();
    let labels: IndexSet<_> =
        fitting.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, label)| label).collect();
    Verdict::of(labels, "it alone has that label")
}

/// Whether a widget has taken the row that was pressed. That its list closed does not show it. `widget` is as it was
/// before it was opened, and `sent` says whether the press told the site anything.
pub fn has_taken_option(widget: Node, row: Node, now: &Snapshot, sent: bool) -> bool {
    let Some(after) = find_again(widget, now).filter(|_| now.same_document(row.snapshot)) else { return true };
    let face = |node: Node| format!("{} {}", value_of(node).unwrap_or_default(), node.line()).trim().to_owned();
    let (label, shown) = (row.name(), face(after));
    let is_other_row = |other: Node| other != row && other.looks_like(row) && other.name() == shown && shown != label;
    if let Some(still) = now.find(&row.handle()) {
        return still.shows_chosen() || now.text() != row.snapshot.text() || shown != face(widget) || sent;
    }
    let shows_another = row.parent().is_some_and(|list| list.children().any(is_other_row));
    let is_different = shown != face(widget) || after.name() != widget.name() || now.text() != widget.snapshot.text();
    // A menu that acts on a choice shows none.
    !shows_another && (is_different || sent || text::contains_words(&shown, &label))
}
