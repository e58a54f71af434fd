//! Which option of a select, a group or a date strip has a label.

use jiff::civil::Date;

use super::control::NameSource;
use super::control::{Field, SelectOption};
use super::fields::{iso_date, iso_time, value_of};
use super::fingerprint::find_again;
use super::matching::{self, Grade, Use};
use super::mentions::{Mention, mentions};
use super::role::Role;
use super::segments::takes_date;
use super::snapshot::{Node, Snapshot};
use super::verdict::Verdict;
use super::within::within;
use crate::prefer::prefer;
use crate::task::Target;
use crate::text::{self, Difference, Fit, Named, Wanted};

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
            let titles = group.as_deref().map(|words| mentions(snapshot, words));
            // Words that another field follows are that field's.
            let is_under = |title: &Mention, node: Node| {
                (title.node.index..node.index)
                    .all(|index| snapshot.node(index).control().is_none_or(|other| other.field.is_none()))
                    || title.node.role == Role::Heading
                    || title.node.contains(node)
                    || title.node.tag == "legend"
            };
            let found = matching::find(
                snapshot,
                &Target { within: group.clone(), ..Target::named(label) },
                Use::Toggle,
                |node| {
                    !node.behind
                        && titles.as_ref().is_none_or(|titles| titles.iter().any(|title| is_under(title, node)))
                },
            );
            found.filter(|found| found.grade > Grade::Text).map(|found| found.nodes).unwrap_or_default()
        }
    };
    if let Some(words) = what.and_then(|what| what.within.as_ref()) {
        nodes = within(snapshot, words, &nodes);
    }
    prefer(&mut nodes, |node| node.controls().nth(1).is_none());
    Verdict::of(nodes, "it alone has that label")
}

pub fn is_range(options: &[String]) -> bool {
    options.len() == 2 && options.iter().all(|option| iso_date(option).is_some())
}

/// The boxes for a range's first and last day, if `what` names a group of just those two.
pub fn ends_of_range<'s>(snapshot: &'s Snapshot, what: &Target) -> Vec<Node<'s>> {
    let fields = snapshot.usable().filter(|(_, control)| takes_date(control));
    let mut ends: Vec<_> = fields.map(|(node, _)| node).collect();
    for words in [&what.within, &what.name].into_iter().flatten() {
        ends = within(snapshot, words, &ends);
    }
    // Two boxes of one name are two ranges, or two other things.
    let names_one = |end: &Node| what.name.as_deref().is_none_or(|name| Wanted::new(name).is_same(&end.name()));
    if ends.len() == 2 && !ends.iter().all(names_one) { ends } else { Vec::new() }
}

/// The option that is surely the wanted one. It may be disabled, and then no other will do.
pub fn option_among<'f>(field: &'f Field, words: &str, language: &str, today: Date) -> Verdict<&'f SelectOption> {
    let (wanted, date) = (Wanted::new(words), iso_date(words));
    let closeness = |option: &SelectOption| {
        let (label, fit) = (option.label.as_str(), text::fit(words, &option.label));
        if date.is_some_and(|date| text::date_matches(label, date, language, today)) || is_time(label, words) {
            return Some((Difference::Same, fit.max(Some(Fit::Loose))));
        }
        let difference = wanted.difference(label, fit.map(|_| Named::Option)?);
        // "Large (sold out)" is still the wanted size, which a judge must not trade for another.
        let is_withheld =
            option.disabled && label.split(['(', ',', '–', '—', '-']).next().is_some_and(|start| wanted.is_same(start));
        (difference.is_sure() || is_withheld).then_some((difference.max(Difference::Harmless), fit))
    };
    let fitting: Vec<_> = field.options.iter().filter_map(|option| Some((closeness(option)?, option))).collect();
    let best = fitting.iter().map(|(closeness, _)| *closeness).max();
    let mut options: Vec<_> =
        fitting.iter().filter(|(closeness, _)| Some(*closeness) == best).map(|(_, option)| *option).collect();
    // A list may repeat its commonest options at the top.
    options.sort_by_key(|option| (&option.label, option.disabled));
    options.dedup_by_key(|option| &option.label);
    let is_same = best.is_some_and(|(difference, _)| difference == Difference::Same);
    Verdict::of(options, if is_same { "it has that label" } else { "its label adds only harmless words" })
}

/// The options that a judge may choose from, with their places.
pub fn offered<'f>(field: &'f Field, words: &str) -> Vec<(usize, &'f SelectOption)> {
    let wanted = Wanted::new(words);
    let is_open =
        |option: &SelectOption| !option.disabled && !option.label.is_empty() && !wanted.conflicts_with(&option.label);
    field.options.iter().enumerate().filter(|(_, option)| is_open(option)).collect()
}

/// Whether a closed widget shows the row's words, or a count that may stand for them.
pub fn may_hold(widget: Node, row: Node) -> bool {
    let around = widget
        .ancestors()
        .take(3)
        .take_while(|outer| outer.controls().filter(|(_, control)| control.field.is_some()).count() <= 2);
    let shown = format!("{} {}", value_of(widget).unwrap_or_default(), around.last().unwrap_or(widget).text());
    text::contains_words(&shown, &row.name()) || widget.text().contains(char::is_numeric)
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

/// Of the selects that offer an option, those that `words` point at without being their name: by what a select shows
/// now, as in "Any size", or by its row.
pub fn selects_meant<'s>(words: &str, selects: &[Node<'s>]) -> Vec<Node<'s>> {
    let wanted = Wanted::new(words);
    let shows = |node: &Node| value_of(*node).is_some_and(|shown| wanted.is_same(&shown));
    let leads_row = |node: &Node| {
        let row = node.ancestors().take(3).find(|outer| outer.role == Role::Row);
        row.and_then(|row| row.text().lines().find(|line| line.contains(char::is_alphabetic)))
            .is_some_and(|first| wanted.is_same(first))
    };
    selects.iter().copied().filter(|node| shows(node) || leads_row(node)).collect()
}

/// Where one label heads a select and a box, as in "Phone [+44] [   ]", text that is no option belongs in the box.
pub fn box_beside<'s>(select: Node<'s>, words: &str, today: Date) -> Option<Node<'s>> {
    let field = select.control()?.field.as_deref().filter(|field| field.kind == "select")?;
    let row = select
        .ancestors()
        .take(3)
        .find(|outer| outer.controls().any(|(node, control)| node != select && control.field.is_some()))?;
    let mut others = row.controls().filter(|(node, control)| *node != select && control.field.is_some());
    let (node, control) = others.next().filter(|_| others.next().is_none())?;
    let is_next = node.index > select.index && node.snapshot.text[select.range.end..node.range.start].trim().is_empty();
    let is_unnamed = control.name.is_empty() || control.name == select.name() || control.from == NameSource::Nearby;
    let is_no_option = matches!(option_among(field, words, select.language(), today), Verdict::None);
    (is_next && is_unnamed && control.is_text_box() && is_no_option).then_some(node)
}
