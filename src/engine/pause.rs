//! A question for a person, with what the engine needs in order to use the answer.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::dom::{Fingerprint, Node, Snapshot};
use crate::task::{Ask, PauseKind};
use crate::text;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pause {
    pub ask: Ask,
    /// The control to approve, the candidates to review or the fields to sign in with.
    pub about: Vec<Fingerprint>,
    /// The step has more to do after the press that is to be approved.
    pub midway: bool,
    /// The address that asked for HTTP authentication, if that is the login which is wanted.
    pub challenged: Option<Url>,
}

impl Pause {
    pub fn new(message: &str, kind: PauseKind, about: &[Node]) -> Self {
        let about = about.iter().copied().map(Fingerprint::of).collect();
        Self { ask: Ask { message: text::sentence(message), kind }, about, midway: false, challenged: None }
    }

    pub fn challenge(snapshot: &Snapshot) -> Self {
        Self::new(&format!("{} shows a challenge that a person must pass", snapshot.host()), PauseKind::Captcha, &[])
    }
}
