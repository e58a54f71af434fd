//! Calls from the API to a task's browser. Workers take no inbound connections, so the calls pass through a table.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::sealing::Purpose;
use super::sql::with_timeout;
use super::{Lease, Result, Store, Topic};
use crate::task::{CallId, Inspection, PersonInput, Point, PrefixedId, ScreenView, TaskId};

/// How long a call waits for its reply. One that no worker has taken by then is never made.
const CALL_TIMEOUT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Screenshot,
    Screen,
    Inspect(Point),
    Input(PersonInput),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// A JPEG in base64.
    Screenshot(String),
    Screen(Box<ScreenView>),
    Inspection(Box<Inspection>),
    Done,
    /// Input came when the task was no longer paused.
    NotPaused,
    Failed(String),
}

/// `None` if the task lost its browser, or its worker did not reply in time.
pub async fn call(store: &Store, task_id: &TaskId, call: &Call) -> Result<Option<Reply>> {
    let id = CallId::generate();
    let mut replied = store.signals.subscribe(Topic::Reply(&id));
    let mut moved = store.signals.subscribe(Topic::Task(task_id));
    let deadline = Instant::now() + CALL_TIMEOUT;
    let send = sqlx::query!(
        "WITH sent AS (INSERT INTO relays VALUES ($1, $2, $3, NULL, now() + $4 * interval '1 second'))
         SELECT pg_notify('errand', $5)",
        id.as_str(),
        task_id.as_str(),
        store.sealer.seal_json(Purpose::Relay, &id, call)?,
        CALL_TIMEOUT.as_secs_f64(),
        Topic::Call(task_id).payload()
    );
    with_timeout(send.execute(&store.pool)).await?;

    while Instant::now() < deadline {
        tokio::select! {
            () = replied.wait(POLL) => {}
            () = moved.wait(POLL) => {}
        }
        let collect = sqlx::query_scalar!(
            "DELETE FROM relays WHERE id = $1
                AND (reply IS NOT NULL OR NOT EXISTS (SELECT FROM tasks WHERE id = task_id AND lease_until > now()))
             RETURNING reply",
            id.as_str()
        );
        if let Some(sealed) = with_timeout(collect.fetch_optional(&store.pool)).await? {
            return sealed.map(|sealed| store.sealer.unseal_json(Purpose::Relay, &id, &sealed)).transpose();
        }
    }
    Ok(None)
}

/// The waiting calls, oldest first. Taking one erases it, so no input is ever given twice.
pub async fn take_calls(store: &Store, lease: &Lease) -> Result<Vec<(CallId, Call)>> {
    let query = sqlx::query!(
        r#"WITH waiting AS (
              SELECT id, request FROM relays
              WHERE task_id = $1 AND request IS NOT NULL AND expires_at > now()
                  AND EXISTS (SELECT FROM tasks WHERE id = $1 AND epoch = $2)
              FOR UPDATE
           ), taken AS (UPDATE relays SET request = NULL WHERE id IN (SELECT id FROM waiting))
           SELECT id, request AS "request!" FROM waiting ORDER BY id"#,
        lease.task_id.as_str(),
        lease.epoch
    );
    let rows = with_timeout(query.fetch_all(&store.pool)).await?.into_iter();
    rows.map(|row| store.sealer.unseal_json(Purpose::Relay, &row.id, &row.request).map(|call| (row.id.into(), call)))
        .collect()
}

pub async fn reply(store: &Store, id: &CallId, reply: &Reply) -> Result<()> {
    let query = sqlx::query!(
        "WITH sent AS (UPDATE relays SET reply = $2 WHERE id = $1) SELECT pg_notify('errand', $3)",
        id.as_str(),
        store.sealer.seal_json(Purpose::Relay, id, reply)?,
        Topic::Reply(id).payload()
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}
