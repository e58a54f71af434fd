//! What a page logged, and with `options.trace` all that it requested. Nothing here is masked yet.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::protocol::text;
use crate::text::clip;

const MAX_ERRORS: usize = 20;
const MAX_TRACED: usize = 5000;
/// Long, so that a secret is masked whole before a line is cut to be shown.
const MAX_LINE_CHARS: usize = 4000;
/// Any other header may be a credential.
const KEPT_HEADERS: [&str; 8] =
    ["accept", "content-type", "content-length", "content-encoding", "cache-control", "retry-after", "server", "date"];

#[derive(Default, Clone)]
pub struct Trace {
    pub console: VecDeque<Logged>,
    /// HAR entries, each after Chrome's id for it and the time at which it began by Chrome's clock.
    requests: VecDeque<(String, f64, Value)>,
}

#[derive(Clone)]
pub struct Logged {
    moment: Instant,
    pub at: Timestamp,
    pub level: String,
    pub text: String,
}

impl Trace {
    pub(super) fn note_console(&mut self, params: &Value, keeps_all: bool) {
        let shown = |value: &Value| match value.get("value") {
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
            None => text(&value["description"]),
        };
        let (level, line) = match params.get("exceptionDetails") {
            Some(details) => ("error".into(), format!("{} {}", text(&details["text"]), shown(&details["exception"]))),
            None => (
                text(&params["type"]),
                Vec::from_iter(params["args"].as_array().into_iter().flatten().map(shown)).join(" "),
            ),
        };
        self.console.push_back(Logged {
            moment: Instant::now(),
            at: Timestamp::now(),
            level,
            text: clip(&line, MAX_LINE_CHARS),
        });
        if self.console.len() > if keeps_all { MAX_TRACED } else { MAX_ERRORS } {
            self.console.pop_front();
        }
    }

    pub(super) fn note_network(&mut self, method: &str, params: &Value) {
        let (id, now) = (text(&params["requestId"]), params["timestamp"].as_f64().unwrap_or_default());
        if let Some((_, began, entry)) = self.requests.iter_mut().rfind(|(known, ..)| *known == id) {
            let waited = ((now - *began) * 1000.0).round().max(0.0);
            (entry["time"], entry["timings"]["wait"]) = (waited.into(), waited.into());
            if let Some(reply) =
                params.get("response").or(params.get("redirectResponse")).filter(|reply| reply["status"].is_number())
            {
                entry["response"] = response(reply);
            }
            params.get("errorText").into_iter().for_each(|error| entry["response"]["_error"] = error.clone());
        }
        let url = text(&params["request"]["url"]);
        if method == "Network.requestWillBeSent" && url.starts_with("http") {
            let request = &params["request"];
            let entry = json!({
                "startedDateTime": Timestamp::now(), "time": 0, "cache": {}, "timings": {"send": 0, "wait": 0, "receive": 0},
                "_resourceType": text(&params["type"]).to_lowercase(), "response": response(&Value::Null),
                "request": {
                    "method": request["method"], "url": clip(&url, MAX_LINE_CHARS), "httpVersion": "", "cookies": [],
                    "headers": headers(request), "queryString": [], "headersSize": -1, "bodySize": -1,
                },
            });
            self.requests.push_back((id, now, entry));
            self.requests.drain(..self.requests.len().saturating_sub(MAX_TRACED));
        }
    }

    pub(super) fn errors_since(&self, moment: Instant) -> Self {
        let console =
            self.console.iter().filter(|line| line.level == "error" && line.moment >= moment).cloned().collect();
        Self { console, requests: VecDeque::new() }
    }

    /// HAR 1.2, without bodies, cookies or headers that could sign anybody in.
    pub fn har(&self) -> Value {
        let entries = Vec::from_iter(self.requests.iter().map(|(.., entry)| entry));
        json!({"log": {"version": "1.2", "creator": {"name": "Errand", "version": env!("CARGO_PKG_VERSION")}, "entries": entries}})
    }
}

fn response(reply: &Value) -> Value {
    json!({
        "status": reply["status"].as_u64().unwrap_or_default(), "statusText": text(&reply["statusText"]),
        "httpVersion": text(&reply["protocol"]), "cookies": [], "headers": headers(reply), "redirectURL": "",
        "content": {"size": 0, "mimeType": text(&reply["mimeType"])}, "headersSize": -1, "bodySize": -1,
    })
}

fn headers(message: &Value) -> Value {
    let all = message["headers"].as_object().into_iter().flatten();
    let kept = all.filter(|(name, _)| KEPT_HEADERS.contains(&name.to_lowercase().as_str()));
    kept.map(|(name, value)| json!({"name": name, "value": clip(&text(value), 300)})).collect()
}
