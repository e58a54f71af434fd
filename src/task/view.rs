//! A task as clients and webhooks see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Ask, BatchId, DeliveryId, Limits, PageView, PauseId, Status, StepRef, Stop, TaskId, Usage};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Task {
    #[schema(value_type = String, example = "task_0pflq0d4e3o0k7c1v9b2m6h8sg")]
    pub id: TaskId,
    pub status: Status,
    pub name: Option<String>,
    /// The first page.
    pub url: String,
    pub goal: Option<String>,
    /// The workflow that it runs.
    pub workflow: Option<WorkflowRef>,
    /// The batch of which it is a row.
    #[schema(value_type = Option<String>)]
    pub batch: Option<BatchId>,
    /// The schedule that started it.
    pub schedule: Option<String>,
    /// Whether a model or a person had to change a step. `/steps` has what was really done.
    pub repaired: bool,
    /// The step that it is on, or stopped at.
    pub step: Option<StepRef>,
    /// What it is waiting for, while its status is `needs_human`.
    pub pause: Option<Pause>,
    /// Why it ended.
    pub stop: Option<Stop>,
    pub page: Option<PageView>,
    pub usage: Usage,
    pub limits: Limits,
    /// The records in the shape of `output_schema`, or with `plan_only` the steps.
    pub output: Option<Value>,
    #[schema(value_type = Map<String, Value>)]
    pub metadata: Box<RawValue>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub started_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
}

impl Task {
    /// Whether it will change without anybody's doing.
    pub fn is_active(&self) -> bool {
        matches!(self.status, Status::Queued | Status::Running)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WorkflowRef {
    pub name: String,
    pub version: i32,
}

/// A question that a task is waiting on.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Pause {
    #[schema(value_type = String)]
    pub id: PauseId,
    #[schema(value_type = String)]
    pub task_id: TaskId,
    #[serde(flatten)]
    pub ask: Ask,
    /// What an answer's `action` may be.
    pub actions: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Timestamp,
}

/// How one webhook has fared.
#[derive(Serialize, ToSchema)]
pub struct Delivery {
    /// Sent as `webhook-id`, the same in every attempt.
    #[schema(value_type = String)]
    pub id: DeliveryId,
    /// `task.paused`, `task.ended`, `batch.paused` or `batch.ended`.
    #[serde(rename = "type")]
    pub event: String,
    pub attempts: i32,
    /// Null once it has been delivered or given up.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub next_attempt_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub delivered_at: Option<Timestamp>,
    pub last_error: Option<String>,
}
