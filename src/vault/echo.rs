//! Finds a secret in text, however a page has written it back.
//!
//! Each layer of unescaping is compared with case and spacing set aside, and again with punctuation set aside too.

use std::ops::Range;

use data_encoding::{BASE64, BASE64URL};

use super::layers::{CUT, Layer};

/// A shorter secret counts only as a whole word, or a card's "123" would be found in every order number.
const MIN_INSIDE_WORDS: usize = 5;
/// Less of a secret's beginning than this, before a cut, is more likely to be chance.
const MIN_BEGINNING: usize = 4;
/// The most bytes that may part two of a secret's characters, as ") " and " – " do. More is layout.
const MAX_SEPARATOR: usize = 6;

/// One way in which a secret may be written.
pub struct Spelling {
    exact: String,
    folded: String,
    short: bool,
    /// Its letters and digits alone, if those are enough to know it by.
    bare: Option<String>,
}

impl Spelling {
    /// Escapes are undone in the text, so only what unescaping cannot reach is listed: base64, and what becomes
    /// of a secret that itself looks escaped.
    pub fn all_of(secret: &str) -> Vec<Self> {
        let mut forms: Vec<String> = Layer::all_of(secret).into_iter().map(|layer| layer.text).collect();
        if secret.chars().count() >= MIN_INSIDE_WORDS {
            forms.extend(base64_forms(secret.as_bytes()));
        }
        forms.sort();
        forms.dedup();
        let spell = |exact: String| {
            let folded = fold(&exact).0;
            Self {
                short: folded.chars().count() < MIN_INSIDE_WORDS,
                bare: (exact == secret).then(|| bare_form(secret)).flatten(),
                exact,
                folded,
            }
        };
        forms.into_iter().map(spell).collect()
    }
}

fn bare_form(secret: &str) -> Option<String> {
    // Without its mark, "Welcome!" is a word that any page may show.
    let word = secret.trim_matches(|letter: char| !letter.is_alphanumeric());
    let is_marked_word = word != secret && word.chars().all(char::is_alphabetic);
    let bare = strip(secret).0;
    (!is_marked_word && bare.chars().count() >= MIN_INSIDE_WORDS).then_some(bare)
}

/// The secret alone, and the letters that it alone decides at each of its three alignments in longer data.
fn base64_forms(secret: &[u8]) -> Vec<String> {
    let mut forms = Vec::new();
    for alphabet in [BASE64, BASE64URL] {
        let alone = alphabet.encode(secret);
        forms.extend([alone.trim_end_matches('=').to_owned(), alone]);
        for shift in 0..3 {
            let encoded = alphabet.encode(&[&[0; 2][..shift], secret].concat());
            forms.push(encoded[(shift * 8).div_ceil(6)..(shift + secret.len()) * 8 / 6].to_owned());
        }
    }
    forms
}

/// The parts of `text` that hold any of the spellings. They may overlap.
pub fn find(text: &str, spellings: &[Spelling]) -> Vec<Range<usize>> {
    let mut found = repunctuated(text, spellings);
    let (folded, places) = fold(text);
    let unfold = |part: Range<usize>| places[part.start]..text.ceil_char_boundary(places[part.end - 1] + 1);
    let cuts: Vec<usize> = folded.match_indices(CUT).map(|(at, _)| at).collect();
    for spelling in spellings {
        // A row of page numbers is no echo of "123".
        let loose = occurrences(&folded, &spelling.folded)
            .map(unfold)
            .filter(|part| !spelling.short || text[part.clone()].chars().count() <= spelling.exact.len());
        let whole =
            occurrences(text, &spelling.exact).chain(loose).filter(|part| !spelling.short || is_word(text, part));
        let begun = cuts.iter().filter_map(|&cut| beginning_at_end(&folded[..cut], &spelling.folded)).map(unfold);
        found.extend(whole.chain(begun));
    }
    found
}

/// Only whole words count, or a code would be found across the prices of any long table.
fn repunctuated(text: &str, spellings: &[Spelling]) -> Vec<Range<usize>> {
    let (bare, places) = strip(text);
    let end = |last: usize| text.ceil_char_boundary(last + 1);
    let secrets = spellings.iter().filter_map(|spelling| spelling.bare.as_deref());
    secrets
        .flat_map(|secret| occurrences(&bare, secret))
        .filter(|part| {
            places[part.clone()].windows(2).all(|pair| is_separator(&text[end(pair[0]).min(pair[1])..pair[1]]))
        })
        .map(|part| places[part.start]..end(places[part.end - 1]))
        .filter(|part| is_word(text, part))
        .collect()
}

/// What ends a clause parts one value from the next.
fn is_separator(gap: &str) -> bool {
    gap.len() <= MAX_SEPARATOR
        && !gap.strip_prefix([',', '.', ';', ':']).is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

/// Overlapping ones too, since what is left of a half-hidden repeat would give the secret's end away.
fn occurrences<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut from = 0;
    std::iter::from_fn(move || {
        let step = needle.chars().next()?.len_utf8();
        let start = from + text[from..].find(needle)?;
        from = start + step;
        Some(start..start + needle.len())
    })
}

fn is_word(text: &str, part: &Range<usize>) -> bool {
    let word = &text[part.clone()];
    let joined = |inner: Option<char>, outer: Option<char>| {
        inner.is_some_and(char::is_alphanumeric) && outer.is_some_and(char::is_alphanumeric)
    };
    !joined(word.chars().next(), text[..part.start].chars().next_back())
        && !joined(word.chars().next_back(), text[part.end..].chars().next())
}

fn beginning_at_end(text: &str, secret: &str) -> Option<Range<usize>> {
    let lengths = secret.char_indices().skip(MIN_BEGINNING).map(|(at, _)| at);
    let length = lengths.filter(|&length| text.ends_with(&secret[..length])).last()?;
    Some(text.len() - length..text.len())
}

/// Sets aside case, spaces (and the + that stands for one) and hyphens among digits.
fn fold(text: &str) -> (String, Vec<usize>) {
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    lower_case(text, |at, letter| {
        let groups_digits = letter == '-' && at > 0 && digit_at(at - 1) && digit_at(at + 1);
        !(letter.is_whitespace() || letter == '+' || groups_digits)
    })
}

/// Sets aside case, and all but letters and digits.
fn strip(text: &str) -> (String, Vec<usize>) {
    lower_case(text, |_, letter| letter.is_alphanumeric())
}

/// The characters to `keep`, and for each of their bytes the offset of its character in `text`.
fn lower_case(text: &str, keep: impl Fn(usize, char) -> bool) -> (String, Vec<usize>) {
    let mut kept = String::with_capacity(text.len());
    let mut places = Vec::with_capacity(text.len());
    for (at, letter) in text.char_indices().filter(|&(at, letter)| keep(at, letter)) {
        if letter.is_ascii() {
            kept.push(letter.to_ascii_lowercase());
        } else {
            kept.extend(letter.to_uppercase().flat_map(char::to_lowercase));
        }
        places.resize(kept.len(), at);
    }
    (kept, places)
}
