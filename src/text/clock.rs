//! Times of day and durations, as people write them.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Time;
use regex::{Captures, Regex};

use super::names::fold;
use super::vocabulary::list;
use super::{caught, pattern};

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:\b|\dt)(?<hour>\d{1,2})(?:(?<mark>[:.])(?<minute>\d\d)(?::(?<second>\d\d))?)?",
        r"(?: ?(?:(?<half>[ap])(?:\. ?)?m\b\.?|(?<word>uhr|oclock|o'clock)\b)|z|h\b|\b)"
    ))
});
static UNTIL_PM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ ?(?:-|to) ?(?<hour>\d\d?)(?::\d\d)? ?p\.?m\b"));
/// "18h30", which is also how a duration is written.
static HOURS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?<hour>\d{1,2}) ?h(?: ?(?<minute>\d\d?))?(?<unit> ?(?:m|mn|min[a-z]*))?\b"));
static LENGTH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?<count>\d+(?:[.,]\d+)?)[ -]?(?<unit>[a-z]+)\.?"));
static BARE_MINUTES: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ ?(?<count>[0-5]\d)(?:$|[.,]? [^€$£%]|[)\n])"));

/// The first time of day in a text.
pub fn time(text: &str) -> Option<Time> {
    time_in(&fold(text)).map(|(time, _)| time)
}

/// The first time of day in a folded text, and where it is.
pub(super) fn time_in(text: &str) -> Option<(Time, Range<usize>)> {
    let read = |found: Captures| {
        // In "6:00 - 7:30 pm" the evening is said once.
        let until = UNTIL_PM.captures(&text[found.get(0)?.end()..]).and_then(|until| caught::<i8>(&until, "hour"));
        let hour = match (caught::<i8>(&found, "hour")?, found.name("half").map(|half| half.as_str())) {
            (hour @ 0..=12, Some(half)) => hour % 12 + if half == "p" { 12 } else { 0 },
            (hour, None) if until.is_some_and(|until| hour <= until % 12) => hour + 12,
            (hour, _) => hour,
        };
        let (minute, second) = (caught(&found, "minute").unwrap_or(0), caught(&found, "second").unwrap_or(0));
        Some((Time::new(hour, minute, second, 0).ok()?, found.get(0)?.range()))
    };
    let is_clock = |found: &Captures| {
        found.name("mark").is_some_and(|mark| mark.as_str() == ":")
            || found.name("half").or(found.name("word")).is_some()
    };
    let named =
        || Some((Time::new(12 * list("noon and midnight").whole(text)?.line as i8, 0, 0, 0).ok()?, 0..text.len()));
    (CLOCK.captures_iter(text).filter(is_clock).find_map(read))
        .or_else(|| HOURS.captures_iter(text).filter(|found| found.name("unit").is_none()).find_map(read))
        .or_else(named)
}

/// How many minutes a unit such as "hours" has.
pub(super) fn minutes_in(unit: &str) -> Option<f64> {
    [1.0 / 60.0, 1.0, 60.0, 1440.0, 10_080.0, 43_200.0, 525_600.0]
        .get(list("lengths of time").whole(unit)?.line)
        .copied()
}

/// Each duration in a folded text, in minutes, and where it is. "1 h 20 min" is one.
pub(super) fn durations(text: &str) -> Vec<(f64, Range<usize>)> {
    let (mut found, mut larger): (Vec<(f64, Range<usize>)>, f64) = (Vec::new(), 0.0);
    for part in LENGTH.captures_iter(text) {
        let (Some(unit), Some(whole)) = (minutes_in(&part["unit"]), part.get(0)) else { continue };
        let minutes = part["count"].replace(',', ".").parse().unwrap_or(0.0) * unit;
        let joins =
            |end: usize| ["", ",", "and", "und", "et", "y", "e"].contains(&text[end..whole.start()].trim_matches(' '));
        match found.last_mut() {
            Some((total, span)) if unit < larger && joins(span.end) => {
                (*total, span.end) = (*total + minutes, whole.end())
            }
            _ if text[..whole.start()].ends_with(|mark: char| mark.is_alphanumeric() || ":$£€".contains(mark)) => {
                continue;
            }
            _ => found.push((minutes, whole.range())),
        }
        larger = unit;
    }
    for (total, span) in &mut found {
        let in_hours =
            text[span.clone()].rsplit(|mark: char| !mark.is_alphabetic()).next().and_then(minutes_in) == Some(60.0);
        if let Some(count) =
            BARE_MINUTES.captures(&text[span.end..]).and_then(|rest| rest.name("count")).filter(|_| in_hours)
        {
            *total += count.as_str().parse().unwrap_or(0.0);
            span.end += count.end();
        }
    }
    found
}
