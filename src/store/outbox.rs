//! Webhooks waiting to be delivered. They are queued in the transaction that pauses or ends their task.

use std::time::Duration;

use jiff::Timestamp;
use sqlx::types::Json;
use url::Url;

use super::sealing::Purpose;
use super::sql::with_timeout;
use super::{Result, Store, tasks};
use crate::task::{Delivery, DeliveryId, TaskId, TenantId};

pub struct DueDelivery {
    pub id: DeliveryId,
    pub task_id: TaskId,
    pub body: String,
    /// Counting the one about to be made.
    pub attempts: i32,
    tenant: TenantId,
    webhook_url: Vec<u8>,
    webhook_secret: Vec<u8>,
}

/// Takes the delivery that has been due longest. If its outcome is not recorded within `hold`, it is due again.
pub async fn take(store: &Store, hold: Duration) -> Result<Option<DueDelivery>> {
    let query = sqlx::query_as!(
        DueDelivery,
        r#"UPDATE deliveries SET due_at = now() + $1 * interval '1 second', attempts = attempts + 1
           FROM tasks JOIN tenants ON tenants.id = tenant
           WHERE tasks.id = task_id AND deliveries.id =
              (SELECT id FROM deliveries WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING deliveries.id, task_id, body, attempts, tenant, webhook_url AS "webhook_url!", webhook_secret"#,
        hold.as_secs_f64()
    );
    with_timeout(query.fetch_optional(&store.pool)).await
}

/// Where a delivery goes, and the key that signs it.
pub fn destination(store: &Store, due: &DueDelivery) -> Result<(Url, Vec<u8>)> {
    let url = store.sealer.unseal_json(Purpose::WebhookUrl, &due.task_id, &due.webhook_url)?;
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
    task_id: &TaskId,
    after: Option<&str>,
    limit: i64,
) -> Result<Vec<Delivery>> {
    tasks::get(store, tenant, task_id).await?;
    let query = sqlx::query!(
        r#"SELECT id, event, attempts, last_error,
              to_json(due_at) AS "due_at: Json<Timestamp>", to_json(delivered_at) AS "delivered_at: Json<Timestamp>"
           FROM deliveries WHERE task_id = $1 AND id > $2 ORDER BY id LIMIT $3"#,
        task_id.as_str(),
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
