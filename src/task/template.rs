//! `${name}` in the text of a step.

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

/// Names that have a value unless the task gives them one of its own.
pub const TODAY: &str = "today";
pub const LOOP: &str = "loop";

/// All that could end a part of an address.
pub const RESERVED_IN_ADDRESS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Each `${name}` in `text`, with its place.
fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices("${").filter_map(|(start, _)| {
        let rest = &text[start + 2..];
        let end = rest.find(['}', '{', '$', '\n']).filter(|end| rest[*end..].starts_with('}'))?;
        Some((start..start + end + 3, rest[..end].trim())).filter(|(_, name)| !name.is_empty())
    })
}

/// The names that `text` uses, such as `row.title`.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    placeholders(text).map(|(_, name)| name)
}

/// The name, if `text` is one placeholder and nothing else.
pub fn sole_name(text: &str) -> Option<&str> {
    placeholders(text).next().filter(|(place, _)| place.len() == text.len()).map(|(_, name)| name)
}

/// The variable that a name begins with: `row` for `row.title`.
pub fn root(name: &str) -> &str {
    name.split_once('.').map_or(name, |(root, _)| root)
}

/// The value of `name`, such as `rows.0.tags`, given the value of its root. Keys and list positions (from 0) follow dots.
pub fn value_at<'a>(root: &'a Value, name: &str) -> Option<&'a Value> {
    let (mut value, mut path) = (root, name.split_once('.').map(|(_, path)| path));
    while let Some(rest) = path {
        // A column's own name may hold a dot.
        let (key, next) = match rest.split_once('.') {
            Some((key, next)) if value.get(rest).is_none() => (key, Some(next)),
            _ => (rest, None),
        };
        value = value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))?;
        path = next;
    }
    Some(value)
}

/// The value of `name` as text. A null is empty, and a list or object is its JSON.
pub fn text_at(root: &Value, name: &str) -> Option<String> {
    Some(match value_at(root, name)? {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

/// Whether an input only declares its name.
pub fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

/// Fills in every placeholder once: what `lookup` gives is never searched for more.
/// The error is the first name that it does not know.
pub fn expand(text: &str, mut lookup: impl FnMut(&str) -> Option<String>) -> Result<String, String> {
    let (mut expanded, mut done) = (String::new(), 0);
    for (place, name) in placeholders(text) {
        expanded.push_str(&text[done..place.start]);
        expanded.push_str(&lookup(name).ok_or(name)?);
        done = place.end;
    }
    Ok(expanded + &text[done..])
}

/// As `expand`, with each value kept to its own part of the address. One at the very start is an address itself.
pub fn expand_address(text: &str, mut lookup: impl FnMut(&str) -> Option<String>) -> Result<String, String> {
    let mut is_whole = text.starts_with("${");
    expand(text, |name| {
        let value = lookup(name)?;
        Some(if std::mem::take(&mut is_whole) {
            value
        } else {
            utf8_percent_encode(&value, RESERVED_IN_ADDRESS).to_string()
        })
    })
}

/// What a step does with one of its strings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextUse {
    /// It is typed, so it alone may hold a secret.
    Typed,
    /// The words of a `do`. They go through the plain grammar before they are expanded.
    Instruction,
    /// It goes into a record, with the type of the value that it names.
    Kept,
    /// A CSS selector, in which values are escaped.
    Selector,
    Other,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_never_expanded_again() {
        let lookup = |name: &str| (name == "note").then(|| "${card}".to_owned());
        assert_eq!(expand("$${note} and ${ note }", lookup).unwrap(), "$${card} and ${card}");
        assert_eq!(expand("${note} ${card}", lookup).unwrap_err(), "card");
        assert_eq!(expand("${} ${open ${note}", lookup).unwrap(), "${} ${open ${card}");
    }

    #[test]
    fn dots_reach_into_rows_and_lists() {
        let rows = json!([{"title": "Fern", "No.": 7, "note": null}]);
        assert_eq!(text_at(&rows, "rows.0.title").unwrap(), "Fern");
        assert_eq!(text_at(&rows, "rows.0.No.").unwrap(), "7");
        assert_eq!(text_at(&rows, "rows.0.note").unwrap(), "");
        assert_eq!(text_at(&rows, "rows.1.title"), None);
    }
}
