//! Typed questions, and the two who answer them.

mod config;

pub use config::JudgeConfig;

pub struct Judge {
    is_model: bool,
}

impl Judge {
    pub fn new(config: &JudgeConfig) -> anyhow::Result<Self> {
        Ok(Self { is_model: config.is_set() })
    }

    /// Whether Jev answers, rather than the local judge.
    pub fn is_model(&self) -> bool {
        self.is_model
    }
}
