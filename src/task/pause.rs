//! The questions that a task asks of its client, and their answers.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::decode::{Faults, FieldError, child, unknown};
use super::{Cookie, Step, StepError};

const MAX_COOKIES: usize = 500;

/// What a pause asks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ask {
    /// Why the task is waiting, ending in one full stop.
    pub message: String,
    #[serde(flatten)]
    pub kind: PauseKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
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
    OutcomeUnknown {
        control: ControlRef,
        /// The address of the page on which it was made.
        #[serde(default)]
        #[schema(required)]
        url: String,
        /// The round of each loop around it, outermost first and from 1.
        #[serde(default)]
        #[schema(required)]
        rounds: Vec<usize>,
    },
    /// The task went on in a new browser, and its page did not come back as it was.
    PageChanged {
        differences: Vec<String>,
        /// The round of each loop around the step, outermost first and from 1.
        rounds: Vec<usize>,
    },
    /// A person or a program has the wheel.
    Steps {
        reason: StepsReason,
        /// The path at which the page's controls are listed.
        screen: String,
        /// The step that failed last.
        error: Option<StepError>,
    },
}

/// Why a task waits for steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepsReason {
    /// It has `options.keep_open`, and has run out of them.
    Open,
    /// One failed, and `policy.failure` is `ask`.
    Failed,
    /// A client asked it to pause.
    Requested,
}

/// Exactly what an approval holds for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub consequence: Consequence,
    pub control: ControlRef,
    /// The words that say what it acts on: its row, the payee, the dialog's question.
    #[serde(default)]
    #[schema(required)]
    pub subject: String,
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema, strum::AsRefStr)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Answer {
    /// Make the press. With `max_amount`, a moving price may rise to that.
    Approve { max_amount: Option<f64> },
    /// End the task. It answers any pause.
    Decline {},
    /// A person dealt with it, or the press in doubt did happen. A failed step is tried again.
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
    /// Run these, and pause again.
    Run { steps: Vec<Step> },
    /// Go on after the step that the task is on.
    Skip {},
    /// End the task as `succeeded`.
    Finish {},
}

impl PauseKind {
    /// Whether the task has done all of its steps, and waits for more.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Steps { reason: StepsReason::Open, .. })
    }

    /// The `action` of each answer that this pause takes.
    pub fn actions(&self) -> &'static [&'static str] {
        match self {
            Self::Approval(_) => &["approve", "decline", "continue"],
            Self::Login { fields } if fields.is_empty() => &["continue", "decline"],
            Self::Login { .. } => &["provide", "continue", "decline"],
            Self::Captcha | Self::PageChanged { .. } => &["continue", "decline"],
            Self::Input { .. } => &["provide", "decline"],
            Self::Review { .. } => &["choose", "decline"],
            Self::OutcomeUnknown { .. } => &["retry", "continue", "decline"],
            Self::Steps { reason: StepsReason::Open, .. } => &["run", "finish", "decline"],
            Self::Steps { .. } => &["run", "continue", "skip", "finish", "decline"],
        }
    }
}

impl Answer {
    /// Checks that this answers `ask`, so that a mistake leaves the pause open.
    pub fn check(&self, ask: &Ask) -> Result<(), Vec<FieldError>> {
        let actions = ask.kind.actions();
        if !actions.contains(&self.as_ref()) {
            return Err(vec![FieldError::new("/action", format!("this pause takes `{}`", actions.join("`, `")))]);
        }
        let mut faults = Faults::default();
        match (self, &ask.kind) {
            (Self::Approve { max_amount: Some(amount) }, _) => {
                faults.require(*amount >= 0.0, "/max_amount", "must not be negative");
            }
            (Self::Continue { cookies, url }, _) => {
                url.iter().for_each(|url| faults.web_address("/url", url));
                faults.count("/cookies", cookies.len(), 0, MAX_COOKIES);
                for (index, cookie) in cookies.iter().enumerate() {
                    faults.require(!cookie.name.is_empty(), &format!("/cookies/{index}/name"), "must not be empty");
                    faults.text(&format!("/cookies/{index}/value"), &cookie.value);
                }
            }
            (Self::Provide { values }, PauseKind::Login { fields } | PauseKind::Input { fields }) => {
                let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
                for (name, text) in values {
                    faults.require(names.contains(&name.as_str()), &child("/values", name), unknown(name, &names));
                    faults.text(&child("/values", name), text);
                }
                // A sign-in form may have optional fields, but every variable is needed.
                if values.is_empty() || matches!(ask.kind, PauseKind::Input { .. }) {
                    for name in names.iter().filter(|name| !values.contains_key(**name)) {
                        faults.add(&child("/values", name), format!("`{name}` is required"));
                    }
                }
            }
            (Self::Choose { candidate, .. }, PauseKind::Review { candidates }) => {
                let ids: Vec<&str> = candidates.iter().map(|offered| offered.id.as_str()).collect();
                let rule = format!("must be one of `{}`", ids.join("`, `"));
                faults.require(ids.contains(&candidate.as_str()), "/candidate", rule);
            }
            _ => {}
        }
        faults.finish(())
    }
}
