//! The controls that settled a step's words before, kept for each tenant.

use serde_json::Value;

use super::sql::{json, with_timeout};
use super::{Result, Store};
use crate::task::TenantId;

pub async fn recall(store: &Store, tenant: &TenantId, host: &str, digest: &str) -> Result<Option<Value>> {
    let query = sqlx::query_scalar!(
        "SELECT control FROM memories WHERE tenant = $1 AND host = $2 AND digest = $3",
        tenant.as_str(),
        host,
        digest
    );
    with_timeout(query.fetch_optional(&store.pool)).await
}

/// With `None`, forgets.
pub async fn remember(
    store: &Store,
    tenant: &TenantId,
    host: &str,
    digest: &str,
    control: Option<&Value>,
) -> Result<()> {
    let query = sqlx::query!(
        "WITH forgotten AS (DELETE FROM memories WHERE tenant = $1 AND host = $2 AND digest = $3 AND $4::text IS NULL)
         INSERT INTO memories SELECT $1, $2, $3, $4::json WHERE $4 IS NOT NULL
         ON CONFLICT (tenant, host, digest) DO UPDATE SET control = excluded.control, learnt_at = now()",
        tenant.as_str(),
        host,
        digest,
        control.map(json).transpose()?
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

pub async fn forget(store: &Store, tenant: &TenantId, host: Option<&str>) -> Result<()> {
    let query = sqlx::query!(
        "DELETE FROM memories WHERE tenant = $1 AND ($2::text IS NULL OR host = $2)",
        tenant.as_str(),
        host
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}
