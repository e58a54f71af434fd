//! Carries cookies and web storage out of one browser and into another.

use std::time::Duration;

use serde_json::json;
use url::Url;

use super::scripts::{call, main_document};
use crate::browser::{BrowserError, Context, Result, navigate, transfer};
use crate::page::port::WebStorage;

/// A blank page is served with no request, so it comes at once or not at all.
const BLANK_PAGE_WAIT: Duration = Duration::from_secs(10);

/// The storage of the page's origin, unless the page cannot be read now.
pub async fn read_storage(browser: &Context) -> Result<Option<WebStorage>> {
    if !browser.tab().is_ok_and(|tab| tab.dialog.is_none() && !tab.is_navigating()) {
        return Ok(None);
    }
    match async { call(browser, &main_document(browser).await?, "readStorage", json!([])).await }.await {
        Err(fault) if fault != BrowserError::Lost => Ok(None),
        read => read,
    }
}

/// Fills each origin's storage from a blank page, before any script of its own has run.
pub async fn write_storage(browser: &Context, origins: &[WebStorage]) -> Result<()> {
    let filled: Vec<_> = origins.iter().filter(|storage| !storage.is_empty()).collect();
    if filled.is_empty() {
        return Ok(());
    }
    transfer::serve_blank_pages(browser, true).await?;
    for storage in filled {
        let Some(origin) = Url::parse(&storage.origin).ok().filter(|url| url.scheme().starts_with("http")) else {
            continue;
        };
        navigate::navigate(browser, &origin).await?;
        navigate::await_navigation(browser, BLANK_PAGE_WAIT).await?;
        if navigate::load_failure(browser).is_none() {
            call::<()>(browser, &main_document(browser).await?, "writeStorage", json!([storage])).await?;
        }
    }
    transfer::serve_blank_pages(browser, false).await
}
