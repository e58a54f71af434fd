//! What the requests that followed an action say about it.

use std::collections::HashSet;
use std::time::Duration;

use crate::browser::{Request, RequestKind};
use crate::dom::host_of;
use crate::task::same_site;
use crate::text;
use crate::vault::Masker;

/// A request that the page has kept open this long with no input is a long poll.
const LONG_POLL: Duration = Duration::from_millis(1500);

/// The requests since an action was made on a page of `site`, without the page's polls.
pub struct Reaction {
    requests: Vec<Request>,
    site: String,
    /// Writes that look like a long poll's. They are not waited for, though they count as sent.
    long_polls: Background,
}

/// The requests that a page makes by itself.
#[derive(Clone, Default)]
pub struct Background(HashSet<(bool, String)>);

/// An address without the time that pages add to defeat caches.
fn key(request: &Request) -> (bool, String) {
    const TIMESTAMP_DIGITS: usize = 10;
    let parts = request.url.split_inclusive(|letter: char| !letter.is_ascii_digit());
    (request.writes, parts.filter(|part| part.len() < TIMESTAMP_DIGITS).collect())
}

impl Background {
    /// From the requests before a document's first input.
    pub fn of(requests: &[Request]) -> Self {
        let since_load = requests.iter().rev().take_while(|request| request.kind != RequestKind::Page);
        let is_poll = |request: &&Request| {
            request.kind == RequestKind::Data
                && (!request.writes || request.open && request.began.elapsed() >= LONG_POLL)
        };
        Self(since_load.filter(is_poll).map(key).collect())
    }

    fn holds(&self, request: &Request) -> bool {
        request.kind == RequestKind::Data && self.0.contains(&key(request))
    }
}

impl Reaction {
    pub fn new(mut requests: Vec<Request>, site: String, background: Option<&Background>) -> Self {
        let long_polls = background.cloned().unwrap_or_default();
        requests.retain(|request| request.writes || !long_polls.holds(request));
        Self { requests, site, long_polls }
    }

    /// Whether anything may have been told to any site, by any means.
    pub fn has_sent(&self) -> bool {
        self.requests.iter().any(|request| request.kind != RequestKind::Asset)
    }

    /// The first few that failed, for the journal.
    pub fn failures(&self, masker: &Masker) -> Vec<String> {
        let failure =
            |request: &Request| Some(format!("{}: {}", text::clip(&masker.mask(&request.url), 200), request.fault()?));
        self.requests.iter().filter_map(failure).take(3).collect()
    }

    /// Whether a request carries the action itself. What goes to other sites is mostly statistics, unless nothing
    /// else was sent.
    pub fn carries(&self, request: &Request) -> bool {
        let is_write = |request: &Request| {
            request.writes && request.kind != RequestKind::Beacon && !self.long_polls.holds(request)
        };
        let is_here = |request: &Request| same_site(&self.site, &host_of(&request.url));
        let is_own = || is_here(request) || !self.requests.iter().any(|other| is_write(other) && is_here(other));
        request.kind == RequestKind::Page || is_write(request) && is_own()
    }

    fn own(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| self.carries(request))
    }

    pub fn is_open(&self) -> bool {
        self.own().any(|request| request.open && request.status.is_none())
    }

    /// Whether it is unknown what the site made of the action.
    pub fn lacks_result(&self) -> bool {
        // A page that has its answer aborts what it no longer needs.
        let has_answer = self.own().any(|request| request.writes && request.status.is_some_and(|status| status < 400));
        self.own().any(|request| match request.status {
            _ if request.error.is_some() && !request.was_aborted() => true,
            Some(status) => status >= 500,
            None => request.open || request.was_aborted() && request.writes && !has_answer,
        })
    }

    /// The first of its own requests that failed, unless the page then made it again with success.
    pub fn fault(&self) -> Option<String> {
        let is_mended = |failed: &Request| {
            self.own().any(|later| later.began > failed.began && later.url == failed.url && later.fault().is_none())
        };
        self.own().filter(|request| !is_mended(request)).find_map(Request::fault)
    }
}
