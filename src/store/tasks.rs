//! Creating, reading and erasing tasks.

use serde_json::value::RawValue;
use sqlx::types::Json;

use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::task_row::{Summary, query_task, status_name, task_of};
use super::{Error, Result, Store};
use crate::task::{PrefixedId, Status, Task, TaskBody, TaskId, TaskSpec, TenantId};

pub struct NewTask<'a> {
    pub spec: &'a TaskSpec,
    /// The request with its secrets taken out.
    pub shown_spec: TaskBody,
    /// The client's idempotency key, and a digest of its request.
    pub once: Option<(&'a str, [u8; 32])>,
    pub max_queued: i32,
}

/// Queues a task, or finds the one that the same request made before. The flag says that it was found.
pub async fn create(store: &Store, tenant: &TenantId, new: NewTask<'_>) -> Result<(Task, bool)> {
    let NewTask { spec, shown_spec, once, max_queued } = new;
    let id = TaskId::generate();
    let shown = |field: &str| shown_spec.value[field].as_str().map(str::to_owned);
    let summary =
        Summary { url: shown("url").unwrap_or_default(), goal: shown("goal"), metadata: shown_spec.metadata() };
    let insert = query_task!(
        "INSERT INTO tasks (id, tenant, deadline, idempotency_key, request_digest, webhook_url, profile,
                            summary, shown_spec, limits, spec)
         SELECT $1, $2, now() + $3 * interval '1 second', $4, $5, $6, $7,
            $8::text::json, $9::text::json, $10::text::json, $11
         WHERE queue_has_room($2, $12) ON CONFLICT DO NOTHING RETURNING",
        "",
        id.as_str(),
        tenant.as_str(),
        f64::from(spec.definition.limits.queue_seconds),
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
        json(&shown_spec)?,
        json(&spec.definition.limits)?,
        store.sealer.seal_json(Purpose::Spec, &id, spec)?,
        max_queued,
    );
    if let Some(row) = with_timeout(insert.fetch_optional(&store.pool)).await? {
        return Ok((task_of!(row), false));
    }

    let (key, digest) = once.ok_or(Error::QueueFull(max_queued))?;
    let earlier = query_task!(
        r#"SELECT request_digest AS "request_digest!","#,
        "FROM tasks WHERE tenant = $1 AND idempotency_key = $2",
        tenant.as_str(),
        key
    );
    let row = with_timeout(earlier.fetch_optional(&store.pool)).await?.ok_or(Error::QueueFull(max_queued))?;
    if store.sealer.unseal(Purpose::Request, &row.id, &row.request_digest)? != digest {
        return Err(Error::Conflict {
            code: "idempotency_mismatch",
            message: "This Idempotency-Key was already used with another body.",
        });
    }
    Ok((task_of!(row), true))
}

pub async fn get(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Task> {
    let query = query_task!("SELECT", "FROM tasks WHERE id = $1 AND tenant = $2", id.as_str(), tenant.as_str());
    with_timeout(query.map(|row| task_of!(row)).fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("task"))
}

/// Newest first, from just past the task `after`.
pub async fn list(
    store: &Store,
    tenant: &TenantId,
    status: Option<Status>,
    after: Option<&str>,
    limit: i64,
) -> Result<Vec<Task>> {
    let (tenant, after) = (tenant.as_str(), after.unwrap_or("~"));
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
        status_name(status)?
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
