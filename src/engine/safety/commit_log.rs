//! Which presses have been made, as a state machine with one transition function.
//!
//! A press that may send something is intended, the log is stored, and only then is the press made. So a stored log
//! either holds the press or was stored after the task had passed it, and a restore that finds one asks a person.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::grant::Grant;
use super::replay_log::Place;
use crate::dom::{Fingerprint, Handle};
use crate::engine::program::{Position, Rounds, Turn};
use crate::task::ControlRef;

/// Bounds the checkpoint of a long loop. Each round may repeat what earlier ones did in any case.
const MAX_REMEMBERED: usize = 1000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CommitLog {
    state: State,
    /// The gated presses that have been made.
    committed: Vec<Commitment>,
    /// An approval that has not been used yet.
    grant: Option<Grant>,
    /// What the last action was cleared for, if it was a gated press on the page itself.
    #[serde(skip)]
    last_grant: Option<Grant>,
    /// A gated press whose request had no answer when the task went on to another.
    unanswered: Option<ControlRef>,
    /// Each address that a gated press led to, with the one that it was made on. Opening it again could repeat that.
    spent: IndexMap<String, String>,
    /// Whether any input has sent something that a second run of the task would send again.
    #[serde(default)]
    has_sent: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// The checkpoint accounts for every press.
    #[default]
    Clear,
    /// It is about to be made, or it may have been.
    Intended(Intent),
    /// It was made, and the site may not have it.
    Sent(Intent),
    /// The site has it, and the task is still on its step or has yet to see its result.
    Answered(Intent),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Intent {
    pub control: ControlRef,
    /// What a gated press counts as once it has been made.
    pub commitment: Option<Commitment>,
    /// Whether its step ends with it.
    pub ends_step: bool,
    /// Whether the task has gone on from it.
    pub passed: bool,
    /// Where to go back to if it did not happen.
    pub position: Position,
    pub place: Place,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Commitment {
    pub control: Fingerprint,
    /// What the page's own dialog asked, which alone tells one OK from another.
    pub question: Option<String>,
    pub rounds: Rounds,
    /// It stays the same when the control's words change.
    #[serde(skip)]
    pub node: Option<Handle>,
}

pub enum Change {
    Approved(Grant),
    Intended(Box<Intent>),
    /// The intended press was not made after all.
    Withdrawn,
    /// An input was made: the intended press if there is one, with what the gate cleared it for.
    Acted(Option<Grant>),
    /// The press sent nothing, so doing it again is harmless.
    SentNothing,
    /// An input sent something, other than to sign in or to ask for a page.
    Sent,
    /// Everything that the press sent has been answered.
    Answered,
    /// A gated press took the tab to this address from that one.
    LedTo {
        address: String,
        from: String,
    },
    /// A person named this address as the one to go on from, so opening it repeats nothing.
    VouchedFor(String),
    /// The task's position has moved past whatever it was doing.
    Passed,
    /// The task is about to act again, so it has read all that it wants of the last result.
    MovedOn,
    /// A check held on the page after the press.
    Confirmed,
    /// A person made a gated press.
    MadeByHand(Commitment),
    /// A person says whether the press in doubt went through.
    Resolved {
        happened: bool,
    },
}

impl CommitLog {
    pub fn apply(&mut self, change: Change) {
        use State::{Answered, Clear, Intended, Sent};
        let is_gated = |intent: &Intent| intent.commitment.is_some();
        self.state = match (std::mem::take(&mut self.state), change) {
            (state, Change::Approved(grant)) => {
                self.grant = Some(grant);
                state
            }
            (state, Change::Sent) => {
                self.has_sent = true;
                state
            }
            (state, Change::Intended(intent)) => {
                if let Sent(earlier) = state
                    && is_gated(&earlier)
                {
                    self.unanswered = Some(earlier.control);
                }
                Intended(*intent)
            }
            (Intended(_), Change::Withdrawn) => Clear,
            (Intended(intent), Change::Acted(grant)) => {
                self.last_grant =
                    grant.filter(|_| intent.commitment.as_ref().is_some_and(|made| made.question.is_none()));
                intent.commitment.iter().for_each(|made| self.commit(made.clone()));
                Sent(intent)
            }
            (state, Change::Acted(_)) => {
                self.last_grant = None;
                state
            }
            (Sent(intent), Change::SentNothing) if !is_gated(&intent) => Clear,
            (Sent(intent), Change::SentNothing | Change::Answered) => Answered(intent),
            (state, Change::LedTo { address, from }) => {
                self.spent.insert(address, from);
                self.spent.drain(..self.spent.len().saturating_sub(MAX_REMEMBERED));
                state
            }
            (state, Change::VouchedFor(address)) => {
                self.spent.shift_remove(&address);
                state
            }
            (mut state, Change::Passed) => {
                if let Sent(intent) | Answered(intent) = &mut state {
                    intent.passed = true;
                }
                self.grant = None;
                state
            }
            (Answered(intent), Change::MovedOn) if intent.passed => Clear,
            (state, Change::Confirmed) => {
                self.unanswered = None;
                match state {
                    Sent(intent) | Answered(intent) if intent.passed && is_gated(&intent) => Clear,
                    state => state,
                }
            }
            (state, Change::MadeByHand(made)) => {
                self.commit(made);
                state
            }
            (Intended(intent), Change::Resolved { happened }) => {
                self.has_sent |= happened;
                intent.commitment.into_iter().filter(|_| happened).for_each(|made| self.commit(made));
                self.grant = None;
                Clear
            }
            (Sent(intent) | Answered(intent), Change::Resolved { happened }) => {
                self.has_sent |= happened;
                if is_gated(&intent) && !happened {
                    self.committed.pop();
                }
                self.grant = None;
                Clear
            }
            (
                state,
                Change::Withdrawn | Change::SentNothing | Change::Answered | Change::MovedOn | Change::Resolved { .. },
            ) => state,
        };
        // The site has it and the position is past it, and only a gated press's result is worth a question.
        if matches!(&self.state, Answered(intent) if intent.passed && !is_gated(intent)) {
            self.state = Clear;
        }
    }

    fn commit(&mut self, made: Commitment) {
        self.grant = None;
        self.committed.push(made);
        self.committed.drain(..self.committed.len().saturating_sub(MAX_REMEMBERED));
    }

    /// The press that a restore must ask about.
    pub fn intent(&self) -> Option<&Intent> {
        match &self.state {
            State::Clear => None,
            State::Intended(intent) | State::Sent(intent) | State::Answered(intent) => Some(intent),
        }
    }

    /// Whether that press may not have reached the site.
    pub fn awaits_answer(&self) -> bool {
        matches!(self.state, State::Intended(_) | State::Sent(_))
    }

    /// Whether a new browser could not go on without a question, though this one soon can.
    pub fn needs_this_browser(&self) -> bool {
        match &self.state {
            State::Clear => false,
            State::Sent(intent) => !intent.passed,
            State::Intended(_) | State::Answered(_) => true,
        }
    }

    /// A gated press whose result has not been seen.
    pub fn in_doubt(&self) -> Option<ControlRef> {
        if self.awaits_answer() { self.in_doubt_if_lost() } else { self.unanswered.clone() }
    }

    /// What is in doubt if the page is lost now. The site's answer may be a refusal that only the page would show.
    pub fn in_doubt_if_lost(&self) -> Option<ControlRef> {
        let current = self.intent().filter(|intent| intent.commitment.is_some());
        current.map(|intent| intent.control.clone()).or_else(|| self.unanswered.clone())
    }

    pub fn may_have_sent(&self) -> bool {
        self.has_sent || self.has_committed() || self.awaits_answer()
    }

    pub fn has_committed(&self) -> bool {
        !self.committed.is_empty()
    }

    /// Whether that gated press has been made since the last round of the caller's loops began.
    pub fn has_made(&self, now: &Commitment) -> bool {
        self.committed.iter().filter(|earlier| earlier.rounds.starts_with(&now.rounds)).any(|earlier| {
            earlier.control == now.control && earlier.question == now.question
                || now.node.is_some() && earlier.node == now.node
        })
    }

    pub fn unused_grant(&self) -> Option<&Grant> {
        self.grant.as_ref()
    }

    pub fn last_grant(&self) -> Option<&Grant> {
        self.last_grant.as_ref()
    }

    /// The address itself, or if opening that could repeat a gated press, the last one before it that could not.
    pub fn safe_address<'a>(&'a self, address: &'a str) -> Option<&'a str> {
        let earlier = std::iter::successors(Some(address), |address| self.spent.get(*address).map(String::as_str));
        earlier.take(MAX_REMEMBERED).find(|address| !self.spent.contains_key(*address))
    }
}

/// Moves a restored task to before or after its press in doubt.
pub fn resolve(log: &mut CommitLog, position: &mut Position, place: &mut Place, happened: bool) {
    let Some(intent) = log.intent().cloned() else { return };
    log.apply(Change::Resolved { happened });
    if !happened {
        (*position, *place) = (intent.position, intent.place);
        return;
    }
    if !intent.passed && intent.ends_step {
        position.advance();
    } else if !intent.passed {
        position.add_turn(Turn::unseen(intent.control.name, "It went through, and the page was then loaded again."));
    }
    if !intent.passed || intent.commitment.is_some() {
        *place = intent.place.after_sending();
    }
}
