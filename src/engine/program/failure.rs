//! Why a step failed.

use crate::task::{FailureCode, Stop, StopReason};
use crate::text;

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub code: FailureCode,
    /// A clause, such as `nothing on the page fits Save`.
    pub message: String,
    /// The stop reason, should nothing get past it.
    pub reason: StopReason,
}

impl Failure {
    pub fn new(code: FailureCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), reason: StopReason::StepFailed }
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(FailureCode::NotFound, message)
    }

    pub fn ambiguous(message: impl Into<String>) -> Self {
        Self::new(FailureCode::Ambiguous, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(FailureCode::Refused, message)
    }

    pub fn rejected(message: impl Into<String>) -> Self {
        Self::new(FailureCode::Rejected, message)
    }

    pub fn incomplete(message: impl Into<String>) -> Self {
        Self::new(FailureCode::Incomplete, message)
    }

    pub fn check_failed(message: impl Into<String>) -> Self {
        Self::new(FailureCode::CheckFailed, message)
    }

    /// `message` says which step it was, too.
    pub fn into_stop(self, message: &str) -> Stop {
        let code = (self.reason == StopReason::StepFailed).then_some(self.code);
        Stop { code, ..Stop::new(self.reason, text::sentence(message)) }
    }
}
