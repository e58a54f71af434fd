//! A page in Chrome.
//!
//! The scripts in `js/` only report what is drawn. Whatever takes judgement, such as which words name a field or which
//! boxes make a list, is done in `dom`, where frames and shadow roots no longer matter.

mod aim;
mod files;
#[cfg(test)]
mod fixtures;
mod gestures;
mod login;
mod look;
mod privacy;
mod scripts;
mod settle;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use scripts::{call, call_at, element, tell, world_of};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::gesture::Gesture;
use super::port::{EarlierPage, Mark, Miss, Page, Patience, Pointed, ReadBack, Spot, WebStorage};
use crate::browser::{
    BrowserError, Content, Context, Download, LoadFailure, Picture, Request, Result, Setup, Tab, Trace, http_auth,
    navigate, script, transfer,
};
use crate::dom::{DocumentId, Node, Snapshot};
use crate::task::{Cookie, Definition, HttpLogin, Point};
use crate::vault::Masker;

/// Chrome's first answer about a large page is slow, and is not worth a step's time.
const ACCESSIBILITY_DEADLINE: Duration = Duration::from_millis(500);

/// The context, which closes when this is dropped, and the selectors that each look tests.
pub struct ChromePage(Context, Mutex<Vec<String>>);

impl ChromePage {
    /// Takes a fresh context for a task.
    pub async fn new(context: Context, definition: &Definition) -> Result<Self> {
        let (settings, hosts) = (definition.browser.clone(), definition.policy.hosts.clone());
        context
            .configure(Setup { settings, hosts, preload: scripts::PRELOAD.clone(), traces: definition.options.trace })
            .await?;
        Ok(Self(context, Mutex::default()))
    }
}

#[async_trait]
impl Page for ChromePage {
    async fn snapshot(&self) -> Result<Snapshot> {
        let selectors = self.1.lock().unwrap_or_else(PoisonError::into_inner).clone();
        look::look(&self.0, &selectors).await
    }

    fn test_selectors(&self, selectors: Vec<String>) {
        *self.1.lock().unwrap_or_else(PoisonError::into_inner) = selectors;
    }

    async fn point_at(&self, snapshot: &Snapshot, point: Point) -> Result<Option<Pointed>> {
        look::point_at(&self.0, snapshot, point).await
    }

    async fn pdf(&self, masker: &Masker) -> Result<Vec<u8>> {
        privacy::pdf(&self.0, masker).await
    }

    fn trace(&self, since: Option<Instant>) -> Trace {
        self.0.trace(since)
    }

    async fn mark(&self, snapshot: &Snapshot, acted_in: Option<&DocumentId>) -> Mark {
        settle::mark(&self.0, snapshot, acted_in).await
    }

    async fn settle(&self, mark: &Mark, patience: Patience, seen: Option<&Snapshot>) -> Result<bool> {
        settle::settle(&self.0, mark, patience, seen).await
    }

    async fn await_change(&self, snapshot: &Snapshot, limit: Duration) {
        settle::await_change(&self.0, snapshot, limit).await
    }

    async fn screenshot(&self, picture: Picture, masker: &Masker) -> Result<Vec<u8>> {
        privacy::screenshot(&self.0, picture, masker).await
    }

    fn mark_secret(&self, field: Node) {
        if let Some(document) = field.document() {
            tell(&self.0, document, "markSecret", json!([field.id]));
        }
    }

    async fn read_back(&self, field: Node<'_>) -> Result<Option<ReadBack>> {
        match call_at(&self.0, field, "readBack", json!([])).await {
            Err(BrowserError::Gone | BrowserError::Dialog) => Ok(None),
            read => read,
        }
    }

    async fn selection(&self, snapshot: &Snapshot) -> Result<String> {
        let focused = snapshot.focused().and_then(|(node, _)| node.document());
        let document = focused.or(snapshot.frames.first().map(|frame| &frame.document));
        call(&self.0, document.ok_or(BrowserError::Gone)?, "selectedText", json!([])).await
    }

