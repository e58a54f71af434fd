//! A task's browser: its picture, its controls, and a person's input during a pause.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use data_encoding::BASE64;
use serde_json::Value;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{JsonBody, Path, Query};
use super::openapi::Bytes;
use super::problem::{Problem, Result};
use crate::store::pictures::{LAST_PICTURE, Picture};
use crate::store::relay::{Call, Reply};
use crate::store::{self, POLL, Topic};
use crate::task::{Inspection, PersonInput, Point, ScreenView, ScreenshotId, TaskId};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_screenshot))
        .routes(routes!(get_kept_screenshot))
        .routes(routes!(get_screen))
        .routes(routes!(inspect_point))
        .routes(routes!(send_input))
}

/// A JPEG.
pub async fn screenshot(caller: &Caller, id: &TaskId) -> Result<Vec<u8>> {
    present(caller, id, Call::Screenshot).await?.jpeg.ok_or_else(|| Problem::missing("screenshot"))
}

pub async fn screen(caller: &Caller, id: &TaskId) -> Result<ScreenView> {
    present(caller, id, Call::Screen).await?.screen.ok_or_else(|| Problem::missing("screen"))
}

/// What the task's browser answers to `call`, or if it has none what was last kept.
async fn present(caller: &Caller, id: &TaskId, call: Call) -> Result<Picture> {
    let mut changes = caller.store().signals.subscribe(Topic::Task(id));
    if store::pictures::browser_status(caller.store(), &caller.tenant, id).await?.live {
        match store::relay::call(caller.store(), id, &call).await? {
            Some(Reply::Screenshot(text)) => {
                let jpeg = BASE64.decode(text.as_bytes()).map_err(Problem::internal)?;
                return Ok(Picture { jpeg: Some(jpeg), screen: None });
            }
            Some(Reply::Screen(screen)) => return Ok(Picture { jpeg: None, screen: Some(*screen) }),
            _ => {}
        }
    }
    // The store's own deadline for the picture ends this wait.
    while store::pictures::browser_status(caller.store(), &caller.tenant, id).await?.coming {
        changes.wait(POLL).await;
    }
    Ok(store::pictures::get(caller.store(), &caller.tenant, id, &LAST_PICTURE.into()).await?)
}

pub async fn input(caller: &Caller, id: &TaskId, body: &Value) -> Result<()> {
    let input = PersonInput::parse(body)?;
    let task = store::pictures::browser_status(caller.store(), &caller.tenant, id).await?;
    let not_paused = || Problem::conflict("not_paused", "Input is taken only while the task is paused.");
    if !task.paused {
        return Err(not_paused());
    }
    if !task.live {
        let detail = "The pause was parked, so it has no browser. Answering it opens the page again.";
        return Err(Problem::conflict("parked", detail));
    }
    match store::relay::call(caller.store(), id, &Call::Input(input)).await? {
        Some(Reply::Done) => Ok(()),
        Some(Reply::NotPaused) => Err(not_paused()),
        Some(Reply::Failed(why)) => Err(Problem::conflict("input_failed", why)),
        _ => Err(Problem::conflict("input_unconfirmed", "The worker did not say whether the input was given.")),
    }
}

fn jpeg(bytes: Vec<u8>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "image/jpeg")], bytes)
}

/// See the page
///
/// Live while the task has a browser, else the one from its last pause or its end. Secrets' fields are hidden.
#[utoipa::path(get, path = "/v1/tasks/{id}/screenshot", tag = "Takeover",
    responses((status = 200, description = "The window.", body = Bytes, content_type = "image/jpeg")))]
async fn get_screenshot(caller: Caller, Path(id): Path<TaskId>) -> Result<impl IntoResponse> {
    screenshot(&caller, &id).await.map(jpeg)
}

/// See an action's screenshot
///
/// With `options.screenshots` set to `steps`, each action in the journal names one.
#[utoipa::path(get, path = "/v1/tasks/{id}/screenshots/{screenshot_id}", tag = "Results",
    responses((status = 200, description = "The window.", body = Bytes, content_type = "image/jpeg")))]
async fn get_kept_screenshot(
    caller: Caller,
    Path((id, shot)): Path<(TaskId, ScreenshotId)>,
) -> Result<impl IntoResponse> {
    let picture = store::pictures::get(caller.store(), &caller.tenant, &id, &shot).await?;
    picture.jpeg.map(jpeg).ok_or_else(|| Problem::missing("screenshot"))
}

/// List the page's controls
///
/// Live while the task has a browser, else as they were at its last pause or its end.
#[utoipa::path(get, path = "/v1/tasks/{id}/screen", tag = "Takeover",
    responses((status = 200, description = "The page and its controls.", body = ScreenView)))]
async fn get_screen(caller: Caller, Path(id): Path<TaskId>) -> Result<Json<ScreenView>> {
    screen(&caller, &id).await.map(Json)
}

/// See what could be read at a point
///
/// The `read` of the value at that point of the window, and the `extract` of the list around it, each with what it gives.
#[utoipa::path(get, path = "/v1/tasks/{id}/inspection", tag = "Takeover",
    params(("x" = f64, Query, description = "CSS pixels from the left."), ("y" = f64, Query, description = "CSS pixels from the top.")),
    responses(
        (status = 200, description = "The steps. Each is null if there is none.", body = Inspection),
        (status = 409, description = "`no_browser`: the task has no page to look at.")))]
async fn inspect_point(caller: Caller, Path(id): Path<TaskId>, Query(point): Query<Point>) -> Result<Json<Inspection>> {
    if !point.x.is_finite() || !point.y.is_finite() {
        return Err(Problem::bad_parameter("`x` and `y` must be numbers."));
    }
    let is_live = store::pictures::browser_status(caller.store(), &caller.tenant, &id).await?.live;
    match if is_live { store::relay::call(caller.store(), &id, &Call::Inspect(point)).await? } else { None } {
        Some(Reply::Inspection(inspection)) => Ok(Json(*inspection)),
        _ => Err(Problem::conflict("no_browser", "The task has no page that can be looked at now.")),
    }
}

/// Click, type or scroll
///
/// Gives the page one input from a person, during a pause. Text is a secret unless `secret` is false. In a `steps` pause,
/// the input is recorded as a step.
#[utoipa::path(post, path = "/v1/tasks/{id}/input", tag = "Takeover",
    request_body(content = PersonInput, example = json!({"click": {"x": 320, "y": 240}})),
    responses(
        (status = 204, description = "The input was given and the page has settled."),
        (status = 409, description = "`not_paused`, `parked`, `input_failed` or `input_unconfirmed`.")))]
async fn send_input(caller: Caller, Path(id): Path<TaskId>, JsonBody(body): JsonBody) -> Result<StatusCode> {
    input(&caller, &id, &body).await.map(|()| StatusCode::NO_CONTENT)
}
