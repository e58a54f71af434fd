//! Posting JSON to a model's provider: pacing, retries, and failures in words. Jev and the LLM both go through it.

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, redirect};
use serde_json::{Value, json};
use tokio::time::{sleep, sleep_until};
use url::Url;

use crate::pace::Pace;
use crate::{egress, text};

const MAX_REPLY_BYTES: usize = 8 << 20;
/// The longest `retry-after` that is waited out.
const MAX_WAIT: Duration = Duration::from_secs(60);

/// What messages call the provider and its settings.
pub struct Names {
    pub provider: &'static str,
    pub base_url: &'static str,
    pub key: &'static str,
    pub model: &'static str,
}

pub struct Settings<'a> {
    pub names: &'static Names,
    pub base_url: &'a str,
    pub path: &'static str,
    pub key: Option<&'a str>,
    pub retries: u8,
    pub timeout_seconds: u16,
    pub per_second: Option<u16>,
}

pub struct Provider {
    names: &'static Names,
    client: Client,
    url: Url,
    key: Option<String>,
    retries: u8,
    pace: Pace,
}

pub struct Received {
    pub body: Value,
    pub request_id: Option<String>,
}

#[derive(Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    Rejected,
    /// Rejected, but a smaller request may pass.
    TooLarge,
    Unavailable,
}

/// A setting's value. An empty variable, as Compose passes for an unset one, counts as unset.
pub fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

