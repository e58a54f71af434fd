//! Measuring and ranking the items of a list by their text.

use std::ops::Range;

use jiff::civil::{Date, Time};

use super::dates::{Yearless, date_by, minutes_ago};
use super::names::fold;
use super::numbers::{Figure, figures};
use super::vocabulary::list;
use super::{Unreadable, clock, words};

const DAY: f64 = 1440.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Price,
    Rating,
    /// In minutes from the start of today, so that a date shown beside the time counts too.
    Time,
    /// In minutes.
    Duration,
    /// In days from the start of today.
    Date,
}

impl Measure {
    /// In the order of the lines of the lists that name them.
    pub(super) const ALL: [Self; 5] = [Self::Price, Self::Rating, Self::Time, Self::Duration, Self::Date];

    /// Measures an item by its lines, which must leave out what is struck through.
    pub fn of(self, text: &str, language: &str, today: Date) -> Result<f64, Unreadable> {
        match self {
            Self::Price => price(text, language),
            Self::Rating => rating(text, language),
            Self::Time => moment(text, language, today),
            Self::Duration => duration(&fold(text)).ok_or(Unreadable::Missing),
            Self::Date => moment(text, language, today).map(|minutes| minutes / DAY),
        }
    }
}

/// The text on either side of a span, up to the nearest break or other number.
fn sides<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, &'a str) {
    let parts = |mark: char| mark.is_ascii_digit() || "\n\t·•|,;()".contains(mark);
    (
        text[..span.start].rsplit(parts).next().unwrap_or_default(),
        text[span.end..].split(parts).next().unwrap_or_default(),
    )
}

fn price(text: &str, language: &str) -> Result<f64, Unreadable> {
    let mut figures = figures(text, language);
    let in_money = figures.iter().any(|figure| figure.currency.is_some());
    let labelled = |figure: &Figure| list("price labels").is_in(sides(text, &figure.span).0);
    if in_money {
        figures.retain(|figure| figure.currency.is_some());
    } else {
        // With no currency, a price is labelled, or is the only number that has cents or stands alone.
        let has_cents = |figure: &Figure| {
            text[figure.span.clone()].rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2)
        };
        let alone = |figure: &Figure| text.lines().any(|line| line.trim() == &text[figure.span.clone()]);
        let tests: [&dyn Fn(&Figure) -> bool; 3] = [&labelled, &has_cents, &alone];
        let test = tests.into_iter().find(|test| figures.iter().filter(|figure| test(figure)).count() == 1);
        figures.retain(|figure| test.is_some_and(|test| test(figure)));
    }
    // 0 for the price itself, 1 for a price by some unit, 2 for a saving, fee or former price.
    let doubt = |figure: &Figure| {
        let (before, after) = sides(text, &figure.span);
        let rest = &text[figure.span.end..];
        // In "$20 delivery $3" the word belongs to the second amount.
        let labels_next = figures
            .iter()
            .any(|next| next.span.start > figure.span.end && next.span.start <= figure.span.end + after.len());
        let aside = list("before an aside").is_in(before)
            || before.trim_end().ends_with('+')
            || list("after an aside").is_in(after) && !labels_next
            || figure.value.as_ref().is_ok_and(|value| *value < 0.0);
        let by_unit = rest.trim_start_matches(' ').starts_with('/') || list("by the unit").is_in(after);
        if aside { 2 } else { u8::from(by_unit) }
    };
    let free = text.split(['\n', '·', '|']).any(|part| list("free").whole(part).is_some());
    match figures.iter().take(50).min_by_key(|figure| doubt(figure)) {
        Some(figure)
            if doubt(figure) < 2
                || !free
                    && figures.len() == 1
                    && !list("never the price").is_in(&{
                        let (before, after) = sides(text, &figure.span);
                        format!("{before} {after}")
                    }) =>
        {
            figure.value.clone()
        }
        _ if free => Ok(0.0),
        _ => Err(Unreadable::Missing),
    }
}

