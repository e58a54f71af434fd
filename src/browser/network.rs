//! Keeps a context's `Traffic` true to Chrome's events.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::context::Shared;
use super::events::text;
use super::state::{Navigation, State};
use super::traffic::{ABORTED, Request, Traffic};

/// A body of which nothing more has come for this long is taken to be whole.
const SILENCE: Duration = Duration::from_millis(300);
/// The same for one of no stated length, which a server may be writing as it works.
const STREAM_SILENCE: Duration = Duration::from_secs(3);

fn header<'a>(response: &'a Value, wanted: &str) -> Option<&'a str> {
    response["headers"].as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.as_str()
}

impl Shared {
    pub(super) fn network_event(&self, state: &mut State, session: &str, method: &str, params: &Value) {
        let id = text(&params["requestId"]);
        match method {
            "Network.requestWillBeSent" if Traffic::matters(&text(&params["type"])) => {
                let (frame, request) = (text(&params["frameId"]), &params["request"]);
                let url = text(&request["url"]);
                if let Some(status) = params["redirectResponse"]["status"].as_u64() {
                    state.traffic.answer(&id, status);
                }
                if params["type"] == "Document"
                    && let Some(tab) = state.framed_by(&frame)
                {
                    tab.navigation = Navigation::Fetching { request: id.clone(), url: url.clone() };
                    tab.failure = None;
                }
                // A worker's script ends in the worker's own session, which we do not hear.
                let open = params["type"] != "Ping" && params["loaderId"] != "";
                let writes = !matches!(request["method"].as_str(), Some("GET" | "HEAD" | "OPTIONS"));
                let loads_page = params["type"] == "Document" && state.framed_by(&frame).is_some();
                let (session, began) = (session.to_owned(), Instant::now());
                if url.starts_with("http") {
                    state.traffic.begin(Request {
                        id,
                        session,
                        frame,
                        url,
                        writes,
                        loads_page,
                        began,
                        open,
                        status: None,
                        has_new_chunk: false,
                        error: None,
                    });
                }
            }
            "Network.responseReceived" => {
                let response = &params["response"];
                let status = response["status"].as_u64().unwrap_or_default();
                state.traffic.answer(&id, status);
                // Neither has a body whose end Chrome would report.
                if status == 204 || response["mimeType"] == "text/event-stream" {
                    state.traffic.end(&id);
                } else if params["type"] == "Fetch"
                    && header(response, "cache-control").is_some_and(|rule| rule.contains("no-store"))
                {
                    self.end_when_silent(id, header(response, "content-length").map_or(STREAM_SILENCE, |_| SILENCE));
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
                    tab.failure = (error != ABORTED).then(|| (url.clone(), error));
                    tab.navigation = Navigation::Idle;
                }
            }
            _ => {}
        }
    }

    /// Many pages look only at a reply's status, and Chrome reports no end for an unstored body that is never read.
    fn end_when_silent(&self, id: String, silence: Duration) {
        let state = self.state.clone();
        tokio::spawn(async move {
            let mut is_open = true;
            while is_open {
                sleep(silence).await;
                state.send_modify(|state| is_open = state.traffic.keep_open_if_growing(&id));
            }
        });
    }
}
