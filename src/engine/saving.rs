//! Keeps the checkpoint true: the place to come back to, the login state, and the intent of a press.

use tokio::time::Instant;

use super::checkpoint::{Commitment, Grant, Intent, Place, Redo};
use super::halt::Result;
use super::run::Run;
use crate::browser::{BrowserError, Request};
use crate::dom::{DocumentId, Handle, Snapshot, host_of};
use crate::task::{ControlRef, same_site};

const MAX_REDO: usize = 300;

/// What has happened in this browser that the checkpoint may not hold yet.
#[derive(Default)]
pub struct Trail {
    document: Option<(DocumentId, String)>,
    redo: Vec<Redo>,
    /// How many entries of `redo` came before the login state was last read.
    captured: usize,
    /// The intent that the newest one replaced, for as long as that press has not been made.
    replaced: Option<Option<Intent>>,
    /// The press about to be made is covered by an earlier one's intent.
    shares_intent: bool,
    /// When the intent's press was made.
    pressed_at: Option<Instant>,
    /// The nodes of gated presses, which stay the same when their words change.
    committed: Vec<(Handle, Vec<(usize, usize)>)>,
    /// An action is under way.
    pub acting: bool,
    /// The stored checkpoint is from before the last action.
    pub behind: bool,
    /// The last action was a gated press.
    pub just_committed: bool,
    /// What that press was cleared for, unless it only answered a dialog.
    pub just_granted: Option<Grant>,
    /// A person made the press that the step was waiting to make.
    pub done_by_hand: bool,
}

impl Trail {
    /// Notes where the task is, and says whether that is a new document.
    pub fn arrive(&mut self, world: &DocumentId, url: &str) -> bool {
        let before = self.document.replace((world.clone(), url.to_owned()));
        let is_new = before.as_ref().is_none_or(|(known, _)| known != world);
        if is_new || before.is_some_and(|(_, known)| known != url) {
            // Under another address the same buttons may mean something else, but what was typed is still there.
            self.redo.retain(|redo| !is_new && redo.sets_value);
            self.captured = 0;
        }
        is_new
    }

    pub fn add(&mut self, redo: Redo) {
        if self.redo.len() < MAX_REDO {
            self.redo.push(redo);
        }
    }

    /// Notes a gated press, which is never done again by a restore.
    pub fn commit(&mut self, node: Handle, rounds: Vec<(usize, usize)>) {
        self.committed.push((node, rounds));
        self.just_committed = true;
        self.redo.retain(|redo| redo.sets_value);
        self.captured = 0;
    }

    /// The rounds in which this node had a gated press.
    pub fn commitments_of(&self, node: Handle) -> impl Iterator<Item = &[(usize, usize)]> {
        self.committed.iter().filter(move |(known, _)| *known == node).map(|(_, rounds)| rounds.as_slice())
    }

    pub fn is_intending(&self) -> bool {
        self.replaced.is_some()
    }
}

/// What the fields and toggles that a person can change show.
pub fn shown(screen: &Snapshot) -> Vec<(String, String)> {
    let states = screen.controls().filter_map(|(_, control)| {
        let value = control
            .field
            .as_ref()
            .filter(|field| !field.read_only && field.kind != "file")
            .map(|field| field.value.clone());
        Some((control.name.clone(), value.or(control.checked.map(|checked| checked.to_string()))?))
    });
    states.take(200).collect()
}

/// Whether the requests that followed a press leave it unknown what came of it.
fn lacks_result(requests: &[Request], site: &str) -> bool {
    let writes = || requests.iter().filter(|request| request.writes);
    // What goes to other sites is mostly statistics, unless nothing else was sent.
    let is_here = |request: &Request| same_site(site, &host_of(&request.url));
    let is_own = |request: &Request| is_here(request) || !writes().any(is_here);
    // A page that has its answer aborts what it no longer needs.
    let has_answer = writes().any(|request| is_own(request) && request.status.is_some_and(|status| status < 400));
    requests.iter().filter(|request| request.writes || request.loads_page).any(|request| match request.status {
        _ if request.error.is_some() && !request.was_aborted() => true,
        Some(status) => status >= 500 && (request.loads_page || is_own(request)),
        None => request.open || request.was_aborted() && is_own(request) && !has_answer,
    })
}

