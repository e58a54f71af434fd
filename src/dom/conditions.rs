//! Whether a page meets a condition.

use std::collections::HashMap;

use super::matching::{self, Grade, Use};
use super::snapshot::Snapshot;
use crate::task::Condition;
use crate::text;

/// What the judge said of each condition in words.
pub type Odds<'c> = HashMap<&'c str, f64>;

/// `None` where the judge is unsure, so that `not` cannot turn a doubt into a yes.
pub fn evaluate(condition: &Condition, snapshot: &Snapshot, odds: &Odds, bar: f64) -> Option<bool> {
    let settled_by = |parts: &[Condition], decisive: bool| {
        let verdicts: Vec<_> = parts.iter().map(|part| evaluate(part, snapshot, odds, bar)).collect();
        if verdicts.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!verdicts.contains(&None)).then_some(!decisive)
        }
    };
    match condition {
        Condition::Text(words) => Some(shows(snapshot.text(), words)),
        Condition::Url(part) => Some(
            snapshot.url.contains(part.as_str())
                || percent_encoding::percent_decode_str(&snapshot.url).decode_utf8_lossy().contains(part.as_str()),
        ),
        Condition::Control(target) => {
            let matches = matching::find(snapshot, target, Use::Press, |_| true);
            Some(matches.is_some_and(|matches| matches.grade >= Grade::Text))
        }
        Condition::Judged(words) => odds.get(words.as_str()).map(|probability| *probability >= bar),
        Condition::Not(inner) => evaluate(inner, snapshot, odds, bar).map(|holds| !holds),
        Condition::All(parts) => settled_by(parts, false),
        Condition::Any(parts) => settled_by(parts, true),
    }
}

/// The words must begin where a word does, and a number must be whole: "3 left" is not in "13 left".
fn shows(page: &str, words: &str) -> bool {
    let is_in = |page: &str, words: &str| {
        page.match_indices(words).any(|(at, _)| {
            let joins = |edge: Option<char>, beside: Option<char>, test: fn(&char) -> bool| {
                edge.is_some_and(|c| test(&c)) && beside.is_some_and(|c| test(&c))
            };
            let (before, after) = (page[..at].chars().next_back(), page[at + words.len()..].chars().next());
            !joins(words.chars().next(), before, char::is_ascii_alphanumeric)
                && !joins(words.chars().next_back(), after, char::is_ascii_digit)
        })
    };
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    // A sign is part of a number, and words alone would drop it.
    is_in(page, words)
        || is_in(&fold(page), &fold(words))
        || !words.contains(|c: char| c.is_numeric()) && text::contains_words(page, words)
}

pub fn in_words(condition: &Condition) -> Vec<&str> {
    match condition {
        Condition::Judged(words) => vec![words],
        Condition::Not(inner) => in_words(inner),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(in_words).collect(),
        _ => Vec::new(),
    }
}

/// Whether it asks only for things to be there, which a page that is still changing can already prove.
pub fn is_positive(condition: &Condition) -> bool {
    match condition {
        Condition::Not(_) | Condition::Judged(_) => false,
        Condition::All(parts) | Condition::Any(parts) => parts.iter().all(is_positive),
        _ => true,
    }
}
