//! Finds calendars and date strips, and the controls that turn them.

use super::control::Control;
use super::snapshot::{Node, Snapshot};
use crate::text::{self, Phrase};

/// How many other texts, such as a price or a week's number, may lie between two days.
const MAX_GAP: usize = 3;

/// How far before the first day a month's caption may be: the weekdays and the end of the month before lie between.
const CAPTION_REACH: usize = 30;

/// One month, as a calendar draws it.
pub struct Month<'a> {
    pub year: Option<i16>,
    pub month: i8,
    pub days: Vec<Node<'a>>,
}

/// Everything that can be read and reached, in page order, with the values of fields among the texts.
fn tokens(snapshot: &Snapshot) -> Vec<(Node<'_>, &str)> {
    let values = snapshot.usable().filter_map(|(node, control)| Some((node, control.value()?)));
    let mut tokens: Vec<_> = snapshot.runs().filter(|(node, _)| !node.behind).collect();
    for (field, value) in values.take(200) {
        tokens.insert(
            tokens.iter().position(|(node, _)| node.index > field.index).unwrap_or(tokens.len()),
            (field, value),
        );
    }
    tokens
}

/// Finds calendars by what they all have: the numbers from 1 to 28 or more in order, under a month's name.
pub fn months(snapshot: &Snapshot) -> Vec<Month<'_>> {
    let tokens = tokens(snapshot);
    let is_day =
        |at: usize, day: usize| tokens.get(at).is_some_and(|(_, words)| words.len() <= 2 && words.parse() == Ok(day));
    let (mut months, mut start) = (Vec::new(), 0);
    while let Some(first) = (start..tokens.len()).find(|at| is_day(*at, 1)) {
        let later = |&(at, day): &(usize, usize)| {
            (at + 1..=at + 1 + MAX_GAP).find(|next| is_day(*next, day + 1)).map(|next| (next, day + 1))
        };
        // A week's number can be 1 too, just before the first day.
        let days: Vec<_> = std::iter::successors(Some((first, 1)), later).map(|(at, _)| at).collect();
        start = first + 1;
        if days.len() < 28 || (first + 1..days[1]).any(|at| is_day(at, 1)) {
            continue;
        }
        let before = || tokens[first.saturating_sub(CAPTION_REACH)..first].iter().rev().map(|(_, words)| *words);
        let caption =
            before().find_map(|words| text::month_caption(words).filter(|(year, _)| year.is_some())).or_else(|| {
                let year = before().find_map(|words| words.parse().ok().filter(|year| (1000..3000).contains(year)));
                let named = before().filter(|words| words.len() > 3).chain(before()).find_map(text::month_number);
                Some((year, named?))
            });
        months.extend(caption.map(|(year, month)| Month {
            year,
            month,
            days: days.iter().map(|at| tokens[*at].0).collect(),
        }));
        start = days[days.len() - 1] + 1;
    }
    months
}

/// The control around a day's number, if it has one.
pub fn pressable(day: Node) -> Node {
    day.lineage().take(4).find(|node| node.control.is_some() && node.text().len() < 60).unwrap_or(day)
}

/// The nearest control around a month that turns it. Arrows that say nothing of years come first.
pub fn turner<'a>(month: &Month<'a>, phrase: Phrase) -> Option<Node<'a>> {
    let turns = |control: &Control| {
        !control.disabled && control.field.is_none() && control.names().any(|name| phrase.within(name).is_some())
    };
    let skips_years = |control: &Control| {
        control.names().any(|name| {
            text::contains_words(name, "year")
                || name.contains(['«', '»'])
                || name.contains("<<")
                || name.contains(">>")
        })
    };
    let nearest = month.days[0].ancestors().take(12).map(|outer| {
        outer.controls().filter(|(_, control)| turns(control)).min_by_key(|(_, control)| skips_years(control))
    });
    nearest.flatten().next().map(|(node, _)| node)
}
