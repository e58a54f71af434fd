//! Workflows that run by the clock.

use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::caller::Caller;
use super::extract::{NewName, Path, Query};
use super::page::{Page, Paging};
use super::problem::Result;
use super::{Routes, tasks};
use crate::store;
use crate::task::{Schedule, ScheduleRequest, TaskBody};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_schedules))
        .routes(routes!(put_schedule, get_schedule, delete_schedule))
        .routes(routes!(enable_schedule))
        .routes(routes!(disable_schedule))
}

/// Create or replace a schedule
///
/// It fires once for each due time over the whole fleet, skips a time while its last task is unfinished, and after an
/// outage fires once.
#[utoipa::path(put, path = "/v1/schedules/{name}", tag = "Schedules", request_body = ScheduleRequest,
    responses(
        (status = 200, description = "The schedule.", body = Schedule),
        (status = 409, description = "`too_many`: the tenant has all the schedules that it may have.")))]
async fn put_schedule(caller: Caller, NewName(name): NewName, body: TaskBody) -> Result<Json<Schedule>> {
    let request = ScheduleRequest::parse(&body.value)?;
    tasks::prepare(&caller, &request.run().into()).await?;
    Ok(Json(store::schedules::put(caller.store(), &caller.tenant, &name, &request).await?))
}

/// List schedules
///
/// In the order of their names.
#[utoipa::path(get, path = "/v1/schedules", tag = "Schedules", params(Paging),
    responses((status = 200, description = "A page of schedules.", body = Page<Schedule>)))]
async fn list_schedules(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<Schedule>>> {
    let schedules = store::schedules::list(caller.store(), &caller.tenant, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(schedules, |schedule| schedule.name.clone())))
}

/// Read a schedule
///
/// With its next time and its last task.
#[utoipa::path(get, path = "/v1/schedules/{name}", tag = "Schedules",
    responses((status = 200, description = "The schedule.", body = Schedule)))]
async fn get_schedule(caller: Caller, Path(name): Path<String>) -> Result<Json<Schedule>> {
    Ok(Json(store::schedules::get(caller.store(), &caller.tenant, &name).await?))
}

/// Turn a schedule on
///
/// Its next time is the first from now.
#[utoipa::path(post, path = "/v1/schedules/{name}/enable", tag = "Schedules",
    responses((status = 200, description = "The schedule.", body = Schedule)))]
async fn enable_schedule(caller: Caller, Path(name): Path<String>) -> Result<Json<Schedule>> {
    Ok(Json(store::schedules::set_enabled(caller.store(), &caller.tenant, &name, true).await?))
}

/// Turn a schedule off
///
/// A task that it has started goes on.
#[utoipa::path(post, path = "/v1/schedules/{name}/disable", tag = "Schedules",
    responses((status = 200, description = "The schedule.", body = Schedule)))]
async fn disable_schedule(caller: Caller, Path(name): Path<String>) -> Result<Json<Schedule>> {
    Ok(Json(store::schedules::set_enabled(caller.store(), &caller.tenant, &name, false).await?))
}

/// Delete a schedule
///
/// A task that it has started goes on.
#[utoipa::path(delete, path = "/v1/schedules/{name}", tag = "Schedules", responses((status = 204, description = "It is deleted.")))]
async fn delete_schedule(caller: Caller, Path(name): Path<String>) -> Result<StatusCode> {
    store::schedules::delete(caller.store(), &caller.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
