//! Stored secrets. Their values go in and are never given back.

use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{JsonBody, NewName, Path, Query};
use super::page::{Page, Paging};
use super::problem::Result;
use crate::store;
use crate::store::secrets::StoredSecret;
use crate::task::{Secret, SecretFields};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_secrets)).routes(routes!(put_secret, delete_secret))
}

/// Store a secret
///
/// It needs `hosts`, and one of `value` and `totp`. A task uses it as `{"stored": name}`, and keeps the value that it
/// had when the task was made.
#[utoipa::path(put, path = "/v1/secrets/{name}", tag = "Secrets",
    request_body(content = SecretFields, example = json!({"value": "correct horse", "hosts": ["shop.example"]})),
    responses(
        (status = 200, description = "The secret, without its value.", body = StoredSecret),
        (status = 409, description = "`too_many`: the tenant has all the secrets that it may store.")))]
async fn put_secret(caller: Caller, NewName(name): NewName, JsonBody(body): JsonBody) -> Result<Json<StoredSecret>> {
    Ok(Json(store::secrets::put(caller.store(), &caller.tenant, &name, &Secret::parse_stored(&body)?).await?))
}

/// List stored secrets
///
/// In the order of their names, without their values.
#[utoipa::path(get, path = "/v1/secrets", tag = "Secrets", params(Paging),
    responses((status = 200, description = "A page of secrets.", body = Page<StoredSecret>)))]
async fn list_secrets(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<StoredSecret>>> {
    let secrets = store::secrets::list(caller.store(), &caller.tenant, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(secrets, |secret| secret.name.clone())))
}

/// Delete a stored secret
///
/// Rows of a batch that have not begun, and schedules, can no longer start a task with it.
#[utoipa::path(delete, path = "/v1/secrets/{name}", tag = "Secrets", responses((status = 204, description = "It is deleted.")))]
async fn delete_secret(caller: Caller, Path(name): Path<String>) -> Result<StatusCode> {
    store::secrets::delete(caller.store(), &caller.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
