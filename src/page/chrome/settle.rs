//! Waits for a page to finish reacting. Every wait follows events, and is bounded.

use std::time::Duration;

use futures_util::future::{join_all, select_all};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::scripts::{call, main_document};
use crate::browser::{BrowserError, Context, Request, Result, navigate};
use crate::dom::{DocumentId, Frame, Snapshot};
use crate::page::port::{Mark, Patience};

/// A request that has been open this long is taken for a long poll.
const SLOWEST_REQUEST: Duration = Duration::from_secs(2);
const SLOWEST_MARK: Duration = Duration::from_secs(1);
const SLOWEST_PARSE: Duration = Duration::from_secs(8);
const LONGEST_SETTLE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct Settled {
    revision: u64,
    waited: bool,
    /// The page still has something scheduled.
    busy: bool,
    parsed: bool,
}

/// Call just before an action: whatever the page schedules or requests from now on is its reaction.
pub async fn mark(browser: &Context, snapshot: &Snapshot, acted_in: Option<&DocumentId>) -> Mark {
    let main = snapshot.frames.first().map(|frame| &frame.document);
    let inner = acted_in.filter(|world| Some(*world) != main);
    // Input takes another road to the page, and a mark that it overtook would wipe out the reaction to it.
    let marks: Vec<_> =
        main.into_iter().chain(inner).map(|world| call::<()>(browser, world, "markAction", json!([]))).collect();
    let _ = tokio::time::timeout(SLOWEST_MARK, join_all(marks)).await;
    Mark { at: Instant::now(), frame: inner.cloned() }
}

/// Returns once the page is quiet, or has begun to navigate. Says whether `seen` still shows it as it is.
pub async fn settle(browser: &Context, mark: &Mark, patience: Patience, seen: Option<&Snapshot>) -> Result<bool> {
    let began = Instant::now();
    let mut same = seen.is_some_and(|snapshot| snapshot.frames.len() == 1);
    loop {
        let tab = browser.tab()?;
        if tab.is_navigating() || tab.dialog.is_some() {
            return Ok(false);
        }
        let limit =
            LONGEST_SETTLE.saturating_sub(began.elapsed()).clamp(Duration::from_millis(100), Duration::from_secs(1));
        let values = json!([patience as u32, limit.as_millis() as u64]);
        let quiet = async {
            if let Some(inner) = &mark.frame {
                let _ =
                    tokio::time::timeout(limit * 2, call::<Settled>(browser, inner, "settle", values.clone())).await;
            }
            let world = main_document(browser).await?;
            Ok((call::<Settled>(browser, &world, "settle", values).await?, world))
        };
        let quiet = tokio::select! {
            quiet = quiet => quiet,
            departed = navigate::await_departure(browser) => departed.and(Err(BrowserError::Gone)),
        };
        let (settled, world) = match quiet {
            Err(BrowserError::Gone | BrowserError::Dialog) if began.elapsed() < SLOWEST_PARSE => continue,
            quiet => quiet?,
        };
        let main = seen.and_then(|snapshot| snapshot.frames.first());
        same &=
            !settled.waited && main.is_some_and(|frame| frame.document == world && frame.revision == settled.revision);
        if !settled.parsed && began.elapsed() < SLOWEST_PARSE {
            continue;
        }
        let is_awaited = |request: &Request| request.open && request.began.elapsed() < SLOWEST_REQUEST;
        let newest = browser.requests_since(mark.at).into_iter().rfind(is_awaited);
        if browser.tab()?.is_navigating() || began.elapsed() >= LONGEST_SETTLE {
            return Ok(false);
        }
        match newest {
            Some(request) => {
                let limit = SLOWEST_REQUEST.saturating_sub(request.began.elapsed());
                browser.await_requests(mark.at, limit, is_awaited).await?;
                same = false;
            }
            None if settled.busy => same = false,
            None => return Ok(same),
        }
    }
}

/// Returns when any frame differs from `snapshot`, or at the limit.
pub async fn await_change(browser: &Context, snapshot: &Snapshot, limit: Duration) {
    let watch = |frame: &Frame| {
        Box::pin(call::<()>(browser, &frame.document, "changed", json!([frame.revision, limit.as_millis() as u64])))
    };
    if snapshot.frames.is_empty() {
        return tokio::time::sleep(limit).await;
    }
    let _ = tokio::time::timeout(limit, select_all(snapshot.frames.iter().map(watch))).await;
}
