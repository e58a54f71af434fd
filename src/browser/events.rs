//! Keeps a context's `State` true to Chrome's events, and sets up each tab and frame as it appears.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, emulation, fetch, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::context::Shared;
use super::protocol::{Listener, ROOT, text};
use super::setup::interception;
use super::shown;
use super::state::*;
use super::{BrowserError, http_auth};
use crate::dom::{Dialog, DialogKind};
use crate::task::MAX_FILE_BYTES;

/// The name of the isolated world in which sight runs.
pub const OWN_WORLD: &str = "errand";

const MAX_TABS: usize = 12;
const MAX_DOWNLOADS: usize = 20_000;
/// Those that no step has read.
const MAX_WAITING_DOWNLOADS: usize = 100;
const MAX_NEW_FRAMES: usize = 100;
const MAX_TITLE_CHARS: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attached {
    pub session_id: String,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
    browser_context_id: Option<String>,
    opener_id: Option<String>,
}

/// Holds each new target of these kinds before its first script, so that nothing it does is missed.
pub fn auto_attach(kinds: &[&str]) -> target::SetAutoAttachParams {
    let entries = kinds.iter().map(|kind| target::FilterEntry::builder().r#type(*kind).build());
    let filter = target::TargetFilter::new(entries.collect::<Vec<_>>());
    target::SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(filter),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

/// Bodies are never read, so Chrome need not keep them.
fn hear_requests() -> network::EnableParams {
    network::EnableParams::builder().max_total_buffer_size(0).max_resource_buffer_size(0).max_post_data_size(1).build()
}

impl Listener for Shared {
    fn event(self: Arc<Self>, session: &str, method: &str, params: &RawValue) {
        let handle = match method.split_once('.') {
            Some(("Target", "attachedToTarget")) => return attached(self, session, params),
            Some(("Target" | "Inspector", _)) => session_event,
            Some(("Page", _)) => page_event,
            Some((
                "Network",
                "requestWillBeSent"
                | "responseReceived"
                | "dataReceived"
                | "loadingFinished"
                | "loadingFailed"
                | "webSocketCreated"
                | "webSocketClosed"
                | "webSocketFrameSent"
                | "webSocketFrameReceived",
            )) => super::network::network_event,
            Some(("Runtime", name)) if name.starts_with("executionContext") => world_event,
            Some(("Runtime", "exceptionThrown")) => console_event,
            // A chatty page's other lines are not worth parsing.
            Some(("Runtime", "consoleAPICalled"))
                if params.get().contains(r#""type":"error""#) || self.state.borrow().traces() =>
            {
                console_event
            }
            Some(("Browser" | "Fetch" | "Input", _) | ("Runtime", "bindingCalled")) => transfer_event,
            _ => return,
        };
        // Events are read loosely: the typed ones reject any value that a newer Chrome adds to an enum.
        if let Ok(params) = serde_json::from_str::<Value>(params.get()) {
            self.state.send_modify(|state| handle(&self, state, session, method, &params));
        }
    }

    fn disconnected(&self) {
        self.state.send_modify(|state| state.disconnected = true);
    }
}

fn attached(shared: Arc<Shared>, parent: &str, params: &RawValue) {
    let Ok(Attached { session_id: session, target_info: info }) = serde_json::from_str(params.get()) else {
        return;
    };
    let is_tab = parent == ROOT;
    if is_tab && info.browser_context_id.as_ref() != Some(shared.id.inner()) {
        return;
    }
    let protocol = shared.protocol();
    if !is_tab && info.r#type != "iframe" {
        // What a worker sends is the page's doing too.
        protocol.route(&session, Arc::downgrade(&shared) as _);
        protocol.send(&session, hear_requests());
        protocol.send(&session, runtime::RunIfWaitingForDebuggerParams {});
        return shared.state.send_modify(|state| _ = state.workers.insert(session));
    }
    protocol.route(&session, Arc::downgrade(&shared) as _);
    shared.state.send_modify(|state| {
        let tab = state.tab_of(parent).map_or(&info.target_id, |tab| &tab.id).clone();
        state.sessions.insert(session.clone(), (tab, info.target_id.clone()));
        protocol.send(&session, page::EnableParams::default());
        protocol.send(&session, runtime::EnableParams {});
        protocol.send(&session, hear_requests());
        protocol.send(&session, page::SetInterceptFileChooserDialogParams::new(true));
        protocol.send(&session, emulation::SetFocusEmulationEnabledParams::new(true));
        protocol.send(&session, auto_attach(&["iframe", "worker", "worklet"]));
        if let Some(setup) = &state.setup {
            setup.apply(protocol, &session, is_tab);
        }
        if let Some(enable) = interception(state, is_tab) {
            protocol.send(&session, enable);
        }
        protocol.send(&session, runtime::RunIfWaitingForDebuggerParams {});
        if !is_tab {
            return;
        }
        let navigation = state.windows_due.pop().map_or(Navigation::Idle, Navigation::Asked);
        if state.tabs.len() >= MAX_TABS {
            protocol.send(ROOT, target::CloseTargetParams::new(info.target_id));
            return;
        }
        if state.tab().is_none() {
            state.current.clone_from(&info.target_id);
        }
        state.tabs.push(Tab { id: info.target_id, session, opener: info.opener_id, navigation, ..Tab::default() });
    });
}

fn session_event(shared: &Shared, state: &mut State, session: &str, method: &str, params: &Value) {
    match method {
        "Target.detachedFromTarget" => {
            let detached = text(&params["sessionId"]);
            if state.sessions.contains_key(&detached) || state.workers.contains(&detached) {
                shared.protocol().end_session(&detached, BrowserError::Gone);
                state.detach(&detached);
            }
        }
        "Inspector.targetCrashed" => match state.tabs.iter_mut().find(|tab| tab.session == session) {
            Some(tab) => {
                shared.protocol().end_session(session, tab.crash.insert(shared.link.crash()).clone());
            }
            None => {
                shared.protocol().end_session(session, BrowserError::Gone);
                state.detach(session);
            }
        },
        _ => {}
    }
}

fn page_event(shared: &Shared, state: &mut State, session: &str, method: &str, params: &Value) {
    let frame = text(params.get("frameId").unwrap_or(&params["frame"]["id"]));
    match method {
        "Page.windowOpen" if state.windows_due.len() < MAX_TABS => state.windows_due.push(Instant::now()),
        "Page.fileChooserOpened" => {
            let (node, takes_several) = (params["backendNodeId"].as_i64(), params["mode"] == "selectMultiple");
            state.chooser = node.map(|node| Chooser { session: session.into(), node, takes_several });
        }
        "Page.frameAttached" => {
            state.new_frames.push_front(frame.clone());
            state.new_frames.truncate(MAX_NEW_FRAMES);
        }
        "Page.loadEventFired" => {
            // The tab's first, blank page loads too.
            let tab = state.tab_of(session).filter(|tab| tab.url.starts_with("http")).map(|tab| tab.id.clone());
            state.printer.iter_mut().for_each(|printer| printer.has_loaded |= Some(&printer.tab) == tab.as_ref());
        }
        "Page.javascriptDialogOpening" => match DialogKind::deserialize(&params["type"]) {
            // The task has already decided to leave.
            Ok(DialogKind::BeforeUnload) | Err(_) => {
                shared.protocol().send(session, page::HandleJavaScriptDialogParams::new(true));
            }
            Ok(kind) => {
                if let Some(tab) = state.tab_of_mut(session) {
                    let (message, url) = (text(&params["message"]), text(&params["url"]));
                    tab.dialog = Some(Dialog { kind, message, text: text(&params["defaultPrompt"]), url });
                }
            }
        },
        "Page.javascriptDialogClosed" => state.tab_of_mut(session).into_iter().for_each(|tab| tab.dialog = None),
        "Page.frameNavigated" | "Page.frameDetached" => state.traffic.abandon(|request| request.frame == frame),
        _ => {}
    }
    if method == "Page.frameNavigated" && state.catches_files {
        shown::save_if_made(shared.protocol(), state, session, &params["frame"]);
    }
    let Some(tab) = state.framed_by(&frame) else { return };
    let asked = matches!(tab.navigation, Navigation::Asked(_));
    match method {
        "Page.frameRequestedNavigation"
            if params["disposition"] == "currentTab"
                && text(&params["url"]).starts_with("http")
                && tab.navigation == Navigation::Idle =>
        {
            tab.navigation = Navigation::Asked(Instant::now());
        }
        "Page.frameNavigated" => {
            let frame = &params["frame"];
            match frame["unreachableUrl"].as_str() {
                Some(url) => {
                    tab.url = url.into();
                    tab.failure.get_or_insert_with(|| (url.into(), "net::ERR_FAILED".into()));
                }
                None => (tab.url, tab.failure) = (text(&frame["url"]) + &text(&frame["urlFragment"]), None),
            }
            tab.documents += 1;
            tab.navigation = Navigation::Idle;
        }
        "Page.navigatedWithinDocument" => {
            tab.url = text(&params["url"]);
            if asked {
                tab.navigation = Navigation::Idle;
            }
        }
        _ => {}
    }
}

fn console_event(_: &Shared, state: &mut State, _: &str, _: &str, params: &Value) {
    let keeps_all = state.traces();
    state.trace.note_console(params, keeps_all);
}

fn world_event(_: &Shared, state: &mut State, session: &str, method: &str, params: &Value) {
    if method == "Runtime.executionContextCreated" {
        let made = &params["context"];
        let context = made["id"].as_i64().map(|id| ScriptContext { id, unique: text(&made["uniqueId"]) });
        let worlds = state.worlds.entry((session.to_owned(), text(&made["auxData"]["frameId"]))).or_default();
        if made["auxData"]["isDefault"] == true {
            *worlds = Worlds { page: context, ..Worlds::default() };
        } else if made["name"] == OWN_WORLD {
            worlds.own = context;
        }
        return;
    }
    let ended = params["executionContextUniqueId"].as_str();
    state.worlds.retain(|(owner, _), worlds| {
        let holds = |unique| [&worlds.page, &worlds.own].into_iter().flatten().any(|world| world.unique == unique);
        owner != session || ended.is_some_and(|unique| !holds(unique))
    });
}

fn transfer_event(shared: &Shared, state: &mut State, session: &str, method: &str, params: &Value) {
    let guid = text(&params["guid"]);
    let cancel = || {
        let cancel = browser::CancelDownloadParams { guid: guid.clone(), browser_context_id: Some(shared.id.clone()) };
        shared.protocol().send(ROOT, cancel);
    };
    match method {
        "Input.dragIntercepted" => state.drag = Some(params["data"].clone()),
        "Browser.downloadWillBegin" => {
            let frame = text(&params["frameId"]);
            let mut inner_frames = state.worlds.keys().map(|(_, frame)| frame).chain(&state.new_frames);
            if !inner_frames.any(|known| *known == frame) && state.framed_by(&frame).is_none() {
                return;
            }
            let is_waiting =
                |download: &&Download| download.bytes > 0 || download.progress == DownloadProgress::Running;
            if state.downloads.iter().filter(is_waiting).count() >= MAX_WAITING_DOWNLOADS
                || state.downloads.len() >= MAX_DOWNLOADS
            {
                return cancel();
            }
            let name = text(&params["suggestedFilename"]);
            state.downloads.push(Download {
                guid,
                name,
                bytes: 0,
                progress: DownloadProgress::Running,
                is_printout: false,
            });
        }
        "Runtime.bindingCalled" if state.catches_files && state.printout.is_none() => {
            keep_printout(state, session, params["payload"].as_str().unwrap_or_default());
        }
        "Browser.downloadProgress" => {
            let others: u64 = state.downloads.iter().filter(|other| other.guid != guid).map(|other| other.bytes).sum();
            let Some(download) = state.downloads.iter_mut().find(|download| download.guid == guid) else { return };
            let size = |key: &str| params[key].as_f64().unwrap_or_default() as u64;
            // The disk is every task's, so what one has not read yet is capped in all, and lower if no step asked for it.
            let limit = if state.catches_files { shared.link.config.max_file_bytes } else { MAX_FILE_BYTES as u64 };
            download.bytes = size("totalBytes").max(size("receivedBytes"));
            download.progress = match params["state"].as_str() {
                _ if others + download.bytes > limit || matches!(download.progress, DownloadProgress::TooLarge(_)) => {
                    cancel();
                    shared.discard(download);
                    DownloadProgress::TooLarge(limit)
                }
                Some("completed") => DownloadProgress::Complete,
                Some("canceled") => {
                    shared.discard(download);
                    DownloadProgress::Failed
                }
                _ => DownloadProgress::Running,
            };
        }
        "Fetch.authRequired" => http_auth::answer(shared.protocol(), state, session, params),
        "Fetch.requestPaused" => {
            let (id, url) = (text(&params["requestId"]), text(&params["request"]["url"]));
            // Frames may come from anywhere: a shop's card form is another site's.
            let is_tab = state.framed_by(&text(&params["frameId"])).is_some();
            if params.get("responseStatusCode").or(params.get("responseErrorReason")).is_some() {
                shown::pass_response(shared.protocol(), session, params, is_tab);
            } else if let Some(printer) = state.printer.as_ref().filter(|printer| params["frameId"] == printer.tab) {
                shown::serve_copy(shared.protocol(), session, id, &printer.html);
            } else if state.serving_blanks {
                let page = fetch::FulfillRequestParams {
                    response_headers: Some(vec![fetch::HeaderEntry::new("Content-Type", "text/html")]),
                    body: Some(data_encoding::BASE64.encode(b"<link rel=icon href=data:,>").into()),
                    ..fetch::FulfillRequestParams::new(id, 200)
                };
                shared.protocol().send(session, page);
            } else if is_tab && state.setup.as_ref().is_some_and(|setup| !setup.allows(&url)) {
                shared
                    .protocol()
                    .send(session, fetch::FailRequestParams::new(id, network::ErrorReason::BlockedByClient));
            } else {
                shared.protocol().send(session, fetch::ContinueRequestParams::new(id));
            }
        }
        _ => {}
    }
}

fn keep_printout(state: &mut State, session: &str, payload: &str) {
    // A window that a script wrote has no address of its own.
    let tab = state.tab_of(session).into_iter().chain(state.tab()).find(|tab| tab.url.starts_with("http"));
    let Some((tab, (title, html))) = tab.zip(payload.split_once('\n')) else { return };
    let title: String =
        title.replace(['/', '\\'], "-").chars().filter(|letter| !letter.is_control()).take(MAX_TITLE_CHARS).collect();
    let name = format!("{}.pdf", if title.is_empty() { "print" } else { &title });
    state.printout = Some(Printout { url: tab.url.clone(), html: html.into() });
    state.downloads.push(Download {
        guid: String::new(),
        bytes: 0,
        name,
        progress: DownloadProgress::Complete,
        is_printout: true,
    });
}
