//! Puts a new browser where the task is: at its start, or where its checkpoint left it.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::checkpoint::{Intent, Pending, Place, Redo, Turn};
use super::halt::{Halt, Result};
use super::run::Run;
use super::saving::shown;
use super::thresholds::{NAVIGATION_WAIT, WAIT_SLICE};
use crate::dom::risk::risk_of;
use crate::dom::{Control, Found};
use crate::page::{Mark, Patience, Spot, WebStorage};
use crate::task::{Action, Answer, Event, PauseKind, Step, StopReason, StorageState};

/// How long a control that was used before gets to appear again.
const REDO_WAIT: Duration = Duration::from_secs(3);

fn lost(why: impl std::fmt::Display) -> Halt {
    Halt::Stop(
        StopReason::WorkerLost,
        format!("The task's browser was lost, and its page could not be brought back: {why}"),
    )
}

fn is_check(step: &Step) -> bool {
    matches!(step.action, Action::Verify(_) | Action::WaitFor(_))
}

impl Run<'_> {
    pub async fn begin(&mut self, profile: Option<StorageState>) -> Result<()> {
        if let Some(StorageState { cookies, origins }) = profile {
            let storage = origins.into_iter().map(|kept| WebStorage {
                origin: kept.origin,
                local: kept.local_storage,
                session: Vec::new(),
            });
            (self.state.cookies, self.state.storage) = (cookies, storage.collect());
            self.load_login().await?;
        }
        self.load(&self.spec.definition.url.clone()).await?;
        self.keep_place();
        Ok(())
    }

    /// Says whether any step is left to run.
    pub async fn restore(&mut self, mut answer: Option<Answer>) -> Result<bool> {
        self.record(Event::Resume { url: self.state.place.url.clone() });
        let mut pending = self.state.pending.take();
        if let (Some(pending), Some(answer)) = (&pending, &answer) {
            self.credit_person(pending, answer);
        }
        if let Some(Answer::Continue { cookies, .. }) = &answer {
            self.state.cookies.extend(self.with_domains(cookies));
        }
        self.load_login().await?;
        let here = self.state.place.url.clone();
        let doubt = self
            .state
            .intent
            .clone()
            .filter(|intent| intent.open || intent.requested.as_ref().is_none_or(|url| *url == here));
        if let Some(intent) = doubt {
            let was_asked =
                pending.take().is_some_and(|pending| matches!(pending.ask.kind, PauseKind::OutcomeUnknown { .. }));
            let answer = match answer.take().filter(|_| was_asked) {
                Some(answer) => answer,
                None => self.ask_outcome(&intent).await?,
            };
            if !self.resolve(intent, answer) {
                return Ok(false);
            }
        }
        self.state.intent = None;
        if let (Some(pending), Some(answer)) = (&pending, &answer)
            && pending.is_done_by_hand(answer)
            && !pending.midway
            && self.state.position.remaining().into_iter().skip(1).all(is_check)
        {
            // A person made the press in a browser that is gone, and its result went with it.
            return Ok(false);
        }
        self.bring_back(self.state.place.clone()).await?;
        self.keep_place();
        if let (Some(pending), Some(answer)) = (pending, answer) {
            match self.apply(pending, answer).await {
                Ok(()) | Err(Halt::Again | Halt::Failed(_)) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(true)
    }

    async fn ask_outcome(&mut self, intent: &Intent) -> Result<Answer> {
        let name = &intent.control.name;
        let message = match intent.open {
            true => format!(
                "The browser was lost while \"{name}\" was being pressed, so it is not known whether that went through"
            ),
            false => format!("\"{name}\" was pressed, and the page with its result was lost"),
        };
        self.ask(&Pending::new(&message, PauseKind::OutcomeUnknown { control: intent.control.clone() }, &[])).await
    }

    /// Moves the checkpoint to before or after a press in doubt. Says whether any step is left that needs the page.
    fn resolve(&mut self, intent: Intent, answer: Answer) -> bool {
        let state = &mut self.state;
        (state.intent, state.grant, state.verified) = (None, None, false);
        let has_moved_on = state.position.visit() != intent.position.visit();
        let Answer::Continue { url, .. } = answer else {
            if intent.is_gated() && (has_moved_on || !intent.open) {
                state.committed.pop();
            }
            (state.position, state.place) = (intent.position, intent.place);
            return true;
        };
        let control = intent.control;
        state.committed.extend(intent.commitment);
        if !has_moved_on && intent.last {
            state.position.advance();
        } else if !has_moved_on {
            state.history.push(Turn::unseen(control.name, "It went through, and the page was then loaded again."));
        }
        state.position.next_step();
        let only_checks = state.position.remaining().into_iter().all(is_check);
        // The page from before the press is safe to open, unless it is one that the press asked for as well.
        let earlier = Some(intent.place.url).filter(|url| Some(url) != intent.requested.as_ref());
        let url = url.map(String::from).or(earlier).unwrap_or_else(|| self.spec.definition.url.to_string());
        state.place = Place { url, ..Place::default() };
        !only_checks
    }

    async fn load(&mut self, url: &Url) -> Result<()> {
        match self.load_once(url).await {
            Err(_) if self.rides_out_network_change().await => self.load_once(url).await,
            loaded => loaded,
        }
    }

    async fn load_once(&mut self, url: &Url) -> Result<()> {
        self.view.outdate();
        self.view.mark = Mark::default();
        self.sight.browser.navigate(url).await?;
        self.look(Patience::Brief).await.map(drop)
    }

    async fn load_login(&mut self) -> Result<()> {
        let browser = &self.sight.browser;
        let refused = browser.set_cookies(&self.state.cookies).await;
        if !refused.is_empty() {
            tracing::warn!(cookies = refused.len(), "Chrome refused saved cookies");
        }
        let filled: Vec<_> = self
            .state
            .storage
            .iter()
            .filter(|storage| !storage.local.is_empty() || !storage.session.is_empty())
            .collect();
        if filled.is_empty() {
            return Ok(());
        }
        browser.serve_blank_pages(true).await?;
        for storage in filled {
            let Some(origin) = Url::parse(&storage.origin).ok().filter(|url| url.scheme().starts_with("http")) else {
                continue;
            };
            browser.navigate(&origin).await?;
            self.attend(browser.await_navigation(NAVIGATION_WAIT)).await??;
            if browser.load_failure().is_none() {
                self.sight.write_storage(storage).await?;
            }
        }
        Ok(browser.serve_blank_pages(false).await?)
    }

    async fn bring_back(&mut self, place: Place) -> Result<()> {
        let url = Url::parse(&place.url).ok().filter(|url| url.scheme().starts_with("http"));
        self.load(&url.ok_or_else(|| lost("it had no address of its own"))?).await?;
        for redo in place.redo {
            self.redo(redo).await?;
        }
        let began = Instant::now();
        loop {
            let now = shown(&*self.look(Patience::Full).await?);
            // A field that has gone took nothing with it if it was empty.
            let differs = |field: &&(String, String)| {
                !now.contains(field)
                    && (now.iter().any(|(name, _)| *name == field.0) || !matches!(field.1.as_str(), "" | "false"))
            };
            match place.shown.iter().find(differs) {
                None => return Ok(()),
                Some((name, _)) if began.elapsed() > REDO_WAIT => {
                    return Err(lost(format!("\"{name}\" does not show what it did")));
                }
                Some(_) => self.await_change(WAIT_SLICE).await?,
            }
        }
    }

    /// Does one thing again. One that cannot be done is left out, and the comparison of fields has the last word.
    async fn redo(&mut self, redo: Redo) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < REDO_WAIT {
            let screen = self.look(Patience::Brief).await?;
            let found =
                redo.on.as_ref().and_then(|print| print.find_loosely(&screen)).map(|node| Found::new(&screen, node));
            let node = found.as_ref().map(Found::node);
            let spot = match &found {
                Some(found) if redo.gesture.needs_pointer() => self.aim(found).await?.ok(),
                None if redo.on.is_some() => None,
                _ => Some(Spot::default()),
            };
            if let Some(spot) = spot {
                // A page that kept its own state shows it already, and a second press would undo it.
                let is_kept = |control: &Control| {
                    control.is_toggle()
                        && control.checked.is_some_and(|checked| {
                            self.state.place.shown.contains(&(control.name.clone(), checked.to_string()))
                        })
                };
                let commits = node.is_some_and(|node| !redo.sets_value && risk_of(node).is_some());
                if commits || node.and_then(|node| node.control()).is_some_and(is_kept) {
                    return Ok(());
                }
                if let Some(node) = node.filter(|_| redo.is_secret) {
                    self.sight.mark_secret(node);
                }
                self.check()?;
                self.view.outdate();
                self.view.mark = self.sight.mark(&screen, node.and_then(|node| node.document())).await;
                self.layers.expect_own((!redo.sets_value).then(|| screen.clone()));
                if redo.gesture.perform(&self.sight, node, spot).await.unwrap_or(false) {
                    self.look(if redo.sets_value { Patience::Typing } else { Patience::Brief }).await?;
                    self.trail.add(redo);
                    return Ok(());
                }
            }
            self.await_change(WAIT_SLICE).await?;
        }
        Ok(())
    }
}
