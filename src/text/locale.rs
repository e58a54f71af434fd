//! How a language tag's readers write numbers and dates.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::names::fold;
use super::vocabulary::list;
use super::{clip, words};

/// Ends a tag that no page declared.
const GUESSED: &str = "-x-guessed";
/// The language of each line of the small words. Portuguese shares a line, and its marks, with Spanish.
const SMALL_WORDS: [&str; 4] = ["en", "de", "fr", "es"];

/// A tag for a page that declares none: the language with the most small words in it, or English.
pub fn guess_language(text: &str) -> String {
    let (words, mut counts) = (words(&clip(text, 1000)), [0; SMALL_WORDS.len()]);
    for (_, entry) in list("small words").matches(&words) {
        counts.get_mut(entry.line).into_iter().for_each(|count| *count += 1);
    }
    let likeliest = SMALL_WORDS.into_iter().zip(counts).rev().max_by_key(|(_, count)| *count);
    format!("{}{GUESSED}", likeliest.map_or("en", |(language, _)| language))
}

pub(super) fn is_guessed(tag: &str) -> bool {
    tag.ends_with(GUESSED)
}

/// The tag's language and region, in lower case.
pub(super) fn parts(tag: &str) -> (String, String) {
    let tag = tag.trim().to_ascii_lowercase();
    let mut parts = tag.split(['-', '_']);
    (parts.next().unwrap_or_default().into(), parts.find(|part| part.len() == 2).unwrap_or_default().into())
}

/// What Unicode's CLDR says of a language, or of one region's use of it.
struct Conventions {
    decimal: char,
    year_first: bool,
    /// In a date with no year.
    day_first: bool,
    date_mark: char,
    /// The names of each month, parted by commas. A region has none of its own.
    months: &'static str,
}

static CONVENTIONS: LazyLock<HashMap<&str, Conventions>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let [tag, decimal, dated, yearless, mark, months] = line.split('|').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (decimal, date_mark) = (decimal.parse().ok()?, mark.parse().ok()?);
        Some((
            tag,
            Conventions { decimal, year_first: dated == "year", day_first: yearless == "day", date_mark, months },
        ))
    };
    include_str!("locales.txt").lines().filter(|line| !line.starts_with('#')).filter_map(row).collect()
});

fn conventions(tag: &str) -> Option<&'static Conventions> {
    let (language, region) = parts(tag);
    CONVENTIONS.get(format!("{language}-{region}").as_str()).or_else(|| CONVENTIONS.get(language.as_str()))
}

/// English in a country that writes a decimal comma is seen with either mark.
pub(super) fn decimal_mark(tag: &str) -> Option<char> {
    Some(conventions(tag)?.decimal).filter(|mark| *mark == '.' || parts(tag).0 != "en")
}

/// Whether 03/04 is the third of April. English does not say without a region, and some regions use both orders.
pub(super) fn day_comes_first(tag: &str) -> Option<bool> {
    let (language, region) = parts(tag);
    match (language.as_str(), region.as_str()) {
        _ if is_guessed(tag) => None,
        ("en", "" | "ca" | "za") | ("es", "us") | ("fr", "ca") => None,
        _ => Some(conventions(tag)?.day_first),
    }
}

pub(super) fn year_comes_first(tag: &str) -> bool {
    day_comes_first(tag).is_some() && conventions(tag).is_some_and(|conventions| conventions.year_first)
}

/// What stands between the numbers of a date.
pub(super) fn date_mark(tag: &str) -> char {
    conventions(tag).map_or('/', |conventions| conventions.date_mark)
}

/// The month, from 0, that a folded word names in the tag's language.
pub(super) fn month_named(word: &str, tag: &str) -> Option<usize> {
    static MONTHS: LazyLock<HashMap<&str, HashMap<String, usize>>> = LazyLock::new(|| {
        let named =
            |(month, names): (usize, &'static str)| names.split_whitespace().map(move |name| (fold(name), month));
        CONVENTIONS
            .iter()
            .map(|(tag, row)| (*tag, row.months.split(',').enumerate().flat_map(named).collect()))
            .collect()
    });
    MONTHS.get(parts(tag).0.as_str())?.get(word).copied()
}
