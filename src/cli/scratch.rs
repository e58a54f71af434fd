//! A folder for Chrome's temporary files, which does not outlast even a process that was killed.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

const PREFIX: &str = "errand-scratch-";
/// A younger folder may belong to a process that is about to lock it.
const SETTLED: Duration = Duration::from_secs(10);

pub struct Scratch {
    folder: TempDir,
    /// The system lets go of it however the process ends, which tells the next one that the folder is abandoned.
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        remove_abandoned();
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = folder.context("could not make a temporary folder. Check TMPDIR")?;
        let lock = File::open(&folder)?;
        lock.try_lock()?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_abandoned() {
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let age =
            entry.metadata().ok().filter(fs::Metadata::is_dir).and_then(|found| found.modified().ok()?.elapsed().ok());
        if age > Some(SETTLED) && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
