//! Conditions on an item that code can compute, such as "rated 4 or more and under 500".

use std::cmp::Ordering;
use std::ops::Range;

use jiff::civil::Date;

use super::measure::{days_until, minutes_of};
use super::names::fold;
use super::numbers::figures;
use super::vocabulary::list;
use super::{Measure, Unreadable, clock, dates, words};

/// How a value may compare with a bound.
type Allowed = &'static [Ordering];

/// In the order of the lines of the list of comparisons.
const COMPARISONS: [Allowed; 4] = [
    &[Ordering::Less],
    &[Ordering::Less, Ordering::Equal],
    &[Ordering::Equal, Ordering::Greater],
    &[Ordering::Greater],
];
const LONGEST: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub struct Filter(Vec<Test>);

#[derive(Debug, Clone, PartialEq)]
struct Test {
    measure: Measure,
    allowed: Allowed,
    bound: Bound,
}

#[derive(Debug, Clone, PartialEq)]
enum Bound {
    Value(f64),
    /// As written, since its year may depend on today.
    Date(String),
}

impl Filter {
    /// None if any part of the words cannot be computed.
    pub fn parse(words: &str) -> Option<Self> {
        if words.len() > LONGEST {
            return None;
        }
        let text = fold(words);
        let signs = [
            ("<=", "at most"),
            ("≤", "at most"),
            (">=", "at least"),
            ("≥", "at least"),
            ("<", "under"),
            (">", "over"),
            ("+", "or more"),
            ("★", "stars"),
            ("%", "percent"),
        ];
        let text = signs.iter().fold(text, |text, (sign, said)| text.replace(sign, &format!(" {said} ")));
        let tokens: Vec<&str> = text.split_whitespace().collect();
        clauses(&tokens, 4).map(Self)
    }

    /// What it compares, each once.
    pub fn measures(&self) -> Vec<Measure> {
        Measure::ALL.into_iter().filter(|measure| self.0.iter().any(|test| test.measure == *measure)).collect()
    }

    /// Whether an item with this text passes. One part that fails settles it, even if another cannot be read.
    pub fn holds(&self, text: &str, language: &str, today: Date) -> Result<bool, Unreadable> {
        let results: Vec<_> = self.0.iter().map(|test| test.holds(text, language, today)).collect();
        if results.contains(&Ok(false)) {
            Ok(false)
        } else {
            results.into_iter().find(Result::is_err).unwrap_or(Ok(true))
        }
    }
}

impl Test {
    fn holds(&self, text: &str, language: &str, today: Date) -> Result<bool, Unreadable> {
        let (value, bound) = match &self.bound {
            Bound::Date(bound) => (days_until(text, language, today)?, days_until(bound, language, today)?),
            Bound::Value(bound) if self.measure == Measure::Time => {
                (minutes_of(clock::time(text).ok_or(Unreadable::Missing)?), *bound)
            }
            Bound::Value(bound) => (self.measure.of(text, language, today)?, *bound),
        };
        Ok(value.partial_cmp(&bound).is_some_and(|order| self.allowed.contains(&order)))
    }
}

/// Up to `most` clauses. An "and" or a comma may part two, or belong to one, as in "4 and up".
fn clauses(tokens: &[&str], most: usize) -> Option<Vec<Test>> {
    clause(tokens).or_else(|| {
        let ends = (1..tokens.len()).filter(|&at| most > 1 && (is_and(tokens[at]) || tokens[at - 1].ends_with(',')));
        ends.take(3).find_map(|at| {
            Some([clause(&tokens[..at])?, clauses(&tokens[at + usize::from(is_and(tokens[at]))..], most - 1)?].concat())
        })
    })
}

fn is_and(word: &str) -> bool {
    list("and").whole(word).is_some()
}

