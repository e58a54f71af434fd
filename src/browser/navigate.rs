//! Moving the current tab to another address, and saying why that failed.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page;
use tokio::time::{Instant, sleep};
use url::Url;

use super::context::refused;
use super::state::{Navigation, State, Tab};
use super::{BrowserError, Context, Result, http_auth};
use crate::egress::Fault;

const ARRIVAL: Duration = Duration::from_secs(2);

/// Why the current tab shows no page.
#[derive(Debug, Clone, PartialEq)]
pub enum LoadFailure {
    /// The egress guard or the task's policy refused the address.
    Denied(String),
    Failed(String),
    /// Chrome drops its connections whenever an interface of the machine comes or goes, as one does with each container.
    NetworkChanged(String),
}

/// Starts loading `url`. The load is over when `await_navigation` says so.
pub async fn navigate(browser: &Context, url: &Url) -> Result<()> {
    // Any other scheme would pass no proxy.
    if !matches!(url.scheme(), "http" | "https") {
        return Err(refused(format!("only http and https addresses can be opened, not {}:", url.scheme())));
    }
    if browser.state().tab().is_none() {
        browser.open_tab().await?;
    }
    let mut url = url.clone();
    if let Some(login) = http_auth::take_login(&mut url) {
        http_auth::add_login(browser, login).await?;
    }
    // Opening the address that a tab is on loads nothing if it has a fragment.
    let reloads = url.fragment().is_some() && browser.tab().is_ok_and(|tab| tab.challenged && tab.url == url.as_str());
    let session = expect_navigation(browser)?;
    // The reply comes only once the server has answered, which the events tell too.
    match reloads {
        true => browser.protocol().send(&session, page::ReloadParams::default()),
        false => browser.protocol().send(&session, page::NavigateParams::new(url.as_str())),
    };
    Ok(())
}

/// The entry before the current one in the tab's history.
pub async fn earlier_entry(browser: &Context) -> Result<Option<serde_json::Value>> {
    // A load that failed is in the history only once its error page is drawn.
    let is_drawn = |tab: &Tab| tab.failure.as_ref().is_none_or(|(address, _)| *address == tab.url);
    browser.until(ARRIVAL, |state| state.tab().is_none_or(is_drawn)).await?;
    let tab = browser.tab()?;
    let began = Instant::now();
    let history: serde_json::Value = loop {
        match browser.ask(&tab.session, page::GetNavigationHistoryParams {}).await {
            // Chrome says that a document has arrived a moment before it takes commands for it.
            Err(BrowserError::Gone) if began.elapsed() < ARRIVAL => sleep(Duration::from_millis(5)).await,
            history => break history?,
        }
    };
    let earlier = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
    Ok(earlier.map(|index| &history["entries"][index as usize]).filter(|entry| entry["url"] != "about:blank").cloned())
}

/// Starts going back, to the opener if this tab has no earlier page. Says whether there was anywhere to go.
pub async fn go_back(browser: &Context) -> Result<bool> {
    let (entry, tab) = (earlier_entry(browser).await?, browser.tab()?);
    match entry.and_then(|entry| entry["id"].as_i64()) {
        Some(id) => {
            expect_navigation(browser)?;
            browser.protocol().call(&tab.session, page::NavigateToHistoryEntryParams::new(id)).await?;
        }
        None if browser.tabs().first().is_some_and(|first| first.id != tab.id) => browser.close_tab(&tab),
        None => return Ok(false),
    }
    Ok(true)
}

fn expect_navigation(browser: &Context) -> Result<String> {
    let tab = browser.tab()?;
    browser.0.state.send_modify(|state| {
        if let Some(tab) = state.framed_by(&tab.id) {
            (tab.navigation, tab.failure) = (Navigation::Asked(Instant::now()), None);
        }
    });
    Ok(tab.session)
}

/// Waits for the current tab's navigation to commit or to come to nothing, and says whether it has.
pub async fn await_navigation(browser: &Context, limit: Duration) -> Result<bool> {
    let over = |state: &State| {
        state.tab().is_none_or(|tab| !tab.is_navigating() || tab.dialog.is_some() || tab.crash.is_some())
    };
    Ok(browser.until(limit, over).await? || over(&browser.state()))
}

/// Returns when the current tab has requested its next document.
pub async fn await_departure(browser: &Context) -> Result<()> {
    let departing =
        |state: &State| state.tab().is_some_and(|tab| matches!(tab.navigation, Navigation::Fetching { .. }));
    browser.until(Duration::from_secs(60), departing).await.map(drop)
}

pub fn stop_loading(browser: &Context) {
    if let Ok(tab) = browser.tab() {
        browser.protocol().send(&tab.session, page::StopLoadingParams {});
    }
}

pub fn load_failure(browser: &Context) -> Option<LoadFailure> {
    let state = browser.state();
    let (address, error) = state.tab().filter(|tab| !tab.challenged)?.failure.as_ref()?;
    if state.setup.as_ref().is_some_and(|setup| !setup.allows(address)) {
        return Some(LoadFailure::Denied(format!("{address} is outside policy.hosts")));
    }
    let cause = match Url::parse(address).ok().and_then(|url| browser.0.proxy.fault(&url)) {
        Some(Fault::Denied(why)) => return Some(LoadFailure::Denied(why)),
        Some(Fault::Unreachable(why)) => why,
        None if error.contains("ERR_CERT") => format!("its certificate is not valid ({error})"),
        None => error.clone(),
    };
    let why = format!("{address} could not be loaded: {cause}");
    Some(if error == "net::ERR_NETWORK_CHANGED" { LoadFailure::NetworkChanged(why) } else { LoadFailure::Failed(why) })
}
