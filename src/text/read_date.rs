//! The one date that a value states. Two readings are an error that names both.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use regex::Regex;

use super::dates::{Shown, Year, all_shown, falls_on, minutes_ago, prepare, relative, year_up_to};
use super::hints::{Hints, NEAR_DAYS, Period, days_between};
use super::vocabulary::list;
use super::{Unreadable, caught, locale, pattern};

/// A two-digit year no further ahead than the first of these is in this century, and one beyond the second in the last.
const YEARS_AHEAD: [i16; 2] = [15, 25];
/// How long ago something that is due or expires may have done so.
const YEARS_OVERDUE: i16 = 30;
const MINUTES_IN_A_WEEK: f64 = 10_080.0;
/// More dates than this in one value change nothing: it has no one reading.
const MOST_DATES: usize = 8;

/// The other end of "14–16 March" and of "March 14–16".
static RANGE_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^| )(?<day>\d\d?)(?:st|nd|rd|th|\.)?(?: ?- ?| to )$"));
static RANGE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?: ?- ?| to )(?<day>\d\d?)(?:st|nd|rd|th)?(?:$|,? (?<year>\d{4})|,)"));

pub fn read_date(text: &str, hints: &Hints) -> Result<Date, Unreadable> {
    let text = prepare(text, hints.language);
    let found = |text: &str| {
        let mut shown: Vec<_> = all_shown(text, hints.language).take(MOST_DATES).collect();
        // A date in brackets, or two bare numbers, only count where there is nothing plainer.
        let doubt = |shown: &Shown| {
            let before = &text[..shown.span.start];
            (shown.is_bare(text), before.rfind('(') > before.rfind(')'))
        };
        let least = shown.iter().map(doubt).min();
        shown.retain(|shown| Some(doubt(shown)) == least);
        shown
    };
    // A calendar leaf has its day, month and year on lines of their own. No other date runs from one line to the next.
    let is_leaf = text.lines().all(|line| line.split_whitespace().count() <= 2 && !line.contains('-'));
    let text = if is_leaf { text.replace(['\n', '\t'], " ") } else { text.replace(['\n', '\t'], ";") };
    let mut shown = found(&text);
    if shown.is_empty() {
        return counted_from_now(&text, hints);
    }
    let range_end = RANGE_END.captures(&text[shown[0].span.end..]);
    if let Some(year) = range_end.as_ref().and_then(|end| caught(end, "year")) {
        shown[0].year = Year::Full(year);
    }
    let mut dates: Vec<Date> = shown.iter().flat_map(|shown| readings(shown, hints)).collect();
    if let ([shown], [date]) = (&shown[..], &dates[..]) {
        let other_end = RANGE_START.captures(&text[..shown.span.start]).or(range_end);
        dates.extend(other_end.and_then(|end| date.with().day(caught(&end, "day")?).build().ok()));
    }
    Unreadable::unless_one(&text[shown[0].span.start..shown[shown.len() - 1].span.end], dates)
}

/// "Yesterday" or "5 hours ago".
fn counted_from_now(text: &str, hints: &Hints) -> Result<Date, Unreadable> {
    let rough = relative(text, hints.now.date());
    match (hints.marked, minutes_ago(text)) {
        (Some(marked), _) if rough.is_some() || list("tells how long ago").is_in(text) => Ok(marked),
        (_, Some(minutes)) if minutes >= MINUTES_IN_A_WEEK && !list("days").is_in(text) => {
            let rough = rough.ok_or(Unreadable::Missing)?;
            Err(Unreadable::Ambiguous(format!("\"{}\" could be {rough} or a day near it", super::clip(text, 80))))
        }
        (_, Some(minutes)) if minutes < MINUTES_IN_A_WEEK => {
            hints.now.checked_sub((minutes as i64).minutes()).map(|then| then.date()).map_err(|_| Unreadable::Missing)
        }
        _ => rough.ok_or(Unreadable::Missing),
    }
}

