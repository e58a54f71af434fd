//! Attends to tasks that nobody holds. Every process does, so deadlines are kept even with no worker alive.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::store::{Error, Store};

const EVERY: Duration = Duration::from_secs(1);

pub async fn sweep(store: Store, lease: Duration) {
    let mut reclaim_from = Instant::now();
    let mut away = false;
    loop {
        let swept = async {
            store.expire_overdue().await?;
            if Instant::now() >= reclaim_from {
                store.reclaim_lost().await?;
            }
            store.erase_old().await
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
