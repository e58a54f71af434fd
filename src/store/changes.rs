//! What a client can do to a task: answer, cancel and resume.

use serde_json::{Map, Value};

use super::locked::Locked;
use super::sealing::Purpose;
use super::{Error, Result, Store, Task, bounded, json};
use crate::task::{Answer, Event, Status, Stop, StopReason, TaskSpec};

impl Store {
    async fn lock_for(&self, tenant: &str, id: &str) -> Result<Locked<'_>> {
        Some(self.lock(id).await?).filter(|locked| locked.state.tenant == tenant).ok_or(Error::NotFound("task"))
    }

    /// The first answer wins. The task goes on in its own browser if it still has one, else through the queue.
    pub async fn answer(&self, tenant: &str, id: &str, pause_id: &str, answer: &Answer) -> Result<Task> {
        bounded(async {
            let mut locked = self.lock_for(tenant, id).await?;
            if !locked.state.pause_ids.iter().any(|known| known == pause_id) {
                return Err(Error::NotFound("pause"));
            }
            let open = locked.task.pause.as_ref().filter(|pause| pause.id == pause_id && !locked.state.overdue);
            let pause = open.ok_or(Error::Conflict {
                code: "pause_closed",
                message: "This pause was already answered, or has expired, or its task has ended.",
            })?;
            answer.check(&pause.ask).map_err(Error::Invalid)?;

            let action = answer.action().to_owned();
            locked.append(Event::Answer { pause_id: pause_id.to_owned(), action }).await?;
            if matches!(answer, Answer::Decline {}) {
                locked.end(Stop::new(StopReason::Declined, "The pause was declined."), None).await?;
                return locked.commit().await;
            }
            sqlx::query(
                "UPDATE tasks SET status = 'running', pause = NULL, deadline = NULL, answer = $2 WHERE id = $1",
            )
            .bind(id)
            .bind(self.seal_json(Purpose::Answer, id, answer)?)
            .execute(&mut *locked.transaction)
            .await?;
            (locked.task.status, locked.task.pause) = (Status::Running, None);
            if !locked.state.leased {
                locked.requeue(locked.state.recoveries).await?;
            }
            locked.commit().await
        })
        .await
    }

    /// A running task is ended by its worker, which alone knows whether a press is under way. Any other ends here.
    pub async fn cancel(&self, tenant: &str, id: &str) -> Result<Task> {
        bounded(async {
            let mut locked = self.lock_for(tenant, id).await?;
            if locked.task.status == Status::Running && locked.state.leased {
                let request = sqlx::query("UPDATE tasks SET cancel_requested = true WHERE id = $1");
                request.bind(id).execute(&mut *locked.transaction).await?;
            } else if locked.task.stop.is_none() {
                locked.cancel().await?;
            }
            locked.commit().await
        })
        .await
    }

    /// Queues a stopped task again, with the limits that `raised` names.
    pub async fn resume(&self, tenant: &str, id: &str, raised: Map<String, Value>, max_queued: i32) -> Result<Task> {
        bounded(async {
            let mut locked = self.lock_for(tenant, id).await?;
            if locked.state.overdue || !locked.task.stop.as_ref().is_some_and(|stop| stop.resumable) {
                return Err(Error::Conflict {
                    code: "not_resumable",
                    message: "Only a task whose stop.resumable is true can be resumed.",
                });
            }
            let (sealed, has_room): (Vec<u8>, bool) =
                sqlx::query_as("SELECT spec, queue_has_room(tenant, $2) FROM tasks WHERE id = $1")
                    .bind(id)
                    .bind(max_queued)
                    .fetch_one(&mut *locked.transaction)
                    .await?;
            let mut spec: Value = self.unseal_json(Purpose::Spec, id, &sealed)?;
            raised.into_iter().for_each(|(name, limit)| spec["limits"][name] = limit);
            let spec = TaskSpec::parse(&spec).map_err(Error::Invalid)?;
            if !has_room {
                return Err(Error::QueueFull(max_queued));
            }
            sqlx::query("UPDATE tasks SET spec = $2, limits = $3::json WHERE id = $1")
                .bind(id)
                .bind(self.seal_json(Purpose::Spec, id, &spec)?)
                .bind(json(&spec.definition.limits)?)
                .execute(&mut *locked.transaction)
                .await?;
            locked.task.limits = spec.definition.limits;
            locked.requeue(0).await?;
            locked.commit().await
        })
        .await
    }
}
