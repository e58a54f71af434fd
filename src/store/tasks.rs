//! Creating, reading and erasing tasks.

use serde_json::Value;
use serde_json::value::RawValue;
use sqlx::PgExecutor;
use sqlx::types::Json;

use super::launch::Prepared;
use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::task_row::{Summary, query_task, task_of};
use super::{Error, Result, Store};
use crate::task::{BatchId, PrefixedId, Status, Task, TaskId, TenantId};

/// The client's idempotency key, and a digest of its request.
pub type Once<'a> = Option<(&'a str, [u8; 32])>;

/// What starts a task.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Client {
        once: Once<'a>,
        max_queued: i32,
    },
    /// Its `concurrency` bounds its rows in the queue, where they do not expire.
    Batch(&'a BatchId),
    /// It has one task at a time.
    Schedule(&'a str),
}

#[derive(Default)]
pub struct Filter<'a> {
    pub status: Option<Status>,
    pub workflow: Option<&'a str>,
    pub batch: Option<&'a str>,
    pub schedule: Option<&'a str>,
    /// Words that its id, name, workflow, goal, address or metadata holds.
    pub words: Option<&'a str>,
}

/// Queues a task, or finds the one that the same request made before. The flag says that it was found.
pub async fn create(
    store: &Store,
    tenant: &TenantId,
    new: &Prepared,
    once: Once<'_>,
    max_queued: i32,
) -> Result<(Task, bool)> {
    if let Some(task) =
        with_timeout(insert(store, &store.pool, tenant, new, Origin::Client { once, max_queued })).await?
    {
        return Ok((task, false));
    }
    Ok((find(store, tenant, once).await?.ok_or(Error::QueueFull(max_queued))?, true))
}

/// The task that the same request made before.
pub async fn find(store: &Store, tenant: &TenantId, once: Once<'_>) -> Result<Option<Task>> {
    let Some((key, digest)) = once else { return Ok(None) };
    let earlier = query_task!(
        r#"SELECT request_digest AS "request_digest!","#,
        "FROM tasks WHERE tenant = $1 AND idempotency_key = $2",
        tenant.as_str(),
        key
    );
    let Some(row) = with_timeout(earlier.fetch_optional(&store.pool)).await? else { return Ok(None) };
    expect_same_request(store, &row.id, &row.request_digest, digest)?;
    Ok(Some(task_of!(row)))
}

pub(super) fn expect_same_request(store: &Store, id: &str, sealed: &[u8], digest: [u8; 32]) -> Result<()> {
    let message = "This Idempotency-Key was already used with another body.";
    let is_same = store.sealer.unseal(Purpose::Request, id, sealed)? == digest;
    is_same.then_some(()).ok_or(Error::Conflict { code: "idempotency_mismatch", message })
}

/// `None` if the queue is full, or the idempotency key has been used.
pub(super) async fn insert(
    store: &Store,
    executor: impl PgExecutor<'_>,
    tenant: &TenantId,
    Prepared { spec, shown, workflow }: &Prepared,
    origin: Origin<'_>,
) -> Result<Option<Task>> {
    let id = TaskId::generate();
    let text = |field: &str| shown.value[field].as_str().map(str::to_owned);
    let summary = Summary {
        name: text("name"),
        url: text("url").unwrap_or_default(),
        goal: text("goal"),
        metadata: shown.metadata(),
    };
    let limits = spec.definition.limits.or_defaults();
    let (once, max_queued, batch, schedule) = match origin {
        Origin::Client { once, max_queued } => (once, Some(max_queued), None, None),
        Origin::Batch(batch) => (None, None, Some(batch.as_str()), None),
        Origin::Schedule(name) => (None, None, None, Some(name)),
    };
    let insert = query_task!(
        "INSERT INTO tasks (id, tenant, deadline, idempotency_key, request_digest, webhook_url, profile,
                            summary, shown_spec, limits, spec, workflow, workflow_version, batch, schedule)
         SELECT $1, $2, now() + $3 * interval '1 second', $4, $5, $6, $7,
            $8::text::json, $9::text::json, $10::text::json, $11, $13, $14, $15, $16
         WHERE CASE WHEN $12::integer IS NULL THEN true ELSE queue_has_room($2, $12) END ON CONFLICT DO NOTHING RETURNING",
        "",
        id.as_str(),
        tenant.as_str(),
        batch.is_none().then_some(f64::from(limits.queue_seconds)),
        once.map(|(key, _)| key),
        // Sealed, because a bare digest would let a short secret in the request be guessed.
        once.map(|(_, digest)| store.sealer.seal(Purpose::Request, &id, &digest)),
        spec.invocation
            .webhook_url
            .as_ref()
            .map(|url| store.sealer.seal_json(Purpose::WebhookUrl, &id, url))
            .transpose()?,
        spec.invocation.profile,
        json(&summary)?,
        json(shown)?,
        json(&limits)?,
        store.sealer.seal_json(Purpose::Spec, &id, spec)?,
        max_queued,
        workflow.as_ref().map(|workflow| workflow.name.as_str()),
        workflow.as_ref().map(|workflow| workflow.version),
        batch,
        schedule,
    );
    Ok(insert.map(|row| task_of!(row)).fetch_optional(executor).await?)
}

