//! What must be handled with care: pictures of a page that holds secrets, and its web storage.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Sight;
use crate::browser::{Picture, Result};
use crate::dom::{Node, Snapshot};
use crate::task::StorageItem;
use crate::vault::Masker;

/// One origin's web storage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WebStorage {
    pub origin: String,
    pub local: Vec<StorageItem>,
    pub session: Vec<StorageItem>,
}

impl Sight {
    /// Hides this field from every later screenshot, whatever the page turns it into.
    pub fn mark_secret(&self, node: Node<'_>) {
        if let Some(world) = node.document() {
            self.tell(world, "markSecret", json!([node.id]));
        }
    }

    /// A picture in which the fields that secrets were typed into, and any text that echoes one, are grey.
    pub async fn screenshot(&self, picture: Picture, masker: &Masker) -> Result<Vec<u8>> {
        if masker.is_empty() {
            return self.browser.screenshot(picture).await;
        }
        let screen = self.look().await?;
        let telling = telling_nodes(&screen, masker);
        let veils = screen.frames.iter().enumerate().map(|(index, frame)| {
            let ids: Vec<_> = telling.iter().filter(|node| node.frame == index).map(|node| node.id).collect();
            self.call::<()>(&frame.document, "veil", json!([ids]))
        });
        let veiled: Result<()> = join_all(veils.collect::<Vec<_>>()).await.into_iter().collect();
        let taken = async {
            veiled?;
            self.browser.screenshot(picture).await
        }
        .await;
        screen.frames.iter().for_each(|frame| self.tell(&frame.document, "unveil", json!([])));
        taken
    }

    pub async fn read_storage(&self) -> Result<Option<WebStorage>> {
        self.call(&self.main_world().await?, "readStorage", json!([])).await
    }

    /// Fills the storage of the origin that the tab is on.
    pub async fn write_storage(&self, storage: &WebStorage) -> Result<()> {
        self.call(&self.main_world().await?, "writeStorage", json!([storage])).await
    }
}

/// The fields that hold a secret, and the tightest nodes whose text does.
fn telling_nodes<'a>(screen: &'a Snapshot, masker: &Masker) -> Vec<Node<'a>> {
    let tells = |node: &Node| masker.holds_secret(node.text());
    let fields =
        screen.controls().filter(|(_, control)| control.value().is_some_and(|value| masker.holds_secret(value)));
    let mut found: Vec<_> = fields.map(|(node, _)| node).collect();
    let mut pending = Vec::from_iter(screen.nodes().next().filter(tells));
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children().filter(tells));
        if pending.len() == before || node.runs().any(|(holder, run)| holder == node && masker.holds_secret(run)) {
            found.push(node);
        }
    }
    found
}
