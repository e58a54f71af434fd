//! One task's stay on this worker, from its claim to its release.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::{Instant, sleep};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tracing::Instrument;

use super::capacity::Slot;
use super::host::TaskHost;
use super::journal_writer::JournalWriter;
use super::lease_keeper::LeaseKeeper;
use super::masking::{mask_data, masked};
use super::profile::ProfileWriter;
use super::record_log::RecordLog;
use super::takeover::{PICTURE_TIMEOUT, Takeover};
use super::{Shared, lock};
use crate::engine::{Ending, Interrupt, Job, Remote};
use crate::store::leases::{Claim, Release};
use crate::store::{self, Error, Result, cancelled};
use crate::task::{Screenshots, Stop, StopReason};
use crate::vault::{Masker, masker_for};

/// How long past its own time limit the engine may run before it is taken to be stuck.
const OVERRUN: Duration = Duration::from_secs(60);
/// How long an outcome is held for a database that is away. After that the task goes on from its checkpoint.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(300);
const RETRY: Duration = Duration::from_millis(250);

pub async fn run(shared: Arc<Shared>, claim: Claim, slot: Slot, asked_at: Instant) {
    let (keeper, _renewing) = LeaseKeeper::begin(&shared.store, &claim, shared.lease, asked_at);
    let (job, records) = match open(&shared, &keeper, &claim).await {
        Ok((job, records)) => (Ok(job), records),
        Err(error) => (Err(error), RecordLog::default()),
    };
    let masker = job.as_ref().map(|job| masker_for(&job.spec)).unwrap_or_default();
    let spent = job.as_ref().map_or(0.0, |job| job.usage.usd);
    let writer = JournalWriter::new(shared.clone(), keeper.clone(), masker.clone(), claim.journal_seq, spent, records);
    let job = match job {
        Ok(job) => job,
        Err(error) => {
            // It may have been written by a newer release, or with a newer key, so another worker gets a try.
            let stop = Stop::new(StopReason::Internal, format!("A worker could not read the stored task: {error}."));
            return release(&shared, &keeper, &writer, Release::Interruption(stop)).await;
        }
    };
    tracing::info!(resumed = job.checkpoint.is_some(), "task claimed");

    let takeover = Arc::new(Takeover {
        shared: shared.clone(),
        keeper: keeper.clone(),
        remote: Remote::new(masker.clone()),
        masker: masker.clone(),
        keeps_pictures: job.spec.definition.options.screenshots != Screenshots::None,
        input_allowed: false.into(),
    });
    let serving = AbortOnDropHandle::new(tokio::spawn(takeover.clone().serve().in_current_span()));
    let host = TaskHost {
        shared: &shared,
        keeper: &keeper,
        writer: &writer,
        takeover: &takeover,
        masker: &masker,
        secrets_masked: masker.len().into(),
        profile: job.spec.invocation.profile.as_ref().map(|_| ProfileWriter::new(job.profile.clone())),
        has_page: false.into(),
        uploads: TaskTracker::new(),
        staged_bytes: 0.into(),
        batch: claim.batch.as_ref(),
        slot: Some(slot).into(),
        time_left: (Instant::now(), Duration::from_secs(job.spec.definition.limits.or_defaults().seconds.into()))
            .into(),
        parked: false.into(),
        fault: None.into(),
    };
    let outcome = drive(&host, job).await;
    writer.time_step(None);
    // A decline, a cancel or a pause that expires ends the task in the store, while its browser is still here.
    if keeper.lost.is_cancelled()
        && let Some(change) = host.last_login().await
        && let Err(error) = store::profiles::write_back(&shared.store, &keeper.lease, &change).await
    {
        tracing::debug!(%error, "the profile keeps the login of the last checkpoint");
    }
    host.mask_earlier().await;
    host.uploads.close();
    host.uploads.wait().await;
    let TaskHost { slot: _slot, .. } = host;

    // A task that will go on elsewhere has its page closed first, so that it never has two.
    drop(serving);
    let takeover = matches!(outcome, Release::End { .. }).then_some(takeover);
    release(&shared, &keeper, &writer, outcome).await;
    store::feeder::nudge(&shared.store, claim.batch.as_ref()).await;
    if let Some(takeover) = takeover {
        takeover.keep_picture().await;
    }
}

async fn open(shared: &Shared, keeper: &LeaseKeeper, claim: &Claim) -> Result<(Job, RecordLog)> {
    let opened = store::leases::decrypt(&shared.store, claim)?;
    let checkpoint = opened.checkpoint.map(|bytes| serde_json::from_slice(&bytes)).transpose()?;
    let changes = match checkpoint {
        Some(_) => keeper.retrying(|| store::records::changes(&shared.store, &claim.lease)).await?,
        None => Vec::new(),
    };
    let records = changes.iter().map(|change| change.exact.as_ref().unwrap_or(&change.shown).clone()).collect();
    let job = Job {
        spec: opened.spec,
        usage: opened.usage,
        checkpoint,
        records,
        answer: opened.answer,
        profile: opened.profile,
    };
    Ok((job, RecordLog::new(changes)))
}

