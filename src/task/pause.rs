//! The questions that a task asks of its client, and their answers.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::Cookie;

/// What a pause asks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ask {
    /// Why the task is waiting, ending in one full stop.
    pub message: String,
    #[serde(flatten)]
    pub kind: PauseKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PauseKind {
    /// The next press is irreversible or a payment, or a `stop_before` was reached.
    Approval(Approval),
    /// A sign-in, one-time-code or phone wall blocks the step.
    Login { fields: Vec<AskedField> },
    /// A challenge blocks the step.
    Captcha,
    /// A step needs a `${name}` that nothing defines.
    Input { fields: Vec<AskedField> },
    /// Several controls fit and nothing tells them apart.
    Review { candidates: Vec<Candidate> },
    /// A press may have sent something, and its result was never seen.
    OutcomeUnknown { control: ControlRef },
}

/// Exactly what an approval holds for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub consequence: Consequence,
    pub control: ControlRef,
    /// The host of the frame that holds the control.
    pub site: String,
    /// The visible values of the control's own form, dialog or section, by label, with secrets masked.
    pub form: IndexMap<String, String>,
    pub amounts: Vec<Amount>,
}

/// Why a press is gated, least grave first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Consequence {
    Requested,
    Irreversible,
    Payment,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ControlRef {
    pub role: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Amount {
    pub label: String,
    pub value: f64,
    /// The symbol or code as the page shows it.
    pub currency: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AskedField {
    /// The key for this field in an answer's `values`.
    pub name: String,
    pub label: String,
    pub secret: bool,
}

/// A control that a decision weighed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Candidate {
    pub id: String,
    pub role: String,
    pub name: String,
    /// The section, row or dialog around it.
    pub context: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Answer {
    /// Make the press. With `max_amount`, a moving price may rise to that.
    Approve { max_amount: Option<f64> },
    /// End the task. It answers any pause.
    Decline {},
    /// A person dealt with it, or the press in doubt did happen.
    Continue {
        #[serde(default)]
        cookies: Vec<Cookie>,
        url: Option<Url>,
    },
    /// Text for each field that the pause lists.
    Provide { values: IndexMap<String, String> },
    /// The `id` of the control that was meant.
    Choose {
        candidate: String,
        #[serde(default)]
        remember: bool,
    },
    /// The press in doubt did not happen, so make it again.
    Retry {},
}
