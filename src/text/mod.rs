//! Names, numbers, dates and phrase lists. No I/O.
//!
//! A `language` is the page's BCP 47 tag, and may be empty.

mod actions;
mod clock;
mod conflicts;
mod currency;
mod dates;
mod difference;
mod digits;
mod encoding;
mod filter;
mod formats;
mod headers;
mod hints;
mod labels;
mod lists;
mod locale;
mod meaning;
mod measure;
mod names;
mod numbers;
mod parts;
mod phrases;
mod prose;
mod read_date;
mod read_number;
mod rewording;
mod signs;
mod statements;
mod terms;
mod units;
mod vocabulary;

pub use actions::{Action, Risk, Wording, is_bin, is_light_question, risk_of_control, risk_of_question};
pub use clock::time;
pub use currency::{currency_code, currency_codes_in, grouped_amount, is_sign_of};
pub use dates::{date, date_matches, month_caption, month_number, starts_with_date};
pub use difference::{Difference, Named, Wanted, only_modifies};
pub use digits::{is_raised, raised};
pub use encoding::decode;
pub use filter::Filter;
pub use formats::{format_date, format_time, has_date_pattern};
pub use headers::{Content, HeaderFit, class_names, header_fit, is_extra, names_a_code};
pub use hints::{Habits, Hints, Period, read_alone, read_in_column};
pub use labels::*;
pub use lists::{Count, ListPhrase, counts, is_blank, is_in_series};
pub use locale::guess_language;
pub use meaning::{content_words, counts_several, icon_meaning, is_comparative, is_divider, likeness};
pub use measure::{Measure, Quantity, Ranking, comparable, extreme_of};
pub use names::*;
pub use numbers::{amounts, number};
pub use phrases::Phrase;
pub use prose::*;
pub use read_date::read_date;
pub use read_number::read_number;
pub use rewording::{Rewording, rewording};
pub use statements::{Stance, bears_out, has_negation, has_words, is_longer_name, is_named_in, says_taken, stance_in};
pub use terms::BREAK;
pub use units::{Unit, unit_of};

#[cfg(test)]
mod tests;

/// Why a text gave no value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    /// A clause that explains both readings.
    Ambiguous(String),
}

impl Unreadable {
    /// Why `shown` could not be read as that kind of thing.
    pub fn clause(self, shown: &str, kind: &str) -> String {
        match self {
            Self::Missing => format!("{shown} is no {kind}"),
            Self::Ambiguous(why) => why,
        }
    }

    /// The reading of `shown`, if it has exactly one.
    fn unless_one<T: PartialEq + std::fmt::Display>(shown: &str, mut readings: Vec<T>) -> Result<T, Self> {
        let other = readings.iter().find(|other| **other != readings[0]);
        if let Some(other) = other {
            let shown = clip(&shown.split_whitespace().collect::<Vec<_>>().join(" "), 80);
            return Err(Self::Ambiguous(format!("\"{shown}\" could be {} or {other}", readings[0])));
        }
        readings.pop().ok_or(Self::Missing)
    }
}

/// Compiles a pattern of this module, whose `\d` and `\b` are ASCII: that keeps it fast on any text.
fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(&source.replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)")).expect("a built-in pattern is valid")
}

/// The whole number that a pattern's group caught.
fn caught<T: std::str::FromStr>(found: &regex::Captures, group: &str) -> Option<T> {
    found.name(group)?.as_str().parse().ok()
}
