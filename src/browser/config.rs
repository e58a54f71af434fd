use std::path::PathBuf;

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
    /// The most that one page's process may take.
    pub page_memory_mib: u32,
    /// The largest download that a step may ask for.
    pub max_file_bytes: u64,
    /// Certificate authorities to trust beside the public ones, as PEM.
    pub ca_file: Option<PathBuf>,
    /// A folder of this process's own, under which each Chrome keeps its temporary files.
    pub scratch: PathBuf,
}
