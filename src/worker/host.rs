//! The world as the engine sees it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use super::masking::masked;
use super::room::Slot;
use super::scribe::{Ledger, Scribe};
use super::takeover::Takeover;
use super::tenure::Tenure;
use super::{Shared, lock};
use crate::engine::{Checkpoint, Host, Interrupt, MemoryKey, Progress};
use crate::store::{Error, Picture, Result, new_id};
use crate::task::{Answer, Ask, Entry, FileRef, RecordChange};
use crate::vault::Masker;

/// Memory is a shortcut, and not worth a longer wait.
const MEMORY_PATIENCE: Duration = Duration::from_secs(1);

pub struct TaskHost<'a> {
    pub shared: &'a Arc<Shared>,
    pub tenure: &'a Arc<Tenure>,
    pub scribe: &'a Scribe,
    pub takeover: &'a Takeover,
    pub masker: &'a Masker,
    /// Screenshots on their way to the store.
    pub uploads: TaskTracker,
    /// With the time since which it has been running. Empty during a pause.
    pub slot: Mutex<Option<(Slot, Instant)>>,
    /// A pause was left open. Its checkpoint has to stay as it is, since an answer may arrive at any moment.
    pub parked: AtomicBool,
    /// A write that failed for a reason that no retry would cure.
    pub fault: Mutex<Option<String>>,
}

impl TaskHost<'_> {
    fn is_parked(&self) -> bool {
        self.parked.load(Ordering::Relaxed)
    }

    /// Whatever went wrong, the page must not be touched again.
    fn fence(&self, error: impl Into<Error>) -> Interrupt {
        match error.into() {
            Error::Fenced => self.tenure.lost.cancel(),
            Error::Unavailable(why) => tracing::warn!(error = why, "the lease ran out while the database was away"),
            other => *lock(&self.fault) = Some(other.to_string()),
        }
        Interrupt::Fenced
    }

    async fn persistently<T, F: Future<Output = Result<T>>>(&self, work: impl Fn() -> F) -> Result<T, Interrupt> {
        self.tenure.retrying(work).await.map_err(|error| self.fence(error))
    }

    async fn open_pause(&self, ledger: &mut Ledger, pause_id: &str, ask: &Ask, checkpoint: &Checkpoint) -> Result<()> {
        let ask = masked(self.masker, ask)?;
        ledger.batch.checkpoint = Some(serde_json::to_vec(checkpoint)?);
        loop {
            self.scribe.gather(ledger)?;
            let opened = self.shared.store.open_pause(&self.tenure.lease, &ledger.batch, pause_id, &ask).await;
            if self.tenure.worth_retrying(&opened).await {
                continue;
            }
            if opened? {
                self.tenure.cancel_requested.cancel();
                return Ok(());
            }
            ledger.confirm();
            let shown = serde_json::to_value(&ask)?;
            let kind = shown["kind"].as_str().unwrap_or_default();
            self.shared.metrics.pauses.with_label_values(&[kind]).inc();
            tracing::info!(pause_id, kind, "task paused");
            return Ok(());
        }
    }

    fn still_ours(&self) -> Result<(), Interrupt> {
        let ours = self.tenure.holds() && !self.tenure.cancel_requested.is_cancelled();
        ours.then_some(()).ok_or(Interrupt::Fenced)
    }
}

