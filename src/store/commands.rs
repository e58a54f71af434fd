//! What a client can do to a task: answer, pause, cancel and resume.

use serde_json::{Map, Value};

use super::locked_task::LockedTask;
use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::{Error, Result, Store, Topic, batch_rows, leases};
use crate::task::{
    Answer, Event, KeyId, PauseId, PauseKind, Status, Stop, StopReason, Task, TaskId, TaskSpec, TenantId,
};

async fn lock<'a>(store: &'a Store, tenant: &TenantId, id: &TaskId) -> Result<LockedTask<'a>> {
    let locked = LockedTask::lock(store, id).await?;
    if locked.state.tenant == *tenant { Ok(locked) } else { Err(Error::NotFound("task")) }
}

/// The first answer wins. The task goes on in its own browser if it still has one, else through the queue. `key` is
/// the one that gave it, and `max_running` the cap of a tenant that has none of its own.
pub async fn answer(
    store: &Store,
    tenant: &TenantId,
    id: &TaskId,
    pause_id: &PauseId,
    answer: &Answer,
    key: Option<&KeyId>,
    max_running: Option<i32>,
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
        if let Answer::Run { steps } = answer {
            let spec = sqlx::query_scalar!(r#"SELECT spec AS "spec!" FROM tasks WHERE id = $1"#, id.as_str());
            let spec: TaskSpec = store.sealer.unseal_json(Purpose::Spec, id, &spec.fetch_one(&mut *locked.transaction).await?)?;
            spec.check_later_steps(steps)?;
        }

        let (action, key) = (answer.as_ref().to_owned(), key.map(KeyId::to_string));
        locked.append(Event::Answer { pause_id: pause_id.clone(), action, key }).await?;
        if matches!(answer, Answer::Decline {}) {
            locked.end(Stop::new(StopReason::Declined, "The pause was declined."), None).await?;
            return locked.commit().await;
        }
        let query = sqlx::query!(
            "UPDATE tasks SET status = 'queued', queued_at = now(), pause = NULL, deadline = NULL, answer = $2 WHERE id = $1",
            id.as_str(),
            store.sealer.seal_json(Purpose::Answer, id, answer)?
        );
        query.execute(&mut *locked.transaction).await?;
        (locked.task.status, locked.task.pause) = (Status::Queued, None);
        if !locked.state.leased {
            locked.requeue(locked.state.recoveries).await?;
        } else if leases::admit_with(&mut *locked.transaction, id, max_running).await? {
            locked.task.status = Status::Running;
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

/// Asks for a `steps` pause before the task's next action.
pub async fn request_pause(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Task> {
    with_timeout(async {
        let mut locked = lock(store, tenant, id).await?;
        if locked.task.stop.is_some() {
            return Err(Error::Conflict { code: "task_ended", message: "The task has ended." });
        }
        if !locked.task.pause.as_ref().is_some_and(|pause| matches!(pause.ask.kind, PauseKind::Steps { .. })) {
            let request = sqlx::query!(
                "WITH asked AS (UPDATE tasks SET pause_requested = true WHERE id = $1) SELECT pg_notify('errand', $2)",
                id.as_str(),
                Topic::Task(id).payload()
            );
            request.execute(&mut *locked.transaction).await?;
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
        if locked.task.batch.is_some() && !batch_rows::note_resumed(&mut locked.transaction, id).await? {
            return Err(Error::Conflict { code: "not_resumable", message: "Its row has been run again since." });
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
            json(&spec.definition.limits.or_defaults())?
        );
        query.execute(&mut *locked.transaction).await?;
        locked.task.limits = spec.definition.limits.or_defaults();
        locked.requeue(0).await?;
        locked.commit().await
    })
    .await
}
