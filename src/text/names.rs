//! Comparing what a step calls something with what a page calls it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// How well a name answers to the wanted words, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The name holds them as whole words, side by side and in order.
    Part,
    /// The same but for case, accents, spacing and punctuation.
    Loose,
    /// The same but for runs of white space.
    Exact,
}

/// Lower case without accents or compatibility forms. Marks that make another letter, as in й, が or कि, stay.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let (mut folded, mut base) = (String::with_capacity(text.len()), ' ');
    for letter in text.chars().filter(|sign| !"™®©".contains(*sign)).nfkd().flat_map(char::to_lowercase) {
        match letter {
            '\u{300}'..='\u{36f}' if base < '\u{400}' || base == 'е' => {}
            // Vowel points that Hebrew and Arabic usually leave out, and characters that draw nothing.
            '\u{591}'..='\u{5bd}' | '\u{64b}'..='\u{652}' | '\u{640}' => {}
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {}
            '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            '−' | '–' | '—' | '‐' => folded.push('-'),
            _ => folded.push(letter),
        }
        if !is_combining_mark(letter) {
            base = letter;
        }
    }
    folded.nfc().collect()
}

/// Whether a letter belongs to a script that puts no spaces between words.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        || matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{2ffff}')
}

/// The folded words of a text, without punctuation. "4.5" and "C++" are one word each, and "don't" is "dont".
/// A text of only symbols, such as "+", keeps them.
pub fn words(text: &str) -> Vec<String> {
    let folded = fold(text);
    let letters: Vec<char> = folded.chars().collect();
    let mut spaced = String::with_capacity(folded.len());
    for (index, &letter) in letters.iter().enumerate() {
        let (before, next) =
            (spaced.chars().next_back().unwrap_or(' '), letters.get(index + 1).copied().unwrap_or(' '));
        match letter {
            _ if letter.is_alphanumeric() || is_combining_mark(letter) => spaced.push(letter),
            '.' | ',' if before.is_ascii_digit() && next.is_ascii_digit() => spaced.push(letter),
            '+' | '#' if (before.is_alphabetic() || before == '+') && !next.is_alphanumeric() => spaced.push(letter),
            '\'' | '’' if before.is_alphabetic() && next.is_alphabetic() => {}
            _ => spaced.push(' '),
        }
    }
    let kept = if spaced.trim().is_empty() { &folded } else { &spaced };
    kept.split_whitespace().map(String::from).collect()
}

/// A name's `words`, with one space between them.
pub fn normalize(text: &str) -> String {
    words(text).join(" ")
}

/// How `name` answers to `wanted`, if it does.
pub fn fit(wanted: &str, name: &str) -> Option<Fit> {
    let (wanted_words, name_words) = (normalize(wanted), normalize(name));
    if wanted_words.is_empty() {
        None
    } else if wanted.split_whitespace().eq(name.split_whitespace()) {
        Some(Fit::Exact)
    } else if unspaced(&wanted_words) == unspaced(&name_words) {
        Some(Fit::Loose)
    } else {
        holds(&name_words, &wanted_words).then_some(Fit::Part)
    }
}

/// "Log in" is "login", but "1 2" is not "12".
fn unspaced(normal: &str) -> String {
    normal.split(' ').fold(String::new(), |joined, word| {
        let apart = joined.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        joined + if apart { " " } else { "" } + word
    })
}

/// Whether `haystack` holds `needle` as whole words, so "Room 12" is not in "Room 120".
/// In a script without spaces, any run of letters counts.
pub fn contains_words(haystack: &str, needle: &str) -> bool {
    let needle = normalize(needle);
    if needle.contains(char::is_alphanumeric) {
        holds(&normalize(haystack), &needle)
    } else {
        !needle.is_empty() && fold(haystack).contains(&needle)
    }
}

/// `contains_words` for texts that are already normalized.
pub(super) fn holds(haystack: &str, needle: &str) -> bool {
    let apart = |outer: Option<char>, inner: Option<char>| {
        outer.is_none_or(|outer| outer == ' ' || is_unspaced(outer)) || inner.is_some_and(is_unspaced)
    };
    let Some(first) = needle.chars().next() else { return false };
    haystack.match_indices(first).any(|(at, _)| {
        haystack[at..].starts_with(needle)
            && apart(haystack[..at].chars().next_back(), Some(first))
            && apart(haystack[at + needle.len()..].chars().next(), needle.chars().next_back())
    })
}

/// Up to `count` different names that are most like `wanted`, best first, for saying what was there instead.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>, count: usize) -> Vec<&'a str> {
    let short = |text: &str| normalize(&super::clip(text, 200));
    let wanted = short(wanted);
    let mut scored: Vec<(f64, &str)> = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for name in names.into_iter().filter(|name| !name.trim().is_empty() && seen.insert(*name)) {
        let normal = short(name);
        scored.push((strsim::sorensen_dice(&wanted, &normal) + strsim::jaro_winkler(&wanted, &normal), name));
    }
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take(count).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whatever_their_case_accents_spacing_and_punctuation() {
        for (wanted, name, expected) in [
            ("Save draft", " Save\n draft", Some(Fit::Exact)),
            ("creme brulee", "Crème Brûlée!", Some(Fit::Loose)),
            ("login", "Log-in", Some(Fit::Loose)),
            ("strasse", "Straße", Some(Fit::Loose)),
            ("dont save", "Don’t save", Some(Fit::Loose)),
            ("-", "−", Some(Fit::Loose)),
            ("+", "+", Some(Fit::Exact)),
            ("+", "-", None),
            ("C", "C++", None),
            ("12", "1 2", None),
            ("4", "4.5", None),
            ("cart", "View cart (2)", Some(Fit::Part)),
            ("art", "View cart", None),
            ("", "", None),
        ] {
            assert_eq!(fit(wanted, name), expected, "{wanted} / {name}");
        }
    }

    #[test]
    fn other_scripts_keep_the_marks_that_matter() {
        assert_eq!(fit("カート", "カートに入れる"), Some(Fit::Part));
        assert_eq!(fit("αθηνα", "Αθήνα"), Some(Fit::Loose));
        for (one, other) in [("かき", "かぎ"), ("мои", "мой"), ("कल", "काल")] {
            assert_eq!(fit(one, other), None);
        }
    }

    #[test]
    fn only_whole_words_are_contained() {
        assert!(contains_words("Room 120, Room 12.", "room 12"));
        assert!(contains_words("Done ✓", "✓"));
        assert!(!contains_words("Room 120", "Room 12"));
        assert!(!contains_words("Room", " "));
    }

    #[test]
    fn the_nearest_names_come_first_and_once() {
        assert_eq!(
            nearest("Sve draft", ["Help", "Save draft", "", "Save draft", "Drafts"], 2),
            ["Save draft", "Drafts"]
        );
    }
}
