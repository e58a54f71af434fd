//! Whether a text says something, denies it, or only has its words.

use std::ops::Range;

use super::conflicts::conflict;
use super::difference::{Wanted, changing_words};
use super::meaning::{singular, unified};
use super::names::{contains_words, fold};
use super::terms::{Gap, Terms};
use super::vocabulary::list;

/// How many words away a negation is still heeded.
const REACH: usize = 10;
/// A longer sentence is not one statement, and is too costly to compare word by word.
const LONGEST_SENTENCE: usize = 400;

/// What a text does with some words that it has, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// "Not paid", "to be paid", "Paid: no".
    Denied,
    /// A negation is near, and may or may not be about them.
    Doubtful,
    Stated,
}

/// The best stance that `text` takes on the wanted words, if it has them whole.
pub fn stance_in(wanted: &Wanted, text: &str, language: &str) -> Option<Stance> {
    let Some(first) = wanted.terms.words.first() else {
        return contains_words(text, wanted.words).then_some(Stance::Stated);
    };
    let first = first.trim_start_matches(|mark: char| !mark.is_alphanumeric());
    let lines: Vec<_> = text.lines().collect();
    // The words may run over as many lines as there are of them, and the next line may answer them.
    let starts = (0..lines.len()).filter(|at| fold(lines[*at]).replace(['\'', '’'], "").contains(first));
    let mut best = None;
    for at in starts {
        let own = Terms::of(lines[at]).len();
        let terms = Terms::of(&lines[at..lines.len().min(at + wanted.terms.len() + 1)].join("\n"));
        for span in terms.find(&wanted.terms).take_while(|span| span.start < own) {
            best = best.max(Some(stance(&terms, span, language)));
            if best == Some(Stance::Stated) {
                return best;
            }
        }
    }
    best
}

/// Whether a line names what the wanted words do: it has them whole, and neither denies them nor makes them another
/// thing, as "INV-1 (copy)" does.
pub fn is_named_in(wanted: &Wanted, line: &str, language: &str) -> bool {
    if wanted.terms.len() == 0 {
        return contains_words(line, wanted.words);
    }
    let terms = Terms::of(line);
    let qualifiers = terms.marked(&["namesakes"]);
    terms.find(&wanted.terms).any(|span| {
        let beside = [span.start.checked_sub(1), Some(span.end)];
        !beside.into_iter().flatten().any(|at| qualifiers.get(at) == Some(&true))
            && stance(&terms, span, language) > Stance::Denied
    })
}

/// Whether a line says that a form was taken, in a clause with no negation and with no regret beside it.
pub fn says_taken(line: &str) -> bool {
    let terms = Terms::of(line);
    let negations = terms.negations();
    let is_stated = |span: &Range<usize>| {
        let clause = terms.clause(span.start);
        !negations.iter().any(|negation| clause.contains(&negation.start))
    };
    terms.spans("taken").iter().any(is_stated) && terms.spans("Regret").is_empty()
}

pub fn has_negation(line: &str) -> bool {
    !Terms::of(line).negations().is_empty()
}

/// Whether it has so many words that are no numbers. In a script without spaces, each letter counts as one.
pub fn has_words(line: &str, count: usize) -> bool {
    Terms::of(line).words.iter().filter(|word| !word.contains(char::is_numeric)).count() >= count
}

/// Whether a text is another proper name that ends in this one, as "Mary Ann Lee" does in "Ann Lee".
pub fn is_longer_name(text: &str, name: &str) -> bool {
    let is_proper = |word: &str| word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase);
    text.split_once(' ').is_some_and(|(first, rest)| {
        name.contains(' ')
            && rest.to_lowercase() == name.to_lowercase()
            && text.split(' ').all(is_proper)
            && list("titles").whole(first).is_none()
    })
}

