//! What goes into and comes out of a context: files and cookies.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{dom, network, storage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncRead, AsyncSeek};

use super::context::refused;
use super::printing;
use super::protocol::ROOT;
use super::setup::intercept;
use super::state::{Chooser, Download, DownloadProgress, Printout, State};
use super::{BrowserError, Context, Result, World, script};
use crate::task::{Cookie, SameSite};
use crate::vault::Masker;

/// The bytes of a file, on disk or in memory.
pub trait Content: AsyncRead + AsyncSeek + Send + Unpin {}

impl<T: AsyncRead + AsyncSeek + Send + Unpin> Content for T {}

pub fn downloads(browser: &Context) -> Vec<Download> {
    browser.state().downloads.clone()
}

/// The download that follows the `earlier` ones, once it has begun or, with `ended`, once it is over.
pub async fn await_download(
    browser: &Context,
    earlier: usize,
    limit: Duration,
    ended: bool,
) -> Result<Option<Download>> {
    let is_due = |download: &&Download| !ended || download.progress != DownloadProgress::Running;
    browser.until(limit, |state| state.downloads.get(earlier).filter(is_due).is_some()).await?;
    Ok(browser.state().downloads.get(earlier).filter(is_due).cloned())
}

/// While on, a file that a page shows or prints is a download.
pub fn catch_files(browser: &Context, on: bool) {
    browser.0.state.send_modify(|state| {
        (state.catches_files, state.printout) = (on, None);
        let earlier =
            state.downloads.iter_mut().filter(|download| on && download.progress == DownloadProgress::Complete);
        earlier.for_each(|download| browser.0.discard(download));
        state.sessions.keys().for_each(|session| drop(intercept(browser.protocol(), state, session)));
    });
}

/// Secrets are masked in what was printed, which is our picture of a page and not the site's own file.
pub async fn read_download(browser: &Context, download: &Download, masker: &Masker) -> Result<Box<dyn Content>> {
    if download.is_printout {
        let mut printout = None;
        browser.0.state.send_modify(|state| printout = state.printout.take());
        let Printout { url, html } = printout.ok_or_else(|| refused("what was printed is gone"))?;
        return Ok(Box::new(Cursor::new(printing::to_pdf(browser, Printout { url, html: masker.mask(&html) }).await?)));
    }
    let file = tokio::fs::File::open(browser.0.files.path().join(&download.guid)).await.map_err(refused)?;
    browser.0.state.send_modify(|state| {
        state.downloads.iter_mut().filter(|kept| kept.guid == download.guid).for_each(|kept| browser.0.discard(kept));
    });
    Ok(Box::new(file))
}

/// A folder from which Chrome can read files for as long as the context lives.
pub fn staging_folder(browser: &Context) -> PathBuf {
    browser.0.files.path().into()
}

/// Gives staged files to the file input that `expression` gives.
pub async fn attach_files(browser: &Context, world: &World, expression: String, paths: &[String]) -> Result<()> {
    let object_id = Some(script::element(browser, world, expression).await?);
    let attach = dom::SetFileInputFilesParams { object_id, ..dom::SetFileInputFilesParams::new(paths.to_vec()) };
    browser.ask::<_, IgnoredAny>(&world.session, attach).await.map(drop)
}

pub fn forget_chooser(browser: &Context) {
    browser.0.state.send_modify(|state| state.chooser = None);
}

/// Says whether a file chooser has opened.
pub async fn await_chooser(browser: &Context, limit: Duration) -> Result<bool> {
    browser.until(limit, |state: &State| state.chooser.is_some()).await
}

/// Gives staged files to the file chooser that a press opened, and says whether it takes that many.
pub async fn answer_chooser(browser: &Context, paths: &[String]) -> Result<bool> {
    let Chooser { session, node, takes_several } = browser.state().chooser.clone().ok_or(BrowserError::Gone)?;
    if paths.len() > 1 && !takes_several {
        return Ok(false);
    }
    let backend_node_id = Some(dom::BackendNodeId::new(node));
    let attach = dom::SetFileInputFilesParams { backend_node_id, ..dom::SetFileInputFilesParams::new(paths.to_vec()) };
    browser.ask::<_, IgnoredAny>(&session, attach).await.map(|_| true)
}

pub async fn cookies(browser: &Context) -> Result<Vec<Cookie>> {
    #[derive(Deserialize)]
    struct Jar {
        cookies: Vec<Cookie>,
    }
    let read = storage::GetCookiesParams { browser_context_id: Some(browser.0.id.clone()) };
    Ok(browser.protocol().send(ROOT, read).read::<Jar>().await?.cookies)
}

/// Chrome refuses a whole batch for one bad cookie, so each goes alone. Gives the names of those refused.
pub async fn set_cookies(browser: &Context, cookies: &[Cookie]) -> Vec<String> {
    let send = |cookie: &Cookie| {
        let cookies = vec![cookie_param(cookie)];
        browser
            .protocol()
            .send(ROOT, storage::SetCookiesParams { cookies, browser_context_id: Some(browser.0.id.clone()) })
            .done()
    };
    let results = futures_util::future::join_all(cookies.iter().map(send).collect::<Vec<_>>()).await;
    cookies.iter().zip(results).filter(|(_, result)| result.is_err()).map(|(cookie, _)| cookie.name.clone()).collect()
}

/// While on, the current tab gets an empty page for any address without a request being made,
/// so that an origin's storage can be filled before its own scripts run.
pub async fn serve_blank_pages(browser: &Context, on: bool) -> Result<()> {
    let session = browser.tab()?.session;
    browser.0.state.send_modify(|state| state.serving_blanks = on);
    let reply = intercept(browser.protocol(), &browser.state(), &session);
    reply.done().await
}

fn cookie_param(cookie: &Cookie) -> network::CookieParam {
    network::CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(if cookie.path.is_empty() { "/".into() } else { cookie.path.clone() }),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        expires: cookie.expires.filter(|seconds| *seconds > 0.0).map(network::TimeSinceEpoch::new),
        same_site: cookie.same_site.map(|rule| match rule {
            SameSite::Strict => network::CookieSameSite::Strict,
            SameSite::Lax => network::CookieSameSite::Lax,
            SameSite::None => network::CookieSameSite::None,
        }),
        partition_key: (cookie.partition_key.as_ref())
            .map(|key| network::CookiePartitionKey::new(&key.top_level_site, key.has_cross_site_ancestor)),
        ..network::CookieParam::new(&cookie.name, &cookie.value)
    }
}

/// A PDF of this copy of the tab's page.
pub async fn print(browser: &Context, html: String) -> Result<Vec<u8>> {
    printing::to_pdf(browser, Printout { url: browser.tab()?.url, html }).await
}
