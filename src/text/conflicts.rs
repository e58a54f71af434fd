//! Whether two wordings are about one thing and say what cannot both be meant.

use std::collections::HashSet;
use std::ops::Range;

use super::meaning::stem;
use super::terms::{Terms, series};
use super::vocabulary::list;

/// The shortest word that a prefix negates: "pin" in "unpin", but not "to" in "into".
const SHORTEST_NEGATED: usize = 3;

/// One of the two wordings.
struct Side<'t> {
    terms: &'t Terms,
    stems: Vec<String>,
    /// The words that say nothing of what it is about.
    idle: Vec<bool>,
    negations: Vec<Range<usize>>,
}

impl<'t> Side<'t> {
    fn of(terms: &'t Terms) -> Self {
        Self {
            terms,
            stems: terms.words.iter().map(|word| stem(word)).collect(),
            idle: terms.marked(&["small words", "auxiliaries", "role nouns", "hints"]),
            negations: terms.negations(),
        }
    }

    /// Whether the other says all that this does, but for the words in `apart`.
    fn is_within(&self, other: &Self, apart: &[Range<usize>]) -> bool {
        (0..self.stems.len()).all(|at| {
            self.idle[at] || apart.iter().any(|span| span.contains(&at)) || other.stems.contains(&self.stems[at])
        })
    }

    /// The first word of substance that the other has too.
    fn first_shared(&self, other: &Self) -> Option<usize> {
        (0..self.stems.len()).find(|at| !self.idle[*at] && other.stems.contains(&self.stems[*at]))
    }
}

/// Wordings that merely differ do not conflict: "no chatting" may well mean "Quiet journey".
pub(super) fn conflict(one: &Terms, other: &Terms) -> bool {
    let (one, other) = (Side::of(one), Side::of(other));
    let either = |test: fn(&Side, &Side) -> bool| test(&one, &other) || test(&other, &one);
    // "Do not accept" is no opposite of "Reject".
    let agree_in_sign = one.negations.is_empty() == other.negations.is_empty();
    either(negates)
        || either(quantifies)
        || agree_in_sign && (either(negates_by_prefix) || are_opposite(&one, &other))
        || have_other_identifiers(&one, &other)
        || are_other_members("months", &one, &other)
        || are_other_members("weekdays", &one, &other)
        || are_reversed(&one, &other)
}

fn negates(longer: &Side, plain: &Side) -> bool {
    let is_hint = |span: &Range<usize>| longer.idle[span.start] && longer.idle[span.end - 1];
    let negations: Vec<_> = longer.negations.iter().filter(|span| !is_hint(span)).cloned().collect();
    let Some(shared) = longer.first_shared(plain).filter(|_| !negations.is_empty()) else { return false };
    let governs = |span: &Range<usize>| span.end <= shared && longer.terms.clause(shared).contains(&span.start);
    plain.negations.is_empty()
        && plain.is_within(longer, &[])
        && (negations.iter().any(governs) || longer.is_within(plain, &negations))
}

fn quantifies(longer: &Side, plain: &Side) -> bool {
    let (mut quantifiers, idle) = (longer.terms.spans("quantifiers"), longer.terms.marked(&["idle quantifiers"]));
    quantifiers.retain(|span| !idle[span.start]);
    let is_shared = |at: usize| longer.stems.get(at).is_some_and(|stem| plain.stems.contains(stem));
    let follows = |span: &Range<usize>| {
        span.start > 0 && is_shared(span.start - 1) && longer.terms.clause(span.start).start < span.start
    };
    !quantifiers.is_empty()
        && plain.terms.spans("quantifiers").is_empty()
        && !quantifiers.iter().any(|span| span.clone().all(is_shared))
        && plain.first_shared(longer).is_some()
        && plain.is_within(longer, &[])
        && (quantifiers.iter().any(follows) || longer.is_within(plain, &quantifiers))
}

/// Whether, but for these words of each, one says all that the other does.
fn match_but_for(one: &Side, these: &[Range<usize>], other: &Side, those: &[Range<usize>]) -> bool {
    one.is_within(other, these) || other.is_within(one, those)
}

