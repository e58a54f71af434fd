//! What a worker does to a task that it holds. Every write names the epoch that it claimed, and can be repeated
//! safely when its reply was lost.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use sqlx::PgExecutor;
use sqlx::types::Json;

use super::locked_task::LockedTask;
use super::profiles::LoginChange;
use super::records::RecordTail;
use super::sealing::{Purpose, owner};
use super::sql::{json, with_timeout};
use super::{Error, Lease, Result, Store, StoredProgress, profiles};
use crate::task::{Answer, Ask, BatchId, Event, Pause, PauseId, Stop, StorageState, TaskId, TaskSpec, Usage, WorkerId};

pub struct Claim {
    pub lease: Lease,
    pub journal_seq: i64,
    pub batch: Option<BatchId>,
    pub pause_requested: bool,
    usage: Usage,
    spec: Vec<u8>,
    checkpoint: Option<Vec<u8>>,
    answer: Option<Vec<u8>>,
    /// Its name and its sealed state.
    profile: Option<(String, Vec<u8>)>,
}

/// A claim with everything in it decrypted.
pub struct ClaimedTask {
    pub spec: TaskSpec,
    pub usage: Usage,
    pub checkpoint: Option<Vec<u8>>,
    pub answer: Option<Answer>,
    pub profile: Option<StorageState>,
}

/// What a renewal learns.
#[derive(Debug, Clone, Default)]
pub struct Renewal {
    pub cancel_requested: bool,
    pub pause_requested: bool,
    /// It has its answer, and must be admitted before it runs again.
    pub is_queued: bool,
    pub journal_seq: i64,
    /// The id of the latest pause and its answer, until the next checkpoint.
    pub answered: Option<(PauseId, Answer)>,
}

/// An entry on its way to the journal, already masked.
pub struct NewEntry {
    pub at: Timestamp,
    pub entry: Value,
}

/// All that a worker has yet to write. Whatever is `None` stays as it is.
#[derive(Default)]
pub struct Changes {
    /// Higher than that of every earlier attempt under this lease.
    pub revision: i64,
    /// The `seq` that comes before the first of `entries`.
    pub journal_seq: i64,
    pub entries: Vec<NewEntry>,
    pub progress: Option<StoredProgress>,
    pub records: Option<RecordTail>,
    pub checkpoint: Option<Vec<u8>>,
    pub steps: Option<Value>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
            && self.progress.is_none()
            && self.records.is_none()
            && self.checkpoint.is_none()
            && self.steps.is_none()
    }
}

/// How a worker gives a task up.
pub enum Release {
    End {
        stop: Stop,
        output: Option<Value>,
        profile: Option<LoginChange>,
        /// For how long readers should wait for a last screenshot.
        picture_due: Option<Duration>,
    },
    /// To another worker, or if it is paused to nobody.
    HandOver,
    /// The same, but it counts against the task, which ends like this if it has had too many.
    Interruption(Stop),
}

/// Takes the next task, fairly among tenants.
pub async fn claim(
    store: &Store,
    worker: &WorkerId,
    length: Duration,
    max_running: Option<i32>,
) -> Result<Option<Claim>> {
    let query = sqlx::query!(
        r#"SELECT id AS "id!", tenant AS "tenant!", epoch AS "epoch!", journal_seq AS "journal_seq!",
              progress AS "progress!: Json<StoredProgress>", spec AS "spec!", checkpoint, answer, profile, profile_base,
              batch, pause_requested AS "pause_requested!"
           FROM claim_task($1, $2 * interval '1 second', $3)"#,
        worker.as_str(),
        length.as_secs_f64(),
        max_running
    );
    let query = query.map(|row| Claim {
        lease: Lease { task_id: row.id.into(), tenant: row.tenant.into(), epoch: row.epoch },
        journal_seq: row.journal_seq,
        batch: row.batch.map(Into::into),
        pause_requested: row.pause_requested,
        usage: row.progress.0.usage,
        spec: row.spec,
        checkpoint: row.checkpoint,
        answer: row.answer,
        profile: row.profile.zip(row.profile_base),
    });
    with_timeout(query.fetch_optional(&store.pool)).await
}

