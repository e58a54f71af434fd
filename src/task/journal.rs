//! The entries of a task's journal. The store adds `seq` and `at`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Ask, Candidate, ControlRef, PauseId, Rect, Step, Stop};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    /// The path of the step that it belongs to.
    pub step: Option<String>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// A step began.
    Step {
        /// With its names filled in.
        text: String,
        /// The round of each loop around it, outermost first and from 1.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        rounds: Vec<usize>,
    },
    /// The task came to another page.
    Observation {
        url: String,
        title: String,
        controls: usize,
    },
    Decision(Decision),
    Action(Acted),
    /// A value went into the records.
    Record {
        name: String,
    },
    /// A step or an action failed. The task may still go on.
    Failure {
        message: String,
        /// The last errors that the page's scripts threw or logged during the step.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        page_errors: Vec<String>,
        /// The last of the step's requests that failed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        failed_requests: Vec<String>,
    },
    /// A person's input during a `steps` pause, as a step. It replaces the one before if it `amends` that.
    Recorded {
        steps: Vec<Step>,
        amends: bool,
    },
    Pause {
        #[schema(value_type = String)]
        pause_id: PauseId,
        pause: Ask,
    },
    /// A pause was answered. What was provided is not kept here.
    Answer {
        #[schema(value_type = String)]
        pause_id: PauseId,
        action: String,
        /// The id of the API key that answered. `ERRAND_API_KEY` has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<String>,
    },
    /// Steps were written for the goal, in place of any that had not run. With none, the LLM found the goal done.
    Plan {
        steps: Vec<Step>,
        model: Option<String>,
    },
    /// Steps were written to get past a failed one.
    Rescue {
        steps: Vec<Step>,
        model: String,
    },
    /// The task went on from its checkpoint, in a new browser.
    Resume {
        url: String,
    },
    End(Stop),
}

/// Which rung of the ladder settled a question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decider {
    Code,
    Memory,
    Jev,
    /// The local judge, which matches words and is not a model.
    Local,
    /// A vision LLM.
    Llm,
    Person,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub by: Decider,
    /// What it led to, such as `click`, `enter`, `read`, `holds` or `done`.
    pub operation: String,
    /// What was settled on, or null if nothing fitted.
    pub target: Option<String>,
    pub probability: Option<f64>,
    /// Why it is sure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// The likeliest candidates, best first.
    pub candidates: Vec<Candidate>,
    /// Milliseconds of running time since the task started.
    pub elapsed_ms: u64,
    #[serde(flatten)]
    #[schema(value_type = ModelCall)]
    pub call: Option<ModelCall>,
}

/// What one decision cost at a model. A decision that asked none has none of these.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ModelCall {
    #[schema(required = false)]
    pub model: String,
    pub request_id: Option<String>,
    #[schema(required = false)]
    pub latency_ms: u64,
    #[schema(required = false)]
    pub input_tokens: u64,
    #[schema(required = false)]
    pub usd: f64,
    /// Requests that were answered, over every part and framing.
    #[schema(required = false)]
    pub requests: u32,
    /// How many parts the questions were divided into.
    #[schema(required = false)]
    pub parts: u32,
    /// The size of the largest part.
    #[schema(required = false)]
    pub request_bytes: usize,
}

/// One input to the page.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Acted {
    pub operation: String,
    pub control: Option<ControlRef>,
    /// The text, key or address as the step wrote it, with `${name}` unexpanded.
    pub detail: Option<String>,
    /// Where the control was in the window.
    pub outline: Option<Rect>,
    /// The id of the screenshot taken for it, if the task keeps them.
    pub screenshot: Option<String>,
    pub changed: Changes,
    #[serde(default)]
    pub outcome: Outcome,
    /// Milliseconds from the input until the page had settled.
    pub took_ms: u64,
}

/// What came of an action, by its own requests and by what is new on the page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "result", content = "why", rename_all = "snake_case")]
pub enum Outcome {
    Took,
    /// The site refused it, for this reason.
    Refused(String),
    /// Nothing shows that it took, or its request has no answer.
    #[default]
    Unknown,
}

/// What an action changed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Changes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The first lines of text that were not there before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub appeared: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disappeared: Vec<String>,
    /// Controls whose value or state is new.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<String>,
}
