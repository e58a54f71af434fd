//! The form of every answer about a page.

/// Only a sure answer is acted on.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict<T> {
    Sure(T, Evidence),
    /// Equally good candidates.
    Several(Vec<T>),
    None,
}

/// Why an answer is sure, in words for the journal.
pub type Evidence = String;

impl<T> Verdict<T> {
    /// Sure if there is exactly one candidate.
    pub fn of(candidates: impl IntoIterator<Item = T>, evidence: impl Into<Evidence>) -> Self {
        let mut candidates = Vec::from_iter(candidates);
        match candidates.len() {
            0 => Self::None,
            1 => Self::Sure(candidates.remove(0), evidence.into()),
            _ => Self::Several(candidates),
        }
    }

    /// Asks `next` only if this has no candidate.
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::None) { next() } else { self }
    }

    pub fn sure(self) -> Option<T> {
        if let Self::Sure(value, _) = self { Some(value) } else { None }
    }
}
