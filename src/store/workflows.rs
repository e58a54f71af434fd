//! Saved workflows. A version is never changed.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;
use sqlx::PgConnection;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::sealing::{Purpose, owner};
use super::sql::{json, with_timeout};
use super::{Error, Result, Store};
use crate::task::{TenantId, Workflow, WorkflowDefinition, WorkflowRef, split_version};

/// Of all of a tenant's workflows together.
const MAX_VERSIONS: i64 = 10_000;

/// How one day's runs ended.
#[derive(Serialize, ToSchema)]
pub struct WorkflowDay {
    /// In UTC.
    #[schema(value_type = String, format = Date)]
    pub day: Date,
    pub ended: i64,
    pub succeeded: i64,
    /// Those in which a model or a person had to change a step.
    pub repaired: i64,
}

macro_rules! query_workflows {
    ($before:literal, $after:literal $(, $argument:expr)*) => {
        sqlx::query!(
            $before + r#" name, version, shown AS "shown: Json<WorkflowDefinition>",
                to_json(created_at) AS "created_at!: Json<Timestamp>" "# + $after
            $(, $argument)*
        )
        .map(|row| Workflow { name: row.name, version: row.version, created_at: row.created_at.0, definition: row.shown.0 })
    };
}

/// Adds a version, unless the latest is the same.
pub async fn put(
    store: &Store,
    tenant: &TenantId,
    name: &str,
    definition: &WorkflowDefinition,
    shown: &Value,
) -> Result<Workflow> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        lock(&mut transaction, tenant).await?;
        let latest = find(store, &mut transaction, tenant, name, None).await?;
        // As text, since the order of an object's keys is that in which fields are filled.
        if latest.as_ref().map(|(_, latest)| json(latest)).transpose()? != Some(json(definition)?) {
            let insert = sqlx::query!(
                "INSERT INTO workflows (tenant, name, version, definition, shown) SELECT $1, $2, $3, $4, $5::text::json
                 WHERE (SELECT count(*) FROM workflows WHERE tenant = $1) < $6",
                tenant.as_str(),
                name,
                latest.map_or(1, |(version, _)| version + 1),
                store.sealer.seal_json(Purpose::Workflow, &owner(tenant, name), definition)?,
                json(shown)?,
                MAX_VERSIONS
            );
            if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
                let message = "A tenant may keep 10,000 versions of workflows. Delete a workflow first.";
                return Err(Error::Conflict { code: "too_many", message });
            }
        }
        let saved = query_workflows!(
            "SELECT",
            "FROM workflows WHERE tenant = $1 AND name = $2 ORDER BY version DESC LIMIT 1",
            tenant.as_str(),
            name
        );
        let saved = saved.fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(saved)
    })
    .await
}

/// Until the transaction ends, nobody else changes the tenant's workflows, schedules or secrets.
pub(super) async fn lock(connection: &mut PgConnection, tenant: &TenantId) -> Result<()> {
    let query =
        sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtext('errand saved'), hashtext($1))", tenant.as_str());
    Ok(query.execute(connection).await.map(drop)?)
}

/// Newest first, from that version down.
pub async fn versions(store: &Store, tenant: &TenantId, name: &str, from: i32, limit: i64) -> Result<Vec<Workflow>> {
    let query = query_workflows!(
        "SELECT",
        "FROM workflows WHERE tenant = $1 AND name = $2 AND version <= $3 ORDER BY version DESC LIMIT $4",
        tenant.as_str(),
        name,
        from,
        limit
    );
    with_timeout(query.fetch_all(&store.pool)).await
}

pub async fn get(store: &Store, tenant: &TenantId, name: &str, version: Option<i32>) -> Result<Workflow> {
    let found = versions(store, tenant, name, version.unwrap_or(i32::MAX), 1).await?.pop();
    found.filter(|found| version.is_none_or(|wanted| wanted == found.version)).ok_or(Error::NotFound("workflow"))
}

