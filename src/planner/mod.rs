//! The LLM: it plans, rescues and shapes output.

mod config;

pub use config::PlannerConfig;

pub struct Planner {}

impl Planner {
    /// `None` if no LLM is set.
    pub fn new(config: &PlannerConfig) -> anyhow::Result<Option<Self>> {
        Ok(config.is_set().then_some(Self {}))
    }
}
