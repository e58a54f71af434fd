//! Claims tasks, keeps their leases and gives the engine its host.

mod capacity;
mod files;
mod host;
mod journal_writer;
mod lease_keeper;
mod masking;
mod profile;
mod record_log;
mod run;
mod sweep;
mod takeover;
mod webhooks;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tracing::Instrument;

pub use sweep::{sweep, watch_database};

use crate::config::WorkerConfig;
use crate::egress::{Guard, GuardedClient};
use crate::engine::Engine;
use crate::metrics::Metrics;
use crate::store::{self, Store, Topic};
use crate::task::{PrefixedId, WorkerId};
use capacity::Capacity;

/// How often an idle worker looks at the queue, in case a notification was lost or a tenant came under its cap.
const POLL: Duration = Duration::from_secs(1);
const HEALTH_EVERY: Duration = Duration::from_secs(5);
/// How long tasks that outlast the drain get to be handed back.
const HAND_BACK: Duration = Duration::from_secs(3);

pub struct Worker {
    shared: Arc<Shared>,
    drain: Duration,
    _health: AbortOnDropHandle<()>,
}

/// What every task on this worker shares.
struct Shared {
    id: WorkerId,
    store: Store,
    engine: Engine,
    metrics: Arc<Metrics>,
    lease: Duration,
    max_running: Option<i32>,
    capacity: Arc<Capacity>,
    /// Everything that a drain waits for.
    work: TaskTracker,
    /// Tasks are asked to save and let go.
    draining: CancellationToken,
    /// Those that have not are dropped.
    abandoning: CancellationToken,
    /// Why Chrome cannot be used, if it cannot.
    browser_fault: watch::Sender<Option<String>>,
    browser_suspect: Notify,
}

pub struct Parts {
    pub store: Store,
    pub engine: Engine,
    pub guard: Guard,
    pub metrics: Arc<Metrics>,
    pub has_model: bool,
    /// The cap of a tenant that has none of its own.
    pub max_running: Option<i32>,
}

impl Worker {
    pub async fn start(config: &WorkerConfig, parts: Parts) -> Self {
        let Parts { store, engine, guard, metrics, has_model, max_running } = parts;
        let slots = config.slots();
        let shared = Arc::new(Shared {
            id: WorkerId::generate(),
            capacity: Capacity::new(slots, config.max_paused.unwrap_or(slots.saturating_mul(2)), metrics.clone()),
            store,
            engine,
            metrics,
            lease: config.lease(),
            max_running,
            work: TaskTracker::new(),
            draining: CancellationToken::new(),
            abandoning: CancellationToken::new(),
            browser_fault: watch::Sender::new(None),
            browser_suspect: Notify::new(),
        });
        // An outage here is reported by the loops below.
        let _ = store::fleet::announce_worker(&shared.store, &shared.id, slots, has_model).await;
        tracing::info!(worker_id = shared.id.as_str(), slots, "worker started");
        shared.work.spawn(claim(shared.clone()));
        shared.work.spawn(webhooks::deliver(shared.clone(), GuardedClient::new(guard)));
        let health = AbortOnDropHandle::new(tokio::spawn(watch_health(shared.clone(), slots, has_model)));
        Self { shared, drain: Duration::from_secs(config.drain_seconds.into()), _health: health }
    }

    pub fn browser_fault(&self) -> watch::Receiver<Option<String>> {
        self.shared.browser_fault.subscribe()
    }

    /// Hands every task back with its checkpoint, and ends Chrome. When `hurry` completes, it stops waiting for them.
    pub async fn stop(self, hurry: impl Future<Output = ()>) {
        let Self { shared, drain, _health: health } = self;
        drop(health);
        shared.draining.cancel();
        shared.work.close();
        tokio::select! {
            () = shared.work.wait() => {}
            () = sleep(drain) => {}
            () = hurry => {}
        }
        shared.abandoning.cancel();
        if timeout(HAND_BACK, shared.work.wait()).await.is_err() {
            tracing::warn!("some tasks were not handed back, and will move when their leases run out");
        }
        let _ = tokio::join!(
            shared.engine.browsers.stop(),
            timeout(POLL, store::fleet::retire_worker(&shared.store, &shared.id))
        );
    }
}

async fn claim(shared: Arc<Shared>) {
    let mut queue = shared.store.signals.subscribe(Topic::Queue);
    while !shared.draining.is_cancelled() {
        let usable = shared.browser_fault.borrow().is_none();
        let slot = usable.then(|| shared.capacity.try_slot()).flatten();
        if let Some(slot) = slot {
            let asked_at = tokio::time::Instant::now();
            match store::leases::claim(&shared.store, &shared.id, shared.lease, shared.max_running).await {
                Ok(Some(claim)) => {
                    let span = tracing::error_span!(
                        "task",
                        task_id = claim.lease.task_id.as_str(),
                        tenant = claim.lease.tenant.as_str()
                    );
                    shared.work.spawn(run::run(shared.clone(), claim, slot, asked_at).instrument(span));
                    continue;
                }
                Ok(None) => {}
                Err(error) => tracing::warn!(%error, "could not claim a task"),
            }
            slot.unused();
        }
        tokio::select! {
            () = queue.wait(POLL) => {}
            () = shared.capacity.slot_freed() => {}
            () = shared.draining.cancelled() => {}
        }
    }
}

/// A worker whose Chrome has failed claims nothing until it has opened a page, rather than failing the queue.
async fn watch_health(shared: Arc<Shared>, slots: u16, has_model: bool) {
    let browsers = &shared.engine.browsers;
    loop {
        let was_sick = shared.browser_fault.borrow().is_some();
        let is_suspect =
            timeout(if was_sick { POLL } else { HEALTH_EVERY }, shared.browser_suspect.notified()).await.is_ok();
        let fault = match browsers.version().await {
            Ok(_) if was_sick || is_suspect => browsers.context().await.err().map(|error| error.to_string()),
            Ok(_) => shared.browser_fault.borrow().clone(),
            Err(error) => Some(format!("{error:#}")),
        };
        match &fault {
            Some(fault) if !was_sick => tracing::error!(error = fault, "Chrome cannot be used, so no task is taken"),
            None if was_sick => tracing::info!("Chrome works again"),
            _ => {}
        }
        let offered = if fault.is_some() { 0 } else { slots };
        shared.browser_fault.send_replace(fault);
        let _ = store::fleet::announce_worker(&shared.store, &shared.id, offered, has_model).await;
    }
}

/// Nothing here leaves its data half-changed, so a panic elsewhere is no reason to fail.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
