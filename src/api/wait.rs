//! Long polls. No connection to the database is held while one waits.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;
use utoipa::IntoParams;

use super::caller::Caller;
use super::problem::{Problem, Result};
use crate::store::{self, POLL, Topic};

const MAX_WAIT_SECONDS: u32 = 60;

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Hold the reply for up to this many seconds while it is `queued` or `running`. More than 60 counts as 60.
    #[serde(default)]
    pub wait: u32,
}

/// The thing once it is no longer active, or as last seen when the wait is over.
pub async fn until_at_rest<T, F: Future<Output = store::Result<T>>>(
    caller: &Caller,
    mut thing: T,
    topic: Topic<'_>,
    Wait { wait }: Wait,
    is_active: fn(&T) -> bool,
    read: impl Fn() -> F,
) -> Result<T> {
    if wait == 0 || !is_active(&thing) {
        return Ok(thing);
    }
    let deadline = Instant::now() + Duration::from_secs(wait.min(MAX_WAIT_SECONDS).into());
    let mut changes = caller.store().signals.subscribe(topic);
    loop {
        let read = async {
            let now = read().await.map_err(Problem::from)?;
            caller.check_key().await.map(|()| now)
        };
        match read.await {
            Ok(now) => thing = now,
            // What the request did is done, so an outage must not turn its reply into a refusal.
            Err(problem) if problem.is_outage() => {}
            Err(problem) => return Err(problem),
        }
        let left = deadline.saturating_duration_since(Instant::now());
        if !is_active(&thing) || left.is_zero() || caller.app.closing.is_cancelled() {
            return Ok(thing);
        }
        caller.app.closing.run_until_cancelled(changes.wait(left.min(POLL))).await;
    }
}
