//! A workflow over many rows.

use axum::Json;
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::caller::Caller;
use super::extract::{JsonBody, LargeBody, Path, Query};
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use super::tasks::CANCEL_WAIT;
use super::wait::{Wait, until_at_rest};
use super::{Routes, idempotency, pauses, tasks};
use crate::store::batches::{NewBatch, Plan};
use crate::store::{self, Topic};
use crate::task::{
    Answer, Batch, BatchId, BatchRequest, BatchStatus, FieldError, PauseId, WorkflowDefinition, WorkflowRef, decode,
    decode_bounded, sheet,
};

/// More than can be open in one batch.
const MAX_ANSWERS: u16 = 1000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_batch, list_batches))
        .routes(routes!(get_batch, delete_batch))
        .routes(routes!(retry_batch))
        .routes(routes!(cancel_batch))
        .routes(routes!(answer_batch))
}

/// Which rows to run again.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct RetryRows {
    /// Just these, by number, even if they had sent something.
    rows: Option<Vec<i32>>,
}

/// One answer to several pauses. Each is named, so that none is approved unseen.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BatchAnswer {
    action: Verdict,
    /// Ids from `GET /v1/pauses?batch=`.
    #[schema(value_type = Vec<String>)]
    pauses: Vec<PauseId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Approve,
    Decline,
}

#[derive(Default, Serialize, ToSchema)]
struct BatchAnswered {
    answered: Vec<String>,
    /// Those that are not open in this batch, or do not take that answer.
    skipped: Vec<String>,
}

/// Reads the rows, from the sheet if there is one, and checks each.
fn with_rows(
    mut request: BatchRequest,
    workflow: WorkflowRef,
    definition: WorkflowDefinition,
    file: Option<Vec<u8>>,
) -> Result<NewBatch, Vec<FieldError>> {
    let (rows, ignored_columns) = match file {
        Some(bytes) => {
            let is_given = |name: &str| request.inputs.contains_key(name) || request.secrets.contains_key(name);
            let locale = definition.browser.as_ref().and_then(|browser| browser["locale"].as_str()).unwrap_or_default();
            let sheet =
                sheet::read(&bytes, &sheet::Wanted { parameters: &definition.parameters, is_given: &is_given, locale });
            let sheet = sheet.map_err(|why| vec![FieldError::new("/file", why)])?;
            let place = |at: usize, name: &str| ("/file".into(), format!("Row {}, column `{name}`: ", sheet.lines[at]));
            request.check_rows(&sheet.rows, &definition, place)?;
            (sheet.rows, sheet.ignored_columns)
        }
        None => {
            let rows = request.rows.take().unwrap_or_default();
            request.check_rows(&rows, &definition, |at, name| {
                (format!("/rows/{at}/{name}").trim_end_matches('/').into(), String::new())
            })?;
            (rows, Vec::new())
        }
    };
    Ok(NewBatch { plan: Plan { request, definition }, workflow, rows, ignored_columns })
}

async fn create(caller: &Caller, body: serde_json::Value, once: store::tasks::Once<'_>) -> Result<(Batch, bool)> {
    let (store, tenant) = (caller.store(), &caller.tenant);
    if let Some(earlier) = store::batches::find(store, tenant, once).await? {
        return Ok((earlier, true));
    }
    let request =
        tokio::task::spawn_blocking(move || BatchRequest::parse(&body)).await.map_err(Problem::internal)??;
    let (workflow, definition) = store::workflows::definition(store, tenant, &request.workflow).await?;
    let file = match &request.file {
        Some(id) => Some(
            store::files::get(store, tenant, id)
                .await?
                .ok_or_else(|| vec![FieldError::new("/file", "there is no such file")])?
                .1,
        ),
        None => None,
    };
    let new = tokio::task::spawn_blocking(|| with_rows(request, workflow, definition, file))
        .await
        .map_err(Problem::internal)??;
    tasks::expect_runnable(caller, &new.first_task(store, tenant).await?.spec.definition).await?;
    let Some(id) = store::batches::create(store, tenant, new, once).await? else {
        return Ok((store::batches::find(store, tenant, once).await?.ok_or_else(|| Problem::missing("batch"))?, true));
    };
    store::feeder::nudge(store, Some(&id)).await;
    Ok((store::batches::get(store, tenant, &id).await?, false))
}

async fn get(caller: &Caller, id: &BatchId, wait: Wait) -> Result<Batch> {
    let read = || store::batches::get(caller.store(), &caller.tenant, id);
    until_at_rest(caller, read().await?, Topic::Batch(id), wait, |batch| batch.status == BatchStatus::Running, read)
        .await
}

/// Create a batch
///
/// Every row is checked before any runs. The body may take 25 MiB.
#[utoipa::path(post, path = "/v1/batches", tag = "Batches", request_body = BatchRequest,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "Makes a retry safe: the same key and body give the same batch, for as long as it is kept.")),
    responses(
        (status = 201, description = "The batch.", body = Batch, headers(
            ("Location" = String, description = "The batch's address."),
            ("Idempotent-Replayed" = bool, description = "Whether an earlier request made the batch."))),
        (status = 409, description = "`idempotency_mismatch`, or `too_many` batches that have not ended.")))]
