//! Webhooks waiting to be delivered. They are queued in the transaction that pauses or ends their task or batch.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use url::Url;

use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::{Result, Store, Topic};
use crate::task::{BatchId, Delivery, DeliveryId, PrefixedId, TaskId, TenantId};

/// What a webhook is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Task(&'a TaskId),
    Batch(&'a BatchId),
}

impl<'a> Subject<'a> {
    fn columns(self) -> (Option<&'a str>, Option<&'a str>) {
        match self {
            Self::Task(id) => (Some(id.as_str()), None),
            Self::Batch(id) => (None, Some(id.as_str())),
        }
    }
}

pub struct DueDelivery {
    pub id: DeliveryId,
    /// The id of its task or batch.
    pub subject: String,
    pub body: String,
    /// Counting the one about to be made.
    pub attempts: i32,
    pub tenant: TenantId,
    webhook_url: Vec<u8>,
    webhook_secret: Vec<u8>,
}

pub(super) async fn add(
    connection: &mut PgConnection,
    tenant: &TenantId,
    subject: Subject<'_>,
    event: &str,
    timestamp: Timestamp,
    data: &impl Serialize,
) -> Result<()> {
    /// Not built as a `Value`, which would round the numbers of a task's `metadata`.
    #[derive(Serialize)]
    struct Webhook<'a, T> {
        r#type: &'a str,
        timestamp: Timestamp,
        data: &'a T,
    }
    let (id, (task, batch)) = (DeliveryId::generate(), subject.columns());
    let query = sqlx::query!(
        "WITH queued AS (INSERT INTO deliveries (id, tenant, task_id, batch, event, body) VALUES ($1, $2, $3, $4, $5, $6))
         SELECT pg_notify('errand', $7)",
        id.as_str(),
        tenant.as_str(),
        task,
        batch,
        event,
        json(&Webhook { r#type: event, timestamp, data })?,
        Topic::Outbox.payload(),
    );
    Ok(query.execute(connection).await.map(drop)?)
}

/// Takes the delivery that has been due longest, but none of the `busy` tenants'. If its outcome is not recorded within
/// `hold`, it is due again.
pub async fn take(store: &Store, hold: Duration, busy: &[String]) -> Result<Option<DueDelivery>> {
    let query = sqlx::query_as!(
        DueDelivery,
        r#"UPDATE deliveries SET due_at = now() + $1 * interval '1 second', attempts = attempts + 1
           WHERE id = (SELECT id FROM deliveries WHERE due_at <= now() AND tenant <> ALL ($2)
                       ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING id, coalesce(task_id, batch) AS "subject!", body, attempts, tenant,
              coalesce((SELECT webhook_url FROM tasks WHERE id = task_id), (SELECT webhook_url FROM batches WHERE id = batch)) AS "webhook_url!",
              (SELECT webhook_secret FROM tenants WHERE id = tenant) AS "webhook_secret!""#,
        hold.as_secs_f64(),
        busy
    );
    with_timeout(query.fetch_optional(&store.pool)).await
}

/// Where a delivery goes, and the key that signs it.
pub fn destination(store: &Store, due: &DueDelivery) -> Result<(Url, Vec<u8>)> {
    let url = store.sealer.unseal_json(Purpose::WebhookUrl, &due.subject, &due.webhook_url)?;
    Ok((url, store.sealer.unseal(Purpose::WebhookSecret, &due.tenant, &due.webhook_secret)?))
}

/// With no `error` it was delivered. With one and no `retry_in`, it is given up.
pub async fn record_attempt(
    store: &Store,
    id: &DeliveryId,
    error: Option<&str>,
    retry_in: Option<Duration>,
) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE deliveries SET last_error = $2::text, delivered_at = CASE WHEN $2 IS NULL THEN now() END,
            due_at = now() + $3 * interval '1 second'
         WHERE id = $1 AND delivered_at IS NULL",
        id.as_str(),
        error,
        retry_in.map(|wait| wait.as_secs_f64())
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

/// Oldest first.
pub async fn list(
    store: &Store,
    tenant: &TenantId,
    subject: Subject<'_>,
    after: Option<&str>,
    limit: i64,
) -> Result<Vec<Delivery>> {
    let (task, batch) = subject.columns();
    let query = sqlx::query!(
        r#"SELECT id, event, attempts, last_error,
              to_json(due_at) AS "due_at: Json<Timestamp>", to_json(delivered_at) AS "delivered_at: Json<Timestamp>"
           FROM deliveries WHERE (task_id = $1 OR batch = $2) AND tenant = $3 AND id > $4 ORDER BY id LIMIT $5"#,
        task,
        batch,
        tenant.as_str(),
        after.unwrap_or_default(),
        limit
    );
    let query = query.map(|row| Delivery {
        id: row.id.into(),
        event: row.event,
        attempts: row.attempts,
        next_attempt_at: row.due_at.map(|at| at.0),
        delivered_at: row.delivered_at.map(|at| at.0),
        last_error: row.last_error,
    });
    with_timeout(query.fetch_all(&store.pool)).await
}
