//! Serves a folder of pages on loopback, and keeps what they report.
//!
//! A page lives at `/RUN/PATH`, where `RUN` keeps one run's reports apart from another's. Any address takes
//! `?delay=MS`, `?status=N`, `?redirect=URL`, `?attachment=NAME` and `?trickle=MS` (the body spread over that time).
//! The same port answers as 127.0.0.1 and as localhost, which gives a second site.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{HeaderMap, Response, Uri};
use axum::serve::ListenerExt;
use futures_util::{StreamExt, stream};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

pub const PAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages");

pub struct Site {
    /// Like `http://127.0.0.1:4000`.
    pub url: String,
    shared: Arc<Shared>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

/// One task's view of the site.
pub struct Run {
    name: String,
    base: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    root: PathBuf,
    reports: Mutex<HashMap<String, Vec<Value>>>,
    hits: Mutex<Vec<String>>,
    language: Mutex<String>,
}

impl Shared {
    fn reports_of(&self, name: &str) -> Vec<Value> {
        self.reports.lock().unwrap().get(name).cloned().unwrap_or_default()
    }
}

impl Site {
    /// Serves `tests/pages`.
    pub async fn start() -> Self {
        Self::serving(PAGES).await
    }

    pub async fn serving(root: impl Into<PathBuf>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Shared { root: root.into(), ..Shared::default() });
        let app = Router::new().fallback(answer).layer(DefaultBodyLimit::disable()).with_state(shared.clone());
        let server = axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), app);
        Self { url, shared, _server: AbortOnDropHandle::new(tokio::spawn(server.into_future())) }
    }

    pub fn run(&self) -> Run {
        let name = format!("r{:08x}", rand::random::<u32>());
        Run { base: format!("{}/{name}", self.url), name, shared: self.shared.clone() }
    }

    /// What was posted to `/NAME/report`.
    pub fn reports_of(&self, name: &str) -> Vec<Value> {
        self.shared.reports_of(name)
    }

    /// The `Accept-Language` of the last request for a page.
    pub fn last_language(&self) -> String {
        self.shared.language.lock().unwrap().clone()
    }

    /// The path and query of every request so far.
    pub fn hits(&self) -> Vec<String> {
        self.shared.hits.lock().unwrap().clone()
    }
}

impl Run {
    /// The address of a path under the root, such as `forms/field-error.html`.
    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.base)
    }

    /// The `[what, value]` of each call of `report` by this run's pages, in order.
    pub fn reports(&self) -> Vec<Value> {
        self.shared.reports_of(&self.name)
    }
}

async fn answer(
    State(site): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    uri: Uri,
    headers: HeaderMap,
    sent: Bytes,
) -> Response<Body> {
    site.hits.lock().unwrap().push(uri.to_string());
    if uri.path().ends_with(".html") {
        *site.language.lock().unwrap() =
            headers.get("accept-language").map_or("", |value| value.to_str().unwrap()).into();
    }
    let path = percent_decode_str(uri.path()).decode_utf8_lossy();
    let (run, name) = path[1..].split_once('/').unwrap_or((&path[1..], ""));
    if name == "report" {
        site.reports.lock().unwrap().entry(run.to_owned()).or_default().push(serde_json::from_slice(&sent).unwrap());
    }
    let number = |key: &str| query.get(key).map(|value| value.parse::<u32>().unwrap());
    let millis = |key: &str| number(key).map(|ms| Duration::from_millis(ms.into()));
    if let Some(delay) = millis("delay") {
        sleep(delay).await;
    }

    let mut reply = Response::builder().header("cache-control", "no-store");
    if let Some(address) = query.get("redirect") {
        return reply.status(302).header("location", address).body(Body::empty()).unwrap();
    }
    let Some((kind, bytes)) = content(&site.root, name) else {
        return reply.status(404).body("not found".into()).unwrap();
    };
    if let Some(name) = query.get("attachment") {
        reply = reply.header("content-disposition", format!("attachment; filename=\"{name}\""));
    }
    let status = number("status").unwrap_or(200);
    let bytes = if status == 204 { Vec::new() } else { bytes };
    reply = reply.status(status as u16).header("content-type", kind).header("content-length", bytes.len());
    let body = match millis("trickle") {
        Some(time) => trickle(&bytes, time),
        None => bytes.into(),
    };
    reply.body(body).unwrap()
}

fn content(root: &Path, name: &str) -> Option<(&'static str, Vec<u8>)> {
    let file = match name {
        "" | "report" => return Some(("application/json", b"{}".to_vec())),
        _ if name.starts_with('/') || name.contains("..") => return None,
        _ if name.ends_with("report.js") => Path::new(PAGES).join("report.js"),
        _ => root.join(name),
    };
    let kind = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "csv" => "text/csv; charset=utf-8",
        "txt" => "text/plain; charset=utf-8",
        "json" => "application/json",
        "pdf" => "application/pdf",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        _ => "application/octet-stream",
    };
    Some((kind, std::fs::read(file).ok()?))
}

fn trickle(bytes: &[u8], time: Duration) -> Body {
    let parts: Vec<Vec<u8>> = bytes.chunks(bytes.len().div_ceil(10).max(1)).map(Vec::from).collect();
    Body::from_stream(stream::iter(parts).enumerate().then(move |(index, part)| async move {
        if index > 0 {
            sleep(time / 10).await;
        }
        Ok::<_, Infallible>(part)
    }))
}
