//! Writes the snapshots on which logic is tested without Chrome.

use std::fs;
use std::time::Duration;

use axum::extract::Path;
use axum::response::Html;
use serde_json::{Value, json};

use super::ChromePage;
use super::scripts::call;
use crate::browser::{BrowserConfig, Browsers};
use crate::dom::tests::FOLDER;
use crate::page::{Page, Patience};

/// The address that every fixture claims, whichever port served it.
const ORIGIN: &str = "https://fixture.test";

#[tokio::test]
#[ignore = "writes fixtures"]
async fn write_snapshots() {
    let page = async |Path(name): Path<String>| Html(fs::read(format!("{FOLDER}/{name}")).unwrap_or_default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let served = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/{name}", axum::routing::get(page))).into_future());

    let folder = tempfile::tempdir().unwrap();
    let (chrome, scratch) = (std::env::var("ERRAND_CHROME").ok(), folder.path().into());
    let config = BrowserConfig { chrome, headed: false, no_sandbox: true, recycle_after: u32::MAX, scratch };
    let browsers = Browsers::start(config, "127.0.0.1".parse().unwrap()).await.unwrap();
    let chrome = ChromePage::new(browsers.context().await.unwrap(), Default::default(), Vec::new()).await.unwrap();

    let wanted = std::env::var("PAGES").unwrap_or_default();
    for path in fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
        let file = path.file_name().unwrap().to_str().unwrap();
        let Some(name) = file.strip_suffix(".html").filter(|name| name.contains(&wanted)) else { continue };
        chrome.0.navigate(&format!("{served}/{file}").parse().unwrap()).await.unwrap();
        chrome.0.await_navigation(Duration::from_secs(10)).await.unwrap();
        chrome.settle(&Default::default(), Patience::Full, None).await.unwrap();
        // A whole look first, which finds the handlers and the closed shadow roots.
        let document = chrome.snapshot().await.unwrap().frames[0].document.clone();
        let reading: Value = call(&chrome.0, &document, "look", json!([])).await.unwrap();
        let json = json!({"document": name, "inner": {}, "reading": reading}).to_string();
        fs::write(path.with_extension("json"), json.replace(&served, ORIGIN) + "\n").unwrap();
    }
    browsers.stop().await;
}
