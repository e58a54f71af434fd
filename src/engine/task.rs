//! What every part of a run may read, and the checks that end it.

use jiff::civil::Date;

use super::halt::{Halt, Interrupt};
use super::host::Host;
use super::journal::Journal;
use super::meter::Meter;
use super::thresholds::WAIT_SLICE;
use crate::models::{Planner, Reply};
use crate::task::{Definition, TaskSpec, Usage};
use crate::vault::Masker;

pub struct Task<'a> {
    pub spec: TaskSpec,
    pub masker: Masker,
    pub host: &'a dyn Host,
    pub planner: Option<&'a Planner>,
    pub journal: Journal<'a>,
}

impl<'a> Task<'a> {
    pub fn new(spec: TaskSpec, usage: Usage, masker: Masker, host: &'a dyn Host, planner: Option<&'a Planner>) -> Self {
        let journal = Journal::new(host, masker.clone(), Meter::new(usage, spec.definition.limits.clone()));
        Self { spec, masker, host, planner, journal }
    }

    pub fn definition(&self) -> &Definition {
        &self.spec.definition
    }

    pub fn meter(&self) -> &Meter {
        &self.journal.meter
    }

    pub fn today(&self) -> Date {
        self.definition().browser.today()
    }

    /// Whether the page may still be touched. A wish to have the browser back waits for a safe moment.
    pub fn check(&self) -> Result<(), Halt> {
        match self.host.may_act() {
            Ok(()) | Err(Interrupt::Yield) => self.meter().may_run(),
            Err(interrupt) => Err(interrupt.into()),
        }
    }

    /// Awaits something slow on the page for as long as the task may go on.
    pub async fn attend<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        polling(work, || self.check()).await
    }

    /// Awaits a model, which another worker can ask as well as this one.
    pub async fn await_model<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.meter().may_spend()?;
        polling(work, || self.host.may_act().map_err(Halt::from).and_then(|()| self.check())).await
    }

    /// Awaits the LLM, and pays for its reply whether or not that is any use.
    pub async fn await_llm<T>(&self, work: impl Future<Output = Reply<T>>) -> Result<Reply<T>, Halt> {
        self.await_model(work).await.inspect(|reply| self.meter().charge_llm(&reply.call))
    }
}

async fn polling<T>(work: impl Future<Output = T>, check: impl Fn() -> Result<(), Halt>) -> Result<T, Halt> {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(WAIT_SLICE, &mut work).await {
            Ok(done) => return Ok(done),
            Err(_) => check()?,
        }
    }
}
