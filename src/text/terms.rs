//! A text as words, with what `words` drops: the signs of numbers, what joins an identifier, and where clauses end.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::names::{fold, is_unspaced};
use super::vocabulary::list;

/// Put between two texts, it keeps a negation in one from reaching the other.
pub const BREAK: char = '\u{1e}';
const CURRENCIES: &str = "$€£¥₹₩₽₺₫฿₪₴₦₱¢";

/// What parts a word from the one before it, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// One of the marks in "INV-1.2" or an address.
    Joined(char),
    Space,
    /// A comma, a dash or a closing bracket.
    Pause,
    Bracket,
    Colon,
    Line,
    Stop,
}

#[derive(Debug, Default)]
pub(super) struct Terms {
    /// Folded. In a script without spaces, each letter is one.
    pub words: Vec<String>,
    gaps: Vec<Gap>,
    /// Each number's currency or percent sign.
    units: Vec<Option<char>>,
}

/// Korean has spaces, but joins endings to its words.
fn stands_alone(letter: char) -> bool {
    is_unspaced(letter) || matches!(letter, '\u{ac00}'..='\u{d7a3}')
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || is_combining_mark(letter)
}

/// Spaces out the marks that part two clauses, while case and the kind of dash can still tell.
fn spaced_out(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    let (mut before, mut letters) = (' ', text.chars().peekable());
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied().unwrap_or(' ');
        match letter {
            '—' => spaced.push_str(" - "),
            '–' if before.is_alphabetic() => spaced.push_str(" - "),
            '.' if before.is_lowercase() && next.is_uppercase() => spaced.push_str(". "),
            _ => spaced.push(letter),
        }
        before = letter;
    }
    spaced
}

/// The gap that these marks make between two words.
fn gap_of(marks: &str, before: &str, word: &str) -> Gap {
    let ends_in_digit = before.ends_with(char::is_numeric);
    let starts_with_digit = word.starts_with(char::is_numeric);
    let is_spaced = !before.starts_with(stands_alone) && !word.starts_with(stands_alone);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    match marks {
        "-" | "." | "_" | "@" | "+" if is_spaced => return Gap::Joined(marks.chars().next().unwrap_or('-')),
        "/" if starts_with_digit => return Gap::Joined('/'),
        ":" if ends_in_digit && starts_with_digit => return Gap::Joined(':'),
        // "25 000" is one number.
        " " if before.len() <= 3
            && is_digits(before)
            && word.split([',', '.']).next().is_some_and(|group| group.len() == 3 && is_digits(group)) =>
        {
            return Gap::Joined(' ');
        }
        _ => {}
    }
    let gap = |mark| match mark {
        '.' | '!' | '?' | ';' | '。' | '।' | '؟' | BREAK => Gap::Stop,
        '\n' => Gap::Line,
        ':' => Gap::Colon,
        '(' | '[' | '【' => Gap::Bracket,
        ',' | '、' | '،' | ')' | ']' | '】' | '-' | '|' | '·' | '•' => Gap::Pause,
        _ => Gap::Space,
    };
    marks.chars().map(gap).max().unwrap_or(Gap::Space)
}

/// The folded text's words, each with the marks before it, and last an empty word with the marks at the end.
fn split(folded: &str) -> Vec<(String, String)> {
    let letters: Vec<char> = folded.chars().collect();
    let (mut all, mut marks, mut word) = (Vec::new(), String::new(), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let (before, next) = (word.chars().next_back().unwrap_or(' '), letters.get(at + 1).copied().unwrap_or(' '));
        let belongs = match letter {
            '.' | ',' => before.is_ascii_digit() && next.is_ascii_digit(),
            '+' | '#' => (before.is_alphanumeric() || before == '+') && !next.is_alphanumeric(),
            // A grade or a blood group.
            '-' => before.is_ascii_alphabetic() && word.len() <= 2 && next == ' ',
            '\'' | '’' if before.is_alphabetic() && next.is_alphabetic() => continue,
            _ => is_letter(letter),
        };
        if !word.is_empty() && (!belongs || stands_alone(letter) || stands_alone(before)) {
            all.push((std::mem::take(&mut marks), std::mem::take(&mut word)));
        }
        if belongs { &mut word } else { &mut marks }.push(letter);
    }
    if !word.is_empty() {
        all.push((std::mem::take(&mut marks), word));
    }
    all.push((marks, String::new()));
    all
}