pub fn decrypt(store: &Store, claim: &Claim) -> Result<ClaimedTask> {
    let (sealer, Lease { task_id: id, tenant, .. }) = (&store.sealer, &claim.lease);
    let profile = |(name, kept): &(String, Vec<u8>)| sealer.unseal_json(Purpose::Profile, &owner(tenant, name), kept);
    Ok(ClaimedTask {
        spec: sealer.unseal_json(Purpose::Spec, id, &claim.spec)?,
        usage: claim.usage.clone(),
        checkpoint: claim.checkpoint.as_ref().map(|kept| sealer.unseal(Purpose::Checkpoint, id, kept)).transpose()?,
        answer: claim.answer.as_ref().map(|kept| sealer.unseal_json(Purpose::Answer, id, kept)).transpose()?,
        profile: claim.profile.as_ref().map(profile).transpose()?,
    })
}

pub async fn renew(store: &Store, lease: &Lease, length: Duration) -> Result<Renewal> {
    let query = sqlx::query!(
        r#"UPDATE tasks SET lease_until = now() + $3 * interval '1 second' WHERE id = $1 AND epoch = $2
           RETURNING cancel_requested, pause_requested, status = 'queued' AS "is_queued!", journal_seq,
              pause_ids[cardinality(pause_ids)] AS pause_id, answer"#,
        lease.task_id.as_str(),
        lease.epoch,
        length.as_secs_f64()
    );
    let row = with_timeout(query.fetch_optional(&store.lease_pool)).await?.ok_or(Error::Fenced)?;
    let answer =
        row.answer.map(|sealed| store.sealer.unseal_json(Purpose::Answer, &lease.task_id, &sealed)).transpose()?;
    let answered = row.pause_id.map(PauseId::from).zip(answer);
    let (cancel_requested, pause_requested) = (row.cancel_requested, row.pause_requested);
    Ok(Renewal { cancel_requested, pause_requested, is_queued: row.is_queued, journal_seq: row.journal_seq, answered })
}

/// Lets an answered task that kept its browser run again, if its tenant and its batch have room. A renewal shows it.
pub async fn admit(store: &Store, id: &TaskId, max_running: Option<i32>) -> Result<bool> {
    with_timeout(admit_with(&store.pool, id, max_running)).await
}

pub(super) async fn admit_with(executor: impl PgExecutor<'_>, id: &TaskId, max_running: Option<i32>) -> Result<bool> {
    let query = sqlx::query_scalar!(r#"SELECT admit_task($1, $2) AS "is_admitted!""#, id.as_str(), max_running);
    Ok(query.fetch_one(executor).await?)
}

/// What a person's input changed during a pause, which it also keeps from expiring. The journal is the API's to add
/// to until the answer, so an entry that comes after that is left out.
pub async fn amend_pause(
    store: &Store,
    lease: &Lease,
    checkpoint: &[u8],
    event: Option<Event>,
    steps: &Value,
) -> Result<()> {
    with_timeout(async {
        let mut locked = LockedTask::lock(store, &lease.task_id).await?;
        let expires_at = locked.now + SignedDuration::from_secs(locked.task.limits.pause_seconds.into());
        let pause = locked.task.pause.clone().map(|pause| Pause { expires_at, ..pause });
        let query = sqlx::query!(
            "UPDATE tasks SET checkpoint = $3, steps = $4::text::json, pause = $5::text::json, deadline = $6::text::timestamptz
             WHERE id = $1 AND epoch = $2",
            lease.task_id.as_str(),
            lease.epoch,
            store.sealer.seal(Purpose::Checkpoint, &lease.task_id, checkpoint),
            json(steps)?,
            pause.as_ref().map(json).transpose()?,
            pause.as_ref().map(|pause| pause.expires_at.to_string())
        );
        if query.execute(&mut *locked.transaction).await?.rows_affected() == 0 {
            return Err(Error::Fenced);
        }
        if let Some(event) = event.filter(|_| pause.is_some()) {
            locked.append(event).await?;
        }
        locked.commit().await.map(drop)
    })
    .await
}

/// One statement, because a press waits for it. Says whether the task has been asked to cancel.
pub async fn write(store: &Store, lease: &Lease, batch: &Changes) -> Result<bool> {
    with_timeout(write_with(store, &store.pool, lease, batch)).await
}

async fn write_with(store: &Store, executor: impl PgExecutor<'_>, lease: &Lease, batch: &Changes) -> Result<bool> {
    let times: Vec<String> = batch.entries.iter().map(|new| new.at.to_string()).collect();
    let entries: Vec<String> = batch.entries.iter().map(|new| json(&new.entry)).collect::<Result<_>>()?;
    let changes = batch.records.as_ref().map_or(&[][..], |tail| &tail.changes);
    let seal = |exact| store.sealer.seal_json(Purpose::Record, &lease.task_id, exact);
    let shown: Vec<String> = changes.iter().map(|change| json(&change.shown)).collect::<Result<_>>()?;
    let exact: Vec<_> =
        changes.iter().map(|change| change.exact.as_ref().map(seal).transpose()).collect::<Result<_>>()?;
    let query = sqlx::query_scalar!(
        "WITH task AS (
            UPDATE tasks SET revision = $3, journal_seq = greatest(journal_seq, $4::bigint + cardinality($5::text[])),
                progress = coalesce($7::text::json, progress), records = CASE WHEN $8::bigint IS NULL THEN records END,
                checkpoint = coalesce($9::bytea, checkpoint), answer = CASE WHEN $9 IS NULL THEN answer END,
                steps = coalesce($12::text::json, steps)
            WHERE id = $1 AND epoch = $2 AND revision < $3
            RETURNING id, cancel_requested
         ), entries AS (
            INSERT INTO journal
            SELECT id, $4 + place, at::timestamptz, entry::json
            FROM task, unnest($5, $6::text[]) WITH ORDINALITY AS batch (at, entry, place)
            ON CONFLICT DO NOTHING
         ), changes AS (
            INSERT INTO record_changes
            SELECT id, $8 + place - 1, shown::json, exact
            FROM task, unnest($10::text[], $11::bytea[]) WITH ORDINALITY AS batch (shown, exact, place)
            ON CONFLICT (task_id, seq) DO UPDATE SET shown = excluded.shown, exact = excluded.exact
         ), replaced AS (
            DELETE FROM record_changes USING task WHERE task_id = id AND seq >= $8 + cardinality($10)
         )
         SELECT cancel_requested FROM task",
        lease.task_id.as_str(),
        lease.epoch,
        batch.revision,
        batch.journal_seq,
        &times,
        &entries,
        batch.progress.as_ref().map(json).transpose()?,
        batch.records.as_ref().map(|tail| tail.first as i64),
        batch.checkpoint.as_ref().map(|bytes| store.sealer.seal(Purpose::Checkpoint, &lease.task_id, bytes)),
        &shown,
        &exact as &[Option<Vec<u8>>],
        batch.steps.as_ref().map(json).transpose()?
    );
    query.fetch_optional(executor).await?.ok_or(Error::Fenced)
}