pub async fn get(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Task> {
    let query = query_task!("SELECT", "FROM tasks WHERE id = $1 AND tenant = $2", id.as_str(), tenant.as_str());
    with_timeout(query.map(|row| task_of!(row)).fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("task"))
}

/// Newest first, from just past the task `after`.
pub async fn list(
    store: &Store,
    tenant: &TenantId,
    Filter { status, workflow, batch, schedule, words }: Filter<'_>,
    after: Option<&str>,
    limit: i64,
) -> Result<Vec<Task>> {
    let (tenant, after) = (tenant.as_str(), after.unwrap_or("~"));
    if workflow.or(batch).or(schedule).or(words).is_some() {
        let query = query_task!(
            "SELECT",
            "FROM tasks WHERE tenant = $1 AND id < $2 AND ($4::text IS NULL OR status = $4)
                AND ($5::text IS NULL OR workflow = $5) AND ($6::text IS NULL OR batch = $6)
                AND ($7::text IS NULL OR schedule = $7)
                AND ($8::text IS NULL OR strpos(lower(concat_ws(' ', id, workflow, summary->>'name', summary->>'goal',
                    summary->>'url', summary->'metadata') COLLATE \"default\"), lower($8)) > 0)
             ORDER BY id DESC LIMIT $3",
            tenant,
            after,
            limit,
            status.map(|status| status.to_string()),
            workflow,
            batch,
            schedule,
            words
        );
        return with_timeout(query.map(|row| task_of!(row)).fetch_all(&store.pool)).await;
    }
    // Ranges in place of equalities keep every column in the order, so that only the index made for the query
    // can serve it. The planner would otherwise gamble on filtering its way through a million ended tasks.
    let Some(status) = status else {
        let query = query_task!(
            "SELECT",
            "FROM tasks WHERE tenant BETWEEN $1 AND $1 AND id < $2 ORDER BY tenant DESC, id DESC LIMIT $3",
            tenant,
            after,
            limit
        );
        return with_timeout(query.map(|row| task_of!(row)).fetch_all(&store.pool)).await;
    };
    let query = query_task!(
        "SELECT",
        "FROM tasks WHERE tenant = $1 AND status BETWEEN $4 AND $4 AND id < $2
         ORDER BY tasks.status DESC, id DESC LIMIT $3",
        tenant,
        after,
        limit,
        status.to_string()
    );
    with_timeout(query.map(|row| task_of!(row)).fetch_all(&store.pool)).await
}

pub async fn shown_spec(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Box<RawValue>> {
    let query = sqlx::query_scalar!(
        r#"SELECT shown_spec AS "shown_spec: Json<Box<RawValue>>" FROM tasks WHERE id = $1 AND tenant = $2"#,
        id.as_str(),
        tenant.as_str()
    );
    with_timeout(query.fetch_optional(&store.pool)).await?.map(|shown| shown.0).ok_or(Error::NotFound("task"))
}

/// What it had done by its latest pause or its end.
pub async fn steps(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Value> {
    let query =
        sqlx::query_scalar!("SELECT steps FROM tasks WHERE id = $1 AND tenant = $2", id.as_str(), tenant.as_str());
    let steps = with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("task"))?;
    Ok(steps.unwrap_or(Value::Array(Vec::new())))
}

/// Erases an ended task with its records, journal, screenshots, downloads and webhooks.
pub async fn delete(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<()> {
    let query = sqlx::query!(
        "DELETE FROM tasks WHERE id = $1 AND tenant = $2 AND ended_at IS NOT NULL",
        id.as_str(),
        tenant.as_str()
    );
    if with_timeout(query.execute(&store.pool)).await?.rows_affected() > 0 {
        return Ok(());
    }
    get(store, tenant, id).await?;
    Err(Error::Conflict { code: "not_ended", message: "Only an ended task can be erased. Cancel it first." })
}
