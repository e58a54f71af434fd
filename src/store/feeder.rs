//! Runs batches: it gives rows their tasks as there is room, and keeps each batch's status. Whatever changes a row's
//! task calls [`nudge`] afterwards, and the sweep is the guarantee.

use sqlx::PgConnection;
use sqlx::types::Json;

use super::batch_rows::Detail;
use super::batches::Plan;
use super::outbox::{self, Subject};
use super::sealing::{Purpose, owner};
use super::sql::with_timeout;
use super::tasks::Origin;
use super::{Error, Result, Store, Topic, batches, commands, launch, tasks};
use crate::task::{BatchId, Pause, PauseKind, Row, TenantId, WorkflowRef};

/// With this many rows waiting for an answer, no more are started.
pub const MAX_PAUSED_ROWS: usize = 100;
/// The most rows that one transaction starts.
const PASS: usize = 50;
/// The code of a row that `stop_after_failures` kept from running.
const NOT_RUN: &str = "not_run";

struct Locked {
    tenant: TenantId,
    status: String,
    workflow: WorkflowRef,
    old_failures: i32,
    has_webhook: bool,
    plan: Option<Plan>,
}

async fn lock(store: &Store, connection: &mut PgConnection, id: &BatchId) -> Result<Locked> {
    let query = sqlx::query!(
        r#"SELECT tenant, status, workflow, workflow_version, old_failures, plan, webhook_url IS NOT NULL AS "has_webhook!"
           FROM batches WHERE id = $1 FOR NO KEY UPDATE"#,
        id.as_str()
    );
    let row = query.fetch_optional(connection).await?.ok_or(Error::NotFound("batch"))?;
    Ok(Locked {
        tenant: row.tenant.into(),
        status: row.status,
        workflow: WorkflowRef { name: row.workflow, version: row.workflow_version },
        old_failures: row.old_failures,
        has_webhook: row.has_webhook,
        plan: row.plan.map(|sealed| store.sealer.unseal_json(Purpose::Batch, id, &sealed)).transpose()?,
    })
}

pub async fn advance(store: &Store, id: &BatchId) -> Result<()> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        let batch = lock(store, &mut transaction, id).await?;
        advance_locked(store, &mut transaction, id, &batch).await?;
        Ok::<_, Error>(transaction.commit().await?)
    })
    .await
}

/// After a change to a task, if it is a batch's. Should this fail, the sweep will do it.
pub async fn nudge(store: &Store, id: Option<&BatchId>) {
    if let Some(id) = id {
        let _ = advance(store, id).await;
    }
}

/// Advances the batches that nothing else has for a while.
pub async fn advance_idle(store: &Store) -> Result<()> {
    let query = sqlx::query_scalar!(
        "SELECT id FROM batches WHERE ended_at IS NULL AND advanced_at < now() - interval '1 second' ORDER BY advanced_at LIMIT 50"
    );
    for id in with_timeout(query.fetch_all(&store.pool)).await? {
        match advance(store, &id.as_str().into()).await {
            Ok(()) | Err(Error::NotFound(_)) => {}
            Err(outage @ Error::Unavailable(_)) => return Err(outage),
            Err(error) => tracing::error!(batch_id = id, %error, "could not advance a batch"),
        }
    }
    Ok(())
}

