//! Dates, as people write them.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use regex::{Captures, Regex};

use super::digits::{Plain, is_raised};
use super::names::fold;
use super::vocabulary::list;
use super::{Unreadable, caught, locale, pattern, words};

/// How many years ahead a two-digit year may lie when nothing else tells its century.
const MOST_YEARS_AHEAD: i16 = 20;
/// The Japanese eras, and the year before the first of each.
const ERAS: [(&str, i16); 3] = [("令和", 2018), ("平成", 1988), ("昭和", 1925)];

/// The ways to write a date. Where two overlap, one with a year wins, and then the earlier of these.
static FORMS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    let month = format!(r"(?<name>{})", list("months").alternatives());
    let day = r"(?<day>\d{1,2})(?:st|nd|rd|th|er|\.?o)?";
    let full = r"(?<year>(?:1[89]|2[01])\d\d)";
    // Two digits after a space are a year only if no more than a time follows.
    let short = r"(?:[-/]|,? ?['’])(?<short>\d\d)\b|,? (?<last>\d\d)(?:$|,? (?:at )?\d\d?:)";
    let year = format!(r"(?:\.?(?:,?\s+(?:del?\s+)?|[-/,]|){full}\b|{short}|\b)");
    let era = ERAS.map(|(name, _)| name).join("|");
    [
        format!(r"\b{full}\s?[-/.年년]\s?(?<month>\d{{1,2}})\s?[-/.月월]\s?(?<day>\d{{1,2}})(?:t\d|\b)"),
        format!(r"\b(?<one>\d{{1,2}})(?<mark>[-/]|\. ?)(?<other>\d{{1,2}})(?<again>[-/]|\. ?)(?:{full}|(?<short>\d\d))\b"),
        format!(r"\b{day}(?:\.?\s*|[-/]|\s+(?:of|de)\s+){month}{year}"),
        format!(r"\b{month}(?:\.?\s*|[-/]){day}{year}"),
        format!(r"\b{full}(?:\. |-| m\. ){month}(?:\.? |-)(?<day>\d{{1,2}})\b"),
        format!(r"(?:(?:(?<era>{era})(?<reign>\d\d?)|\b(?<short>\d\d))[年년] ?|\b)(?<month>\d{{1,2}})[月월] ?(?<day>\d{{1,2}})[日일]"),
        r"\b(?<one>\d{1,2})(?:/(?<other>\d{1,2})\b|(?<mark>\.)(?<month>\d{1,2})\.)".into(),
    ]
    .map(|form: String| pattern(&form))
});
/// A year of another calendar, beside what would otherwise be a date with no year.
static OTHER_YEAR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^,? (?:1[34]|25)\d\d\b"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}\p{M}]+"));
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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Year {
    Full(i16),
    TwoDigits(i16),
    None,
}

/// A date as a prepared text shows it.
pub(super) struct Shown {
    pub span: Range<usize>,
    pub year: Year,
    /// Month and day. If there are two pairs, the first takes the day to come first.
    pub readings: Vec<(i8, i8)>,
    /// Whether its day comes first, if it is all numbers and only one order makes a date.
    pub proves_day_first: Option<bool>,
    /// Its numbers are parted by dots, which nobody does with the month first.
    pub dotted: bool,
    /// The weekday before it, from 0 for Monday.
    pub weekday: Option<i8>,
}

impl Shown {
    /// Two bare numbers may be a score or a page count.
    pub fn is_bare(&self, text: &str) -> bool {
        self.year == Year::None && !text[self.span.clone()].contains(char::is_alphabetic)
    }

    /// The readings that an order leaves.
    pub fn in_order(&self, day_first: Option<bool>) -> &[(i8, i8)] {
        match (day_first, self.readings.as_slice()) {
            (Some(true), [first, _]) | (Some(false), [_, first]) => std::slice::from_ref(first),
            (_, readings) => readings,
        }
    }
}

/// A text folded, with plain digits, and with the months of its language in English.
pub(super) fn prepare(text: &str, language: &str) -> String {
    let text = fold(&Plain::of(text).text.replace(is_raised, " "));
    if ["", "en"].contains(&locale::parts(language).0.as_str()) {
        return text;
    }
    // A word that the lists know stays, as "mar" may be a Tuesday.
    let month =
        |word: &str| locale::month_named(word, language).filter(|month| month_number(word) != Some(*month as i8 + 1));
    WORD.replace_all(&text, |word: &Captures| {
        month(&word[0]).map_or(&word[0], |month| list("months").head(month)).to_owned()
    })
    .into()
}

/// The year that two digits stand for, if it is no later than `latest`.
pub(super) fn year_up_to(latest: i16, digits: i16) -> i16 {
    latest - (latest - digits).rem_euclid(100)
}

/// The first date in a text. With no year it is the next such day, unless the weekday shown says otherwise.
pub fn date(text: &str, language: &str, today: Date) -> Result<Date, Unreadable> {
    date_by(Yearless::Ahead, text, language, today)
}

