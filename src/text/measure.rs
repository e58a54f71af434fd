//! Measuring and ranking the items of a list by their text.

use std::ops::Range;

use jiff::civil::{Date, Time};

use super::dates::{Yearless, date_by, first_shown, minutes_ago};
use super::names::fold;
use super::numbers::{Figure, figures};
use super::units::{self, Unit};
use super::vocabulary::list;
use super::{Habits, Hints, Unreadable, clock, read_number, words};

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
    /// Whatever one of a table's columns counts.
    Figure,
}

impl Measure {
    /// In the order of the lines of the lists that name them.
    pub(super) const ALL: [Self; 5] = [Self::Price, Self::Rating, Self::Time, Self::Duration, Self::Date];

    /// Measures an item by its lines, which must leave out what is struck through.
    pub fn of(self, text: &str, language: &str, today: Date) -> Result<f64, Unreadable> {
        self.quantity(text, language, today).map(|quantity| quantity.value)
    }

    /// As `of`, with what the value is counted in.
    pub fn quantity(self, text: &str, language: &str, today: Date) -> Result<Quantity, Unreadable> {
        match self {
            Self::Price => price(text, language),
            Self::Rating => rating(text, language),
            Self::Time => moment(text, language, today).map(Quantity::bare),
            Self::Duration => duration(&fold(text)).map(Quantity::bare).ok_or(Unreadable::Missing),
            Self::Date => moment(text, language, today).map(|minutes| Quantity::bare(minutes / DAY)),
            Self::Figure => figure(text, language, today),
        }
    }

    /// The usual name of the column that holds it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Price => "price",
            Self::Rating => "rating",
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Date => "date",
            Self::Figure => "figure",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    pub value: f64,
    /// A currency, or the kind of another unit.
    unit: Option<String>,
    /// What a price is for, such as a month or a kilogram.
    basis: Option<Unit>,
    /// The top of a rating's scale.
    out_of: Option<f64>,
}

impl Quantity {
    fn bare(value: f64) -> Self {
        Self { value, unit: None, basis: None, out_of: None }
    }
}

/// The quantities on one footing: for one period, one weight or one scale. Currencies are never converted.
pub fn comparable(quantities: &[Quantity]) -> Result<Vec<f64>, Unreadable> {
    // Nothing is nothing in any currency, for any period.
    let charged = || quantities.iter().filter(|quantity| quantity.value != 0.0);
    let mut units = charged().filter_map(|quantity| quantity.unit.as_ref());
    if let Some((one, other)) = units.next().and_then(|one| Some((one, units.find(|other| *other != one)?))) {
        return Err(Unreadable::Ambiguous(format!("some are in {one} and some in {other}")));
    }
    let mut bases = charged().map(|quantity| quantity.basis.as_ref());
    let kind = |basis: Option<&Unit>| basis.map(|basis| basis.kind.clone());
    if let Some(pair) = bases.next().and_then(|one| Some([one, bases.find(|other| kind(*other) != kind(one))?])) {
        let [one, other] = pair.map(|basis| basis.map_or("for the item", |basis| &basis.name));
        return Err(Unreadable::Ambiguous(format!("some prices are {one} and some {other}")));
    }
    let mut scales = quantities.iter().filter_map(|quantity| quantity.out_of);
    let is_mixed = scales.next().is_some_and(|one| scales.any(|other| other != one));
    let footed = |quantity: &Quantity| match (is_mixed, quantity.out_of) {
        (true, None) => {
            Err(Unreadable::Ambiguous("the ratings are on several scales, and one does not say which".into()))
        }
        (true, Some(top)) => Ok(quantity.value / top),
        (false, _) => Ok(quantity.value / quantity.basis.as_ref().map_or(1.0, |basis| basis.size)),
    };
    quantities.iter().map(footed).collect()
}

/// The text on either side of a span, up to the nearest break or other number.
fn sides<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, &'a str) {
    let parts = |mark: char| mark.is_ascii_digit() || "\n\t·•|,;()".contains(mark);
    (
        text[..span.start].rsplit(parts).next().unwrap_or_default(),
        text[span.end..].split(parts).next().unwrap_or_default(),
    )
}

/// What an amount is to its item, likeliest to be the price first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Amount {
    Main,
    ByTheUnit,
    /// One of several payments.
    Instalment,
    /// A fee or a former price. In a list of delivery options it is all there is.
    Aside,
    Saving,
}

