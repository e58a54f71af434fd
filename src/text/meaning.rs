//! What a step's words are about.

use super::vocabulary::list;
use super::{Fit, fit, words};

/// The words that say what a text is about: without small words, interface verbs and role nouns, lightly stemmed, and
/// with interface synonyms made one word. Each comes once.
pub fn content_words(text: &str) -> Vec<String> {
    let all = unified(text);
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

/// The text's words, with each synonym replaced by the first of its line.
fn unified(text: &str) -> Vec<String> {
    let (synonyms, words) = (list("synonyms"), words(text));
    let (mut unified, mut done) = (Vec::new(), 0);
    for (span, entry) in synonyms.matches(&words) {
        if span.start >= done {
            unified.extend_from_slice(&words[done..span.start]);
            unified.push(synonyms.head(entry.line).into());
            done = span.end;
        }
    }
    unified.extend_from_slice(&words[done..]);
    unified
}

/// Takes off English plural and verb endings, so that "saved", "saves" and "saving" meet "save".
fn stem(word: &str) -> String {
    if word.len() < 4 || !word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return word.into();
    }
    let cut = |word: &str, ending: &str, least: usize| {
        word.strip_suffix(ending)
            .filter(|rest| rest.len() >= least && rest.contains(['a', 'e', 'i', 'o', 'u', 'y']))
            .map(String::from)
    };
    let mut stem = match cut(word, "ies", 2).or_else(|| cut(word, "ied", 2)) {
        Some(rest) => rest + "y",
        None if word.ends_with("ss") || word.ends_with("us") || word == "news" => word.into(),
        None => cut(word, "s", 3).unwrap_or_else(|| word.into()),
    };
    if let Some(rest) = cut(&stem, "ing", 3).or_else(|| cut(&stem, "ed", 3)) {
        stem = rest;
        if matches!(stem.as_bytes(), [_, _, .., one, other] if one == other && !b"lsfe".contains(one)) {
            stem.pop();
        }
    }
    // A short word keeps or regains its "e", or "note" would be "not" and "care" would be "car".
    match stem.as_bytes() {
        [_, _, _, _, .., b'e'] => drop(stem.pop()),
        [_, _, b'x', b'e'] => drop(stem.pop()),
        [_, b'a' | b'e' | b'i' | b'o' | b'u', last]
            if word.len() == 5 + usize::from(word.ends_with("ing"))
                && !word.ends_with('s')
                && !b"xyw".contains(last) =>
        {
            stem.push('e')
        }
        _ => {}
    }
    stem
}

/// How alike two wordings are, from 0 (no content word shared) to 1 (the same content words).
pub fn likeness(wanted: &str, name: &str) -> f64 {
    if fit(wanted, name) >= Some(Fit::Loose) {
        return 1.0;
    }
    let (wanted, name) = (content_words(wanted), content_words(name));
    let share = |these: &[String], those: &[String]| {
        let best = |word: &String| those.iter().map(|other| kinship(word, other)).fold(0.0, f64::max);
        these.iter().map(best).sum::<f64>() / these.len().max(1) as f64
    };
    // A name that lacks a wanted word is worse than one that has a word to spare.
    0.7 * share(&wanted, &name) + 0.3 * share(&name, &wanted)
}

/// 1 for the same word, and less where one only begins the other, as "doc" does not but "info" does "information".
fn kinship(one: &str, other: &str) -> f64 {
    let begins =
        |short: &str, long: &str| short.len() >= 4 && long.starts_with(short) && !long.contains(char::is_numeric);
    match () {
        () if one == other => 1.0,
        () if begins(one, other) || begins(other, one) => 0.6,
        () => 0.0,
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
