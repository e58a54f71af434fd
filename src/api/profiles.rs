//! Saved logins. What they hold goes in and is never given back.

use std::collections::BTreeSet;

use axum::Json;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use url::Url;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{JsonBody, NewName, Path, Query};
use super::page::{Page, Paging};
use super::problem::Result;
use crate::store;
use crate::store::profiles::SavedProfile;
use crate::task::{FieldError, StorageState, decode};

const MAX_PROFILE_BYTES: usize = 25 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_profiles)).routes(routes!(get_profile, put_profile, delete_profile))
}

/// A saved login, without its values.
#[derive(Serialize, ToSchema)]
#[schema(examples(json!({
    "name": "shop-login", "cookies": 3, "domains": ["shop.example"], "origins": ["https://shop.example"],
    "updated_at": "2027-03-14T09:30:00Z"
})))]
struct Profile {
    name: String,
    /// How many cookies it holds.
    cookies: usize,
    /// The domains of those cookies.
    domains: BTreeSet<String>,
    /// The origins whose local storage or IndexedDB it holds.
    origins: BTreeSet<String>,
    #[schema(value_type = String, format = DateTime)]
    updated_at: Timestamp,
}

impl From<SavedProfile> for Profile {
    fn from(SavedProfile { name, state, updated_at }: SavedProfile) -> Self {
        Self {
            name,
            cookies: state.cookies.len(),
            domains: state.cookies.into_iter().map(|cookie| cookie.domain).collect(),
            origins: state.origins.into_iter().map(|kept| kept.origin).collect(),
            updated_at,
        }
    }
}

/// Refuses now what no browser could be given later.
fn check(state: &StorageState) -> Result<()> {
    let refuse = |pointer: String, message| Err(vec![FieldError::new(pointer, message)].into());
    if let Some(index) = state.cookies.iter().position(|cookie| cookie.domain.is_empty()) {
        return refuse(format!("/cookies/{index}/domain"), "a profile's cookie needs a domain");
    }
    let is_origin = |text: &str| Url::parse(text).is_ok_and(|url| url.origin().ascii_serialization() == text);
    match state.origins.iter().position(|kept| !is_origin(&kept.origin)) {
        Some(index) => refuse(format!("/origins/{index}/origin"), "must be an origin, such as `https://shop.example`"),
        None => Ok(()),
    }
}

/// List profiles
///
/// In the order of their names.
#[utoipa::path(get, path = "/v1/profiles", tag = "Profiles", params(Paging),
    responses((status = 200, description = "A page of profiles.", body = Page<Profile>)))]
async fn list_profiles(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<Profile>>> {
    let saved: Vec<Profile> =
        store::profiles::list(caller.store(), &caller.tenant, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(saved, |profile| profile.name.clone())))
}

/// Read a profile
///
/// Says which sites it is for. The cookies and storage themselves cannot be read back.
#[utoipa::path(get, path = "/v1/profiles/{name}", tag = "Profiles",
    responses((status = 200, description = "The profile.", body = Profile)))]
async fn get_profile(caller: Caller, Path(name): Path<String>) -> Result<Json<Profile>> {
    Ok(Json(store::profiles::get(caller.store(), &caller.tenant, &name).await?.into()))
}

/// Create or replace a profile
///
/// Takes Playwright's `storageState`, or the list of cookies that a browser extension exports, of 25 MiB at most. A
/// task that names a new profile creates it too.
#[utoipa::path(put, path = "/v1/profiles/{name}", tag = "Profiles",
    request_body(content = StorageState,
        example = json!({"cookies": [{"name": "session", "value": "abc", "domain": "shop.example", "path": "/"}]})),
    responses((status = 200, description = "The profile.", body = Profile)))]
async fn put_profile(
    caller: Caller,
    NewName(name): NewName,
    body: JsonBody<MAX_PROFILE_BYTES>,
) -> Result<Json<Profile>> {
    let state = match &body.0 {
        cookies @ Value::Array(list) if !list.is_empty() => {
            StorageState { cookies: decode(cookies)?, origins: Vec::new() }
        }
        whole => decode(whole)?,
    };
    check(&state)?;
    Ok(Json(store::profiles::put(caller.store(), &caller.tenant, &name, &state).await?.into()))
}

/// Delete a profile
///
/// A task that is using it does not bring it back.
#[utoipa::path(delete, path = "/v1/profiles/{name}", tag = "Profiles",
    responses((status = 204, description = "It is deleted.")))]
async fn delete_profile(caller: Caller, Path(name): Path<String>) -> Result<StatusCode> {
    store::profiles::delete(caller.store(), &caller.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
