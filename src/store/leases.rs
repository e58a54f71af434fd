//! What a worker does to a task that it holds. Every write names the epoch that it claimed, and can be repeated
//! safely when its reply was lost.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::Value;
use sqlx::types::Json;
use sqlx::{FromRow, PgExecutor};

use super::locked::Locked;
use super::sealing::Purpose;
use super::{Error, Noted, Pause, RecordTail, Result, Shown, Store, bounded, json, profiles};
use crate::task::{Answer, Ask, Stop, StorageState, TaskSpec, Usage};

/// A worker's right to a task.
#[derive(Debug, Clone, FromRow)]
pub struct Lease {
    #[sqlx(rename = "id")]
    pub task_id: String,
    pub tenant: String,
    pub epoch: i64,
}

#[derive(FromRow)]
pub struct Claim {
    #[sqlx(flatten)]
    pub lease: Lease,
    pub journal_seq: i64,
    progress: Json<Shown>,
    spec: Vec<u8>,
    checkpoint: Option<Vec<u8>>,
    answer: Option<Vec<u8>>,
    profile: Option<String>,
    profile_base: Option<Vec<u8>>,
}

/// A claim with everything in it decrypted.
pub struct Opened {
    pub spec: TaskSpec,
    pub usage: Usage,
    pub checkpoint: Option<Vec<u8>>,
    pub answer: Option<Answer>,
    pub profile: Option<StorageState>,
}

/// What a renewal learns.
#[derive(Debug, Clone, Default)]
pub struct Standing {
    pub cancel_requested: bool,
    pub journal_seq: i64,
    /// The id of the latest pause and its answer, until the next checkpoint.
    pub answered: Option<(String, Answer)>,
}

/// All that a worker has yet to write. Whatever is `None` stays as it is.
#[derive(Default)]
pub struct Batch {
    /// Higher than that of every earlier attempt under this lease.
    pub revision: i64,
    /// The `seq` that comes before the first of `entries`.
    pub journal_seq: i64,
    pub entries: Vec<Noted>,
    pub progress: Option<Shown>,
    pub records: Option<RecordTail>,
    pub checkpoint: Option<Vec<u8>>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.progress.is_none() && self.records.is_none() && self.checkpoint.is_none()
    }
}

/// How a worker gives a task up.
pub enum Release {
    End {
        stop: Stop,
        output: Option<Value>,
        profile: Option<StorageState>,
        /// For how long readers should wait for a last screenshot.
        picture_due: Option<Duration>,
    },
    /// To another worker, or if it is paused to nobody.
    HandOver,
    /// The same, but it counts against the task, which ends like this if it has had too many.
    Mishap(Stop),
}

impl Store {
    /// Takes the next task, fairly among tenants.
    pub async fn claim(&self, worker: &str, lease: Duration, max_running: Option<i32>) -> Result<Option<Claim>> {
        let query = sqlx::query_as(
            "SELECT id, tenant, epoch, journal_seq, progress, spec, checkpoint, answer, profile, profile_base
             FROM claim_task($1, $2 * interval '1 second', $3)",
        );
        bounded(query.bind(worker).bind(lease.as_secs_f64()).bind(max_running).fetch_optional(&self.pool)).await
    }

    pub fn open_claim(&self, claim: &Claim) -> Result<Opened> {
        let Lease { task_id: id, tenant, .. } = &claim.lease;
        let profile = claim.profile.as_ref().zip(claim.profile_base.as_ref());
        Ok(Opened {
            spec: self.unseal_json(Purpose::Spec, id, &claim.spec)?,
            usage: claim.progress.usage.clone(),
            checkpoint: claim.checkpoint.as_ref().map(|kept| self.unseal(Purpose::Checkpoint, id, kept)).transpose()?,
            answer: claim.answer.as_ref().map(|kept| self.unseal_json(Purpose::Answer, id, kept)).transpose()?,
            profile: profile
                .map(|(name, kept)| self.unseal_json(Purpose::Profile, &profiles::owner(tenant, name), kept))
                .transpose()?,
        })
    }

    pub async fn renew(&self, lease: &Lease, length: Duration) -> Result<Standing> {
        let query = sqlx::query_as(
            "UPDATE tasks SET lease_until = now() + $3 * interval '1 second' WHERE id = $1 AND epoch = $2
             RETURNING cancel_requested, journal_seq, pause_ids[cardinality(pause_ids)], answer",
        );
        let query = query.bind(&lease.task_id).bind(lease.epoch).bind(length.as_secs_f64());
        let (cancel_requested, journal_seq, pause_id, sealed): (bool, i64, Option<String>, Option<Vec<u8>>) =
            bounded(query.fetch_optional(&self.lease_pool)).await?.ok_or(Error::Fenced)?;
        let answer = sealed.map(|sealed| self.unseal_json(Purpose::Answer, &lease.task_id, &sealed)).transpose()?;
        Ok(Standing { cancel_requested, journal_seq, answered: pause_id.zip(answer) })
    }

    /// One statement, because a press waits for it. Says whether the task has been asked to cancel.
    pub async fn write(&self, lease: &Lease, batch: &Batch) -> Result<bool> {
        bounded(self.write_with(&self.pool, lease, batch)).await
    }

