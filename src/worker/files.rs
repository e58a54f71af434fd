//! Moves a task's files between the store and its browser's disk.

use std::path::{Path, PathBuf};

use futures_util::TryStreamExt;
use tokio::fs;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};

use super::lease_keeper::LeaseKeeper;
use crate::browser::Content;
use crate::store::{self, Error, Result, Store};
use crate::task::{FileId, FileRef, PrefixedId};

/// How many files of the largest size one task may have on the worker's disk, to upload.
const MAX_STAGED_FILES: u64 = 4;

/// A page reads a file only when it sends it, so each stays until the task ends. `staged` is how many bytes do.
pub async fn load(
    store: &Store,
    keeper: &LeaseKeeper,
    id: &FileId,
    folder: &Path,
    staged: &mut u64,
) -> Result<Option<PathBuf>> {
    let room = (store::files::max_bytes(store.has_bucket()) * MAX_STAGED_FILES).max(1 << 30);
    let (folder, before) = (folder.join(id.as_str()), *staged);
    let copy = || async {
        let Some((file, mut parts)) = store::files::open(store, &keeper.lease.tenant, id).await? else {
            return Ok(None);
        };
        let path = folder.join(&file.name);
        if fs::metadata(&path).await.is_ok_and(|copy| copy.len() == file.size) {
            return Ok(Some((path, 0)));
        }
        if before + file.size > room {
            return Err(Error::Conflict { code: "too_large", message: "the task has uploaded all that one task may" });
        }
        fs::create_dir_all(&folder).await.map_err(Error::Source)?;
        let mut copy = fs::File::create(&path).await.map_err(Error::Source)?;
        while let Some(part) = parts.try_next().await? {
            copy.write_all(&part).await.map_err(Error::Source)?;
        }
        copy.flush().await.map_err(Error::Source).map(|()| Some((path, file.size)))
    };
    Ok(keeper.retrying(copy).await?.inspect(|(_, size)| *staged += size).map(|(path, _)| path))
}

pub async fn store(store: &Store, keeper: &LeaseKeeper, name: &str, mut content: &mut dyn Content) -> Result<FileRef> {
    let (lease, id) = (&keeper.lease, FileId::generate());
    loop {
        content.rewind().await.map_err(Error::Source)?;
        let stored = store::files::put(store, &lease.tenant, &id, Some(&lease.task_id), name, &mut content).await;
        if !keeper.worth_retrying(&stored).await {
            return stored;
        }
    }
}
