//! The requests that a context's pages have made, as far as settling and recovery need them.

use std::collections::VecDeque;

use tokio::time::Instant;

const MAX_KEPT: usize = 500;

#[derive(Default)]
pub struct Traffic(VecDeque<Request>);

#[derive(Debug, Clone)]
pub struct Request {
    pub(super) id: String,
    pub(super) session: String,
    pub(super) frame: String,
    pub url: String,
    /// Whether its method is one that may change something.
    pub writes: bool,
    /// Whether it is for a tab's next document.
    pub loads_page: bool,
    pub began: Instant,
    pub open: bool,
    /// An error status, or Chrome's name for the network error.
    pub fault: Option<String>,
}

impl Traffic {
    /// Whether a page waits on this kind of resource to show what it will show.
    pub fn matters(kind: &str) -> bool {
        matches!(kind, "Document" | "XHR" | "Fetch" | "Script" | "Stylesheet" | "Ping")
    }

    pub fn begin(&mut self, request: Request) {
        // A redirect goes on under the same id.
        self.end(&request.id);
        if self.0.len() == MAX_KEPT {
            self.0.pop_front();
        }
        self.0.push_back(request);
    }

    pub fn fail(&mut self, id: &str, fault: String) {
        if let Some(request) = self.find(id) {
            request.fault = Some(fault);
        }
    }

    pub fn end(&mut self, id: &str) {
        if let Some(request) = self.find(id) {
            request.open = false;
        }
    }

    /// Chrome reports no end for the requests of a document that has gone.
    pub fn abandon(&mut self, lost: impl Fn(&Request) -> bool) {
        self.0.iter_mut().filter(|request| lost(request)).for_each(|request| request.open = false);
    }

    pub fn since(&self, moment: Instant) -> impl Iterator<Item = &Request> {
        self.0.iter().filter(move |request| request.began >= moment)
    }

    fn find(&mut self, id: &str) -> Option<&mut Request> {
        self.0.iter_mut().rev().find(|request| request.id == id)
    }
}
