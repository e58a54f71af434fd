//! Files for tasks to upload, and those that they downloaded.

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query, read_body};
use super::openapi::Bytes;
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use crate::store;
use crate::task::{FileId, FileRef, MAX_FILE_BYTES, PrefixedId};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(create_file, list_files)).routes(routes!(get_file, delete_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Naming {
    /// The name that a page will see. Slashes and control characters are replaced, and it is cut to 255 bytes.
    #[param(example = "invoice.pdf")]
    name: String,
}

/// A reply that a browser saves rather than shows, so that a page's file can never run beside the console.
pub fn attachment(name: &str, media_type: &str, bytes: Vec<u8>) -> Response {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let name = utf8_percent_encode(name, ESCAPED);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], bytes).into_response()
}

/// Store a file
///
/// The body is the file itself, of 25 MiB at most. An `upload` step names it by its id. It is kept until it is deleted.
#[utoipa::path(post, path = "/v1/files", tag = "Files", params(Naming),
    request_body(content = Option<Bytes>, content_type = "application/octet-stream"),
    responses((status = 201, description = "The file.", body = FileRef)))]
async fn create_file(caller: Caller, Query(naming): Query<Naming>, body: Body) -> Result<(StatusCode, Json<FileRef>)> {
    let bytes = read_body(body, MAX_FILE_BYTES).await?;
    let file =
        store::files::put(caller.store(), &caller.tenant, &FileId::generate(), None, &naming.name, bytes).await?;
    Ok((StatusCode::CREATED, Json(file)))
}

/// List files
///
/// Uploads and downloads, newest first.
#[utoipa::path(get, path = "/v1/files", tag = "Files", params(Paging),
    responses((status = 200, description = "A page of files.", body = Page<FileRef>)))]
async fn list_files(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<FileRef>>> {
    let files = store::files::list(caller.store(), &caller.tenant, paging.after(), paging.fetch()?).await?;
    Ok(Json(paging.page(files, |file| file.id.to_string())))
}

/// Fetch a file
///
/// Its name is in `Content-Disposition`.
#[utoipa::path(get, path = "/v1/files/{id}", tag = "Files",
    responses((status = 200, description = "Its bytes.", body = Bytes, content_type = "application/octet-stream")))]
async fn get_file(caller: Caller, Path(id): Path<FileId>) -> Result<Response> {
    let (file, bytes) =
        store::files::get(caller.store(), &caller.tenant, &id).await?.ok_or_else(|| Problem::missing("file"))?;
    Ok(attachment(&file.name, "application/octet-stream", bytes))
}

/// Delete a file
///
/// A download also goes when its task is erased.
#[utoipa::path(delete, path = "/v1/files/{id}", tag = "Files", responses((status = 204, description = "It is deleted.")))]
async fn delete_file(caller: Caller, Path(id): Path<FileId>) -> Result<StatusCode> {
    store::files::delete(caller.store(), &caller.tenant, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
