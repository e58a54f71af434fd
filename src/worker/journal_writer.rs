//! Gathers what a task has to write, masks it, and hands it to the store in batches.
//!
//! Nothing is forgotten until the store has confirmed it, so a write that fails or is dropped is simply part of the
//! next one.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::lease_keeper::LeaseKeeper;
use super::masking::{masked, masked_steps, to_masked};
use super::record_log::RecordLog;
use super::{Shared, lock};
use crate::engine::Progress;
use crate::store::leases::{Changes, NewEntry};
use crate::store::{self, Result, StoredProgress};
use crate::task::{Decider, Entry, Event, RecordChange, Step};
use crate::vault::Masker;

/// How long a write waits for company, and for a checkpoint that would carry it for free.
const GATHER: Duration = Duration::from_millis(25);

pub struct JournalWriter {
    shared: Arc<Shared>,
    keeper: Arc<LeaseKeeper>,
    masker: Masker,
    inbox: Mutex<Inbox>,
    has_input: Notify,
    /// Held by whoever is writing, and for the whole of a pause, when the journal is the API's to add to.
    pub pending: tokio::sync::Mutex<Pending>,
}

#[derive(Default)]
struct Inbox {
    entries: Vec<(Timestamp, Entry)>,
    changes: Vec<(usize, RecordChange)>,
    progress: Option<Progress>,
    steps: Option<Vec<Step>>,
    usd: f64,
    step_began: Option<Instant>,
}

pub struct Pending {
    pub batch: Changes,
    records: RecordLog,
}

impl Pending {
    pub fn confirm(&mut self) {
        let batch = &mut self.batch;
        batch.journal_seq += batch.entries.drain(..).count() as i64;
        (batch.progress, batch.records, batch.checkpoint, batch.steps) = (None, None, None, None);
        self.records.confirm();
    }
}

impl JournalWriter {
    /// `usd` is what earlier runs of the task cost.
    pub fn new(
        shared: Arc<Shared>,
        keeper: Arc<LeaseKeeper>,
        masker: Masker,
        journal_seq: i64,
        usd: f64,
        records: RecordLog,
    ) -> Self {
        let batch = Changes { journal_seq, ..Changes::default() };
        let (inbox, pending) = (Mutex::new(Inbox { usd, ..Inbox::default() }), Pending { batch, records }.into());
        Self { shared, keeper, masker, inbox, has_input: Notify::new(), pending }
    }

    pub fn record(&self, entry: Entry) {
        match &entry.event {
            Event::Step { .. } => self.time_step(Some(Instant::now())),
            Event::Decision(decision) if decision.by == Decider::Jev => {
                decision
                    .call
                    .iter()
                    .for_each(|call| self.shared.metrics.jev_seconds.observe(call.latency_ms as f64 / 1e3));
            }
            _ => {}
        }
        lock(&self.inbox).entries.push((Timestamp::now(), entry));
        self.has_input.notify_one();
    }

    pub fn keep(&self, seq: usize, change: RecordChange) {
        lock(&self.inbox).changes.push((seq, change));
        self.has_input.notify_one();
    }

    /// They go with the pause or the ending that follows.
    pub fn keep_steps(&self, steps: Vec<Step>) {
        lock(&self.inbox).steps = Some(steps);
    }

    /// Stops the clock of the step under way, and starts the next one's.
    pub fn time_step(&self, next: Option<Instant>) {
        if let Some(began) = std::mem::replace(&mut lock(&self.inbox).step_began, next) {
            self.shared.metrics.step_seconds.observe(began.elapsed().as_secs_f64());
        }
    }

    pub fn report(&self, progress: Progress) {
        let mut inbox = lock(&self.inbox);
        self.shared.metrics.cost.inc_by((progress.usage.usd - inbox.usd).max(0.0));
        inbox.usd = progress.usage.usd;
        inbox.progress = Some(progress);
        self.has_input.notify_one();
    }

    /// Readies the pending's batch for one attempt. Masking happens here, as late as it can, to know the most secrets.
    pub fn gather(&self, pending: &mut Pending) -> Result<()> {
        let (entries, changes, progress, steps) = {
            let mut inbox = lock(&self.inbox);
            (
                std::mem::take(&mut inbox.entries),
                std::mem::take(&mut inbox.changes),
                inbox.progress.take(),
                inbox.steps.take(),
            )
        };
        pending.batch.revision += 1;
        for (at, entry) in entries {
            let entry = to_masked(&self.masker, &entry)?;
            self.log(&entry);
            pending.batch.entries.push(NewEntry { at, entry });
        }
        if let Some(Progress { step, page, usage, in_doubt, repaired, sent, .. }) = progress {
            pending.batch.progress =
                Some(masked(&self.masker, &StoredProgress { step, page, usage, in_doubt, repaired, sent })?);
        }
        if let Some(steps) = steps {
            pending.batch.steps = Some(masked_steps(&self.masker, steps)?);
        }
        for (seq, change) in changes {
            pending.records.keep(seq, change, &self.masker);
        }
        pending.batch.records = pending.records.unwritten(&self.masker);
        Ok(())
    }

    fn log(&self, entry: &serde_json::Value) {
        let text = |field: &str| entry[field].as_str();
        let step = text("step");
        match text("kind") {
            Some("decision") => {
                self.shared.metrics.decisions.with_label_values(&[text("by").unwrap_or_default()]).inc();
                let (by, operation, target) = (text("by"), text("operation"), text("target"));
                let (latency_ms, elapsed_ms) = (entry["latency_ms"].as_u64(), entry["elapsed_ms"].as_u64());
                let probability = entry["probability"].as_f64();
                tracing::info!(step, by, operation, target, probability, latency_ms, elapsed_ms, "decided");
            }
            Some("failure") => tracing::info!(step, detail = text("message"), "a step or action failed"),
            _ => tracing::debug!(%entry, "journalled"),
        }
    }

    /// Writes everything so far, with the checkpoint if there is one, riding out an outage while the lease stands.
    pub async fn write(&self, checkpoint: Option<Vec<u8>>) -> Result<()> {
        let mut pending = self.pending.lock().await;
        if checkpoint.is_some() {
            pending.batch.checkpoint = checkpoint;
        }
        loop {
            self.gather(&mut pending)?;
            if pending.batch.is_empty() {
                return Ok(());
            }
            let written = store::leases::write(&self.shared.store, &self.keeper.lease, &pending.batch).await;
            if !self.keeper.worth_retrying(&written).await {
                if written? {
                    self.keeper.cancel_requested.cancel();
                }
                pending.confirm();
                return Ok(());
            }
        }
    }

    /// Keeps what clients see up to date between checkpoints.
    pub async fn write_continuously(&self) -> std::convert::Infallible {
        loop {
            self.has_input.notified().await;
            sleep(GATHER).await;
            if let Err(error) = self.write(None).await {
                tracing::debug!(%error, "could not write the journal yet");
            }
        }
    }
}
