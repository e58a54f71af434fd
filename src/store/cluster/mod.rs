//! A private Postgres in the data folder, for a service that was given no `DATABASE_URL`.

mod programs;
mod server;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::postgres::PgConnectOptions;
use tokio::process::Child;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use server::{POLL, START_TIMEOUT, Server};

/// Long enough for a short command, or a service that is stopping, to let go of the folder.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);
const CHECK_EVERY: Duration = Duration::from_secs(2);

pub struct Cluster {
    server: Arc<Server>,
    /// Present in the one process that starts and stops the server. The system frees the lock if it is killed.
    ownership: Option<(File, AbortOnDropHandle<()>)>,
}

impl Cluster {
    /// Starts the cluster, making it first if need be. If another process has it, `share` joins in and else it fails.
    pub async fn open(data_dir: &Path, programs: Option<&Path>, share: bool) -> anyhow::Result<Self> {
        let data_dir = data_dir.canonicalize()?;
        let lock =
            File::create(data_dir.join("lock")).with_context(|| format!("cannot write in {}", data_dir.display()))?;
        let server = Arc::new(Server::new(data_dir.clone(), programs.map(Path::to_owned)));
        let deadline = Instant::now() + if share { START_TIMEOUT } else { LOCK_TIMEOUT };
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error).context("could not lock the data folder"),
                Err(TryLockError::WouldBlock) if share && server.accepts().await => {
                    return Ok(Self { server, ownership: None });
                }
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(POLL).await,
                Err(TryLockError::WouldBlock) => bail!(
                    "another errand is using {}. To run a task on it, give --server. Otherwise stop it, or set \
                     ERRAND_DATA_DIR to another folder",
                    data_dir.display()
                ),
            }
        }
        let child = server.start().await?;
        let watch = AbortOnDropHandle::new(tokio::spawn(keep_running(server.clone(), child)));
        Ok(Self { server, ownership: Some((lock, watch)) })
    }

    pub fn options(&self) -> PgConnectOptions {
        self.server.options()
    }

    /// Stops the server, unless it is another process's.
    pub async fn close(self) {
        if let Some((_lock, watch)) = self.ownership {
            drop(watch);
            self.server.stop().await;
        }
    }
}

async fn keep_running(server: Arc<Server>, mut child: Option<Child>) {
    loop {
        match &mut child {
            Some(child) => {
                let status = child.wait().await;
                tracing::warn!(status = ?status.ok(), "the private Postgres stopped, and is being started again");
            }
            None => sleep(CHECK_EVERY).await,
        }
        child = server.start().await.unwrap_or_else(|error| {
            tracing::error!("{error:#}");
            None
        });
    }
}
