//! Why a step failed.

use crate::task::{FailureCode, StepError, Stop, StopReason};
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

    /// `why` is the clause that the expression gave.
    pub fn of_expression(expression: &str, why: &str) -> Self {
        Self::new(FailureCode::ExpressionFailed, format!("`{}` has no value: {why}", text::clip(expression, 200)))
    }

    /// A navigation's failure, which is no step's own fault.
    pub fn of_navigation(stop: &Stop) -> Option<Self> {
        let is_one = matches!(stop.reason, StopReason::NavigationFailed | StopReason::EgressDenied);
        is_one.then(|| Self { reason: stop.reason, ..Self::rejected(stop.message.trim_end_matches('.')) })
    }

    /// As a `catch` or a `steps` pause is told of it. `step` is the path.
    pub fn to_error(&self, step: String) -> StepError {
        let stop = self.clone().into_stop(&self.message);
        StepError { code: stop.code_or_reason(), message: stop.message, step }
    }

    /// `message` says which step it was, too.
    pub fn into_stop(self, message: &str) -> Stop {
        let code = (self.reason == StopReason::StepFailed).then_some(self.code);
        Stop { code, ..Stop::new(self.reason, text::sentence(message)) }
    }
}
