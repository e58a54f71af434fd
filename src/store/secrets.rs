//! Stored secrets. Only a task that names one gets its value.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::sealing::{Purpose, owner};
use super::sql::with_timeout;
use super::{Error, Result, Store};
use crate::task::{Secret, SecretMaterial, TenantId, is_plain_name};

const MAX_SECRETS: i64 = 10_000;

/// A stored secret, without its value.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct StoredSecret {
    pub name: String,
    /// Whether it is typed as a one-time code.
    pub totp: bool,
    /// Where it may be typed.
    pub hosts: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
}

fn described(name: String, secret: &Secret, updated_at: Timestamp) -> StoredSecret {
    StoredSecret {
        name,
        totp: matches!(secret.material, SecretMaterial::Totp(_)),
        hosts: secret.hosts.clone(),
        updated_at,
    }
}

pub async fn put(store: &Store, tenant: &TenantId, name: &str, secret: &Secret) -> Result<StoredSecret> {
    let query = sqlx::query_scalar!(
        r#"INSERT INTO secrets (tenant, name, secret) SELECT $1, $2, $3
           WHERE (SELECT count(*) FROM secrets WHERE tenant = $1 AND name <> $2) < $4
           ON CONFLICT (tenant, name) DO UPDATE SET secret = excluded.secret, updated_at = now()
           RETURNING to_json(updated_at) AS "updated_at!: Json<Timestamp>""#,
        tenant.as_str(),
        name,
        store.sealer.seal_json(Purpose::Secret, &owner(tenant, name), secret)?,
        MAX_SECRETS
    );
    let too_many = Error::Conflict { code: "too_many", message: "A tenant may store 10,000 secrets." };
    Ok(described(name.into(), secret, with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(too_many)?.0))
}

/// In the order of their names.
pub async fn list(store: &Store, tenant: &TenantId, after: Option<&str>, limit: i64) -> Result<Vec<StoredSecret>> {
    let query = sqlx::query!(
        r#"SELECT name, secret, to_json(updated_at) AS "updated_at!: Json<Timestamp>" FROM secrets
           WHERE tenant = $1 AND name > $2 ORDER BY name LIMIT $3"#,
        tenant.as_str(),
        after.unwrap_or_default(),
        limit
    );
    let rows = with_timeout(query.fetch_all(&store.pool)).await?.into_iter();
    rows.map(|row| {
        let secret = store.sealer.unseal_json(Purpose::Secret, &owner(tenant, &row.name), &row.secret)?;
        Ok(described(row.name, &secret, row.updated_at.0))
    })
    .collect()
}

pub async fn delete(store: &Store, tenant: &TenantId, name: &str) -> Result<()> {
    let query =
        sqlx::query!("DELETE FROM secrets WHERE tenant = $1 AND name = $2 RETURNING name", tenant.as_str(), name);
    with_timeout(query.fetch_optional(&store.pool)).await?.map(drop).ok_or(Error::NotFound("secret"))
}

pub(super) async fn get_within(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    name: &str,
) -> Result<Option<Secret>> {
    let name = Some(name).filter(|name| is_plain_name(name)).unwrap_or_default();
    let query =
        sqlx::query_scalar!("SELECT secret FROM secrets WHERE tenant = $1 AND name = $2", tenant.as_str(), name);
    let sealed = query.fetch_optional(connection).await?;
    sealed.map(|sealed| store.sealer.unseal_json(Purpose::Secret, &owner(tenant, name), &sealed)).transpose()
}
