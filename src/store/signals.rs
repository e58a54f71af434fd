//! One `LISTEN` for the whole process, shared out among everything that waits.
//!
//! A signal is only a hint to look again. Every waiter also looks on a timer, which is the guarantee.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::sync::watch;

use super::Result;
use super::sql::with_timeout;
use crate::task::{BatchId, CallId, TaskId};

/// How often a client's wait looks again without a signal.
pub const POLL: Duration = Duration::from_secs(5);
/// How long the listening connection may be silent before it is tested.
const QUIET: Duration = Duration::from_secs(10);
const RECONNECT: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy)]
pub enum Topic<'a> {
    /// A task joined the queue.
    Queue,
    /// A webhook is due.
    Outbox,
    /// A task changed status or hands, was asked to cancel, or got its last screenshot.
    Task(&'a TaskId),
    /// A batch changed status.
    Batch(&'a BatchId),
    /// A task's journal grew.
    Journal(&'a TaskId),
    /// There is a call for a task's browser.
    Call(&'a TaskId),
    /// A call has its reply.
    Reply(&'a CallId),
}

impl Topic<'_> {
    /// The notification's payload. The trigger on `tasks` writes three of these too.
    pub(super) fn payload(self) -> String {
        match self {
            Self::Queue => "queue".into(),
            Self::Outbox => "outbox".into(),
            Self::Task(id) => format!("task:{id}"),
            Self::Batch(id) => format!("batch:{id}"),
            Self::Journal(id) => format!("journal:{id}"),
            Self::Call(id) => format!("call:{id}"),
            Self::Reply(id) => format!("reply:{id}"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Signals(Arc<Mutex<HashMap<String, watch::Sender<()>>>>);

/// Made before looking, so that a change between the look and the wait is not missed.
pub struct Subscription {
    signals: Signals,
    payload: String,
    receiver: watch::Receiver<()>,
}

impl Signals {
    pub fn subscribe(&self, topic: Topic<'_>) -> Subscription {
        let payload = topic.payload();
        let receiver = self.waiters().entry(payload.clone()).or_default().subscribe();
        Subscription { signals: self.clone(), payload, receiver }
    }

    fn waiters(&self) -> MutexGuard<'_, HashMap<String, watch::Sender<()>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn listen(self, pool: PgPool) {
        loop {
            if let Err(error) = self.listen_until_cut(&pool).await {
                tracing::debug!(%error, "not listening for notifications");
            }
            tokio::time::sleep(RECONNECT).await;
        }
    }

    async fn listen_until_cut(&self, pool: &PgPool) -> Result<()> {
        let mut listener = with_timeout(PgListener::connect_with(pool)).await?;
        listener.eager_reconnect(false);
        with_timeout(listener.listen("errand")).await?;
        // Anything may have happened while nobody was listening.
        self.waiters().values().for_each(|waiter| waiter.send_replace(()));
        loop {
            match tokio::time::timeout(QUIET, listener.try_recv()).await {
                Err(_) => with_timeout(sqlx::query("SELECT 1").execute(&mut listener)).await.map(drop)?,
                Ok(received) => {
                    let Some(notification) = received? else { return Ok(()) };
                    if let Some(waiter) = self.waiters().get(notification.payload()) {
                        waiter.send_replace(());
                    }
                }
            }
        }
    }
}

impl Subscription {
    /// Returns at the next signal, or after `at_most`.
    pub async fn wait(&mut self, at_most: Duration) {
        let _ = tokio::time::timeout(at_most, self.receiver.changed()).await;
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut waiters = self.signals.waiters();
        // The receiver goes while the lock is held, so that of two leaving at once one sees that it is the last.
        self.receiver = watch::channel(()).1;
        if waiters.get(&self.payload).is_some_and(watch::Sender::is_closed) {
            waiters.remove(&self.payload);
        }
    }
}