fn stance(terms: &Terms, span: Range<usize>, language: &str) -> Stance {
    let (terms, span) = terms.around(span, REACH);
    let (start, end) = (terms.clause(span.start).start, terms.clause(span.end - 1).end);
    let language = language.split('-').next().unwrap_or_default();
    let is_real = |found: &Range<usize>| {
        list("false negations").whole(&format!("{language} {}", terms.words[found.clone()].join(" "))).is_none()
    };
    let (auxiliaries, conjunctions) = (terms.marked(&["auxiliaries"]), terms.marked(&["conjunctions"]));
    let is_direct = |between: Range<usize>| !auxiliaries[between].contains(&false);
    let is_before = |found: &Range<usize>| found.start >= start && found.end <= span.start;
    let before: Vec<_> = terms.negations().into_iter().filter(is_before).filter(is_real).collect();
    let mut unfulfilled = terms.spans("unfulfilled").into_iter().filter(is_before);
    let is_answered_no =
        span.end < terms.len() && end == span.end && terms.is(terms.clause(end), "no") && !terms.is_number(end + 1);
    let sees = terms.marked(&["auxiliaries", "sees"]);
    if before.iter().any(|found| is_direct(found.end..span.start))
        || unfulfilled.any(|found| !sees[found.end..span.start].contains(&false))
        || is_answered_no && terms.gap(end) == Gap::Colon
    {
        return Stance::Denied;
    }
    let mut after = ["denials", "failures"].into_iter().flat_map(|name| terms.spans(name));
    let is_doubtful = before.iter().any(|found| !conjunctions[found.end..span.start].contains(&true))
        || after
            .any(|found| (span.end..end).contains(&found.start) && is_direct(span.end..found.start) && is_real(&found))
        || is_answered_no && terms.gap(end) == Gap::Line;
    if is_doubtful { Stance::Doubtful } else { Stance::Stated }
}

/// Whether the lines bear out a claim in plain words, such as "the booking is confirmed". Lines that lack its words
/// may say the same in others, so only a line that denies it makes it false.
pub fn bears_out<'l>(claim: &str, lines: impl IntoIterator<Item = &'l str>) -> Option<bool> {
    let claim = Terms::of(claim);
    let (substance, negated) = (substance_of(&claim), !claim.negations().is_empty());
    let sentences =
        lines.into_iter().flat_map(|line| line.split_inclusive(['?', '!', '。']).flat_map(|part| part.split(". ")));
    let verdicts = sentences
        .filter(|sentence| sentence.len() <= LONGEST_SENTENCE && !sentence.ends_with('?'))
        .filter_map(|sentence| {
            let terms = Terms::of(sentence);
            let said = substance_of(&terms);
            let lacking = substance.iter().filter(|word| !said.contains(word)).count();
            if lacking == 0 {
                let changes = |terms: &Terms| {
                    let unfulfilled = terms.marked(&["unfulfilled", "failures"]);
                    changing_words(terms)
                        .iter()
                        .zip(unfulfilled)
                        .filter(|(changes, pending)| **changes || *pending)
                        .count()
                };
                let is_negated = !terms.negations().is_empty();
                if is_negated != negated {
                    // In "Order confirmed, no need to call", the negation is about something else.
                    return (terms.clauses().count() == 1 && said.len() <= substance.len() + 1).then_some(false);
                }
                (changes(&terms) == changes(&claim) && !conflict(&claim, &terms)).then_some(true)
            } else {
                (lacking == 1
                    && substance.len() > 1
                    && said.len() == substance.len()
                    && claim.identifiers().is_empty()
                    && conflict(&claim, &terms))
                .then_some(false)
            }
        });
    let mut verdicts = verdicts.filter(|_| !substance.is_empty());
    let first = verdicts.next()?;
    verdicts.all(|verdict| verdict == first).then_some(first)
}

/// What a statement is about, without its sign.
fn substance_of(terms: &Terms) -> Vec<String> {
    let idle = terms.marked(&["small words", "auxiliaries", "negations", "on show"]);
    unified(&terms.words_without(&idle)).iter().map(|word| singular(word)).collect()
}
