//! A run as one HTML file, to attach to a bug report. It holds only what the API shows, so it is masked already.

use axum::response::Response;
use data_encoding::BASE64;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa_axum::routes;

use super::caller::Caller;
use super::extract::Path;
use super::files::attachment;
use super::problem::{Problem, Result};
use super::{Routes, browser, records, tasks};
use crate::store;
use crate::task::{FileRef, TaskId};

const MAX_ENTRIES: i64 = 5000;
/// Only the last ones, which are those near a failure.
const MAX_PICTURES: usize = 50;
const TRACES: [&str; 2] = ["trace.har", "console.log"];

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_report))
}

/// Download a run as one file
///
/// An HTML page with the task, its request, its first 5,000 journal entries, its last 50 pictures, its records and any
/// trace. It needs no server and runs no script.
#[utoipa::path(get, path = "/v1/tasks/{id}/report", tag = "Results",
    responses((status = 200, description = "The page.", body = String, content_type = "text/html")))]
async fn get_report(caller: Caller, Path(id): Path<TaskId>) -> Result<Response> {
    let (store, tenant) = (caller.store(), &caller.tenant);
    let task = store::tasks::get(store, tenant, &id).await?;
    let (records, mut entries) =
        (records::get(&caller, &id).await?, store::journal::read(store, tenant, &id, 0, MAX_ENTRIES).await?.entries);
    for entry in entries.iter_mut().rev().filter(|entry| entry["screenshot"].is_string()).take(MAX_PICTURES) {
        let picture =
            store::pictures::get(store, tenant, &id, &entry["screenshot"].as_str().unwrap_or_default().into()).await?;
        entry["jpeg"] = picture.jpeg.map(|jpeg| BASE64.encode(&jpeg)).into();
    }
    let mut traces = Vec::new();
    for file in TRACES.iter().filter_map(|name| FileRef::deserialize(records.values.get(*name)?).ok()) {
        let stored = store::files::get(store, tenant, &file.id).await?;
        traces.extend(stored.map(|(file, bytes)| json!({"name": file.name, "base64": BASE64.encode(&bytes)})));
    }
    let request: Value =
        serde_json::from_str(store::tasks::shown_spec(store, tenant, &id).await?.get()).map_err(Problem::internal)?;
    let whole = [
        ("Request", request),
        ("Steps that were done", tasks::steps(&caller, &id).await?.steps),
        ("Records", json!(records)),
        ("Task", json!(task)),
    ];
    let last = browser::screenshot(&caller, &id).await.ok().map(|jpeg| BASE64.encode(&jpeg));
    let page = render(&json!({
        "task": task, "entries": entries, "traces": traces, "last": last, "version": env!("CARGO_PKG_VERSION"),
        "documents": whole.map(|(title, value)| json!({"title": title, "text": format!("{value:#}")})),
    }));
    Ok(attachment(&format!("{id}.html"), "text/html; charset=utf-8", page.map_err(Problem::internal)?.into_bytes()))
}

/// The template's name turns escaping on.
fn render(values: &Value) -> Result<String, minijinja::Error> {
    minijinja::Environment::new().render_named_str(
        "report.html",
        include_str!("report.jinja"),
        minijinja::value::Serde(values),
    )
}
