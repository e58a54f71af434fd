//! Keeps a context's `Traffic` true to Chrome's events.

use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use super::context::Shared;
use super::http_auth;
use super::protocol::text;
use super::state::{Navigation, State};
use super::traffic::{ABORTED, Request, RequestKind};

/// A body of which nothing more has come for this long is taken to be whole.
const SILENCE: Duration = Duration::from_millis(300);
/// The same for one of no stated length, which a server may be writing as it works.
const STREAM_SILENCE: Duration = Duration::from_secs(3);

/// A page that opens more than these has no use for them.
const MAX_SOCKETS: usize = 500;

fn header<'a>(response: &'a Value, wanted: &str) -> Option<&'a str> {
    response["headers"].as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.as_str()
}

pub(super) fn network_event(shared: &Shared, state: &mut State, session: &str, method: &str, params: &Value) {
    let id = text(&params["requestId"]);
    if state.traces() {
        state.trace.note_network(method, params);
    }
    match method {
        "Network.requestWillBeSent" => begin(state, session, params),
        "Network.webSocketCreated" if state.sockets.len() < MAX_SOCKETS => {
            drop(state.sockets.insert(id, text(&params["url"])))
        }
        "Network.webSocketClosed" => drop(state.sockets.remove(&id)),
        "Network.webSocketFrameSent" => {
            let url = state.sockets.get(&id).cloned().unwrap_or_default();
            state.traffic.repeat(Request {
                id: id.clone(),
                session: session.into(),
                ..Request::new(RequestKind::Message, url, true)
            });
            end_when_silent(shared, id, SILENCE);
        }
        "Network.webSocketFrameReceived" => state.traffic.note_reply(&id),
        "Network.responseReceived" => {
            let response = &params["response"];
            let status = response["status"].as_u64().unwrap_or_default();
            state.traffic.answer(&id, status);
            if status == 401
                && params["type"] == "Document"
                && header(response, "www-authenticate").is_some_and(http_auth::takes_password)
                && let Some(tab) = state.framed_by(&text(&params["frameId"]))
            {
                tab.challenged = true;
            }
            // Neither has a body whose end Chrome would report.
            if status == 204 || response["mimeType"] == "text/event-stream" {
                state.traffic.end(&id);
            } else if params["type"] == "Fetch"
                && header(response, "cache-control").is_some_and(|rule| rule.contains("no-store"))
            {
                end_when_silent(shared, id, header(response, "content-length").map_or(STREAM_SILENCE, |_| SILENCE));
            }
        }
        "Network.dataReceived" => state.traffic.note_chunk(&id),
        "Network.loadingFinished" => state.traffic.end(&id),
        "Network.loadingFailed" => {
            let error = text(&params["errorText"]);
            state.traffic.fail(&id, error.clone());
            if let Some(tab) = state.tab_of_mut(session)
                && let Navigation::Fetching { request, url } = &tab.navigation
                && *request == id
            {
                // A download, a 204 and a navigation that another replaced all abort, and leave the page alone.
                tab.challenged |= error == http_auth::UNANSWERED;
                tab.failure = (error != ABORTED).then(|| (url.clone(), error));
                tab.navigation = Navigation::Idle;
            }
        }
        _ => {}
    }
}

/// Many pages look only at a reply's status, and Chrome reports no end for an unstored body that is never read.
fn end_when_silent(shared: &Shared, id: String, silence: Duration) {
    let state = shared.state.clone();
    tokio::spawn(async move {
        let mut is_open = true;
        while is_open {
            sleep(silence).await;
            state.send_modify(|state| is_open = state.traffic.keep_open_if_growing(&id, silence));
        }
    });
}

fn begin(state: &mut State, session: &str, params: &Value) {
    let (id, frame, url) = (text(&params["requestId"]), text(&params["frameId"]), text(&params["request"]["url"]));
    if let Some(status) = params["redirectResponse"]["status"].as_u64() {
        state.traffic.answer(&id, status);
    }
    let writes = !matches!(params["request"]["method"].as_str(), Some("GET" | "HEAD" | "OPTIONS"));
    let kind = match params["type"].as_str().unwrap_or_default() {
        "Document" if let Some(tab) = state.framed_by(&frame) => {
            (tab.navigation, tab.failure) = (Navigation::Fetching { request: id.clone(), url: url.clone() }, None);
            tab.challenged = false;
            RequestKind::Page
        }
        "Document" | "XHR" | "Fetch" => RequestKind::Data,
        "Script" | "Stylesheet" => RequestKind::Asset,
        "Ping" | "EventSource" => RequestKind::Beacon,
        // A picture's address can carry data.
        "Image" if url.starts_with("http") && url.contains('?') => {
            return state
                .traffic
                .repeat(Request { id: "picture".into(), ..Request::new(RequestKind::Beacon, url, false) });
        }
        _ => return,
    };
    if url.starts_with("http") {
        let mut request = Request { id, session: session.into(), frame, ..Request::new(kind, url, writes) };
        // A worker's script ends in the worker's own session.
        request.open &= params["loaderId"] != "" || kind != RequestKind::Asset;
        state.traffic.begin(request);
    }
}
