//! The LLM: it plans, rescues, shapes output and reads screenshots. Nothing that it writes is used unchecked.

mod brief;
mod chat;
mod config;
mod locate;
mod openai;
mod plan;
mod reply;
mod rescue;
mod shape;

use anyhow::Context;
pub use brief::Brief;
pub use config::PlannerConfig;
use indexmap::IndexSet;
pub use plan::{Progress, Stage};
pub use reply::{PlannerError, Reply};
pub use rescue::{Rescue, Trouble};
use serde_json::{Value, json};
pub use shape::shape_by_name;

use crate::models::located::Located;
use crate::models::provider::given;
use crate::task::Records;
use crate::vault::Masker;

pub struct Planner {
    chat: Box<dyn chat::Chat>,
    plan_model: String,
    rescue_model: String,
    shape_model: String,
    vision_model: Option<String>,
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
            chat: Box::new(openai::OpenAi::new(base_url, config)?),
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

    /// Whether the model that plans reads screenshots.
    pub fn plans_by_sight(&self) -> bool {
        self.vision_model.as_ref() == Some(&self.plan_model)
    }

    /// The next stage of the task's goal.
    pub async fn plan(&self, brief: &Brief<'_>, progress: &Progress) -> Reply<Stage> {
        plan::plan(&*self.chat, &self.plan_model, brief, progress).await
    }

    /// Sends each model one small request, and gives their names.
    pub async fn greet(&self) -> Result<Vec<&str>, PlannerError> {
        let all = [&self.plan_model, &self.rescue_model, &self.shape_model].into_iter().chain(&self.vision_model);
        let models: IndexSet<&str> = all.map(String::as_str).collect();
        let messages = [json!({"role": "user", "content": "Reply with this JSON: {\"ok\": true}"})];
        for model in &models {
            self.chat.complete(model, &messages, &mut Default::default()).await?;
        }
        Ok(models.into_iter().collect())
    }

    /// Steps to get past a failed one.
    pub async fn rescue(&self, brief: &Brief<'_>, trouble: &Trouble) -> Reply<Rescue> {
        rescue::rescue(&*self.chat, &self.rescue_model, brief, trouble).await
    }

    /// An output that fits `schema`, and holds only what `records` do.
    pub async fn shape(&self, goal: Option<&str>, schema: &Value, records: &Records, masker: &Masker) -> Reply<Value> {
        shape::shape(&*self.chat, &self.shape_model, goal, schema, records, masker).await
    }

    /// `None` if the model does not see it, or puts it where nothing can be.
    pub async fn locate(&self, words: &str, png: &[u8], masker: &Masker) -> Reply<Option<Located>> {
        let Some(model) = &self.vision_model else {
            return Reply::unasked(PlannerError::Rejected(
                "No LLM reads screenshots. Set ERRAND_LLM_VISION_MODEL.".into(),
            ));
        };
        locate::locate(&*self.chat, model, words, png, masker).await
    }
}

#[cfg(test)]
mod tests;