impl Terms {
    pub fn of(text: &str) -> Self {
        let (parts, mut terms) = (split(&fold(&spaced_out(text))), Self::default());
        for (at, pair) in parts.windows(2).enumerate() {
            let ((marks, word), (after, next)) = (&pair[0], &pair[1]);
            let (mut marks, mut word, mut unit) = (marks.as_str(), word.clone(), None);
            if word.starts_with(|letter: char| letter.is_ascii_digit()) {
                let is_currency = |mark: &char| CURRENCIES.contains(*mark);
                let trailing = after.trim_start().chars().next();
                let is_the_nexts = next.starts_with(char::is_numeric) && after.ends_with(|mark| is_currency(&mark));
                unit = (marks.trim_end().chars().next_back().filter(is_currency))
                    .or(trailing.filter(|mark| *mark == '%' || is_currency(mark) && !is_the_nexts));
                let signed = marks.trim_end_matches(|mark| is_currency(&mark));
                let signed =
                    if at == 0 && signed.contains(['-', '<', '>', '≤', '≥']) { signed.trim_end() } else { signed };
                if let Some(rest) =
                    signed.strip_suffix(['-', '<', '>', '≤', '≥']).filter(|rest| at == 0 || !rest.is_empty())
                {
                    word.insert_str(0, &signed[rest.len()..]);
                    marks = rest;
                }
                if word.ends_with(".00") || word.ends_with(",00") {
                    word.truncate(word.len() - 3);
                }
            }
            terms.gaps.push(terms.words.last().map_or_else(
                || if marks.contains(['(', '[']) { Gap::Bracket } else { Gap::Stop },
                |before| gap_of(marks, before, &word),
            ));
            terms.words.push(word);
            terms.units.push(unit);
        }
        terms
    }

