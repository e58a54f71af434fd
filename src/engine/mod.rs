//! Runs a task's steps on a page. Calls run down: the runner, the steps, `resolve` or the actor, the page.
//! `docs/architecture.md` walks through them.

mod actor;
mod agent;
mod answers;
mod attempt;
mod checkpoint;
mod chore;
mod context;
mod dispatch;
mod ending;
mod entered;
mod halt;
mod host;
mod http_login;
mod journal;
mod judging;
mod memory;
mod meter;
mod obstacles;
mod ownership;
mod pause;
mod program;
mod recorder;
mod recovery;
mod remote;
mod replies;
mod resolve;
mod restore;
mod runner;
mod safety;
mod saver;
mod sign_in;
mod stages;
mod steps;
mod steps_done;
mod takeover;
mod task;
#[cfg(test)]
mod tests;
mod thresholds;
mod undrawn;
mod view;

use std::sync::Arc;

use futures_util::TryFutureExt;
use halt::Halt;

use crate::browser::{BrowserError, Browsers};
use crate::models::{Judge, Planner};
use crate::page::ChromePage;

pub use checkpoint::Checkpoint;
pub use halt::Interrupt;
pub use host::{Ending, FileFault, Host, Job, MemoryKey, Progress};
pub use remote::Remote;

/// What every task on a worker shares.
pub struct Engine {
    pub browsers: Browsers,
    pub judge: Box<dyn Judge>,
    pub planner: Option<Planner>,
}

impl Engine {
    /// Runs the job until it ends or is interrupted. Dropping the future stops it at once.
    pub async fn run(&self, job: Job, host: &dyn Host, remote: &Remote) -> Result<Ending, Interrupt> {
        let open = async || {
            let context = self.browsers.context().await.map_err(|fault| Interrupt::NoBrowser(fault.to_string()))?;
            ChromePage::new(context, &job.spec.definition).await.map_err(|fault| match fault {
                BrowserError::Refused(_) => Halt::from(fault),
                lost => Interrupt::BrowserLost(lost.to_string()).into(),
            })
        };
        // A context that was made ahead may have crashed while it waited, which is no fault of the task's.
        let page = match open().or_else(|_: Halt| open()).await {
            Ok(page) => Arc::new(page),
            Err(halt) => return Ok(Ending { stop: halt.into_stop()?, output: None, profile: None }),
        };
        runner::run(job, page, &*self.judge, self.planner.as_ref(), host, remote).await
    }
}
