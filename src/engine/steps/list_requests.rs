//! What a page's requests say about a list: that rows are still to come, or that they failed to.

use std::time::Duration;

use tokio::time::Instant;

use crate::browser::{Request, RequestKind};
use crate::dom::host_of;
use crate::dom::lists::scan::Circumstances;
use crate::engine::context::Context;
use crate::engine::thresholds::LOADING_WAIT;
use crate::task::same_site;
use crate::text;

/// An address with one of these in its path is kept open for news, and is no list's.
const POLLS: [&str; 9] = ["poll", "socket", "sockjs", "comet", "signalr", "subscribe", "listen", "stream", "watch"];

pub struct ListRequests {
    /// The step's last action before the list was first seen.
    began: Instant,
    /// When the page was last moved, or else first seen.
    moved: Instant,
    /// Failures before this were followed by rows, and so were not the list's.
    heard_from: Instant,
    /// What was open while the first rows were read, without the queries. None until then.
    polls: Option<Vec<String>>,
}

fn path(request: &Request) -> &str {
    request.url.split('?').next().unwrap_or_default()
}

impl ListRequests {
    pub fn new(cx: &Context) -> Self {
        let began = cx.view().acted_at();
        Self { began, moved: Instant::now(), heard_from: began, polls: None }
    }

    pub fn note_move(&mut self) {
        self.moved = Instant::now();
    }

    pub fn note_rows(&mut self, cx: &Context) {
        let open = cx.view().requests_since(self.began).into_iter().filter(|request| request.open);
        self.polls.get_or_insert_with(|| open.map(|request| path(&request).into()).collect());
        (self.moved, self.heard_from) = (Instant::now(), Instant::now());
    }

    /// How things stand, and how much longer the page may take. `has_rows` is whether the list shows any.
    pub fn circumstances(&self, cx: &Context, has_rows: bool) -> (Circumstances, Duration) {
        let requests = cx.view().requests_since(self.began);
        let site = cx.view().snapshot().map(|snapshot| snapshot.host()).unwrap_or_default();
        let is_own = |request: &Request| same_site(&site, &host_of(&request.url));
        let (timeout, waited) = (cx.tools.attempts.timeout, self.moved.elapsed());
        // Rows on a page that has just loaded are not left over from an earlier search.
        let is_fresh =
            self.polls.is_none() && has_rows && requests.iter().any(|request| request.kind == RequestKind::Page);
        let is_awaited = |request: &Request| {
            let is_poll = POLLS.iter().any(|word| path(request).to_lowercase().contains(word))
                || self.polls.iter().flatten().any(|poll| poll == path(request));
            request.kind == RequestKind::Data
                && cx.view().awaits(request)
                && !is_poll
                && (is_own(request) || waited < timeout)
        };
        let fetching = !is_fresh && requests.iter().any(is_awaited);
        let failure = |request: &Request| {
            let is_mended = requests
                .iter()
                .any(|later| later.began > request.began && later.url == request.url && later.fault().is_none());
            // Pages ask for much that is not there as they start.
            let is_missing = self.polls.is_none() && request.status == Some(404);
            let is_for_rows = matches!(request.kind, RequestKind::Data | RequestKind::Page)
                && request.began >= self.heard_from
                && (is_own(request) || !request.writes && request.status.is_some());
            let fault = request.fault().filter(|_| is_for_rows && !is_mended && !is_missing)?;
            Some(format!("{}: {fault}", text::clip(&request.url, 200)))
        };
        let left = (timeout + if fetching { LOADING_WAIT } else { Duration::ZERO }).saturating_sub(waited);
        (
            Circumstances { fetching, failure: requests.iter().rev().find_map(failure), out_of_time: left.is_zero() },
            left,
        )
    }
}
