//! What every judge can do.

use async_trait::async_trait;

use super::answer::{Answers, JudgeError};
use super::question::Request;
use crate::task::Decider;
use crate::vault::Masker;

/// One serves a whole process, so that its tasks share a rate limit and open connections.
#[async_trait]
pub trait Judge: Send + Sync {
    /// What the journal calls it: `Jev` or `Local`.
    fn decider(&self) -> Decider;

    /// Answers every question, in as few requests as the provider's limits allow. No secret is sent.
    async fn ask(&self, request: &Request, masker: &Masker) -> Result<Answers, JudgeError>;
}
