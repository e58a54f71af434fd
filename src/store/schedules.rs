//! Schedules. Every process looks for those that are due, and the row's lock lets one of them fire each.

use jiff::Timestamp;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::sealing::{Purpose, owner};
use super::sql::with_timeout;
use super::tasks::Origin;
use super::{Error, Result, Store, launch, tasks, workflows};
use crate::task::{LastTask, Schedule, ScheduleRequest, TenantId, split_version};
use crate::vault::{mask_inputs, shown_webhook};

const MAX_SCHEDULES: i64 = 1000;
/// The most that one pass fires.
const PASS: usize = 100;

pub async fn put(store: &Store, tenant: &TenantId, name: &str, request: &ScheduleRequest) -> Result<Schedule> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        workflows::lock(&mut transaction, tenant).await?;
        workflows::definition_within(store, &mut transaction, tenant, &request.workflow).await?;
        write(store, &mut transaction, tenant, name, request).await?;
        Ok::<_, Error>(transaction.commit().await?)
    })
    .await?;
    get(store, tenant, name).await
}

pub async fn set_enabled(store: &Store, tenant: &TenantId, name: &str, enabled: bool) -> Result<Schedule> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        let query = sqlx::query_scalar!(
            "SELECT request FROM schedules WHERE tenant = $1 AND name = $2 FOR UPDATE",
            tenant.as_str(),
            name
        );
        let sealed = query.fetch_optional(&mut *transaction).await?.ok_or(Error::NotFound("schedule"))?;
        let request = store.sealer.unseal_json(Purpose::Schedule, &owner(tenant, name), &sealed)?;
        write(store, &mut transaction, tenant, name, &ScheduleRequest { enabled, ..request }).await?;
        Ok::<_, Error>(transaction.commit().await?)
    })
    .await?;
    get(store, tenant, name).await
}

/// A time that is due and has yet to fire stays due.
async fn write(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    name: &str,
    request: &ScheduleRequest,
) -> Result<()> {
    let now =
        sqlx::query_scalar!(r#"SELECT to_json(now()) AS "now!: Json<Timestamp>""#).fetch_one(&mut *connection).await?;
    let query = sqlx::query!(
        "INSERT INTO schedules (tenant, name, workflow, request, next_at) SELECT $1, $2, $3, $4, $5::text::timestamptz
         WHERE (SELECT count(*) FROM schedules WHERE tenant = $1 AND name <> $2) < $6
         ON CONFLICT (tenant, name) DO UPDATE SET workflow = excluded.workflow, request = excluded.request, last_error = NULL,
            next_at = CASE WHEN schedules.next_at <= now() AND $5 IS NOT NULL THEN schedules.next_at ELSE excluded.next_at END",
        tenant.as_str(),
        name,
        split_version(&request.workflow).0,
        store.sealer.seal_json(Purpose::Schedule, &owner(tenant, name), request)?,
        request.next_after(now.0).ok().filter(|_| request.enabled).map(|next| next.to_string()),
        MAX_SCHEDULES
    );
    let too_many = Error::Conflict { code: "too_many", message: "A tenant may have 1,000 schedules." };
    (query.execute(connection).await?.rows_affected() > 0).then_some(()).ok_or(too_many)
}

pub async fn get(store: &Store, tenant: &TenantId, name: &str) -> Result<Schedule> {
    read(store, tenant, name, "", 1).await?.pop().filter(|found| found.name == name).ok_or(Error::NotFound("schedule"))
}

/// In the order of their names.
pub async fn list(store: &Store, tenant: &TenantId, after: Option<&str>, limit: i64) -> Result<Vec<Schedule>> {
    read(store, tenant, "", after.unwrap_or_default(), limit).await
}

async fn read(store: &Store, tenant: &TenantId, from: &str, after: &str, limit: i64) -> Result<Vec<Schedule>> {
    let query = sqlx::query!(
        r#"SELECT name, request, to_json(next_at) AS "next_at: Json<Timestamp>", last_error,
              (SELECT json_build_object('id', id, 'status', status, 'created_at', created_at) FROM tasks
               WHERE tenant = $1 AND schedule = name ORDER BY id DESC LIMIT 1) AS "last_task: Json<LastTask>"
           FROM schedules WHERE tenant = $1 AND name >= $2 AND name > $3 ORDER BY name LIMIT $4"#,
        tenant.as_str(),
        from,
        after,
        limit
    );
    let rows = with_timeout(query.fetch_all(&store.pool)).await?.into_iter();
    rows.map(|row| {
        let mut request: ScheduleRequest =
            store.sealer.unseal_json(Purpose::Schedule, &owner(tenant, &row.name), &row.request)?;
        mask_inputs(&mut request.inputs);
        request.webhook_url = request.webhook_url.and_then(|url| url.parse().ok()).as_ref().map(shown_webhook);
        let (next_at, last_task) = (row.next_at.map(|at| at.0), row.last_task.map(|task| task.0));
        Ok(Schedule { name: row.name, request, next_at, last_task, last_error: row.last_error })
    })
    .collect()
}

pub async fn delete(store: &Store, tenant: &TenantId, name: &str) -> Result<()> {
    let query =
        sqlx::query!("DELETE FROM schedules WHERE tenant = $1 AND name = $2 RETURNING name", tenant.as_str(), name);
    with_timeout(query.fetch_optional(&store.pool)).await?.map(drop).ok_or(Error::NotFound("schedule"))
}

pub async fn fire_due(store: &Store) -> Result<()> {
    let any = sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM schedules WHERE next_at <= now()) AS "any!""#);
    let most = if with_timeout(any.fetch_one(&store.pool)).await? { PASS } else { 0 };
    for _ in 0..most {
        if !with_timeout(fire_next(store)).await? {
            break;
        }
    }
    Ok(())
}

