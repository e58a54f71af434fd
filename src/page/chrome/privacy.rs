//! Pictures of a page that holds secrets.

use futures_util::future::join_all;
use serde_json::json;

use super::look::look;
use super::scripts::{call, main_document, tell};
use crate::browser::{Context, Picture, Result, transfer};
use crate::dom::{Node, Snapshot};
use crate::vault::Masker;

/// A picture in which the fields that secrets were typed into, and any text that echoes one, are grey.
pub async fn screenshot(browser: &Context, picture: Picture, masker: &Masker) -> Result<Vec<u8>> {
    if masker.is_empty() {
        return browser.screenshot(picture).await;
    }
    let snapshot = look(browser, &[]).await?;
    let telling = telling_nodes(&snapshot, masker);
    let veils = snapshot.frames.iter().enumerate().map(|(index, frame)| {
        let ids: Vec<_> = telling.iter().filter(|node| node.frame == index).map(|node| node.id).collect();
        call::<()>(browser, &frame.document, "veil", json!([ids]))
    });
    let veiled: Result<()> = join_all(veils.collect::<Vec<_>>()).await.into_iter().collect();
    let taken = async {
        veiled?;
        browser.screenshot(picture).await
    }
    .await;
    snapshot.frames.iter().for_each(|frame| tell(browser, &frame.document, "unveil", json!([])));
    taken
}

/// It is printed from a masked copy, since a PDF keeps the text under whatever covers it.
pub async fn pdf(browser: &Context, masker: &Masker) -> Result<Vec<u8>> {
    let html: String = call(browser, &main_document(browser).await?, "copyPage", json!([])).await?;
    transfer::print(browser, masker.mask_secrets(&html)).await
}

/// The fields that hold a secret, and the tightest nodes whose text does.
fn telling_nodes<'a>(snapshot: &'a Snapshot, masker: &Masker) -> Vec<Node<'a>> {
    let tells = |node: &Node| masker.holds_secret(node.text());
    let fields =
        snapshot.controls().filter(|(_, control)| control.value().is_some_and(|value| masker.holds_secret(value)));
    let mut found: Vec<_> = fields.map(|(node, _)| node).collect();
    let mut pending = Vec::from_iter(snapshot.nodes().next().filter(tells));
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children().filter(tells));
        if pending.len() == before || node.runs().any(|(holder, run)| holder == node && masker.holds_secret(run)) {
            found.push(node);
        }
    }
    found
}
