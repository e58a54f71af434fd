//! Finds a date that is asked for in three fields.

use super::control::Control;
use super::snapshot::{Node, Snapshot};
use super::within::within;
use crate::task::Target;
use crate::text::{self, Fit, Phrase};

/// The year, month and day that a target names together, unless it is the whole name of another field.
pub fn date_parts<'s>(snapshot: &'s Snapshot, target: &Target) -> Option<[Node<'s>; 3]> {
    let words = target.name.as_deref()?;
    let fields = || snapshot.usable().filter(|(_, control)| control.field.is_some());
    let names_all = |control: &Control| control.names().any(|name| text::fit(words, name) > Some(Fit::Part));
    let part = |phrase: Phrase| {
        let is_part = |control: &Control| {
            let key = control.field.as_ref().map(|field| field.key.as_str());
            // The page's own label may be "Day", after the part's name.
            let mut leading = control.names().filter_map(|name| name.split([',', ' ']).next());
            leading.any(|word| phrase.is(word))
                || key.and_then(|key| key.rsplit(' ').next()).is_some_and(|word| phrase.is(word))
                || part_offered(control) == Some(phrase)
        };
        let all: Vec<_> = fields().filter(|(_, control)| is_part(control)).map(|(node, _)| node).collect();
        let named: Vec<_> = all.iter().copied().filter(|node| text::contains_words(&node.name(), words)).collect();
        let nodes = if named.is_empty() { within(snapshot, words, &all) } else { named };
        // A label is often tied to the first of the three alone.
        let beside = || {
            let (first, _) = fields().find(|(_, control)| names_all(control) && part_offered(control).is_some())?;
            let row = first.ancestors().take(4).find(|outer| all.iter().any(|node| outer.contains(*node)))?;
            Some(all.iter().copied().filter(|node| row.contains(*node)).collect())
        };
        let nodes = if nodes.len() == 1 { nodes } else { beside()? };
        nodes.first().copied().filter(|_| nodes.len() == 1)
    };
    let parts @ [year, month, day] = [part(Phrase::YearPart)?, part(Phrase::MonthPart)?, part(Phrase::DayPart)?];
    let names_another = fields().any(|(node, control)| names_all(control) && !parts.contains(&node));
    (year != month && month != day && day != year && !names_another).then_some(parts)
}

/// The part of a date that a dropdown is for, going by its options. One of them may be a prompt.
fn part_offered(control: &Control) -> Option<Phrase> {
    let options = &control.field.as_ref()?.options;
    let number = |label: &str| label.parse().ok().or(text::month_number(label).map(i16::from));
    let numbers: Vec<_> = options.iter().filter_map(|option| number(&option.label)).collect();
    match numbers.len() {
        count if count < 2 || count + 1 < options.len() => None,
        12 if numbers.iter().copied().eq(1..=12) => Some(Phrase::MonthPart),
        count @ 28..=31 if numbers.iter().copied().eq((1..).take(count)) => Some(Phrase::DayPart),
        _ => numbers.iter().all(|year| (1800..2200).contains(year)).then_some(Phrase::YearPart),
    }
}
