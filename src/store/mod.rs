//! All SQL. Postgres is the queue, the lock and the log.

mod changes;
mod cluster;
mod error;
mod files;
mod fleet;
mod ids;
mod journal;
mod leases;
mod locked;
mod memory;
mod outbox;
mod pictures;
mod profiles;
mod records;
mod relay;
mod sealing;
mod signals;
mod sweep;
mod tasks;
mod tenants;
mod view;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};
use tokio_util::task::AbortOnDropHandle;

pub use cluster::Cluster;
pub use error::{Error, Result};
pub use fleet::Census;
pub use ids::{is_id, new_id};
pub use journal::Noted;
pub use leases::{Batch, Claim, Lease, Release, Standing};
pub use locked::cancelled;
pub use outbox::{Delivery, DueDelivery};
pub use pictures::{LAST_PICTURE, Picture};
pub use profiles::SavedProfile;
pub use records::{RecordTail, StoredChange};
pub use relay::{Call, Reply};
pub use signals::{POLL, Signals, Subscription, Topic};
pub use tasks::NewTask;
pub use tenants::{Caps, DEFAULT_TENANT, Tenant, key_digest, new_api_key};
pub use view::{Pause, Shown, Task};

use crate::vault::Vault;

/// The longest that one piece of work may take, its wait for a connection included.
const PATIENCE: Duration = Duration::from_secs(15);
/// The longest wait for a connection, or for one to show that it is alive.
const CONNECT_PATIENCE: Duration = Duration::from_secs(3);
/// How long an idle connection is trusted. Postgres cannot go away and come back in less.
const STILL_ALIVE: Duration = Duration::from_millis(50);

/// How the fleet treats tasks that nobody is attending to.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// How often a task may lose its worker or its browser and still go on.
    pub max_recoveries: u32,
    /// How long a stopped task can be resumed, and so how long its secrets are kept.
    pub resume_window: Duration,
    /// How long an ended task is kept.
    pub retention: Option<Duration>,
}

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
    /// Kept apart, so that a flood of requests cannot cost a worker its leases.
    lease_pool: PgPool,
    vault: Arc<Vault>,
    rules: Rules,
    pub signals: Signals,
    listener: Arc<AbortOnDropHandle<()>>,
}

impl Store {
    /// Connects, migrates, and makes sure that `vault` can open what is stored.
    pub async fn open(options: PgConnectOptions, connections: u32, vault: Vault, rules: Rules) -> anyhow::Result<Self> {
        let options = options.application_name("errand").disable_statement_logging();
        let mut first = tokio::time::timeout(PATIENCE, options.connect())
            .await
            .context("Postgres did not answer. Check DATABASE_URL")?
            .context("could not connect to Postgres. Check DATABASE_URL")?;
        // During a rolling deploy an older process may start beside a newer schema.
        sqlx::migrate!().set_ignore_missing(true).run(&mut first).await.context("could not migrate the database")?;
        first.close().await?;

        let signals = Signals::default();
        let listener = tokio::spawn(signals.clone().listen(pool(&options, 1)));
        let store = Self {
            pool: pool(&options, connections),
            lease_pool: pool(&options, 2),
            vault: Arc::new(vault),
            rules,
            signals,
            listener: Arc::new(AbortOnDropHandle::new(listener)),
        };
        store.prove_keys().await?;
        store.ensure_tenant(DEFAULT_TENANT).await?;
        Ok(store)
    }

    pub async fn ping(&self) -> Result<()> {
        bounded(sqlx::query("SELECT 1").execute(&self.pool)).await.map(drop)
    }

    pub async fn close(&self) {
        self.listener.abort();
        let closing = async { tokio::join!(self.pool.close(), self.lease_pool.close()) };
        let _ = tokio::time::timeout(CONNECT_PATIENCE, closing).await;
    }
}

fn pool(options: &PgConnectOptions, size: u32) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(CONNECT_PATIENCE)
        .after_connect(|connection, _| {
            // A process that freezes inside a transaction must not keep its rows from everybody else.
            let settings = "SET idle_in_transaction_session_timeout = '5s'";
            Box::pin(async move { sqlx::query(settings).execute(connection).await.map(drop) })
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
    let ping = tokio::time::timeout(CONNECT_PATIENCE, connection.ping()).await;
    ping.map_err(|late| sqlx::Error::Io(late.into()))?.map(|()| true)
}

/// Gives database work its deadline.
async fn bounded<T, E: Into<Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T> {
    match tokio::time::timeout(PATIENCE, work).await {
        Ok(result) => result.map_err(Into::into),
        Err(_) => Err(Error::Unavailable("it did not answer in time".into())),
    }
}

/// A value for a `$n::json` parameter. sqlx's own wrapper would pass it through jsonb.
fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}
