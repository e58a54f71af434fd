//! A person's view of a task's browser, and their way to its actor.

use std::sync::{Arc, OnceLock};

use tokio::sync::{mpsc, oneshot};

use super::actor::person::{Call, explain};
use crate::browser::Picture;
use crate::dom::describe;
use crate::dom::pointing::{extract_for, read_for};
use crate::dom::private::learn_secrets;
use crate::dom::private::takes_secrets;
use crate::dom::scopes::groups;
use crate::dom::targets::targets_for;
use crate::page::Page;
use crate::task::{BrowserSettings, ControlView, Inspection, PersonInput, Point, ScreenView, StorageState};
use crate::vault::Masker;

/// More than a person or a client would go through.
const MAX_CONTROLS: usize = 2000;
const MAX_OPTIONS: usize = 300;

/// A handle on a task's browser from outside the engine. The browser context closes when the last clone is dropped.
#[derive(Clone)]
pub struct Remote {
    pub(super) masker: Masker,
    link: Arc<OnceLock<Link>>,
}

struct Link {
    page: Arc<dyn Page>,
    browser: BrowserSettings,
    actor: mpsc::Sender<Call>,
}

impl Remote {
    /// The engine adds the task's secrets to `masker` before it does anything else.
    pub fn new(masker: Masker) -> Self {
        Self { masker, link: Arc::default() }
    }

    /// Gives the inputs that people send, for the actor to take during a pause.
    pub(super) fn attach(&self, page: Arc<dyn Page>, browser: BrowserSettings) -> mpsc::Receiver<Call> {
        let (actor, calls) = mpsc::channel(1);
        self.link.get_or_init(|| Link { page, browser, actor });
        calls
    }

    fn link(&self) -> Result<&Link, String> {
        self.link.get().ok_or_else(|| "The task has no browser.".into())
    }

    /// A JPEG of the window, with the fields that hold secrets hidden.
    pub async fn screenshot(&self) -> Result<Vec<u8>, String> {
        self.link()?.page.screenshot(Picture::Jpeg, &self.masker).await.map_err(explain)
    }

    /// The page and its controls, masked. `work` bounds the search for their targets, in nodes gone through.
    pub async fn screen(&self, work: usize) -> Result<ScreenView, String> {
        let Link { page, browser: BrowserSettings { viewport, .. }, .. } = self.link()?;
        let snapshot = page.snapshot().await.map_err(explain)?;
        learn_secrets(&snapshot, &self.masker);
        let mask = |text: &str| self.masker.mask(text);
        let targets =
            targets_for(&snapshot, &self.masker, work / snapshot.nodes().count().max(1), viewport.height.into());
        let controls =
            snapshot.controls().zip(targets).take(MAX_CONTROLS).map(|((node, control), target)| ControlView {
                target,
                options: control
                    .field
                    .iter()
                    .flat_map(|field| &field.options)
                    .take(MAX_OPTIONS)
                    .map(|option| mask(&option.label))
                    .collect(),
                id: node.key(),
                role: control.role.to_string(),
                name: mask(&control.name),
                name_from: format!("{:?}", control.from).to_lowercase(),
                value: control.value().map(mask),
                state: node
                    .flags()
                    .into_iter()
                    .chain(takes_secrets(control).then_some("secret"))
                    .map(String::from)
                    .collect(),
                groups: groups(node).iter().map(|name| mask(name)).collect(),
                rect: control.rect(),
            });
        let mut page = describe::page_view(&snapshot, &self.masker);
        (page.url, page.title) = (mask(&page.url), mask(&page.title));
        Ok(ScreenView { page, viewport: *viewport, controls: controls.collect() })
    }

    /// The steps that would take what is at that point, masked.
    pub async fn inspect(&self, point: Point) -> Result<Inspection, String> {
        let Link { page, browser, .. } = self.link()?;
        let snapshot = page.snapshot().await.map_err(explain)?;
        learn_secrets(&snapshot, &self.masker);
        let pointed = page.point_at(&snapshot, point).await.map_err(explain)?;
        let Some((node, selector)) =
            pointed.and_then(|pointed| Some((snapshot.find(&pointed.node)?, pointed.selector)))
        else {
            return Ok(Inspection::default());
        };
        let (mut value, mut list) = (
            read_for(node, &self.masker.mask(&selector), browser, &self.masker),
            extract_for(node, browser, &self.masker),
        );
        value.iter_mut().chain(&mut list).for_each(|preview| self.masker.mask_json(&mut preview.gives));
        Ok(Inspection { value, list })
    }

    /// The cookies, and the storage of the page's origin.
    pub async fn login(&self) -> Option<StorageState> {
        let page = &self.link().ok()?.page;
        let (cookies, storage) = tokio::try_join!(page.cookies(), page.read_storage()).ok()?;
        Some(StorageState { cookies, origins: storage.into_iter().map(Into::into).collect() })
    }

    /// Gives the page a person's input, and waits for it to settle.
    pub async fn input(&self, input: PersonInput) -> Result<(), String> {
        let (reply, replied) = oneshot::channel();
        // If the task has let go of its page, the reply is dropped with the call.
        let _ = self.link()?.actor.send((input, reply)).await;
        replied.await.unwrap_or_else(|_| Err("The task has no browser.".into()))
    }
}
