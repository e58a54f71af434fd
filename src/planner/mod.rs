//! The LLM: it plans, rescues, shapes output and reads screenshots. Nothing that it writes is used unchecked.

mod chat;
mod config;
mod locate;
mod plan;
mod rescue;
mod shape;

use anyhow::Context;
pub use config::PlannerConfig;
pub use plan::Brief;
pub use rescue::{Rescue, Trouble};
pub use shape::shape_by_name;

use crate::judge::provider::given;
use crate::task::ModelCall;

pub struct Planner {
    chat: chat::Chat,
    plan_model: String,
    rescue_model: String,
    shape_model: String,
    vision_model: Option<String>,
}

/// What the LLM gave, and what it cost whether or not that was any use.
#[derive(Debug)]
pub struct Reply<T> {
    pub result: Result<T, PlannerError>,
    pub call: ModelCall,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PlannerError {
    /// The provider refused.
    #[error("{0}")]
    Rejected(String),
    #[error("{0}")]
    Unavailable(String),
    /// The LLM gave up, was cut off, or wrote nothing that passes the checks.
    #[error("{0}")]
    Invalid(String),
}

impl Planner {
    /// `None` if no LLM is set.
    pub fn new(config: &PlannerConfig) -> anyhow::Result<Option<Self>> {
        let Some(base_url) = given(&config.llm_base_url) else { return Ok(None) };
        let model = |own| {
            let model = given(own).or(given(&config.llm_model)).map(String::from);
            model.context("ERRAND_LLM_BASE_URL is set, so ERRAND_LLM_MODEL must name a model")
        };
        Ok(Some(Self {
            chat: chat::Chat::new(base_url, config)?,
            plan_model: model(&config.llm_plan_model)?,
            rescue_model: model(&config.llm_rescue_model)?,
            shape_model: model(&config.llm_shape_model)?,
            vision_model: given(&config.llm_vision_model).map(String::from),
        }))
    }

    /// Whether a model is set that reads screenshots.
    pub fn sees(&self) -> bool {
        self.vision_model.is_some()
    }
}

impl<T> Reply<T> {
    /// For work that ends before any request.
    fn unasked(error: PlannerError) -> Self {
        Self { result: Err(error), call: ModelCall::default() }
    }
}

#[cfg(test)]
mod tests;
