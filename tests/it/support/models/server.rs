//! A loopback JSON server that keeps what it was sent.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

/// A reply given whatever was asked.
#[derive(Clone)]
pub struct Canned {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Canned {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    /// A failure that asks to be retried at once.
    pub fn transient(status: u16) -> Self {
        Self::new(status, r#"{"detail": "overloaded"}"#).header("retry-after-ms", 1)
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

#[derive(Default)]
struct Log {
    requests: Vec<Value>,
    connections: Vec<SocketAddr>,
    canned: VecDeque<Canned>,
}

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Log>>,
    _serving: AbortOnDropHandle<()>,
}

impl Server {
    pub async fn start(path: &str, answer: impl Fn(&HeaderMap, &Value) -> Canned + Send + Sync + 'static) -> Self {
        let (log, answer) = (Arc::<Mutex<Log>>::default(), Arc::new(answer));
        let (requests, connections) = (log.clone(), log.clone());
        let handle = async move |headers: HeaderMap, body: Bytes| {
            let request: Value = serde_json::from_slice(&body).unwrap();
            let canned = {
                let mut log = requests.lock().unwrap();
                log.requests.push(request.clone());
                log.canned.pop_front()
            };
            // A test's answer may wait for the page to do something.
            let answering = tokio::task::spawn_blocking(move || canned.unwrap_or_else(|| answer(&headers, &request)));
            let Canned { status, headers, body } = answering.await.unwrap();
            let response = Response::builder().status(status);
            headers.iter().fold(response, |response, (name, value)| response.header(*name, value)).body(body).unwrap()
        };
        let router = Router::new().route(path, post(handle)).layer(DefaultBodyLimit::disable());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let listener =
            listener.tap_io(move |stream| connections.lock().unwrap().connections.extend(stream.peer_addr()));
        let serving = tokio::spawn(async move { axum::serve(listener, router).await.unwrap() });
        Self { url, log, _serving: AbortOnDropHandle::new(serving) }
    }

    /// Gives these replies first, one a request.
    pub fn first_reply(&self, canned: impl IntoIterator<Item = Canned>) {
        self.log.lock().unwrap().canned.extend(canned);
    }

    /// Every body so far, answered or not.
    pub fn requests(&self) -> Vec<Value> {
        self.log.lock().unwrap().requests.clone()
    }

    pub fn was_sent(&self, text: &str) -> bool {
        self.requests().iter().any(|request| request.to_string().contains(text))
    }

    pub fn connections(&self) -> usize {
        self.log.lock().unwrap().connections.len()
    }
}
