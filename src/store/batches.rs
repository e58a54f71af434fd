//! Creating, reading and erasing batches. `feeder.rs` runs them.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use sqlx::types::Json;

use super::sealing::{Purpose, owner};
use super::sql::{off_thread, with_timeout};
use super::tasks::{Once, expect_same_request};
use super::{Error, Result, Store, launch};
use crate::task::{
    Batch, BatchId, BatchRequest, BatchStatus, ParameterKind, PrefixedId, Row, Status, TenantId, WorkflowDefinition,
    WorkflowRef,
};

/// Unfinished ones, for each tenant.
const MAX_OPEN: i64 = 100;
/// How many rows are written in one statement.
const CHUNK: usize = 5000;

/// All that a row's task is made from, besides the row.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub request: BatchRequest,
    pub definition: WorkflowDefinition,
}

pub struct NewBatch {
    pub plan: Plan,
    pub workflow: WorkflowRef,
    /// At least one, and each has been checked.
    pub rows: Vec<Row>,
    pub ignored_columns: Vec<String>,
}

impl NewBatch {
    /// Its first row's task, which shows whether the batch's own values make one.
    pub async fn first_task(&self, store: &Store, tenant: &TenantId) -> Result<launch::Prepared> {
        let (Plan { request, definition }, first) = (&self.plan, self.rows.first().cloned().unwrap_or_default());
        launch::prepare(store, tenant, &definition.bind(&request.run_of(&first, definition))?.into()).await
    }
}

/// The batch that the same request made before, if it did.
pub async fn find(store: &Store, tenant: &TenantId, once: Once<'_>) -> Result<Option<Batch>> {
    let Some((key, digest)) = once else { return Ok(None) };
    let query = sqlx::query!(
        r#"SELECT id, request_digest AS "request_digest!" FROM batches WHERE tenant = $1 AND idempotency_key = $2"#,
        tenant.as_str(),
        key
    );
    let Some(row) = with_timeout(query.fetch_optional(&store.pool)).await? else { return Ok(None) };
    expect_same_request(store, &row.id, &row.request_digest, digest)?;
    get(store, tenant, &row.id.into()).await.map(Some)
}

/// `None` if another request with that idempotency key got there first.
pub async fn create(store: &Store, tenant: &TenantId, new: NewBatch, once: Once<'_>) -> Result<Option<BatchId>> {
    let (id, NewBatch { plan, workflow, rows, ignored_columns }) = (BatchId::generate(), new);
    let (sealer, batch, parameters) = (store.sealer.clone(), id.clone(), plan.definition.parameters.clone());
    let (inputs, secrets): (Vec<Vec<u8>>, Vec<Option<Vec<u8>>>) = off_thread(move || {
        let seal = |(row, number): (Row, usize)| {
            let is_secret = |name: &String| parameters.get(name).is_some_and(|one| one.kind == ParameterKind::Secret);
            let (secrets, inputs): (Row, Row) = row.into_iter().partition(|(name, _)| is_secret(name));
            let seal = |values: &Row| sealer.seal_json(Purpose::Row, &owner(&batch, number), values);
            Ok((seal(&inputs)?, (!secrets.is_empty()).then(|| seal(&secrets)).transpose()?))
        };
        rows.into_iter().zip(1..).map(seal).collect()
    })
    .await?;

    let mut transaction = with_timeout(store.pool.begin()).await?;
    let open = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM batches WHERE tenant = $1 AND ended_at IS NULL"#,
        tenant.as_str()
    );
    if with_timeout(open.fetch_one(&mut *transaction)).await? >= MAX_OPEN {
        return Err(Error::Conflict {
            code: "too_many",
            message: "A tenant may have 100 batches that have not ended.",
        });
    }
    let insert = sqlx::query!(
        "INSERT INTO batches (id, tenant, workflow, workflow_version, row_count, concurrency, ignored_columns,
                              idempotency_key, request_digest, webhook_url, plan)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING",
        id.as_str(),
        tenant.as_str(),
        workflow.name,
        workflow.version,
        inputs.len() as i32,
        plan.request.concurrency() as i32,
        &ignored_columns,
        once.map(|(key, _)| key),
        once.map(|(_, digest)| store.sealer.seal(Purpose::Request, &id, &digest)),
        plan.request
            .webhook_url
            .as_ref()
            .map(|url| store.sealer.seal_json(Purpose::WebhookUrl, &id, url))
            .transpose()?,
        store.sealer.seal_json(Purpose::Batch, &id, &plan)?,
    );
    if with_timeout(insert.execute(&mut *transaction)).await?.rows_affected() == 0 {
        return Ok(None);
    }
    for ((inputs, secrets), before) in inputs.chunks(CHUNK).zip(secrets.chunks(CHUNK)).zip((0..).step_by(CHUNK)) {
        let insert = sqlx::query!(
            "INSERT INTO batch_rows (batch, number, inputs, secrets)
             SELECT $1, $2::integer + place, inputs, secrets FROM unnest($3::bytea[], $4::bytea[]) WITH ORDINALITY AS new (inputs, secrets, place)",
            id.as_str(),
            before,
            inputs,
            secrets as &[Option<Vec<u8>>]
        );
        with_timeout(insert.execute(&mut *transaction)).await?;
    }
    with_timeout(transaction.commit()).await.map(|()| Some(id))
}

