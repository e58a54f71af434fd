//! Unescapes text layer by layer. Every byte remembers where it came from, so a match can be cut out of the original.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

/// An address inside an address inside an attribute is escaped three times.
const MAX_UNESCAPES: usize = 3;
/// Ends text that was cut short.
pub const CUT: char = '…';

pub struct Layer {
    pub text: String,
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
    pub fn all_of(text: &str) -> Vec<Self> {
        let original = Self { text: text.to_owned(), origins: (0..=text.len()).collect() };
        let mut layers = vec![original];
        while layers.len() <= MAX_UNESCAPES
            && let Some(next) = layers.last().and_then(Self::unescaped)
        {
            layers.push(next);
        }
        layers
    }

    /// Where this part of the layer is in the original.
    pub fn origin(&self, part: Range<usize>) -> Range<usize> {
        self.origins[part.start]..self.origins[part.end]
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
