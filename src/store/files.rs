//! Uploads and downloads. They are kept in the database, which every node can reach.

use super::sealing::Purpose;
use super::{Error, Result, Store, bounded, is_id};
use crate::task::FileRef;

const MAX_NAME_BYTES: usize = 255;

/// A name that is safe in a header, in a text column and as a file's name on disk.
fn safe_name(name: &str) -> String {
    let name: String = name.chars().map(|c| if c.is_control() || matches!(c, '/' | '\\') { '_' } else { c }).collect();
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim();
    if name.chars().all(|c| c == '.') { "file".into() } else { name.into() }
}

impl Store {
    /// `task_id` names the task that downloaded it. Repeating this with the same `id` stores nothing more.
    pub async fn put_file(
        &self,
        tenant: &str,
        id: &str,
        task_id: Option<&str>,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<FileRef> {
        let file = FileRef { id: id.to_owned(), name: safe_name(name), size: bytes.len() as u64 };
        let (store, owner) = (self.clone(), id.to_owned());
        let sealed = off_thread(move || Ok(store.seal(Purpose::File, &owner, &bytes))).await?;
        let query = sqlx::query("INSERT INTO files VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING");
        let query = query.bind(id).bind(tenant).bind(task_id).bind(&file.name).bind(file.size as i64).bind(sealed);
        bounded(query.execute(&self.pool)).await?;
        Ok(file)
    }

    pub async fn file(&self, tenant: &str, id: &str) -> Result<Option<(FileRef, Vec<u8>)>> {
        if !is_id("file", id) {
            return Ok(None);
        }
        let query = sqlx::query_as("SELECT name, content FROM files WHERE id = $1 AND tenant = $2");
        let found: Option<(String, Vec<u8>)> = bounded(query.bind(id).bind(tenant).fetch_optional(&self.pool)).await?;
        let Some((name, sealed)) = found else { return Ok(None) };
        let (store, owner) = (self.clone(), id.to_owned());
        let bytes = off_thread(move || store.unseal(Purpose::File, &owner, &sealed)).await?;
        Ok(Some((FileRef { id: id.to_owned(), name, size: bytes.len() as u64 }, bytes)))
    }

    /// Newest first.
    pub async fn files(&self, tenant: &str, after: Option<&str>, limit: i64) -> Result<Vec<FileRef>> {
        let query =
            sqlx::query_as("SELECT id, name, size FROM files WHERE tenant = $1 AND id < $2 ORDER BY id DESC LIMIT $3");
        let rows: Vec<(String, String, i64)> =
            bounded(query.bind(tenant).bind(after.unwrap_or("~")).bind(limit).fetch_all(&self.pool)).await?;
        Ok(rows.into_iter().map(|(id, name, size)| FileRef { id, name, size: size.unsigned_abs() }).collect())
    }

    pub async fn delete_file(&self, tenant: &str, id: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM files WHERE id = $1 AND tenant = $2 RETURNING id");
        bounded(query.bind(id).bind(tenant).fetch_optional(&self.pool)).await?.map(drop).ok_or(Error::NotFound("file"))
    }
}

/// Encrypting megabytes would hold up every other task on the thread.
async fn off_thread(work: impl FnOnce() -> Result<Vec<u8>> + Send + 'static) -> Result<Vec<u8>> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Internal(error.to_string()))?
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
