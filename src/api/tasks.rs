//! Creating, reading, stopping and erasing tasks.

use std::time::Duration;

use axum::Json;
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use tokio::time::Instant;
use url::Url;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{JsonBody, Path, Query};
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use crate::store::tasks::NewTask;
use crate::store::{self, POLL, Topic};
use crate::task::{FieldError, Limits, Status, Task, TaskBody, TaskId, TaskSpec, decode};
use crate::vault::{Masker, mask_request, masker_for};

const MAX_WAIT_SECONDS: u32 = 60;
const MAX_IDEMPOTENCY_KEY_BYTES: usize = 255;
/// How long a cancel waits for the worker, so that its reply usually shows the task ended.
const CANCEL_WAIT: Wait = Wait { wait: 5 };

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_task, list_tasks))
        .routes(routes!(get_task, delete_task))
        .routes(routes!(get_task_spec))
        .routes(routes!(cancel_task))
        .routes(routes!(resume_task))
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Hold the reply for up to this many seconds while the task is `queued` or `running`. More than 60 counts as 60.
    #[serde(default)]
    pub wait: u32,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only tasks with this status.
    #[param(value_type = Status, required = false)]
    status: Option<Status>,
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

/// The flag says that an earlier request with the same key made the task.
pub async fn create(
    caller: &Caller,
    body: &TaskBody,
    idempotency_key: Option<&str>,
    wait: Wait,
) -> Result<(Task, bool)> {
    if idempotency_key.is_some_and(|key| !(1..=MAX_IDEMPOTENCY_KEY_BYTES).contains(&key.len())) {
        return Err(unfit_key());
    }
    let spec = body.spec()?;
    if let Some(part) = spec.definition.needs_model().filter(|_| !caller.app.has_model)
        && !store::fleet::has_model(caller.store()).await?
    {
        let message = format!(
            "\"{part}\" is not a plain instruction, so it needs a model. \
                 Set TYPESAFE_API_KEY for Jev or ERRAND_LLM_BASE_URL for a planner, or send `steps`"
        );
        return Err(Problem::invalid("judge_required", vec![FieldError::new("/goal", message)]));
    }
    let once = idempotency_key.map(|key| (key, digest(&body.value)));
    let shown_spec = body.with_value(without_secrets(&body.value, &spec));
    let new = NewTask { spec: &spec, shown_spec, once, max_queued: caller.max_queued };
    let (task, replayed) = store::tasks::create(caller.store(), &caller.tenant, new).await?;
    tracing::Span::current().record("task_id", task.id.as_str());
    Ok((settled(caller, task, wait).await?, replayed))
}

pub async fn get(caller: &Caller, id: &TaskId, wait: Wait) -> Result<Task> {
    settled(caller, store::tasks::get(caller.store(), &caller.tenant, id).await?, wait).await
}

pub async fn list(caller: &Caller, status: Option<Status>, paging: &Paging) -> Result<Page<Task>> {
    let tasks = store::tasks::list(caller.store(), &caller.tenant, status, paging.after(), paging.fetch()?).await?;
    Ok(paging.page(tasks, |task| task.id.to_string()))
}

pub async fn cancel(caller: &Caller, id: &TaskId) -> Result<Task> {
    settled(caller, store::commands::cancel(caller.store(), &caller.tenant, id).await?, CANCEL_WAIT).await
}

pub async fn resume(caller: &Caller, id: &TaskId, body: &Value, wait: Wait) -> Result<Task> {
    let Resume { limits } = decode::<Option<_>>(body)?.unwrap_or_default();
    settled(caller, store::commands::resume(caller.store(), &caller.tenant, id, limits, caller.max_queued).await?, wait)
        .await
}

/// The task once it has paused or ended, or as last seen when the wait is over. No connection is held meanwhile.
pub async fn settled(caller: &Caller, mut task: Task, Wait { wait }: Wait) -> Result<Task> {
    if wait == 0 || !task.is_active() {
        return Ok(task);
    }
    let deadline = Instant::now() + Duration::from_secs(wait.min(MAX_WAIT_SECONDS).into());
    let mut changes = caller.store().signals.subscribe(Topic::Task(&task.id));
    loop {
        let read = async {
            let now = store::tasks::get(caller.store(), &caller.tenant, &task.id).await?;
            caller.check_key().await.map(|()| now)
        };
        match read.await {
            Ok(now) => task = now,
            // What the request did is done, so an outage must not turn its reply into a refusal.
            Err(problem) if problem.is_outage() => {}
            Err(problem) => return Err(problem),
        }
        let left = deadline.saturating_duration_since(Instant::now());
        if !task.is_active() || left.is_zero() || caller.app.closing.is_cancelled() {
            return Ok(task);
        }
        caller.app.closing.run_until_cancelled(changes.wait(left.min(POLL))).await;
    }
}

/// The order of a body's keys is left out, because some clients do not keep it from one attempt to the next.
fn digest(body: &Value) -> [u8; 32] {
    let mut body = body.clone();
    body.sort_all_objects();
    Sha256::digest(body.to_string()).into()
}

/// The request as it may be kept in the clear and shown again.
fn without_secrets(body: &Value, spec: &TaskSpec) -> Value {
    let mut shown = body.clone();
    let bare = |url: &Url| {
        let mut url = url.clone();
        let _ = (url.set_username(""), url.set_password(None));
        Value::from(url.as_str())
    };
    shown["url"] = bare(&spec.definition.url);
    if let Some(proxy) = &spec.definition.browser.proxy {
        shown["browser"]["proxy"] = bare(proxy);
    }
    // A webhook's path is often its credential.
    if let Some(url) = &spec.invocation.webhook_url {
        shown["webhook_url"] = url.origin().ascii_serialization().into();
    }
    for name in spec.invocation.secrets.keys() {
        shown["secrets"][name] = Masker::MARK.into();
    }
    mask_request(&masker_for(spec), &mut shown);
    shown
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<&str>> {
    headers.get("idempotency-key").map(|key| key.to_str().map_err(|_| unfit_key())).transpose()
}

fn unfit_key() -> Problem {
    Problem::bad_parameter(format!("An idempotency key must be 1 to {MAX_IDEMPOTENCY_KEY_BYTES} ASCII characters."))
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
    let (task, replayed) = create(&caller, &body, idempotency_key(&headers)?, wait).await?;
    let place = [(LOCATION, format!("/v1/tasks/{}", task.id))];
    Ok((StatusCode::CREATED, place, [("idempotent-replayed", replayed.to_string())], Json(task)))
}

/// List tasks
///
/// Newest first.
#[utoipa::path(get, path = "/v1/tasks", tag = "Tasks", params(Filter, Paging),
    responses((status = 200, description = "A page of tasks.", body = Page<Task>)))]
async fn list_tasks(caller: Caller, filter: Query<Filter>, paging: Query<Paging>) -> Result<Json<Page<Task>>> {
    list(&caller, filter.0.status, &paging.0).await.map(Json)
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
    resume(&caller, &id, &body, wait).await.map(Json)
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
