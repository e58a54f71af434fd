//! The questions that tasks are waiting on, and their answers.

use axum::Json;
use serde_json::Value;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{JsonBody, Path, Query};
use super::page::{Page, Paging};
use super::problem::Result;
use super::tasks::{self, Wait, settled};
use crate::store;
use crate::task::{Answer, Pause, PauseId, Status, Task, TaskId, decode_bounded};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_pauses)).routes(routes!(answer_pause))
}

pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<Pause>> {
    let Page { items, next } = tasks::list(caller, Some(Status::NeedsHuman), paging).await?;
    Ok(Page { items: items.into_iter().filter_map(|task| task.pause).collect(), next })
}

pub async fn answer(caller: &Caller, id: &TaskId, pause_id: &PauseId, body: &Value, wait: Wait) -> Result<Task> {
    let answer: Answer = decode_bounded(body)?;
    settled(caller, store::commands::answer(caller.store(), &caller.tenant, id, pause_id, &answer).await?, wait).await
}

/// List open pauses
///
/// Every pause of the tenant that is waiting for an answer, that of the newest task first.
#[utoipa::path(get, path = "/v1/pauses", tag = "Pauses", params(Paging),
    responses((status = 200, description = "A page of pauses.", body = Page<Pause>)))]
async fn list_pauses(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<Pause>>> {
    list(&caller, &paging).await.map(Json)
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
    JsonBody(body): JsonBody,
) -> Result<Json<Task>> {
    answer(&caller, &id, &pause_id, &body, wait).await.map(Json)
}