pub async fn get(store: &Store, tenant: &TenantId, id: &BatchId) -> Result<Batch> {
    with_timeout(get_with(&store.pool, tenant, id)).await
}

pub(super) async fn get_with(executor: impl PgExecutor<'_>, tenant: &TenantId, id: &BatchId) -> Result<Batch> {
    read(executor, tenant, id, &format!("{id}!"), 1)
        .await?
        .pop()
        .filter(|found| found.id == *id)
        .ok_or(Error::NotFound("batch"))
}

/// Newest first.
pub async fn list(store: &Store, tenant: &TenantId, after: Option<&str>, limit: i64) -> Result<Vec<Batch>> {
    with_timeout(read(&store.pool, tenant, "", after.unwrap_or("~"), limit)).await
}

async fn read(
    executor: impl PgExecutor<'_>,
    tenant: &TenantId,
    from: &str,
    below: &str,
    limit: i64,
) -> Result<Vec<Batch>> {
    let query = sqlx::query!(
        r#"SELECT id, to_json(status) AS "status!: Json<BatchStatus>", workflow, workflow_version, row_count, concurrency,
              ignored_columns, to_json(created_at) AS "created_at!: Json<Timestamp>", to_json(ended_at) AS "ended_at: Json<Timestamp>",
              (SELECT json_object_agg(status, count) FROM (
                  SELECT status, sum(count) AS count FROM (
                      SELECT replace(status, 'waiting', 'queued') AS status, count(*) FROM batch_rows
                      WHERE batch = batches.id AND status <> 'started' GROUP BY batch_rows.status
                      UNION ALL SELECT status, count(*) FROM tasks WHERE batch = batches.id AND ended_at IS NULL GROUP BY status
                  ) parts GROUP BY status
              ) sums) AS "counts: Json<IndexMap<Status, u32>>"
           FROM batches WHERE tenant = $1 AND id >= $2 AND id < $3 ORDER BY id DESC LIMIT $4"#,
        tenant.as_str(),
        from,
        below,
        limit
    );
    let query = query.map(|row| {
        use Status::*;
        let counted = row.counts.map(|counts| counts.0).unwrap_or_default();
        let counts = [Queued, Running, NeedsHuman, Succeeded, Stopped, Failed, Cancelled]
            .map(|status| (status, counted.get(&status).copied().unwrap_or(0)));
        Batch {
            id: row.id.into(),
            status: row.status.0,
            workflow: WorkflowRef { name: row.workflow, version: row.workflow_version },
            rows: row.row_count,
            counts: counts.into(),
            concurrency: row.concurrency,
            ignored_columns: row.ignored_columns,
            created_at: row.created_at.0,
            ended_at: row.ended_at.map(|at| at.0),
        }
    });
    Ok(query.fetch_all(executor).await?)
}

/// Erases an ended batch with its rows and their tasks.
pub async fn delete(store: &Store, tenant: &TenantId, id: &BatchId) -> Result<()> {
    // Without its plan it cannot be retried meanwhile.
    let close = sqlx::query!(
        "UPDATE batches SET plan = NULL WHERE id = $1 AND tenant = $2 AND ended_at IS NOT NULL",
        id.as_str(),
        tenant.as_str()
    );
    if with_timeout(close.execute(&store.pool)).await?.rows_affected() == 0 {
        get(store, tenant, id).await?;
        return Err(Error::Conflict {
            code: "not_ended",
            message: "Only an ended batch can be erased. Cancel it first.",
        });
    }
    let some = || {
        sqlx::query!(
            "DELETE FROM tasks WHERE id = ANY (ARRAY(SELECT id FROM tasks WHERE batch = $1 LIMIT 500))",
            id.as_str()
        )
    };
    while with_timeout(some().execute(&store.pool)).await?.rows_affected() > 0 {}
    with_timeout(sqlx::query!("DELETE FROM batches WHERE id = $1", id.as_str()).execute(&store.pool)).await.map(drop)
}