/// The latest version of each, in the order of their names.
pub async fn list(store: &Store, tenant: &TenantId, after: Option<&str>, limit: i64) -> Result<Vec<Workflow>> {
    let query = query_workflows!(
        "SELECT DISTINCT ON (name)",
        "FROM workflows WHERE tenant = $1 AND name > $2 ORDER BY name, version DESC LIMIT $3",
        tenant.as_str(),
        after.unwrap_or_default(),
        limit
    );
    with_timeout(query.fetch_all(&store.pool)).await
}

/// With every version. Its tasks and batches go on, as each has its own copy.
pub async fn delete(store: &Store, tenant: &TenantId, name: &str) -> Result<()> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        lock(&mut transaction, tenant).await?;
        let query = sqlx::query!(
            r#"WITH gone AS (DELETE FROM workflows WHERE tenant = $1 AND name = $2 RETURNING 1)
               SELECT EXISTS (SELECT FROM gone) AS "existed!",
                  EXISTS (SELECT FROM schedules WHERE tenant = $1 AND workflow = $2) AS "is_scheduled!""#,
            tenant.as_str(),
            name
        );
        match query.fetch_one(&mut *transaction).await? {
            row if !row.existed => Err(Error::NotFound("workflow")),
            row if row.is_scheduled => {
                Err(Error::Conflict { code: "in_use", message: "A schedule runs this workflow. Delete that first." })
            }
            _ => Ok(transaction.commit().await?),
        }
    })
    .await
}

/// The last 30 days on which any of its latest runs ended, oldest first.
pub async fn days(store: &Store, tenant: &TenantId, name: &str) -> Result<Vec<WorkflowDay>> {
    const MAX_RUNS: i64 = 20_000;
    get(store, tenant, name, None).await?;
    let query = sqlx::query!(
        r#"SELECT to_json((ended_at AT TIME ZONE 'UTC')::date) AS "day!: Json<Date>", count(*) AS "ended!",
              count(*) FILTER (WHERE status = 'succeeded') AS "succeeded!",
              count(*) FILTER (WHERE strpos(progress::text, '"repaired":true') > 0) AS "repaired!"
           FROM (SELECT ended_at, status, progress FROM tasks WHERE tenant = $1 AND workflow = $2 ORDER BY id DESC LIMIT $3) runs
           WHERE ended_at IS NOT NULL GROUP BY (ended_at AT TIME ZONE 'UTC')::date
           ORDER BY (ended_at AT TIME ZONE 'UTC')::date DESC LIMIT 30"#,
        tenant.as_str(),
        name,
        MAX_RUNS
    );
    let query = query.map(|row| WorkflowDay {
        day: row.day.0,
        ended: row.ended,
        succeeded: row.succeeded,
        repaired: row.repaired,
    });
    Ok(with_timeout(query.fetch_all(&store.pool)).await?.into_iter().rev().collect())
}

/// The whole definition that `name` or `name@3` stands for.
pub async fn definition(
    store: &Store,
    tenant: &TenantId,
    reference: &str,
) -> Result<(WorkflowRef, WorkflowDefinition)> {
    with_timeout(async { definition_within(store, &mut *store.pool.acquire().await?, tenant, reference).await }).await
}

pub(super) async fn definition_within(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    reference: &str,
) -> Result<(WorkflowRef, WorkflowDefinition)> {
    let (name, version) = split_version(reference);
    let found = if name.contains('\0') { None } else { find(store, connection, tenant, name, version).await? };
    let (version, definition) =
        found.ok_or_else(|| Error::invalid("/workflow", "there is no such workflow, or no such version of it"))?;
    Ok((WorkflowRef { name: name.into(), version }, definition))
}

async fn find(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    name: &str,
    version: Option<i32>,
) -> Result<Option<(i32, WorkflowDefinition)>> {
    let query = sqlx::query!(
        "SELECT version, definition FROM workflows WHERE tenant = $1 AND name = $2 AND version = coalesce($3, version)
         ORDER BY version DESC LIMIT 1",
        tenant.as_str(),
        name,
        version
    );
    let Some(row) = query.fetch_optional(connection).await? else { return Ok(None) };
    Ok(Some((row.version, store.sealer.unseal_json(Purpose::Workflow, &owner(tenant, name), &row.definition)?)))
}
