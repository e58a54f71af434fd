//! Keeps one task's lease, apart from the engine, and learns of answers and cancellations by the same statement.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::lock;
use crate::store::leases::{Claim, Renewal};
use crate::store::{self, Error, Lease, Result, Store, Subscription, Topic};
use crate::task::{Answer, PauseId};

/// The share of a lease in which the page may be touched. The rest lets an action under way land before anybody else
/// can have the task.
const USABLE: f64 = 0.8;
const RENEWALS_PER_LEASE: u32 = 5;
const RETRY: Duration = Duration::from_millis(200);

pub struct LeaseKeeper {
    pub lease: Lease,
    /// Somebody else has the task, or it has ended.
    pub lost: CancellationToken,
    pub cancel_requested: CancellationToken,
    /// By this process's clock, counted from before the last renewal was sent.
    usable_until: Mutex<Instant>,
    renewal: watch::Sender<Renewal>,
}

impl LeaseKeeper {
    /// The lease is renewed until the handle is dropped.
    pub fn begin(
        store: &Store,
        claim: &Claim,
        length: Duration,
        asked_at: Instant,
    ) -> (Arc<Self>, AbortOnDropHandle<()>) {
        let lease = claim.lease.clone();
        let changes = store.signals.subscribe(Topic::Task(&lease.task_id));
        let keeper = Arc::new(Self {
            lease,
            lost: CancellationToken::new(),
            cancel_requested: CancellationToken::new(),
            usable_until: Mutex::new(asked_at + length.mul_f64(USABLE)),
            renewal: watch::Sender::new(Renewal { pause_requested: claim.pause_requested, ..Renewal::default() }),
        });
        let renewing = tokio::spawn(keeper.clone().keep(store.clone(), length, changes).in_current_span());
        (keeper, AbortOnDropHandle::new(renewing))
    }

    async fn keep(self: Arc<Self>, store: Store, length: Duration, mut changes: Subscription) {
        let mut pause = length / RENEWALS_PER_LEASE;
        loop {
            changes.wait(pause).await;
            let asked_at = Instant::now();
            pause = match timeout(length / 2, store::leases::renew(&store, &self.lease, length)).await {
                Ok(Ok(renewal)) => {
                    *lock(&self.usable_until) = asked_at + length.mul_f64(USABLE);
                    if renewal.cancel_requested {
                        self.cancel_requested.cancel();
                    }
                    self.renewal.send_replace(renewal);
                    length / RENEWALS_PER_LEASE
                }
                Ok(Err(Error::Fenced)) => return self.lost.cancel(),
                Ok(Err(_)) | Err(_) => RETRY,
            };
        }
    }

    pub fn holds(&self) -> bool {
        !self.lost.is_cancelled() && Instant::now() < *lock(&self.usable_until)
    }

    pub fn is_pause_requested(&self) -> bool {
        self.renewal.borrow().pause_requested
    }

    /// The answer to that pause, and the journal's last `seq`.
    pub async fn answer_to(&self, pause_id: &PauseId) -> Option<(Answer, i64)> {
        let mut renewals = self.renewal.subscribe();
        let answered = renewals.wait_for(|now| now.answered.as_ref().is_some_and(|(id, _)| id == pause_id));
        let renewal = answered.await.ok()?.clone();
        Some((renewal.answered?.1, renewal.journal_seq))
    }

    /// Returns once the answered task's tenant and batch have room for it to run.
    pub async fn admitted(&self, store: &Store, max_running: Option<i32>) {
        while self.renewal.borrow().is_queued {
            if store::leases::admit(store, &self.lease.task_id, max_running).await.unwrap_or(false) {
                return;
            }
            sleep(RETRY).await;
        }
    }

    /// Repeats `work` through an outage, for as long as the lease stands.
    pub async fn retrying<T, F: Future<Output = Result<T>>>(&self, work: impl Fn() -> F) -> Result<T> {
        loop {
            let outcome = work().await;
            if !self.worth_retrying(&outcome).await {
                return outcome;
            }
        }
    }

    /// Whether to repeat work that gave `outcome`: the database was away, and the lease still stands.
    pub async fn worth_retrying<T>(&self, outcome: &Result<T>) -> bool {
        let retry = matches!(outcome, Err(Error::Unavailable(_))) && self.holds();
        if retry {
            sleep(RETRY).await;
        }
        retry
    }
}
