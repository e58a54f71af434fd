//! The JavaScript in `js/`, put together for the worlds that it runs in, and calls to it.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::browser::{BrowserError, Context, Result, World, script};
use crate::dom::{DocumentId, Node};

macro_rules! scripts {
    ($($file:literal),+) => {
        LazyLock::new(|| enclose(concat!($(include_str!(concat!("../js/", $file, ".js"))),+)))
    };
}

/// Our isolated world's code. Its files share one scope.
pub static OWN: LazyLock<String> = scripts!(
    "nodes",
    "roles",
    "icons",
    "names",
    "behaviour",
    "faces",
    "controls",
    "layers",
    "hosts",
    "seams",
    "layout",
    "markup",
    "copy",
    "look",
    "aim",
    "fields",
    "files",
    "scroll",
    "notices",
    "settle",
    "privacy",
    "storage",
    "main"
);
pub static PROBE: LazyLock<String> = scripts!("page/probe");
pub static PRELOAD: LazyLock<String> = scripts!("page/timers", "copy", "page/print");

/// A page cannot listen for events whose name it does not know.
static CHANNEL: LazyLock<u64> = LazyLock::new(rand::random);

fn enclose(source: &str) -> String {
    let is_comment = |line: &&str| {
        line.starts_with("//") || line.starts_with('*') || line.starts_with("/**") && !line.contains("*/ ")
    };
    let code: Vec<_> = source.lines().map(str::trim).filter(|line| !is_comment(line)).collect();
    format!("(() => {{ \"use strict\"; const CHANNEL = \"{:x}\";\n{}\n}})()", *CHANNEL, code.join("\n"))
}

pub async fn main_document(browser: &Context) -> Result<DocumentId> {
    Ok(script::world(browser, None, &OWN).await?.document())
}

pub fn world_of(browser: &Context, node: Node) -> Result<World> {
    script::world_of(browser, node.document().ok_or(BrowserError::Gone)?)
}

/// Calls one of the functions that `js/main.js` lists. Values travel as JSON, so they are never code.
pub fn call<T: DeserializeOwned>(
    browser: &Context,
    document: &DocumentId,
    name: &str,
    values: Value,
) -> impl Future<Output = Result<T>> + use<T> {
    let expression = format!("sight.call(\"{name}\", {values})");
    let reply = script::world_of(browser, document).map(|world| script::evaluate(browser, &world, expression));
    async move { reply?.await }
}

/// Calls with no wait for the reply. Later calls still run after it.
pub fn tell(browser: &Context, document: &DocumentId, name: &str, values: Value) {
    drop(call::<()>(browser, document, name, values));
}

/// Calls in a node's frame, with its id as the first value.
pub async fn call_at<T: DeserializeOwned>(
    browser: &Context,
    node: Node<'_>,
    name: &str,
    mut values: Value,
) -> Result<T> {
    if let Some(values) = values.as_array_mut() {
        values.insert(0, node.id.into());
    }
    call(browser, node.document().ok_or(BrowserError::Gone)?, name, values).await
}

/// An expression for the DOM element with this id.
pub fn element(id: u32) -> String {
    format!("sight.element({id})")
}
