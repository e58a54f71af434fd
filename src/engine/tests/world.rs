//! What outlives a worker: the site's ledger and the store. It can kill or drain the worker at any call.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::Notify;

use crate::engine::{Checkpoint, FileFault, Host, Interrupt, MemoryKey, Progress};
use crate::task::{Answer, Ask, Entry, FileRef, PauseKind, RecordChange, Step};

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// The worker dies at its call of this number.
    Crash(usize),
    /// From that call on, it is asked to hand the task back.
    Drain(usize),
}

#[derive(Default)]
pub struct World {
    state: Mutex<State>,
    pub crashed: Notify,
}

#[derive(Default)]
pub struct State {
    /// One for each worker in turn.
    pub faults: VecDeque<Fault>,
    /// How many calls this worker has made to the page and the store.
    pub calls: usize,
    /// Every row that the site has been sent.
    pub ledger: Vec<String>,
    /// As JSON, so that what is not stored is lost.
    pub checkpoint: Option<String>,
    pub questions: Vec<PauseKind>,
}

impl World {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Never returns if the worker dies here.
    pub async fn call(&self) {
        let dies = {
            let mut state = self.state();
            state.calls += 1;
            matches!(state.faults.front(), Some(Fault::Crash(at)) if *at == state.calls)
        };
        if dies {
            self.crashed.notify_one();
            std::future::pending().await
        }
    }
}

#[async_trait]
impl Host for World {
    fn record(&self, _: Entry) {}

    fn keep(&self, _: usize, _: RecordChange) {}

    fn report(&self, _: Progress) {}

    fn keep_steps(&self, _: Vec<Step>) {}

    fn is_pause_requested(&self) -> bool {
        false
    }

    async fn amend_pause(&self, checkpoint: &Checkpoint, _: Option<Entry>, _: Vec<Step>) -> Result<(), Interrupt> {
        self.save(checkpoint).await
    }

    fn keep_screenshot(&self, _: Vec<u8>) -> String {
        String::new()
    }

    fn may_act(&self) -> Result<(), Interrupt> {
        let state = self.state();
        match state.faults.front() {
            Some(Fault::Drain(at)) if *at <= state.calls => Err(Interrupt::Yield),
            _ => Ok(()),
        }
    }

    async fn save(&self, checkpoint: &Checkpoint) -> Result<(), Interrupt> {
        self.call().await;
        self.state().checkpoint = Some(serde_json::to_string(checkpoint).unwrap());
        self.call().await;
        Ok(())
    }

    /// A person settles a doubt by looking at the ledger, and declines anything else.
    async fn ask(&self, ask: Ask, checkpoint: &Checkpoint) -> Result<Answer, Interrupt> {
        self.save(checkpoint).await?;
        let mut state = self.state();
        state.questions.push(ask.kind.clone());
        let PauseKind::OutcomeUnknown { control, rounds, .. } = ask.kind else { return Err(Interrupt::Fenced) };
        let has_arrived = match rounds[..] {
            [round] => state.ledger.len() >= round,
            _ => control.name == "Save all" && !state.ledger.is_empty(),
        };
        Ok(if has_arrived { Answer::Continue { cookies: Vec::new(), url: None } } else { Answer::Retry {} })
    }

    async fn load_file(&self, _: &str, _: &std::path::Path) -> Result<Option<std::path::PathBuf>, FileFault> {
        Ok(None)
    }

    async fn store_file(&self, _: &str, _: &mut dyn crate::browser::Content) -> Result<FileRef, FileFault> {
        Err(FileFault::Interrupt(Interrupt::Fenced))
    }

    async fn recall(&self, _: &MemoryKey) -> Option<Value> {
        None
    }

    async fn remember(&self, _: &MemoryKey, _: Option<Value>) {}
}
