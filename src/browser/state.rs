//! What events have told us about one browser context.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::BrowserError;
use super::setup::Setup;
use super::trace::Trace;
use super::traffic::Traffic;
use crate::dom::Dialog;
use crate::task::HttpLogin;

#[derive(Default)]
pub struct State {
    /// In the order that they opened.
    pub tabs: Vec<Tab>,
    /// The id of the tab that the task is on.
    pub current: String,
    /// The tab and the frame that each session is for.
    pub sessions: HashMap<String, (String, String)>,
    /// Script worlds by session and frame.
    pub worlds: HashMap<(String, String), Worlds>,
    /// The sessions of the pages' workers, of which only the requests are heard.
    pub workers: HashSet<String>,
    pub traffic: Traffic,
    pub trace: Trace,
    /// The address of each open WebSocket.
    pub sockets: HashMap<String, String>,
    pub downloads: Vec<Download>,
    /// The latest frames to be added. One that gives a download may never have had a script world.
    pub new_frames: VecDeque<String>,
    /// Whether a file that a page shows or prints becomes a download.
    pub catches_files: bool,
    /// What was printed, until its download is read.
    pub printout: Option<Printout>,
    pub printer: Option<Printer>,
    /// Until when a page that does not answer is waited for.
    pub busy_until: Option<Instant>,
    /// Windows that a page has asked for and Chrome has yet to hand us, by when they were asked for.
    pub windows_due: Vec<Instant>,
    pub chooser: Option<Chooser>,
    /// What an HTML5 drag that has begun carries.
    pub drag: Option<serde_json::Value>,
    pub setup: Option<Arc<Setup>>,
    pub http_logins: Vec<HttpLogin>,
    /// The requests that were last given one, newest first.
    pub answered_challenges: VecDeque<String>,
    pub serving_blanks: bool,
    pub disconnected: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Tab {
    /// Also the id of its main frame.
    pub id: String,
    pub session: String,
    pub opener: Option<String>,
    pub url: String,
    /// How many documents it has shown.
    pub documents: u32,
    pub navigation: Navigation,
    /// The address that last failed to load, and Chrome's error for it.
    pub failure: Option<(String, String)>,
    /// Its page is a refusal that asks for HTTP authentication.
    pub challenged: bool,
    pub dialog: Option<Dialog>,
    pub crash: Option<BrowserError>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Navigation {
    #[default]
    Idle,
    /// The page asked to navigate. Chrome does not always say when that comes to nothing.
    Asked(Instant),
    Fetching {
        request: String,
        url: String,
    },
}

impl Tab {
    /// The address that it shows, or the one that it is on its way to.
    pub fn destination(&self) -> &str {
        match &self.navigation {
            Navigation::Fetching { url, .. } => url,
            _ => &self.url,
        }
    }

    /// Whether it is a new window that has yet to request its first page.
    pub fn is_undirected(&self) -> bool {
        self.documents == 0 && matches!(self.navigation, Navigation::Asked(_)) && self.is_navigating()
    }

    pub fn is_navigating(&self) -> bool {
        match self.navigation {
            Navigation::Idle => false,
            Navigation::Asked(when) => when.elapsed() < Duration::from_secs(2),
            Navigation::Fetching { .. } => true,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Download {
    pub guid: String,
    pub name: String,
    pub progress: DownloadProgress,
    /// What it takes on the disk, or will once it is whole.
    pub bytes: u64,
    /// It has no file yet, and is made from the state's `printout`.
    pub is_printout: bool,
}

/// A copy of a document, as it was when it called `print()`.
pub struct Printout {
    pub url: String,
    pub html: String,
}

/// The tab in which a printout is being drawn.
pub struct Printer {
    pub tab: String,
    pub html: String,
    pub has_loaded: bool,
}

/// The file input that last asked for files.
#[derive(Clone)]
pub struct Chooser {
    pub session: String,
    pub node: i64,
    pub takes_several: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DownloadProgress {
    Running,
    Complete,
    Failed,
    /// Over this many bytes.
    TooLarge(u64),
}

#[derive(Default)]
pub struct Worlds {
    pub page: Option<ScriptContext>,
    pub own: Option<ScriptContext>,
    /// The world that our scripts have been sent to.
    pub equipped: Option<ScriptContext>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ScriptContext {
    pub id: i64,
    /// Unlike `id`, never reused by another process.
    pub unique: String,
}

impl State {
    pub fn traces(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.traces)
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == self.current)
    }

    pub fn tab_of(&self, session: &str) -> Option<&Tab> {
        let (id, _) = self.sessions.get(session)?;
        self.tabs.iter().find(|tab| tab.id == *id)
    }

    pub fn tab_of_mut(&mut self, session: &str) -> Option<&mut Tab> {
        let (id, _) = self.sessions.get(session)?;
        self.tabs.iter_mut().find(|tab| tab.id == *id)
    }

    /// The tab whose main frame this is.
    pub fn framed_by(&mut self, frame: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == frame)
    }

    /// Forgets a session. When it is the current tab's, the task returns to that tab's opener.
    pub fn detach(&mut self, session: &str) {
        self.sessions.remove(session);
        self.workers.remove(session);
        self.worlds.retain(|(owner, _), _| owner != session);
        self.traffic.abandon(|request| request.session == session);
        let Some(at) = self.tabs.iter().position(|tab| tab.session == session) else { return };
        let closed = self.tabs.remove(at);
        if closed.id == self.current {
            let opener = self.tabs.iter().find(|tab| Some(&tab.id) == closed.opener.as_ref());
            self.current = opener.or(self.tabs.first()).map(|tab| tab.id.clone()).unwrap_or_default();
        }
    }
}
