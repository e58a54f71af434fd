//! How a language tag's readers write numbers and dates.

use super::vocabulary::list;
use super::{clip, words};

/// Ends a tag that no page declared.
const GUESSED: &str = "-x-guessed";
/// The language of each line of the small words. Portuguese shares a line, and its marks, with Spanish.
const SMALL_WORDS: [&str; 4] = ["en", "de", "fr", "es"];

/// A tag for a page that declares none: the language with the most small words in it, or English.
pub fn guess_language(text: &str) -> String {
    let (words, mut counts) = (words(&clip(text, 1000)), [0; SMALL_WORDS.len()]);
    for (_, entry) in list("small words").matches(&words) {
        counts.get_mut(entry.line).into_iter().for_each(|count| *count += 1);
    }
    let likeliest = SMALL_WORDS.into_iter().zip(counts).rev().max_by_key(|(_, count)| *count);
    format!("{}{GUESSED}", likeliest.map_or("en", |(language, _)| language))
}

pub(super) fn is_guessed(tag: &str) -> bool {
    tag.ends_with(GUESSED)
}

/// The tag's language and region, in lower case.
pub(super) fn parts(tag: &str) -> (String, String) {
    let tag = tag.trim().to_ascii_lowercase();
    let mut parts = tag.split(['-', '_']);
    (parts.next().unwrap_or_default().into(), parts.find(|part| part.len() == 2).unwrap_or_default().into())
}

fn among(code: &str, codes: &str) -> bool {
    codes.split(' ').any(|one| one == code)
}

const POINT_LANGUAGES: &str = "en zh ja ko hi bn ta te mr gu kn ml th he ms fil ga cy sw";
const COMMA_LANGUAGES: &str =
    "de fr es pt it nl ca da sv nb nn no fi is pl cs sk sl hr sr bg ro hu el tr ru uk lt lv et id vi";

pub(super) fn decimal_mark(tag: &str) -> Option<char> {
    let (language, region) = parts(tag);
    match (language.as_str(), region.as_str()) {
        ("de" | "it", "ch" | "li") => Some('.'),
        ("es", region) if among(region, "mx us pr do gt hn ni pa pe sv") => Some('.'),
        (language, _) if among(language, POINT_LANGUAGES) => Some('.'),
        (language, _) => among(language, COMMA_LANGUAGES).then_some(','),
    }
}

/// Whether 03/04 is the third of April. English does not say without a region.
pub(super) fn day_comes_first(tag: &str) -> Option<bool> {
    let (language, region) = parts(tag);
    match (language.as_str(), region.as_str()) {
        _ if is_guessed(tag) => None,
        ("en", "us" | "ph") | ("zh" | "ja" | "ko" | "hu" | "lt" | "fil", _) => Some(false),
        ("en", "" | "ca" | "za") | ("es", "us") => None,
        _ => decimal_mark(tag).map(|_| true),
    }
}

/// What stands between the numbers of a date.
pub(super) fn date_mark(tag: &str) -> char {
    match parts(tag).0.as_str() {
        "nl" => '-',
        language if among(language, "de da nb nn no fi is pl cs sk sl hr sr bg ro tr ru uk lv et") => '.',
        _ => '/',
    }
}
