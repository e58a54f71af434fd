//! Creating, reading, stopping and erasing tasks.

use axum::Json;
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::caller::Caller;
use super::extract::{JsonBody, Path, Query};
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use super::wait::{Wait, until_at_rest};
use super::{Routes, idempotency};
use crate::store::launch::Prepared;
use crate::store::tenants::Scope;
use crate::store::{self, Topic};
use crate::task::{Allow, Definition, FieldError, Limits, Status, Step, Task, TaskBody, TaskId, TaskSpec, decode};

/// How long a cancel waits for the worker, so that its reply usually shows it done.
pub const CANCEL_WAIT: Wait = Wait { wait: 5 };

const MAX_QUERY_CHARS: usize = 200;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_task, list_tasks))
        .routes(routes!(get_task, delete_task))
        .routes(routes!(get_task_spec))
        .routes(routes!(get_task_steps))
        .routes(routes!(pause_task))
        .routes(routes!(cancel_task))
        .routes(routes!(resume_task))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Only tasks with this status.
    #[param(value_type = Status, required = false)]
    pub status: Option<Status>,
    /// Only runs of the workflow with this name.
    #[param(nullable = false)]
    pub workflow: Option<String>,
    /// Only rows of the batch with this id.
    #[param(nullable = false)]
    pub batch: Option<String>,
    /// Only those that the schedule with this name started.
    #[param(nullable = false)]
    pub schedule: Option<String>,
    /// Only those whose id, name, workflow, goal, first page or metadata holds this text, in any case.
    #[param(nullable = false, max_length = 200)]
    pub q: Option<String>,
}

/// What a task did.
#[derive(Serialize, ToSchema)]
pub struct StepsDone {
    #[schema(value_type = Vec<Step>)]
    pub steps: Value,
}

/// What to change as a task resumes.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(examples(json!({"limits": {"decisions": 600}})))]
struct Resume {
    /// The limits named here replace the task's. They count from its first start.
    #[schema(value_type = Limits)]
    limits: Map<String, Value>,
}

pub async fn prepare(caller: &Caller, body: &TaskBody) -> Result<Prepared> {
    let prepared = store::launch::prepare(caller.store(), &caller.tenant, body).await?;
    let mut settings = body.value["policy"].as_object().into_iter().flat_map(Map::keys);
    let is_callers_policy =
        prepared.workflow.is_none() || settings.any(|name| !matches!(&**name, "failure" | "unsure"));
    if is_callers_policy
        && [Allow::Irreversible, Allow::Payment].into_iter().any(|what| prepared.spec.definition.allows(what))
    {
        caller.require(Scope::Answer, "Allowing a gated press in advance")?;
    }
    expect_runnable(caller, &prepared.spec.definition).await.map(|()| prepared)
}

pub async fn expect_runnable(caller: &Caller, definition: &Definition) -> Result<()> {
    if let Some(part) = definition.needs_model().filter(|_| !caller.app.has_model)
        && !store::fleet::has_model(caller.store()).await?
    {
        let message = format!(
            "\"{part}\" is not a plain instruction, so it needs a model. \
                 Set TYPESAFE_API_KEY for Jev or ERRAND_LLM_BASE_URL for a planner, or send `steps`"
        );
        return Err(Problem::invalid("judge_required", vec![FieldError::new("/goal", message)]));
    }
    Ok(())
}

/// The flag says that an earlier request with the same key made the task. That holds even if the request would be
/// refused now, as it is once its workflow has been deleted.
pub async fn create(
    caller: &Caller,
    new: Result<Prepared>,
    once: store::tasks::Once<'_>,
    wait: Wait,
) -> Result<(Task, bool)> {
    let (store, tenant) = (caller.store(), &caller.tenant);
    let (task, replayed) = match new {
        Ok(new) => store::tasks::create(store, tenant, &new, once, caller.max_queued).await?,
        Err(refusal) => match store::tasks::find(store, tenant, once).await {
            Err(store::Error::Conflict { .. }) => return Err(refusal),
            found => (found?.ok_or(refusal)?, true),
        },
    };
    tracing::Span::current().record("task_id", task.id.as_str());
    Ok((settled(caller, task, wait).await?, replayed))
}

