//! Attends to tasks that nobody holds, to schedules and to batches. Every process does, so deadlines are kept even with no worker alive.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::store::health::Fault;
use crate::store::{self, Error, Store};

const EVERY: Duration = Duration::from_secs(1);
const CHECK_EVERY: Duration = Duration::from_secs(3);

pub async fn sweep(store: Store, lease: Duration) {
    // A slow bucket must not hold up deadlines.
    let erase_blobs = async {
        loop {
            if let Err(error @ Error::Bucket(_)) = store::blobs::erase_unowned(&store).await {
                tracing::error!(%error, "could not erase files");
            }
            sleep(EVERY).await;
        }
    };
    tokio::join!(keep_deadlines(&store, lease), erase_blobs);
}

/// Keeps `fault` true to the database. One that does not answer keeps its last.
pub async fn watch_database(store: Store, fault: watch::Sender<Option<Fault>>) {
    loop {
        if let Ok(found) = store::health::check(&store).await {
            match (fault.send_replace(found), found) {
                (before, Some(now)) if before != found => tracing::error!(code = now.code(), "{}", now.cause()),
                (Some(_), None) => tracing::info!("the database can be written to again"),
                _ => {}
            }
        }
        sleep(CHECK_EVERY).await;
    }
}

async fn keep_deadlines(store: &Store, lease: Duration) {
    let mut reclaim_from = Instant::now();
    let mut away = false;
    loop {
        let swept = async {
            store::sweep::expire_overdue(store).await?;
            if Instant::now() >= reclaim_from {
                store::sweep::reclaim_lost(store).await?;
            }
            store::schedules::fire_due(store).await?;
            store::feeder::advance_idle(store).await?;
            store::sweep::erase_old(store).await
        };
        match swept.await {
            Ok(()) if away => {
                tracing::info!("the database is back");
                away = false;
            }
            Ok(()) => {}
            Err(error @ Error::Unavailable(_)) => {
                if !away {
                    tracing::error!("{error}");
                }
                // Nobody could renew a lease meanwhile, so workers get a moment to do it once the database is back.
                (away, reclaim_from) = (true, Instant::now() + EVERY + lease / 2);
            }
            Err(error) => tracing::error!(%error, "could not sweep"),
        }
        sleep(EVERY).await;
    }
}
