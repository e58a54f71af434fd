//! What every request gets: an id, a log line, a timing, and a problem in place of a panic.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use tracing::Instrument;
use tracing::field::Empty;

use super::App;
use super::problem::Problem;
use crate::task::{PrefixedId, RequestId, TaskId};

const REQUEST_ID: &str = "x-request-id";

pub async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let is_plain = |id: &&str| (1..=100).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    let request_id = given.map_or_else(|| RequestId::generate().to_string(), str::to_owned);
    // The route and not the address, which is the client's text and would give metrics a label for every id.
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let known = ["GET", "POST", "PUT", "DELETE", "HEAD"].into_iter().find(|name| request.method() == *name);
    let method = known.unwrap_or("other");
    let task_id = request.uri().path().split('/').find(|segment| TaskId::parse(segment).is_some());
    let span = tracing::error_span!("request", request_id, task_id, tenant = Empty);

    let began = Instant::now();
    let answer = async {
        let answered = AssertUnwindSafe(next.run(request)).catch_unwind().await;
        answered.unwrap_or_else(|_| Problem::internal("the handler panicked").into_response())
    };
    let mut response = answer.instrument(span.clone()).await;
    let (status, seconds) = (response.status(), began.elapsed().as_secs_f64());
    app.metrics.request_seconds.with_label_values(&[method, &route, status.as_str()]).observe(seconds);
    let (status, elapsed_ms) = (status.as_u16(), began.elapsed().as_millis() as u64);
    // Reads that succeed are mostly probes and polls.
    if method == "GET" && status < 400 {
        tracing::debug!(parent: &span, method, route, status, elapsed_ms, "request");
    } else {
        tracing::info!(parent: &span, method, route, status, elapsed_ms, "request");
    }

    let headers = response.headers_mut();
    if let Ok(request_id) = HeaderValue::try_from(request_id) {
        headers.insert(REQUEST_ID, request_id);
    }
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
