//! Typed questions, and the two who answer them: Jev, and a local judge that matches words.

mod answer;
mod config;
mod jev;
mod local;
mod located;
mod packing;
pub mod provider;
mod question;
mod shrink;
mod vote;
mod wire;

pub use answer::{Answers, Chosen, JudgeError};
pub use config::JudgeConfig;
pub use located::Located;
pub use question::{Choice, Question, Request};
pub use shrink::shrink;

use crate::vault::Masker;

/// One serves a whole process, so that its tasks share a rate limit and open connections.
pub struct Judge {
    jev: Option<jev::Jev>,
}

impl Judge {
    pub fn new(config: &JudgeConfig) -> anyhow::Result<Self> {
        Ok(Self { jev: config.is_set().then(|| jev::Jev::new(config)).transpose()? })
    }

    /// Whether Jev answers, rather than the local judge.
    pub fn is_model(&self) -> bool {
        self.jev.is_some()
    }

    /// Answers every question, in as few requests as the provider's limits allow. No secret is sent.
    pub async fn ask(&self, request: &Request, masker: &Masker) -> Result<Answers, JudgeError> {
        match &self.jev {
            Some(jev) => jev.ask(request, masker).await,
            None => Ok(local::answer(request)),
        }
    }
}

#[cfg(test)]
mod tests;
