//! The phrase lists in `vocabulary/`, and finding them in text.
//!
//! `[name]` starts a list, whose phrases are parted by commas and lines. In a phrase, `(a|b c|)` is any one of
//! those, `*` stands for up to four words, and `^` and `$` hold it to the start and end of the text. `!phrase` is an
//! exception: it voids any match that it overlaps. `@name` takes in an earlier list.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use super::words;

const SOURCES: [&str; 5] = [
    include_str!("vocabulary/controls.txt"),
    include_str!("vocabulary/language.txt"),
    include_str!("vocabulary/measures.txt"),
    include_str!("vocabulary/stakes.txt"),
    include_str!("vocabulary/walls.txt"),
];
const LONGEST_GAP: usize = 4;

/// Each list's source, and the list once it has been wanted.
static LISTS: LazyLock<HashMap<&str, (&str, OnceLock<List>)>> = LazyLock::new(|| {
    let sections = SOURCES.iter().flat_map(|source| source.split("\n[").skip(1));
    sections
        .filter_map(|section| section.split_once("]\n"))
        .map(|(name, body)| (name, (body, OnceLock::new())))
        .collect()
});

pub(super) fn list(name: &str) -> &'static List {
    let (source, list) = &LISTS[name];
    list.get_or_init(|| List::parse(source))
}

#[derive(Clone)]
pub(super) struct Entry {
    /// The phrase as it is spelt, for quoting.
    pub shown: String,
    /// Its line in the list, from 0. Where a list has a line per month or unit, this tells which.
    pub line: usize,
    /// Runs of words, with a gap between each and the next.
    runs: Vec<Vec<String>>,
    at_start: bool,
    at_end: bool,
    exception: bool,
}

impl Entry {
    fn new(phrase: &str, line: usize) -> Self {
        let bare = phrase.trim_start_matches(['!', '^']).trim_end_matches('$');
        Self {
            shown: bare.replace('*', "…").split_whitespace().collect::<Vec<_>>().join(" "),
            line,
            runs: bare.split('*').map(words).collect(),
            at_start: phrase.contains('^'),
            at_end: phrase.ends_with('$'),
            exception: phrase.starts_with('!'),
        }
    }

    /// Where `runs` end, if they start at `at`.
    fn end(&self, runs: &[Vec<String>], words: &[String], at: usize) -> Option<usize> {
        let (run, rest) = runs.split_first()?;
        let end = words.get(at..)?.starts_with(run).then_some(at + run.len())?;
        if rest.is_empty() {
            return (!self.at_end || end == words.len()).then_some(end);
        }
        (0..=LONGEST_GAP).find_map(|gap| self.end(rest, words, end + gap))
    }
}

pub(super) struct List {
    source: &'static str,
    by_first_word: HashMap<String, Vec<Entry>>,
}

impl List {
    fn parse(source: &'static str) -> Self {
        let mut by_first_word: HashMap<String, Vec<Entry>> = HashMap::new();
        for (line, phrases) in lines(source).enumerate() {
            for phrase in phrases.split(',').map(str::trim) {
                let entries: Vec<Entry> = match phrase.strip_prefix('@') {
                    Some(other) => list(other).entries().cloned().collect(),
                    None => expand(phrase).iter().map(|phrase| Entry::new(phrase, line)).collect(),
                };
                for entry in entries {
                    by_first_word.entry(entry.runs[0][0].clone()).or_default().push(entry);
                }
            }
        }
        Self { source, by_first_word }
    }

    /// The first phrase of a line.
    pub fn head(&self, line: usize) -> &'static str {
        lines(self.source).nth(line).and_then(|line| line.split(',').next()).unwrap_or_default()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_first_word.values().flatten()
    }

    /// Every match among the `words`, earliest first and then longest first.
    pub fn matches(&self, words: &[String]) -> Vec<(Range<usize>, &Entry)> {
        let (mut found, mut void) = (Vec::new(), vec![false; words.len()]);
        for (at, word) in words.iter().enumerate() {
            for entry in self.by_first_word.get(word).into_iter().flatten().filter(|entry| at == 0 || !entry.at_start) {
                match entry.end(&entry.runs, words, at) {
                    Some(end) if entry.exception => void[at..end].fill(true),
                    Some(end) => found.push((at..end, entry)),
                    None => {}
                }
            }
        }
        found.retain(|(span, _)| !void[span.clone()].contains(&true));
        found.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        found
    }

    /// The first phrase in the text. None runs from one line to the next.
    pub fn within(&self, text: &str) -> Option<&Entry> {
        text.lines().find_map(|line| self.matches(&words(line)).first().map(|(_, entry)| *entry))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.within(text).is_some()
    }

    /// The phrase that the whole text is.
    pub fn whole(&self, text: &str) -> Option<&Entry> {
        let words = words(text);
        self.matches(&words).first().filter(|(span, _)| span.len() == words.len()).map(|(_, entry)| *entry)
    }

    /// Takes the list's phrases out of the `words`, and gives the line of each.
    pub fn take(&self, words: &mut Vec<String>) -> Vec<usize> {
        let (mut lines, mut kept, mut done) = (Vec::new(), Vec::new(), 0);
        for (span, entry) in self.matches(words) {
            if span.start >= done {
                kept.extend_from_slice(&words[done..span.start]);
                lines.push(entry.line);
                done = span.end;
            }
        }
        words.splice(..done, kept);
        lines
    }

    /// The list's single words as alternatives for a pattern, longest first.
    pub fn alternatives(&self) -> String {
        let mut words: Vec<&str> = self.by_first_word.keys().map(String::as_str).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        words.join("|")
    }
}

fn lines(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Every phrase that the brackets of `phrase` allow.
fn expand(phrase: &str) -> Vec<String> {
    let Some((before, (choices, after))) = phrase.split_once('(').and_then(|(a, b)| Some((a, b.split_once(')')?)))
    else {
        return vec![phrase.into()];
    };
    let endings = expand(after);
    choices
        .split('|')
        .flat_map(|choice| endings.iter().map(move |ending| format!("{before}{choice}{ending}")))
        .collect()
}
