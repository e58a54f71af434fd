//! What a client can do to a task: answer, cancel and resume.

use serde_json::{Map, Value};

use super::locked_task::LockedTask;
use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::{Error, Result, Store};
use crate::task::{Answer, Event, PauseId, Status, Stop, StopReason, Task, TaskId, TaskSpec, TenantId};

async fn lock<'a>(store: &'a Store, tenant: &TenantId, id: &TaskId) -> Result<LockedTask<'a>> {
    let locked = LockedTask::lock(store, id).await?;
    if locked.state.tenant == *tenant { Ok(locked) } else { Err(Error::NotFound("task")) }
}

/// The first answer wins. The task goes on in its own browser if it still has one, else through the queue.
pub async fn answer(
    store: &Store,
    tenant: &TenantId,
    id: &TaskId,
    pause_id: &PauseId,
    answer: &Answer,
) -> Result<Task> {
    with_timeout(async {
        let mut locked = lock(store, tenant, id).await?;
        if !locked.state.pause_ids.contains(pause_id) {
            return Err(Error::NotFound("pause"));
        }
        let open = locked.task.pause.as_ref().filter(|pause| pause.id == *pause_id && !locked.state.overdue);
        let pause = open.ok_or(Error::Conflict {
            code: "pause_closed",
            message: "This pause was already answered, or has expired, or its task has ended.",
        })?;
        answer.check(&pause.ask).map_err(Error::Invalid)?;

        locked.append(Event::Answer { pause_id: pause_id.clone(), action: answer.action().to_owned() }).await?;
        if matches!(answer, Answer::Decline {}) {
            locked.end(Stop::new(StopReason::Declined, "The pause was declined."), None).await?;
            return locked.commit().await;
        }
        let query = sqlx::query!(
            "UPDATE tasks SET status = 'running', pause = NULL, deadline = NULL, answer = $2 WHERE id = $1",
            id.as_str(),
            store.sealer.seal_json(Purpose::Answer, id, answer)?
        );
        query.execute(&mut *locked.transaction).await?;
        (locked.task.status, locked.task.pause) = (Status::Running, None);
        if !locked.state.leased {
            locked.requeue(locked.state.recoveries).await?;
        }
        locked.commit().await
    })
    .await
}

/// A running task is ended by its worker, which alone knows whether a press is under way. Any other ends here.
pub async fn cancel(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Task> {
    with_timeout(async {
        let mut locked = lock(store, tenant, id).await?;
        if locked.task.status == Status::Running && locked.state.leased {
            let request = sqlx::query!("UPDATE tasks SET cancel_requested = true WHERE id = $1", id.as_str());
            request.execute(&mut *locked.transaction).await?;
        } else if locked.task.stop.is_none() {
            locked.cancel().await?;
        }
        locked.commit().await
    })
    .await
}

/// Queues a stopped task again, with the limits that `raised` names.
pub async fn resume(
    store: &Store,
    tenant: &TenantId,
    id: &TaskId,
    raised: Map<String, Value>,
    max_queued: i32,
) -> Result<Task> {
    with_timeout(async {
        let mut locked = lock(store, tenant, id).await?;
        if locked.state.overdue || !locked.task.stop.as_ref().is_some_and(|stop| stop.resumable) {
            return Err(Error::Conflict {
                code: "not_resumable",
                message: "Only a task whose stop.resumable is true can be resumed.",
            });
        }
        let query = sqlx::query!(
            r#"SELECT spec AS "spec!", queue_has_room(tenant, $2) AS "has_room!" FROM tasks WHERE id = $1"#,
            id.as_str(),
            max_queued
        );
        let row = query.fetch_one(&mut *locked.transaction).await?;
        let mut spec: Value = store.sealer.unseal_json(Purpose::Spec, id, &row.spec)?;
        raised.into_iter().for_each(|(name, limit)| spec["limits"][name] = limit);
        let spec = TaskSpec::parse(&spec).map_err(Error::Invalid)?;
        if !row.has_room {
            return Err(Error::QueueFull(max_queued));
        }
        let query = sqlx::query!(
            "UPDATE tasks SET spec = $2, limits = $3::text::json WHERE id = $1",
            id.as_str(),
            store.sealer.seal_json(Purpose::Spec, id, &spec)?,
            json(&spec.definition.limits)?
        );
        query.execute(&mut *locked.transaction).await?;
        locked.task.limits = spec.definition.limits;
        locked.requeue(0).await?;
        locked.commit().await
    })
    .await
}
