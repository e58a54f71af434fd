//! What probes and Prometheus ask of every process. No key is needed.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use tokio::time::timeout;
use utoipa_axum::routes;

use super::problem::{Problem, Result};
use super::{App, Routes};
use crate::store;

/// Shorter than a prober's own timeout, so that it is told why.
const TIMEOUT: Duration = Duration::from_secs(2);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(liveness)).routes(routes!(readiness)).routes(routes!(metrics))
}

/// Liveness
///
/// Succeeds for as long as the process can answer, since a restart would not mend a database.
#[utoipa::path(get, path = "/healthz", tag = "Operations", responses((status = 200, description = "Alive.", body = String)))]
async fn liveness() -> &'static str {
    "ok\n"
}

/// Readiness
///
/// Succeeds when the database can be written to, a worker's Chrome works, and the process is not stopping.
#[utoipa::path(get, path = "/readyz", tag = "Operations",
    responses(
        (status = 200, description = "Ready.", body = String),
        (status = 503, description = "`draining`, `browser_unavailable`, `database_unavailable`, `database_full` or `database_read_only`.")))]
async fn readiness(State(app): State<Arc<App>>) -> Result<&'static str> {
    let unready = |code, detail| Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, code, detail));
    if app.draining.is_cancelled() {
        return unready("draining", "This process is stopping.");
    }
    if app.browser_fault.as_ref().is_some_and(|fault| fault.borrow().is_some()) {
        return unready("browser_unavailable", "Chrome cannot be used. The log says why.");
    }
    if let Some(fault) = *app.database_fault.borrow() {
        return unready(fault.code(), fault.cause());
    }
    match timeout(TIMEOUT, app.store.ping()).await {
        Ok(Ok(())) => Ok("ok\n"),
        _ => unready("database_unavailable", "The database does not answer."),
    }
}

/// Metrics
///
/// This process's counts and the fleet's queue, in Prometheus's text format.
#[utoipa::path(get, path = "/metrics", tag = "Operations",
    responses((status = 200, description = "The metrics.", body = String)))]
async fn metrics(State(app): State<Arc<App>>) -> Result<impl IntoResponse> {
    let stats = timeout(TIMEOUT, store::fleet::stats(&app.store)).await.ok().and_then(Result::ok);
    let text = app.metrics.render(stats.as_ref(), *app.database_fault.borrow()).map_err(Problem::internal)?;
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}
