//! Writes what a run gave into a folder.

use std::fs;
use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::client::Client;
use super::lines;
use crate::task::FileRef;

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    report(path);
    Ok(())
}

fn report(path: &Path) {
    eprintln!("{}", lines::faint(&format!("Wrote {}", path.display())));
}

/// Saves every file that the values hold, at any depth. A site chooses a file's name, so each gets a folder of its
/// own, which it cannot leave.
pub async fn save_downloads(client: &Client, values: impl IntoIterator<Item = &Value>, out: &Path) -> Result<()> {
    let mut files = Vec::from_iter(values.into_iter().flat_map(files_in));
    files.sort_by(|one, other| one.id.as_str().cmp(other.id.as_str()));
    files.dedup();
    for file in files {
        let last_part = |name: &str| PathBuf::from(Path::new(name).file_name().unwrap_or("file".as_ref()));
        let folder = out.join("downloads").join(last_part(&file.id));
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let path = folder.join(last_part(&file.name));
        client.download(&file, &path).await.with_context(|| format!("cannot write {}", path.display()))?;
        report(&path);
    }
    Ok(())
}

fn files_in(value: &Value) -> Vec<FileRef> {
    match value {
        Value::Array(items) => items.iter().flat_map(files_in).collect(),
        Value::Object(fields) => {
            FileRef::deserialize(value).map_or_else(|_| fields.values().flat_map(files_in).collect(), |file| vec![file])
        }
        _ => Vec::new(),
    }
}
