//! Names, numbers, dates and phrase lists. No I/O.

mod names;
mod prose;

pub use names::*;
pub use prose::*;

pub fn counts_several(words: &str) -> bool {
    let first = self::words(words).into_iter().next().unwrap_or_default();
    matches!(first.parse(), Ok(2..=20u8)) || ["all", "every", "each", "both"].contains(&first.as_str())
}

pub fn is_comparative(words: &str) -> bool {
    contains_words(words, "cheapest")
}
