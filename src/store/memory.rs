//! The controls that settled a step's words before, kept for each tenant.

use serde_json::Value;

use super::{Result, Store, bounded, json};

impl Store {
    pub async fn recall(&self, tenant: &str, host: &str, digest: &str) -> Result<Option<Value>> {
        let query = sqlx::query_scalar("SELECT control FROM memories WHERE tenant = $1 AND host = $2 AND digest = $3");
        bounded(query.bind(tenant).bind(host).bind(digest).fetch_optional(&self.pool)).await
    }

    /// With `None`, forgets.
    pub async fn remember(&self, tenant: &str, host: &str, digest: &str, control: Option<&Value>) -> Result<()> {
        let query = sqlx::query(
            "WITH forgotten AS (DELETE FROM memories WHERE tenant = $1 AND host = $2 AND digest = $3 AND $4 IS NULL)
             INSERT INTO memories SELECT $1, $2, $3, $4::json WHERE $4 IS NOT NULL
             ON CONFLICT (tenant, host, digest) DO UPDATE SET control = excluded.control, learnt_at = now()",
        );
        let query = query.bind(tenant).bind(host).bind(digest).bind(control.map(json).transpose()?);
        bounded(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn forget(&self, tenant: &str, host: Option<&str>) -> Result<()> {
        let query = sqlx::query("DELETE FROM memories WHERE tenant = $1 AND ($2 IS NULL OR host = $2)");
        bounded(query.bind(tenant).bind(host).execute(&self.pool)).await.map(drop)
    }
}
