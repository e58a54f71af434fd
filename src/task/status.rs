//! Where a task is, what it has spent and why it stopped.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ControlRef;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Queued,
    Running,
    NeedsHuman,
    Succeeded,
    Stopped,
    Failed,
    Cancelled,
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::NeedsHuman)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StopReason {
    Completed,
    DecisionLimit,
    ActionLimit,
    TimeLimit,
    CostLimit,
    Declined,
    GateReached,
    PauseExpired,
    QueueExpired,
    StepFailed,
    NoResults,
    Blocked,
    NavigationFailed,
    EgressDenied,
    ProviderRejected,
    ProviderUnavailable,
    PlanInvalid,
    OutputInvalid,
    BrowserFailed,
    WorkerLost,
    Internal,
    Cancelled,
}

impl StopReason {
    pub fn status(self) -> Status {
        use StopReason::*;
        match self {
            Completed => Status::Succeeded,
            Cancelled => Status::Cancelled,
            DecisionLimit | ActionLimit | TimeLimit | CostLimit | Declined | GateReached | PauseExpired
            | QueueExpired => Status::Stopped,
            StepFailed | NoResults | Blocked | NavigationFailed | EgressDenied | ProviderRejected
            | ProviderUnavailable | PlanInvalid | OutputInvalid | BrowserFailed | WorkerLost | Internal => {
                Status::Failed
            }
        }
    }
}

/// Why a step failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    /// Nothing is surely its target, option or value.
    NotFound,
    /// It found several, or a value with two readings.
    Ambiguous,
    /// A control is disabled, or a field did not keep the value.
    Refused,
    /// The site refused it.
    Rejected,
    /// It could not read the whole list.
    Incomplete,
    /// A condition does not hold, or cannot be told.
    CheckFailed,
    /// An expression has no value.
    ExpressionFailed,
    /// That of a `fail` step.
    #[serde(untagged)]
    Own(String),
}

/// A failed step, as a `catch` and a `steps` pause are told of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StepError {
    /// The `stop.code` that it would have given, or else the `stop.reason`.
    pub code: String,
    pub message: String,
    /// The step's path.
    pub step: String,
}

/// Why a task ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stop {
    pub reason: StopReason,
    /// With `step_failed`: `not_found`, `ambiguous`, `refused`, `rejected`, `incomplete`, `check_failed`,
    /// `expression_failed`, or the code of a `fail` step.
    #[schema(value_type = Option<String>)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<FailureCode>,
    pub message: String,
    /// Whether `POST /v1/tasks/{id}/resume` can continue it.
    pub resumable: bool,
    /// On success: whether a condition was checked on the page after the last action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified: Option<bool>,
    /// A gated press whose result was never seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_doubt: Option<ControlRef>,
}

impl Stop {
    /// Its `code`, or else its `reason`.
    pub fn code_or_reason(&self) -> String {
        let word = self.code.as_ref().map_or(serde_json::json!(self.reason), |code| serde_json::json!(code));
        word.as_str().unwrap_or_default().into()
    }

    pub fn new(reason: StopReason, message: impl Into<String>) -> Self {
        Self { reason, code: None, message: message.into(), resumable: false, verified: None, in_doubt: None }
    }
}

/// What a task has spent, across resumes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Usage {
    /// Look-and-choose turns, however many requests each took.
    pub decisions: u32,
    /// Inputs to the page.
    pub actions: u32,
    /// Documents visited.
    pub pages: u32,
    /// Steps and actions that failed, rescued or not.
    pub failures: u32,
    pub rescues: u32,
    pub jev_requests: u32,
    pub llm_requests: u32,
    pub input_tokens: u64,
    pub usd: f64,
    /// Running time, without queued and paused time.
    pub seconds: f64,
    pub jev_seconds: f64,
}

/// The step that a task is on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StepRef {
    /// Counts from 1. A nested step's is like `4.2`.
    pub path: String,
    pub text: String,
}

/// The page as last seen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PageView {
    pub url: String,
    pub title: String,
    /// The start of its visible text.
    pub text: String,
}
