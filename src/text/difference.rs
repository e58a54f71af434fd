//! How a name differs from what was wanted. Targets, options, suggestions and rows are all judged by this.

use std::ops::Range;

use super::conflicts::conflict;
use super::meaning::stem;
use super::names::{Fit, fit};
use super::prose::clip;
use super::terms::{Gap, Terms, series};

/// Words are compared each with each, so no more of a name is read than this. A longer one is never harmless.
const LONGEST_NAME: usize = 1000;
/// A count of messages or items has at most this many digits. A longer number is a year or an identifier.
const COUNT_DIGITS: usize = 3;
/// An identifier this long names one thing, whatever is said after it. A shorter one may be a page or a quantity.
const SHORTEST_IDENTIFIER: usize = 3;
/// In words.
const SHORTEST_HINT: usize = 4;
/// The length of a code for a country, a currency or an airport.
const CODE_LETTERS: std::ops::RangeInclusive<usize> = 2..=4;

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    /// It is the negation, the opposite, all of them or another number. No judge is even offered it.
    Conflicting,
    /// Only a judge can tell.
    Unknown,
    /// It adds what cannot change the meaning, such as a count, a price or a hint.
    Harmless,
    /// It differs at most in case, accents, spacing and punctuation.
    Same,
}

impl Difference {
    pub fn is_sure(self) -> bool {
        self >= Self::Harmless
    }
}

/// What bears the name, which decides what is harmless: "(next day)" describes an option, but would change an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Action,
    /// A link, a tab or a row, which leads to something.
    Link,
    Field,
    Toggle,
    Option,
    /// A picture, whose words come from classes and file names.
    Icon,
}

/// A step's words for something, ready to be compared with many names.
pub struct Wanted<'t> {
    pub words: &'t str,
    pub(super) terms: Terms,
}

impl<'t> Wanted<'t> {
    pub fn new(words: &'t str) -> Self {
        Self { words, terms: Terms::of(words) }
    }

    pub fn difference(&self, name: &str, named: Named) -> Difference {
        self.difference_about(name, named, "")
    }

    /// `subject` is what the name is already known to be about. In the row of INV-1, "Edit INV-1" is "Edit".
    pub fn difference_about(&self, name: &str, named: Named, subject: &str) -> Difference {
        let read = clip(name, LONGEST_NAME);
        let terms = Terms::of(&read);
        let is_harmless = |span| Extras { wanted: self, name, terms: &terms, span, named }.are_harmless(subject);
        if self.is_spelt(name, &terms) {
            Difference::Same
        } else if self.words.len() > LONGEST_NAME {
            Difference::Unknown
        } else if conflict(&self.terms, &terms) {
            Difference::Conflicting
        } else if read == name && terms.find(&self.terms).any(is_harmless) {
            Difference::Harmless
        } else {
            Difference::Unknown
        }
    }

    pub fn is_same(&self, name: &str) -> bool {
        fit(self.words, name) > Some(Fit::Part) && self.is_spelt(name, &Terms::of(name))
    }

    pub fn conflicts_with(&self, name: &str) -> bool {
        self.difference(name, Named::Action) == Difference::Conflicting
    }

    /// Whether `name` is these words and then more, which takes nothing back: "Ada Lovelace" for "Ada", or "Egypt"
    /// for "Egy". An identifier or an address is never the start of another.
    pub fn is_completed_by(&self, name: &str) -> bool {
        let terms = Terms::of(&clip(name, LONGEST_NAME));
        let Some((last, earlier)) = self.terms.words.split_last() else { return false };
        let (end, changes) = (self.terms.len(), changing_words(&terms));
        let is_unfinished = self.terms.identifiers().last().is_none_or(|(span, _)| span.end < end)
            && terms.words.starts_with(earlier)
            && terms.words.get(end - 1).is_some_and(|word| word.starts_with(last) && !terms.is_number(end - 1))
            && terms.identifiers().iter().all(|(span, _)| !span.contains(&(end - 1)))
            && terms.gap(end) >= Gap::Space;
        (is_unfinished || terms.find(&self.terms).any(|span| span.start == 0))
            && !changes[end..].contains(&true)
            && !conflict(&self.terms, &terms)
    }