pub(super) fn date_by(yearless: Yearless, text: &str, language: &str, today: Date) -> Result<Date, Unreadable> {
    let text = prepare(text, language);
    let Some(shown) = first_shown(&text, language) else { return relative(&text, today).ok_or(Unreadable::Missing) };
    let years = match shown.year {
        Year::Full(year) => [year; 2],
        Year::TwoDigits(digits) => [year_up_to(today.year() + MOST_YEARS_AHEAD, digits); 2],
        // The next 29 February may be eight years off.
        Year::None => [today.year() - 1, today.year() + 8],
    };
    let resolve = |&(month, day): &(i8, i8)| {
        let mut dates: Vec<Date> = (years[0]..=years[1]).filter_map(|year| Date::new(year, month, day).ok()).collect();
        dates.sort_by_key(|&date| (yearless == Yearless::Ahead && date < today, today.duration_until(date).abs()));
        let near = |date: &&Date| (date.year() - today.year()).abs() <= 1;
        dates.iter().filter(near).find(|&&date| falls_on(date, shown.weekday)).or(dates.first()).copied()
    };
    let day_first = locale::day_comes_first(language).or(shown.dotted.then_some(true));
    let mut dates: Vec<Date> = shown.in_order(day_first).iter().filter_map(resolve).collect();
    if dates.iter().any(|&date| falls_on(date, shown.weekday)) {
        dates.retain(|&date| falls_on(date, shown.weekday));
    }
    Unreadable::unless_one(&text[shown.span], dates)
}

/// Whether a text opens with a date, or with its weekday.
pub fn starts_with_date(text: &str, language: &str) -> bool {
    let text = prepare(text, language);
    let is_weekday = |before: &str| !before.contains(char::is_alphanumeric) || list("weekdays").whole(before).is_some();
    first_shown(&text, language).is_some_and(|shown| is_weekday(&text[..shown.span.start]))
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

pub(super) fn falls_on(date: Date, weekday: Option<i8>) -> bool {
    Some(date.weekday().to_monday_zero_offset()) == weekday
}

/// "Tomorrow" or "3 days ago".
pub(super) fn relative(text: &str, today: Date) -> Option<Date> {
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
    let earliest = firsts.iter().min_by_key(|shown| (shown.is_bare(text), shown.span.start))?.span.clone();
    let rivals = firsts.into_iter().filter(|shown| shown.span.start < earliest.end && earliest.start < shown.span.end);
    rivals.min_by_key(|shown| shown.year == Year::None)
}

/// The dates of a prepared text, in order.
pub(super) fn all_shown<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = Shown> + 'a {
    let mut from = 0;
    std::iter::from_fn(move || {
        let mut shown = first_shown(&text[from..], language)?;
        shown.span = from + shown.span.start..from + shown.span.end;
        from = shown.span.end;
        Some(shown)
    })
}

fn shown(text: &str, found: &Captures, language: &str) -> Option<Shown> {
    let mut span = found.get(0)?.range();
    span.end = found.name("last").map_or(span.end, |year| year.end());
    let group = |name: &str| found.name(name).map(|group| group.as_str().trim());
    // Part of a time, a price or a longer number.
    let joined = |mark: Option<char>, beyond: Option<char>| {
        mark.is_some_and(|mark| ":./".contains(mark)) && beyond.is_some_and(|digit| digit.is_ascii_digit())
    };
    let (mut before, mut after) = (text[..span.start].chars().rev(), text[span.end..].chars());
    let in_era = || Some(ERAS.iter().find(|(name, _)| Some(*name) == group("era"))?.1 + caught::<i16>(found, "reign")?);
    let mut year = match (caught(found, "year").or_else(in_era), caught(found, "short").or(caught(found, "last"))) {
        (Some(year), _) => Year::Full(year),
        (_, digits) => digits.map_or(Year::None, Year::TwoDigits),
    };
    let runs_on = group("year").is_none()
        && (joined(after.next(), after.next()) || text[span.end..].starts_with(char::is_numeric));
    let leads_on = text[span.start..].starts_with(char::is_numeric) && joined(before.next(), before.next());
    let has_other_year =
        OTHER_YEAR.is_match(&text[span.end..]) || text[..span.start].trim_end().ends_with(['年', '년']);
    // These short months are also English words: "4 out of 5".
    let english = matches!(group("name"), Some("out" | "set" | "ago"))
        && ["", "en"].contains(&locale::parts(language).0.as_str());
    if runs_on
        || leads_on
        || (english || has_other_year) && year == Year::None
        || group("again").is_some_and(|again| Some(again) != group("mark"))
    {
        return None;
    }
    let mut readings = match (caught::<i8>(found, "one"), caught(found, "other"), year) {
        (Some(digits), Some(month), Year::TwoDigits(day)) if locale::year_comes_first(language) => {
            year = Year::TwoDigits(digits.into());
            vec![(month, i8::try_from(day).ok()?)]
        }
        (Some(one), Some(other), _) => vec![(other, one), (one, other)],
        (day, ..) => {
            vec![(caught(found, "month").or_else(|| month_number(group("name")?))?, day.or(caught(found, "day"))?)]
        }
    };
    // With its century unknown, any year may be a leap year.
    let trial = if let Year::Full(year) = year { year } else { 2000 };
    let is_day = |&(month, day): &(i8, i8)| Date::new(trial, month, day).is_ok();
    let proves_day_first = match &readings[..] {
        [one, other] if is_day(one) != is_day(other) => Some(is_day(one)),
        _ => None,
    };
    readings.retain(is_day);
    readings.dedup();
    let weekday = text[..span.start]
        .split(|mark: char| !mark.is_alphabetic())
        .rfind(|word| !["", "the", "den", "feira"].contains(word))
        .and_then(weekday_number);
    let dotted = group("mark") == Some(".");
    (!readings.is_empty()).then_some(Shown { span, year, readings, proves_day_first, dotted, weekday })
}
