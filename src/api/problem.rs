//! Refusals, as RFC 9457 problems.

use axum::Json;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::store;
use crate::task::FieldError;

pub const MEDIA_TYPE: &str = "application/problem+json";

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why a request was refused (RFC 9457).
#[derive(Debug, Serialize, ToSchema)]
#[schema(examples(json!({
    "title": "Unprocessable Entity", "status": 422, "code": "invalid_request",
    "detail": "/steps/1: unknown name `clik`; did you mean `click`?",
    "errors": [{"pointer": "/steps/1", "message": "unknown name `clik`; did you mean `click`?"}]
})))]
pub struct Problem {
    /// The name of the HTTP status.
    title: &'static str,
    status: u16,
    /// A stable name for the cause.
    code: &'static str,
    /// The cause, for a person.
    detail: String,
    /// With a 422, each thing that is wrong with the body.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<FieldError>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { title, status: status.as_u16(), code, detail: detail.into(), errors: Vec::new() }
    }

    pub fn invalid(code: &'static str, errors: Vec<FieldError>) -> Self {
        let detail = errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        Self { errors, ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, detail) }
    }

    /// A fault in the path, the query or a header.
    pub fn bad_parameter(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_parameter", detail)
    }

    pub fn missing(what: &'static str) -> Self {
        store::Error::NotFound(what).into()
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, code, detail)
    }

    pub fn too_large(limit: u64) -> Self {
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "body_too_large",
            format!("The body may take {} MiB at most.", limit >> 20),
        )
    }

    pub fn too_slow() -> Self {
        Self::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", "The body did not arrive in time.")
    }

    pub fn cut_short() -> Self {
        Self::new(StatusCode::BAD_REQUEST, "body_incomplete", "The body was cut short.")
    }

    pub fn is_outage(&self) -> bool {
        self.status == StatusCode::SERVICE_UNAVAILABLE.as_u16()
    }

    /// The cause goes to the log, not to the client.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(error = %cause, "a request failed");
        let detail = "Something went wrong on our side. The service's log has it under this reply's X-Request-Id.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
    }
}

impl From<Vec<FieldError>> for Problem {
    fn from(errors: Vec<FieldError>) -> Self {
        Self::invalid("invalid_request", errors)
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        use store::Error::*;
        match error {
            Unavailable(why) => {
                tracing::debug!(error = why, "the database is unavailable");
                let detail = "The database is unavailable. Try again shortly.";
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "database_unavailable", detail)
            }
            Bucket(why) => {
                tracing::error!(error = why, "the bucket is unavailable");
                Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "storage_unavailable",
                    "The store of files is unavailable. Try again shortly.",
                )
            }
            Source(error) if error.kind() == std::io::ErrorKind::TimedOut => Self::too_slow(),
            Source(_) => Self::cut_short(),
            TooLarge(limit) => Self::too_large(limit),
            NotFound(_) => Self::new(StatusCode::NOT_FOUND, "not_found", error.to_string()),
            Conflict { code, message } => Self::conflict(code, message),
            Invalid(errors) => errors.into(),
            QueueFull(_) => Self::new(StatusCode::TOO_MANY_REQUESTS, "queue_full", error.to_string()),
            Internal(_) | Fenced => Self::internal(error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(CONTENT_TYPE, MEDIA_TYPE)], Json(self)).into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
