//! Saved workflows and their versions.

use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{NewName, Path, Query};
use super::page::{NumberedPaging, Page, Paging};
use super::problem::{Problem, Result};
use crate::store::workflows::WorkflowDay;
use crate::store::{self, Error};
use crate::task::{FieldError, Status, TaskBody, TaskId, Workflow, WorkflowDefinition, child};
use crate::vault::{Masker, shown_definition};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_workflows))
        .routes(routes!(put_workflow, get_workflow, delete_workflow))
        .routes(routes!(list_workflow_versions))
        .routes(routes!(list_workflow_days))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Version {
    /// By default the latest.
    #[param(nullable = false)]
    version: Option<i32>,
}

/// The definition that a task's run amounts to. A run of a workflow keeps all of that but its steps.
async fn of_task(caller: &Caller, id: &TaskId) -> Result<Value> {
    let (store, tenant) = (caller.store(), &caller.tenant);
    let refuse = |why: &str| Problem::from(vec![FieldError::new("/from_task", why)]);
    let task = store::tasks::get(store, tenant, id).await.map_err(|error| match error {
        Error::NotFound(_) => refuse("there is no such task"),
        other => other.into(),
    })?;
    let is_open = task.pause.as_ref().is_some_and(|pause| pause.ask.kind.is_open());
    if task.status != Status::Succeeded && !is_open {
        return Err(refuse("must be a task that has succeeded, or is open and has no step left"));
    }
    let steps = store::tasks::steps(store, tenant, id).await?;
    let request =
        serde_json::from_str(store::tasks::shown_spec(store, tenant, id).await?.get()).map_err(Problem::internal)?;
    let mut body = WorkflowDefinition::from_task(&request, &steps);
    if let Some(ran) = task.workflow
        && let Ok((_, definition)) =
            store::workflows::definition(store, tenant, &format!("{}@{}", ran.name, ran.version)).await
    {
        let mut parameters = body["parameters"].take();
        body = json!(definition);
        definition.parameters.iter().for_each(|(name, parameter)| parameters[name] = json!(parameter));
        (body["steps"], body["parameters"]) = (steps, parameters);
    }
    Ok(body)
}

/// The pointer to the first text that holds the mask's mark.
fn masked_part(value: &Value, pointer: &str) -> Option<String> {
    match value {
        Value::String(text) => text.contains(Masker::MARK).then(|| pointer.into()),
        Value::Array(items) => items.iter().enumerate().find_map(|(at, item)| masked_part(item, &child(pointer, at))),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| masked_part(field, &child(pointer, key))),
        _ => None,
    }
}

/// Save a workflow
///
/// Adds a version, unless the definition is that of the latest. With `from_task`, the task's settings and `/steps`
/// give whatever the body does not, and its inputs and secrets become parameters.
#[utoipa::path(put, path = "/v1/workflows/{name}", tag = "Workflows", request_body = WorkflowDefinition,
    responses(
        (status = 200, description = "Its latest version.", body = Workflow),
        (status = 409, description = "`too_many`: the tenant has all the versions that it may keep.")))]
async fn put_workflow(caller: Caller, NewName(name): NewName, body: TaskBody) -> Result<Json<Workflow>> {
    let mut body = body.value;
    if let Some(id) = body["from_task"].as_str().map(|id| TaskId::from(id.replace('\0', ""))) {
        let given = std::mem::replace(&mut body, of_task(&caller, &id).await?);
        given
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != "from_task")
            .for_each(|(key, field)| body[key] = field.clone());
    }
    let (definition, sample) = WorkflowDefinition::parse(&body)?;
    if let Some(pointer) = masked_part(&body, "") {
        let why = format!(
            "holds `{}` where a secret was masked; write it again, or make it a `secret` parameter",
            Masker::MARK
        );
        return Err(vec![FieldError::new(pointer, why)].into());
    }
    let shown = shown_definition(&json!(definition), &sample);
    Ok(Json(store::workflows::put(caller.store(), &caller.tenant, &name, &definition, &shown).await?))
}

/// List workflows
///
/// The latest version of each, in the order of their names.
#[utoipa::path(get, path = "/v1/workflows", tag = "Workflows", params(Paging),
    responses((status = 200, description = "A page of workflows.", body = Page<Workflow>)))]
async fn list_workflows(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<Workflow>>> {
    let workflows = store::workflows::list(caller.store(), &caller.tenant, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(workflows, |workflow| workflow.name.clone())))
}

/// Read a workflow
///
/// A password that was written into it is masked.
#[utoipa::path(get, path = "/v1/workflows/{name}", tag = "Workflows", params(Version),
    responses((status = 200, description = "The workflow.", body = Workflow)))]
async fn get_workflow(
    caller: Caller,
    Path(name): Path<String>,
    Query(wanted): Query<Version>,
) -> Result<Json<Workflow>> {
    Ok(Json(store::workflows::get(caller.store(), &caller.tenant, &name, wanted.version).await?))
}

/// List a workflow's versions
///
/// Newest first.
#[utoipa::path(get, path = "/v1/workflows/{name}/versions", tag = "Workflows", params(NumberedPaging),
    responses((status = 200, description = "A page of versions.", body = Page<Workflow>)))]
async fn list_workflow_versions(
    caller: Caller,
    Path(name): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Workflow>>> {
    store::workflows::get(caller.store(), &caller.tenant, &name, None).await?;
    let from = paging.after_number()?.map_or(i32::MAX, |after| after - 1);
    let versions = store::workflows::versions(caller.store(), &caller.tenant, &name, from, paging.fetch()?).await?;
    Ok(Json(paging.page(versions, |workflow| workflow.version.to_string())))
}

/// See how a workflow's runs have ended
///
/// For each of the last 30 days on which any did, oldest first. It counts the latest 20,000 runs.
#[utoipa::path(get, path = "/v1/workflows/{name}/days", tag = "Workflows",
    responses((status = 200, description = "The days.", body = Page<WorkflowDay>)))]
async fn list_workflow_days(caller: Caller, Path(name): Path<String>) -> Result<Json<Page<WorkflowDay>>> {
    Ok(Json(Page { items: store::workflows::days(caller.store(), &caller.tenant, &name).await?, next: None }))
}

/// Delete a workflow
///
/// With every version. Tasks and batches that have begun go on.
#[utoipa::path(delete, path = "/v1/workflows/{name}", tag = "Workflows",
    responses((status = 204, description = "It is deleted."), (status = 409, description = "`in_use`: a schedule runs it.")))]
async fn delete_workflow(caller: Caller, Path(name): Path<String>) -> Result<StatusCode> {
    store::workflows::delete(caller.store(), &caller.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
