//! The one number that a value states. Two readings are an error that names both.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::dates::all_shown;
use super::digits::{Plain, is_raised};
use super::hints::Hints;
use super::numbers::figures;
use super::parts::{Kind, Part, parts};
use super::vocabulary::list;
use super::{Unreadable, caught, clock, locale, pattern, signs};
use crate::prefer::prefer;

/// A longer text is prose, not a value.
const LONGEST_VALUE: usize = 1000;

static CLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?<hours>\d{1,4}):(?<minutes>[0-5]\d)(?::(?<seconds>[0-5]\d))?(?: ?[ap]m)?\b"));

pub fn read_number(text: &str, hints: &Hints) -> Result<f64, Unreadable> {
    if text.len() > LONGEST_VALUE {
        return Err(Unreadable::Missing);
    }
    if !text.contains(char::is_numeric) {
        let is_free = Kind::asked_by(hints.label) == Some(Kind::Money) && list("free").whole(text).is_some();
        return is_free.then_some(0.0).ok_or(Unreadable::Missing);
    }
    let undated = without_dates(&spelt_out(&Plain::of(text).text), hints.language);
    if let Some(length) = length_of_time(&undated, hints.label) {
        return length;
    }
    let (rest, mut readings) = (CLOCK.replace_all(&undated, "…"), Vec::new());
    for part in chosen(parts(&rest, language(hints)), hints.label) {
        if part.shown() == "10" && part.after.starts_with(is_raised) {
            return Err(Unreadable::Ambiguous(format!("\"10{}\" could be 10 or a power of it", part.after)));
        }
        for value in scaled(&part, hints.label)? {
            let factors = if value < 0.0 { &[1.0] } else { signs::factors(&part, hints) };
            // Adding zero takes the sign off a zero.
            readings.extend(factors.iter().map(|factor| value * factor + 0.0));
        }
    }
    Unreadable::unless_one(text, readings)
}

/// With "1½" as "1 1⁄2".
fn spelt_out(text: &str) -> String {
    let spelt = |letter: char| match letter {
        '¼'..='¾' | '⅐'..='⅞' => std::iter::once(' ').chain(letter.nfkd()).collect(),
        _ => letter.to_string(),
    };
    text.chars().map(spelt).collect::<String>().replace("  ", " ")
}

fn without_dates(text: &str, language: &str) -> String {
    let line = |line: &str| {
        let (lower, mut line) = (line.to_ascii_lowercase(), line.to_owned());
        let dates: Vec<_> = all_shown(&lower, language).filter(|date| !date.is_bare(&lower)).collect();
        dates.into_iter().rev().for_each(|date| line.replace_range(date.span, "…"));
        line
    };
    text.split_inclusive(['\n', '\t']).map(line).collect()
}

/// A value that is one length of time, in the unit that its label names.
fn length_of_time(text: &str, label: &str) -> Option<Result<f64, Unreadable>> {
    let lower = text.trim().to_ascii_lowercase();
    let unit = list("counts time").within(label).and_then(|entry| [1.0 / 60.0, 1.0, 60.0].get(entry.line).copied());
    let in_unit = |minutes: f64, unit: f64| (minutes / unit * 1e6).round() / 1e6;
    if let Some(clock) = CLOCK.captures(&lower).filter(|clock| clock[0].len() == lower.len() && !lower.ends_with('m')) {
        let [first, second, third] = ["hours", "minutes", "seconds"].map(|name| caught::<f64>(&clock, name));
        return Some(match (unit?, third) {
            // "1:30" is one and a half of whatever the label counts.
            (_, None) => Ok(in_unit(first? * 60.0 + second?, 60.0)),
            (unit, Some(seconds)) => Ok(in_unit(first? * 60.0 + second? + seconds / 60.0, unit)),
        });
    }
    let [(minutes, span)] = &clock::durations(&lower)[..] else { return None };
    // A day's work is not 24 hours.
    if span.start > 0
        || lower[span.end..].contains(char::is_numeric)
        || list("days or more").is_in(&lower.replace(char::is_numeric, " "))
    {
        return None;
    }
    match unit {
        Some(unit) => Some(Ok(in_unit(*minutes, unit))),
        None if figures(&lower, "").len() > 1 => {
            let (shown, hours) = (&lower[span.clone()], in_unit(*minutes, 60.0));
            Some(Err(Unreadable::Ambiguous(format!("\"{shown}\" could be {hours} hours or {minutes} minutes"))))
        }
        None => None,
    }
}

/// A language that has the value's decimal mark, or none where the values around it go against the page's own.
fn language<'a>(hints: &Hints<'a>) -> &'a str {
    let declared = locale::decimal_mark(hints.language).filter(|_| !locale::is_guessed(hints.language));
    let (column, page) = (hints.column.decimal_point, hints.page.decimal_point);
    match (declared, column.only(1).or(page.only(2))) {
        (Some(mark), Some(point)) if point != (mark == '.') => "",
        (None, Some(true)) => "en",
        (None, Some(false)) => "de",
        _ => hints.language,
    }
}

