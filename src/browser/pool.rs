//! A worker's Chrome, replaced when it dies or ages.

use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use chromiumoxide_cdp::cdp::browser_protocol::{browser, target};
use serde_json::value::RawValue;
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::context::Context;
use super::events::{Attached, auto_attach};
use super::launch::Link;
use super::protocol::{Listener, Protocol, ROOT};
use super::{BrowserConfig, BrowserError, Result, watchdog};
use crate::egress::Guard;

/// A new context starts a process, which would slow the first navigation of the task that took the last one.
const HEAD_START: Duration = Duration::from_millis(30);

#[derive(Clone)]
pub struct Browsers {
    config: Arc<BrowserConfig>,
    guard: Guard,
    serving: Arc<Mutex<Option<Serving>>>,
}

/// The Chrome that gets new tasks. One that has aged lives on until its last context is dropped.
struct Serving {
    link: Arc<Link>,
    version: String,
    tasks: u32,
    spare: Spare,
    _strays: Arc<Strays>,
}

/// A context that is made ahead, so that a task starts by navigating.
struct Spare {
    made: JoinHandle<Result<Context>>,
    wanted: oneshot::Sender<()>,
}

impl Spare {
    async fn take(self) -> Result<Context> {
        drop(self.wanted);
        self.made.await.map_err(|_| BrowserError::Lost)?
    }
}

impl Browsers {
    /// Launches Chrome. The error says what to install or set.
    pub async fn start(config: BrowserConfig, guard: Guard) -> anyhow::Result<Self> {
        let browsers = Self { config: Arc::new(config), guard, serving: Arc::default() };
        browsers.version().await?;
        Ok(browsers)
    }

    /// Chrome's version, launching it again first if it has died.
    pub async fn version(&self) -> anyhow::Result<String> {
        Ok(self.ready(&mut *self.serving.lock().await).await?.version.clone())
    }

    /// A browser context that shares nothing with any other, with one blank tab.
    pub async fn context(&self) -> Result<Context> {
        let (link, spare) = {
            let mut slot = self.serving.lock().await;
            let serving = self.ready(&mut slot).await.map_err(|fault| BrowserError::Refused(format!("{fault:#}")))?;
            serving.tasks += 1;
            (serving.link.clone(), std::mem::replace(&mut serving.spare, self.prepare(&serving.link)))
        };
        let context = spare.take().await;
        // Its other tasks may be well, so it is not ended, but it gets no more.
        if context.is_err() {
            self.serving.lock().await.take_if(|serving| Arc::ptr_eq(&serving.link, &link));
        }
        context
    }

    /// Ends Chrome and removes its files.
    pub async fn stop(&self) {
        if let Some(serving) = self.serving.lock().await.take() {
            serving.link.kill();
            let _ = serving.spare.take().await;
        }
    }

    async fn ready<'a>(&self, slot: &'a mut Option<Serving>) -> anyhow::Result<&'a mut Serving> {
        let fit = |Serving { link, tasks, .. }: &Serving| {
            !link.protocol.is_closed() && *tasks < self.config.recycle_after && link.folder().exists()
        };
        let serving = match slot.take().filter(fit) {
            Some(serving) => serving,
            None => self.launch().await?,
        };
        Ok(slot.insert(serving))
    }

    async fn launch(&self) -> anyhow::Result<Serving> {
        let link = Arc::new(Link::open(&self.config).await?);
        let strays = Arc::new(Strays(link.protocol.clone()));
        link.protocol.listen(Arc::downgrade(&strays) as _);
        let greet = async {
            link.protocol.call(ROOT, auto_attach(&["page"])).await?;
            link.protocol.call(ROOT, browser::GetVersionParams {}).await
        };
        let version = match greet.await {
            Ok(version) => version,
            Err(fault) => bail!("Chrome did not start: {fault}\n{}", link.startup_errors().await),
        };
        tokio::spawn(watchdog::watch(Arc::downgrade(&link)));
        tracing::debug!(version = version.product, "Chrome is ready");
        Ok(Serving { spare: self.prepare(&link), link, version: version.product, tasks: 0, _strays: strays })
    }

    fn prepare(&self, link: &Arc<Link>) -> Spare {
        let ((wanted, is_wanted), opening) = (oneshot::channel(), Context::open(link.clone(), self.guard.clone()));
        let made = tokio::spawn(async move {
            let _ = timeout(HEAD_START, is_wanted).await;
            opening.await
        });
        Spare { made, wanted }
    }
}

/// Lets go of pages that belong to no task, such as a person's own tabs in an attached Chrome.
struct Strays(Arc<Protocol>);

impl Listener for Strays {
    fn event(self: Arc<Self>, _: &str, method: &str, params: &RawValue) {
        if method == "Target.attachedToTarget"
            && let Ok(Attached { session_id, .. }) = serde_json::from_str(params.get())
            && !self.0.is_routed(&session_id)
        {
            self.0.send(ROOT, target::DetachFromTargetParams::builder().session_id(session_id).build());
        }
    }

    fn disconnected(&self) {}
}
