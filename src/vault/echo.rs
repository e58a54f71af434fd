//! Finds a secret in text, however a page has written it back.
//!
//! Text is unescaped layer by layer, and each layer is compared with case and spacing set aside. Every byte
//! remembers where it came from, so a match can be cut out of the original.

use std::ops::Range;
use std::sync::LazyLock;

use data_encoding::{BASE64, BASE64URL};
use percent_encoding::percent_decode_str;
use regex::Regex;

/// A shorter secret counts only as a whole word, or a card's "123" would be found in every order number.
const MIN_INSIDE_WORDS: usize = 5;
/// Less of a secret's beginning than this, before a cut, is more likely to be chance.
const MIN_BEGINNING: usize = 4;
/// An address inside an address inside an attribute is escaped three times.
const MAX_UNESCAPES: usize = 3;
const CUT: char = '…';

/// One way in which a secret may be written.
pub struct Spelling {
    exact: String,
    folded: String,
    short: bool,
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
            Self { short: folded.chars().count() < MIN_INSIDE_WORDS, exact, folded }
        };
        forms.into_iter().map(spell).collect()
    }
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
    let mut found = Vec::new();
    for layer in Layer::all_of(text) {
        let (folded, places) = fold(&layer.text);
        let unfold = |part: Range<usize>| places[part.start]..layer.text.ceil_char_boundary(places[part.end - 1] + 1);
        let cuts: Vec<usize> = folded.match_indices(CUT).map(|(at, _)| at).collect();
        for spelling in spellings {
            // A row of page numbers is no echo of "123".
            let loose = occurrences(&folded, &spelling.folded)
                .map(unfold)
                .filter(|part| !spelling.short || layer.text[part.clone()].chars().count() <= spelling.exact.len());
            let whole = occurrences(&layer.text, &spelling.exact)
                .chain(loose)
                .filter(|part| !spelling.short || is_word(&layer.text, part));
            let begun = cuts.iter().filter_map(|&cut| beginning_at_end(&folded[..cut], &spelling.folded)).map(unfold);
            found.extend(whole.chain(begun).map(|part| layer.origins[part.start]..layer.origins[part.end]));
        }
    }
    found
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

/// Sets aside case, spaces (and the + that stands for one) and hyphens among digits. Also gives, for each byte
/// kept, the offset of its character in `text`.
fn fold(text: &str) -> (String, Vec<usize>) {
    let mut folded = String::with_capacity(text.len());
    let mut places = Vec::with_capacity(text.len());
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    for (at, letter) in text.char_indices() {
        let groups_digits = letter == '-' && at > 0 && digit_at(at - 1) && digit_at(at + 1);
        if letter.is_whitespace() || letter == '+' || groups_digits {
            continue;
        }
        if letter.is_ascii() {
            folded.push(letter.to_ascii_lowercase());
        } else {
            folded.extend(letter.to_uppercase().flat_map(char::to_lowercase));
        }
        places.resize(folded.len(), at);
    }
    (folded, places)
}

struct Layer {
    text: String,
    /// For each byte of `text`, and for its end, an offset in the original.
    origins: Vec<usize>,
}

/// One escaped character, or the stump of one before a cut.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
          (?: %[[:xdigit:]]? | &\#?[[:alnum:]]{0,6} | \\(?:u[[:xdigit:]]{0,3})? ) …
        | %[0-7][[:xdigit:]] | %[c-fC-F][[:xdigit:]] (?:%[89abAB][[:xdigit:]]){1,3}
        | &\#?[[:alnum:]]{1,8};
        | \\u[dD][89abAB][[:xdigit:]]{2} \\u[[:xdigit:]]{4} | \\u[[:xdigit:]]{4} | \\["\\/bfnrt]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

impl Layer {
    /// The text itself, and then each further unescaping of it.
    fn all_of(text: &str) -> Vec<Self> {
        let original = Self { text: text.to_owned(), origins: (0..=text.len()).collect() };
        let mut layers = vec![original];
        while layers.len() <= MAX_UNESCAPES
            && let Some(next) = layers.last().and_then(Self::unescaped)
        {
            layers.push(next);
        }
        layers
    }

    fn unescaped(&self) -> Option<Self> {
        let mut next = Self { text: String::new(), origins: Vec::new() };
        let mut done = 0;
        for escape in ESCAPE.find_iter(&self.text) {
            let Some(letter) = unescape(escape.as_str()) else { continue };
            next.text.push_str(&self.text[done..escape.start()]);
            next.origins.extend(&self.origins[done..escape.start()]);
            next.text.push(letter);
            next.origins.resize(next.text.len(), self.origins[escape.start()]);
            done = escape.end();
        }
        (done > 0).then(|| {
            next.text.push_str(&self.text[done..]);
            next.origins.extend(&self.origins[done..]);
            next
        })
    }
}

fn unescape(escape: &str) -> Option<char> {
    match escape.split_at(1) {
        _ if escape.ends_with(CUT) => Some(CUT),
        ("%", _) => percent_decode_str(escape).decode_utf8().ok()?.chars().next(),
        ("&", entity) => html_entity(&entity.trim_end_matches(';').to_ascii_lowercase()),
        _ => serde_json::from_str(&format!("\"{escape}\"")).ok(),
    }
}

fn html_entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some(' '),
        _ => match name.strip_prefix("#x") {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
        },
    }
}
