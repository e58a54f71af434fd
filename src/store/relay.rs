//! Calls from the API to a task's browser. Workers take no inbound connections, so the calls pass through a table.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::sealing::Purpose;
use super::{Lease, Result, Store, Topic, bounded, new_id};
use crate::task::{PersonInput, ScreenView};

/// How long a call waits for its reply. One that no worker has taken by then is never made.
const CALL_PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Screenshot,
    Screen,
    Input(PersonInput),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// A JPEG in base64.
    Screenshot(String),
    Screen(Box<ScreenView>),
    Done,
    /// Input came when the task was no longer paused.
    NotPaused,
    Failed(String),
}

impl Store {
    /// `None` if the task lost its browser, or its worker did not reply in time.
    pub async fn call(&self, task_id: &str, call: &Call) -> Result<Option<Reply>> {
        let id = new_id("call");
        let mut replied = self.signals.subscribe(Topic::Reply(&id));
        let mut moved = self.signals.subscribe(Topic::Task(task_id));
        let deadline = Instant::now() + CALL_PATIENCE;
        let send = sqlx::query(
            "WITH sent AS (INSERT INTO relays VALUES ($1, $2, $3, NULL, now() + $4 * interval '1 second'))
             SELECT pg_notify('errand', $5)",
        )
        .bind(&id)
        .bind(task_id)
        .bind(self.seal_json(Purpose::Relay, &id, call)?)
        .bind(CALL_PATIENCE.as_secs_f64())
        .bind(Topic::Call(task_id).payload());
        bounded(send.execute(&self.pool)).await?;

        while Instant::now() < deadline {
            tokio::select! {
                () = replied.wait(POLL) => {}
                () = moved.wait(POLL) => {}
            }
            let collect = sqlx::query_scalar(
                "DELETE FROM relays WHERE id = $1
                    AND (reply IS NOT NULL OR NOT EXISTS (SELECT FROM tasks WHERE id = task_id AND lease_until > now()))
                 RETURNING reply",
            );
            let collected: Option<Option<Vec<u8>>> = bounded(collect.bind(&id).fetch_optional(&self.pool)).await?;
            if let Some(sealed) = collected {
                return sealed.map(|sealed| self.unseal_json(Purpose::Relay, &id, &sealed)).transpose();
            }
        }
        Ok(None)
    }

    /// The waiting calls, oldest first. Taking one erases it, so no input is ever given twice.
    pub async fn take_calls(&self, lease: &Lease) -> Result<Vec<(String, Call)>> {
        let query = sqlx::query_as(
            "WITH waiting AS (
                SELECT id, request FROM relays
                WHERE task_id = $1 AND request IS NOT NULL AND expires_at > now()
                    AND EXISTS (SELECT FROM tasks WHERE id = $1 AND epoch = $2)
                FOR UPDATE
             ), taken AS (UPDATE relays SET request = NULL WHERE id IN (SELECT id FROM waiting))
             SELECT id, request FROM waiting ORDER BY id",
        );
        let rows: Vec<(String, Vec<u8>)> =
            bounded(query.bind(&lease.task_id).bind(lease.epoch).fetch_all(&self.pool)).await?;
        rows.into_iter()
            .map(|(id, sealed)| self.unseal_json(Purpose::Relay, &id, &sealed).map(|call| (id, call)))
            .collect()
    }

    pub async fn reply(&self, call_id: &str, reply: &Reply) -> Result<()> {
        let query =
            sqlx::query("WITH sent AS (UPDATE relays SET reply = $2 WHERE id = $1) SELECT pg_notify('errand', $3)")
                .bind(call_id)
                .bind(self.seal_json(Purpose::Relay, call_id, reply)?)
                .bind(Topic::Reply(call_id).payload());
        bounded(query.execute(&self.pool)).await.map(drop)
    }
}
