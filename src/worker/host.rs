//! The world as the engine sees it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use super::capacity::Slot;
use super::journal_writer::{JournalWriter, Pending};
use super::lease_keeper::LeaseKeeper;
use super::masking::{mask_shaped, masked, masked_steps};
use super::profile::ProfileWriter;
use super::takeover::Takeover;
use super::{Shared, files, lock};
use crate::browser::Content;
use crate::engine::{Checkpoint, FileFault, Host, Interrupt, MemoryKey, Progress};
use crate::store::pictures::Picture;
use crate::store::profiles::LoginChange;
use crate::store::{self, Error, Result};
use crate::task::{
    Answer, Ask, BatchId, Entry, FileId, FileRef, PauseId, PauseKind, PrefixedId, RecordChange, ScreenshotId, Step,
};
use crate::vault::{Masker, mask_request};

/// Memory is a shortcut, and not worth a longer wait.
const MEMORY_TIMEOUT: Duration = Duration::from_secs(1);
/// The longest wait for the login of a page that may be stuck.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(2);

pub struct TaskHost<'a> {
    pub shared: &'a Arc<Shared>,
    pub keeper: &'a Arc<LeaseKeeper>,
    pub writer: &'a JournalWriter,
    pub takeover: &'a Takeover,
    pub masker: &'a Masker,
    pub batch: Option<&'a BatchId>,
    /// How many of its secrets are known to be in nothing that was stored earlier.
    pub secrets_masked: AtomicUsize,
    /// If the task names one.
    pub profile: Option<ProfileWriter>,
    /// Until a page has been seen, the browser may not have the whole login yet.
    pub has_page: AtomicBool,
    /// Screenshots on their way to the store.
    pub uploads: TaskTracker,
    /// Of the files that were put on this worker's disk for it.
    pub staged_bytes: tokio::sync::Mutex<u64>,
    /// Empty during a pause.
    pub slot: Mutex<Option<Slot>>,
    /// When the engine last reported, and how much of `limits.seconds` was left then.
    pub time_left: Mutex<(Instant, Duration)>,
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
            Error::Fenced => self.keeper.lost.cancel(),
            Error::Unavailable(why) => tracing::warn!(error = why, "the lease ran out while the database was away"),
            other => *lock(&self.fault) = Some(other.to_string()),
        }
        Interrupt::Fenced
    }

    fn file_fault(&self, error: Error) -> FileFault {
        match error {
            Error::Bucket(why) => {
                tracing::error!(error = why, "the bucket is unavailable");
                FileFault::Failed("the store of files is unavailable".into())
            }
            Error::Source(_) | Error::TooLarge(_) | Error::Conflict { .. } | Error::NotFound(_) => {
                FileFault::Failed(error.to_string())
            }
            other => FileFault::Interrupt(self.fence(other)),
        }
    }

    async fn retrying<T, F: Future<Output = Result<T>>>(&self, work: impl Fn() -> F) -> Result<T, Interrupt> {
        self.keeper.retrying(work).await.map_err(|error| self.fence(error))
    }

    async fn open_pause(
        &self,
        pending: &mut Pending,
        pause_id: &PauseId,
        ask: &Ask,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let mut ask = masked(self.masker, ask)?;
        if let PauseKind::Steps { screen, .. } = &mut ask.kind {
            *screen = format!("/v1/tasks/{}/screen", self.keeper.lease.task_id);
        }
        pending.batch.checkpoint = Some(serde_json::to_vec(checkpoint)?);
        loop {
            self.writer.gather(pending)?;
            let opened =
                store::leases::open_pause(&self.shared.store, &self.keeper.lease, &pending.batch, pause_id, &ask).await;
            if self.keeper.worth_retrying(&opened).await {
                continue;
            }
            if opened? {
                self.keeper.cancel_requested.cancel();
                return Ok(());
            }
            pending.confirm();
            let kind = ask.kind.as_ref();
            self.shared.metrics.pauses.with_label_values(&[kind]).inc();
            tracing::info!(pause_id = pause_id.as_str(), kind, "task paused");
            return Ok(());
        }
    }

    /// What turns out to be bound for a password field may already be in the shown request and the journal.
    pub async fn mask_earlier(&self) {
        let (store, id, known) = (&self.shared.store, &self.keeper.lease.task_id, self.masker.len());
        if known > self.secrets_masked.load(Ordering::Relaxed) {
            let remask = || async {
                store::remask::request(store, id, |request| mask_request(self.masker, request)).await?;
                store::remask::journal(store, id, |entry| mask_shaped(self.masker, entry)).await
            };
            match self.keeper.retrying(remask).await {
                Ok(()) => self.secrets_masked.store(known, Ordering::Relaxed),
                Err(error) => tracing::warn!(%error, "could not mask what was stored before a secret was known"),
            }
        }
    }

    async fn write_profile(&self, checkpoint: &Checkpoint) -> Result<(), Interrupt> {
        let Some(profile) = &self.profile else { return Ok(()) };
        let login = checkpoint.login();
        self.retrying(|| profile.write(&self.shared.store, &self.keeper.lease, &login)).await
    }

    /// The login in the browser now, for a task that has a profile and that the engine did not see to its end.
    pub async fn last_login(&self) -> Option<LoginChange> {
        let profile = self.profile.as_ref().filter(|_| self.has_page.load(Ordering::Relaxed))?;
        Some(profile.change_to(timeout(LOGIN_TIMEOUT, self.takeover.remote.login()).await.ok()??))
    }

    fn still_ours(&self) -> Result<(), Interrupt> {
        let ours = self.keeper.holds() && !self.keeper.cancel_requested.is_cancelled();
        ours.then_some(()).ok_or(Interrupt::Fenced)
    }
}