impl Run<'_> {
    /// Makes the page as it is now the one that a restore brings back.
    pub fn keep_place(&mut self) {
        let (Some(screen), Some((_, url))) = (&self.view.screen, &self.trail.document) else { return };
        self.state.place = Place { url: url.clone(), redo: self.trail.redo.clone(), shown: shown(screen) };
    }

    pub async fn save(&mut self) -> Result<()> {
        self.capture().await?;
        self.report();
        self.host.save(&self.state).await?;
        self.trail.behind = false;
        Ok(())
    }

    /// A press is closed in the store by the next save. Before any wait, that cannot be put off.
    pub async fn save_if_behind(&mut self) -> Result<()> {
        let was_open = self.state.intent.as_ref().is_some_and(|intent| intent.open);
        self.close_intent();
        let has_closed = was_open && self.state.intent.as_ref().is_none_or(|intent| !intent.open);
        if self.trail.behind || has_closed { self.save().await } else { Ok(()) }
    }

    pub async fn save_if_gated(&mut self) -> Result<()> {
        if self.trail.just_committed { self.save_if_behind().await } else { Ok(()) }
    }

    /// Brings the checkpoint's login state up to date. A page that cannot be read now keeps what it had.
    pub async fn capture(&mut self) -> Result<()> {
        let is_readable = self.sight.browser.tab().is_ok_and(|tab| tab.dialog.is_none() && !tab.is_navigating());
        let storage = async { if is_readable { self.sight.read_storage().await } else { Ok(None) } };
        let (cookies, storage) = tokio::join!(self.sight.browser.cookies(), storage);
        self.state.cookies = cookies?;
        self.state.masked = self.masker.secrets();
        match storage {
            Ok(Some(storage)) => {
                let known = self.state.storage.iter().position(|known| known.origin == storage.origin);
                let before = known.map(|at| self.state.storage.remove(at));
                let is_empty = storage.local.is_empty() && storage.session.is_empty();
                if before.map_or(!is_empty, |before| before != storage) {
                    self.forget_fresh_presses();
                }
                self.state.storage.push(storage);
            }
            Err(fault @ BrowserError::Lost) => return Err(fault.into()),
            _ => {}
        }
        self.trail.captured = self.trail.redo.len();
        Ok(())
    }

    /// A press that wrote to storage comes back with that storage, and doing it again would double it.
    fn forget_fresh_presses(&mut self) {
        let captured = self.trail.captured;
        for redo in [&mut self.trail.redo, &mut self.state.place.redo] {
            let fresh = redo.split_off(captured.min(redo.len()));
            redo.extend(fresh.into_iter().filter(|redo| redo.sets_value));
        }
    }

    pub fn intend(&mut self, control: ControlRef, commitment: Option<Commitment>, last: bool) {
        self.close_intent();
        let (position, place) = (self.state.position.clone(), self.state.place.clone());
        let intent = Intent { control, commitment, last, open: true, requested: None, position, place };
        // A lesser press must not hide a gated one that is still in doubt, or whose page this is.
        let matters = |earlier: &Intent| earlier.open || earlier.requested.as_ref() == Some(&self.state.place.url);
        let kept =
            self.state.intent.clone().filter(|earlier| !intent.is_gated() && earlier.is_gated() && matters(earlier));
        self.trail.shares_intent = kept.is_some();
        self.trail.replaced = Some(self.state.intent.replace(kept.unwrap_or(intent)));
    }

    /// The intended press was not made.
    pub fn withdraw_intent(&mut self) {
        if let Some(earlier) = self.trail.replaced.take() {
            self.state.intent = earlier;
            self.trail.behind = true;
        }
    }

    /// An action was made: either the intended press, or one that follows an earlier press whose result was seen.
    pub fn move_on_from_intent(&mut self) {
        (self.trail.just_committed, self.trail.just_granted) = (false, None);
        if self.trail.replaced.take().is_some() && !self.trail.shares_intent {
            self.trail.pressed_at = Some(self.view.mark.at);
        } else {
            self.see_result(false);
        }
    }

    /// Drops a gated intent once its result has been seen, unless a restore would have to open the page it led to.
    pub fn see_result(&mut self, is_proof: bool) {
        let here = self.view.screen.as_ref().map(|screen| &screen.url);
        if let Some(intent) = self.state.intent.as_mut().filter(|intent| intent.is_gated()) {
            intent.open &= !is_proof;
            if !intent.open && (intent.requested.is_none() || intent.requested.as_ref() != here) {
                self.state.intent = None;
            }
        }
    }

    /// Closes the intent if everything that its press sent has been answered.
    pub fn close_intent(&mut self) {
        let Some(since) = self.trail.pressed_at.filter(|_| !self.trail.is_intending()) else { return };
        let Some(intent) = &mut self.state.intent else { return };
        let (requests, is_gated) = (self.sight.browser.requests_since(since), intent.is_gated());
        intent.open &= requests.iter().any(|request| request.writes && request.open)
            || is_gated && lacks_result(&requests, &host_of(&intent.place.url));
        if !intent.open && !is_gated {
            self.state.intent = None;
        }
    }

    pub fn in_doubt(&self) -> Option<ControlRef> {
        self.state
            .intent
            .as_ref()
            .filter(|intent| intent.is_gated() && intent.open)
            .map(|intent| intent.control.clone())
    }
}
