//! A tenant's memory and webhooks.

use std::sync::LazyLock;

use axum::Json;
use axum::http::StatusCode;
use data_encoding::BASE64;
use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Host;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query};
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use crate::store;
use crate::store::outbox::Subject;
use crate::task::{BatchId, Delivery, TaskId};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(forget_memory))
        .routes(routes!(get_webhook_secret))
        .routes(routes!(list_deliveries))
        .routes(routes!(list_batch_deliveries))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
// A mistyped parameter must not forget everything.
#[serde(deny_unknown_fields)]
struct Scope {
    /// Forget only what was learnt on this host: a name or an IP address, with no scheme, port or path.
    #[param(nullable = false, pattern = r"^([^\x00-\x20/:?#@]+|\[[0-9A-Fa-f:.]+\])$", example = "shop.example")]
    host: Option<String>,
}

/// The host as memory keeps it. The pattern is that of `Scope`, whose attribute takes only a literal. A name that
/// fits it but that no address can have is one on which nothing was learnt.
fn remembered_host(given: String) -> Result<String> {
    static HOST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^([^\x00-\x20/:?#@]+|\[[0-9A-Fa-f:.]+\])$").expect("the pattern is valid"));
    if !HOST.is_match(&given) {
        return Err(Problem::bad_parameter("`host` must be a host, with no scheme, port or path."));
    }
    Ok(Host::parse(&given).map_or(given, |host| host.to_string()))
}

/// The key that signs the tenant's webhooks.
#[derive(Serialize, ToSchema)]
struct WebhookSecret {
    /// As the Standard Webhooks libraries take it.
    #[schema(example = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")]
    secret: String,
}

/// Forget what was learnt
///
/// Erases the controls that earlier tasks' words were settled on.
#[utoipa::path(delete, path = "/v1/memory", tag = "Memory", params(Scope),
    responses((status = 204, description = "It is forgotten.")))]
async fn forget_memory(caller: Caller, Query(scope): Query<Scope>) -> Result<StatusCode> {
    let host = scope.host.map(remembered_host).transpose()?;
    store::memory::forget(caller.store(), &caller.tenant, host.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read the signing secret
///
/// A webhook is `{type, timestamp, data}`, where `type` is `task.paused`, `task.ended`, `batch.paused` or
/// `batch.ended`, and `data` is the task or the batch. It is signed with this secret as Standard Webhooks describes.
#[utoipa::path(get, path = "/v1/webhook-secret", tag = "Webhooks",
    responses((status = 200, description = "The secret.", body = WebhookSecret)))]
async fn get_webhook_secret(caller: Caller) -> Result<Json<WebhookSecret>> {
    let secret = store::tenants::webhook_secret(caller.store(), &caller.tenant).await?;
    Ok(Json(WebhookSecret { secret: format!("whsec_{}", BASE64.encode(&secret)) }))
}

/// List a task's webhooks
///
/// How each delivery has fared, oldest first.
#[utoipa::path(get, path = "/v1/tasks/{id}/webhooks", tag = "Webhooks", params(Paging),
    responses((status = 200, description = "A page of deliveries.", body = Page<Delivery>)))]
async fn list_deliveries(
    caller: Caller,
    Path(id): Path<TaskId>,
    paging: Query<Paging>,
) -> Result<Json<Page<Delivery>>> {
    let Query(paging) = paging;
    store::tasks::get(caller.store(), &caller.tenant, &id).await?;
    deliveries(&caller, Subject::Task(&id), &paging).await
}

/// List a batch's webhooks
///
/// How each delivery has fared, oldest first.
#[utoipa::path(get, path = "/v1/batches/{id}/webhooks", tag = "Webhooks", params(Paging),
    responses((status = 200, description = "A page of deliveries.", body = Page<Delivery>)))]
async fn list_batch_deliveries(
    caller: Caller,
    Path(id): Path<BatchId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Delivery>>> {
    store::batches::get(caller.store(), &caller.tenant, &id).await?;
    deliveries(&caller, Subject::Batch(&id), &paging).await
}

async fn deliveries(caller: &Caller, subject: Subject<'_>, paging: &Paging) -> Result<Json<Page<Delivery>>> {
    let deliveries =
        store::outbox::list(caller.store(), &caller.tenant, subject, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(deliveries, |delivery| delivery.id.to_string())))
}