    /// The words within `reach` of a span, and where the span is among them.
    pub fn around(&self, span: Range<usize>, reach: usize) -> (Self, Range<usize>) {
        let (start, end) = (span.start.saturating_sub(reach), self.len().min(span.end + reach));
        let part = Self {
            words: self.words[start..end].into(),
            gaps: self.gaps[start..end].into(),
            units: self.units[start..end].into(),
        };
        (part, span.start - start..span.end - start)
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The gap before a word. The text ends in a stop.
    pub fn gap(&self, at: usize) -> Gap {
        self.gaps.get(at).copied().unwrap_or(Gap::Stop)
    }

    pub fn unit(&self, at: usize) -> Option<char> {
        self.units[at]
    }

    pub fn is_number(&self, at: usize) -> bool {
        self.words.get(at).is_some_and(|word| word.contains(char::is_numeric))
    }

    /// The words around one that no gap wider than `widest` parts from it.
    pub fn stretch(&self, at: usize, widest: Gap) -> Range<usize> {
        let parts = |at: &usize| self.gap(*at) > widest;
        (1..=at).rfind(parts).unwrap_or(0)..(at + 1..self.len()).find(parts).unwrap_or(self.len())
    }

    /// The words around one that no punctuation parts from it.
    pub fn clause(&self, at: usize) -> Range<usize> {
        self.stretch(at, Gap::Space)
    }

    pub fn clauses(&self) -> impl Iterator<Item = Range<usize>> {
        let from = |at: usize| (at < self.len()).then(|| self.clause(at));
        std::iter::successors(from(0), move |clause| from(clause.end))
    }

    /// Where a list's phrases are.
    pub fn spans(&self, name: &str) -> Vec<Range<usize>> {
        list(name).matches(&self.words).into_iter().map(|(span, _)| span).collect()
    }

    /// For each word, whether it is in a phrase of one of these lists.
    pub fn marked(&self, names: &[&str]) -> Vec<bool> {
        let mut marked = vec![false; self.len()];
        names.iter().flat_map(|name| self.spans(name)).for_each(|span| marked[span].fill(true));
        marked
    }

    /// Whether these words are one of a list's phrases.
    pub fn is(&self, span: Range<usize>, name: &str) -> bool {
        list(name).matches(&self.words[span.clone()]).iter().any(|(found, _)| found.len() == span.len())
    }

    /// Where its negations are. "No" before a number is none.
    pub fn negations(&self) -> Vec<Range<usize>> {
        let mut spans = self.spans("negations");
        spans.retain(|span| self.words[span.start] != "no" || !self.is_number(span.end));
        spans
    }

    /// Its numbers, codes and addresses: where each is, and how it is spelt.
    pub fn identifiers(&self) -> Vec<(Range<usize>, String)> {
        let (mut found, mut start) = (Vec::new(), 0);
        while start < self.len() {
            let end = (start + 1..).find(|at| !matches!(self.gap(*at), Gap::Joined(_))).unwrap_or(self.len());
            if (start..end).any(|at| self.is_number(at) || self.gap(at) == Gap::Joined('@')) {
                let spelt = (start..end).map(|at| match self.gap(at) {
                    Gap::Joined(mark) => format!("{mark}{}", self.words[at]),
                    _ => self.words[at].clone(),
                });
                found.push((start..end, spelt.collect()));
            }
            start = end;
        }
        found
    }

    /// Its words but those that are `omitted`, with each identifier as one word.
    pub fn words_without(&self, omitted: &[bool]) -> Vec<String> {
        let identifiers = self.identifiers();
        let unit = |at: usize| match identifiers.iter().find(|(span, _)| span.contains(&at)) {
            Some((span, spelt)) => (span.start == at && omitted[span.clone()].contains(&false)).then(|| spelt.clone()),
            None => (!omitted[at]).then(|| self.words[at].clone()),
        };
        (0..self.len()).filter_map(unit).collect()
    }

    /// Where it holds the `wanted` words, side by side and not as part of a longer identifier, address or compound.
    pub fn find<'a>(&'a self, wanted: &'a Self) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_address = wanted.gaps.contains(&Gap::Joined('@'));
        let starts = 0..(self.len() + 1).saturating_sub(wanted.len().max(1));
        starts.map(|start| start..start + wanted.len()).filter(move |span| {
            let agrees = |(at, own): (usize, usize)| {
                wanted.units[at].is_none_or(|unit| self.units[own] == Some(unit))
                    && (at == 0 || !is_address || wanted.gap(at) == self.gap(own))
            };
            !span.is_empty()
                && self.words[span.clone()] == wanted.words
                && [span.start, span.end].iter().all(|edge| self.gap(*edge) >= Gap::Space)
                && span.clone().enumerate().all(agrees)
        })
    }

    /// What loose spelling must keep: each number's sign and unit, each grade's minus, and each address.
    pub fn signs(&self) -> (String, Vec<String>) {
        let marks = self.words.iter().flat_map(|word| word.chars()).filter(|mark| "-+<>≤≥".contains(*mark));
        let addresses = self.identifiers().into_iter().map(|(_, spelt)| spelt).filter(|spelt| spelt.contains('@'));
        (marks.chain(self.units.iter().flatten().copied()).collect(), addresses.collect())
    }
}

/// What an identifier has in common with others of its series: "INV-204" and "INV-7" are both "inv-0".
pub(super) fn series(identifier: &str) -> String {
    if identifier.contains('@') {
        return "@".into();
    }
    let mut shape: Vec<char> = identifier.chars().map(|mark| if mark.is_numeric() { '0' } else { mark }).collect();
    shape.dedup_by(|next, before| (*next, *before) == ('0', '0'));
    shape.into_iter().collect()
}
