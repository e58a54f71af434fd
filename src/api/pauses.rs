//! The questions that tasks are waiting on, and their answers.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query};
use super::page::{Page, Paging};
use super::problem::Result;
use super::tasks::{self, Filter};
use super::wait::Wait;
use crate::store;
use crate::task::{Answer, Pause, PauseId, Status, Task, TaskBody, TaskId, decode_bounded};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_pauses)).routes(routes!(answer_pause))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfBatch {
    /// Only those of the batch with this id.
    #[param(nullable = false)]
    batch: Option<String>,
}

pub async fn list(caller: &Caller, batch: Option<String>, paging: &Paging) -> Result<Page<Pause>> {
    let filter = Filter { status: Some(Status::NeedsHuman), batch, ..Filter::default() };
    let Page { items, next } = tasks::list(caller, &filter, paging).await?;
    Ok(Page { items: items.into_iter().filter_map(|task| task.pause).collect(), next })
}

/// Stores the answer, and waits for nothing.
pub async fn give(caller: &Caller, id: &TaskId, pause_id: &PauseId, answer: &Answer) -> Result<Task> {
    let Caller { tenant, key, max_running, .. } = caller;
    Ok(store::commands::answer(caller.store(), tenant, id, pause_id, answer, key.as_ref(), *max_running).await?)
}

pub async fn answer(caller: &Caller, id: &TaskId, pause_id: &PauseId, answer: &Answer, wait: Wait) -> Result<Task> {
    tasks::changed(caller, give(caller, id, pause_id, answer).await?, wait).await
}

/// List open pauses
///
/// Every pause of the tenant that is waiting for an answer, that of the newest task first.
#[utoipa::path(get, path = "/v1/pauses", tag = "Pauses", params(OfBatch, Paging),
    responses((status = 200, description = "A page of pauses.", body = Page<Pause>)))]
async fn list_pauses(
    caller: Caller,
    Query(of): Query<OfBatch>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Pause>>> {
    list(&caller, of.batch, &paging).await.map(Json)
}

/// Answer a pause
///
/// The first answer wins. One that does not suit the pause is refused, and leaves it open.
#[utoipa::path(post, path = "/v1/tasks/{id}/pauses/{pause_id}/answer", tag = "Pauses", params(Wait),
    request_body(content = Answer, example = json!({"action": "approve"})),
    responses(
        (status = 200, description = "The task, no longer on that pause.", body = Task),
        (status = 409, description = "`pause_closed`: it was answered or has expired, or its task has ended.")))]
async fn answer_pause(
    caller: Caller,
    Path((id, pause_id)): Path<(TaskId, PauseId)>,
    Query(wait): Query<Wait>,
    body: TaskBody,
) -> Result<Json<Task>> {
    answer(&caller, &id, &pause_id, &decode_bounded(&body.value)?, wait).await.map(Json)
}
