//! The phrase lists in `vocabulary/`, and finding them in text.
//!
//! `[name]` starts a list, whose phrases are parted by commas and lines. In a phrase, `(a|b c|)` is any one of
//! those, `*` stands for up to four words, and `^` and `$` hold it to the start and end of the text. `!phrase` is an
//! exception: it voids any match that it overlaps. `@name` takes in an earlier list. `stem~` is any word that
//! starts so. In Chinese, Japanese, Korean and Thai, a phrase may start and end at any letter.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use indexmap::IndexSet;

use super::names::is_unspaced;
use super::words;

const SOURCES: &[&str] = &[
    include_str!("vocabulary/actions.txt"),
    include_str!("vocabulary/controls.txt"),
    include_str!("vocabulary/differences.txt"),
    include_str!("vocabulary/language.txt"),
    include_str!("vocabulary/lists.txt"),
    include_str!("vocabulary/measures.txt"),
    include_str!("vocabulary/situations.txt"),
    include_str!("vocabulary/values.txt"),
    include_str!("vocabulary/walls.txt"),
];
const LONGEST_GAP: usize = 4;
/// About as much as that, in a script without spaces.
const LONGEST_GAP_LETTERS: usize = 12;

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

/// The least that a phrase can match: a word, or one letter of a script that runs its words together.
struct Token<'a> {
    text: &'a str,
    /// Which word it is, or is in.
    word: usize,
}

fn tokens(words: &[String]) -> Vec<Token<'_>> {
    // Korean has spaces, but joins endings and compounds to its words.
    let stands_alone = |letter: char| is_unspaced(letter) || matches!(letter, '\u{ac00}'..='\u{d7a3}');
    let mut tokens = Vec::with_capacity(words.len());
    for (word, text) in words.iter().enumerate() {
        let mut from = 0;
        for (at, letter) in text.match_indices(stands_alone) {
            tokens.extend([Token { text: &text[from..at], word }, Token { text: letter, word }]);
            from = at + letter.len();
        }
        tokens.push(Token { text: &text[from..], word });
    }
    tokens.retain(|token| !token.text.is_empty());
    tokens
}

/// A phrase's tokens. A stem keeps its `~`.
fn parse_run(run: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for stretch in run.split_inclusive('~') {
        parts.extend(tokens(&words(stretch)).iter().map(|token| token.text.to_owned()));
        if let Some(stem) = parts.last_mut().filter(|_| stretch.ends_with('~')) {
            stem.push('~');
        }
    }
    parts
}

#[derive(Clone)]
pub(super) struct Entry {
    /// The phrase as it is spelt, for quoting.
    pub shown: String,
    /// Its line in the list, from 0. Where a list has a line per month or unit, this tells which.
    pub line: usize,
    /// Runs of tokens, with a gap between each and the next.
    runs: Vec<Vec<String>>,
    at_start: bool,
    at_end: bool,
    exception: bool,
}

impl Entry {
    fn new(phrase: &str, line: usize) -> Self {
        let bare = phrase.trim_start_matches(['!', '^']).trim_end_matches('$');
        Self {
            shown: bare.replace(['*', '~'], "…").split_whitespace().collect::<Vec<_>>().join(" "),
            line,
            runs: bare.split('*').map(parse_run).collect(),
            at_start: phrase.contains('^'),
            at_end: phrase.ends_with('$'),
            exception: phrase.starts_with('!'),
        }
    }

    /// Where `runs` end, if they start at `at`.
    fn end(&self, runs: &[Vec<String>], tokens: &[Token], at: usize) -> Option<usize> {
        let (run, rest) = runs.split_first()?;
        let end = at + run.len();
        let fits = |(part, token): (&String, &Token)| match part.strip_suffix('~') {
            Some(stem) => token.text.starts_with(stem),
            None => token.text == part,
        };
        if !run.iter().zip(tokens.get(at..end)?).all(fits) {
            return None;
        }
        if rest.is_empty() {
            return (!self.at_end || end == tokens.len()).then_some(end);
        }
        // A phrase may end in a gap, and that at the end of the text.
        let word_at = |next: usize| tokens.get(next).map_or(tokens[tokens.len() - 1].word + 1, |token| token.word);
        let is_near = |next: &usize| *next <= tokens.len() && word_at(*next) <= tokens[end - 1].word + 1 + LONGEST_GAP;
        (end..=end + LONGEST_GAP_LETTERS).take_while(is_near).find_map(|next| self.end(rest, tokens, next))
    }
}

pub(super) struct List {
    source: &'static str,
    by_first_word: HashMap<String, Vec<Entry>>,
    /// The phrases that start with a stem, by its first letter.
    stemmed: HashMap<Option<char>, Vec<Entry>>,
}

