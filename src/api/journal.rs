//! A task's journal, as pages and as a stream.

use std::convert::Infallible;

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query};
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use crate::store::journal::JournalPage;
use crate::store::{self, POLL, Subscription, Topic};
use crate::task::{Entry, TaskId};

/// The most entries that a stream reads at once.
const BATCH: i64 = 200;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_journal)).routes(routes!(stream_journal))
}

/// One entry of a task's journal.
#[derive(serde::Serialize, ToSchema)]
struct JournalEntry {
    /// Counts from 1, with no gap.
    seq: i64,
    #[schema(format = DateTime)]
    at: String,
    #[serde(flatten)]
    entry: Entry,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Start {
    /// Begin after the entry with this `seq`.
    #[param(nullable = false, pattern = "^[0-9]{0,9}$")]
    after: Option<String>,
}

fn seq(text: Option<&str>) -> Result<i64> {
    let seq = text.filter(|text| !text.is_empty()).map_or(Ok(0), str::parse::<u32>);
    seq.map(i64::from).map_err(|_| Problem::bad_parameter("`after` and Last-Event-ID must be the `seq` of an entry."))
}

pub async fn read(caller: &Caller, id: &TaskId, paging: &Paging) -> Result<Page<Value>> {
    let read = store::journal::read(caller.store(), &caller.tenant, id, seq(paging.after())?, paging.fetch()?).await?;
    Ok(paging.page(read.entries, |entry| entry["seq"].to_string()))
}

/// Read a task's journal
///
/// Every step, decision, action, pause and answer, oldest first.
#[utoipa::path(get, path = "/v1/tasks/{id}/journal", tag = "Results",
    params(Start, ("limit" = Option<u16>, Query, nullable = false, minimum = 1, maximum = 1000,
        description = "The most entries on the page.")),
    responses((status = 200, description = "A page of entries.", body = Page<JournalEntry>)))]
async fn list_journal(caller: Caller, Path(id): Path<TaskId>, paging: Query<Paging>) -> Result<Json<Page<Value>>> {
    read(&caller, &id, &paging.0).await.map(Json)
}

/// Follow a task's journal
///
/// Server-sent events. Each has an entry as its `data` and the entry's `seq` as its `id`. The stream stays open through
/// pauses, and closes once the task has ended.
#[utoipa::path(get, path = "/v1/tasks/{id}/events", tag = "Results",
    params(Start, ("Last-Event-ID" = Option<String>, Header, nullable = false, pattern = "^[0-9]{0,9}$",
        description = "The last `seq` that was received. It overrides `after`.")),
    responses(
        (status = 200, description = "The entries.", content(("text/event-stream"))),
        (status = 204, description = "The task has ended and there is nothing more, so do not reconnect.")))]
async fn stream_journal(
    caller: Caller,
    Path(id): Path<TaskId>,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let last_seen = headers.get("last-event-id").map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned());
    let after = seq(last_seen.or(start.after).as_deref())?;
    let growth = caller.store().signals.subscribe(Topic::Journal(&id));
    if store::journal::read(caller.store(), &caller.tenant, &id, after, 0).await?.complete {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let closing = caller.app.closing.clone().cancelled_owned();
    let entries = stream::unfold(Tail { caller, id, after, growth }, Tail::next).flat_map(stream::iter);
    let events = entries.map(|entry| Event::default().id(entry["seq"].to_string()).data(entry.to_string()));
    let events = Sse::new(events.map(Ok::<_, Infallible>).take_until(closing)).keep_alive(KeepAlive::default());
    // The header stops nginx from holding events back.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}

struct Tail {
    caller: Caller,
    id: TaskId,
    after: i64,
    growth: Subscription,
}

impl Tail {
    /// The key is checked last, so that nothing that was written after its revocation gets out.
    async fn read(&self) -> Result<JournalPage> {
        let read = store::journal::read(self.caller.store(), &self.caller.tenant, &self.id, self.after, BATCH).await?;
        self.caller.check_key().await.map(|()| read)
    }

    /// Waits for more entries, through a database outage too. `None` once there will be no more, or the key is revoked.
    async fn next(mut self) -> Option<(Vec<Value>, Self)> {
        loop {
            match self.read().await {
                Ok(read) if !read.entries.is_empty() => {
                    self.after += read.entries.len() as i64;
                    return Some((read.entries, self));
                }
                Ok(read) if !read.complete => {}
                Err(problem) if problem.is_outage() => {}
                Ok(_) | Err(_) => return None,
            }
            self.growth.wait(POLL).await;
        }
    }
}
