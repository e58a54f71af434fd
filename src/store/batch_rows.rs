//! What became of each row of a batch.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::sealing::{Purpose, owner};
use super::sql::{json, with_timeout};
use super::{Result, Store};
use crate::task::{BatchId, ControlRef, RecordChange, Records, Row, RowResult, Status, Stop, TaskId, TenantId};
use crate::vault::mask_inputs;

/// The `detail` of a row that has ended.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Detail {
    pub message: Option<String>,
    pub in_doubt: Option<ControlRef>,
}

impl Detail {
    pub fn json(message: &str) -> Result<String> {
        json(&Self { message: Some(message.into()), in_doubt: None })
    }
}

/// Keeps how a row's task ended, which outlasts the task.
pub(super) async fn note_end(connection: &mut PgConnection, task: &TaskId, stop: &Stop, sent: bool) -> Result<()> {
    let has_failed = stop.reason.status() != Status::Succeeded;
    let query = sqlx::query!(
        "UPDATE batch_rows SET status = $2, code = $3, sent = sent OR $4, detail = $5::text::json WHERE task_id = $1",
        task.as_str(),
        stop.reason.status().to_string(),
        has_failed.then(|| stop.code_or_reason()),
        sent || stop.in_doubt.is_some(),
        json(&Detail { message: has_failed.then(|| stop.message.clone()), in_doubt: stop.in_doubt.clone() })?
    );
    Ok(query.execute(connection).await.map(drop)?)
}

/// Says whether the task is still its row's. A retry gives the row another.
pub(super) async fn note_resumed(connection: &mut PgConnection, task: &TaskId) -> Result<bool> {
    let query = sqlx::query!(
        "UPDATE batch_rows SET status = 'started', code = NULL, detail = NULL WHERE task_id = $1",
        task.as_str()
    );
    Ok(query.execute(connection).await?.rows_affected() > 0)
}

/// In the order of the rows, from just past that one. The caller has seen that the batch exists.
pub async fn results(
    store: &Store,
    tenant: &TenantId,
    id: &BatchId,
    status: Option<Status>,
    after: i32,
    limit: i64,
) -> Result<Vec<RowResult>> {
    let query = sqlx::query!(
        r#"SELECT number, inputs, task_id, code, sent, detail AS "detail: Json<Detail>", to_json(now.status) AS "status!: Json<Status>",
              shown_spec AS "shown_spec?",
              ARRAY(SELECT shown FROM record_changes WHERE record_changes.task_id = batch_rows.task_id ORDER BY seq)
                  AS "changes!: Vec<Json<RecordChange>>"
           FROM batch_rows LEFT JOIN tasks ON tasks.id = task_id,
              LATERAL (SELECT CASE batch_rows.status WHEN 'waiting' THEN 'queued' WHEN 'started' THEN tasks.status
                  ELSE batch_rows.status END AS status) now
           WHERE batch_rows.batch = (SELECT id FROM batches WHERE id = $1 AND tenant = $2) AND number > $3
              AND ($5::text IS NULL OR now.status = $5)
           ORDER BY number LIMIT $4"#,
        id.as_str(),
        tenant.as_str(),
        after,
        limit,
        status.map(|status| status.to_string())
    );
    let rows = with_timeout(query.fetch_all(&store.pool)).await?.into_iter();
    rows.map(|row| {
        let mut inputs: Row = store.sealer.unseal_json(Purpose::Row, &owner(id, row.number), &row.inputs)?;
        mask_inputs(&mut inputs);
        // Its task has also masked what turned out to be a password.
        let shown = row.shown_spec.unwrap_or(Value::Null);
        inputs
            .iter_mut()
            .for_each(|(name, value)| shown["inputs"].get(name).into_iter().for_each(|shown| *value = shown.clone()));
        let (Detail { message, in_doubt }, values) = (
            row.detail.map(|detail| detail.0).unwrap_or_default(),
            row.changes.into_iter().map(|change| change.0).collect::<Records>().values,
        );
        let task = row.task_id.map(Into::into);
        Ok(RowResult {
            row: row.number,
            task,
            status: row.status.0,
            code: row.code,
            message,
            in_doubt,
            sent: row.sent,
            inputs,
            values,
        })
    })
    .collect()
}
