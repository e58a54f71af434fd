//! The HTTP API, a file for each resource.

mod batch_results;
mod batches;
mod browser;
mod caller;
mod extract;
mod files;
mod health;
mod idempotency;
mod journal;
mod mcp;
mod observe;
mod openapi;
mod page;
mod pauses;
mod problem;
mod profiles;
mod records;
mod report;
mod schedules;
mod schemas;
mod scopes;
mod secrets;
mod server;
mod table;
mod tasks;
mod tenant;
mod wait;
mod workflows;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;

pub use caller::Authenticator;
pub use schemas::json_schema;
pub use server::serve;

use crate::metrics::Metrics;
use crate::store::Store;
use crate::store::health::Fault;
use problem::Problem;

/// What every request shares.
pub struct App {
    pub store: Store,
    pub metrics: Arc<Metrics>,
    pub authenticator: Authenticator,
    /// Whether this process has Jev or an LLM. If not, its workers may.
    pub has_model: bool,
    pub mcp_payments: bool,
    /// Why this process's Chrome cannot be used. Absent if it is not a worker.
    pub browser_fault: Option<watch::Receiver<Option<String>>>,
    /// Why the database cannot be written to.
    pub database_fault: watch::Receiver<Option<Fault>>,
    /// The process has been told to stop, and is no longer ready.
    pub draining: CancellationToken,
    /// The listener is closing, so every long poll and stream ends.
    pub closing: CancellationToken,
}

type Routes = OpenApiRouter<Arc<App>>;

/// A process that is only a worker serves health and metrics alone.
pub fn router(app: Arc<App>, serves_api: bool) -> Router {
    let routes = if serves_api { everything() } else { health::routes().into() };
    routes
        .fallback(async || Problem::missing("route"))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "This route does not take that method.")
        })
        .layer(axum::middleware::from_fn_with_state(app.clone(), observe::observe))
        .with_state(app)
}

fn everything() -> Router<Arc<App>> {
    let resources = [
        tasks::routes(),
        pauses::routes(),
        records::routes(),
        journal::routes(),
        browser::routes(),
        report::routes(),
        workflows::routes(),
        batches::routes(),
        batch_results::routes(),
        schedules::routes(),
        secrets::routes(),
        files::routes(),
        profiles::routes(),
        tenant::routes(),
        health::routes(),
    ];
    openapi::with_document(resources.into_iter().fold(Routes::new(), Routes::merge))
        .merge(mcp::routes())
        .merge(crate::console::routes())
}