#[async_trait]
impl Host for TaskHost<'_> {
    fn record(&self, entry: Entry) {
        if !self.is_parked() {
            self.writer.record(entry);
        }
    }

    fn keep(&self, seq: usize, change: RecordChange) {
        if !self.is_parked() {
            self.writer.keep(seq, change);
        }
    }

    fn report(&self, progress: Progress) {
        *lock(&self.time_left) = (Instant::now(), progress.time_left);
        self.has_page.fetch_or(progress.page.is_some(), Ordering::Relaxed);
        if !self.is_parked() {
            self.writer.report(progress);
        }
    }

    fn keep_steps(&self, steps: Vec<Step>) {
        if !self.is_parked() {
            self.writer.keep_steps(steps);
        }
    }

    fn is_pause_requested(&self) -> bool {
        self.keeper.is_pause_requested()
    }

    async fn amend_pause(
        &self,
        checkpoint: &Checkpoint,
        entry: Option<Entry>,
        steps: Vec<Step>,
    ) -> Result<(), Interrupt> {
        let written = || {
            let event = entry.map(|entry| masked(self.masker, &entry.event)).transpose()?;
            Ok::<_, serde_json::Error>((serde_json::to_vec(checkpoint)?, event, masked_steps(self.masker, steps)?))
        };
        let (bytes, event, steps) = written().map_err(|error| self.fence(error))?;
        let (store, lease) = (&self.shared.store, &self.keeper.lease);
        self.retrying(|| store::leases::amend_pause(store, lease, &bytes, event.clone(), &steps)).await?;
        self.mask_earlier().await;
        self.write_profile(checkpoint).await
    }

    fn keep_screenshot(&self, jpeg: Vec<u8>) -> String {
        let id = ScreenshotId::generate();
        let (store, lease, picture_id) = (self.shared.store.clone(), self.keeper.lease.clone(), id.clone());
        let upload = async move {
            let picture = Picture { jpeg: Some(jpeg), screen: None };
            if let Err(error) = store::pictures::put(&store, &lease, &picture_id, &picture).await {
                tracing::warn!(%error, "could not keep a screenshot");
            }
        };
        self.uploads.spawn(upload.in_current_span());
        id.to_string()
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
        self.writer.write(Some(bytes)).await.map_err(|error| self.fence(error))?;
        self.write_profile(checkpoint).await?;
        self.still_ours()
    }

    async fn ask(&self, ask: Ask, checkpoint: &Checkpoint) -> Result<Answer, Interrupt> {
        if self.is_parked() {
            return Err(Interrupt::Yield);
        }
        // First, since an answer that ends the task can come at once.
        self.takeover.keep_picture().await;
        self.write_profile(checkpoint).await?;
        self.mask_earlier().await;
        let pause_id = PauseId::generate();
        let mut pending = self.writer.pending.lock().await;
        // A client can see the pause before this side hears that it is open, and send input at once.
        self.takeover.allow_input(true).await;
        self.parked.store(true, Ordering::Relaxed);
        self.open_pause(&mut pending, &pause_id, &ask, checkpoint).await.map_err(|error| self.fence(error))?;
        if self.keeper.cancel_requested.is_cancelled() {
            return Err(Interrupt::Fenced);
        }
        self.writer.time_step(None);
        store::feeder::nudge(&self.shared.store, self.batch).await;
        let held = self.shared.capacity.hold_paused(&self.keeper.lease.tenant, &self.keeper.lease.task_id);
        *lock(&self.slot) = None;

        let answered = async {
            let answer = self.keeper.answer_to(&pause_id).await;
            self.takeover.allow_input(false).await;
            self.keeper.admitted(&self.shared.store, self.shared.max_running).await;
            (answer, self.shared.capacity.slot().await)
        };
        let (answer, slot) = tokio::select! {
            biased;
            () = self.shared.draining.cancelled() => return Err(Interrupt::Yield),
            () = held.wanted.cancelled() => return Err(Interrupt::Yield),
            answered = answered => answered,
        };
        let (answer, journal_seq) = answer.ok_or(Interrupt::Fenced)?;
        pending.batch.journal_seq = journal_seq;
        lock(&self.time_left).0 = Instant::now();
        *lock(&self.slot) = Some(slot);
        self.parked.store(false, Ordering::Relaxed);
        Ok(answer)
    }

    async fn load_file(&self, id: &str, folder: &Path) -> Result<Option<PathBuf>, FileFault> {
        let Some(id) = FileId::parse(id) else { return Ok(None) };
        let mut staged = self.staged_bytes.lock().await;
        files::load(&self.shared.store, self.keeper, &id, folder, &mut staged)
            .await
            .map_err(|error| self.file_fault(error))
    }

    async fn store_file(&self, name: &str, content: &mut dyn Content) -> Result<FileRef, FileFault> {
        let stored = files::store(&self.shared.store, self.keeper, &self.masker.mask(name), content).await;
        stored.map_err(|error| self.file_fault(error))
    }

    async fn recall(&self, key: &MemoryKey) -> Option<Value> {
        let recalled = store::memory::recall(&self.shared.store, &self.keeper.lease.tenant, &key.host, &key.digest);
        timeout(MEMORY_TIMEOUT, recalled).await.ok()?.ok()?
    }

    async fn remember(&self, key: &MemoryKey, control: Option<Value>) {
        // Masked, it could match another user's control, so one that holds a secret is forgotten instead.
        let control = control.filter(|control| masked(self.masker, control).is_ok_and(|shown| shown == *control));
        if !self.masker.holds_secret(&key.host) {
            let kept = store::memory::remember(
                &self.shared.store,
                &self.keeper.lease.tenant,
                &key.host,
                &key.digest,
                control.as_ref(),
            );
            let _ = timeout(MEMORY_TIMEOUT, kept).await;
        }
    }
}
