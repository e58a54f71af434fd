//! Who is calling, and whether they may yet.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::problem::{Problem, Result};
use super::{App, scopes};
use crate::config::CapsConfig;
use crate::pace::Pace;
use crate::store::tenants::{DEFAULT_TENANT, Scope, Tenant, key_digest};
use crate::store::{self, Store};
use crate::task::{KeyId, TenantId};

/// How long a key is trusted without asking the database, and so how long a revoked one still works.
const TRUST: Duration = Duration::from_secs(1);
const MAX_TRANSFERS: usize = 32;
const TRANSFER_WAIT: Duration = Duration::from_secs(30);

/// A tenant whose key was accepted. Every operation on tasks takes one, so none can forget whose they are.
#[derive(Clone)]
pub struct Caller {
    pub(super) app: Arc<App>,
    pub(super) tenant: TenantId,
    pub(super) max_queued: i32,
    /// The cap of a tenant that has none of its own.
    pub(super) max_running: Option<i32>,
    /// `ERRAND_API_KEY` has no id.
    pub(super) key: Option<KeyId>,
    scopes: Vec<Scope>,
    key_digest: [u8; 32],
}

pub struct Authenticator {
    /// Only digests are compared, so the time that a comparison takes says nothing about the key.
    default_key: Option<[u8; 32]>,
    caps: CapsConfig,
    trusted: Mutex<HashMap<[u8; 32], (Tenant, Instant)>>,
    paces: Mutex<HashMap<(TenantId, i32), Pace>>,
    transfers: Mutex<HashMap<TenantId, Arc<Semaphore>>>,
}

impl Authenticator {
    pub fn new(default_key: Option<&str>, caps: CapsConfig) -> Self {
        Self {
            default_key: default_key.map(key_digest),
            caps,
            trusted: Mutex::default(),
            paces: Mutex::default(),
            transfers: Mutex::default(),
        }
    }

    async fn tenant_of(&self, store: &Store, digest: [u8; 32]) -> Result<Tenant> {
        let trusted = || self.trusted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((tenant, _)) = trusted().get(&digest).filter(|(_, since)| since.elapsed() < TRUST) {
            return Ok(tenant.clone());
        }
        let tenant = if self.default_key == Some(digest) {
            store::tenants::get(store, &DEFAULT_TENANT.into()).await?
        } else {
            store::tenants::of_key(store, &digest)
                .await?
                .ok_or_else(|| unauthorized("This API key is unknown, was revoked or has expired."))?
        };
        trusted().insert(digest, (tenant.clone(), Instant::now()));
        Ok(tenant)
    }

    fn admit(&self, tenant: &Tenant) -> Result<()> {
        let Some(rate) = tenant.caps.rate_limit.or(self.caps.rate_limit) else { return Ok(()) };
        let mut paces = self.paces.lock().unwrap_or_else(PoisonError::into_inner);
        let pace = paces.entry((tenant.id.clone(), rate)).or_insert_with(|| Pace::new(Some(rate.unsigned_abs())));
        if pace.admits(Instant::now()) {
            return Ok(());
        }
        let detail = format!("This tenant may make {rate} requests a second.");
        Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail))
    }
}

fn unauthorized(detail: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok()?.split_once(' '));
        let (_, key) = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| unauthorized("Send an API key as `Authorization: Bearer KEY`."))?;
        let key_digest = key_digest(key.trim());
        let tenant = app.authenticator.tenant_of(&app.store, key_digest).await?;
        tracing::Span::current().record("tenant", tenant.id.as_str());
        app.authenticator.admit(&tenant)?;
        let max_queued = tenant.caps.max_queued.unwrap_or(app.authenticator.caps.max_queued);
        let caller = Self {
            app: app.clone(),
            tenant: tenant.id,
            max_queued,
            max_running: app.authenticator.caps.max_running,
            key: tenant.key,
            scopes: tenant.scopes,
            key_digest,
        };
        // MCP's one route asks for a scope in each tool.
        let route =
            parts.extensions.get::<MatchedPath>().map(MatchedPath::as_str).filter(|route| route.starts_with("/v1/"));
        route
            .map_or(Ok(()), |route| caller.require(scopes::needed(parts.method.as_str(), route), "This"))
            .map(|()| caller)
    }
}

impl Caller {
    pub(super) fn store(&self) -> &Store {
        &self.app.store
    }

    pub(super) fn has(&self, scope: Scope) -> bool {
        self.scopes.contains(&scope)
    }

    pub(super) fn require(&self, scope: Scope, what: &str) -> Result<()> {
        let detail = || format!("{what} needs a key with the scope {}.", serde_json::json!(scope));
        self.has(scope).then_some(()).ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, "scope_required", detail()))
    }

    /// A turn to move a file. Each holds a part in memory, so a tenant gets only so many at once.
    pub(super) async fn transfer(&self) -> Result<OwnedSemaphorePermit> {
        let turns = {
            let mut all = self.app.authenticator.transfers.lock().unwrap_or_else(PoisonError::into_inner);
            all.entry(self.tenant.clone()).or_insert_with(|| Semaphore::new(MAX_TRANSFERS).into()).clone()
        };
        let detail = format!("This tenant may move {MAX_TRANSFERS} files at once.");
        let turn = tokio::time::timeout(TRANSFER_WAIT, turns.acquire_owned()).await.ok().and_then(Result::ok);
        turn.ok_or_else(|| Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail))
    }

    /// For a request that stays open, before it gives anything more away.
    pub(super) async fn check_key(&self) -> Result<()> {
        self.app.authenticator.tenant_of(self.store(), self.key_digest).await.map(drop)
    }
}
