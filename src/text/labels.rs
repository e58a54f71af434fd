//! Whether a label is the one that was asked for, and not a qualified neighbour of it.

use std::ops::Range;

use super::dates::{first_shown, prepare};
use super::meaning::unified;
use super::vocabulary::list;
use super::{Fit, fit, is_raised, words};

/// A longer text is no label.
const LONGEST_LABEL: usize = 200;
/// A note of this many words explains its label. A shorter one may be a part of it.
const WORDS_OF_A_HINT: usize = 3;

/// How a label comes to be the wanted one, least plainly first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelFit {
    /// It says what is left to pay, and the total was asked for.
    LeftToPay,
    /// It differs only in words that change nothing: "Your current balance", "Weight (kg)".
    Alike,
    Same,
}

/// A step's words for a value.
pub struct Label<'a> {
    pub words: &'a str,
    /// The words that make it this label and no other, sorted.
    core: Vec<String>,
    is_date: bool,
    is_total: bool,
}

impl<'a> Label<'a> {
    pub fn new(words: &'a str, is_date: bool) -> Self {
        let core = core(words, is_date);
        Self { words, is_total: list("the total").whole(&core.join(" ")).is_some() && core.len() == 1, core, is_date }
    }

    /// Whether a line is worth a closer look.
    pub fn may_be_in(&self, line: &str) -> bool {
        let line = line.replace(is_raised, " ");
        let has_core = || {
            let words = unified(&words(&line));
            !self.core.is_empty() && self.core.iter().all(|word| words.contains(word))
        };
        super::contains_words(&line, self.words)
            || line.len() <= LONGEST_LABEL && (has_core() || fit(self.words, &line).is_some())
            || self.is_total && (list("the total").is_in(&line) || list("left to pay").is_in(&line))
    }

    pub fn fits(&self, label: &str) -> Option<LabelFit> {
        if label.len() > LONGEST_LABEL {
            return None;
        }
        let unmarked = without_footnote(label);
        if [label, unmarked].iter().any(|label| fit(self.words, label) > Some(Fit::Part)) {
            // "Discount %" is not "Discount", where there are both.
            return Some(if label.contains('%') == self.words.contains('%') {
                LabelFit::Same
            } else {
                LabelFit::Alike
            });
        }
        // After the label of a date, a date is its value.
        let bare = if self.is_date { without_note(unmarked).into() } else { without_date(without_note(unmarked)) };
        let mut unnumbered = words(&bare);
        // "Order number" is what "Order" asks for, but not the other way round.
        list("names a reference").take(&mut unnumbered);
        let is_alike = |label: &str| !self.core.is_empty() && core(label, self.is_date) == self.core;
        let is_among = |name: &str| self.is_total && list(name).whole(&without_small_words(&bare).join(" ")).is_some();
        let is_reference = !self.is_date
            && !self.is_total
            && !words(&bare).contains(&"of".into())
            && !bare.to_lowercase().starts_with("no ");
        if fit(self.words, &bare) > Some(Fit::Part)
            || is_alike(&bare)
            || is_reference && is_alike(&unnumbered.join(" "))
            || is_among("the total")
        {
            return Some(LabelFit::Alike);
        }
        is_among("left to pay").then_some(LabelFit::LeftToPay)
    }

    /// Whether a label holds these words and one that makes it another thing, as "Previous balance" does "Balance".
    pub fn is_qualified_in(&self, label: &str) -> bool {
        let own = words(self.words);
        let extra: Vec<_> = words(label).into_iter().filter(|word| !own.contains(word)).collect();
        super::contains_words(label, self.words)
            && self.fits(label).is_none()
            && !list("qualifies a label").matches(&extra).is_empty()
    }

    /// Where a sentence such as "Your reference is QX7." goes on to its value.
    pub fn stated_in(&self, sentence: &str) -> Option<usize> {
        let spans = word_spans(sentence);
        let text = |words: Range<usize>| &sentence[spans[words.start].start..spans[words.end - 1].end];
        let longest = self.words.split_whitespace().count() + 2;
        let starts = (0..spans.len()).filter(|&at| {
            at == 0
                || text(at - 1..at).ends_with([',', ';', '.', '!'])
                || list("before a label").whole(text(at - 1..at)).is_some()
        });
        let mut ends =
            starts.flat_map(|start| (start + 1..spans.len().min(start + longest + 1)).map(move |end| start..end));
        ends.find_map(|label| {
            self.fits(text(label.clone())).filter(|_| !text(label.clone()).ends_with([',', ';', '.']))?;
            let links = |count: &usize| {
                label.end + count < spans.len()
                    && list("states a value").whole(text(label.end..label.end + count)).is_some()
            };
            let value = label.end + [2, 1].into_iter().find(links).unwrap_or(0);
            let word = text(value..value + 1);
            let is_negated = list("denies a value").whole(word).is_some();
            let is_loosely_linked = value == label.end || text(label.end..value) == "of";
            (!is_negated && (!is_loosely_linked || starts_with_figure(word))).then_some(spans[value].start)
        })
    }

