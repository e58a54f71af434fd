//! The requests that a context's pages have made, as far as settling and recovery need them.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

const MAX_KEPT: usize = 500;
const REPLY_MARGIN: Duration = Duration::from_millis(40);
pub(super) const ABORTED: &str = "net::ERR_ABORTED";

#[derive(Default)]
pub struct Traffic {
    requests: VecDeque<Request>,
    /// The longest that a message on a WebSocket has taken to be answered.
    slowest_reply: Option<Duration>,
    /// A request that is held back counts as beginning when it is let go.
    pub held_until: Option<Instant>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub(super) id: String,
    pub(super) session: String,
    pub(super) frame: String,
    pub url: String,
    /// Whether its method is one that may change something.
    pub writes: bool,
    pub kind: RequestKind,
    pub began: Instant,
    pub open: bool,
    pub status: Option<u64>,
    /// When its status or its end last came.
    pub heard: Option<Instant>,
    pub(super) has_new_chunk: bool,
    /// Chrome's name for the network error.
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RequestKind {
    /// A tab's next document.
    Page,
    /// A script's request, or a frame's document.
    Data,
    /// A script or a stylesheet.
    Asset,
    /// A message on a WebSocket. Any message that comes back answers it.
    Message,
    /// One that may carry something, and whose answer we do not hear or the page does not wait for.
    Beacon,
}

impl Request {
    /// One that has just begun.
    pub fn new(kind: RequestKind, url: String, writes: bool) -> Self {
        let (id, session, frame) = Default::default();
        let (began, open) = (Instant::now(), kind != RequestKind::Beacon);
        Self {
            id,
            session,
            frame,
            url,
            writes,
            kind,
            began,
            open,
            status: None,
            heard: None,
            has_new_chunk: false,
            error: None,
        }
    }

    /// The page gave it up, or it became a download, or another navigation replaced it.
    pub fn was_aborted(&self) -> bool {
        self.error.as_deref() == Some(ABORTED)
    }

    /// What went wrong, unless the page itself meant that.
    pub fn fault(&self) -> Option<String> {
        let error = self.error.clone().filter(|_| !self.was_aborted());
        error.or(self.status.filter(|status| *status >= 400).map(|status| status.to_string()))
    }
}

impl Traffic {
    pub fn begin(&mut self, mut request: Request) {
        request.began = self.held_until.map_or(request.began, |until| until.max(request.began));
        // A redirect goes on under the same id.
        self.end(&request.id);
        if self.requests.len() == MAX_KEPT {
            self.requests.pop_front();
        }
        self.requests.push_back(request);
    }

    /// Begins a request in place of the last of its id, so that a chatty page does not crowd the others out.
    pub fn repeat(&mut self, request: Request) {
        self.requests.retain(|earlier| earlier.id != request.id);
        self.begin(request);
    }

    pub fn answer(&mut self, id: &str, status: u64) {
        if let Some(request) = self.find(id) {
            (request.status, request.heard) = (Some(status), Some(Instant::now()));
        }
    }

    pub fn note_chunk(&mut self, id: &str) {
        if let Some(request) = self.find(id) {
            request.has_new_chunk = true;
        }
    }

    /// Ends it unless it is recent, or a chunk has come since the last call. Says whether it is still open.
    pub fn keep_open_if_growing(&mut self, id: &str, silence: Duration) -> bool {
        self.find(id).is_some_and(|request| {
            request.open &= std::mem::take(&mut request.has_new_chunk) || request.began.elapsed() < silence;
            request.open
        })
    }

    pub fn fail(&mut self, id: &str, error: String) {
        if let Some(request) = self.find(id) {
            (request.open, request.error) = (false, Some(error));
        }
    }

    pub fn end(&mut self, id: &str) {
        if let Some(request) = self.find(id) {
            (request.open, request.heard) = (false, Some(Instant::now()));
        }
    }

    /// A message has come on that socket.
    pub fn note_reply(&mut self, id: &str) {
        let taken = self.find(id).filter(|message| message.open).map(|message| message.began.elapsed());
        self.slowest_reply = self.slowest_reply.max(taken);
        self.end(id);
    }

    /// How long a reply to a message may be expected to take at most, once there has been one.
    pub fn reply_time(&self) -> Option<Duration> {
        self.slowest_reply.map(|slowest| slowest * 2 + REPLY_MARGIN)
    }

    /// Chrome reports no end for the requests of a document that has gone.
    pub fn abandon(&mut self, lost: impl Fn(&Request) -> bool) {
        self.requests.iter_mut().filter(|request| lost(request)).for_each(|request| request.open = false);
    }

    pub fn since(&self, moment: Instant) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(move |request| request.began >= moment)
    }

    fn find(&mut self, id: &str) -> Option<&mut Request> {
        self.requests.iter_mut().rev().find(|request| request.id == id)
    }
}
