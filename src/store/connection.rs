//! The connections to Postgres, and what every query needs beside them.

use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgPool};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use super::bucket::Bucket;
use super::sealing::Sealer;
use super::signals::Signals;
use super::sql::with_timeout;
use super::{Result, key_proofs};

/// The longest wait for a connection, or for one to show that it is alive.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// How long an idle connection is trusted. Postgres cannot go away and come back in less.
const STILL_ALIVE: Duration = Duration::from_millis(50);
const BUCKET_TURNS: usize = 16;

/// How the fleet treats tasks that nobody is attending to.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// How often a task may lose its worker or its browser and still go on.
    pub max_recoveries: u32,
    /// How long a stopped task can be resumed, and so how long its secrets are kept.
    pub resume_window: Duration,
    /// How long an ended task is kept.
    pub retention: Option<Duration>,
    /// The quota of a tenant that has none of its own.
    pub max_storage_mib: Option<i32>,
}

#[derive(Clone)]
pub struct Store {
    pub(super) pool: PgPool,
    /// Kept apart, so that a flood of requests cannot cost a worker its leases.
    pub(super) lease_pool: PgPool,
    pub(super) sealer: Sealer,
    pub(super) rules: Rules,
    pub(super) bucket: Option<Bucket>,
    /// Files take only some of the pool, so that other requests go on beside them.
    pub(super) part_turns: Arc<Semaphore>,
    pub signals: Signals,
    listener: Arc<AbortOnDropHandle<()>>,
}

impl Store {
    pub(super) fn new(
        options: &PgConnectOptions,
        connections: u32,
        sealer: Sealer,
        bucket: Option<Bucket>,
        rules: Rules,
    ) -> Self {
        let signals = Signals::default();
        let listener = tokio::spawn(signals.clone().listen(pool(options, 1, &sealer)));
        Self {
            pool: pool(options, connections, &sealer),
            lease_pool: pool(options, 2, &sealer),
            sealer,
            rules,
            part_turns: Arc::new(Semaphore::new(if bucket.is_some() {
                BUCKET_TURNS
            } else {
                connections.div_ceil(3) as usize
            })),
            bucket,
            signals,
            listener: Arc::new(AbortOnDropHandle::new(listener)),
        }
    }

    pub fn has_bucket(&self) -> bool {
        self.bucket.is_some()
    }

    pub async fn ping(&self) -> Result<()> {
        with_timeout(sqlx::query("SELECT 1").execute(&self.pool)).await.map(drop)
    }

    pub async fn close(&self) {
        self.listener.abort();
        let closing = async { tokio::join!(self.pool.close(), self.lease_pool.close()) };
        let _ = tokio::time::timeout(CONNECT_TIMEOUT, closing).await;
    }
}

fn pool(options: &PgConnectOptions, size: u32, sealer: &Sealer) -> PgPool {
    let sealer = sealer.clone();
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(CONNECT_TIMEOUT)
        .after_connect(move |connection, _| {
            let sealer = sealer.clone();
            Box::pin(async move {
                // A process that freezes inside a transaction must not keep its rows from everybody else.
                sqlx::query("SET idle_in_transaction_session_timeout = '5s'").execute(&mut *connection).await?;
                key_proofs::hold(connection, &sealer).await
            })
        })
        // A connection that was in use a moment ago is not worth a round trip to test.
        .test_before_acquire(false)
        .before_acquire(|connection, seen| {
            Box::pin(async move { if seen.idle_for < STILL_ALIVE { Ok(true) } else { alive(connection).await } })
        })
        // The pool's own test has no deadline, so a silent network would use up its connections for good.
        .after_release(|connection, _| Box::pin(alive(connection)))
        .connect_lazy_with(options.clone())
}

async fn alive(connection: &mut sqlx::PgConnection) -> sqlx::Result<bool> {
    let ping = tokio::time::timeout(CONNECT_TIMEOUT, connection.ping()).await;
    ping.map_err(|late| sqlx::Error::Io(late.into()))?.map(|()| true)
}
