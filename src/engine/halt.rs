//! Why an attempt at a step did not finish.

use super::Interrupt;
use crate::browser::{BrowserError, LoadFailure};
use crate::task::{Stop, StopReason};
use crate::text;

#[derive(Debug)]
pub enum Halt {
    /// The page has moved on, or a pause was answered: attempt the step again.
    Again,
    /// The step failed, for this reason. A rescue may get past it.
    Failed(String),
    Stop(StopReason, String),
    Interrupt(Interrupt),
}

pub type Result<T> = std::result::Result<T, Halt>;

pub fn failed<T>(reason: impl Into<String>) -> Result<T> {
    Err(Halt::Failed(reason.into()))
}

/// Awaits one part of a step until it no longer asks for another attempt, so that the earlier parts are not redone.
macro_rules! insist {
    ($run:ident, $attempt:expr) => {
        loop {
            let outcome = Box::pin($attempt).await;
            if !matches!(outcome, Err($crate::engine::halt::Halt::Again)) || !$run.may_try_again()? {
                break outcome;
            }
        }
    };
}
pub(super) use insist;

impl Halt {
    pub fn into_stop(self) -> std::result::Result<Stop, Interrupt> {
        let (reason, message) = match self {
            Self::Interrupt(interrupt) => return Err(interrupt),
            Self::Again => (StopReason::BrowserFailed, "The page would not hold still".into()),
            Self::Failed(message) => (StopReason::StepFailed, message),
            Self::Stop(reason, message) => (reason, message),
        };
        Ok(Stop::new(reason, text::sentence(&message)))
    }
}

impl From<Interrupt> for Halt {
    fn from(interrupt: Interrupt) -> Self {
        Self::Interrupt(interrupt)
    }
}

impl From<BrowserError> for Halt {
    fn from(fault: BrowserError) -> Self {
        match fault {
            BrowserError::Lost => Self::Interrupt(Interrupt::BrowserLost(fault.to_string())),
            BrowserError::Gone | BrowserError::Dialog => Self::Again,
            fault => Self::Stop(StopReason::BrowserFailed, format!("The browser failed: {fault}")),
        }
    }
}

impl From<LoadFailure> for Halt {
    fn from(failure: LoadFailure) -> Self {
        match failure {
            LoadFailure::Denied(why) => Self::Stop(StopReason::EgressDenied, why),
            LoadFailure::Failed(why) => Self::Stop(StopReason::NavigationFailed, why),
        }
    }
}