#[async_trait]
impl Host for TaskHost<'_> {
    fn record(&self, entry: Entry) {
        if !self.is_parked() {
            self.scribe.record(entry);
        }
    }

    fn keep(&self, seq: usize, change: RecordChange) {
        if !self.is_parked() {
            self.scribe.keep(seq, change);
        }
    }

    fn report(&self, progress: Progress) {
        if !self.is_parked() {
            self.scribe.report(progress);
        }
    }

    fn keep_screenshot(&self, jpeg: Vec<u8>) -> String {
        let id = new_id("shot");
        let (store, lease, picture_id) = (self.shared.store.clone(), self.tenure.lease.clone(), id.clone());
        let upload = async move {
            let picture = Picture { jpeg: Some(jpeg), screen: None };
            if let Err(error) = store.keep_picture(&lease, &picture_id, &picture).await {
                tracing::warn!(%error, "could not keep a screenshot");
            }
        };
        self.uploads.spawn(upload.in_current_span());
        id
    }

    fn may_act(&self) -> Result<(), Interrupt> {
        self.still_ours()?;
        if self.is_parked() || self.shared.draining.is_cancelled() { Err(Interrupt::Yield) } else { Ok(()) }
    }

    async fn save(&self, checkpoint: &Checkpoint) -> Result<(), Interrupt> {
        if self.is_parked() {
            return Err(Interrupt::Yield);
        }
        let bytes = serde_json::to_vec(checkpoint).map_err(|error| self.fence(error))?;
        self.scribe.write(Some(bytes)).await.map_err(|error| self.fence(error))?;
        self.still_ours()
    }

    async fn ask(&self, ask: Ask, checkpoint: &Checkpoint) -> Result<Answer, Interrupt> {
        if self.is_parked() {
            return Err(Interrupt::Yield);
        }
        // First, since an answer that ends the task can come at once.
        self.takeover.keep_picture().await;
        let pause_id = new_id("pause");
        let mut ledger = self.scribe.ledger.lock().await;
        // A client can see the pause before this side hears that it is open, and send input at once.
        self.takeover.allow_input(true).await;
        self.parked.store(true, Ordering::Relaxed);
        self.open_pause(&mut ledger, &pause_id, &ask, checkpoint).await.map_err(|error| self.fence(error))?;
        if self.tenure.cancel_requested.is_cancelled() {
            return Err(Interrupt::Fenced);
        }
        self.scribe.time_step(None);
        let seat = self.shared.room.seat(&self.tenure.lease.task_id);
        *lock(&self.slot) = None;

        let answered = async {
            let answer = self.tenure.answer_to(&pause_id).await;
            self.takeover.allow_input(false).await;
            (answer, self.shared.room.slot().await)
        };
        let (answer, slot) = tokio::select! {
            biased;
            () = self.shared.draining.cancelled() => return Err(Interrupt::Yield),
            () = seat.wanted.cancelled() => return Err(Interrupt::Yield),
            answered = answered => answered,
        };
        let (answer, journal_seq) = answer.ok_or(Interrupt::Fenced)?;
        ledger.batch.journal_seq = journal_seq;
        *lock(&self.slot) = Some((slot, Instant::now()));
        self.parked.store(false, Ordering::Relaxed);
        Ok(answer)
    }

    async fn load_file(&self, id: &str) -> Result<Option<(FileRef, Vec<u8>)>, Interrupt> {
        self.persistently(|| self.shared.store.file(&self.tenure.lease.tenant, id)).await
    }

    async fn store_file(&self, name: &str, bytes: Vec<u8>) -> Result<FileRef, Interrupt> {
        let (lease, id, name) = (&self.tenure.lease, new_id("file"), self.masker.mask(name));
        self.persistently(|| self.shared.store.put_file(&lease.tenant, &id, Some(&lease.task_id), &name, bytes.clone()))
            .await
    }

    async fn recall(&self, key: &MemoryKey) -> Option<Value> {
        let recalled = self.shared.store.recall(&self.tenure.lease.tenant, &key.host, &key.digest);
        timeout(MEMORY_PATIENCE, recalled).await.ok()?.ok()?
    }

    async fn remember(&self, key: &MemoryKey, control: Option<Value>) {
        // Masked, it could match another user's control, so one that holds a secret is forgotten instead.
        let control = control.filter(|control| masked(self.masker, control).is_ok_and(|shown| shown == *control));
        if !self.masker.holds_secret(&key.host) {
            let kept = self.shared.store.remember(&self.tenure.lease.tenant, &key.host, &key.digest, control.as_ref());
            let _ = timeout(MEMORY_PATIENCE, kept).await;
        }
    }
}
