//! All that the engine may ask of a browser.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::gesture::Gesture;
use crate::browser::{Content, Download, LoadFailure, Picture, Request, Result, Tab, Trace};
use crate::dom::{DocumentId, Handle, Node, Snapshot};
use crate::task::{Cookie, HttpLogin, IndexedDatabase, OriginStorage, Point, Rect, StorageItem};
use crate::vault::Masker;

/// One task's tabs. Chrome implements it, and so does a page for tests.
#[async_trait]
pub trait Page: Send + Sync {
    /// Fails as `Gone` only while the tab is waiting for its next document.
    async fn snapshot(&self) -> Result<Snapshot>;

    /// Later snapshots tell which nodes match these CSS selectors.
    fn test_selectors(&self, selectors: Vec<String>);

    /// What a press at that point of the window would reach.
    async fn point_at(&self, snapshot: &Snapshot, point: Point) -> Result<Option<Pointed>>;

    /// The page as it would be printed, with secrets masked.
    async fn pdf(&self, masker: &Masker) -> Result<Vec<u8>>;

    /// All that `options.trace` has kept, or only the errors since a moment.
    fn trace(&self, since: Option<Instant>) -> Trace;

    /// Call just before an input: whatever the page schedules or requests from now on is its reaction.
    async fn mark(&self, snapshot: &Snapshot, acted_in: Option<&DocumentId>) -> Mark;

    /// Returns once the page is quiet, or has begun to navigate. Says whether `seen` still shows it as it is.
    async fn settle(&self, mark: &Mark, patience: Patience, seen: Option<&Snapshot>) -> Result<bool>;

    /// Returns when any frame differs from `snapshot`, or at the limit.
    async fn await_change(&self, snapshot: &Snapshot, limit: Duration);

    /// A picture in which the fields that secrets were typed into, and any text that echoes one, are grey.
    async fn screenshot(&self, picture: Picture, masker: &Masker) -> Result<Vec<u8>>;

    /// Hides this field from every later screenshot, whatever the page turns it into.
    fn mark_secret(&self, field: Node);