pub async fn get(caller: &Caller, id: &TaskId, wait: Wait) -> Result<Task> {
    settled(caller, store::tasks::get(caller.store(), &caller.tenant, id).await?, wait).await
}

pub async fn list(caller: &Caller, filter: &Filter, paging: &Paging) -> Result<Page<Task>> {
    let [workflow, batch, schedule, words] =
        [&filter.workflow, &filter.batch, &filter.schedule, &filter.q].map(Option::as_deref);
    if words.is_some_and(|words| words.chars().count() > MAX_QUERY_CHARS) {
        return Err(Problem::bad_parameter(format!("`q` may hold at most {MAX_QUERY_CHARS} characters.")));
    }
    let filter = store::tasks::Filter { status: filter.status, workflow, batch, schedule, words };
    let tasks = store::tasks::list(caller.store(), &caller.tenant, filter, paging.after(), paging.fetch()?).await?;
    Ok(paging.page(tasks, |task| task.id.to_string()))
}

pub async fn steps(caller: &Caller, id: &TaskId) -> Result<StepsDone> {
    Ok(StepsDone { steps: store::tasks::steps(caller.store(), &caller.tenant, id).await? })
}

pub async fn cancel(caller: &Caller, id: &TaskId) -> Result<Task> {
    changed(caller, store::commands::cancel(caller.store(), &caller.tenant, id).await?, CANCEL_WAIT).await
}

/// As `settled`, for a task that the request has just changed, which its batch is to hear of.
pub async fn changed(caller: &Caller, task: Task, wait: Wait) -> Result<Task> {
    store::feeder::nudge(caller.store(), task.batch.as_ref()).await;
    settled(caller, task, wait).await
}

/// The task once it has paused or ended, or as last seen when the wait is over.
async fn settled(caller: &Caller, task: Task, wait: Wait) -> Result<Task> {
    let id = task.id.clone();
    until_at_rest(caller, task, Topic::Task(&id), wait, Task::is_active, || {
        store::tasks::get(caller.store(), &caller.tenant, &id)
    })
    .await
}

/// Create a task
///
/// Queues the task. With `wait`, the reply is held until it pauses or ends.
#[utoipa::path(post, path = "/v1/tasks", tag = "Tasks", request_body = TaskSpec,
    params(Wait, ("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "Makes a retry safe: the same key and body give the same task, for as long as it is kept.")),
    responses(
        (status = 201, description = "The task.", body = Task, headers(
            ("Location" = String, description = "The task's address."),
            ("Idempotent-Replayed" = bool, description = "Whether an earlier request made the task."))),
        (status = 409, description = "`idempotency_mismatch`: the key was used with another body.")))]
async fn create_task(
    caller: Caller,
    Query(wait): Query<Wait>,
    headers: HeaderMap,
    body: TaskBody,
) -> Result<impl IntoResponse> {
    let once = idempotency::once(idempotency::key_in(&headers)?, &body.value)?;
    let (task, replayed) = create(&caller, prepare(&caller, &body).await, once, wait).await?;
    let place = [(LOCATION, format!("/v1/tasks/{}", task.id))];
    Ok((StatusCode::CREATED, place, [("idempotent-replayed", replayed.to_string())], Json(task)))
}

/// List tasks
///
/// Newest first.
#[utoipa::path(get, path = "/v1/tasks", tag = "Tasks", params(Filter, Paging),
    responses((status = 200, description = "A page of tasks.", body = Page<Task>)))]
async fn list_tasks(caller: Caller, filter: Query<Filter>, paging: Query<Paging>) -> Result<Json<Page<Task>>> {
    list(&caller, &filter.0, &paging.0).await.map(Json)
}

