//! Why a run ends before its last step is done.

use crate::browser::{BrowserError, LoadFailure};
use crate::models::PlannerError;
use crate::task::{Stop, StopReason};
use crate::text;

#[derive(Debug)]
pub enum Halt {
    Stop(Box<Stop>),
    Interrupt(Interrupt),
}

/// The engine let go of a task that it had not finished.
#[derive(Debug, Clone, PartialEq)]
pub enum Interrupt {
    /// The host wants the browser back: it is draining, or parking a pause.
    Yield,
    /// The task is no longer this worker's. Nothing more may touch its page.
    Fenced,
    /// Chrome itself died. The task can go on from its checkpoint in another one.
    BrowserLost(String),
    /// The worker could not give it a browser, which says nothing about the task.
    NoBrowser(String),
}

impl Halt {
    pub fn stop(reason: StopReason, message: impl AsRef<str>) -> Self {
        Self::Stop(Stop::new(reason, text::sentence(message.as_ref())).into())
    }

    /// `invalid` is the stop reason for a reply that was of no use.
    pub fn of_planner(fault: PlannerError, invalid: StopReason) -> Self {
        let reason = match fault {
            PlannerError::Rejected(_) => StopReason::ProviderRejected,
            PlannerError::Unavailable(_) => StopReason::ProviderUnavailable,
            PlannerError::Invalid(_) => invalid,
        };
        Self::stop(reason, fault.to_string())
    }

    pub fn into_stop(self) -> Result<Stop, Interrupt> {
        match self {
            Self::Stop(stop) => Ok(*stop),
            Self::Interrupt(interrupt) => Err(interrupt),
        }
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
            BrowserError::Lost => Interrupt::BrowserLost(fault.to_string()).into(),
            fault => Self::stop(StopReason::BrowserFailed, format!("The browser failed: {fault}")),
        }
    }
}

impl From<LoadFailure> for Halt {
    fn from(failure: LoadFailure) -> Self {
        match failure {
            LoadFailure::Denied(why) => Self::stop(StopReason::EgressDenied, why),
            LoadFailure::Failed(why) | LoadFailure::NetworkChanged(why) => {
                Self::stop(StopReason::NavigationFailed, why)
            }
        }
    }
}
