//! Webhooks waiting to be delivered. They are queued in the transaction that pauses or ends their task.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use sqlx::FromRow;
use url::Url;
use utoipa::ToSchema;

use super::sealing::Purpose;
use super::{Result, Store, bounded};

/// How one webhook has fared.
#[derive(Serialize, FromRow, ToSchema)]
pub struct Delivery {
    /// Sent as `webhook-id`, the same in every attempt.
    pub id: String,
    /// `task.paused` or `task.ended`.
    #[serde(rename = "type")]
    pub event: String,
    pub attempts: i32,
    /// Null once it has been delivered or given up.
    #[sqlx(json(nullable))]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub next_attempt_at: Option<Timestamp>,
    #[sqlx(json(nullable))]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub delivered_at: Option<Timestamp>,
    pub last_error: Option<String>,
}

#[derive(FromRow)]
pub struct DueDelivery {
    pub id: String,
    pub task_id: String,
    pub body: String,
    /// Counting the one about to be made.
    pub attempts: i32,
    tenant: String,
    webhook_url: Vec<u8>,
    webhook_secret: Vec<u8>,
}

impl Store {
    /// Takes the delivery that has been due longest. If its outcome is not recorded within `hold`, it is due again.
    pub async fn take_delivery(&self, hold: Duration) -> Result<Option<DueDelivery>> {
        let query = sqlx::query_as(
            "UPDATE deliveries SET due_at = now() + $1 * interval '1 second', attempts = attempts + 1
             FROM tasks JOIN tenants ON tenants.id = tenant
             WHERE tasks.id = task_id AND deliveries.id =
                (SELECT id FROM deliveries WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING deliveries.id, task_id, body, attempts, tenant, webhook_url, webhook_secret",
        );
        bounded(query.bind(hold.as_secs_f64()).fetch_optional(&self.pool)).await
    }

    /// Where a delivery goes, and the key that signs it.
    pub fn destination(&self, due: &DueDelivery) -> Result<(Url, Vec<u8>)> {
        let url = self.unseal_json(Purpose::WebhookUrl, &due.task_id, &due.webhook_url)?;
        Ok((url, self.unseal(Purpose::WebhookSecret, &due.tenant, &due.webhook_secret)?))
    }

    /// With no `error` it was delivered. With one and no `retry_in`, it is given up.
    pub async fn record_attempt(&self, id: &str, error: Option<&str>, retry_in: Option<Duration>) -> Result<()> {
        let query = sqlx::query(
            "UPDATE deliveries SET last_error = $2, delivered_at = CASE WHEN $2 IS NULL THEN now() END,
                due_at = now() + $3 * interval '1 second'
             WHERE id = $1 AND delivered_at IS NULL",
        );
        let query = query.bind(id).bind(error).bind(retry_in.map(|wait| wait.as_secs_f64()));
        bounded(query.execute(&self.pool)).await.map(drop)
    }

    /// Oldest first.
    pub async fn deliveries(
        &self,
        tenant: &str,
        task_id: &str,
        after: Option<&str>,
        limit: i64,
    ) -> Result<Vec<Delivery>> {
        self.task(tenant, task_id).await?;
        let query = sqlx::query_as(
            "SELECT id, event, attempts, last_error,
                to_json(due_at) AS next_attempt_at, to_json(delivered_at) AS delivered_at
             FROM deliveries WHERE task_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        );
        bounded(query.bind(task_id).bind(after.unwrap_or_default()).bind(limit).fetch_all(&self.pool)).await
    }
}
