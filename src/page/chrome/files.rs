//! Gives files to a page, and catches those that it shows or prints.

use serde_json::json;

use super::scripts::{call, call_at, element, tell, world_of};
use crate::browser::{BrowserError, Context, Result, Tab, input, transfer};
use crate::dom::{DocumentId, Node};
use crate::task::Point;

/// While this lives, what the page shows or prints is a download. The tabs that opened meanwhile close with it.
pub struct Catcher {
    browser: Context,
    document: Option<DocumentId>,
    tabs: Vec<Tab>,
}

impl Catcher {
    pub fn new(browser: &Context, document: Option<&DocumentId>) -> Self {
        let catcher = Self { browser: browser.clone(), document: document.cloned(), tabs: browser.tabs() };
        catcher.set(true);
        catcher
    }

    fn set(&self, on: bool) {
        transfer::catch_files(&self.browser, on);
        self.document.iter().for_each(|document| tell(&self.browser, document, "catchFiles", json!([on])));
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        self.set(false);
        let Ok(current) = self.browser.tab() else { return };
        let is_new = |tab: &&Tab| tab.id != current.id && self.tabs.iter().all(|old| old.id != tab.id);
        self.browser.tabs().iter().filter(is_new).for_each(|tab| self.browser.close_tab(tab));
    }
}

/// Gives them to the node if it is a file input, else to the chooser that a press opened.
/// Gives false if there are several, and that takes only one.
pub async fn upload(browser: &Context, node: Option<Node<'_>>, paths: &[String]) -> Result<bool> {
    let Some(input) = node.filter(|node| node.control().is_some_and(|control| control.kind() == "file")) else {
        return transfer::answer_chooser(browser, paths).await;
    };
    if paths.len() > 1 && !call_at::<bool>(browser, input, "takesSeveralFiles", json!([])).await? {
        return Ok(false);
    }
    transfer::attach_files(browser, &world_of(browser, input)?, element(input.id), paths).await.map(|()| true)
}

/// Gives false if the page does not take files there.
pub async fn drop_files(browser: &Context, zone: Node<'_>, at: Point, paths: &[String]) -> Result<bool> {
    let document = zone.document().ok_or(BrowserError::Gone)?;
    call::<()>(browser, document, "expectDrop", json!([])).await?;
    input::carry_files(browser, at, paths).await?;
    let is_taken = call(browser, document, "takesDrop", json!([])).await?;
    input::release_files(browser, at, paths, is_taken).await.map(|()| is_taken)
}
