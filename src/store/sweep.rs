//! What happens to tasks as time passes. Any process may sweep, and several may at once.

use super::locked_task::LockedTask;
use super::sql::with_timeout;
use super::{Error, Result, Store};
use crate::task::{Stop, StopReason, TaskId};

/// The most tasks that one pass handles of each kind.
const PASS: i64 = 200;

/// Takes tasks back from workers that have gone silent.
pub async fn reclaim_lost(store: &Store) -> Result<()> {
    let query =
        sqlx::query_scalar!("SELECT id FROM tasks WHERE worker IS NOT NULL AND lease_until <= now() LIMIT $1", PASS);
    sweep_tasks(store, with_timeout(query.fetch_all(&store.pool)).await?).await
}

/// Ends tasks that waited too long, and erases the secrets of those that can no longer resume.
pub async fn expire_overdue(store: &Store) -> Result<()> {
    let query = sqlx::query_scalar!("SELECT id FROM tasks WHERE deadline <= now() ORDER BY deadline LIMIT $1", PASS);
    sweep_tasks(store, with_timeout(query.fetch_all(&store.pool)).await?).await
}

async fn sweep_tasks(store: &Store, ids: Vec<String>) -> Result<()> {
    for id in ids.into_iter().map(TaskId::from) {
        match with_timeout(sweep_task(store, &id)).await {
            Ok(()) | Err(Error::NotFound(_)) => {}
            Err(outage @ Error::Unavailable(_)) => return Err(outage),
            Err(error) => tracing::error!(task_id = id.as_str(), %error, "could not sweep a task"),
        }
    }
    Ok(())
}

/// Decides afresh under the lock, since the task may have moved on since it was listed.
async fn sweep_task(store: &Store, id: &TaskId) -> Result<()> {
    let mut locked = LockedTask::lock(store, id).await?;
    if locked.state.overdue && locked.task.stop.is_some() {
        locked.close_resume_window().await?;
    } else if locked.state.overdue {
        locked.expire().await?;
    } else if locked.state.held && !locked.state.leased {
        tracing::warn!(task_id = id.as_str(), "a worker went silent, so its task is taken back");
        locked.release(Some(Stop::new(StopReason::WorkerLost, "The task's worker went silent."))).await?;
    }
    locked.commit().await.map(drop)
}

/// Erases tasks and batches past their retention, the secrets of batches that can no longer be retried, and what dead processes left behind.
pub async fn erase_old(store: &Store) -> Result<()> {
    let query = sqlx::query!(
        "WITH calls AS (DELETE FROM relays WHERE expires_at < now()),
              gone AS (DELETE FROM workers WHERE seen_at < now() - interval '1 day'),
              closed AS (UPDATE batches SET plan = NULL WHERE ended_at < now() - $3 * interval '1 second' AND plan IS NOT NULL RETURNING id),
              forgotten AS (UPDATE batch_rows SET secrets = NULL WHERE batch = ANY (ARRAY(SELECT id FROM closed)) AND secrets IS NOT NULL),
              emptied AS (DELETE FROM batches WHERE id = (
                  SELECT id FROM batches WHERE ended_at < now() - $1 * interval '1 second' AND id NOT IN (SELECT id FROM closed)
                      AND NOT EXISTS (SELECT FROM tasks WHERE batch = batches.id) LIMIT 1 FOR UPDATE SKIP LOCKED))
         DELETE FROM tasks WHERE id = ANY (ARRAY(
            SELECT id FROM tasks WHERE ended_at < now() - $1 * interval '1 second'
                AND (batch IS NULL OR (SELECT ended_at FROM batches WHERE id = batch) < now() - $1 * interval '1 second')
            ORDER BY ended_at LIMIT $2 FOR UPDATE SKIP LOCKED))",
        store.rules.retention.map(|kept| kept.as_secs_f64()),
        PASS,
        store.rules.resume_window.as_secs_f64()
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}