fn rating(text: &str, language: &str) -> Result<f64, Unreadable> {
    let stars = |mark: char| "★⭐☆✩".contains(mark);
    // Lower is surer: a scale, then a word or star beside it, then a bare "4.5" before a count of reviews or alone.
    let doubt = |figure: &Figure| {
        let ((before, after), rest) = (sides(text, &figure.span), text[figure.span.end..].trim_start_matches(' '));
        let (shown, on_scale) =
            (&text[figure.span.clone()], list("out of").whole(after).is_some() || after.trim() == "/");
        let scale: String = text[figure.span.end + after.len()..]
            .chars()
            .take_while(|mark| mark.is_ascii_digit() || *mark == '/')
            .collect();
        let decimal = shown.len() == 3 && shown.contains(['.', ',']);
        match () {
            () if list("out of").is_in(before) && !list("before a rating").is_in(before) && !decimal
                || before.ends_with('/') =>
            {
                None
            }
            () if on_scale && (scale == "5" || scale == "10") => Some(0),
            () if list("counts reviews").is_in(after) && !decimal => None,
            () if list("before a rating").is_in(before) || before.trim_end().ends_with(stars) => Some(1),
            () if list("after a rating").is_in(after) || rest.starts_with(stars) => Some(if decimal { 1 } else { 2 }),
            () => (decimal
                && before.trim().is_empty()
                && (after.trim().is_empty() || list("counts reviews").is_in(after)))
            .then_some(3),
        }
    };
    let plausible = |figure: &Figure| {
        figure.currency.is_none() && figure.value.as_ref().is_ok_and(|value| (0.0..=10.0).contains(value))
    };
    let rated = figures(text, language)
        .into_iter()
        .filter(plausible)
        .filter_map(|figure| Some((doubt(&figure)?, figure.value)));
    let drawn = text.matches(['★', '⭐']).count() as f64 + if text.contains('½') { 0.5 } else { 0.0 };
    let is_row = text.matches(stars).count() > 1 && drawn <= 5.0;
    rated.min_by_key(|(doubt, _)| *doubt).map_or(is_row.then_some(drawn).ok_or(Unreadable::Missing), |(_, value)| value)
}

fn duration(text: &str) -> Option<f64> {
    let found = clock::durations(text);
    // "18h30" may be a time of day. Among several such, the length of the journey is the smallest.
    let like_clock =
        |span: &Range<usize>| text[span.clone()].trim_matches(|mark: char| mark.is_ascii_digit() || mark == ' ') == "h";
    let doubt = |(minutes, span): &&(f64, Range<usize>)| {
        let (before, after) = sides(text, span);
        let aside = list("not the duration").is_in(&format!("{before}\n{after}"));
        (
            !list("before a duration").is_in(before),
            aside,
            if like_clock(span) && span.len() > 3 { *minutes as u64 } else { 0 },
        )
    };
    found.iter().min_by_key(doubt).map(|(minutes, _)| *minutes)
}

pub(super) fn minutes_of(time: Time) -> f64 {
    Time::midnight().duration_until(time).as_secs_f64() / 60.0
}

/// Days from today to the text's date.
pub(super) fn days_until(text: &str, language: &str, today: Date) -> Result<f64, Unreadable> {
    Ok(today.duration_until(date_by(Yearless::Closest, text, language, today)?).as_hours() as f64 / 24.0)
}

/// Minutes from the start of today to the text's date and time, of which one may be missing.
fn moment(text: &str, language: &str, today: Date) -> Result<f64, Unreadable> {
    if let Some(minutes) = minutes_ago(&fold(text)) {
        return Ok(-minutes);
    }
    match (days_until(text, language, today), clock::time(text).map(minutes_of)) {
        (Ok(days), minutes) => Ok(days * DAY + minutes.unwrap_or(0.0)),
        (Err(Unreadable::Missing), Some(minutes)) => Ok(minutes),
        (Err(why), _) => Err(why),
    }
}

/// Which item of a list a pick takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ranking {
    First,
    Last,
    By {
        measure: Measure,
        highest: bool,
    },
    /// The earliest in page order that meets this condition.
    FirstThat(String),
    /// Only a model can tell.
    Judged(String),
}

impl Ranking {
    pub fn parse(by: &str) -> Self {
        let mut rest = words(by);
        list("ranking filler").take(&mut rest);
        let phrase = rest.join(" ");
        if rest.is_empty() {
            return Self::First;
        }
        if let Some(entry) = list("ends").whole(&phrase) {
            return if entry.line == 0 { Self::First } else { Self::Last };
        }
        if let Some(entry) = list("rankings").whole(&phrase) {
            return Self::By { measure: Measure::ALL[entry.line / 2], highest: entry.line % 2 == 1 };
        }
        let is = |name: &str, word: &str| list(name).whole(word).map(|entry| entry.line);
        let mut after = by.split_whitespace().skip_while(|word| is("ranking filler", word).is_some());
        let first = after.next().is_some_and(|word| is("ends", word) == Some(0));
        let condition = after.skip_while(|word| is("ranking filler", word).is_some()).collect::<Vec<_>>().join(" ");
        if first && list("conditions").is_in(&condition) {
            Self::FirstThat(condition)
        } else {
            Self::Judged(by.trim().into())
        }
    }
}