/// "1.2M" and "12K followers" are cut short. "4K" and "12B" may be a screen and a seat.
fn scaled(part: &Part, label: &str) -> Result<Vec<f64>, Unreadable> {
    let (mut words, readings) = (part.after.split(|mark: char| !mark.is_alphabetic()), part.readings.clone()?);
    let scale = match words.next() {
        Some("K") => 1e3,
        Some("M") => 1e6,
        Some("B") => 1e9,
        _ => return Ok(readings),
    };
    let is_count = part.shown().contains(['.', ','])
        || Kind::asked_by(label).is_some()
        || words.next().is_some_and(|word| word.ends_with('s'));
    let whole = readings.iter().map(|value| (value * scale).round());
    Ok(readings.iter().copied().filter(|_| !is_count).chain(whole).collect())
}

/// The parts that may be the value: one, unless nothing tells them apart.
fn chosen<'a>(mut parts: Vec<Part<'a>>, label: &str) -> Vec<Part<'a>> {
    prefer(&mut parts, |part| !is_identifier(part));
    if !list("labels a saving").is_in(label) {
        prefer(&mut parts, |part| !is_former_or_saved(part));
    }
    let is_aside = |part: &Part| part.is_in_brackets() && !part.is_in_accounting_brackets();
    let Some(first) = parts.iter().find(|part| !is_aside(part)).or(parts.first()) else { return parts };
    let (start, kind) = (first.span.start, first.kind);
    let notes: Vec<_> = parts.iter().filter(|part| is_note_on(first, part)).map(|part| part.span.start).collect();
    let is_note = |part: &Part| notes.contains(&part.span.start);

    let asked = Kind::asked_by(label);
    let is_asked_for = |part: &Part| {
        // Where the label asks for money, cents are enough to show it.
        let has_cents = part.shown().rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2);
        // In "2 × $12" the label may mean the price of one or that of both.
        let is_factor = part.span.start > start && matches!(part.before.trim(), "×" | "x" | "@" | "*");
        (asked == Some(part.kind) || asked == Some(Kind::Money) && part.kind == Kind::Plain && has_cents)
            && !is_factor
            && !is_note(part)
    };
    if parts.iter().any(is_asked_for) {
        parts.retain(is_asked_for);
        prefer(&mut parts, |part| !is_aside(part));
    } else {
        // Money after something else is as likely to be the value.
        let is_rival =
            |part: &Part| if part.kind == kind { !is_note(part) && !is_aside(part) } else { part.kind == Kind::Money };
        parts.retain(|part| part.span.start == start || is_rival(part));
    }
    parts
}

/// "K-412", "#7" and "3fa9" name something, and count nothing.
fn is_identifier(part: &Part) -> bool {
    let before = part.text[..part.span.start].trim_end_matches(['-', '_']);
    let word = part.text[part.span.end..].split(|mark: char| !mark.is_ascii_alphanumeric()).next().unwrap_or_default();
    let is_joined = before.ends_with(|mark: char| mark.is_lowercase() || mark.is_uppercase() || "#№".contains(mark));
    part.kind == Kind::Plain
        && (is_joined && part.before.trim() != "x"
            || word.len() > 2 && word.contains(|mark: char| mark.is_ascii_digit()))
}

fn is_former_or_saved(part: &Part) -> bool {
    // In "$60 RRP $80" the word belongs to the second amount.
    list("before a former price").is_in(part.before)
        || list("after a former price").is_in(part.after) && part.is_last_in_line()
        || list("after a saving").is_in(part.after)
}

/// Whether a later number only says more about the first: its whole, its change, its unit price or its caption.
fn is_note_on(first: &Part, part: &Part) -> bool {
    let Some(between) = part.text.get(first.span.end..part.span.start) else { return false };
    // "£40 + £8" is a sum, which is neither of them.
    let is_added = part.kind == Kind::Money && part.before.ends_with("+ ") && !part.after.contains(char::is_alphabetic);
    let is_change = part.before.trim_end().ends_with(['+', '±', '▲', '▼', '↑', '↓']) && !is_added
        || part.kind == Kind::Percent && part.shown().starts_with(['-', '−']);
    // "120/80" is two readings, and "4.5/5" one.
    let is_whole = between.trim() == "/"
        && (between != "/" || first.shown().contains(['.', ',']) || part.shown().starts_with("10"));
    let is_by_the_unit =
        part.kind == Kind::Money && (part.after.trim_start().starts_with('/') || list("by the unit").is_in(part.after));
    let is_caption = between.contains('\n') && part.has_words() && !first.has_words();
    is_change || is_whole || is_by_the_unit || is_caption || list("before a second number").is_in(part.before)
}
