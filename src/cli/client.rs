//! The API as the commands call it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Method, RequestBuilder, Response};
use serde::Deserialize;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use url::Url;

use crate::config::DataConfig;
use crate::egress::install_tls;
use crate::task::{FieldError, FileRef};

/// Longer than the service ever stays silent, in a wait or in a stream.
const SILENCE: Duration = Duration::from_secs(75);
const PAGE_SIZE: usize = 200;

pub struct Client {
    http: reqwest::Client,
    base: Url,
    key: String,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
    #[serde(default)]
    errors: Vec<FieldError>,
}

pub fn refusal(faults: &[FieldError]) -> anyhow::Error {
    let faults: String = faults.iter().map(|fault| format!("\n  {} {}", fault.pointer, fault.message)).collect();
    anyhow!("the request was refused:{faults}")
}

impl Client {
    pub fn new(base: Url, key: String) -> Result<Self> {
        install_tls();
        let mut http = reqwest::Client::builder().connect_timeout(Duration::from_secs(10)).read_timeout(SILENCE);
        // The service closes idle connections, and a request on one that is closing would be lost.
        http = http.pool_idle_timeout(Duration::from_secs(5));
        if crate::egress::is_loopback(&base) {
            http = http.no_proxy();
        }
        Ok(Self { http: http.build()?, base, key })
    }

    /// With no key given, a service on this machine is called with the one that it generated.
    pub fn for_service(base: &Url, key: Option<&String>, data: &DataConfig) -> Result<Self> {
        let generated =
            || std::fs::read_to_string(data.api_key_file().ok()?).ok().filter(|_| crate::egress::is_loopback(base));
        let key = key.cloned().or_else(generated).with_context(|| format!("set ERRAND_API_KEY to a key of {base}"))?;
        Self::new(base.clone(), key.trim().to_owned())
    }

    pub fn credentials(&self) -> (&str, &str) {
        (self.base.as_str().trim_end_matches('/'), &self.key)
    }

    /// `path` is the segments after `/v1`.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("v1").extend(path);
        }
        self.http.request(method, url).bearer_auth(&self.key)
    }

    /// A refusal becomes an error in the service's own words.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let reply = request.send().await.map_err(|error| {
            anyhow!(error.without_url()).context(format!("no answer from {}. Is `errand serve` running?", self.base))
        })?;
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let Ok(Problem { detail, errors }) = reply.json().await else { bail!("{} answered {status}", self.base) };
        if errors.is_empty() {
            bail!("{detail}");
        }
        Err(refusal(&errors))
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.send(request).await?.json().await.with_context(|| format!("{} did not answer as Errand does", self.base))
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.json(self.request(Method::GET, path)).await
    }

    pub async fn bytes(&self, path: &[&str]) -> Result<Vec<u8>> {
        Ok(self.send(self.request(Method::GET, path)).await?.bytes().await?.into())
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::POST, path).json(body)).await
    }

    pub async fn put(&self, path: &[&str], body: &impl Serialize) -> Result<Value> {
        self.json(self.request(Method::PUT, path).json(body)).await
    }

    pub async fn delete(&self, path: &[&str]) -> Result<()> {
        self.send(self.request(Method::DELETE, path)).await.map(drop)
    }

    /// The first items of a list, over as many pages as that takes.
    pub async fn items<T: DeserializeOwned>(
        &self,
        path: &[&str],
        filter: &[(&str, Option<String>)],
        most: usize,
    ) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        struct Page<T> {
            items: Vec<T>,
            next: Option<String>,
        }
        let (mut items, mut after) = (Vec::new(), None);
        while items.len() < most {
            let paging = [("after", after), ("limit", Some(PAGE_SIZE.min(most - items.len()).to_string()))];
            let page: Page<T> = self.json(self.request(Method::GET, path).query(filter).query(&paging)).await?;
            items.extend(page.items);
            let Some(next) = page.next else { break };
            after = Some(next);
        }
        Ok(items)
    }

    pub async fn upload(&self, path: &Path) -> Result<FileRef> {
        let send = async {
            let file = tokio::fs::File::open(path).await?;
            let (name, size) = (path.file_name().unwrap_or_default().to_string_lossy(), file.metadata().await?.len());
            let request = self.request(Method::POST, &["files"]).query(&[("name", &name)]);
            self.json(request.header(CONTENT_LENGTH, size).body(file)).await
        };
        send.await.with_context(|| format!("cannot upload {}", path.display()))
    }

    pub async fn download(&self, file: &FileRef, path: &Path) -> Result<()> {
        let mut reply = self.send(self.request(Method::GET, &["files", &file.id])).await?;
        let mut saved = tokio::fs::File::create(path).await?;
        while let Some(chunk) = reply.chunk().await? {
            saved.write_all(&chunk).await?;
        }
        Ok(saved.flush().await?)
    }

    /// The task's journal as it is written, from the entry after `seq`.
    pub async fn events(&self, id: &str, seq: u64) -> Result<Events> {
        let request = self.request(Method::GET, &["tasks", id, "events"]).header("Last-Event-ID", seq);
        Ok(Events { reply: self.send(request).await?, unread: Vec::new() })
    }
}

pub fn service_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected an address such as http://127.0.0.1:8080")
}

pub struct Events {
    reply: Response,
    unread: Vec<u8>,
}

impl Events {
    /// `None` when the stream has ended or broken. The service writes each entry on one line.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') else {
                self.unread.extend(self.reply.chunk().await.ok()??);
                continue;
            };
            let line: Vec<u8> = self.unread.drain(..=end).collect();
            if let Some(data) = line.strip_prefix(b"data:") {
                return serde_json::from_slice(data).ok();
            }
        }
    }
}
