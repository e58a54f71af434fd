//! Units, currencies and periods, so that figures are compared only on one footing.

use super::names::fold;
use super::numbers::figures;
use super::vocabulary::list;
use super::{Unreadable, words};

/// Each kind of quantity, with its units and what they are worth in the first.
const UNITS: [(&str, &[(&str, f64)]); 5] = [
    (
        "data",
        &[
            ("b byte bytes", 1.0),
            ("kb", 1e3),
            ("mb", 1e6),
            ("gb", 1e9),
            ("tb", 1e12),
            ("kib", 1024.0),
            ("mib", 1_048_576.0),
            ("gib", 1_073_741_824.0),
            ("tib", 1_099_511_627_776.0),
        ],
    ),
    (
        "weight",
        &[
            ("g grams", 1.0),
            ("mg", 1e-3),
            ("kg kilo", 1e3),
            ("t tonnes", 1e6),
            ("oz", 28.349_523_125),
            ("lb lbs", 453.592_37),
        ],
    ),
    ("volume", &[("ml", 1.0), ("cl", 10.0), ("l litre litres liter liters", 1e3)]),
    ("length", &[("mm", 1.0), ("cm", 10.0), ("m", 1e3), ("km", 1e6), ("ft", 304.8), ("mi miles", 1_609_344.0)]),
    (
        "time",
        &[
            ("s sec secs second seconds", 1.0),
            ("ms", 1e-3),
            ("min mins minute minutes", 60.0),
            ("h hr hrs hour hours", 3600.0),
            ("d day days", 86_400.0),
        ],
    ),
];
/// How many of each of the listed periods make a year.
const IN_A_YEAR: [f64; 5] = [365.0, 52.0, 12.0, 4.0, 1.0];
/// Signs and words, with the code that a page may write in their place.
const CURRENCY_CODES: [(&str, &str); 10] = [
    ("USD", "$ us$ dollar dollars"),
    ("EUR", "€ euro euros"),
    ("GBP", "£ p"),
    ("JPY", "¥ 円 yen"),
    ("INR", "₹ rs rs. rupee rupees"),
    ("CAD", "ca$ c$"),
    ("AUD", "au$ a$"),
    ("BRL", "r$ reais"),
    ("PLN", "zl"),
    ("CHF", "fr."),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// Figures of one kind can be compared.
    pub kind: String,
    /// What one of it is worth in the kind's base.
    pub size: f64,
    /// As the page has it.
    pub name: String,
}

fn unit(word: &str) -> Option<Unit> {
    let folded = fold(word);
    UNITS.iter().find_map(|(kind, units)| {
        let (_, size) = units.iter().find(|(names, _)| names.split(' ').any(|name| name == folded))?;
        Some(Unit { kind: (*kind).into(), size: *size, name: word.into() })
    })
}

pub(super) fn currency(shown: &str) -> String {
    let folded = fold(shown);
    let known = CURRENCY_CODES.iter().find(|(_, signs)| signs.split(' ').any(|sign| sign == folded));
    known.map_or_else(|| shown.to_uppercase(), |(code, _)| (*code).into())
}

/// What a price is for, from the text after it: "/ month", "per 100 g", "a year" or "per person".
pub(super) fn basis(after: &str) -> Option<Unit> {
    let line = after.split(['\n', '·', '•', '|', ',', ';', '(']).next()?.trim();
    let mut rest = words(line).into_iter().peekable();
    let linked = rest.next_if(|word| list("per").whole(word).is_some());
    let is_stated = line.starts_with('/') || linked.is_some_and(|link| link.len() == 3 && link != "for");
    let counted = rest.next()?;
    let digits = counted.find(|mark: char| !mark.is_ascii_digit()).unwrap_or(counted.len());
    let count = counted[..digits].parse::<f64>().ok().filter(|count| *count > 0.0).unwrap_or(1.0);
    let word = Some(counted[digits..].to_owned()).filter(|word| !word.is_empty()).or_else(|| rest.next())?;
    let name = format!("per {}", if count == 1.0 { word.clone() } else { format!("{count} {word}") });
    let period = |word: &str| list("periods").whole(&super::meaning::singular(word)).map(|entry| entry.line);
    // "Per user per month" is charged by the month.
    let is_linked = is_stated || !line.starts_with(|mark: char| mark.is_ascii_digit());
    let period = period(&word)
        .filter(|_| is_linked)
        .or_else(|| rest.take(2).filter(|_| is_stated).find_map(|word| period(&word)));
    match period {
        Some(line) => Some(Unit { kind: "period".into(), size: count / IN_A_YEAR[line], name }),
        None if !is_stated => None,
        None => Some(match unit(&word) {
            Some(unit) => Unit { size: unit.size * count, name, ..unit },
            None => Unit { kind: word, size: count, name },
        }),
    }
}

/// The currency or the unit of the one figure that a text holds.
pub fn unit_of(text: &str, language: &str) -> Option<Unit> {
    let figures = figures(text, language);
    if let Some(sign) = figures.iter().find_map(|figure| figure.currency.clone()) {
        return Some(Unit { kind: currency(&text[sign.clone()]), size: 1.0, name: text[sign].into() });
    }
    let [only] = &figures[..] else { return None };
    unit(text[only.span.end..].trim_start().split(|mark: char| !mark.is_alphabetic()).next()?)
}

impl Unit {
    pub fn is_currency(&self) -> bool {
        UNITS.iter().all(|(kind, _)| *kind != self.kind)
    }

    /// A value in this unit, in the other.
    pub fn convert(&self, value: f64, to: &Self) -> Result<f64, Unreadable> {
        /// Nine decimals hide the error that a float's division leaves.
        const PRECISION: f64 = 1e9;
        match (self.kind == to.kind, self.size == to.size) {
            (true, true) => Ok(value),
            (true, false) => Ok((value * self.size / to.size * PRECISION).round() / PRECISION),
            (false, _) => Err(Unreadable::Ambiguous(format!("some are in {} and some in {}", to.name, self.name))),
        }
    }
}