/// Every day that a date may be, after all that is known.
fn readings(shown: &Shown, hints: &Hints) -> Vec<Date> {
    if let Some(marked) = hints.marked {
        // The markup may be in another time zone than the text.
        let beside = [Ok(marked), marked.yesterday(), marked.tomorrow()].into_iter().flatten();
        let agrees = |date: &Date| {
            shown.readings.contains(&(date.month(), date.day()))
                && match shown.year {
                    Year::Full(year) => year == date.year(),
                    Year::TwoDigits(digits) => digits == date.year() % 100,
                    Year::None => true,
                }
        };
        if let Some(date) = beside.into_iter().find(agrees) {
            return vec![date];
        }
    }
    let in_years = |&(month, day): &(i8, i8)| match shown.year {
        Year::Full(year) => Vec::from_iter(Date::new(year, month, day)),
        Year::TwoDigits(digits) => in_century(digits, month, day, hints),
        Year::None => in_year(month, day, shown.weekday, hints),
    };
    let mut dates: Vec<Date> = shown.in_order(day_first(shown, hints)).iter().flat_map(in_years).collect();
    if dates.iter().any(|date| falls_on(*date, shown.weekday)) {
        dates.retain(|date| falls_on(*date, shown.weekday));
    }
    dates
}

fn day_first(shown: &Shown, hints: &Hints) -> Option<bool> {
    let (column, page) = (hints.column.day_first, hints.page.day_first);
    match locale::day_comes_first(hints.language) {
        _ if column.is_mixed() => None,
        // A template's language is often left as it came. One date elsewhere on the page may be a quotation.
        Some(declared) => Some(declared).filter(|_| column.only(1).or(page.only(2)) != Some(!declared)),
        None => (column.only(1).or(shown.dotted.then_some(true)).or(page.only(1)))
            .or(locale::day_comes_first(hints.locale).filter(|_| !page.is_mixed())),
    }
}

/// Whether the label says that its date is past, or that it is to come.
fn is_past(label: &str) -> Option<bool> {
    let (past, ahead) = (list("labels a past date").is_in(label), list("labels a date to come").is_in(label));
    (past != ahead).then_some(past)
}

fn in_century(digits: i16, month: i8, day: i8, hints: &Hints) -> Vec<Date> {
    let today = hints.now.date();
    let up_to = |ahead: i16| Date::new(year_up_to(today.year() + ahead, digits), month, day).ok();
    let dates = match is_past(hints.label) {
        _ if list("labels a birth").is_in(hints.label) => [up_to(0).filter(|date| *date <= today).or(up_to(-1)), None],
        Some(true) => [up_to(1), None],
        Some(false) => [up_to(99 - YEARS_OVERDUE), None],
        None => YEARS_AHEAD.map(up_to),
    };
    dates.into_iter().flatten().collect()
}

fn in_year(month: i8, day: i8, weekday: Option<i8>, hints: &Hints) -> Vec<Date> {
    let today = hints.now.date();
    let on = |year: i16| Date::new(year, month, day).ok();
    let from = match hints.period {
        Some(Period::Year(year)) => return Vec::from_iter(on(year)),
        Some(Period::Around(date)) => date,
        _ => today,
    };
    // Leap years are at most eight apart.
    let dates: Vec<Date> = (from.year() - 8..=from.year() + 8).filter_map(on).collect();
    let distance = |date: &Date| days_between(from, *date).abs();
    if let Some(date) = dates.iter().find(|date| (date.year() - from.year()).abs() <= 1 && falls_on(**date, weekday)) {
        return vec![*date];
    }
    let (last, next) = (dates.iter().rfind(|date| **date <= from), dates.iter().find(|date| **date >= from));
    let near = dates.iter().find(|date| distance(date) <= NEAR_DAYS);
    let listed = hints.column.are_past(from).filter(|_| from == today || near.is_none());
    let mut readings = match (listed.or(is_past(hints.label)), near) {
        // It may be tomorrow already where the site is.
        (Some(true), Some(near)) if days_between(today, *near) <= 1 => vec![near],
        (Some(true), _) => Vec::from_iter(last),
        // What was due last week may be overdue, or due again in a year.
        (Some(false), Some(near)) if *near < today && from == today && listed.is_none() => {
            [Some(near), next].into_iter().flatten().collect()
        }
        (Some(false), Some(near)) if from != today => vec![near],
        (Some(false), _) => Vec::from_iter(next),
        (None, Some(near)) => vec![near],
        (None, None) => [last, next].into_iter().flatten().collect(),
    }
    .into_iter()
    .copied()
    .collect::<Vec<_>>();
    if let Some(Period::Mentions(year)) = hints.period {
        match on(year) {
            Some(date) if readings.contains(&date) => readings = vec![date],
            date => readings.extend(date),
        }
    }
    readings
}
