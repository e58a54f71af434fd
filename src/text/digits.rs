//! The digits and signs of every script, as plain ones.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// A text with ASCII digits and marks, and without the marks that only set its direction.
pub(super) struct Plain<'a> {
    pub text: Cow<'a, str>,
    /// For each of its bytes, the source's character that it stands for. Empty if nothing was changed.
    sources: Vec<Range<usize>>,
}

impl<'a> Plain<'a> {
    pub fn of(source: &'a str) -> Self {
        if source.chars().all(|letter| plain(letter) == Some(letter)) {
            return Self { text: source.into(), sources: Vec::new() };
        }
        let (mut text, mut sources) = (String::new(), Vec::new());
        for (at, letter) in source.char_indices() {
            text.extend(plain(letter));
            sources.resize(text.len(), at..at + letter.len_utf8());
        }
        Self { text: text.into(), sources }
    }

    /// Where a stretch of it is in the source.
    pub fn source(&self, span: Range<usize>) -> Range<usize> {
        match self.sources.get(span.clone()) {
            Some([only]) => only.clone(),
            Some([first, .., last]) => first.start..last.end,
            _ => span,
        }
    }
}

fn plain(letter: char) -> Option<char> {
    match letter {
        _ if letter.is_ascii() => Some(letter),
        '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => None,
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(letter) - 0xfee0),
        '٫' => Some('.'),
        // Like the apostrophe, this one only ever groups.
        '٬' => Some('\''),
        '٪' => Some('%'),
        '‐' | '‑' | '‒' | '﹣' => Some('-'),
        _ if letter.is_numeric() => Some(digit(letter).unwrap_or(letter)),
        _ => Some(letter),
    }
}

/// Unicode keeps each script's digits together and in order, from zero.
fn digit(letter: char) -> Option<char> {
    static DIGIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Nd}"));
    let is_digit = |letter: &char| DIGIT.is_match(letter.encode_utf8(&mut [0; 4]));
    let place = ('0'..=letter).rev().take_while(is_digit).count().checked_sub(1)?;
    char::from_digit(place as u32 % 10, 10)
}

/// Whether this is a raised digit, as a footnote's mark or a power is.
pub fn is_raised(letter: char) -> bool {
    RAISED.contains(&letter)
}

/// A text with its digits raised.
pub fn raised(text: &str) -> String {
    text.chars().map(|letter| letter.to_digit(10).map_or(letter, |digit| RAISED[digit as usize])).collect()
}
