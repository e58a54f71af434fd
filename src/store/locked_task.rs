//! A task whose row is locked, and the moves between statuses. The API, workers and the sweep all go through these,
//! so a status never changes without its journal entry and its webhook.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use sqlx::types::Json;
use sqlx::{Postgres, Transaction};

use super::outbox::{self, Subject};
use super::sql::json;
use super::task_row::{query_task, task_of};
use super::{Error, Result, Store, batch_rows};
use crate::task::{
    ControlRef, Entry, Event, Pause, PauseId, PauseKind, Status, Stop, StopReason, Task, TaskId, TenantId,
};

pub(super) struct LockedTask<'a> {
    store: &'a Store,
    pub transaction: Transaction<'static, Postgres>,
    /// Kept as the row will read once the transaction commits.
    pub task: Task,
    pub state: State,
    /// The database's clock.
    pub now: Timestamp,
    in_doubt: Option<ControlRef>,
    sent: bool,
    ended: Option<Stop>,
}

pub(super) struct State {
    pub tenant: TenantId,
    /// A worker has it, though its lease may have run out.
    pub held: bool,
    pub leased: bool,
    pub overdue: bool,
    pub recoveries: i32,
    pub cancel_requested: bool,
    pub has_checkpoint: bool,
    pub has_webhook: bool,
    pub pause_ids: Vec<PauseId>,
}

pub fn cancelled() -> Stop {
    Stop::new(StopReason::Cancelled, "The task was cancelled.")
}

impl<'a> LockedTask<'a> {
    pub async fn lock(store: &'a Store, id: &TaskId) -> Result<Self> {
        Self::lock_within(store, store.pool.begin().await?, id).await
    }

    pub async fn lock_within(
        store: &'a Store,
        mut transaction: Transaction<'static, Postgres>,
        id: &TaskId,
    ) -> Result<Self> {
        let query = query_task!(
            r#"SELECT tenant, recoveries, cancel_requested, pause_ids, to_json(now()) AS "now!: Json<Timestamp>",
                worker IS NOT NULL AS "held!", coalesce(lease_until > now(), false) AS "leased!",
                coalesce(deadline <= now(), false) AS "overdue!",
                checkpoint IS NOT NULL AS "has_checkpoint!", webhook_url IS NOT NULL AS "has_webhook!","#,
            "FROM tasks WHERE id = $1 FOR NO KEY UPDATE",
            id.as_str()
        );
        let row = query.fetch_optional(&mut *transaction).await?.ok_or(Error::NotFound("task"))?;
        let state = State {
            tenant: row.tenant.into(),
            held: row.held,
            leased: row.leased,
            overdue: row.overdue,
            recoveries: row.recoveries,
            cancel_requested: row.cancel_requested,
            has_checkpoint: row.has_checkpoint,
            has_webhook: row.has_webhook,
            pause_ids: row.pause_ids.into_iter().map(PauseId::from).collect(),
        };
        let (in_doubt, sent) = (row.progress.0.in_doubt, row.progress.0.sent);
        Ok(Self { store, transaction, task: task_of!(row), state, now: row.now.0, in_doubt, sent, ended: None })
    }

    pub async fn commit(self) -> Result<Task> {
        self.transaction.commit().await?;
        if let Some(stop) = self.ended {
            tracing::info!(
                task_id = self.task.id.as_str(),
                reason = %stop.reason,
                detail = stop.message,
                "task ended"
            );
        }
        Ok(self.task)
    }