    async fn accessible(&self, node: Node<'_>) -> Option<(String, String)> {
        let world = world_of(&self.0, node).ok()?;
        timeout(ACCESSIBILITY_DEADLINE, script::accessible(&self.0, &world, element(node.id))).await.ok()?.ok()
    }

    async fn aim(&self, node: Node<'_>) -> Result<std::result::Result<Spot, Miss>> {
        aim::aim(&self.0, node).await
    }

    async fn blank_spot(&self) -> Result<Option<Spot>> {
        aim::blank_spot(&self.0).await
    }

    async fn input(&self, gesture: &Gesture, on: Option<Node<'_>>, spot: Spot) -> Result<bool> {
        gestures::perform(&self.0, gesture, on, spot).await
    }

    async fn share_location(&self) -> Result<()> {
        self.0.grant_geolocation().await
    }

    fn tab(&self) -> Result<Tab> {
        self.0.tab()
    }

    async fn await_tabs(&self) -> Result<Vec<Tab>> {
        self.0.await_windows().await.map(|()| self.0.tabs())
    }

    fn tabs(&self) -> Vec<Tab> {
        self.0.tabs()
    }

    fn switch_to(&self, tab: &Tab) {
        self.0.switch_to(tab)
    }

    async fn await_navigation(&self, limit: Duration) -> Result<bool> {
        navigate::await_navigation(&self.0, limit).await
    }

    async fn earlier_page(&self) -> Result<Option<EarlierPage>> {
        let page = |entry: Value| EarlierPage {
            url: entry["url"].as_str().unwrap_or_default().into(),
            was_submitted: entry["transitionType"] == "form_submit",
        };
        Ok(navigate::earlier_entry(&self.0).await?.map(page))
    }

    fn load_failure(&self) -> Option<LoadFailure> {
        navigate::load_failure(&self.0)
    }

    fn stop_loading(&self) {
        navigate::stop_loading(&self.0)
    }

    fn allow_busy(&self, time: Duration) {
        self.0.allow_busy(time)
    }

    fn interrupt_script(&self) {
        self.0.interrupt_script()
    }

    fn requests_since(&self, moment: Instant) -> Vec<Request> {
        self.0.requests_since(moment)
    }

    async fn await_requests(
        &self,
        moment: Instant,
        limit: Duration,
        chosen: &(dyn for<'r> Fn(&'r Request) -> bool + Sync),
    ) -> Result<bool> {
        self.0.await_requests(moment, limit, chosen).await
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        transfer::cookies(&self.0).await
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Vec<String> {
        transfer::set_cookies(&self.0, cookies).await
    }

    fn http_logins(&self) -> Vec<HttpLogin> {
        http_auth::logins(&self.0)
    }

    async fn add_http_login(&self, login: HttpLogin) -> Result<()> {
        http_auth::add_login(&self.0, login).await
    }

    async fn read_storage(&self) -> Result<Option<WebStorage>> {
        login::read_storage(&self.0).await
    }

    async fn write_storage(&self, origins: &[WebStorage]) -> Result<()> {
        login::write_storage(&self.0, origins).await
    }

    fn staging_folder(&self) -> std::path::PathBuf {
        transfer::staging_folder(&self.0)
    }

    async fn await_chooser(&self, limit: Duration) -> Result<bool> {
        transfer::await_chooser(&self.0, limit).await
    }

    fn catch_files(&self, snapshot: &Snapshot) -> Box<dyn Send + Sync> {
        Box::new(files::Catcher::new(&self.0, snapshot.frames.first().map(|frame| &frame.document)))
    }

    fn downloads(&self) -> Vec<Download> {
        transfer::downloads(&self.0)
    }

    async fn await_download(&self, earlier: usize, limit: Duration, ended: bool) -> Result<Option<Download>> {
        transfer::await_download(&self.0, earlier, limit, ended).await
    }

    async fn read_download(&self, download: &Download, masker: &Masker) -> Result<Box<dyn Content>> {
        transfer::read_download(&self.0, download, masker).await
    }
}
