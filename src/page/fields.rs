//! What can be asked of one node, besides where to press it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{Sight, element};
use crate::browser::{BrowserError, Result};
use crate::dom::{Node, Snapshot};

const ACCESSIBILITY_DEADLINE: Duration = Duration::from_millis(500);

#[derive(Debug, Deserialize)]
pub struct ReadBack {
    /// Whole, and in the clear even for a password.
    pub value: String,
    /// What the field itself says is wrong with that.
    pub complaint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScrollTo {
    Top,
    Bottom,
    /// By nearly a window.
    Down,
    /// To the bottom, or if that is far only until the node is at the top: a long list may draw only what is in view.
    Past,
}

impl Sight {
    /// Focuses a control and selects what it holds. Says whether it has the focus.
    pub async fn focus(&self, node: Node<'_>) -> Result<bool> {
        self.call_at(node, "focusField", json!([])).await
    }

    /// Takes the focus from a text box, whose panel may lie over `node`, unless `node` is in that box's own list.
    pub async fn blur_for(&self, node: Node<'_>) -> Result<()> {
        self.call_at(node, "blurUnlessOwner", json!([])).await
    }

    pub async fn set_value(&self, node: Node<'_>, value: &str) -> Result<bool> {
        self.call_at(node, "setValue", json!([value])).await
    }

    pub async fn select_options(&self, node: Node<'_>, labels: &[String]) -> Result<bool> {
        self.call_at(node, "selectOptions", json!([labels])).await
    }

    /// `None` if the node has left the page.
    pub async fn read_back(&self, node: Node<'_>) -> Result<Option<ReadBack>> {
        match self.call_at(node, "readBack", json!([])).await {
            Err(BrowserError::Gone | BrowserError::Dialog) => Ok(None),
            read => read,
        }
    }

    pub async fn attach_file(&self, node: Node<'_>, path: String) -> Result<()> {
        self.browser
            .attach_file(&self.browser.world_of(node.document().ok_or(BrowserError::Gone)?)?, element(node.id), path)
            .await
    }

    /// Scrolls whatever scrolls `node`, or the page. Says whether anything moved.
    pub async fn scroll(&self, node: Option<Node<'_>>, to: ScrollTo) -> Result<bool> {
        match node {
            Some(node) => self.call_at(node, "scrollTowards", json!([to])).await,
            None => self.call(&self.main_world().await?, "scrollTowards", json!([0, to])).await,
        }
    }

    /// What Control+C would copy.
    pub async fn selection(&self, screen: &Snapshot) -> Result<String> {
        let world = screen
            .focused()
            .and_then(|(node, _)| node.document())
            .or(screen.frames.first().map(|frame| &frame.document));
        self.call(world.ok_or(BrowserError::Gone)?, "selectedText", json!([])).await
    }

    /// Chrome's own role and name for a node, if it gives them quickly.
    pub async fn accessible(&self, node: Node<'_>) -> Option<(String, String)> {
        tokio::time::timeout(
            ACCESSIBILITY_DEADLINE,
            self.browser.accessible(&self.browser.world_of(node.document()?).ok()?, element(node.id)),
        )
        .await
        .ok()?
        .ok()
    }
}