    async fn write_with(&self, executor: impl PgExecutor<'_>, lease: &Lease, batch: &Batch) -> Result<bool> {
        let checkpoint = batch.checkpoint.as_ref().map(|bytes| self.seal(Purpose::Checkpoint, &lease.task_id, bytes));
        let changes = batch.records.iter().flat_map(|tail| &tail.changes);
        let seal = |exact| self.seal_json(Purpose::Record, &lease.task_id, exact);
        sqlx::query_scalar(
            "WITH task AS (
                UPDATE tasks SET revision = $3, journal_seq = greatest(journal_seq, $4 + cardinality($5)),
                    progress = coalesce($7::json, progress), records = CASE WHEN $8::bigint IS NULL THEN records END,
                    checkpoint = coalesce($9, checkpoint), answer = CASE WHEN $9 IS NULL THEN answer END
                WHERE id = $1 AND epoch = $2 AND revision < $3
                RETURNING id, cancel_requested
             ), entries AS (
                INSERT INTO journal
                SELECT id, $4 + place, at::timestamptz, entry::json
                FROM task, unnest($5, $6) WITH ORDINALITY AS batch (at, entry, place)
                ON CONFLICT DO NOTHING
             ), changes AS (
                INSERT INTO record_changes
                SELECT id, $8 + place - 1, shown::json, exact
                FROM task, unnest($10, $11) WITH ORDINALITY AS batch (shown, exact, place)
                ON CONFLICT (task_id, seq) DO UPDATE SET shown = excluded.shown, exact = excluded.exact
             ), replaced AS (
                DELETE FROM record_changes USING task WHERE task_id = id AND seq >= $8 + cardinality($10)
             )
             SELECT cancel_requested FROM task",
        )
        .bind(&lease.task_id)
        .bind(lease.epoch)
        .bind(batch.revision)
        .bind(batch.journal_seq)
        .bind(batch.entries.iter().map(|noted| noted.at.to_string()).collect::<Vec<_>>())
        .bind(batch.entries.iter().map(|noted| json(&noted.entry)).collect::<Result<Vec<_>>>()?)
        .bind(batch.progress.as_ref().map(json).transpose()?)
        .bind(batch.records.as_ref().map(|tail| tail.first as i64))
        .bind(checkpoint)
        .bind(changes.clone().map(|change| json(&change.shown)).collect::<Result<Vec<_>>>()?)
        .bind(changes.map(|change| change.exact.as_ref().map(seal).transpose()).collect::<Result<Vec<_>>>()?)
        .fetch_optional(executor)
        .await?
        .ok_or(Error::Fenced)
    }

    async fn write_and_lock(&self, lease: &Lease, batch: &Batch) -> Result<Locked<'_>> {
        let mut transaction = self.pool.begin().await?;
        self.write_with(&mut *transaction, lease, batch).await?;
        self.lock_within(transaction, &lease.task_id).await
    }

    /// Writes the batch and opens a pause, unless the task has been asked to cancel, which it then says.
    pub async fn open_pause(&self, lease: &Lease, batch: &Batch, pause_id: &str, ask: &Ask) -> Result<bool> {
        bounded(async {
            let mut locked = self.write_and_lock(lease, batch).await?;
            let cancelled = locked.state.cancel_requested;
            // If an earlier attempt got through, the pause may have an answer by now. Rolling back keeps it.
            if cancelled || locked.state.pause_ids.iter().any(|known| known == pause_id) {
                return Ok::<_, Error>(cancelled);
            }
            let patience = SignedDuration::from_secs(locked.task.limits.pause_seconds.into());
            let pause = Pause {
                id: pause_id.to_owned(),
                task_id: lease.task_id.clone(),
                ask: ask.clone(),
                actions: ask.kind.actions().iter().map(ToString::to_string).collect(),
                created_at: locked.now,
                expires_at: locked.now + patience,
            };
            locked.pause(pause).await?;
            locked.commit().await?;
            Ok(false)
        })
        .await
    }

    /// Writes the batch and ends the lease.
    pub async fn release(&self, lease: &Lease, batch: &Batch, release: &Release) -> Result<()> {
        bounded(async {
            let mut locked = self.write_and_lock(lease, batch).await?;
            match release {
                Release::HandOver => locked.let_go(None).await?,
                Release::Mishap(stop) => locked.let_go(Some(stop.clone())).await?,
                Release::End { stop, output, profile, picture_due } => {
                    if let Some(state) = profile {
                        self.merge_profile(&mut locked.transaction, lease, state).await?;
                    }
                    if let Some(due) = picture_due {
                        sqlx::query("UPDATE tasks SET picture_due = now() + $2 * interval '1 second' WHERE id = $1")
                            .bind(&lease.task_id)
                            .bind(due.as_secs_f64())
                            .execute(&mut *locked.transaction)
                            .await?;
                    }
                    locked.end(stop.clone(), output.clone()).await?;
                }
            }
            locked.commit().await.map(drop)
        })
        .await
    }
}
