//! Attends to tasks that nobody holds, to schedules and to batches. Every process does, so deadlines are kept even with no worker alive.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::store::{self, Error, Store};

const EVERY: Duration = Duration::from_secs(1);

pub async fn sweep(store: Store, lease: Duration) {
    let mut reclaim_from = Instant::now();
    let mut away = false;
    loop {
        let swept = async {
            store::sweep::expire_overdue(&store).await?;
            if Instant::now() >= reclaim_from {
                store::sweep::reclaim_lost(&store).await?;
            }
            store::schedules::fire_due(&store).await?;
            store::feeder::advance_idle(&store).await?;
            store::sweep::erase_old(&store).await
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