fn negates_by_prefix(longer: &Side, plain: &Side) -> bool {
    fn own<'s>(side: &'s Side, other: &'s Side) -> impl Iterator<Item = (Range<usize>, &'s String)> {
        let words = side.terms.words.iter().enumerate().map(|(at, word)| (at..at + 1, word));
        words.filter(|(_, word)| word.chars().count() >= SHORTEST_NEGATED && !other.terms.words.contains(word))
    }
    own(longer, plain).any(|(this, negated)| {
        own(plain, longer).any(|(that, word)| {
            negated.strip_suffix(word.as_str()).is_some_and(|prefix| list("negating prefixes").whole(prefix).is_some())
                && match_but_for(longer, std::slice::from_ref(&this), plain, &[that])
        })
    })
}

/// Where a side has a list's phrases, and the lines of the list that they are on.
fn lines_of(name: &str, side: &Side) -> (Vec<Range<usize>>, HashSet<usize>) {
    list(name).matches(&side.terms.words).into_iter().map(|(span, entry)| (span, entry.line)).unzip()
}

fn are_opposite(one: &Side, other: &Side) -> bool {
    let ((these, own), (those, others)) = (lines_of("opposites", one), lines_of("opposites", other));
    own.difference(&others).any(|line| others.contains(&(line ^ 1)) && !own.contains(&(line ^ 1)))
        && match_but_for(one, &these, other, &those)
        && (one.first_shared(other).is_some() || one.is_within(other, &these) && other.is_within(one, &those))
}

fn are_other_members(name: &str, one: &Side, other: &Side) -> bool {
    let ((these, own), (those, others)) = (lines_of(name, one), lines_of(name, other));
    !own.is_empty()
        && !others.is_empty()
        && own.is_disjoint(&others)
        && one.is_within(other, &these)
        && other.is_within(one, &those)
}

fn have_other_identifiers(one: &Side, other: &Side) -> bool {
    // "007" may be 7, and "1,250" may be 1250.
    let value = |spelt: &str| spelt.trim_start_matches('0').replace([',', ' '], "");
    let lacking = |side: &Side, other: &Side| -> (Vec<Range<usize>>, Vec<String>) {
        let others: Vec<_> = other.terms.identifiers().iter().map(|(_, spelt)| value(spelt)).collect();
        side.terms.identifiers().into_iter().filter(|(_, spelt)| !others.contains(&value(spelt))).unzip()
    };
    let ((these, own), (those, others)) = (lacking(one, other), lacking(other, one));
    let extends = |long: &str, short: &str| short.contains(char::is_alphabetic) && long.starts_with(short);
    let is_amount = |spelt: &str| spelt.replace(',', "").parse::<f64>().is_ok();
    // "6:30 pm" is 18:30.
    let by_halves = |side: &Side| side.terms.words.iter().any(|word| word.ends_with("pm") || word.ends_with("am"));
    let rivals = |this: &String, that: &String| {
        (series(this) == series(that)
            || is_amount(this) && is_amount(that)
            || extends(this, that)
            || extends(that, this))
            && !(this.contains(':') && by_halves(one) != by_halves(other))
    };
    own.iter().any(|this| others.iter().any(|that| rivals(this, that))) && match_but_for(one, &these, other, &those)
}

/// "English to French" and "French to English".
fn are_reversed(one: &Side, other: &Side) -> bool {
    let leads = |side: &Side| -> Vec<(String, String)> {
        let after = |span: Range<usize>| {
            let object = (span.end..side.stems.len()).find(|at| !side.idle[*at] || at + 1 == side.stems.len())?;
            Some((side.stems[span.start].clone(), side.stems[object].clone()))
        };
        side.terms.spans("directions").into_iter().filter_map(after).collect()
    };
    let (these, those) = (leads(one), leads(other));
    let is_turned = |lead: &(String, String)| {
        !those.contains(lead)
            && other.stems.contains(&lead.1)
            && those.iter().any(|(direction, object)| *direction == lead.0 && one.stems.contains(object))
    };
    these.iter().any(is_turned)
}