/// Read a task
///
/// With `wait`, this is a long poll that returns as soon as the task pauses or ends.
#[utoipa::path(get, path = "/v1/tasks/{id}", tag = "Tasks", params(Wait),
    responses((status = 200, description = "The task.", body = Task)))]
async fn get_task(caller: Caller, Path(id): Path<TaskId>, Query(wait): Query<Wait>) -> Result<Json<Task>> {
    get(&caller, &id, wait).await.map(Json)
}

/// Read what was asked for
///
/// The request that made the task, without its secrets, the credentials in its addresses or its webhook's path.
#[utoipa::path(get, path = "/v1/tasks/{id}/spec", tag = "Tasks",
    responses((status = 200, description = "The request.", body = Object)))]
async fn get_task_spec(caller: Caller, Path(id): Path<TaskId>) -> Result<Json<Box<RawValue>>> {
    Ok(Json(store::tasks::shown_spec(caller.store(), &caller.tenant, &id).await?))
}

/// Read what was done
///
/// What the task had done by its latest pause or its end, as steps that run again with no model. Each target is the
/// one that was really used, failed steps are left out, loops and `${names}` are kept, and a secret is a `${name}`.
#[utoipa::path(get, path = "/v1/tasks/{id}/steps", tag = "Results",
    responses((status = 200, description = "The steps.", body = StepsDone)))]
async fn get_task_steps(caller: Caller, Path(id): Path<TaskId>) -> Result<Json<StepsDone>> {
    steps(&caller, &id).await.map(Json)
}

/// Pause a task
///
/// It raises a `steps` pause before its next action. Safe to repeat.
#[utoipa::path(post, path = "/v1/tasks/{id}/pause", tag = "Tasks", params(Wait),
    responses(
        (status = 200, description = "The task, which may not have paused yet.", body = Task),
        (status = 409, description = "`task_ended`: there is nothing left to pause.")))]
async fn pause_task(caller: Caller, Path(id): Path<TaskId>, Query(wait): Query<Wait>) -> Result<Json<Task>> {
    settled(&caller, store::commands::request_pause(caller.store(), &caller.tenant, &id).await?, wait).await.map(Json)
}

/// Cancel a task
///
/// Safe to repeat, and a task that has ended stays as it is. If a gated press was under way, `stop.in_doubt` names it.
#[utoipa::path(post, path = "/v1/tasks/{id}/cancel", tag = "Tasks",
    responses((status = 200, description = "The task, still `running` if its worker took over 5 s.", body = Task)))]
async fn cancel_task(caller: Caller, Path(id): Path<TaskId>) -> Result<Json<Task>> {
    cancel(&caller, &id).await.map(Json)
}

/// Resume a task
///
/// Continues a task whose `stop.resumable` is true from its checkpoint, on any worker.
#[utoipa::path(post, path = "/v1/tasks/{id}/resume", tag = "Tasks", params(Wait), request_body = Option<Resume>,
    responses(
        (status = 200, description = "The task.", body = Task),
        (status = 409, description = "`not_resumable`: the task has not ended, or cannot go on.")))]
async fn resume_task(
    caller: Caller,
    Path(id): Path<TaskId>,
    Query(wait): Query<Wait>,
    JsonBody(body): JsonBody,
) -> Result<Json<Task>> {
    let Resume { limits } = decode::<Option<_>>(&body)?.unwrap_or_default();
    let task = store::commands::resume(caller.store(), &caller.tenant, &id, limits, caller.max_queued).await?;
    changed(&caller, task, wait).await.map(Json)
}

/// Erase a task
///
/// Erases an ended task with its records, journal, screenshots, downloads and webhooks.
#[utoipa::path(delete, path = "/v1/tasks/{id}", tag = "Tasks",
    responses(
        (status = 204, description = "It is erased."),
        (status = 409, description = "`not_ended`: cancel the task first.")))]
async fn delete_task(caller: Caller, Path(id): Path<TaskId>) -> Result<StatusCode> {
    store::tasks::delete(caller.store(), &caller.tenant, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
