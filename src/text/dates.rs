//! Dates, as people write them.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use regex::{Captures, Regex};

use super::names::fold;
use super::vocabulary::list;
use super::{Unreadable, caught, locale, pattern, words};

/// The ways to write a date. Where two overlap, one with a year wins, and then the earlier of these.
static FORMS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let month = format!(r"(?<name>{})", list("months").alternatives());
    let day = r"(?<day>\d{1,2})(?:st|nd|rd|th|er|\.?o)?";
    let year = r"(?:\.?(?:,?\s+(?:del?\s+)?|[-/,]|)(?<year>(?:1[89]|2[01])\d\d)\b|[-/](?<short>\d\d)\b|\b)";
    [
        r"\b(?<year>\d{4})\s?[-/.年]\s?(?<month>\d{1,2})\s?[-/.月]\s?(?<day>\d{1,2})(?:t\d|\b)".into(),
        r"\b(?<one>\d{1,2})(?<mark>[-/]|\. ?)(?<other>\d{1,2})(?<again>[-/]|\. ?)(?:(?<year>\d{4})|(?<short>\d\d))\b"
            .into(),
        format!(r"\b{day}(?:\.?\s*|[-/]|\s+(?:of|de)\s+){month}{year}"),
        format!(r"\b{month}(?:\.?\s*|[-/]){day}{year}"),
        r"\b(?<one>\d{1,2})(?:/(?<other>\d{1,2})\b|(?<mark>\.)(?<month>\d{1,2})\.)".into(),
    ]
    .map(|form: String| pattern(&form))
});
static AGO: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:(?:vor|il y a|hace|ha) (?<count>\d{1,4}) (?<unit>[a-z]+)|(?<n>\d{1,4}|an?) ?(?<of>[a-z]+) ago\b)")
});

/// Which year a date means when it shows none.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Yearless {
    Ahead,
    /// The closest in either direction, so that last week's comes before next week's.
    Closest,
}

/// A date as a folded text shows it.
pub(super) struct Shown {
    pub span: Range<usize>,
    year: Option<i16>,
    /// Month and day: two pairs if nothing tells which comes first.
    readings: Vec<(i8, i8)>,
}

/// The first date in a text. With no year it is the next such day, unless the weekday shown says otherwise.
pub fn date(text: &str, language: &str, today: Date) -> Result<Date, Unreadable> {
    date_by(Yearless::Ahead, text, language, today)
}

pub(super) fn date_by(yearless: Yearless, text: &str, language: &str, today: Date) -> Result<Date, Unreadable> {
    let text = fold(text);
    let Some(shown) = first_shown(&text, language) else { return relative(&text, today).ok_or(Unreadable::Missing) };
    let weekday = text[..shown.span.start]
        .split(|mark: char| !mark.is_alphabetic())
        .rfind(|word| !["", "the", "den", "feira"].contains(word));
    let weekday = weekday.and_then(weekday_number);
    let resolve = |&(month, day): &(i8, i8)| {
        let years = shown.year.map_or(today.year() - 1..=today.year() + 8, |year| year..=year);
        let mut dates: Vec<Date> = years.filter_map(|year| Date::new(year, month, day).ok()).collect();
        dates.sort_by_key(|&date| (yearless == Yearless::Ahead && date < today, today.duration_until(date).abs()));
        let near = |date: &&Date| (date.year() - today.year()).abs() <= 1;
        dates.iter().filter(near).find(|&&date| falls_on(date, weekday)).or(dates.first()).copied()
    };
    let mut dates: Vec<Date> = shown.readings.iter().filter_map(resolve).collect();
    if dates.iter().any(|&date| falls_on(date, weekday)) {
        dates.retain(|&date| falls_on(date, weekday));
    }
    match dates[..] {
        [date] => Ok(date),
        [one, other] => Err(Unreadable::Ambiguous(format!("\"{}\" could be {one} or {other}", &text[shown.span]))),
        _ => Err(Unreadable::Missing),
    }
}

/// Whether a label in a date strip or calendar means the `wanted` day.
pub fn date_matches(label: &str, wanted: Date, language: &str, today: Date) -> bool {
    match (date(label, language, today), words(label).as_slice()) {
        (Ok(date), _) => date == wanted,
        // "Wed 7" shows no month, so it is the next such day.
        (Err(Unreadable::Missing), [one, other, ..]) => [(one, other), (other, one)].into_iter().any(|(name, day)| {
            let (weekday, day) = (weekday_number(name), day.parse().ok());
            today.series(1.day()).take(62).find(|&date| Some(date.day()) == day && falls_on(date, weekday))
                == Some(wanted)
        }),
        _ => false,
    }
}