async fn advance_locked(store: &Store, connection: &mut PgConnection, id: &BatchId, batch: &Locked) -> Result<()> {
    let most_failures = batch.plan.as_ref().and_then(|plan| plan.request.stop_after_failures);
    let state = sqlx::query!(
        r#"SELECT ARRAY(SELECT pause FROM tasks WHERE batch = $1 AND ended_at IS NULL AND pause IS NOT NULL) AS "pauses!: Vec<Json<Pause>>",
              (SELECT count(*) FROM tasks WHERE batch = $1 AND ended_at IS NULL AND pause IS NULL) AS "moving!",
              (SELECT true FROM batch_rows WHERE batch = $1 AND status = 'succeeded' ORDER BY number LIMIT 1) AS has_succeeded,
              (SELECT count(*) FROM batch_rows WHERE $2 AND batch = $1 AND status IN ('failed', 'stopped') AND code <> 'declined') AS "failures!""#,
        id.as_str(),
        most_failures.is_some()
    );
    let state = state.fetch_one(&mut *connection).await?;
    if let Some(most) = most_failures.filter(|most| state.failures - i64::from(batch.old_failures) >= i64::from(*most))
    {
        let message = format!("It was not run, as the batch reached stop_after_failures, which is {most}.");
        end_waiting(connection, id, NOT_RUN, &message).await?;
    }

    let (kinds, mut moving) = (Vec::from_iter(state.pauses.iter().map(|pause| &pause.ask.kind)), state.moving as usize);
    // What stops one row at the door would stop them all.
    let is_walled =
        kinds.iter().any(|kind| matches!(kind, PauseKind::Login { .. } | PauseKind::Captcha | PauseKind::Input { .. }));
    let is_inside = state.has_succeeded.is_some() || kinds.iter().any(|kind| matches!(kind, PauseKind::Approval(_)));
    let room = match &batch.plan {
        Some(_) if is_walled || kinds.len() >= MAX_PAUSED_ROWS => 0,
        Some(plan) if plan.request.profile.is_some() && !is_inside => 1_usize.saturating_sub(moving + kinds.len()),
        Some(plan) => (plan.request.concurrency() as usize).saturating_sub(moving).min(PASS),
        None => 0,
    };
    let waiting = sqlx::query!(
        "SELECT number, inputs, secrets FROM batch_rows WHERE batch = $1 AND status = 'waiting' ORDER BY number LIMIT $2",
        id.as_str(),
        room as i64 + 1
    );
    let waiting = waiting.fetch_all(&mut *connection).await?;
    for row in waiting.iter().take(room) {
        let mut values = Row::new();
        for sealed in row.secrets.iter().chain([&row.inputs]) {
            values.extend(store.sealer.unseal_json::<Row>(Purpose::Row, &owner(id, row.number), sealed)?);
        }
        moving += usize::from(start_row(store, connection, id, batch, row.number, &values).await?);
    }

    let status = match (moving > 0 || waiting.len() > room && room > 0, kinds.is_empty()) {
        (true, _) => "running",
        (false, false) => "needs_human",
        (false, true) => "ended",
    };
    let query = sqlx::query!(
        "UPDATE batches SET status = $2::text, advanced_at = now(), ended_at = CASE WHEN $2 = 'ended' THEN coalesce(ended_at, now()) END
         WHERE id = $1",
        id.as_str(),
        status
    );
    query.execute(&mut *connection).await?;
    if status != batch.status {
        sqlx::query!("SELECT FROM pg_notify('errand', $1)", Topic::Batch(id).payload())
            .execute(&mut *connection)
            .await?;
    }
    if status != batch.status && status != "running" && batch.has_webhook {
        let now = batches::get_with(&mut *connection, &batch.tenant, id).await?;
        let (event, at) = (if status == "ended" { "batch.ended" } else { "batch.paused" }, jiff::Timestamp::now());
        outbox::add(connection, &batch.tenant, Subject::Batch(id), event, at, &now).await?;
    }
    Ok(())
}

