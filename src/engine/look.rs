//! Looking at the page once it has settled, and waiting for it to change.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::halt::{Halt, Result};
use super::run::Run;
use super::thresholds::{LOADING_WAIT, NAVIGATION_WAIT, WAIT_SLICE};
use crate::browser::BrowserError;
use crate::dom::Snapshot;
use crate::page::{Mark, Patience};
use crate::task::{Event, StopReason};
use crate::text::{self, Phrase};

/// A look this recent serves the next step too. Whatever is pressed is checked again in any case.
const FRESH: Duration = Duration::from_millis(50);

/// The page as last seen.
#[derive(Default)]
pub struct View {
    pub screen: Option<Arc<Snapshot>>,
    /// The last action.
    pub mark: Mark,
    /// How long the page was given to settle, and when. `None` once the screen may be out of date.
    settled: Option<(Patience, Instant)>,
}

impl View {
    pub fn outdate(&mut self) {
        self.settled = None;
    }

    /// Whether a conclusion can be drawn from the screen.
    pub fn is_final(&self) -> bool {
        self.settled.is_some_and(|(patience, _)| patience >= Patience::Full)
    }
}

impl Run<'_> {
    pub async fn look(&mut self, mut patience: Patience) -> Result<Arc<Snapshot>> {
        if let (Some(screen), Some((given, at))) = (&self.view.screen, self.view.settled)
            && given >= patience
            && at.elapsed() < FRESH
        {
            return Ok(screen.clone());
        }
        loop {
            self.check()?;
            self.await_page().await?;
            let seen = self.view.screen.clone().filter(|_| self.view.settled.is_some());
            let looked = match self.sight.settle(&self.view.mark, patience, seen.as_deref()).await {
                Ok(_) if self.sight.browser.tab().is_ok_and(|tab| tab.is_navigating() && tab.dialog.is_none()) => {
                    continue;
                }
                Ok(true) => seen
                    .inspect(|_| patience = patience.max(self.view.settled.map_or(patience, |(given, _)| given)))
                    .ok_or(BrowserError::Gone),
                Ok(false) => self.sight.look().await.map(Arc::new),
                Err(fault) => Err(fault),
            };
            match looked {
                Err(BrowserError::Gone | BrowserError::Dialog) => self.view.outdate(),
                looked => {
                    let screen = looked?;
                    if let Some(failure) = self.sight.browser.load_failure() {
                        return Err(failure.into());
                    }
                    self.observe(&screen, patience);
                    return Ok(screen);
                }
            }
        }
    }

    /// Waits out a navigation that is under way.
    async fn await_page(&mut self) -> Result<()> {
        let browser = &self.sight.browser;
        if browser.tabs().is_empty() {
            // The page closed the task's only tab, so it gets another on the same address.
            let last = self.view.screen.as_ref().and_then(|screen| screen.url.parse().ok());
            let reopened = last.filter(|_| self.state.intent.as_ref().is_none_or(|intent| !intent.is_gated()));
            browser.navigate(&reopened.unwrap_or_else(|| self.spec.definition.url.clone())).await?;
        }
        let tab = browser.tab()?;
        if tab.is_navigating() && !self.attend(browser.await_navigation(NAVIGATION_WAIT)).await?? {
            let address = text::clip(browser.tab()?.destination(), 300);
            browser.stop_loading();
            let message = format!("{address} did not answer within {} seconds", NAVIGATION_WAIT.as_secs());
            return Err(Halt::Stop(StopReason::NavigationFailed, message));
        }
        browser.load_failure().map_or(Ok(()), |failure| Err(failure.into()))
    }

    fn observe(&mut self, screen: &Arc<Snapshot>, patience: Patience) {
        let before = self.view.screen.replace(screen.clone());
        self.view.settled = Some((patience, Instant::now()));
        self.layers.observe(screen);
        let Some(document) = screen.frames.first() else { return };
        let is_new = self.trail.arrive(&document.document, &screen.url);
        self.meter.usage.pages += u32::from(is_new);
        if is_new || before.is_some_and(|before| before.url != screen.url) {
            let (url, title) = (screen.url.clone(), screen.title.clone());
            self.record(Event::Observation { url, title, controls: screen.controls().count() });
        }
    }

    /// Returns when the page has changed, or after a while in case it did so unannounced.
    pub async fn await_change(&mut self, limit: Duration) -> Result<()> {
        self.save_if_behind().await?;
        if let Some(screen) = &self.view.screen {
            // A page that never stops changing must not have a core to itself.
            let breath = tokio::time::sleep(limit.min(Duration::from_millis(15)).max(self.effort.asked.rest()));
            tokio::join!(self.sight.await_change(screen, limit), breath);
        }
        self.view.outdate();
        self.check()
    }

    /// What to give back when the page does not have what the step needs: another attempt, or in the end a failure.
    pub async fn not_yet(&mut self, reason: impl Into<String>) -> Halt {
        let overtime = if self.is_loading() { LOADING_WAIT } else { Duration::ZERO };
        let left = (self.effort.patience + overtime).saturating_sub(self.effort.began.elapsed());
        if left.is_zero() {
            return Halt::Failed(reason.into());
        }
        self.await_change(left.min(WAIT_SLICE)).await.err().unwrap_or(Halt::Again)
    }

    /// Looks until the page shows something that an action should have brought about. Gives the look that did.
    pub async fn await_effect(
        &mut self,
        limit: Duration,
        shows: impl Fn(&Snapshot) -> bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        let began = Instant::now();
        loop {
            let screen = self.look(Patience::Brief).await?;
            if shows(&screen) {
                return Ok(Some(screen));
            }
            let overtime = if self.is_loading() { LOADING_WAIT } else { Duration::ZERO };
            match (limit + overtime).checked_sub(began.elapsed()) {
                Some(left) => self.await_change(left.min(WAIT_SLICE)).await?,
                None => return Ok(None),
            }
        }
    }

    /// Whether the page is empty, says that it is loading, or is waiting for the answer to something that it sent.
    pub fn is_loading(&self) -> bool {
        let is_sending =
            self.sight.browser.requests_since(self.view.mark.at).iter().any(|request| request.open && request.writes);
        let says_so = |screen: &Snapshot| {
            screen.text().lines().any(|line| line.len() < 60 && Phrase::Loading.within(line).is_some())
        };
        let is_empty = |screen: &Snapshot| screen.text().is_empty() && screen.controls().next().is_none();
        is_sending || self.view.screen.as_deref().is_some_and(|screen| is_empty(screen) || says_so(screen))
    }

    /// Lets what the last action set off reach the page's server before the browser closes.
    pub async fn let_page_finish(&mut self) -> Result<()> {
        if !self.state.verified && !self.view.is_final() {
            self.look(Patience::Full).await?;
        }
        Ok(())
    }
}