/// The year and month of a heading that says nothing else, such as "March 2027".
pub fn month_caption(text: &str) -> Option<(Option<i16>, i8)> {
    let mut words = words(&text.replace('年', " "));
    words.retain(|word| word != "de" && word != "del");
    let year = |word: &str| word.parse().ok().filter(|year| (1000..3000).contains(year));
    match words.as_slice() {
        [month] => Some((None, month_number(month)?)),
        [one, other] => [(one, other), (other, one)]
            .into_iter()
            .find_map(|(month, shown)| Some((Some(year(shown)?), month_number(month)?))),
        _ => None,
    }
}

/// 1 to 12, for a month's name or its short form.
pub fn month_number(text: &str) -> Option<i8> {
    let numbered = || text.trim().strip_suffix('月')?.parse().ok().filter(|month| (1..=12).contains(month));
    list("months").whole(text).map(|entry| entry.line as i8 + 1).or_else(numbered)
}

fn weekday_number(word: &str) -> Option<i8> {
    list("weekdays").whole(word).map(|entry| entry.line as i8)
}

fn falls_on(date: Date, weekday: Option<i8>) -> bool {
    Some(date.weekday().to_monday_zero_offset()) == weekday
}

/// "Tomorrow" or "3 days ago".
fn relative(text: &str, today: Date) -> Option<Date> {
    if let Some(entry) = list("near days").within(text) {
        return today.checked_add((entry.line as i64 - 2).days()).ok();
    }
    let days = (minutes_ago(text)? / 1440.0) as i64;
    today.checked_sub(jiff::Span::new().try_days(days).ok()?).ok()
}

/// How long ago a folded text says that something was.
pub(super) fn minutes_ago(text: &str) -> Option<f64> {
    let found = AGO.captures(text)?;
    let count = caught(&found, "count").or(caught(&found, "n")).unwrap_or(1.0);
    Some(count * super::clock::minutes_in(found.name("unit").or(found.name("of"))?.as_str())?)
}

pub(super) fn first_shown(text: &str, language: &str) -> Option<Shown> {
    let firsts =
        FORMS.iter().filter_map(|form| form.captures_iter(text).find_map(|found| shown(text, &found, language)));
    let firsts: Vec<Shown> = firsts.collect();
    // Two bare numbers may be a score or a page count, so any other form is better.
    let bare = |shown: &Shown| shown.year.is_none() && !text[shown.span.clone()].contains(char::is_alphabetic);
    let earliest = firsts.iter().min_by_key(|shown| (bare(shown), shown.span.start))?.span.clone();
    let rivals = firsts.into_iter().filter(|shown| shown.span.start < earliest.end && earliest.start < shown.span.end);
    rivals.min_by_key(|shown| shown.year.is_none())
}

fn shown(text: &str, found: &Captures, language: &str) -> Option<Shown> {
    let span = found.get(0)?.range();
    let group = |name: &str| found.name(name).map(|group| group.as_str().trim());
    // Part of a time, a price or a longer number.
    let joined = |mark: Option<char>, beyond: Option<char>| {
        mark.is_some_and(|mark| ":./".contains(mark)) && beyond.is_some_and(|digit| digit.is_ascii_digit())
    };
    let (mut before, mut after) = (text[..span.start].chars().rev(), text[span.end..].chars());
    let year =
        caught(found, "year").or(caught(found, "short").map(|short: i16| short + if short < 70 { 2000 } else { 1900 }));
    let runs_on = group("year").is_none()
        && (joined(after.next(), after.next()) || text[span.end..].starts_with(char::is_numeric));
    let leads_on = text[span.start..].starts_with(char::is_numeric) && joined(before.next(), before.next());
    // These short months are also English words: "4 out of 5".
    let english = matches!(group("name"), Some("out" | "set" | "ago"))
        && ["", "en"].contains(&locale::parts(language).0.as_str());
    if runs_on
        || leads_on
        || english && year.is_none()
        || group("again").is_some_and(|again| Some(again) != group("mark"))
    {
        return None;
    }
    let mut readings = match (caught(found, "one"), caught(found, "other")) {
        (Some(one), Some(other)) => vec![(other, one), (one, other)],
        (day, _) => {
            vec![(caught(found, "month").or_else(|| month_number(group("name")?))?, day.or(caught(found, "day"))?)]
        }
    };
    readings.retain(|&(month, day)| Date::new(year.unwrap_or(2000), month, day).is_ok());
    readings.dedup();
    let day_first = locale::day_comes_first(language).or((group("mark") == Some(".")).then_some(true));
    if let Some(day_first) = day_first.filter(|_| readings.len() == 2) {
        readings.remove(usize::from(day_first));
    }
    (!readings.is_empty()).then_some(Shown { span, year, readings })
}
