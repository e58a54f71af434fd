//! One task's share of Chrome: a browser context behind its own guarded proxy, and the tabs in it.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{self, BrowserContextId};
use chromiumoxide_cdp::cdp::browser_protocol::{page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use chromiumoxide_types::Command;
use data_encoding::BASE64;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use tokio::sync::watch;
use tokio::time::Instant;

use super::launch::Link;
use super::protocol::{DEADLINE, Protocol, ROOT, Reply};
use super::setup::interception;
use super::state::{Download, State, Tab};
use super::trace::Trace;
use super::{BrowserError, Request, Result, Setup};
use crate::egress::{Guard, Proxy};
use crate::task::{Rect, Viewport};

/// The context closes when the last clone is dropped.
#[derive(Clone)]
pub struct Context(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub id: BrowserContextId,
    pub state: watch::Sender<State>,
    pub proxy: Proxy,
    /// Uploads on their way in, and downloads on their way out.
    pub files: TempDir,
    pub link: Arc<Link>,
}

impl Shared {
    pub fn protocol(&self) -> &Protocol {
        &self.link.protocol
    }

    /// Removes a download's file.
    pub fn discard(&self, download: &mut Download) {
        if std::mem::take(&mut download.bytes) > 0 {
            let _ = std::fs::remove_file(self.files.path().join(&download.guid));
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let state = self.state.borrow();
        for session in state.sessions.keys().chain(&state.workers) {
            self.protocol().end_session(session, BrowserError::Gone);
        }
        self.protocol().send(ROOT, target::DisposeBrowserContextParams::new(self.id.clone()));
    }
}

pub(super) fn refused(fault: impl ToString) -> BrowserError {
    BrowserError::Refused(fault.to_string())
}

/// A picture of the window.
pub enum Picture {
    Jpeg,
    /// The whole document, as PNG.
    Whole,
    /// This part of the document, at this many image pixels to a device pixel.
    Png {
        clip: Rect,
        scale: f64,
    },
}

impl Context {
    pub(super) async fn open(link: Arc<Link>, guard: Guard) -> Result<Self> {
        let proxy = Proxy::start(&guard).await.map_err(refused)?;
        let files = tempfile::tempdir_in(link.folder()).map_err(refused)?;
        let create = target::CreateBrowserContextParams::builder()
            .dispose_on_detach(true)
            .proxy_server(format!("http://{}", proxy.address()))
            // Without this, loopback traffic would go around the proxy.
            .proxy_bypass_list("<-loopback>");
        let id = link.protocol.call(ROOT, create.build()).await?.browser_context_id;
        let downloads = browser::SetDownloadBehaviorParams {
            behavior: browser::SetDownloadBehaviorBehavior::AllowAndName,
            browser_context_id: Some(id.clone()),
            download_path: Some(files.path().display().to_string()),
            events_enabled: Some(true),
        };
        let context = Self(Arc::new(Shared { id, state: watch::Sender::default(), proxy, files, link }));
        context.protocol().listen(Arc::downgrade(&context.0) as _);
        context.protocol().call(ROOT, downloads).await?;
        context.open_tab().await?;
        Ok(context)
    }

    pub(super) async fn open_tab(&self) -> Result<()> {
        let Viewport { width, height, .. } = Viewport::default();
        let tab = target::CreateTargetParams::builder().url("about:blank").browser_context_id(self.0.id.clone());
        let tab = tab.new_window(true).width(width).height(height).build().map_err(refused)?;
        self.protocol().call(ROOT, tab).await?;
        self.until(DEADLINE, |state| state.tab().is_some()).await?.then_some(()).ok_or(BrowserError::Unresponsive)
    }

    /// Makes this a task's own. Call it once, before the first navigation.
    pub async fn configure(&self, setup: Setup) -> Result<()> {
        if let Some(proxy) = &setup.settings.proxy {
            self.0.proxy.chain(proxy.clone());
        }
        let session = self.tab()?.session;
        let mut replies = setup.apply(self.protocol(), &session, true);
        self.0.state.send_modify(|state| state.setup = Some(Arc::new(setup)));
        replies.extend(interception(&self.state(), true).map(|enable| self.protocol().send(&session, enable)));
        futures_util::future::try_join_all(replies.into_iter().map(Reply::done)).await.map(drop)
    }

    pub(super) fn protocol(&self) -> &Protocol {
        self.0.protocol()
    }

    pub(super) fn state(&self) -> watch::Ref<'_, State> {
        self.0.state.borrow()
    }

    /// Waits for `holds`, and says whether it came in time.
    pub(super) async fn until(&self, limit: Duration, holds: impl Fn(&State) -> bool) -> Result<bool> {
        let mut changes = self.0.state.subscribe();
        let waited = tokio::time::timeout(limit, changes.wait_for(|state| state.disconnected || holds(state))).await;
        match waited {
            Ok(Ok(state)) if !state.disconnected => Ok(true),
            Ok(_) => Err(BrowserError::Lost),
            Err(_) => Ok(false),
        }
    }

    /// Sends a command that the page's own thread must answer, which it cannot while a dialog is open.
    pub(super) fn ask<C: Command, T: DeserializeOwned>(
        &self,
        session: &str,
        command: C,
    ) -> impl Future<Output = Result<T>> + use<C, T> {
        let (reply, context, session) = (self.protocol().send(session, command), self.clone(), session.to_owned());
        let limit = self
            .state()
            .busy_until
            .map_or(DEADLINE, |until| DEADLINE.max(until.saturating_duration_since(Instant::now())));
        async move {
            let held =
                |state: &State| state.tab_of(&session).is_some_and(|tab| tab.dialog.is_some() || tab.crash.is_some());
            let answered = tokio::select! {
                biased;
                answered = reply.read_within(limit) => answered,
                stopped = context.until(limit * 2, held) => stopped.and(Err(BrowserError::Dialog)),
            };
            match (answered, context.state().tab_of(&session)) {
                (Err(_), Some(Tab { crash: Some(crash), .. })) => Err(crash.clone()),
                // Chrome holds a tab's commands back while it waits for the next document.
                (Err(BrowserError::Unresponsive), Some(tab)) if tab.is_navigating() => Err(BrowserError::Gone),
                (answered, _) => answered,
            }
        }
    }

    /// The tab that the task is on.
    pub fn tab(&self) -> Result<Tab> {
        let state = self.state();
        match state.tab() {
            _ if state.disconnected => Err(BrowserError::Lost),
            Some(Tab { crash: Some(crash), .. }) => Err(crash.clone()),
            Some(tab) => Ok(tab.clone()),
            None => Err(refused("the page closed its last tab")),
        }
    }

    pub fn tabs(&self) -> Vec<Tab> {
        self.state().tabs.clone()
    }

    pub fn switch_to(&self, tab: &Tab) {
        self.0.state.send_modify(|state| {
            if state.tabs.iter().any(|open| open.id == tab.id) {
                state.current.clone_from(&tab.id);
            }
        });
        self.protocol().send(&tab.session, page::BringToFrontParams {});
    }

    pub fn close_tab(&self, tab: &Tab) {
        self.protocol().send(ROOT, target::CloseTargetParams::new(tab.id.clone()));
        self.0.state.send_modify(|state| state.detach(&tab.session));
        self.protocol().end_session(&tab.session, BrowserError::Gone);
    }

    /// Waits until every window that a page has asked for exists and knows where it is going.
    pub async fn await_windows(&self) -> Result<()> {
        let arrived = |state: &State| {
            state.windows_due.is_empty() && state.tabs.iter().all(|tab| tab.id == state.current || !tab.is_undirected())
        };
        self.until(Duration::from_secs(2), arrived).await?;
        self.0.state.send_if_modified(|state| !std::mem::take(&mut state.windows_due).is_empty());
        Ok(())
    }

    pub fn requests_since(&self, moment: Instant) -> Vec<Request> {
        self.state().traffic.since(moment).cloned().collect()
    }

    /// Waits until none of the chosen requests that began since `moment` is open, and says whether that came.
    pub async fn await_requests(
        &self,
        moment: Instant,
        limit: Duration,
        chosen: impl Fn(&Request) -> bool,
    ) -> Result<bool> {
        let held = |state: &State| state.tab().is_none_or(|tab| tab.dialog.is_some() || tab.crash.is_some());
        self.until(limit, |state| {
            held(state) || !state.traffic.since(moment).any(|request| request.open && chosen(request))
        })
        .await
    }

    pub fn reply_time(&self) -> Option<Duration> {
        self.state().traffic.reply_time()
    }

    /// Nothing that a page sends leaves before then. This replaces any earlier hold.
    pub fn hold_requests(&self, until: Instant) {
        self.0.proxy.hold_until(until);
        self.0.state.send_modify(|state| state.traffic.held_until = Some(until));
    }

    /// Lets pages of this context, and of no other, read the task's position.
    pub async fn grant_geolocation(&self) -> Result<()> {
        let permission = browser::PermissionDescriptor::new("geolocation");
        let grant = browser::SetPermissionParams::new(permission, browser::PermissionSetting::Granted);
        self.protocol()
            .send(ROOT, browser::SetPermissionParams { browser_context_id: Some(self.0.id.clone()), ..grant })
            .done()
            .await
    }

    /// For this long from now, a page that does not answer is waited for.
    pub fn allow_busy(&self, time: Duration) {
        self.0.state.send_if_modified(|state| {
            state.busy_until = Some(Instant::now() + time);
            false
        });
    }

    /// Stops a script that will not end, so that the page can be seen a last time.
    pub fn interrupt_script(&self) {
        if let Ok(tab) = self.tab() {
            self.protocol().send(&tab.session, runtime::TerminateExecutionParams {});
        }
    }

    /// All that is kept, or only the errors since a moment.
    pub fn trace(&self, since: Option<Instant>) -> Trace {
        let trace = &self.state().trace;
        since.map_or_else(|| trace.clone(), |moment| trace.errors_since(moment))
    }

    pub async fn screenshot(&self, picture: Picture) -> Result<Vec<u8>> {
        let capture = page::CaptureScreenshotParams::builder().optimize_for_speed(true);
        let capture = match picture {
            Picture::Jpeg => capture.format(page::CaptureScreenshotFormat::Jpeg).quality(70),
            Picture::Whole => {
                /// Chrome draws no more, so a larger page is scaled down.
                const MAX_PIXELS: f64 = 16_000.0;
                let metrics: page::GetLayoutMetricsReturns =
                    self.ask(&self.tab()?.session, page::GetLayoutMetricsParams {}).await?;
                let (width, height) = (metrics.css_content_size.width, metrics.css_content_size.height);
                let density = self.state().setup.as_ref().map_or(1.0, |setup| setup.settings.viewport.scale);
                let scale = (MAX_PIXELS / density / width.max(height)).min(1.0);
                capture.clip(page::Viewport { x: 0.0, y: 0.0, width, height, scale }).capture_beyond_viewport(true)
            }
            Picture::Png { clip: Rect { x, y, width, height }, scale } => {
                capture.clip(page::Viewport { x, y, width, height, scale })
            }
        };
        let taken: page::CaptureScreenshotReturns = self.ask(&self.tab()?.session, capture.build()).await?;
        BASE64.decode(taken.data.as_ref()).map_err(refused)
    }
}
