//! Uploads and downloads.

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::io::AsyncRead;

use super::blobs::{self, Parts};
use super::sealing::Purpose;
use super::sql::{off_thread, with_timeout};
use super::{Error, Result, Store};
use crate::task::{FileId, FileRef, MAX_FILE_BYTES, TaskId, TenantId};

const MAX_BUCKET_FILE_BYTES: u64 = 1 << 30;
const STORAGE_FULL: Error = Error::Conflict {
    code: "storage_full",
    message: "The tenant's storage quota has no room for the file. Delete files or tasks.",
};
const MAX_NAME_BYTES: usize = 255;

/// A name that is safe in a header, in a text column and as a file's name on disk.
fn safe_name(name: &str) -> String {
    let name: String = name.chars().map(|c| if c.is_control() || matches!(c, '/' | '\\') { '_' } else { c }).collect();
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim();
    if name.chars().all(|c| c == '.') { "file".into() } else { name.into() }
}

/// The size of the largest file.
pub fn max_bytes(has_bucket: bool) -> u64 {
    if has_bucket { MAX_BUCKET_FILE_BYTES } else { MAX_FILE_BYTES as u64 }
}

/// `task_id` names the task that downloaded it. Repeating this with the same `id` stores nothing more.
pub async fn put(
    store: &Store,
    tenant: &TenantId,
    id: &FileId,
    task_id: Option<&TaskId>,
    name: &str,
    source: impl AsyncRead + Unpin,
) -> Result<FileRef> {
    let query = sqlx::query_scalar!("SELECT storage_left($1, $2)", tenant.as_str(), store.rules.max_storage_mib);
    let (left, most) = (with_timeout(query.fetch_one(&store.pool)).await?, max_bytes(store.has_bucket()));
    let check = |size: u64| match left {
        _ if size > most => Err(Error::TooLarge(most)),
        Some(left) if size.cast_signed() > left => Err(STORAGE_FULL),
        _ => Ok(()),
    };
    let blob = blobs::write(store, source, check).await?;
    let file = FileRef { id: id.clone(), name: safe_name(name), size: blob.size };
    let query = sqlx::query!(
        "INSERT INTO files (id, tenant, task_id, name, size, blob)
         SELECT $1, $2, $3, $4, $5, $6 WHERE coalesce(storage_left($2, $7) >= $5, true)
         ON CONFLICT (id) DO UPDATE SET blob = excluded.blob RETURNING id",
        id.as_str(),
        tenant.as_str(),
        task_id.map(TaskId::as_str),
        file.name,
        file.size.cast_signed(),
        blob.id,
        store.rules.max_storage_mib
    );
    with_timeout(query.fetch_optional(&store.pool)).await?.map(|_| file).ok_or(STORAGE_FULL)
}

pub async fn open(store: &Store, tenant: &TenantId, id: &FileId) -> Result<Option<(FileRef, Parts)>> {
    let query = sqlx::query!(
        "SELECT name, size, content, blob FROM files WHERE id = $1 AND tenant = $2",
        id.as_str(),
        tenant.as_str()
    );
    let Some(row) = with_timeout(query.fetch_optional(&store.pool)).await? else { return Ok(None) };
    let (sealer, owner) = (store.sealer.clone(), id.clone());
    let parts = match row.blob {
        Some(blob) => blobs::read(store, blob).await?,
        None => {
            stream::once(off_thread(move || sealer.unseal(Purpose::File, &owner, &row.content.unwrap_or_default())))
                .boxed()
        }
    };
    Ok(Some((FileRef { id: id.clone(), name: row.name, size: row.size.unsigned_abs() }, parts)))
}

/// A file that is small enough to hold in memory.
pub async fn get(store: &Store, tenant: &TenantId, id: &FileId) -> Result<Option<(FileRef, Vec<u8>)>> {
    match open(store, tenant, id).await? {
        Some((file, _)) if file.size > MAX_FILE_BYTES as u64 => Err(Error::TooLarge(MAX_FILE_BYTES as u64)),
        Some((file, parts)) => Ok(Some((file, parts.try_concat().await?))),
        None => Ok(None),
    }
}

/// Newest first.
pub async fn list(store: &Store, tenant: &TenantId, after: Option<&str>, limit: i64) -> Result<Vec<FileRef>> {
    let query = sqlx::query!(
        "SELECT id, name, size FROM files WHERE tenant = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
        tenant.as_str(),
        after.unwrap_or("~"),
        limit
    );
    let query = query.map(|row| FileRef { id: row.id.into(), name: row.name, size: row.size.unsigned_abs() });
    with_timeout(query.fetch_all(&store.pool)).await
}

pub async fn delete(store: &Store, tenant: &TenantId, id: &FileId) -> Result<()> {
    let query =
        sqlx::query!("DELETE FROM files WHERE id = $1 AND tenant = $2 RETURNING id", id.as_str(), tenant.as_str());
    with_timeout(query.fetch_optional(&store.pool)).await?.map(drop).ok_or(Error::NotFound("file"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_a_path_and_never_too_long() {
        assert_eq!(safe_name("Rechnung März.pdf"), "Rechnung März.pdf");
        assert_eq!(safe_name("../a\\b\0\r\n.txt"), ".._a_b___.txt");
        assert_eq!(safe_name(".."), "file");
        assert_eq!(safe_name(&"é".repeat(200)), "é".repeat(127));
    }
}
