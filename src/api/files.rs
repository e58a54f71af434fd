//! Files for tasks to upload, and those that they downloaded.

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tokio_util::io::StreamReader;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query};
use super::openapi::Bytes;
use super::page::{Page, Paging};
use super::problem::{Problem, Result};
use crate::store;
use crate::task::{FileId, FileRef, PrefixedId};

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
pub fn attachment(name: &str, media_type: &str, body: impl Into<Body>) -> Response {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let name = utf8_percent_encode(name, ESCAPED);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], body.into()).into_response()
}

/// Store a file
///
/// The body is the file itself, of 25 MiB at most, or 1 GiB where files are kept in S3. An `upload` step names it by its id. It is kept until it is deleted.
#[utoipa::path(post, path = "/v1/files", tag = "Files", params(Naming),
    request_body(content = Option<Bytes>, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "The file.", body = FileRef),
        (status = 409, description = "`storage_full`: the tenant's quota has no room for it.")))]
async fn create_file(caller: Caller, Query(naming): Query<Naming>, body: Body) -> Result<(StatusCode, Json<FileRef>)> {
    let most = store::files::max_bytes(caller.store().has_bucket());
    if body.size_hint().lower() > most {
        return Err(Problem::too_large(most));
    }
    let (_turn, source) =
        (caller.transfer().await?, StreamReader::new(body.into_data_stream().map_err(std::io::Error::other)));
    let file =
        store::files::put(caller.store(), &caller.tenant, &FileId::generate(), None, &naming.name, source).await?;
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
    let turn = caller.transfer().await?;
    let (file, parts) =
        store::files::open(caller.store(), &caller.tenant, &id).await?.ok_or_else(|| Problem::missing("file"))?;
    // Its length is announced, so a client can tell if it breaks off.
    let parts = parts.inspect_err(move |error| {
        let _held = &turn;
        tracing::error!(%error, "a file broke off while it was being sent");
    });
    Ok(([(CONTENT_LENGTH, file.size)], attachment(&file.name, "application/octet-stream", Body::from_stream(parts)))
        .into_response())
}

/// Delete a file
///
/// A download also goes when its task is erased.
#[utoipa::path(delete, path = "/v1/files/{id}", tag = "Files", responses((status = 204, description = "It is deleted.")))]
async fn delete_file(caller: Caller, Path(id): Path<FileId>) -> Result<StatusCode> {
    store::files::delete(caller.store(), &caller.tenant, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
