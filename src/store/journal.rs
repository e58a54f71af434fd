//! Reading a task's journal.

use jiff::Timestamp;
use serde_json::{Map, Value};
use sqlx::types::Json;

use super::sql::with_timeout;
use super::{Error, Result, Store};
use crate::task::{TaskId, TenantId};

pub struct JournalPage {
    /// As stored, with `seq` and `at` in front, so that an entry of any version can be read.
    pub entries: Vec<Value>,
    /// The task has ended and nothing comes after these.
    pub complete: bool,
}

pub async fn read(store: &Store, tenant: &TenantId, id: &TaskId, after: i64, limit: i64) -> Result<JournalPage> {
    with_timeout(async {
        let query = sqlx::query!(
            r#"SELECT ended_at IS NOT NULL AS "ended!", journal_seq FROM tasks WHERE id = $1 AND tenant = $2"#,
            id.as_str(),
            tenant.as_str()
        );
        let task = query.fetch_optional(&store.pool).await?.ok_or(Error::NotFound("task"))?;
        if after >= task.journal_seq {
            return Ok::<_, Error>(JournalPage { entries: Vec::new(), complete: task.ended });
        }
        let through = task.journal_seq.min(after + limit);
        let query = sqlx::query!(
            r#"SELECT seq, to_json(at) AS "at!: Json<Timestamp>", entry AS "entry: Json<Map<String, Value>>"
               FROM journal WHERE task_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq"#,
            id.as_str(),
            after,
            through
        );
        let entries = query.map(|row| numbered(row.seq, row.at.0, row.entry.0)).fetch_all(&store.pool).await?;
        Ok(JournalPage { entries, complete: task.ended && through == task.journal_seq })
    })
    .await
}

fn numbered(seq: i64, at: Timestamp, entry: Map<String, Value>) -> Value {
    let head = [("seq".to_owned(), seq.into()), ("at".to_owned(), at.to_string().into())];
    head.into_iter().chain(entry).collect()
}
