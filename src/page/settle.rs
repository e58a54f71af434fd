//! Waits for a page to finish reacting. Every wait follows events, and is bounded.

use std::time::Duration;

use futures_util::future::{join_all, select_all};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::Sight;
use crate::browser::{BrowserError, Request, Result};
use crate::dom::{DocumentId, Frame, Snapshot};

/// A request that has been open this long is taken for a long poll.
const SLOWEST_REQUEST: Duration = Duration::from_secs(2);
const SLOWEST_MARK: Duration = Duration::from_secs(1);
const SLOWEST_PARSE: Duration = Duration::from_secs(8);
const LONGEST_SETTLE: Duration = Duration::from_secs(3);

/// The longest timer to wait for, in milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    /// Between one action and the next.
    Brief = 400,
    /// Before anything is concluded from the page. A clock that ticks each second is just beyond it.
    Full = 999,
    /// After typing, for suggestions.
    Typing = 1000,
}

/// When an action began, and the frame that it was made in.
#[derive(Clone)]
pub struct Mark {
    pub at: Instant,
    world: Option<DocumentId>,
}

impl Default for Mark {
    fn default() -> Self {
        Self { at: Instant::now(), world: None }
    }
}

#[derive(Deserialize)]
struct Settled {
    revision: u64,
    waited: bool,
    /// The page still has something scheduled.
    busy: bool,
    parsed: bool,
}

impl Sight {
    /// Call just before an action: whatever the page schedules or requests from now on is its reaction.
    pub async fn mark(&self, screen: &Snapshot, acted_in: Option<&DocumentId>) -> Mark {
        let main = screen.frames.first().map(|frame| &frame.document);
        let inner = acted_in.filter(|world| Some(*world) != main);
        // Input takes another road to the page, and a mark that it overtook would wipe out the reaction to it.
        let marks: Vec<_> =
            main.into_iter().chain(inner).map(|world| self.call::<()>(world, "markAction", json!([]))).collect();
        let _ = tokio::time::timeout(SLOWEST_MARK, join_all(marks)).await;
        Mark { at: Instant::now(), world: inner.cloned() }
    }

    /// Returns once the page is quiet, or has begun to navigate. Says whether `seen` still shows it as it is.
    pub async fn settle(&self, mark: &Mark, patience: Patience, seen: Option<&Snapshot>) -> Result<bool> {
        let began = Instant::now();
        let mut same = seen.is_some_and(|screen| screen.frames.len() == 1);
        loop {
            let tab = self.browser.tab()?;
            if tab.is_navigating() || tab.dialog.is_some() {
                return Ok(false);
            }
            let limit = LONGEST_SETTLE
                .saturating_sub(began.elapsed())
                .clamp(Duration::from_millis(100), Duration::from_secs(1));
            let values = json!([patience as u32, limit.as_millis() as u64]);
            let quiet = async {
                if let Some(inner) = &mark.world {
                    let _ =
                        tokio::time::timeout(limit * 2, self.call::<Settled>(inner, "settle", values.clone())).await;
                }
                let world = self.main_world().await?;
                Ok((self.call::<Settled>(&world, "settle", values).await?, world))
            };
            let quiet = tokio::select! {
                quiet = quiet => quiet,
                departed = self.browser.await_departure() => departed.and(Err(BrowserError::Gone)),
            };
            let (settled, world) = match quiet {
                Err(BrowserError::Gone | BrowserError::Dialog) if began.elapsed() < SLOWEST_PARSE => continue,
                quiet => quiet?,
            };
            let main = seen.and_then(|screen| screen.frames.first());
            same &= !settled.waited
                && main.is_some_and(|frame| frame.document == world && frame.revision == settled.revision);
            if !settled.parsed && began.elapsed() < SLOWEST_PARSE {
                continue;
            }
            let is_awaited = |request: &Request| request.open && request.began.elapsed() < SLOWEST_REQUEST;
            let newest = self.browser.requests_since(mark.at).into_iter().rfind(is_awaited);
            if self.browser.tab()?.is_navigating() || began.elapsed() >= LONGEST_SETTLE {
                return Ok(false);
            }
            match newest {
                Some(request) => {
                    let limit = SLOWEST_REQUEST.saturating_sub(request.began.elapsed());
                    self.browser.await_requests(mark.at, limit, is_awaited).await?;
                    same = false;
                }
                None if settled.busy => same = false,
                None => return Ok(same),
            }
        }
    }

    /// Returns when any frame differs from `screen`, or at the limit.
    pub async fn await_change(&self, screen: &Snapshot, limit: Duration) {
        let watch = |frame: &Frame| {
            Box::pin(self.call::<()>(&frame.document, "changed", json!([frame.revision, limit.as_millis() as u64])))
        };
        if screen.frames.is_empty() {
            return tokio::time::sleep(limit).await;
        }
        let _ = tokio::time::timeout(limit, select_all(screen.frames.iter().map(watch))).await;
    }
}