    /// Adds to the journal, under the step that the task is on.
    pub async fn append(&mut self, event: Event) -> Result<()> {
        let entry = Entry { step: self.task.step.as_ref().map(|step| step.path.clone()), event };
        sqlx::query!(
            "WITH task AS (UPDATE tasks SET journal_seq = journal_seq + 1 WHERE id = $1 RETURNING id, journal_seq)
             INSERT INTO journal SELECT id, journal_seq, clock_timestamp(), $2::text::json FROM task",
            self.task.id.as_str(),
            json(&entry)?,
        )
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    pub async fn pause(&mut self, pause: Pause) -> Result<()> {
        self.append(Event::Pause { pause_id: pause.id.clone(), pause: pause.ask.clone() }).await?;
        sqlx::query!(
            "UPDATE tasks SET status = 'needs_human', pause = $2::text::json, pause_ids = pause_ids || $3::text,
                deadline = $4::text::timestamptz, pause_requested = pause_requested AND NOT $5
             WHERE id = $1",
            self.task.id.as_str(),
            json(&pause)?,
            pause.id.as_str(),
            pause.expires_at.to_string(),
            matches!(pause.ask.kind, PauseKind::Steps { .. }),
        )
        .execute(&mut *self.transaction)
        .await?;
        self.task.status = Status::NeedsHuman;
        self.task.pause = Some(pause);
        self.announce("task.paused").await
    }

    /// Puts the task in the queue, to go on from its checkpoint on any worker.
    pub async fn requeue(&mut self, recoveries: i32) -> Result<()> {
        sqlx::query!(
            "UPDATE tasks SET status = 'queued', epoch = epoch + 1, worker = NULL, lease_until = NULL, pause = NULL,
                stop = NULL, output = NULL, ended_at = NULL, picture_due = NULL, cancel_requested = false,
                queued_at = now(), deadline = now() + $2 * interval '1 second', recoveries = $3
             WHERE id = $1",
            self.task.id.as_str(),
            self.task.batch.is_none().then_some(f64::from(self.task.limits.queue_seconds)),
            recoveries,
        )
        .execute(&mut *self.transaction)
        .await?;
        let task = &mut self.task;
        (task.status, task.pause, task.stop, task.output, task.ended_at) = (Status::Queued, None, None, None, None);
        Ok(())
    }

    /// Takes the task from its worker. A pause is parked, and a running task is queued again.
    /// `interruption` is how it ends if it has been through too many.
    pub async fn release(&mut self, interruption: Option<Stop>) -> Result<()> {
        if self.state.cancel_requested {
            return self.cancel().await;
        }
        if self.task.status == Status::NeedsHuman {
            let park = sqlx::query!(
                "UPDATE tasks SET epoch = epoch + 1, worker = NULL, lease_until = NULL WHERE id = $1",
                self.task.id.as_str()
            );
            park.execute(&mut *self.transaction).await?;
            return Ok(());
        }
        let Some(interruption) = interruption else { return self.requeue(self.state.recoveries).await };
        let recoveries = self.state.recoveries + 1;
        if i64::from(recoveries) > i64::from(self.store.rules.max_recoveries) {
            let message =
                format!("{} The task was given up after {recoveries} such interruptions.", interruption.message);
            return self.end(Stop { message, resumable: true, ..interruption }, None).await;
        }
        self.append(Event::Failure {
            message: interruption.message,
            page_errors: Vec::new(),
            failed_requests: Vec::new(),
        })
        .await?;
        self.requeue(recoveries).await
    }

    pub async fn cancel(&mut self) -> Result<()> {
        self.end(cancelled(), None).await
    }

    /// Ends a task that waited too long, in the queue or on a pause.
    pub async fn expire(&mut self) -> Result<()> {
        let limits = &self.task.limits;
        let stop = if self.task.status == Status::NeedsHuman {
            let message =
                format!("Nobody answered the pause within {} s (limits.pause_seconds).", limits.pause_seconds);
            Stop::new(StopReason::PauseExpired, message)
        } else {
            let message = format!("No worker took the task within {} s (limits.queue_seconds).", limits.queue_seconds);
            Stop::new(StopReason::QueueExpired, message)
        };
        self.end(Stop { resumable: true, ..stop }, None).await
    }

    pub async fn end(&mut self, mut stop: Stop, output: Option<Value>) -> Result<()> {
        stop.resumable &= self.state.has_checkpoint;
        let asked_about = self.task.pause.take().and_then(|pause| match pause.ask.kind {
            PauseKind::OutcomeUnknown { control, .. } => Some(control),
            _ => None,
        });
        stop.in_doubt = stop.in_doubt.or(self.in_doubt.take()).or(asked_about);
        self.append(Event::End(stop.clone())).await?;
        if self.task.batch.is_some() {
            batch_rows::note_end(&mut self.transaction, &self.task.id, &stop, self.sent).await?;
        }
        let resume_window = stop.resumable.then_some(self.store.rules.resume_window);
        sqlx::query!(
            "WITH erased AS (
                UPDATE record_changes SET exact = NULL WHERE task_id = $1 AND exact IS NOT NULL AND $5::float8 IS NULL
             )
             UPDATE tasks SET status = $2, stop = $3::text::json, output = $4::text::json, ended_at = now(), pause = NULL,
                epoch = epoch + 1, worker = NULL, lease_until = NULL, deadline = now() + $5 * interval '1 second',
                spec = CASE WHEN $5 IS NOT NULL THEN spec END,
                checkpoint = CASE WHEN $5 IS NOT NULL THEN checkpoint END,
                answer = CASE WHEN $5 IS NOT NULL THEN answer END,
                profile_base = CASE WHEN $5 IS NOT NULL THEN profile_base END
             WHERE id = $1",
            self.task.id.as_str(),
            stop.reason.status().to_string(),
            json(&stop)?,
            output.as_ref().map(json).transpose()?,
            resume_window.as_ref().map(Duration::as_secs_f64),
        )
        .execute(&mut *self.transaction)
        .await?;
        let task = &mut self.task;
        (task.status, task.output, task.ended_at) = (stop.reason.status(), output, Some(self.now));
        task.stop = Some(stop.clone());
        self.ended = Some(stop);
        self.announce("task.ended").await
    }

    /// Erases what a stopped task was keeping in case it was resumed.
    pub async fn close_resume_window(&mut self) -> Result<()> {
        self.task.stop.iter_mut().for_each(|stop| stop.resumable = false);
        sqlx::query!(
            "WITH erased AS (UPDATE record_changes SET exact = NULL WHERE task_id = $1 AND exact IS NOT NULL)
             UPDATE tasks SET stop = $2::text::json, deadline = NULL,
                spec = NULL, checkpoint = NULL, answer = NULL, profile_base = NULL
             WHERE id = $1",
            self.task.id.as_str(),
            json(&self.task.stop)?,
        )
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// Puts a webhook in the outbox, with the task as it now stands.
    async fn announce(&mut self, event: &str) -> Result<()> {
        if !self.state.has_webhook {
            return Ok(());
        }
        let subject = Subject::Task(&self.task.id);
        outbox::add(&mut self.transaction, &self.state.tenant, subject, event, self.now, &self.task).await
    }
}
