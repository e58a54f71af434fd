//! A task as clients and webhooks see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sqlx::postgres::PgRow;
use sqlx::types::Json;
use sqlx::{FromRow, Row};
use utoipa::ToSchema;

use crate::task::{Ask, ControlRef, Limits, PageView, Status, StepRef, Stop, Usage};

/// A query whose rows are [`Task`]s, written around their columns.
macro_rules! with_task_columns {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " id, to_json(status) AS status, summary, limits, progress, pause, stop, output,
              to_json(created_at) AS created_at, to_json(started_at) AS started_at, to_json(ended_at) AS ended_at ",
            $after
        )
    };
}
pub(super) use with_task_columns;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Task {
    #[schema(example = "task_0pflq0d4e3o0k7c1v9b2m6h8sg")]
    pub id: String,
    pub status: Status,
    /// The first page.
    pub url: String,
    pub goal: Option<String>,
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
    pub metadata: Map<String, Value>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub started_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
}

/// A question that a task is waiting on.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Pause {
    pub id: String,
    pub task_id: String,
    #[serde(flatten)]
    pub ask: Ask,
    /// What an answer's `action` may be.
    pub actions: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Timestamp,
}

/// The part of the request that is returned with the task.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub url: String,
    pub goal: Option<String>,
    pub metadata: Map<String, Value>,
}

/// How far a task has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    pub step: Option<StepRef>,
    pub page: Option<PageView>,
    pub usage: Usage,
    pub in_doubt: Option<ControlRef>,
}

impl Task {
    /// Whether it will change without anybody's doing.
    pub fn is_active(&self) -> bool {
        matches!(self.status, Status::Queued | Status::Running)
    }
}

/// A json column, in which SQL's null reads as JSON's.
pub(super) fn column<T: serde::de::DeserializeOwned>(row: &PgRow, name: &str) -> sqlx::Result<T> {
    match row.try_get::<Option<Json<T>>, _>(name)? {
        Some(Json(value)) => Ok(value),
        None => T::deserialize(Value::Null).map_err(|error| sqlx::Error::Decode(error.into())),
    }
}

impl FromRow<'_, PgRow> for Task {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let Summary { url, goal, metadata } = column(row, "summary")?;
        let Shown { step, page, usage, in_doubt: _ } = column(row, "progress")?;
        Ok(Self {
            id: row.try_get("id")?,
            status: column(row, "status")?,
            url,
            goal,
            step,
            pause: column(row, "pause")?,
            stop: column(row, "stop")?,
            page,
            usage,
            limits: column(row, "limits")?,
            output: column(row, "output")?,
            metadata,
            created_at: column(row, "created_at")?,
            started_at: column(row, "started_at")?,
            ended_at: column(row, "ended_at")?,
        })
    }
}