fn price(text: &str, language: &str) -> Result<Quantity, Unreadable> {
    let figures = priced(text, language);
    let kind = |index: usize| {
        let Figure { span, value, .. } = &figures[index];
        let (before, after) = sides(text, span);
        // In "$20 delivery $3" the word belongs to the second amount.
        let labels_next = figures.get(index + 1).is_some_and(|next| next.span.start <= span.end + after.len());
        let says = |lead: &str, trail: &str| list(lead).is_in(before) || !labels_next && list(trail).is_in(after);
        if says("before a saving", "after a saving") || value.as_ref().is_ok_and(|value| *value < 0.0) {
            Amount::Saving
        } else if says("before an aside", "after an aside") || before.trim_end().ends_with('+') {
            Amount::Aside
        } else if list("before an instalment").is_in(before) && instalments(text, span).is_some() {
            Amount::Instalment
        } else if after.trim_start().starts_with('/') || list("by the unit").is_in(after) {
            Amount::ByTheUnit
        } else {
            Amount::Main
        }
    };
    let free = || text.split(['\n', '·', '|']).any(|part| list("free").whole(part).is_some());
    match (0..figures.len()).map(|index| (kind(index), index)).min() {
        None | Some((Amount::Aside | Amount::Saving, _)) if free() => Ok(Quantity::bare(0.0)),
        None | Some((Amount::Saving, _)) => Err(Unreadable::Missing),
        Some((amount, index)) => {
            let Figure { span, value, currency, .. } = &figures[index];
            let times = instalments(text, span).filter(|_| amount == Amount::Instalment).unwrap_or(1.0);
            // In "$5 CAD" the code says which dollars.
            let after = text[span.end..].trim_start_matches(' ');
            let is_code = |word: &&str| word.len() == 3 && !super::amounts(&format!("1 {word}"), "").is_empty();
            let code = after.split(|mark: char| !mark.is_ascii_uppercase()).next().filter(is_code);
            let after = &after[code.map_or(0, str::len)..];
            Ok(Quantity {
                unit: code.or(currency.clone().map(|sign| &text[sign])).map(units::currency),
                // A flexbox puts "/month" on a line of its own.
                basis: units::basis(after.strip_prefix('\n').filter(|next| is_basis(next)).unwrap_or(after)),
                ..Quantity::bare(value.clone()? * times)
            })
        }
    }
}

fn is_basis(line: &str) -> bool {
    line.starts_with('/')
        || list("by the unit").is_in(line.lines().next().unwrap_or_default()) && line.starts_with(char::is_lowercase)
}

/// The count in "4 payments of" or "4 ×", before the amount at `span`.
fn instalments(text: &str, span: &Range<usize>) -> Option<f64> {
    let counted = &text[..span.start - sides(text, span).0.len()];
    counted.rsplit(|mark: char| !mark.is_ascii_digit()).next()?.parse().ok()
}

/// The amounts of money. With none: the one number that is labelled as a price, has cents or fills a line.
fn priced(text: &str, language: &str) -> Vec<Figure> {
    let (money, mut bare): (Vec<_>, Vec<_>) =
        figures(text, language).into_iter().partition(|figure| figure.currency.is_some());
    if !money.is_empty() {
        return money;
    }
    let labelled = |span: &Range<usize>| list("price labels").is_in(sides(text, span).0);
    let has_cents =
        |span: &Range<usize>| text[span.clone()].rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2);
    let fills_line = |span: &Range<usize>| {
        let is_edge = |mark: Option<char>| mark.is_none_or(|mark| mark == '\n');
        is_edge(text[..span.start].chars().next_back()) && is_edge(text[span.end..].chars().next())
    };
    let only = |test: &dyn Fn(&Range<usize>) -> bool| {
        let mut passing = (0..bare.len()).filter(|&index| test(&bare[index].span));
        passing.next().filter(|_| passing.next().is_none())
    };
    let index = only(&labelled).or_else(|| only(&has_cents)).or_else(|| only(&fills_line));
    index.map(|index| bare.swap_remove(index)).into_iter().collect()
}

/// The one number of a cell, in the base unit of its kind.
fn figure(text: &str, language: &str, today: Date) -> Result<Quantity, Unreadable> {
    let unit = units::unit_of(text, language);
    let value = read_number(text, &Hints::of_language(language, today, &Habits::default()))?
        * unit.as_ref().map_or(1.0, |unit| unit.size);
    Ok(Quantity { unit: Some(unit.map_or("no unit".into(), |unit| unit.kind)), ..Quantity::bare(value) })
}