impl Provider {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let Settings { names, key, retries, .. } = *settings;
        let rule = || format!("{} must be an http or https address", names.base_url);
        let mut url = Url::parse(settings.base_url).with_context(rule)?;
        ensure!(matches!(url.scheme(), "http" | "https"), rule());
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), settings.path));

        let mut headers = HeaderMap::new();
        if let Some(key) = key {
            let bearer = HeaderValue::from_str(&format!("Bearer {key}"));
            let mut bearer = bearer.with_context(|| format!("{} holds a character that no key has", names.key))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        egress::install_tls();
        let client = Client::builder()
            .default_headers(headers)
            .user_agent(concat!("errand/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .timeout(Duration::from_secs(settings.timeout_seconds.into()))
            .pool_idle_timeout(Duration::from_secs(300));
        let client = if egress::is_loopback(&url) { client.no_proxy() } else { client }.build()?;
        Ok(Self {
            names,
            client,
            url,
            key: key.map(String::from),
            retries,
            pace: Pace::new(settings.per_second.map(u32::from)),
        })
    }

    /// Transient failures are retried after 1, 2, 4 and then 8 seconds, or when the provider says.
    pub async fn post(&self, body: &Value, headers: &[(&'static str, &'static str)]) -> Result<Received, Failure> {
        let mut retried = 0;
        loop {
            sleep_until(self.pace.next_turn()).await;
            let (failure, asked_wait) = match self.attempt(body, headers).await {
                Ok(received) => return Ok(received),
                Err(failed) => failed,
            };
            let wait = asked_wait.unwrap_or(backoff(retried));
            let again = failure.kind == FailureKind::Unavailable && retried < self.retries && wait <= MAX_WAIT;
            tracing::warn!(retrying = again, "{}", failure.message);
            if !again {
                return Err(failure);
            }
            // Rate limits are per organisation, so what one task is told holds for all.
            asked_wait.inspect(|wait| self.pace.hold(*wait));
            sleep(wait).await;
            retried += 1;
        }
    }

    async fn attempt(
        &self,
        body: &Value,
        headers: &[(&'static str, &'static str)],
    ) -> Result<Received, (Failure, Option<Duration>)> {
        let request = self.client.post(self.url.clone()).json(body);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = request.send().await.map_err(|error| (self.unreachable(error), None))?;
        let (status, wait) = (response.status(), retry_after(response.headers()));
        let header = |name| Some(text::clip(response.headers().get(name)?.to_str().ok()?, 100));
        let request_id = header("x-typesafe-request-id").or_else(|| header("x-request-id"));
        let bytes = self.read(&mut response).await;
        if !status.is_success() {
            return Err((self.refusal(status, &bytes.unwrap_or_default(), wait), wait));
        }
        let bytes = bytes.map_err(|failure| (failure, None))?;
        let body: Value = serde_json::from_slice(&bytes).map_err(|_| (self.garbled("it is not JSON"), None))?;
        // A gateway has often sent its 200 by the time that the model behind it fails.
        if let Some(error) = [&body["error"], &body["choices"][0]["error"]].into_iter().find(|error| error.is_object())
        {
            let status = error["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
            let body = json!({"error": error}).to_string();
            return Err((self.refusal(status.unwrap_or(StatusCode::BAD_GATEWAY), body.as_bytes(), wait), wait));
        }
        Ok(Received { body, request_id })
    }

    async fn read(&self, response: &mut Response) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(self.garbled(&format!("it is over {MAX_REPLY_BYTES} bytes")));
            }
        }
        Ok(bytes)
    }

    /// For a reply that came, but is not what the wire promises.
    pub fn garbled(&self, fault: &str) -> Failure {
        let Names { provider, base_url, .. } = self.names;
        let message = format!("{provider} sent a reply that cannot be used: {fault}. Check {base_url}.");
        Failure { kind: FailureKind::Unavailable, message }
    }

    fn unreachable(&self, error: reqwest::Error) -> Failure {
        let Names { provider, base_url, .. } = self.names;
        // The address may hold credentials, and this message reaches tenants.
        let error = error.without_url();
        let root = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
        let cause = root.filter(|_| !error.is_timeout()).map_or("it timed out".into(), ToString::to_string);
        let message = format!("{provider} could not be reached: {cause}. Check {base_url} and the network.");
        Failure { kind: FailureKind::Unavailable, message }
    }

    fn refusal(&self, status: StatusCode, body: &[u8], wait: Option<Duration>) -> Failure {
        use FailureKind::{Rejected, TooLarge, Unavailable};
        let Names { provider, base_url, key, model } = self.names;
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        // Ollama says it only in words, which differ from one of its engines to the next.
        let words = explanation(&json).unwrap_or_default().to_lowercase();
        let too_long = json["detail"]["error_type"] == "max_tokens_exceeded"
            || json["error"]["code"] == "context_length_exceeded"
            || ["context", "prompt"].iter().any(|what| words.contains(what))
                && ["exceed", "too long", "too large", "tokens; expected"].iter().any(|how| words.contains(how))
                && !words.contains("deadline");
        let (kind, advice) = match status.as_u16() {
            // OpenRouter holds credit back for requests under way, and says when there will be some again.
            402 if wait.is_some() => (Unavailable, "Its credit is taken up by other requests; try again later.".into()),
            code if code == 402 || json["error"]["code"] == "insufficient_quota" => {
                (Rejected, format!("Add credit to the account of {key}."))
            }
            408 | 429 | 500.. => (Unavailable, "It is overloaded or down; try again later.".into()),
            403 if body.trim_ascii_start().starts_with(b"<") => {
                (Rejected, "A firewall in front of it refused the page's text; the key is not at fault.".into())
            }
            401 | 403 => (Rejected, format!("Check {key}.")),
            code if code == 413 || too_long => (TooLarge, "The request is too large for it.".into()),
            _ => (Rejected, format!("Check {base_url} and {model}.")),
        };
        let said = explanation(&json).map(|said| match &self.key {
            Some(key) => said.replace(key, "[key]"),
            None => said,
        });
        let said = said.map(|said| format!(" ({})", text::clip(&said, 300))).unwrap_or_default();
        Failure { kind, message: format!("{provider} answered {}{said}. {advice}", status.as_u16()) }
    }
}

pub fn backoff(retried: u8) -> Duration {
    Duration::from_secs(1 << retried.min(3))
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds =
        |name, per_second: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
        date.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok()
    };
    seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(until_date)
}

/// The words of an error body, whose `detail` or `error` may be a string, an object or a list.
fn explanation(body: &Value) -> Option<String> {
    match body {
        Value::String(words) => Some(words.replace(char::is_control, " ")),
        Value::Array(items) => items.iter().filter_map(explanation).reduce(|all, next| format!("{all}; {next}")),
        Value::Object(fields) => {
            ["detail", "error", "message", "msg", "error_type"].iter().find_map(|key| explanation(fields.get(*key)?))
        }
        _ => None,
    }
}