    /// Where the figure is in "12 open tickets" or "You have 12 open tickets."
    pub fn counted_in(&self, sentence: &str) -> Option<Range<usize>> {
        let spans = word_spans(sentence);
        let is_figure =
            |span: &&Range<usize>| starts_with_figure(&sentence[(*span).clone()]) || sentence[(*span).clone()] == *"%";
        let ends_there = |end: usize| {
            let rest = sentence[end..].trim_start();
            rest.is_empty()
                || sentence[..end].ends_with([',', '.', ';', '!'])
                || rest.starts_with('(')
                || list("after a count").is_in(rest)
        };
        (1..spans.len()).find_map(|at| {
            let figure = spans[..at].iter().rev().take_while(is_figure).last()?.start..spans[at - 1].end;
            let mut ends = spans[at..].iter().map(|span| span.end).take(self.words.split_whitespace().count() + 1);
            let is_counted = sentence[figure.clone()].contains(char::is_numeric)
                && ends.any(|end| self.fits(&sentence[spans[at].start..end]).is_some() && ends_there(end));
            // In "3 of 12 tickets" and "3 to 5 days" either may be the count.
            let is_link = |span: &&Range<usize>| {
                let word = &sentence[(*span).clone()];
                word == "out"
                    || !word.contains(char::is_alphanumeric) && !word.contains(['·', '|', '•'])
                    || ["out of", "small words"].iter().any(|name| list(name).whole(word).is_some())
            };
            let mut earlier = spans[..at].iter().filter(|span| span.end < figure.start).rev().peekable();
            let is_second = earlier.next_if(is_link).is_some()
                && earlier.find(|span| !is_link(span)).is_some_and(|span| is_figure(&span));
            (is_counted && !is_second).then_some(figure)
        })
    }
}

/// Enough words for any sentence that states a value, and a bound on the work.
fn word_spans(sentence: &str) -> Vec<Range<usize>> {
    let start = |word: &str| word.as_ptr().addr() - sentence.as_ptr().addr();
    sentence.split_whitespace().take(60).map(|word| start(word)..start(word) + word.len()).collect()
}

fn without_small_words(label: &str) -> Vec<String> {
    let mut words = words(label);
    list("adds nothing to a label").take(&mut words);
    words
}

fn core(label: &str, is_date: bool) -> Vec<String> {
    let mut words = unified(&without_small_words(label));
    let mut specific = words.clone();
    list(if is_date { "names a date" } else { "names a sum" }).take(&mut specific);
    if !specific.is_empty() {
        words = specific;
    }
    words.sort();
    words
}

fn without_footnote(label: &str) -> &str {
    let label =
        label.trim_end_matches(|mark: char| is_raised(mark) || mark.is_whitespace() || ":：*†‡ⓘℹ?".contains(mark));
    let numbered = label.strip_suffix(']').and_then(|label| label.rsplit_once('['));
    numbered.filter(|(_, mark)| mark.len() <= 2).map_or(label, |(label, _)| label)
}

/// Takes off a unit, a count or a hint in brackets.
fn without_note(label: &str) -> &str {
    let Some((bare, note)) = label.strip_suffix([')', '）']).and_then(|label| label.split_once(['(', '（'])) else {
        return label;
    };
    let is_unit = |word: &str| word.chars().count() <= 3 || list("lengths of time").whole(word).is_some();
    let is_harmless = note.contains(char::is_numeric)
        || note.split_whitespace().count() >= WORDS_OF_A_HINT
        || note.split_whitespace().all(is_unit)
        || list("explains a label").is_in(note);
    let is_qualified = list("qualifies a label").is_in(note) && !list("explains a label").is_in(note);
    if is_harmless && !is_qualified { bare } else { label }
}

/// Takes off "as of 12 March".
fn without_date(label: &str) -> String {
    let spans = word_spans(label);
    let is_date = |rest: &str| {
        let rest = prepare(rest, "");
        list("as of").is_in(&rest)
            && first_shown(&rest, "").is_some_and(|date| !rest[date.span.end..].contains(char::is_alphanumeric))
    };
    label[..spans.iter().skip(1).map(|span| span.start).find(|at| is_date(&label[*at..])).unwrap_or(label.len())].into()
}

/// Whether a text opens with a number, an amount or a code, and so is no more of a label.
pub fn starts_with_figure(text: &str) -> bool {
    let text = text.trim_start_matches(['−', ' ']);
    let first = text.split_whitespace().next().unwrap_or_default();
    first.contains(char::is_numeric)
        || super::amounts(&super::clip(text, 40), "")
            .first()
            .is_some_and(|money| !text[..money.span.start].contains(char::is_alphabetic))
        || first.chars().count() == 1 && first.contains(['$', '£', '€', '¥', '₹'])
}

/// Whether a line says something, as "Name is missing" does, and is not the name of something.
pub fn is_sentence(line: &str) -> bool {
    line.ends_with(['。', '！'])
        || line.ends_with(['.', '!']) && line.split_whitespace().count() != 1
        || list("makes a sentence").is_in(line)
}

/// Whether these are the words of a link such as "Edit", which stands beside a value and is no part of it.
pub fn acts_on_a_value(name: &str) -> bool {
    list("acts on a value").whole(name).is_some()
}

/// Whether a bill says that some of it has been paid, so that what is left to pay is not its total.
pub fn says_part_is_paid(text: &str) -> bool {
    list("part paid").is_in(text)
}