    /// Whether `text` has an identifier of the same series as one of these words', but not that one.
    pub fn has_rival_in(&self, text: &str) -> bool {
        let own = self.terms.identifiers();
        let others = if own.is_empty() { Vec::new() } else { Terms::of(&clip(text, LONGEST_NAME)).identifiers() };
        // Bare numbers are of one series only if they are as long: an order's number is not its quantity.
        let rivals = |one: &str, other: &str| {
            series(one) == series(other) && (one.contains(char::is_alphabetic) || one.len() == other.len())
        };
        own.iter().filter(|(_, spelt)| spelt.len() >= SHORTEST_IDENTIFIER).any(|(_, spelt)| {
            others.iter().all(|(_, other)| other != spelt) && others.iter().any(|(_, other)| rivals(spelt, other))
        })
    }

    fn is_spelt(&self, name: &str, terms: &Terms) -> bool {
        fit(self.words, name) > Some(Fit::Part) && self.terms.signs() == terms.signs()
    }
}

/// Whether a text is only words that change what stands beside them, as "all" or "not now" are.
pub fn only_modifies(text: &str) -> bool {
    let terms = Terms::of(&clip(text, LONGEST_NAME));
    let (changes, idle) = (changing_words(&terms), terms.marked(&["small words", "auxiliaries", "hints"]));
    changes.contains(&true) && changes.iter().zip(idle).all(|(changes, idle)| *changes || idle)
}

/// For each word, whether it is a negation, a quantifier or a qualifier, and no part of a known hint.
pub(super) fn changing_words(terms: &Terms) -> Vec<bool> {
    let mut changes = terms.marked(&["quantifiers", "qualifiers"]);
    terms.negations().into_iter().for_each(|span| changes[span].fill(true));
    terms.spans("hints").into_iter().for_each(|span| changes[span].fill(false));
    changes
}

/// For each word, whether it is harmless beside any name: a hint, a count in brackets or a price.
pub(super) fn hints(terms: &Terms) -> Vec<bool> {
    let (mut hints, around) = (terms.marked(&["hints"]), terms.marked(&["around a price"]));
    for clause in terms.clauses() {
        let first = terms.words[clause.start].trim_end_matches('+');
        let is_small = first.len() <= COUNT_DIGITS && first.bytes().all(|byte| byte.is_ascii_digit());
        let is_counted = terms.is(clause.start + 1..clause.end, "counted");
        if is_small && (is_counted || clause.len() == 1 && terms.gap(clause.start) == Gap::Bracket) {
            hints[clause].fill(true);
        }
    }
    for price in (0..terms.len()).filter(|at| terms.unit(*at).is_some_and(|unit| unit != '%')) {
        let start = (0..price).rfind(|at| !around[*at]).map_or(0, |at| at + 1);
        let end = (price + 1..terms.len()).find(|at| !around[*at]).unwrap_or(terms.len());
        hints[start..end].fill(true);
    }
    hints
}

fn is_code(text: &str) -> bool {
    CODE_LETTERS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The words of a name around the wanted ones.
struct Extras<'a> {
    wanted: &'a Wanted<'a>,
    name: &'a str,
    terms: &'a Terms,
    /// Where the wanted words are.
    span: Range<usize>,
    named: Named,
}