async fn create_batch(caller: Caller, headers: HeaderMap, LargeBody(body): LargeBody) -> Result<impl IntoResponse> {
    let once = idempotency::once(idempotency::key_in(&headers)?, &body.value)?;
    let (batch, replayed) = create(&caller, body.value, once).await?;
    let place = [(LOCATION, format!("/v1/batches/{}", batch.id))];
    Ok((StatusCode::CREATED, place, [("idempotent-replayed", replayed.to_string())], Json(batch)))
}

/// List batches
///
/// Newest first.
#[utoipa::path(get, path = "/v1/batches", tag = "Batches", params(Paging),
    responses((status = 200, description = "A page of batches.", body = Page<Batch>)))]
async fn list_batches(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<Batch>>> {
    let batches = store::batches::list(caller.store(), &caller.tenant, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(batches, |batch| batch.id.to_string())))
}

/// Read a batch
///
/// With `wait`, this is a long poll that returns as soon as the batch needs a person or ends.
#[utoipa::path(get, path = "/v1/batches/{id}", tag = "Batches", params(Wait),
    responses((status = 200, description = "The batch.", body = Batch)))]
async fn get_batch(caller: Caller, Path(id): Path<BatchId>, Query(wait): Query<Wait>) -> Result<Json<Batch>> {
    get(&caller, &id, wait).await.map(Json)
}

/// Run rows again
///
/// Without `rows`: those that failed, stopped or were not run, but none that was declined or had sent something.
#[utoipa::path(post, path = "/v1/batches/{id}/retry", tag = "Batches", request_body = Option<RetryRows>,
    responses(
        (status = 200, description = "The batch.", body = Batch),
        (status = 409, description = "`not_resumable`: it ended too long ago.")))]
async fn retry_batch(caller: Caller, Path(id): Path<BatchId>, JsonBody(body): JsonBody) -> Result<Json<Batch>> {
    let RetryRows { rows } = decode::<Option<_>>(&body)?.unwrap_or_default();
    store::feeder::retry(caller.store(), &caller.tenant, &id, rows.as_deref()).await?;
    get(&caller, &id, Wait { wait: 0 }).await.map(Json)
}

/// Cancel a batch
///
/// Ends every row that has not ended. Safe to repeat.
#[utoipa::path(post, path = "/v1/batches/{id}/cancel", tag = "Batches",
    responses((status = 200, description = "The batch, still `running` if a worker took over 5 s.", body = Batch)))]
async fn cancel_batch(caller: Caller, Path(id): Path<BatchId>) -> Result<Json<Batch>> {
    store::feeder::cancel(caller.store(), &caller.tenant, &id).await?;
    get(&caller, &id, CANCEL_WAIT).await.map(Json)
}

/// Answer several pauses
///
/// Each approval still holds only for its own control, subject and amounts.
#[utoipa::path(post, path = "/v1/batches/{id}/answers", tag = "Batches", request_body = BatchAnswer,
    responses((status = 200, description = "Which were answered.", body = BatchAnswered)))]
async fn answer_batch(
    caller: Caller,
    Path(id): Path<BatchId>,
    JsonBody(body): JsonBody,
) -> Result<Json<BatchAnswered>> {
    get(&caller, &id, Wait { wait: 0 }).await?;
    let BatchAnswer { action, pauses: named } = decode_bounded(&body)?;
    if named.len() > MAX_ANSWERS.into() {
        return Err(vec![FieldError::new("/pauses", format!("may hold at most {MAX_ANSWERS} entries"))].into());
    }
    let answer = match action {
        Verdict::Approve => Answer::Approve { max_amount: None },
        Verdict::Decline => Answer::Decline {},
    };
    let open =
        pauses::list(&caller, Some(id.to_string()), &Paging { after: None, limit: Some(MAX_ANSWERS) }).await?.items;
    let mut outcome = BatchAnswered::default();
    for pause_id in named {
        let given = match open.iter().find(|pause| pause.id == pause_id) {
            Some(pause) => pauses::give(&caller, &pause.task_id, &pause_id, &answer).await,
            None => Err(Problem::missing("pause")),
        };
        match given {
            Ok(_) => outcome.answered.push(pause_id.to_string()),
            Err(problem) if problem.is_outage() => return Err(problem),
            Err(_) => outcome.skipped.push(pause_id.to_string()),
        }
    }
    store::feeder::nudge(caller.store(), Some(&id)).await;
    Ok(Json(outcome))
}

/// Erase a batch
///
/// Erases an ended batch with its rows and their tasks.
#[utoipa::path(delete, path = "/v1/batches/{id}", tag = "Batches",
    responses((status = 204, description = "It is erased."), (status = 409, description = "`not_ended`: cancel the batch first.")))]
async fn delete_batch(caller: Caller, Path(id): Path<BatchId>) -> Result<StatusCode> {
    store::batches::delete(caller.store(), &caller.tenant, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
