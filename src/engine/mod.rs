//! Runs a task's steps in a browser.

mod host;

pub use host::*;

use crate::browser::Browsers;
use crate::judge::Judge;
use crate::planner::Planner;
use crate::task::{PersonInput, ScreenView, Stop, StopReason};
use crate::vault::Masker;

/// What every task on a worker shares.
pub struct Engine {
    pub browsers: Browsers,
    pub judge: Judge,
    pub planner: Option<Planner>,
}

impl Engine {
    /// Runs the job until it ends or is interrupted. Dropping the future stops it at once.
    pub async fn run(&self, _job: Job, _host: &dyn Host, _remote: &Remote) -> Result<Ending, Interrupt> {
        Ok(Ending { stop: Stop::new(StopReason::Internal, "No step can run yet."), output: None, profile: None })
    }
}

/// All that is needed to go on in another browser. It holds secrets, so it is only ever stored encrypted.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Checkpoint {}

/// A handle on a task's browser from outside the engine. The browser context closes when the last clone is dropped.
#[derive(Clone)]
pub struct Remote {
    masker: Masker,
}

impl Remote {
    /// The engine adds the task's secrets to `masker` before it does anything else.
    pub fn new(masker: Masker) -> Self {
        Self { masker }
    }

    /// A JPEG of the window, with the fields that hold secrets hidden.
    pub async fn screenshot(&self) -> Result<Vec<u8>, String> {
        Err("The task has no browser.".into())
    }

    /// The page and its controls, masked.
    pub async fn screen(&self) -> Result<ScreenView, String> {
        Err("The task has no browser.".into())
    }

    /// Gives the page a person's input, and waits for it to settle.
    pub async fn input(&self, _input: PersonInput) -> Result<(), String> {
        Err("The task has no browser.".into())
    }
}