/// Runs the engine until it returns or has to be dropped.
async fn drive(host: &TaskHost<'_>, job: Job) -> Release {
    let TaskHost { shared, keeper, takeover, .. } = host;
    let engine = AssertUnwindSafe(shared.engine.run(job, host, &takeover.remote)).catch_unwind();
    let ending = |stop| Ok(Ending { stop, output: None, profile: None });
    let internal = |message: &str| ending(Stop::new(StopReason::Internal, message));
    let returned = tokio::select! {
        biased;
        () = keeper.lost.cancelled() => Err(Interrupt::Fenced),
        () = keeper.cancel_requested.cancelled() => Err(Interrupt::Fenced),
        () = shared.abandoning.cancelled() => Err(Interrupt::Yield),
        returned = engine => returned.unwrap_or_else(|_| internal("The engine panicked. The worker's log says where.")),
        never = host.writer.write_continuously() => match never {},
        () = overrun(host) => internal("The engine was stuck well past limits.seconds."),
    };
    let fault = lock(&host.fault).take();
    let returned = match fault {
        Some(fault) => internal(&format!("The task's state could not be stored: {fault}.")),
        None if returned.is_err() && keeper.cancel_requested.is_cancelled() => ending(cancelled()),
        None => returned,
    };
    let interruption = |reason, message: &str| Release::Interruption(Stop::new(reason, host.masker.mask(message)));
    match returned {
        Ok(Ending { stop, mut output, profile }) => {
            output.iter_mut().for_each(|output| mask_data(host.masker, output));
            let stop = masked(host.masker, &stop).unwrap_or_else(|_| Stop::new(stop.reason, Masker::MARK));
            let profile = match host.profile.as_ref().zip(profile) {
                Some((profile, login)) => Some(profile.change_to(login)),
                None => host.last_login().await,
            };
            Release::End { stop, output, profile, picture_due: takeover.keeps_pictures.then_some(PICTURE_TIMEOUT) }
        }
        Err(Interrupt::Yield) => Release::HandOver,
        // The signal that stops this process often reaches its Chrome too, which is no fault of the task's.
        Err(Interrupt::BrowserLost(_)) if shared.draining.is_cancelled() => Release::HandOver,
        Err(Interrupt::NoBrowser(why)) => {
            shared.browser_fault.send_replace(Some(why));
            shared.browser_suspect.notify_one();
            Release::HandOver
        }
        Err(Interrupt::BrowserLost(why)) => {
            shared.browser_suspect.notify_one();
            interruption(
                StopReason::BrowserFailed,
                &format!("The task's browser was lost: {}.", why.trim_end_matches('.')),
            )
        }
        Err(Interrupt::Fenced) => interruption(StopReason::WorkerLost, "The task's worker could not renew its lease."),
    }
}

/// Returns once the task has run well past its time, without a pause.
async fn overrun(host: &TaskHost<'_>) {
    let is_stuck = || {
        let (reported, left) = *lock(&host.time_left);
        lock(&host.slot).is_some() && reported.elapsed() > left + OVERRUN
    };
    while !is_stuck() {
        sleep(OVERRUN / 10).await;
    }
}

/// Needs no standing lease: the epoch alone decides whether the outcome still counts.
async fn release(shared: &Shared, keeper: &LeaseKeeper, writer: &JournalWriter, release: Release) {
    let mut pending = writer.pending.lock().await;
    // A checkpoint still here was never confirmed to the engine, so it did nothing that the checkpoint announces.
    pending.batch.checkpoint = None;
    let (deadline, mut is_retry) = (Instant::now() + RELEASE_TIMEOUT, false);
    let released = loop {
        let released = match writer.gather(&mut pending) {
            Ok(()) => store::leases::release(&shared.store, &keeper.lease, &pending.batch, &release).await,
            Err(error) => Err(error),
        };
        match released {
            Err(Error::Unavailable(why)) if Instant::now() < deadline => {
                if !std::mem::replace(&mut is_retry, true) {
                    tracing::warn!(error = why, "could not store the task's outcome, and will keep trying");
                }
                sleep(RETRY).await;
            }
            released => break released,
        }
    };
    let outcome = match (released, release) {
        (Err(Error::Fenced), _) => "taken_away".into(),
        (Err(error), _) => {
            tracing::error!(%error, "could not hand the task back, so it will move when its lease runs out");
            "unreleased".into()
        }
        (Ok(()), Release::End { stop, .. }) => stop.reason.to_string(),
        (Ok(()), Release::HandOver) => "handed_over".into(),
        (Ok(()), Release::Interruption(stop)) => {
            tracing::warn!(detail = stop.message, "task interrupted");
            "interrupted".into()
        }
    };
    shared.metrics.runs.with_label_values(&[&outcome]).inc();
    tracing::debug!(outcome, "task released");
}
