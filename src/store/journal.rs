//! Reading a task's journal.

use jiff::Timestamp;
use serde_json::{Map, Value};
use sqlx::types::Json;

use super::{Error, Result, Store, bounded};

/// An entry on its way to the journal, already masked.
#[derive(Clone)]
pub struct Noted {
    pub at: Timestamp,
    pub entry: Value,
}

pub struct JournalPage {
    /// As stored, with `seq` and `at` in front, so that an entry of any version can be read.
    pub entries: Vec<Value>,
    /// The task has ended and nothing comes after these.
    pub complete: bool,
}

type Line = (i64, Json<Timestamp>, Json<Map<String, Value>>);

impl Store {
    pub async fn journal(&self, tenant: &str, id: &str, after: i64, limit: i64) -> Result<JournalPage> {
        bounded(async {
            let (ended, last): (bool, i64) =
                sqlx::query_as("SELECT ended_at IS NOT NULL, journal_seq FROM tasks WHERE id = $1 AND tenant = $2")
                    .bind(id)
                    .bind(tenant)
                    .fetch_optional(&self.pool)
                    .await?
                    .ok_or(Error::NotFound("task"))?;
            if after >= last {
                return Ok::<_, Error>(JournalPage { entries: Vec::new(), complete: ended });
            }
            let through = last.min(after + limit);
            let lines: Vec<Line> = sqlx::query_as(
                "SELECT seq, to_json(at), entry FROM journal WHERE task_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq",
            )
            .bind(id)
            .bind(after)
            .bind(through)
            .fetch_all(&self.pool)
            .await?;
            Ok(JournalPage { entries: lines.into_iter().map(numbered).collect(), complete: ended && through == last })
        })
        .await
    }
}

fn numbered((seq, at, entry): Line) -> Value {
    let head = [("seq".to_owned(), seq.into()), ("at".to_owned(), at.to_string().into())];
    head.into_iter().chain(entry.0).collect()
}
