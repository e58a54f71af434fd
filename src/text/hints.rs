//! What lies around a number or a date, and tells how to read it.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime};
use regex::Regex;

use super::dates::{Year, all_shown, first_shown, month_number, prepare};
use super::vocabulary::list;
use super::{pattern, words};

/// A date with no year that is no further than this from today is in the year that puts it there.
pub(super) const NEAR_DAYS: i64 = 92;
/// A longer line is prose, whose dates and sums are its author's and not the site's.
const LONGEST_LINE: usize = 120;
/// Enough to show a habit, and a bound on the work.
const MOST_LINES: usize = 1000;

#[derive(Clone, Copy)]
pub struct Hints<'a> {
    /// What the value is called.
    pub label: &'a str,
    pub language: &'a str,
    /// The language tag that the caller gave the browser, or nothing.
    pub locale: &'a str,
    pub now: DateTime,
    pub column: &'a Habits,
    pub page: &'a Habits,
    /// The time that the page, or the part of it with the value, says that it is about.
    pub period: Option<Period>,
    /// The day that the page's markup gives for the value.
    pub marked: Option<Date>,
}

impl<'a> Hints<'a> {
    /// For a value with no label, at the end of `today`.
    pub fn of_language(language: &'a str, today: Date, habits: &'a Habits) -> Self {
        let now = today.at(23, 59, 0, 0);
        Self { label: "", language, locale: "", now, column: habits, page: habits, period: None, marked: None }
    }
}

/// How often each of two ways of writing was seen.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Tally {
    yes: usize,
    no: usize,
}

impl Tally {
    fn count(&mut self, way: bool) {
        *if way { &mut self.yes } else { &mut self.no } += 1;
    }

    /// The one way that was seen, if it was seen `times` or more.
    pub fn only(self, times: usize) -> Option<bool> {
        ((self.yes == 0) != (self.no == 0) && self.yes + self.no >= times).then_some(self.yes > 0)
    }

    pub fn is_mixed(self) -> bool {
        self.yes > 0 && self.no > 0
    }
}

/// How the other values of a column or a page are written.
#[derive(Debug, Default)]
pub struct Habits {
    pub(super) day_first: Tally,
    pub(super) decimal_point: Tally,
    /// An amount is marked DR.
    pub(super) marks_debits: bool,
    /// An amount is marked neither CR nor DR.
    pub(super) leaves_unmarked: bool,
    /// The month and day of each date that shows no year, in order.
    yearless: Vec<(i8, i8)>,
    lines: usize,
}

impl Habits {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>, language: &str) -> Self {
        let mut habits = Self::default();
        texts.into_iter().for_each(|text| habits.note(text, language));
        habits
    }

    /// Takes in one more value, or a page's lines.
    pub fn note(&mut self, text: &str, language: &str) {
        // A mark before two last digits, or after a lone zero, is not there to group.
        static DECIMAL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?:\d([.,])\d\d|(?:^|[\s(-])0([.,])\d+)(?:$|[\s)%€-])"));
        static LEDGER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d ?(?:(cr)|dr)\b"));
        let is_value = |line: &&str| line.len() <= LONGEST_LINE && line.contains(char::is_numeric);
        for line in text.lines().filter(is_value).take(MOST_LINES - self.lines) {
            self.lines += 1;
            let line = prepare(line, language);
            let dates: Vec<_> = all_shown(&line, language).collect();
            for date in &dates {
                // "7/31" in a sentence may be a score.
                if let Some(day_first) =
                    date.proves_day_first.filter(|_| !date.is_bare(&line) || date.span.len() == line.len())
                {
                    self.day_first.count(day_first);
                }
                if let (Year::None, [reading]) = (date.year, &date.readings[..]) {
                    self.yearless.push(*reading);
                }
            }
            let decimal = DECIMAL.captures(&line).and_then(|found| found.get(1).or(found.get(2)));
            if let Some(mark) = decimal.filter(|_| dates.is_empty()) {
                self.decimal_point.count(mark.as_str() == ".");
            }
            match LEDGER.captures(&line) {
                Some(found) => self.marks_debits |= found.get(1).is_none(),
                None => self.leaves_unmarked = true,
            }
        }
    }

    /// Whether a column's dates with no year are all past or all to come, if only one of these puts them in order
    /// and next to today. A list that runs backwards is a history.
    pub(super) fn are_past(&self, today: Date) -> Option<bool> {
        let days_off = |past: bool| {
            let off = |&(month, day): &(i8, i8)| {
                let days = |year| Some(days_between(today, Date::new(year, month, day).ok()?));
                let each = (today.year() - 1..=today.year() + 1).filter_map(days);
                each.filter(|days| if past { *days <= 0 } else { *days >= 0 }).min_by_key(|days| days.abs())
            };
            self.yearless.iter().filter_map(off).collect::<Vec<_>>()
        };
        let runs_back = |days: &[i64]| days.iter().rev().is_sorted();
        let fits = |days: &[i64]| {
            days.first() != days.last()
                && (days.is_sorted() || runs_back(days))
                && days.iter().any(|days| days.abs() <= NEAR_DAYS)
        };
        let (past, ahead) = (days_off(true), days_off(false));
        match (fits(&past), fits(&ahead)) {
            (true, true) => runs_back(&past).then_some(true),
            (false, false) => None,
            (past, _) => Some(past),
        }
    }
}

pub(super) fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}

/// A time that a heading names.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Period {
    /// A day, or the middle of a month.
    Around(Date),
    /// A year that is all of the heading.
    Year(i16),
    /// A year among other words. It need not be that of every date, as a return for 2025 is due in 2026.
    Mentions(i16),
}

impl Period {
    pub fn named_by(heading: &str, language: &str) -> Option<Self> {
        let text = prepare(heading, language);
        let day = first_shown(&text, language).and_then(|shown| match (shown.year, shown.readings.first()?) {
            (Year::Full(year), &(month, day)) => Date::new(year, month, day).ok(),
            _ => None,
        });
        let words = words(&text.replace('年', " "));
        let year = |word: &String| word.parse().ok().filter(|year| (1970..2070).contains(year));
        let month = |(at, word)| {
            let beside = words[..at].iter().rev().find(|word| !word.starts_with("de") || word.len() > 3);
            let month = beside.into_iter().chain(words.get(at + 1)).find_map(|word| month_number(word));
            Date::new(year(word)?, month?, 15).ok()
        };
        let bare = || words.iter().find_map(year).map(if words.len() == 1 { Self::Year } else { Self::Mentions });
        day.or_else(|| words.iter().enumerate().rev().find_map(month)).map(Self::Around).or_else(bare)
    }

    /// Whether a line gives the date of the whole document, as "Statement date" does.
    pub fn is_introduced_by(line: &str) -> bool {
        line.len() <= LONGEST_LINE && list("dates the page").is_in(line)
    }
}

/// Reads a value that has nothing around it but the caller's `locale`.
pub fn read_alone<T>(text: &str, locale: &str, read: fn(&str, &Hints) -> T) -> T {
    read_in_column(text, locale, &Habits::default(), read)
}

/// Reads a value of a sheet, whose other cells are written as `column` says.
pub fn read_in_column<T>(text: &str, locale: &str, column: &Habits, read: fn(&str, &Hints) -> T) -> T {
    let (now, page) =
        (jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).datetime(), &Habits::default());
    read(text, &Hints { label: "", language: "", locale, now, column, page, period: None, marked: None })
}
