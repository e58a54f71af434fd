//! Looks at the page once it has settled. It gives the page no input.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::halt::Halt;
use super::task::Task;
use super::thresholds::{LOADING_WAIT, NAVIGATION_WAIT};
use crate::browser::{BrowserError, Content, Download, LoadFailure, Picture, Request, RequestKind, Trace};
use crate::dom::private::learn_secrets;
use crate::dom::{Control, DocumentId, Found, Frame, Node, Snapshot, reading};
use crate::page::{Mark, Miss, Page, Patience, ReadBack, Spot};
use crate::task::{Event, StopReason};
use crate::text::{self, Phrase};

/// A look this recent serves the next step too. Whatever is pressed is checked again in any case.
const FRESH: Duration = Duration::from_millis(50);

pub struct View<'a> {
    task: &'a Task<'a>,
    page: Arc<dyn Page>,
    snapshot: Option<Arc<Snapshot>>,
    /// The last action.
    mark: Mark,
    /// How long the page was given to settle, and when. `None` once the snapshot may be out of date.
    settled: Option<(Patience, Instant)>,
    /// The last document that was seen. A JavaScript dialog is none.
    document: Option<DocumentId>,
    /// When the action that led to it was made.
    loaded_at: Instant,
    /// The snapshot shows nothing that came after this.
    looked_at: Instant,
    /// The CSS selectors that looks test.
    selectors: Vec<String>,
    /// The page did not load, and the task has dealt with that.
    is_blank: bool,
}

/// What a look found.
pub enum Sighting {
    Same(Arc<Snapshot>),
    NewAddress(Arc<Snapshot>),
    NewDocument(Arc<Snapshot>),
    /// The page has closed the task's only tab.
    NoTab,
}

impl<'a> View<'a> {
    pub fn new(task: &'a Task<'a>, page: Arc<dyn Page>) -> Self {
        Self {
            task,
            page,
            snapshot: None,
            mark: Mark::default(),
            settled: None,
            document: None,
            loaded_at: Instant::now(),
            looked_at: Instant::now(),
            selectors: Vec::new(),
            is_blank: false,
        }
    }