impl List {
    fn parse(source: &'static str) -> Self {
        let mut by_first_word: HashMap<String, Vec<Entry>> = HashMap::new();
        let mut stemmed: HashMap<_, Vec<Entry>> = HashMap::new();
        for (line, phrases) in lines(source).enumerate() {
            for phrase in phrases.split(',').map(str::trim) {
                let entries: Vec<Entry> = match phrase.strip_prefix('@') {
                    Some(other) => list(other).entries().cloned().collect(),
                    None => expand(phrase).iter().map(|phrase| Entry::new(phrase, line)).collect(),
                };
                for entry in entries {
                    match &entry.runs[0][0] {
                        first if first.ends_with('~') => stemmed.entry(first.chars().next()).or_default().push(entry),
                        first => by_first_word.entry(first.clone()).or_default().push(entry),
                    }
                }
            }
        }
        Self { source, by_first_word, stemmed }
    }

    /// The first phrase of a line.
    pub fn head(&self, line: usize) -> &'static str {
        lines(self.source).nth(line).and_then(|line| line.split(',').next()).unwrap_or_default()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_first_word.values().chain(self.stemmed.values()).flatten()
    }

    /// Every match, as the `words` that it touches, earliest first and then longest first.
    pub fn matches(&self, words: &[String]) -> Vec<(Range<usize>, &Entry)> {
        let tokens = tokens(words);
        let in_words = |span: Range<usize>| tokens[span.start].word..tokens[span.end - 1].word + 1;
        self.find(&tokens).into_iter().map(|(span, entry)| (in_words(span), entry)).collect()
    }

    /// Where every match lies, on a scale that is the same for all lists.
    pub fn spans(&self, words: &[String]) -> Vec<Range<usize>> {
        self.find(&tokens(words)).into_iter().map(|(span, _)| span).collect()
    }

    fn find(&self, tokens: &[Token]) -> Vec<(Range<usize>, &Entry)> {
        let (mut found, mut void) = (Vec::new(), vec![false; tokens.len()]);
        for (at, token) in tokens.iter().enumerate() {
            let starting = [self.by_first_word.get(token.text), self.stemmed.get(&token.text.chars().next())];
            let entries = starting.into_iter().flatten().flatten();
            for entry in entries.filter(|entry| at == 0 || !entry.at_start) {
                match entry.end(&entry.runs, tokens, at) {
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
        let tokens = tokens(&words);
        self.find(&tokens).first().filter(|(span, _)| span.len() == tokens.len()).map(|(_, entry)| *entry)
    }

    /// Takes the list's phrases out of the `words`, and gives the line of each.
    pub fn take(&self, words: &mut Vec<String>) -> Vec<usize> {
        let (mut lines, mut kept, mut done) = (Vec::new(), Vec::new(), 0);
        let tokens = tokens(words);
        let rejoin = |tokens: &[Token]| -> Vec<String> {
            let words = tokens.chunk_by(|one, next| one.word == next.word);
            words.map(|word| word.iter().map(|token| token.text).collect()).collect()
        };
        for (span, entry) in self.find(&tokens) {
            if span.start >= done {
                kept.extend(rejoin(&tokens[done..span.start]));
                lines.push(entry.line);
                done = span.end;
            }
        }
        kept.extend(rejoin(&tokens[done..]));
        *words = kept;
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
    // The first bracket to close holds no other.
    let Some(((before, choices), after)) = phrase.split_once(')').and_then(|(a, b)| Some((a.rsplit_once('(')?, b)))
    else {
        return vec![phrase.into()];
    };
    let phrases = choices.split('|').flat_map(|choice| expand(&format!("{before}{choice}{after}")));
    phrases.collect::<IndexSet<_>>().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_inside_a_script_without_spaces() {
        let list = List::parse("削除, !削除しない, 注文 * 確定, ลบ, 결제, ^删除$");
        for text in ["ファイルを削除する", "PDF削除", "注文内容を確定する", "ลบบัญชี", "바로결제하기", "删除"]
        {
            assert!(list.is_in(text), "{text}");
        }
        for text in ["削除しない", "除外", "已删除", "注文の履歴はこちらのページからいつでも確定"]
        {
            assert!(!list.is_in(text), "{text}");
        }
        assert!(list.whole("削除").is_some() && list.whole("削除する").is_none());
    }

    #[test]
    fn taking_a_phrase_out_of_a_word_leaves_the_rest() {
        let mut rest = words("old 保存しない設定");
        assert_eq!(List::parse("しない").take(&mut rest), [0]);
        assert_eq!(rest, ["old", "保存", "設定"]);
    }

    #[test]
    fn a_stem_takes_any_ending_and_a_word_none() {
        let list = List::parse("удал~ навсегда, pay");
        assert!(list.is_in("Удалить навсегда") && list.is_in("удалён навсегда"));
        assert!(!list.is_in("payroll") && !list.is_in("удача навсегда"));
    }

    #[test]
    fn every_list_can_be_read() {
        LISTS.keys().for_each(|name| assert!(list(name).entries().next().is_some(), "{name}"));
    }
}