/// How a number shows that it is a rating, surest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    OutOf,
    Labelled,
    /// "4 star" may be a hotel's class, beside its guests' rating.
    WholeStars,
    /// "4.5" alone, or before a count of reviews.
    Shape,
}

fn is_star(mark: char) -> bool {
    "★⭐☆✩".contains(mark)
}

fn rating_sign(text: &str, span: &Range<usize>) -> Option<Sign> {
    let (before, after) = sides(text, span);
    let is_over = |words: &str| list("out of").whole(words).is_some();
    let scale = text[span.end + after.len()..].split(|mark: char| !mark.is_ascii_digit() && mark != '/').next();
    let decimal = span.len() <= 4 && text[span.clone()].contains(['.', ',']);
    let counts = list("counts reviews").is_in(after);
    if is_over(before) || counts && !decimal {
        None
    } else if is_over(after) && matches!(scale, Some("5" | "10")) {
        Some(Sign::OutOf)
    } else if list("before a rating").is_in(before) || before.trim_end().ends_with(is_star) {
        Some(Sign::Labelled)
    } else if list("after a rating").is_in(after) || after.trim_start().starts_with(is_star) {
        Some(if decimal { Sign::Labelled } else { Sign::WholeStars })
    } else {
        (decimal && span.len() == 3 && before.trim().is_empty() && (counts || after.trim().is_empty()))
            .then_some(Sign::Shape)
    }
}

fn rating(text: &str, language: &str) -> Result<Quantity, Unreadable> {
    let rated = figures(text, language).into_iter().filter(|figure| figure.currency.is_none()).filter_map(|figure| {
        let value = figure.value.ok().filter(|value| (0.0..=10.0).contains(value))?;
        // In "★★★★☆ (7)" and "★★★★☆ 7" the number counts reviews.
        let after_row =
            text[..figure.span.start].trim_end().chars().rev().take_while(|&mark| is_star(mark)).count() > 1;
        let counts = after_row && !text[figure.span.clone()].contains(['.', ',']);
        let sign = rating_sign(text, &figure.span).filter(|_| !counts)?;
        let scale =
            text[figure.span.end..].split(|mark: char| !mark.is_ascii_digit()).find(|digits| !digits.is_empty());
        let out_of = scale.filter(|_| sign == Sign::OutOf).and_then(|top| top.parse().ok());
        Some((sign, Quantity { out_of, ..Quantity::bare(value) }))
    });
    let drawn = text.matches(['★', '⭐']).count() as f64 + if text.contains('½') { 0.5 } else { 0.0 };
    let row = (text.matches(is_star).count() > 1 && drawn <= 5.0).then_some(Quantity::bare(drawn));
    rated.min_by(|one, other| one.0.cmp(&other.0)).map(|(_, value)| value).or(row).ok_or(Unreadable::Missing)
}

fn duration(text: &str) -> Option<f64> {
    let found = clock::durations(text);
    let doubt = |(minutes, span): &&(f64, Range<usize>)| {
        let (before, after) = sides(text, span);
        let unit = text[span.clone()].trim_matches(|mark: char| mark.is_ascii_digit() || mark == ' ');
        // A lone "m" may be metres.
        let aside = unit == "m" || [before, after].iter().any(|side| list("not the duration").is_in(side));
        // "18h30" may be a time of day. Among several such, the length of the journey is the smallest.
        let as_clock = if unit == "h" && span.len() > 3 { *minutes as u64 } else { 0 };
        (!list("before a duration").is_in(before), aside, as_clock)
    };
    let on_a_clock = || {
        let (time, _) =
            clock::time_in(text).filter(|(_, span)| list("before a duration").is_in(sides(text, span).0))?;
        Some(minutes_of(time))
    };
    found.iter().min_by_key(doubt).map(|(minutes, _)| *minutes).or_else(on_a_clock)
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
    let minutes = clock::time(text).map(minutes_of);
    // The hour is not known here, so "2 hours ago" counts back from the last minute of today.
    if let Some(ago) =
        minutes_ago(&fold(text)).filter(|_| minutes.is_none() && first_shown(&fold(text), language).is_none())
    {
        return Ok(DAY - 1.0 - ago);
    }
    match (days_until(text, language, today), minutes) {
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

/// Whether such words as "most views" ask for the highest, and of what.
pub fn extreme_of(by: &str) -> Option<(bool, String)> {
    let mut rest = words(by);
    list("ranking filler").take(&mut rest);
    let (extreme, name) = rest.split_first().filter(|(_, name)| !name.is_empty())?;
    Some((list("extremes").whole(extreme)?.line == 1, name.join(" ")))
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
