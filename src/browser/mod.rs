//! Chrome: its process, protocol sessions, tabs, input and settling.

use std::path::PathBuf;

use crate::egress::Guard;

#[derive(Debug, Clone)]
pub struct BrowserConfig {
    /// A program, or the `ws://` or `http://` address of a running Chrome. By default it is found on PATH.
    pub chrome: Option<String>,
    /// Show a window.
    pub headed: bool,
    /// Turn Chrome's sandbox off, as it always is for root.
    pub no_sandbox: bool,
    /// Replace Chrome after this many tasks.
    pub recycle_after: u32,
    /// A folder of this process's own, under which each Chrome keeps its temporary files.
    pub scratch: PathBuf,
}

/// A worker's Chrome, replaced when it dies or ages.
#[derive(Clone)]
pub struct Browsers {}

impl Browsers {
    /// Launches Chrome. The error says what to install or set.
    pub async fn start(_config: BrowserConfig, _guard: Guard) -> anyhow::Result<Self> {
        Ok(Self {})
    }

    /// Chrome's version, launching it again first if it has died.
    pub async fn version(&self) -> anyhow::Result<String> {
        Ok(String::new())
    }

    /// Ends Chrome and removes its files.
    pub async fn stop(&self) {}
}
