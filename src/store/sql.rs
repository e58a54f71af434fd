//! What every query shares.

use std::time::Duration;

use serde::Serialize;

use super::{Error, Result};

/// The longest that one piece of work may take, its wait for a connection included.
pub const TIMEOUT: Duration = Duration::from_secs(15);

pub async fn with_timeout<T, E: Into<Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T> {
    match tokio::time::timeout(TIMEOUT, work).await {
        Ok(result) => result.map_err(Into::into),
        Err(_) => Err(Error::Unavailable("it did not answer in time".into())),
    }
}

/// A value for a `$n::text::json` parameter. sqlx's own wrapper would pass it through jsonb.
pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// Encrypting or checking megabytes would hold up every other task on the thread.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Internal(error.to_string()))?
}