    /// `None` if the field has left the page.
    async fn read_back(&self, field: Node<'_>) -> Result<Option<ReadBack>>;

    /// What Control+C would copy.
    async fn selection(&self, snapshot: &Snapshot) -> Result<String>;

    /// The browser's own role and name for a node, if it gives them quickly.
    async fn accessible(&self, node: Node<'_>) -> Option<(String, String)>;

    /// Checks that the node is the same, enabled, still and uncovered, scrolling to it if need be.
    async fn aim(&self, node: Node<'_>) -> Result<std::result::Result<Spot, Miss>>;

    /// A place in the window where a press would reach nothing but the page itself.
    async fn blank_spot(&self) -> Result<Option<Spot>>;

    /// Gives false if nothing happened: the page moved, nothing scrolled, the files were not taken, or there was no
    /// page to go back to.
    async fn input(&self, gesture: &Gesture, on: Option<Node<'_>>, spot: Spot) -> Result<bool>;

    /// Lets the page read the task's position.
    async fn share_location(&self) -> Result<()>;

    /// The tab that the task is on.
    fn tab(&self) -> Result<Tab>;

    /// Every tab, once each window that a page has asked for knows where it is going.
    async fn await_tabs(&self) -> Result<Vec<Tab>>;

    fn tabs(&self) -> Vec<Tab>;

    fn switch_to(&self, tab: &Tab);

    /// Waits for a navigation to commit or to come to nothing, and says whether it has.
    async fn await_navigation(&self, limit: Duration) -> Result<bool>;

    async fn earlier_page(&self) -> Result<Option<EarlierPage>>;

    /// Why the tab shows no page.
    fn load_failure(&self) -> Option<LoadFailure>;

    fn stop_loading(&self);

    /// For this long from now, a page that does not answer is waited for.
    fn allow_busy(&self, time: Duration);

    /// Stops a script that will not end, so that the page can be seen a last time.
    fn interrupt_script(&self);

    fn requests_since(&self, moment: Instant) -> Vec<Request>;

    /// Waits until none of the chosen requests that began since `moment` is open, and says whether that came.
    async fn await_requests(
        &self,
        moment: Instant,
        limit: Duration,
        chosen: &(dyn for<'r> Fn(&'r Request) -> bool + Sync),
    ) -> Result<bool>;

    async fn cookies(&self) -> Result<Vec<Cookie>>;

    /// Gives the names of those that the browser refused.
    async fn set_cookies(&self, cookies: &[Cookie]) -> Vec<String>;

    /// Those that were added, or were in an address that was opened.
    fn http_logins(&self) -> Vec<HttpLogin>;

    async fn add_http_login(&self, login: HttpLogin) -> Result<()>;

    /// The storage of the page's origin, unless the page cannot be read now.
    async fn read_storage(&self) -> Result<Option<WebStorage>>;

    /// Call it before the first page is opened.
    async fn write_storage(&self, origins: &[WebStorage]) -> Result<()>;

    /// Where the browser can read files, for `Gesture::Upload`.
    fn staging_folder(&self) -> std::path::PathBuf;

    /// Says whether the last click has opened a file chooser.
    async fn await_chooser(&self, limit: Duration) -> Result<bool>;

    /// Until the guard is dropped, a file that the page shows or prints is a download. New tabs close with it.
    fn catch_files(&self, snapshot: &Snapshot) -> Box<dyn Send + Sync>;

    fn downloads(&self) -> Vec<Download>;

    /// The download that follows the `earlier` ones, once it has begun or, with `ended`, once it is over.
    async fn await_download(&self, earlier: usize, limit: Duration, ended: bool) -> Result<Option<Download>>;

    async fn read_download(&self, download: &Download, masker: &Masker) -> Result<Box<dyn Content>>;
}

/// Where a node can be pressed, in the window.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spot {
    pub point: Point,
    pub rect: Rect,
    /// The press is not to land if the field that it takes the focus from then changes its value.
    pub guards_value: bool,
}

/// The node at a point.
pub struct Pointed {
    pub node: Handle,
    /// Finds it by its place in the markup, where nothing else does.
    pub selector: String,
}

/// The page before this one in the tab's history.
pub struct EarlierPage {
    pub url: String,
    /// Whether a form led to it.
    pub was_submitted: bool,
}

/// Why a node cannot be pressed now.
#[derive(Debug, Clone, PartialEq)]
pub enum Miss {
    /// It is gone, or is no longer what it was when it was chosen.
    Changed,
    Disabled,
    /// No scrolling brings it into view.
    Unseen,
    /// By the outermost node, if known, that lies over it.
    Covered(Option<Handle>),
}

#[derive(Debug, Deserialize)]
pub struct ReadBack {
    /// Whole, and in the clear even for a password.
    pub value: String,
    /// What the field itself says is wrong with that.
    pub complaint: String,
}

/// One origin's web storage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WebStorage {
    pub origin: String,
    pub local: Vec<StorageItem>,
    pub session: Vec<StorageItem>,
    /// `None` if they could not be read.
    pub databases: Option<Vec<IndexedDatabase>>,
}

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
    pub frame: Option<DocumentId>,
}

impl Default for Mark {
    fn default() -> Self {
        Self { at: Instant::now(), frame: None }
    }
}

impl WebStorage {
    pub fn is_empty(&self) -> bool {
        self.local.is_empty() && self.session.is_empty() && self.databases.as_ref().is_none_or(Vec::is_empty)
    }
}

impl From<OriginStorage> for WebStorage {
    fn from(OriginStorage { origin, local_storage, databases }: OriginStorage) -> Self {
        Self { origin, local: local_storage, session: Vec::new(), databases }
    }
}

impl From<WebStorage> for OriginStorage {
    fn from(WebStorage { origin, local, databases, .. }: WebStorage) -> Self {
        Self { origin, local_storage: local, databases }
    }
}
