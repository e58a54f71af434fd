//! Pieces of the sentences that describe steps.

use std::fmt::Display;

pub fn joined(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

/// `words` and the value, or nothing.
pub fn clause(words: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {words} {value}")).unwrap_or_default()
}
