//! Tenants, their caps and their API keys.

use clap::ValueEnum;
use data_encoding::BASE32_NOPAD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::types::Json;

use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::{Error, Result, Store};
use crate::task::{KeyId, PrefixedId, TenantId};

/// The tenant of `ERRAND_API_KEY`.
pub const DEFAULT_TENANT: &str = "default";

#[derive(Debug, Clone)]
pub struct Tenant {
    pub id: TenantId,
    pub caps: Caps,
    /// The key by which it was found.
    pub key: Option<KeyId>,
    pub scopes: Vec<Scope>,
}

/// What a key may do.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ValueEnum, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    /// See tasks, records, files and all else
    Read,
    /// Start, pause, cancel and resume tasks and batches, and upload files
    Run,
    /// Answer pauses, work a paused page, and allow a gated press in advance
    Answer,
    /// Change workflows, schedules, secrets and profiles, and erase things
    Manage,
}

/// A key that is to be made.
pub struct NewKey<'a> {
    pub name: &'a str,
    pub scopes: &'a [Scope],
    pub days: Option<u16>,
}

/// A tenant's own caps. Where one is `None`, the service's setting holds.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Caps {
    pub max_queued: Option<i32>,
    pub max_running: Option<i32>,
    pub rate_limit: Option<i32>,
    pub max_storage_mib: Option<i32>,
}

#[derive(Debug, Serialize)]
pub struct KeyInfo {
    pub id: KeyId,
    pub tenant: TenantId,
    pub name: String,
    /// The key's last characters.
    pub hint: String,
    pub scopes: Vec<Scope>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

pub async fn ensure(store: &Store, id: &TenantId) -> Result<()> {
    let query = sqlx::query!(
        "INSERT INTO tenants (id, webhook_secret) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        id.as_str(),
        store.sealer.seal(Purpose::WebhookSecret, id, &rand::random::<[u8; 32]>())
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

pub async fn get(store: &Store, id: &TenantId) -> Result<Tenant> {
    let query = sqlx::query_as!(
        Caps,
        "SELECT max_queued, max_running, rate_limit, max_storage_mib FROM tenants WHERE id = $1",
        id.as_str()
    );
    let caps = with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("tenant"))?;
    Ok(Tenant { id: id.clone(), caps, key: None, scopes: Scope::value_variants().into() })
}

pub async fn set_caps(store: &Store, id: &TenantId, caps: Caps) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE tenants SET max_queued = $2, max_running = $3, rate_limit = $4, max_storage_mib = $5 WHERE id = $1",
        id.as_str(),
        caps.max_queued,
        caps.max_running,
        caps.rate_limit,
        caps.max_storage_mib
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

pub async fn webhook_secret(store: &Store, id: &TenantId) -> Result<Vec<u8>> {
    let query = sqlx::query_scalar!("SELECT webhook_secret FROM tenants WHERE id = $1", id.as_str());
    store.sealer.unseal(Purpose::WebhookSecret, id, &with_timeout(query.fetch_one(&store.pool)).await?)
}

/// The tenant of the key with this [`key_digest`], unless it was revoked or has expired.
pub async fn of_key(store: &Store, digest: &[u8; 32]) -> Result<Option<Tenant>> {
    let query = sqlx::query!(
        r#"SELECT tenants.id, api_keys.id AS key, scopes AS "scopes: Json<Vec<Scope>>", max_queued, max_running, rate_limit, max_storage_mib
           FROM api_keys JOIN tenants ON tenants.id = tenant
           WHERE digest = $1 AND revoked_at IS NULL AND coalesce(expires_at > now(), true)"#,
        digest.as_slice()
    );
    let query = query.map(|row| Tenant {
        id: row.id.into(),
        key: Some(row.key.into()),
        caps: Caps {
            max_queued: row.max_queued,
            max_running: row.max_running,
            rate_limit: row.rate_limit,
            max_storage_mib: row.max_storage_mib,
        },
        scopes: row.scopes.0,
    });
    with_timeout(query.fetch_optional(&store.pool)).await
}

/// The new key's id, and the key, which cannot be read again.
pub async fn create_key(
    store: &Store,
    tenant: &TenantId,
    NewKey { name, scopes, days }: NewKey<'_>,
) -> Result<(KeyId, String)> {
    ensure(store, tenant).await?;
    let (id, key) = (KeyId::generate(), new_api_key());
    let digest = key_digest(&key);
    let query = sqlx::query!(
        "INSERT INTO api_keys (id, tenant, name, digest, hint, scopes, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6::text::json, now() + make_interval(days => $7))",
        id.as_str(),
        tenant.as_str(),
        name,
        digest.as_slice(),
        &key[key.len() - 4..],
        json(&scopes)?,
        days.map(i32::from)
    );
    with_timeout(query.execute(&store.pool)).await?;
    Ok((id, key))
}

pub async fn list_keys(store: &Store) -> Result<Vec<KeyInfo>> {
    let query = sqlx::query!(
        r#"SELECT id, tenant, name, hint, to_json(created_at) AS "created_at!: Json<Timestamp>",
              scopes AS "scopes: Json<Vec<Scope>>", to_json(expires_at) AS "expires_at: Json<Timestamp>",
              to_json(revoked_at) AS "revoked_at: Json<Timestamp>"
           FROM api_keys ORDER BY tenant, id"#
    );
    let query = query.map(|row| KeyInfo {
        id: row.id.into(),
        tenant: row.tenant.into(),
        name: row.name,
        hint: row.hint,
        scopes: row.scopes.0,
        created_at: row.created_at.0,
        expires_at: row.expires_at.map(|at| at.0),
        revoked_at: row.revoked_at.map(|at| at.0),
    });
    with_timeout(query.fetch_all(&store.pool)).await
}

pub async fn revoke_key(store: &Store, id: &KeyId) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING id",
        id.as_str()
    );
    with_timeout(query.fetch_optional(&store.pool)).await?.map(drop).ok_or(Error::NotFound("key"))
}

pub fn new_api_key() -> String {
    format!("errand_{}", BASE32_NOPAD.encode(&rand::random::<[u8; 25]>()).to_ascii_lowercase())
}

/// Keys are long and random, so a fast hash is enough.
pub fn key_digest(key: &str) -> [u8; 32] {
    Sha256::digest(key).into()
}
