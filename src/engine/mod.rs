//! Runs a task's steps in a browser.
//!
//! A step is an attempt on the page as it is now: look, decide, gate, recheck, act, settle, record. An attempt that
//! cannot go on yet waits or pauses and is then made again, so waiting, answers and recovery share one path.

mod act;
mod approval;
mod checkpoint;
mod ending;
mod gate;
mod gesture;
mod ground;
mod halt;
mod host;
mod interpreter;
mod judging;
mod layers;
mod llm;
mod look;
mod memory;
mod meter;
mod pause;
mod position;
mod press;
mod remote;
mod restore;
mod run;
mod saving;
mod sign_in;
mod steps;
mod thresholds;
mod variables;
mod vision;
mod walls;

pub use checkpoint::Checkpoint;
pub use host::*;
pub use remote::Remote;

use crate::browser::Browsers;
use crate::models::{Judge, Planner};
use crate::task::Decider;

/// What every task on a worker shares.
pub struct Engine {
    pub browsers: Browsers,
    pub judge: Box<dyn Judge>,
    pub planner: Option<Planner>,
}

impl Engine {
    fn has_jev(&self) -> bool {
        self.judge.decider() == Decider::Jev
    }

    /// Runs the job until it ends or is interrupted. Dropping the future stops it at once.
    pub async fn run(&self, mut job: Job, host: &dyn Host, remote: &Remote) -> Result<Ending, Interrupt> {
        let (answer, profile) = (job.answer.take(), job.profile.take());
        let mut run = match run::Run::new(self, job, host, remote).await {
            Ok(run) => run,
            Err(fault) => {
                let stop = halt::Halt::from(fault).into_stop()?;
                return Ok(Ending { stop, output: None, profile: None });
            }
        };
        let outcome = Box::pin(run.carry_out(answer, profile)).await;
        run.end(outcome).await
    }
}
