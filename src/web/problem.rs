//! Refusals and failures, as JSON for the API and as a page for people.

use std::fmt::Display;

use askama::Template;
use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use docrec::Error;
use serde::Serialize;
use utoipa::ToSchema;

const LONGEST: usize = 64 << 10;

pub type Answer<T> = Result<T, Problem>;
pub type Reply<T> = Answer<Json<T>>;

/// Why a request was not met.
#[derive(Debug, Serialize, ToSchema, Template)]
#[template(path = "problem.html", config = "src/web/askama.toml")]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// The cause and the remedy.
    error: String,
}

impl Problem {
    pub fn new(status: StatusCode, error: impl Display) -> Self {
        Self { status, error: error.to_string() }
    }

    /// A request that cannot be met as it stands.
    pub fn invalid(error: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, error)
    }

    /// The cause can hold paths, so it goes to the owner's terminal only.
    pub fn internal(cause: impl Display) -> Self {
        crate::cli::complain(&cause.to_string());
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "docrec failed. The terminal that runs it says why",
        )
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::UnknownDocument(name) => {
                Self::new(StatusCode::NOT_FOUND, format!("the library has no paper '{name}'"))
            }
            Error::Service { .. } | Error::Offline(_) => {
                Self::new(StatusCode::FAILED_DEPENDENCY, error)
            }
            Error::Io { .. }
            | Error::Database { .. }
            | Error::Damaged { .. }
            | Error::Mended
            | Error::Index(_)
            | Error::TooNew { .. } => Self::internal(error),
            _ => Self::invalid(error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, self.error).into_response()
    }
}

/// Gives every failure, axum's own included, the form that its asker reads.
pub async fn dress(response: Response, as_json: bool) -> Response {
    let status = response.status();
    if status.as_u16() < 400 {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let text = axum::body::to_bytes(body, LONGEST).await.unwrap_or_default();
    let problem = match String::from_utf8_lossy(&text) {
        _ if status == StatusCode::PAYLOAD_TOO_LARGE => {
            let (body, upload) = (super::BODY >> 20, super::api::UPLOAD >> 20);
            Problem::new(
                status,
                format!("the limit is {upload} MiB for an upload, and {body} MiB otherwise"),
            )
        }
        text if text.is_empty() => {
            Problem::new(status, status.canonical_reason().unwrap_or_default())
        }
        text => Problem::new(status, text),
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.remove(header::CONTENT_TYPE);
    if status == StatusCode::UNAUTHORIZED {
        parts.headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    match as_json {
        true => (parts, Json(problem)).into_response(),
        false => (parts, Html(problem.to_string())).into_response(),
    }
}
