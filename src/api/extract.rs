//! The parts of a request, read within their limits. Every refusal is a problem.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::problem::{Problem, Result};
use crate::task::{MAX_FILE_BYTES, PLAIN_NAME_RULE, TaskBody, is_plain_name, parse_json};

pub const MAX_JSON_BYTES: usize = 1 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(120);
/// Postgres can neither hold nor compare this character, and an address can carry it in no other way.
const NUL: &str = "%00";

/// The path's variable segments.
pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(path) if !parts.uri.path().contains(NUL) => Ok(Self(path.0)),
            _ => Err(Problem::bad_parameter("The path must be UTF-8 text with no NUL character.")),
        }
    }
}

pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        if parts.uri.query().is_some_and(|query| query.contains(NUL)) {
            return Err(Problem::bad_parameter("The query must not hold a NUL character."));
        }
        axum::extract::Query::try_from_uri(&parts.uri).map(|query| Self(query.0)).map_err(|refusal| {
            let said = refusal.body_text();
            let cause = said.split_once(": ").map_or(&*said, |(_, cause)| cause);
            Problem::bad_parameter(format!("The query is not valid: {cause}."))
        })
    }
}

/// A JSON body, whatever its `Content-Type` says. No body reads as null.
pub struct JsonBody<const LIMIT: usize = MAX_JSON_BYTES>(pub Value);

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for JsonBody<LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        read_json(request, LIMIT, parse_json).await.map(Self)
    }
}

impl<S: Send + Sync> FromRequest<S> for TaskBody {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        read_json(request, MAX_JSON_BYTES, Self::from_json).await
    }
}

/// A body of up to a file's size, with its numbers as they were written.
pub struct LargeBody(pub TaskBody);

impl<S: Send + Sync> FromRequest<S> for LargeBody {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        read_json(request, MAX_FILE_BYTES, TaskBody::from_json).await.map(Self)
    }
}

/// The name in the path of something that is being saved.
pub struct NewName(pub String);

impl<S: Send + Sync> FromRequestParts<S> for NewName {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Path::<String>(name) = Path::from_request_parts(parts, state).await?;
        is_plain_name(&name)
            .then_some(Self(name))
            .ok_or_else(|| Problem::bad_parameter(format!("A name {PLAIN_NAME_RULE}.")))
    }
}

async fn read_json<T>(request: Request, limit: usize, parse: fn(&[u8]) -> serde_json::Result<T>) -> Result<T> {
    let bytes = read_body(request.into_body(), limit).await?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    parse(if json.is_empty() { b"null" } else { json }).map_err(|error| {
        Problem::new(StatusCode::BAD_REQUEST, "invalid_json", format!("The body is not JSON: {error}."))
    })
}

/// A body that announces more than `limit` is refused unread.
async fn read_body(body: Body, limit: usize) -> Result<Vec<u8>> {
    let too_large = || Problem::too_large(limit as u64);
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let read = async {
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
        while let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk.map_err(|_| Problem::cut_short())?);
            if bytes.len() > limit {
                return Err(too_large());
            }
        }
        Ok(bytes)
    };
    tokio::time::timeout(BODY_TIMEOUT, read).await.unwrap_or_else(|_| Err(Problem::too_slow()))
}
