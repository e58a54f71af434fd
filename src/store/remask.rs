//! Takes a secret that was learnt late out of what was stored before it.

use serde_json::Value;

use super::sql::{json, with_timeout};
use super::{Error, Result, Store};
use crate::task::TaskId;

/// Passes the shown request and its summary through `mask`, and stores what that changes.
pub async fn request(store: &Store, id: &TaskId, mask: impl Fn(&mut Value)) -> Result<()> {
    let query = sqlx::query!("SELECT shown_spec, summary FROM tasks WHERE id = $1", id.as_str());
    let row = with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::Fenced)?;
    let stored = [row.shown_spec, row.summary];
    let mut masked = stored.clone();
    masked.iter_mut().for_each(mask);
    if masked == stored {
        return Ok(());
    }
    let query = sqlx::query!(
        "UPDATE tasks SET shown_spec = $2::text::json, summary = $3::text::json WHERE id = $1",
        id.as_str(),
        json(&masked[0])?,
        json(&masked[1])?
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

/// The same for each entry of the journal.
pub async fn journal(store: &Store, id: &TaskId, mask: impl Fn(&mut Value)) -> Result<()> {
    let query = sqlx::query!("SELECT seq, entry FROM journal WHERE task_id = $1", id.as_str());
    let (mut numbers, mut entries) = (Vec::new(), Vec::new());
    for row in with_timeout(query.fetch_all(&store.pool)).await? {
        let mut masked = row.entry.clone();
        mask(&mut masked);
        if masked != row.entry {
            numbers.push(row.seq);
            entries.push(json(&masked)?);
        }
    }
    let query = sqlx::query!(
        "UPDATE journal SET entry = masked.entry::json FROM unnest($2::bigint[], $3::text[]) AS masked (seq, entry)
         WHERE task_id = $1 AND journal.seq = masked.seq",
        id.as_str(),
        &numbers,
        &entries
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}
