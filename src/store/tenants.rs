//! Tenants, their caps and their API keys.

use data_encoding::BASE32_NOPAD;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::FromRow;

use super::sealing::Purpose;
use super::{Error, Result, Store, bounded, new_id};

/// The tenant of `ERRAND_API_KEY`.
pub const DEFAULT_TENANT: &str = "default";

#[derive(Debug, Clone, FromRow)]
pub struct Tenant {
    pub id: String,
    #[sqlx(flatten)]
    pub caps: Caps,
}

/// A tenant's own caps. Where one is `None`, the service's setting holds.
#[derive(Debug, Clone, Copy, Serialize, FromRow)]
pub struct Caps {
    pub max_queued: Option<i32>,
    pub max_running: Option<i32>,
    pub rate_limit: Option<i32>,
}

#[derive(Debug, Serialize, FromRow)]
pub struct KeyInfo {
    pub id: String,
    pub tenant: String,
    pub name: String,
    /// The key's last characters.
    pub hint: String,
    #[sqlx(json)]
    pub created_at: Timestamp,
    #[sqlx(json(nullable))]
    pub revoked_at: Option<Timestamp>,
}

impl Store {
    pub async fn ensure_tenant(&self, id: &str) -> Result<()> {
        let secret = self.seal(Purpose::WebhookSecret, id, &rand::random::<[u8; 32]>());
        let query = sqlx::query("INSERT INTO tenants (id, webhook_secret) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        bounded(query.bind(id).bind(secret).execute(&self.pool)).await.map(drop)
    }

    pub async fn tenant(&self, id: &str) -> Result<Tenant> {
        let query = sqlx::query_as("SELECT id, max_queued, max_running, rate_limit FROM tenants WHERE id = $1");
        bounded(query.bind(id).fetch_optional(&self.pool)).await?.ok_or(Error::NotFound("tenant"))
    }

    pub async fn set_caps(&self, id: &str, caps: Caps) -> Result<()> {
        let query = sqlx::query("UPDATE tenants SET max_queued = $2, max_running = $3, rate_limit = $4 WHERE id = $1");
        let query = query.bind(id).bind(caps.max_queued).bind(caps.max_running).bind(caps.rate_limit);
        bounded(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn webhook_secret(&self, tenant: &str) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT webhook_secret FROM tenants WHERE id = $1");
        let sealed: Vec<u8> = bounded(query.bind(tenant).fetch_one(&self.pool)).await?;
        self.unseal(Purpose::WebhookSecret, tenant, &sealed)
    }

    pub async fn tenant_of_key(&self, key: &str) -> Result<Option<Tenant>> {
        let query = sqlx::query_as(
            "SELECT tenants.id, max_queued, max_running, rate_limit FROM api_keys JOIN tenants ON tenants.id = tenant
             WHERE digest = $1 AND revoked_at IS NULL",
        );
        bounded(query.bind(key_digest(key).as_slice()).fetch_optional(&self.pool)).await
    }

    /// The new key's id, and the key, which cannot be read again.
    pub async fn create_key(&self, tenant: &str, name: &str) -> Result<(String, String)> {
        self.ensure_tenant(tenant).await?;
        let (id, key) = (new_id("key"), new_api_key());
        let digest = key_digest(&key);
        let query = sqlx::query("INSERT INTO api_keys (id, tenant, name, digest, hint) VALUES ($1, $2, $3, $4, $5)");
        let query = query.bind(&id).bind(tenant).bind(name).bind(digest.as_slice()).bind(&key[key.len() - 4..]);
        bounded(query.execute(&self.pool)).await?;
        Ok((id, key))
    }

    pub async fn keys(&self) -> Result<Vec<KeyInfo>> {
        let query = sqlx::query_as(
            "SELECT id, tenant, name, hint, to_json(created_at) AS created_at, to_json(revoked_at) AS revoked_at
             FROM api_keys ORDER BY tenant, id",
        );
        bounded(query.fetch_all(&self.pool)).await
    }

    pub async fn revoke_key(&self, id: &str) -> Result<()> {
        let query =
            sqlx::query("UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING id");
        bounded(query.bind(id).fetch_optional(&self.pool)).await?.map(drop).ok_or(Error::NotFound("key"))
    }
}

pub fn new_api_key() -> String {
    format!("errand_{}", BASE32_NOPAD.encode(&rand::random::<[u8; 25]>()).to_ascii_lowercase())
}

/// Keys are long and random, so a fast hash is enough.
pub fn key_digest(key: &str) -> [u8; 32] {
    Sha256::digest(key).into()
}
