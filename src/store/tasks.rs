//! Creating, reading and erasing tasks.

use serde_json::Value;
use sqlx::{FromRow, Row};

use super::sealing::Purpose;
use super::view::{Summary, with_task_columns};
use super::{Error, Result, Store, Task, bounded, json, new_id};
use crate::task::{Status, TaskSpec};

pub struct NewTask<'a> {
    pub spec: &'a TaskSpec,
    /// The request with its secrets taken out.
    pub shown_spec: Value,
    /// The client's idempotency key, and a digest of its request.
    pub once: Option<(&'a str, [u8; 32])>,
    pub max_queued: i32,
}

impl Store {
    /// Queues a task, or finds the one that the same request made before. The flag says that it was found.
    pub async fn create_task(&self, tenant: &str, new: NewTask<'_>) -> Result<(Task, bool)> {
        let NewTask { spec, shown_spec, once, max_queued } = new;
        let id = new_id("task");
        let shown = |field: &str| shown_spec[field].as_str().map(str::to_owned);
        let summary = Summary {
            url: shown("url").unwrap_or_default(),
            goal: shown("goal"),
            metadata: spec.invocation.metadata.clone(),
        };
        let insert = sqlx::query_as(with_task_columns!(
            "INSERT INTO tasks (id, tenant, deadline, idempotency_key, request_digest, webhook_url, profile,
                                summary, shown_spec, limits, spec)
             SELECT $1, $2, now() + $3 * interval '1 second', $4, $5, $6, $7, $8::json, $9::json, $10::json, $11
             WHERE queue_has_room($2, $12) ON CONFLICT DO NOTHING RETURNING",
            ""
        ))
        .bind(&id)
        .bind(tenant)
        .bind(f64::from(spec.definition.limits.queue_seconds))
        .bind(once.map(|(key, _)| key))
        // Sealed, because a bare digest would let a short secret in the request be guessed.
        .bind(once.map(|(_, digest)| self.seal(Purpose::Request, &id, &digest)))
        .bind(
            spec.invocation
                .webhook_url
                .as_ref()
                .map(|url| self.seal_json(Purpose::WebhookUrl, &id, url))
                .transpose()?,
        )
        .bind(&spec.invocation.profile)
        .bind(json(&summary)?)
        .bind(json(&shown_spec)?)
        .bind(json(&spec.definition.limits)?)
        .bind(self.seal_json(Purpose::Spec, &id, spec)?)
        .bind(max_queued);
        if let Some(task) = bounded(insert.fetch_optional(&self.pool)).await? {
            return Ok((task, false));
        }

        let (key, digest) = once.ok_or(Error::QueueFull(max_queued))?;
        let earlier = sqlx::query(with_task_columns!(
            "SELECT request_digest,",
            "FROM tasks WHERE tenant = $1 AND idempotency_key = $2"
        ));
        let row = bounded(earlier.bind(tenant).bind(key).fetch_optional(&self.pool)).await?;
        let row = row.ok_or(Error::QueueFull(max_queued))?;
        let task = Task::from_row(&row)?;
        if self.unseal(Purpose::Request, &task.id, row.try_get("request_digest")?)? != digest {
            return Err(Error::Conflict {
                code: "idempotency_mismatch",
                message: "This Idempotency-Key was already used with another body.",
            });
        }
        Ok((task, true))
    }

    pub async fn task(&self, tenant: &str, id: &str) -> Result<Task> {
        let query = sqlx::query_as(with_task_columns!("SELECT", "FROM tasks WHERE id = $1 AND tenant = $2"));
        bounded(query.bind(id).bind(tenant).fetch_optional(&self.pool)).await?.ok_or(Error::NotFound("task"))
    }

    /// Newest first, from just past the task `after`.
    pub async fn tasks(
        &self,
        tenant: &str,
        status: Option<Status>,
        after: Option<&str>,
        limit: i64,
    ) -> Result<Vec<Task>> {
        // Ranges in place of equalities keep every column in the order, so that only the index made for the query
        // can serve it. The planner would otherwise gamble on filtering its way through a million ended tasks.
        let query = sqlx::query_as(match status {
            None => with_task_columns!(
                "SELECT",
                "FROM tasks WHERE tenant BETWEEN $1 AND $1 AND id < $2 ORDER BY tenant DESC, id DESC LIMIT $3"
            ),
            Some(_) => with_task_columns!(
                "SELECT",
                "FROM tasks WHERE tenant = $1 AND status BETWEEN $4 AND $4 AND id < $2
                 ORDER BY tasks.status DESC, id DESC LIMIT $3"
            ),
        });
        let mut query = query.bind(tenant).bind(after.unwrap_or("~")).bind(limit);
        if let Some(status) = status {
            query = query.bind(status_name(status)?);
        }
        bounded(query.fetch_all(&self.pool)).await
    }

    pub async fn shown_spec(&self, tenant: &str, id: &str) -> Result<Value> {
        let query = sqlx::query_scalar("SELECT shown_spec FROM tasks WHERE id = $1 AND tenant = $2");
        bounded(query.bind(id).bind(tenant).fetch_optional(&self.pool)).await?.ok_or(Error::NotFound("task"))
    }

    /// Erases an ended task with its records, journal, screenshots, downloads and webhooks.
    pub async fn delete_task(&self, tenant: &str, id: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM tasks WHERE id = $1 AND tenant = $2 AND ended_at IS NOT NULL");
        if bounded(query.bind(id).bind(tenant).execute(&self.pool)).await?.rows_affected() > 0 {
            return Ok(());
        }
        self.task(tenant, id).await?;
        Err(Error::Conflict { code: "not_ended", message: "Only an ended task can be erased. Cancel it first." })
    }
}

pub(super) fn status_name(status: Status) -> Result<String> {
    Ok(serde_json::from_value(serde_json::to_value(status)?)?)
}
