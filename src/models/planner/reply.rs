//! What comes back from the LLM.

use crate::task::ModelCall;

/// What the LLM gave, and what it cost whether or not that was any use.
#[derive(Debug)]
pub struct Reply<T> {
    pub result: Result<T, PlannerError>,
    pub call: ModelCall,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PlannerError {
    /// The provider refused.
    #[error("{0}")]
    Rejected(String),
    #[error("{0}")]
    Unavailable(String),
    /// The LLM gave up, was cut off, or wrote nothing that passes the checks.
    #[error("{0}")]
    Invalid(String),
}

impl<T> Reply<T> {
    /// For work that ends before any request.
    pub(super) fn unasked(error: PlannerError) -> Self {
        Self { result: Err(error), call: ModelCall::default() }
    }
}