/// Says whether it got a task. It may not, as when a stored secret has been deleted since.
async fn start_row(
    store: &Store,
    connection: &mut PgConnection,
    id: &BatchId,
    batch: &Locked,
    number: i32,
    values: &Row,
) -> Result<bool> {
    let Some(Plan { request, definition }) = &batch.plan else { return Ok(false) };
    let mut run = request.run_of(values, definition);
    run["name"] = format!("{}, row {number}", batch.workflow.name).into();
    let prepared =
        async { launch::with_secrets(store, connection, &batch.tenant, &definition.bind(&run)?.into()).await };
    let (task, fault) = match prepared.await {
        Ok(prepared) => {
            let prepared = launch::Prepared { workflow: Some(batch.workflow.clone()), ..prepared };
            (tasks::insert(store, &mut *connection, &batch.tenant, &prepared, Origin::Batch(id)).await?, None)
        }
        Err(error) => (None, Some(Detail::json(&format!("Its task is not valid: {}.", error.into_faults()?))?)),
    };
    let query = sqlx::query!(
        "UPDATE batch_rows SET task_id = $3::text, detail = $4::text::json,
            status = CASE WHEN $3 IS NULL THEN 'failed' ELSE 'started' END, code = CASE WHEN $3 IS NULL THEN 'invalid_request' END
         WHERE batch = $1 AND number = $2",
        id.as_str(),
        number,
        task.as_ref().map(|task| task.id.as_str()),
        fault
    );
    query.execute(connection).await?;
    Ok(task.is_some())
}

async fn end_waiting(connection: &mut PgConnection, id: &BatchId, code: &str, message: &str) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE batch_rows SET status = 'cancelled', code = $2, detail = $3::text::json WHERE batch = $1 AND status = 'waiting'",
        id.as_str(),
        code,
        Detail::json(message)?
    );
    Ok(query.execute(connection).await.map(drop)?)
}

/// Ends every row that has not ended.
pub async fn cancel(store: &Store, tenant: &TenantId, id: &BatchId) -> Result<()> {
    let open = with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        if lock(store, &mut transaction, id).await?.tenant != *tenant {
            return Err(Error::NotFound("batch"));
        }
        end_waiting(&mut transaction, id, "cancelled", "The batch was cancelled.").await?;
        let open = sqlx::query_scalar!(
            "SELECT id FROM tasks WHERE batch = $1 AND ended_at IS NULL ORDER BY id DESC",
            id.as_str()
        );
        let open = open.fetch_all(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(open)
    })
    .await?;
    for task in open {
        commands::cancel(store, tenant, &task.into()).await?;
    }
    advance(store, id).await
}

/// Runs rows again: those that are named, or else those that failed or were not run and that surely sent nothing.
pub async fn retry(store: &Store, tenant: &TenantId, id: &BatchId, named: Option<&[i32]>) -> Result<()> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        let mut batch = lock(store, &mut transaction, id).await?;
        if batch.tenant != *tenant {
            return Err(Error::NotFound("batch"));
        }
        if batch.plan.is_none() {
            return Err(Error::Conflict { code: "not_resumable", message: "The batch ended too long ago to be retried." });
        }
        let query = sqlx::query_scalar!(
            "UPDATE batch_rows SET status = 'waiting', task_id = NULL, code = NULL, detail = NULL
             WHERE batch = $1 AND status IN ('failed', 'stopped', 'cancelled')
                AND coalesce(number = ANY ($2), NOT sent AND code NOT IN ('declined', 'cancelled'))
             RETURNING number",
            id.as_str(),
            named
        );
        let again: std::collections::HashSet<i32> = query.fetch_all(&mut *transaction).await?.into_iter().collect();
        if let Some(at) = named.into_iter().flatten().position(|number| !again.contains(number)) {
            return Err(Error::invalid(format!("/rows/{at}"), "must be a row that has ended and did not succeed"));
        }
        let query = sqlx::query_scalar!(
            "UPDATE batches SET old_failures = (
                SELECT count(*) FROM batch_rows WHERE batch = $1 AND status IN ('failed', 'stopped') AND code <> 'declined'
             ) WHERE id = $1 RETURNING old_failures",
            id.as_str()
        );
        batch.old_failures = query.fetch_one(&mut *transaction).await?;
        advance_locked(store, &mut transaction, id, &batch).await?;
        Ok(transaction.commit().await?)
    })
    .await
}
