//! The workers, and counts over the whole fleet.

use super::sql::with_timeout;
use super::{Result, Store};
use crate::task::WorkerId;

#[derive(Debug)]
pub struct FleetStats {
    pub queued: i64,
    /// The longest that a queued task has been waiting.
    pub queue_seconds: f64,
    pub running: i64,
    pub paused: i64,
    /// Workers heard from in the last half minute.
    pub workers: i64,
    pub slots: i64,
    pub webhooks_due: i64,
}

pub async fn announce_worker(store: &Store, id: &WorkerId, slots: u16, has_model: bool) -> Result<()> {
    let query = sqlx::query!(
        "INSERT INTO workers (id, slots, has_model) VALUES ($1, $2, $3)
         ON CONFLICT (id) DO UPDATE SET seen_at = now(), slots = $2",
        id.as_str(),
        i32::from(slots),
        has_model
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

/// The row stays for a while, so that the fleet is still known to have a model between two deploys.
pub async fn retire_worker(store: &Store, id: &WorkerId) -> Result<()> {
    let query = sqlx::query!("UPDATE workers SET slots = 0 WHERE id = $1", id.as_str());
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

/// Whether the worker that was heard from last has Jev or an LLM. An API node need not hold their keys.
pub async fn has_model(store: &Store) -> Result<bool> {
    let query = sqlx::query_scalar!("SELECT has_model FROM workers ORDER BY seen_at DESC LIMIT 1");
    Ok(with_timeout(query.fetch_optional(&store.pool)).await?.unwrap_or(false))
}

pub async fn stats(store: &Store) -> Result<FleetStats> {
    // Going tenant by tenant keeps to the indexes, and so away from the ended tasks.
    let query = sqlx::query_as!(
        FleetStats,
        r#"SELECT * FROM
            (SELECT count(*) FILTER (WHERE status = 'queued') AS "queued!",
                coalesce(extract(epoch FROM now() - min(since) FILTER (WHERE status = 'queued')), 0)::float8
                    AS "queue_seconds!",
                count(*) FILTER (WHERE status = 'running') AS "running!",
                count(*) FILTER (WHERE status = 'needs_human') AS "paused!"
             FROM tenants, LATERAL (
                SELECT status, queued_at AS since FROM tasks
                WHERE tenant = tenants.id AND status IN ('queued', 'running', 'needs_human') OFFSET 0
             ) live) tasks,
            (SELECT count(*) AS "workers!", coalesce(sum(slots), 0) AS "slots!" FROM workers
             WHERE slots > 0 AND seen_at > now() - interval '30 seconds') workers,
            (SELECT count(*) AS "webhooks_due!" FROM deliveries WHERE due_at IS NOT NULL) outbox"#
    );
    with_timeout(query.fetch_one(&store.pool)).await
}
