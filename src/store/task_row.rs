//! How a task is read from its row.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::task::{ControlRef, PageView, StepRef, Usage};

/// A query written around the columns that [`task_of`] reads.
macro_rules! query_task {
    ($before:literal, $after:literal $(, $argument:expr)* $(,)?) => {
        sqlx::query!(
            $before
                + r#" id, to_json(status) AS "status!: sqlx::types::Json<crate::task::Status>",
                summary AS "summary: sqlx::types::Json<super::task_row::Summary>",
                limits AS "limits: sqlx::types::Json<crate::task::Limits>",
                progress AS "progress: sqlx::types::Json<super::StoredProgress>",
                pause AS "pause: sqlx::types::Json<crate::task::Pause>",
                stop AS "stop: sqlx::types::Json<crate::task::Stop>", output, workflow, workflow_version, batch, schedule,
                to_json(created_at) AS "created_at!: sqlx::types::Json<jiff::Timestamp>",
                to_json(started_at) AS "started_at: sqlx::types::Json<jiff::Timestamp>",
                to_json(ended_at) AS "ended_at: sqlx::types::Json<jiff::Timestamp>" "#
                + $after
            $(, $argument)*
        )
    };
}

/// The task in a row of [`query_task`]. It is a macro because each query's row has a type of its own.
macro_rules! task_of {
    ($row:ident) => {
        crate::task::Task {
            id: $row.id.into(),
            status: $row.status.0,
            name: $row.summary.0.name,
            workflow: $row
                .workflow
                .zip($row.workflow_version)
                .map(|(name, version)| crate::task::WorkflowRef { name, version }),
            batch: $row.batch.map(Into::into),
            schedule: $row.schedule,
            repaired: $row.progress.0.repaired,
            url: $row.summary.0.url,
            goal: $row.summary.0.goal,
            step: $row.progress.0.step,
            pause: $row.pause.map(|pause| pause.0),
            stop: $row.stop.map(|stop| stop.0),
            page: $row.progress.0.page,
            usage: $row.progress.0.usage,
            limits: $row.limits.0,
            output: $row.output,
            metadata: $row.summary.0.metadata,
            created_at: $row.created_at.0,
            started_at: $row.started_at.map(|at| at.0),
            ended_at: $row.ended_at.map(|at| at.0),
        }
    };
}
pub(super) use {query_task, task_of};

/// The part of the request that is returned with the task.
#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    #[serde(default)]
    pub name: Option<String>,
    pub url: String,
    pub goal: Option<String>,
    pub metadata: Box<RawValue>,
}

/// How far a task has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredProgress {
    pub step: Option<StepRef>,
    pub page: Option<PageView>,
    pub usage: Usage,
    pub in_doubt: Option<ControlRef>,
    pub repaired: bool,
    pub sent: bool,
}
