//! What a step's words are about.

use super::vocabulary::list;
use super::{Fit, clip, fit, words};

/// Likeness compares each word with each, so it reads no more characters than this.
const LONGEST_NAME: usize = 2000;

/// The words that say what a text is about: without small words, interface verbs and role nouns, lightly stemmed, and
/// with interface synonyms made one word. Each comes once.
pub fn content_words(text: &str) -> Vec<String> {
    let all = unified(&words(text));
    // In "press the Open button" nothing else is left, so the verb that is not the first word is the content.
    let without = |names: &[&str], mut words: Vec<String>| {
        names.iter().for_each(|name| drop(list(name).take(&mut words)));
        Some(words).filter(|words| !words.is_empty())
    };
    let kept = without(&["small words", "role nouns", "interface verbs"], all.clone())
        .or_else(|| without(&["small words", "role nouns"], all.iter().skip(1).cloned().collect()))
        .unwrap_or(all);
    let mut seen = std::collections::HashSet::new();
    kept.iter().map(|word| stem(word)).filter(|word| seen.insert(word.clone())).collect()
}

/// The words, with each synonym replaced by the first of its line.
pub(super) fn unified(words: &[String]) -> Vec<String> {
    let synonyms = list("synonyms");
    let (mut unified, mut done) = (Vec::new(), 0);
    for (span, entry) in synonyms.matches(words) {
        if span.start >= done {
            unified.extend_from_slice(&words[done..span.start]);
            unified.push(synonyms.head(entry.line).into());
            done = span.end;
        }
    }
    unified.extend_from_slice(&words[done..]);
    unified
}

/// The action that an icon of this name commonly stands for.
pub fn icon_meaning(name: &str) -> Option<&'static str> {
    let icons = list("icon meanings");
    icons.within(name).map(|entry| icons.head(entry.line))
}

fn is_vowel(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

/// The word without this ending, if a word is left.
fn cut(word: &str, ending: &str) -> Option<String> {
    word.strip_suffix(ending).filter(|rest| rest.len() >= 3 && rest.bytes().any(is_vowel)).map(String::from)
}

fn has_no_ending(word: &str) -> bool {
    !word.is_ascii() || word.ends_with("ss") || word.ends_with("us") || word == "news"
}

/// Takes off an English plural, and leaves "saved" apart from "save".
pub(super) fn singular(word: &str) -> String {
    let hissing = || cut(word, "es").filter(|rest| ["ss", "x", "ch", "sh"].iter().any(|end| rest.ends_with(end)));
    let cut = cut(word, "ies").map(|rest| rest + "y").or_else(hissing).or_else(|| cut(word, "s"));
    cut.filter(|_| !has_no_ending(word)).unwrap_or_else(|| word.into())
}

/// Takes off English plural and verb endings, so that "saved", "saves" and "saving" meet "save".
pub(super) fn stem(word: &str) -> String {
    if has_no_ending(word) {
        return word.into();
    }
    let singular = cut(word, "ied").map_or_else(|| singular(word), |rest| rest + "y");
    let verb = cut(&singular, "ing").or_else(|| cut(&singular, "ed"));
    let (was_verb, mut stem) = (verb.is_some(), verb.unwrap_or(singular));
    // A short word keeps or regains its "e", or "note" would be "not" and "care" would be "car".
    match *stem.as_bytes() {
        [_, _, .., one, other] if was_verb && one == other && !b"lsfe".contains(&one) => drop(stem.pop()),
        [_, _, _, _, .., b'e'] | [_, _, b'x', b'e'] => drop(stem.pop()),
        [_, vowel, last] if was_verb && is_vowel(vowel) && !b"xyw".contains(&last) => stem.push('e'),
        _ => {}
    }
    stem
}

/// How alike two wordings are, from 0 (no content word shared) to 1 (the same content words).
pub fn likeness(wanted: &str, name: &str) -> f64 {
    if fit(wanted, name) >= Some(Fit::Loose) {
        return 1.0;
    }
    let (wanted, name) = (content_words(&clip(wanted, LONGEST_NAME)), content_words(&clip(name, LONGEST_NAME)));
    let share = |these: &[String], those: &[String]| {
        let best = |word: &String| those.iter().map(|other| kinship(word, other)).fold(0.0, f64::max);
        these.iter().map(best).sum::<f64>() / these.len().max(1) as f64
    };
    // A name that lacks a wanted word is worse than one that has a word to spare.
    0.7 * share(&wanted, &name) + 0.3 * share(&name, &wanted)
}

/// 1 for the same word, and less where one only begins the other, as "info" does "information".
fn kinship(one: &str, other: &str) -> f64 {
    let begins =
        |short: &str, long: &str| short.len() >= 4 && long.starts_with(short) && !long.contains(char::is_numeric);
    if one == other {
        1.0
    } else if begins(one, other) || begins(other, one) {
        0.6
    } else {
        0.0
    }
}

/// Whether a step chooses several items ("choose 2 adjacent seats"), rather than several of one ("add 2 packets").
pub fn counts_several(step: &str) -> bool {
    let mut words = words(step);
    let starts = |name: &str, words: &[String]| list(name).matches(words).iter().any(|(span, _)| span.start == 0);
    if !list("every").matches(&words).is_empty() {
        return true;
    }
    let chooses = list("chooses").matches(&words).into_iter().map(|(span, _)| span.end);
    let after_verbs: Vec<usize> = chooses.chain([0]).collect();
    // A count stands before what it counts: "seat 12" and "the 6 pm show" are one item each.
    words.push(String::new());
    after_verbs.into_iter().any(|start| {
        let at = start + words[start..].iter().take_while(|word| list("before a count").whole(word).is_some()).count();
        let counts = matches!(words[at].parse(), Ok(2..=20u8)) || starts("counts", &words[at..=at]);
        counts
            && !words[at + 1].is_empty()
            && !words[at + 1].starts_with(char::is_numeric)
            && !starts("units", &words[at + 1..])
    })
}

/// Whether words point at an item by comparing it with others, as "the latest invoice" does.
pub fn is_comparative(words: &str) -> bool {
    list("compares").is_in(words)
}

/// Whether a line only parts two things, as "— OR —" does.
pub fn is_divider(line: &str) -> bool {
    let rule =
        !line.trim().is_empty() && line.chars().all(|mark| mark.is_whitespace() || "-–—─━_=·•|/~*".contains(mark));
    rule || list("dividers").whole(line).is_some()
}