async fn write_and_lock<'a>(store: &'a Store, lease: &Lease, batch: &Changes) -> Result<LockedTask<'a>> {
    let mut transaction = store.pool.begin().await?;
    write_with(store, &mut *transaction, lease, batch).await?;
    LockedTask::lock_within(store, transaction, &lease.task_id).await
}

/// Writes the batch and opens a pause, unless the task has been asked to cancel, which it then says.
pub async fn open_pause(store: &Store, lease: &Lease, batch: &Changes, pause_id: &PauseId, ask: &Ask) -> Result<bool> {
    with_timeout(async {
        let mut locked = write_and_lock(store, lease, batch).await?;
        let cancelled = locked.state.cancel_requested;
        // If an earlier attempt got through, the pause may have an answer by now. Rolling back keeps it.
        if cancelled || locked.state.pause_ids.contains(pause_id) {
            return Ok::<_, Error>(cancelled);
        }
        let timeout = SignedDuration::from_secs(locked.task.limits.pause_seconds.into());
        let pause = Pause {
            id: pause_id.clone(),
            task_id: lease.task_id.clone(),
            ask: ask.clone(),
            actions: ask.kind.actions().iter().map(ToString::to_string).collect(),
            created_at: locked.now,
            expires_at: locked.now + timeout,
        };
        locked.pause(pause).await?;
        locked.commit().await?;
        Ok(false)
    })
    .await
}

/// Writes the batch and ends the lease.
pub async fn release(store: &Store, lease: &Lease, batch: &Changes, release: &Release) -> Result<()> {
    with_timeout(async {
        let mut locked = write_and_lock(store, lease, batch).await?;
        match release {
            Release::HandOver => locked.release(None).await?,
            Release::Interruption(stop) => locked.release(Some(stop.clone())).await?,
            Release::End { stop, output, profile, picture_due } => {
                if let Some(change) = profile {
                    profiles::write_back_within(store, &mut locked.transaction, lease, change).await?;
                }
                if let Some(due) = picture_due {
                    let query = sqlx::query!(
                        "UPDATE tasks SET picture_due = now() + $2 * interval '1 second' WHERE id = $1",
                        lease.task_id.as_str(),
                        due.as_secs_f64()
                    );
                    query.execute(&mut *locked.transaction).await?;
                }
                locked.end(stop.clone(), output.clone()).await?;
            }
        }
        locked.commit().await.map(drop)
    })
    .await
}
