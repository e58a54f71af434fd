//! How the engine reaches the world. It knows neither Postgres nor HTTP.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

use super::checkpoint::Checkpoint;
use super::halt::Interrupt;
use crate::browser::Content;
use crate::task::{
    Answer, Ask, ControlRef, Entry, FileRef, PageView, RecordChange, Step, StepRef, Stop, StorageState, TaskSpec, Usage,
};

/// A task as a worker hands it over.
pub struct Job {
    /// With its secrets, and with any limits that a resume raised.
    pub spec: TaskSpec,
    /// What earlier runs spent. It can be later than the checkpoint.
    pub usage: Usage,
    pub checkpoint: Option<Checkpoint>,
    /// Every stored change in order, as it was given to [`Host::keep`]. There may be more than `checkpoint` counts.
    /// Empty when there is no checkpoint.
    pub records: Vec<RecordChange>,
    /// The answer to the pause on which `checkpoint` was saved, if there is one.
    pub answer: Option<Answer>,
    pub profile: Option<StorageState>,
}

/// The engine finished with the task. The host writes the journal's `end` entry.
pub struct Ending {
    pub stop: Stop,
    pub output: Option<Value>,
    /// The login state to keep, if the task names a profile.
    pub profile: Option<StorageState>,
}

/// What clients see of a task while it runs.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub step: Option<StepRef>,
    pub page: Option<PageView>,
    pub usage: Usage,
    /// A gated press whose result has not been seen yet.
    pub in_doubt: Option<ControlRef>,
    /// Whether a model or a person had to change a step.
    pub repaired: bool,
    /// Whether it may have sent any site anything but a sign-in.
    pub sent: bool,
    /// Until `limits.seconds` is reached.
    pub time_left: Duration,
}

/// Which remembered target is meant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MemoryKey {
    pub host: String,
    /// A digest of the page, the operation and the step's expanded words.
    pub digest: String,
}

/// Why a file was not moved.
pub enum FileFault {
    /// The step fails for this reason.
    Failed(String),
    Interrupt(Interrupt),
}

/// Whatever is given to a host is masked by the host before it is kept or shown, checkpoints and files apart.
#[async_trait]
pub trait Host: Send + Sync {
    /// Queues a journal entry. It is durable no later than the next `save`, `ask` or ending.
    fn record(&self, entry: Entry);

    /// Queues record change number `seq`, from 0, which replaces every stored change from `seq` on.
    /// It is durable no later than the next `save`, `ask` or ending.
    fn keep(&self, seq: usize, change: RecordChange);

    /// Replaces what clients see. It is written with the journal.
    fn report(&self, progress: Progress);

    /// Replaces the task's `/steps`. It is written with the journal.
    fn keep_steps(&self, steps: Vec<Step>);

    /// Whether a client has asked for a `steps` pause. It does no I/O.
    fn is_pause_requested(&self) -> bool;

    /// During a pause, commits what a person's input has changed.
    async fn amend_pause(
        &self,
        checkpoint: &Checkpoint,
        entry: Option<Entry>,
        steps: Vec<Step>,
    ) -> Result<(), Interrupt>;

    /// Queues a JPEG for the journal, and gives the id by which an entry can name it.
    fn keep_screenshot(&self, jpeg: Vec<u8>) -> String;

    /// Whether the page may still be touched. Asked before every action and in every wait, so it does no I/O.
    fn may_act(&self) -> Result<(), Interrupt>;

    /// Commits the checkpoint together with everything queued.
    async fn save(&self, checkpoint: &Checkpoint) -> Result<(), Interrupt>;

    /// Commits the checkpoint and opens a pause, then waits for an answer that suits it. The host journals both.
    /// A declined or expired pause ends the task in the store, which shows here as `Fenced`.
    async fn ask(&self, ask: Ask, checkpoint: &Checkpoint) -> Result<Answer, Interrupt>;

    /// Copies one of the tenant's files to somewhere under `folder`, by its own name. `None` if there is no such file.
    async fn load_file(&self, id: &str, folder: &Path) -> Result<Option<PathBuf>, FileFault>;

    async fn store_file(&self, name: &str, content: &mut dyn Content) -> Result<FileRef, FileFault>;

    /// Memory is only a shortcut, so a fault reads as nothing remembered.
    async fn recall(&self, key: &MemoryKey) -> Option<Value>;

    /// Keeps what the control is, or with `None` forgets it.
    async fn remember(&self, key: &MemoryKey, control: Option<Value>);
}
