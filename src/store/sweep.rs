//! What happens to tasks as time passes. Any process may sweep, and several may at once.

use super::{Error, Result, Store, bounded};
use crate::task::{Stop, StopReason};

/// The most tasks that one pass handles of each kind.
const PASS: i64 = 200;

impl Store {
    /// Takes tasks back from workers that have gone silent.
    pub async fn reclaim_lost(&self) -> Result<()> {
        self.attend_to("SELECT id FROM tasks WHERE worker IS NOT NULL AND lease_until <= now() LIMIT $1").await
    }

    /// Ends tasks that waited too long, and erases the secrets of those that can no longer resume.
    pub async fn expire_overdue(&self) -> Result<()> {
        self.attend_to("SELECT id FROM tasks WHERE deadline <= now() ORDER BY deadline LIMIT $1").await
    }

    async fn attend_to(&self, which: &'static str) -> Result<()> {
        let ids: Vec<String> = bounded(sqlx::query_scalar(which).bind(PASS).fetch_all(&self.pool)).await?;
        for id in ids {
            match bounded(self.attend(&id)).await {
                Ok(()) | Err(Error::NotFound(_)) => {}
                Err(outage @ Error::Unavailable(_)) => return Err(outage),
                Err(error) => tracing::error!(task_id = id, %error, "could not sweep a task"),
            }
        }
        Ok(())
    }

    /// Decides afresh under the lock, since the task may have moved on since it was listed.
    async fn attend(&self, id: &str) -> Result<()> {
        let mut locked = self.lock(id).await?;
        if locked.state.overdue && locked.task.stop.is_some() {
            locked.close_resume_window().await?;
        } else if locked.state.overdue {
            locked.expire().await?;
        } else if locked.state.held && !locked.state.leased {
            tracing::warn!(task_id = id, "a worker went silent, so its task is taken back");
            locked.let_go(Some(Stop::new(StopReason::WorkerLost, "The task's worker went silent."))).await?;
        }
        locked.commit().await.map(drop)
    }

    /// Erases tasks past their retention, and what dead processes left behind.
    pub async fn erase_old(&self) -> Result<()> {
        let query = sqlx::query(
            "WITH calls AS (DELETE FROM relays WHERE expires_at < now()),
                  gone AS (DELETE FROM workers WHERE seen_at < now() - interval '1 day')
             DELETE FROM tasks WHERE id = ANY (ARRAY(
                SELECT id FROM tasks WHERE ended_at < now() - $1 * interval '1 second'
                ORDER BY ended_at LIMIT $2 FOR UPDATE SKIP LOCKED))",
        );
        let retention = self.rules.retention.map(|kept| kept.as_secs_f64());
        bounded(query.bind(retention).bind(PASS).execute(&self.pool)).await.map(drop)
    }
}
