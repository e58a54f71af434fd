//! Waits for a page to finish reacting. Every wait follows events, and is bounded.

use std::time::Duration;

use futures_util::future::{join_all, select_all};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::scripts::{call, main_document};
use crate::browser::{BrowserError, Context, Request, RequestKind, Result, navigate};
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
    /// In how many milliseconds a timer is due that can be run now, if that is all there is to wait for.
    skip: u16,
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
        let values = |may_skip: bool| json!([patience as u32, limit.as_millis() as u64, may_skip]);
        // The page's timer may be the deadline for an answer, or for a frame's work.
        let is_long_poll = |request: &Request| request.open && request.began.elapsed() >= SLOWEST_REQUEST;
        let may_skip = mark.frame.is_none() && !browser.requests_since(mark.at).iter().any(is_long_poll);
        let quiet = async {
            if let Some(inner) = &mark.frame {
                let _ = tokio::time::timeout(limit * 2, call::<Settled>(browser, inner, "settle", values(false))).await;
            }
            let world = main_document(browser).await?;
            Ok((call::<Settled>(browser, &world, "settle", values(may_skip)).await?, world))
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
        // Many messages get no reply. Only before a conclusion is one waited for longer than replies have taken.
        let reply_time = browser.reply_time().filter(|_| patience != Patience::Full).unwrap_or(SLOWEST_REQUEST);
        let left = |request: &Request| {
            let longest = if request.kind == RequestKind::Message { reply_time } else { SLOWEST_REQUEST };
            (request.began + longest).saturating_duration_since(Instant::now())
        };
        let is_awaited = |request: &Request| request.open && !left(request).is_zero();
        let newest = browser.requests_since(mark.at).into_iter().rfind(is_awaited);
        if browser.tab()?.is_navigating() || began.elapsed() >= LONGEST_SETTLE {
            return Ok(false);
        }
        match newest {
            Some(request) => drop(browser.await_requests(mark.at, left(&request), is_awaited).await?),
            None if settled.skip > 0 => skip_ahead(browser, &world, settled.skip).await?,
            None if settled.busy => {}
            None => {
                // Even a request that nobody waits for may not leave early.
                let last = browser.requests_since(mark.at).into_iter().map(|request| request.began).max();
                if let Some(due) = last.filter(|began| *began > Instant::now()) {
                    sleep_until(due).await;
                    same = false;
                }
                browser.hold_requests(Instant::now());
                return Ok(same);
            }
        }
        same = false;
    }
}

/// Runs the page's next timer now. Until it was due, or the page is quiet, what the page sends is held back: the wait
/// may have been for the site's sake, as when a page saves, waits and then reloads.
async fn skip_ahead(browser: &Context, world: &DocumentId, milliseconds: u16) -> Result<()> {
    browser.hold_requests(Instant::now() + Duration::from_millis(milliseconds.into()));
    let ran = tokio::select! {
        ran = call::<()>(browser, world, "skipAhead", json!([])) => ran,
        departed = navigate::await_departure(browser) => departed,
    };
    ran.or_else(|fault| if matches!(fault, BrowserError::Gone | BrowserError::Dialog) { Ok(()) } else { Err(fault) })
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
