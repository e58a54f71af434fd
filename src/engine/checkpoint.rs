//! All that is needed to go on in another browser.
//!
//! Stored checkpoints must open in every later release: a new field needs a default, and no field is renamed.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::gesture::Gesture;
use super::position::Position;
use crate::dom::{Fingerprint, Node};
use crate::page::WebStorage;
use crate::task::{Answer, Approval, Ask, ControlRef, Cookie, PauseKind, Records, Secret};
use crate::text;

/// It holds secrets, so it is only ever stored encrypted.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub(super) position: Position,
    /// Only a checkpoint of 0.1.0 holds them. Later ones count the changes that the host keeps.
    #[serde(skip_serializing)]
    pub(super) records: Records,
    pub(super) record_changes: usize,
    /// What `input` pauses were given.
    pub(super) provided: Map<String, Value>,
    pub(super) provided_secrets: IndexMap<String, Secret>,
    /// Every text to mask, including what a person typed.
    pub(super) masked: Vec<String>,
    /// The page as the last finished step left it.
    pub(super) place: Place,
    pub(super) cookies: Vec<Cookie>,
    pub(super) storage: Vec<WebStorage>,
    pub(super) intent: Option<Intent>,
    /// The gated presses made so far.
    pub(super) committed: Vec<Commitment>,
    /// The pause that this was saved for.
    pub(super) pending: Option<Pending>,
    pub(super) grant: Option<Grant>,
    /// What an open-ended step has done so far.
    pub(super) history: Vec<Turn>,
    /// The last steps and how each went, for a rescuer.
    pub(super) log: Vec<String>,
    /// Whether a condition has held on the page since the last action.
    pub(super) verified: bool,
}

/// How to bring a page back.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub url: String,
    /// What was done since it loaded and is safe to do again.
    pub redo: Vec<Redo>,
    /// What its fields and toggles then showed, by name.
    pub shown: Vec<(String, String)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Redo {
    pub on: Option<Fingerprint>,
    pub gesture: Gesture,
    pub sets_value: bool,
    /// It typed a secret, or a part of one too short for the masker to know.
    #[serde(default)]
    pub is_secret: bool,
}

/// A press that was about to be made, kept until its result is known and can be shown again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Intent {
    pub control: ControlRef,
    /// What a gated press counts as once it is known to have been made.
    pub commitment: Option<Commitment>,
    /// Whether its step ends with it.
    pub last: bool,
    /// Whether any request of it may be unanswered.
    pub open: bool,
    /// The address that it led to. Opening that again could repeat it.
    pub requested: Option<String>,
    /// Where to go back to if it did not happen.
    pub position: Position,
    pub place: Place,
}

impl Intent {
    pub fn is_gated(&self) -> bool {
        self.commitment.is_some()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commitment {
    pub control: Fingerprint,
    /// What the page's own dialog asked, which alone tells one OK from another.
    pub question: Option<String>,
    pub rounds: Vec<(usize, usize)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pending {
    pub ask: Ask,
    /// The control to approve, the candidates to review or the fields to sign in with.
    pub about: Vec<Fingerprint>,
    /// The step has more to do after the press that is to be approved.
    #[serde(default)]
    pub midway: bool,
}

impl Pending {
    pub fn new(message: &str, kind: PauseKind, about: &[Node]) -> Self {
        let about = about.iter().copied().map(Fingerprint::of).collect();
        Self { ask: Ask { message: text::sentence(message), kind }, about, midway: false }
    }

    /// Whether this answer says that a person made the press by hand.
    pub fn is_done_by_hand(&self, answer: &Answer) -> bool {
        matches!((&self.ask.kind, answer), (PauseKind::Approval(_), Answer::Continue { .. }))
    }
}

/// An approval that has not been used yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Grant {
    pub approval: Approval,
    pub context: String,
    pub max_amount: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub operation: String,
    pub target: String,
    pub outcome: Value,
    pub changed: bool,
    /// For a press inside a list's item, what its copies on the other items have in common with it.
    pub kind_in_list: Option<String>,
}

impl Turn {
    /// A press whose effect this browser did not see.
    pub fn unseen(target: String, outcome: &str) -> Self {
        Self { operation: "click".into(), target, outcome: outcome.into(), changed: true, kind_in_list: None }
    }
}