/// The task and the next time are written together. That time follows now, so times that were missed fire once.
async fn fire_next(store: &Store) -> Result<bool> {
    let mut transaction = store.pool.begin().await?;
    let query = sqlx::query!(
        r#"SELECT tenant, name, request, to_json(now()) AS "now!: Json<Timestamp>" FROM schedules
           WHERE next_at <= now() ORDER BY next_at LIMIT 1 FOR UPDATE SKIP LOCKED"#
    );
    let Some(due) = query.fetch_optional(&mut *transaction).await? else { return Ok(false) };
    let tenant = TenantId::from(due.tenant);
    let request: ScheduleRequest =
        store.sealer.unseal_json(Purpose::Schedule, &owner(&tenant, &due.name), &due.request)?;
    let skipped = start(store, &mut transaction, &tenant, &due.name, &request).await?;
    if let Some(why) = &skipped {
        tracing::warn!(tenant = tenant.as_str(), schedule = due.name, detail = why, "a schedule started no task");
    }
    let query = sqlx::query!(
        "UPDATE schedules SET next_at = $3::text::timestamptz, last_error = $4 WHERE tenant = $1 AND name = $2",
        tenant.as_str(),
        due.name,
        request.next_after(due.now.0).ok().map(|next| next.to_string()),
        skipped
    );
    query.execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(true)
}

/// Why no task was started, if none was.
async fn start(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    name: &str,
    request: &ScheduleRequest,
) -> Result<Option<String>> {
    let last = sqlx::query_scalar!(
        r#"SELECT ended_at IS NULL AS "is_unfinished!" FROM tasks WHERE tenant = $1 AND schedule = $2 ORDER BY id DESC LIMIT 1"#,
        tenant.as_str(),
        name
    );
    if last.fetch_optional(&mut *connection).await? == Some(true) {
        return Ok(Some("Its last task was unfinished.".into()));
    }
    match launch::prepare_within(store, connection, tenant, &request.run().into()).await {
        Ok(task) => tasks::insert(store, connection, tenant, &task, Origin::Schedule(name)).await.map(|_| None),
        Err(error) => Ok(Some(format!("Its task is not valid: {}.", error.into_faults()?))),
    }
}