fn clause(tokens: &[&str]) -> Option<Vec<Test>> {
    let Some(between) = tokens.iter().position(|word| list("between").whole(word).is_some()) else {
        let (measure, bound, allowed) = side(&tokens.join(" "))?;
        // "Rated 4" names its measure and so needs no comparison; a bare "4" does.
        let allowed = allowed.or(measure.map(|_| &[Ordering::Equal][..]))?;
        return Some(vec![Test { measure: measure.unwrap_or(Measure::Price), allowed, bound }]);
    };
    let and = between + tokens[between..].iter().position(|word| is_and(word))?;
    let (low, high) = ([&tokens[..between], &tokens[between + 1..and]].concat().join(" "), tokens[and + 1..].join(" "));
    let (mut from, to) = (side(&low)?, side(&high)?);
    // In "between 6 and 9 pm" the unit belongs to both.
    if from.0.is_none() && to.0.is_some() {
        from = side(&format!("{low}{}", high.rsplit(char::is_numeric).next()?))?;
    }
    let measure = from.0.or(to.0).unwrap_or(Measure::Price);
    let rises = !matches!((&from.1, &to.1), (Bound::Value(low), Bound::Value(high)) if low > high);
    let sound = rises
        && from.2.or(to.2).is_none()
        && to.0.map_or(matches!(measure, Measure::Price | Measure::Rating), |other| other == measure);
    sound.then(|| {
        vec![
            Test { measure, allowed: COMPARISONS[2], bound: from.1 },
            Test { measure, allowed: COMPARISONS[1], bound: to.1 },
        ]
    })
}

/// One quantity, with the measure and comparison that its words name. None if any word is left over.
fn side(text: &str) -> Option<(Option<Measure>, Bound, Option<Allowed>)> {
    let of_time = list("times").is_in(text);
    let (shown, bound, span) = quantity(text, of_time)?;
    let mut rest = words(&format!("{} {}", &text[..span.start], &text[span.end..]));
    let comparisons = list("comparisons").take(&mut rest);
    let named: Vec<Measure> = list("measures").take(&mut rest).into_iter().map(|line| Measure::ALL[line]).collect();
    list("filter filler").take(&mut rest);
    let measure = shown.or(named.first().copied());
    let agrees = |named: &Measure| Some(*named) == measure || (*named, measure) == (Measure::Time, Some(Measure::Date));
    let has_unit = shown.is_some() || !of_time && matches!(measure, None | Some(Measure::Price | Measure::Rating));
    (rest.is_empty() && comparisons.len() < 2 && named.iter().all(agrees) && has_unit)
        .then(|| (measure, bound, comparisons.first().map(|&line| COMPARISONS[line])))
}

fn quantity(text: &str, of_time: bool) -> Option<(Option<Measure>, Bound, Range<usize>)> {
    if let Some(shown) = dates::first_shown(text, "") {
        return Some((Some(Measure::Date), Bound::Date(text[shown.span.clone()].into()), shown.span));
    }
    let last_word = text.rfind(' ').map_or(0, |space| space + 1);
    if list("near days").whole(&text[last_word..]).is_some() {
        return Some((Some(Measure::Date), Bound::Date(text[last_word..].into()), last_word..text.len()));
    }
    let named = || clock::time_in(&text[last_word..]).map(|(time, _)| (time, last_word..text.len()));
    let time = clock::time_in(text)
        .or_else(named)
        .map(|(time, span)| (Some(Measure::Time), Bound::Value(minutes_of(time)), span));
    let length = clock::durations(text)
        .into_iter()
        .next()
        .map(|(minutes, span)| (Some(Measure::Duration), Bound::Value(minutes), span));
    if of_time { time.or(length) } else { length.or(time) }.or_else(|| {
        // Nobody sets a bound to three decimals, so "1,000" and "1.000" are both a thousand.
        let readings = ["en", "de"].into_iter().filter_map(|language| figures(text, language).into_iter().next());
        let (value, figure) = readings
            .filter_map(|figure| Some((figure.value.clone().ok()?, figure)))
            .max_by(|one, other| one.0.total_cmp(&other.0))?;
        Some((figure.currency.map(|_| Measure::Price), Bound::Value(value), figure.span))
    })
}
