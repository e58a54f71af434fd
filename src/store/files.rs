//! Uploads and downloads. They are kept in the database, which every node can reach.

use super::sealing::Purpose;
use super::sql::{off_thread, with_timeout};
use super::{Error, Result, Store};
use crate::task::{FileId, FileRef, TaskId, TenantId};

const MAX_NAME_BYTES: usize = 255;

/// A name that is safe in a header, in a text column and as a file's name on disk.
fn safe_name(name: &str) -> String {
    let name: String = name.chars().map(|c| if c.is_control() || matches!(c, '/' | '\\') { '_' } else { c }).collect();
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim();
    if name.chars().all(|c| c == '.') { "file".into() } else { name.into() }
}

/// `task_id` names the task that downloaded it. Repeating this with the same `id` stores nothing more.
pub async fn put(
    store: &Store,
    tenant: &TenantId,
    id: &FileId,
    task_id: Option<&TaskId>,
    name: &str,
    bytes: Vec<u8>,
) -> Result<FileRef> {
    let file = FileRef { id: id.clone(), name: safe_name(name), size: bytes.len() as u64 };
    let (sealer, owner) = (store.sealer.clone(), id.clone());
    let sealed = off_thread(move || Ok(sealer.seal(Purpose::File, &owner, &bytes))).await?;
    let query = sqlx::query!(
        "INSERT INTO files VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
        id.as_str(),
        tenant.as_str(),
        task_id.map(TaskId::as_str),
        file.name,
        file.size as i64,
        sealed
    );
    with_timeout(query.execute(&store.pool)).await?;
    Ok(file)
}

pub async fn get(store: &Store, tenant: &TenantId, id: &FileId) -> Result<Option<(FileRef, Vec<u8>)>> {
    let query =
        sqlx::query!("SELECT name, content FROM files WHERE id = $1 AND tenant = $2", id.as_str(), tenant.as_str());
    let Some(row) = with_timeout(query.fetch_optional(&store.pool)).await? else { return Ok(None) };
    let (sealer, owner) = (store.sealer.clone(), id.clone());
    let bytes = off_thread(move || sealer.unseal(Purpose::File, &owner, &row.content)).await?;
    Ok(Some((FileRef { id: id.clone(), name: row.name, size: bytes.len() as u64 }, bytes)))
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