impl Extras<'_> {
    fn are_harmless(&self, subject: &str) -> bool {
        let (terms, span) = (self.terms, &self.span);
        let mut harmless = hints(terms);
        // "Pay £5" is not "Pay £5 £50", though "25 seats" is "25 seats ($250)".
        if span.clone().any(|at| self.wanted.terms.unit(at - span.start).is_some()) {
            (0..terms.len()).filter(|at| terms.is_number(*at)).for_each(|at| harmless[at] &= terms.unit(at).is_none());
        }
        harmless[span.clone()].fill(true);
        let changes = changing_words(terms);
        let own: Vec<_> = self.wanted.terms.identifiers().iter().map(|(_, spelt)| series(spelt)).collect();
        let mut rivals = terms.identifiers().into_iter().filter(|(_, spelt)| own.contains(&series(spelt)));
        if (0..terms.len()).any(|at| changes[at] && !harmless[at]) || rivals.any(|(at, _)| !harmless[at.start]) {
            return false;
        }
        let explained = [self.usual_words(), self.asides(), self.rest_of_open_name(), self.repeats_of(subject)];
        explained.into_iter().flatten().for_each(|span| harmless[span].fill(true));
        !harmless.contains(&false)
    }

    /// The words that such a control often has before or after its name.
    fn usual_words(&self) -> Vec<Range<usize>> {
        let (terms, span) = (self.terms, &self.span);
        let (before, after) = match self.named {
            Named::Action => ("before an action", "after an action"),
            Named::Link => ("before a link", "after a link"),
            Named::Field => ("before a field", "after a field"),
            Named::Toggle | Named::Option => ("before a toggle", "after a toggle"),
            Named::Icon => return Vec::from_iter(std::iter::once(0..terms.len())),
        };
        let mut spans = Vec::new();
        if self.named != Named::Option {
            spans.extend(terms.spans(before).into_iter().filter(|found| found.end <= span.start));
            spans.extend(terms.spans(after).into_iter().filter(|found| found.start >= span.end));
        }
        spans.extend(terms.spans("compounds").into_iter().filter(|found| found.start == span.start));
        // "Username or email" is either.
        let clause = terms.clause(span.start);
        let is_or = |at: usize| clause.contains(&at) && terms.is(at..at + 1, "alternatives");
        if self.named == Named::Field {
            spans.extend(is_or(span.end).then_some(span.end..clause.end));
            spans.extend((span.start > 0 && is_or(span.start - 1)).then_some(clause.start..span.start));
        }
        spans
    }

    /// The clauses that only describe what the wanted words name.
    fn asides(&self) -> Vec<Range<usize>> {
        let (terms, span) = (self.terms, &self.span);
        let first = terms.clause(0);
        let is_after_code = terms.clause(span.start).start == first.end
            && (self.name.split(|mark: char| !mark.is_alphanumeric()).next().is_some_and(is_code) && first.len() == 1
                || terms.identifiers().first().is_some_and(|(at, _)| *at == first));
        let leads = first.contains(&span.start) || is_after_code || is_code(self.wanted.words) || self.is_identifier();
        let field_hints = terms.marked(&["field hints"]);
        // A sentence in brackets explains a field, unless it says whose it is.
        let owners = terms.marked(&["owners", "opposites"]);
        let explains = |clause: &Range<usize>| {
            terms.gap(clause.start) == Gap::Bracket
                && clause.len() >= SHORTEST_HINT
                && !owners[clause.clone()].contains(&true)
        };
        let describes = |clause: &Range<usize>| match self.named {
            Named::Link | Named::Toggle | Named::Option | Named::Icon => leads,
            Named::Action => span.start == 0 && terms.is(span.clone(), "answers"),
            Named::Field => {
                clause.start >= span.end
                    && (explains(clause)
                        || terms.gap(clause.start) == Gap::Colon
                        || terms.gap(span.end) == Gap::Stop && span.len() > 2
                        || field_hints[terms.stretch(clause.start, Gap::Space)].contains(&true))
            }
        };
        terms
            .clauses()
            .filter(|clause| clause.end <= span.start || clause.start >= span.end)
            .filter(describes)
            .collect()
    }

    fn is_identifier(&self) -> bool {
        let is_long = |spelt: &String| spelt.len() >= SHORTEST_IDENTIFIER || self.named == Named::Option;
        matches!(&self.wanted.terms.identifiers()[..], [(at, spelt)] if at.len() == self.span.len() && is_long(spelt))
    }

    /// All of a name that starts with what settles its meaning: an identifier, or words like "Continue to".
    fn rest_of_open_name(&self) -> Vec<Range<usize>> {
        let (terms, span) = (self.terms, &self.span);
        let is_suffixed = terms.gap(span.end) == Gap::Space && terms.words[span.end].len() == 1;
        let is_identified =
            self.is_identifier() && !is_suffixed && !terms.marked(&["records"])[..span.start].contains(&false);
        let is_open = span.start == 0 && terms.spans("open ended").iter().any(|found| found.end >= span.end);
        let has_number = (span.end..terms.len()).any(|at| terms.is_number(at));
        Vec::from_iter((is_identified || is_open && !has_number).then_some(0..terms.len()))
    }

    /// The words after the wanted ones, if they only repeat the subject.
    fn repeats_of(&self, subject: &str) -> Vec<Range<usize>> {
        let (terms, subject) = (self.terms, Terms::of(&clip(subject, LONGEST_NAME)));
        let known: Vec<_> = subject.words.iter().map(|word| stem(word)).collect();
        let repeats = |at: &usize| known.contains(&stem(&terms.words[*at]));
        let idle = terms.marked(&["small words", "records", "attributes", "compounds"]);
        let rest = self.span.end..terms.len();
        let is_repeat =
            rest.clone().any(|at| !idle[at] && repeats(&at)) && rest.clone().all(|at| idle[at] || repeats(&at));
        Vec::from_iter(is_repeat.then_some(rest))
    }
}