    /// The page as last seen.
    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        self.snapshot.as_ref()
    }

    pub fn outdate(&mut self) {
        self.settled = None;
    }

    /// Whatever the page does from this mark on is its reaction.
    pub fn restart(&mut self, mark: Mark) {
        (self.mark, self.settled, self.is_blank) = (mark, None, false);
    }

    pub fn test_selectors(&mut self, selectors: Vec<String>) {
        if selectors != self.selectors {
            self.page.test_selectors(selectors.clone());
            (self.selectors, self.settled) = (selectors, None);
        }
    }

    /// Until the next input, a page that did not load is seen as an empty one at the last address.
    pub fn forgive_load(&mut self) {
        self.is_blank = self.page.load_failure().is_some();
        if self.is_blank {
            let url = self.snapshot.as_ref().map(|last| last.url.clone()).unwrap_or_default();
            self.snapshot = Some(Arc::new(reading::blank(url)));
        }
    }

    /// The last errors of the page's scripts, and the last requests that failed, masked.
    pub fn faults_since(&self, moment: Instant) -> (Vec<String>, Vec<String>) {
        const KEPT: usize = 5;
        let last = |lines: Vec<String>| {
            let shown = |line: &String| text::clip(&self.task.masker.mask(line), 300);
            lines[lines.len().saturating_sub(KEPT)..].iter().map(shown).collect()
        };
        let failed = |request: Request| Some(format!("{}: {}", request.fault()?, request.url));
        let errors = self.page.trace(Some(moment)).console.into_iter().map(|line| line.text);
        (last(errors.collect()), last(self.page.requests_since(moment).into_iter().filter_map(failed).collect()))
    }

    pub fn trace(&self) -> Trace {
        self.page.trace(None)
    }

    pub async fn pdf(&self) -> Result<Vec<u8>, BrowserError> {
        self.page.pdf(&self.task.masker).await
    }

    pub fn acted_at(&self) -> Instant {
        self.mark.at
    }

    /// Whether a conclusion can be drawn from the snapshot.
    pub fn is_final(&self) -> bool {
        self.settled.is_some_and(|(patience, _)| patience >= Patience::Full)
    }

    /// Those since the last action.
    pub fn requests(&self) -> Vec<Request> {
        self.page.requests_since(self.mark.at)
    }

    pub fn requests_since(&self, moment: Instant) -> Vec<Request> {
        self.page.requests_since(moment)
    }

    pub async fn look(&mut self, mut patience: Patience) -> Result<Sighting, Halt> {
        if let Some(blank) = self.snapshot.clone().filter(|_| self.is_blank) {
            self.settled = Some((Patience::Full, Instant::now()));
            return Ok(Sighting::Same(blank));
        }
        if let (Some(snapshot), Some((given, at))) = (&self.snapshot, self.settled)
            && given >= patience
            && at.elapsed() < FRESH
        {
            return Ok(Sighting::Same(snapshot.clone()));
        }
        loop {
            self.task.check()?;
            if self.page.tabs().is_empty() {
                return Ok(Sighting::NoTab);
            }
            self.await_navigation().await?;
            let seen = self.snapshot.clone().zip(self.settled);
            let is_unchanged = self.page.settle(&self.mark, patience, seen.as_ref().map(|(seen, _)| &**seen)).await;
            self.looked_at = Instant::now();
            let looked = match (is_unchanged, seen) {
                (Ok(_), _) if self.page.tab().is_ok_and(|tab| tab.is_navigating() && tab.dialog.is_none()) => {
                    continue;
                }
                (Ok(true), Some((seen, (given, _)))) => {
                    patience = patience.max(given);
                    Ok(seen)
                }
                (Ok(_), _) => self.page.snapshot().await.map(Arc::new),
                (Err(fault), _) => Err(fault),
            };
            match looked {
                Err(BrowserError::Gone | BrowserError::Dialog) => self.outdate(),
                Err(fault) if fault != BrowserError::Lost && self.page.tabs().is_empty() => {}
                looked => {
                    let snapshot = looked?;
                    return self
                        .page
                        .load_failure()
                        .map_or_else(|| Ok(self.observe(snapshot, patience)), |failure| Err(failure.into()));
                }
            }
        }
    }

    async fn await_navigation(&self) -> Result<(), Halt> {
        if self.page.tab()?.is_navigating() && !self.task.attend(self.page.await_navigation(NAVIGATION_WAIT)).await?? {
            let address = text::clip(self.page.tab()?.destination(), 300);
            self.page.stop_loading();
            let message = format!("{address} did not answer within {} seconds", NAVIGATION_WAIT.as_secs());
            return Err(Halt::stop(StopReason::NavigationFailed, message));
        }
        self.page.load_failure().map_or(Ok(()), |failure| Err(failure.into()))
    }

    fn observe(&mut self, snapshot: Arc<Snapshot>, patience: Patience) -> Sighting {
        let before = self.snapshot.replace(snapshot.clone());
        self.settled = Some((patience, Instant::now()));
        learn_secrets(&snapshot, &self.task.masker);
        self.task.journal.set_page(&snapshot);
        let Some(Frame { document, .. }) = snapshot.frames.first() else { return Sighting::Same(snapshot) };
        let is_new = self.document.replace(document.clone()).as_ref() != Some(document);
        if !is_new && before.is_none_or(|before| before.url == snapshot.url) {
            return Sighting::Same(snapshot);
        }
        if is_new {
            self.loaded_at = self.mark.at;
            self.task.meter().count(|usage| usage.pages += 1);
        }
        let (url, title) = (snapshot.url.clone(), snapshot.title.clone());
        self.task.journal.record(Event::Observation { url, title, controls: snapshot.controls().count() });
        if is_new { Sighting::NewDocument(snapshot) } else { Sighting::NewAddress(snapshot) }
    }

    /// Returns when the page has changed, or at the limit in case it did so unannounced, but not before `rest`.
    pub async fn await_change(&mut self, limit: Duration, rest: Duration) -> Result<(), Halt> {
        // A page that never stops changing must not have a core to itself.
        const BREATH: Duration = Duration::from_millis(15);
        if let Some(snapshot) = &self.snapshot {
            tokio::join!(self.page.await_change(snapshot, limit), tokio::time::sleep(limit.min(BREATH).max(rest)));
        }
        self.outdate();
        self.task.check()
    }

    /// Whether the last look may lack the answer to this. One that came during the look may not be drawn in it.
    pub fn awaits(&self, request: &Request) -> bool {
        request.open && request.status.is_none()
            || request.began < self.looked_at && request.heard > Some(self.looked_at)
    }

    /// Whether anything that this document asked for is unanswered.
    pub fn is_fetching(&self) -> bool {
        let is_awaited =
            |request: &Request| matches!(request.kind, RequestKind::Data | RequestKind::Asset) && self.awaits(request);
        self.page.requests_since(self.loaded_at).iter().any(is_awaited)
    }

    /// Whether data has come that the last look was too early to show.
    pub fn is_behind(&self) -> bool {
        let is_late = |request: &Request| request.kind == RequestKind::Data && request.heard > Some(self.looked_at);
        self.page.requests_since(self.loaded_at).iter().any(is_late)
    }

    /// Whether the page is empty, or is waiting for the answer to something that it sent or shows that it waits for.
    pub fn is_loading(&self) -> bool {
        let is_sending = self.requests().iter().any(|request| request.open && request.writes);
        let is_empty =
            |snapshot: &Snapshot| !self.is_blank && snapshot.text().is_empty() && snapshot.controls().next().is_none();
        // A long poll is always open, and "Loading" can be a product or a status, so neither says it alone.
        let shows_waiting = |snapshot: &Snapshot| {
            let notices: Vec<_> = snapshot
                .text()
                .lines()
                .filter(|line| line.len() < 60 && Phrase::Loading.within(line).is_some())
                .collect();
            notices.iter().any(|line| line.ends_with('…') || line.ends_with("..."))
                || !notices.is_empty() && self.is_fetching()
        };
        is_sending || self.snapshot.as_deref().is_some_and(|snapshot| is_empty(snapshot) || shows_waiting(snapshot))
    }

    /// The page's address, if the page is a refusal that asks for HTTP authentication.
    pub fn challenged_address(&self) -> Option<Url> {
        self.page.tab().ok().filter(|tab| tab.challenged)?.url.parse().ok()
    }

    pub fn has_http_login(&self, url: &Url) -> bool {
        self.page.http_logins().iter().any(|login| login.origin == url.origin().ascii_serialization())
    }

    /// A page that does not answer is waited for this long from now, but not past the task's own limit.
    pub fn allow_busy(&self, time: Duration) {
        self.page.allow_busy(time.min(self.task.meter().time_left()));
    }

    pub fn has_network_changed(&self) -> bool {
        matches!(self.page.load_failure(), Some(LoadFailure::NetworkChanged(_)))
    }

    /// What is left of `limit` after `spent`. A page that is loading gets more.
    pub fn time_left(&self, limit: Duration, spent: Duration) -> Duration {
        (limit + if self.is_loading() { LOADING_WAIT } else { Duration::ZERO }).saturating_sub(spent)
    }

    /// A card's link is often stretched over its words, and is then what a press on them means.
    pub async fn receiver_of(&self, on: &Found) -> Result<Option<Found>, BrowserError> {
        if on.node().control.is_some() {
            return Ok(None);
        }
        let Err(Miss::Covered(Some(by))) = self.page.aim(on.node()).await? else { return Ok(None) };
        let is_its_own = |cover: &Node| {
            let mut cards =
                on.node().ancestors().take(3).filter(|outer| !matches!(outer.tag.as_str(), "body" | "html"));
            cover.control().is_some_and(Control::is_link) && cards.any(|card| card.contains(*cover))
        };
        Ok(on.snapshot.find(&by).filter(is_its_own).map(|link| Found::new(&on.snapshot, link)))
    }

    pub async fn read_back(&self, field: Node<'_>) -> Result<Option<ReadBack>, BrowserError> {
        self.page.read_back(field).await
    }

    pub async fn selection(&self, snapshot: &Snapshot) -> Result<String, BrowserError> {
        self.page.selection(snapshot).await
    }

    pub async fn accessible(&self, node: Node<'_>) -> Option<(String, String)> {
        self.page.accessible(node).await
    }

    pub async fn screenshot(&self, picture: Picture) -> Result<Vec<u8>, BrowserError> {
        self.page.screenshot(picture, &self.task.masker).await
    }

    pub async fn blank_spot(&self) -> Result<Option<Spot>, BrowserError> {
        self.page.blank_spot().await
    }

    pub async fn await_chooser(&self, limit: Duration) -> Result<bool, BrowserError> {
        self.page.await_chooser(limit).await
    }

    /// Until the guard is dropped, a file that the page shows or prints is a download. New tabs close with it.
    pub fn catch_files(&self, snapshot: &Snapshot) -> Box<dyn Send + Sync> {
        self.page.catch_files(snapshot)
    }

    pub fn downloads(&self) -> Vec<Download> {
        self.page.downloads()
    }

    /// The download that follows the `earlier` ones, once it has begun or, with `ended`, once it is over.
    pub async fn await_download(&self, earlier: usize, limit: Duration, ended: bool) -> Result<Option<Download>, Halt> {
        Ok(self.task.attend(self.page.await_download(earlier, limit, ended)).await??)
    }

    pub fn staging_folder(&self) -> std::path::PathBuf {
        self.page.staging_folder()
    }

    pub async fn read_download(&self, download: &Download) -> Result<Box<dyn Content>, BrowserError> {
        self.page.read_download(download, &self.task.masker).await
    }

    /// Moves to another of the task's tabs if it passes the test, and says whether one did.
    pub async fn find_tab(&mut self, test: impl Fn(&Snapshot) -> bool) -> Result<bool, BrowserError> {
        let here = self.page.tab()?;
        for tab in
            self.page.tabs().iter().rev().filter(|tab| tab.id != here.id && !tab.is_navigating() && tab.crash.is_none())
        {
            self.page.switch_to(tab);
            if self.page.snapshot().await.is_ok_and(|snapshot| test(&snapshot)) {
                self.outdate();
                return Ok(true);
            }
            self.page.switch_to(&here);
        }
        Ok(false)
    }
}
