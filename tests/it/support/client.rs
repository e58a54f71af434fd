//! The API, called with one tenant's key.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tokio::time::Instant;

use super::TIMEOUT;

#[derive(Clone)]
pub struct Client {
    /// Like `http://127.0.0.1:4000`.
    pub url: String,
    pub key: String,
    http: reqwest::Client,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let reply = request.send().await.unwrap();
        let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
        Self { status, headers, bytes: reply.bytes().await.unwrap().into() }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_default()
    }

    /// The body of a reply that has to be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.text());
        self.json()
    }
}

/// The address of a task, or with `rest` of something under it.
pub fn path(task: &Value, rest: &str) -> String {
    format!("/v1/tasks/{}{rest}", task["id"].as_str().unwrap())
}

/// Where the task's open pause is answered.
pub fn answer_path(task: &Value) -> String {
    let pause = task["pause"]["id"].as_str().unwrap_or_else(|| panic!("not paused: {task:#}"));
    path(task, &format!("/pauses/{pause}/answer"))
}

impl Client {
    #[expect(deprecated, reason = "it is the provider that the service itself is built with")]
    pub fn new(url: &str, key: &str) -> Self {
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder()
            .no_proxy()
            .pool_idle_timeout(Duration::from_secs(5))
            .tls_certs_only([])
            .timeout(TIMEOUT)
            .build()
            .unwrap();
        Self { url: url.to_owned(), key: key.to_owned(), http }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.key)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    /// Stores a file, and gives its id.
    pub async fn upload(&self, name: &str, bytes: Vec<u8>) -> String {
        let request = self.request(Method::POST, "/v1/files").query(&[("name", name)]).body(bytes);
        Reply::to(request).await.ok()["id"].as_str().unwrap().to_owned()
    }

    /// Creates a task, without waiting.
    pub async fn create(&self, spec: Value) -> Value {
        self.post("/v1/tasks", spec).await.ok()
    }

    /// The task as it is now.
    pub async fn task(&self, task: &Value) -> Value {
        self.get(&path(task, "")).await.ok()
    }

    /// The task once it has ended or paused.
    pub async fn settle(&self, task: &Value) -> Value {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            let task = self.get(&path(task, "?wait=10")).await.ok();
            if task["status"] != "queued" && task["status"] != "running" {
                return task;
            }
            assert!(Instant::now() < deadline, "the task never settled: {task:#}");
        }
    }

    /// Creates a task, and waits until it ends or pauses.
    pub async fn run(&self, spec: Value) -> Value {
        self.settle(&self.create(spec).await).await
    }

    /// Answers the task's pause, and waits until it ends or pauses again.
    pub async fn answer(&self, task: &Value, answer: Value) -> Value {
        self.settle(&self.post(&answer_path(task), answer).await.ok()).await
    }

    pub async fn records(&self, task: &Value) -> Value {
        self.get(&path(task, "/records")).await.ok()
    }

    pub async fn journal(&self, task: &Value) -> Vec<Value> {
        self.all(&path(task, "/journal?limit=500")).await
    }

    /// The items of every page of a list. `path` has a query already.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut after) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("{path}&after={after}")).await.ok();
            items.extend_from_slice(page["items"].as_array().unwrap());
            let Some(next) = page["next"].as_str() else { return items };
            after = next.to_owned();
        }
    }
}
