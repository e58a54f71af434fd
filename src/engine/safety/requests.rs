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
            request.writes
                && request.kind != RequestKind::Beacon
                && !is_statistics(request)
                && !self.long_polls.holds(request)
        };

        let is_own =
            || self.is_here(request) || !self.requests.iter().any(|other| is_write(other) && self.is_here(other));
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

    /// Whether it sent a form, or anything else that changes the site.
    pub fn has_written(&self) -> bool {
        self.own().any(|request| request.writes)
    }

    /// Whether a script is waiting for data.
    pub fn is_fetching(&self) -> bool {
        self.requests.iter().any(|request| {
            request.kind == RequestKind::Data
                && request.open
                && !is_statistics(request)
                && !self.long_polls.holds(request)
        })
    }

    /// Why it failed, unless the page renewed its sign-in or waited, and then asked again with success.
    fn lasting_fault(&self, failed: &Request) -> Option<String> {
        let may_pass = !failed.writes || matches!(failed.status, None | Some(401 | 403 | 419 | 429 | 503));
        let is_retry = |later: &Request| {
            later.began > failed.began && later.writes == failed.writes && path_of(later) == path_of(failed)
        };
        // "Not implemented" may send a page another way. Only a write can stand in for a write.
        let is_fallback = |later: &Request| {
            let stands_in = if failed.writes && !only_asks(failed) {
                later.writes && self.carries(later)
            } else {
                later.kind == RequestKind::Data
            };
            failed.status == Some(501) && later.began > failed.began && stands_in
        };
        let is_mended = self
            .requests
            .iter()
            .any(|later| (may_pass && is_retry(later) || is_fallback(later)) && later.fault().is_none());
        let fault = failed.fault().filter(|_| !is_mended)?;
        Some(format!(
            "its request to {} {}",
            text::clip(path_of(failed), 120),
            if failed.status.is_some_and(|status| status >= 400) {
                format!("was answered {fault}")
            } else {
                format!("failed with {fault}")
            }
        ))
    }

    /// The first request for data that failed. One that finds nothing, or nobody signed in, has not.
    pub fn failed_fetch(&self) -> Option<String> {
        let is_data = |request: &&Request| {
            request.kind == RequestKind::Data && !is_statistics(request) && !matches!(request.status, Some(401 | 404))
        };
        let fetches =
            self.requests.iter().filter(is_data).filter(|request| self.is_here(request) || request.status.is_some());
        fetches.into_iter().find_map(|request| self.lasting_fault(request))
    }

    /// The first of its own requests that failed.
    pub fn fault(&self) -> Option<Fault> {
        // Another site that cannot be reached is as likely an advertiser as a service.
        let mut own = self
            .own()
            .filter(|request| request.kind == RequestKind::Page || self.is_here(request) || request.status.is_some());
        let of_own =
            own.find_map(|request| Some(Fault { why: self.lasting_fault(request)?, is_of_address: !request.writes }));
        // Some pages do everything by GET, and then a press that only met a server's error did nothing.
        let asked = || {
            self.requests
                .iter()
                .filter(|request| request.kind == RequestKind::Data && self.is_here(request) && !is_statistics(request))
        };
        let all_failed = self.own().next().is_none() && asked().all(|request| request.status >= Some(500));
        of_own.or_else(|| {
            self.failed_fetch()
                .filter(|_| all_failed && asked().next().is_some())
                .map(|why| Fault { why, is_of_address: false })
        })
    }

    fn is_here(&self, request: &Request) -> bool {
        same_site(&self.site, &host_of(&request.url))
    }
}

pub struct Fault {
    /// A clause.
    pub why: String,
    /// A page was only asked for. Some applications serve all of theirs as 404.
    pub is_of_address: bool,
}

/// The address without its query, which may hold a token.
fn path_of(request: &Request) -> &str {
    request.url.split(['?', '#']).next().unwrap_or_default()
}

fn is_statistics(request: &Request) -> bool {
    const NAMES: [&str; 7] = ["analytics", "beacon", "beacons", "collect", "telemetry", "track", "rum"];
    request.kind == RequestKind::Data && path_of(request).rsplit('/').take(2).any(|part| NAMES.contains(&part))
}

/// Whether its address says that it fetches something, whatever its method.
fn only_asks(request: &Request) -> bool {
    const VERBS: [&str; 5] = ["download", "get", "preview", "query", "search"];
    let last = path_of(request).rsplit('/').next().unwrap_or_default();
    text::words(last).iter().any(|word| VERBS.contains(&word.as_str()))
}
