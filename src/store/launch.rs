//! From a request to a task that is ready to queue: its workflow is bound, and its stored secrets are looked up.

use serde_json::{Value, json};
use sqlx::PgConnection;

use super::sql::with_timeout;
use super::{Error, Result, Store, secrets, workflows};
use crate::task::{TaskBody, TaskSpec, TenantId, WorkflowRef, child, decode};
use crate::vault::shown_request;

pub struct Prepared {
    pub spec: TaskSpec,
    /// The request with its secrets taken out.
    pub shown: TaskBody,
    pub workflow: Option<WorkflowRef>,
}

pub async fn prepare(store: &Store, tenant: &TenantId, body: &TaskBody) -> Result<Prepared> {
    if body.value["workflow"].is_null() && stored(&body.value).next().is_none() {
        return checked(body, body);
    }
    with_timeout(async { prepare_within(store, &mut *store.pool.acquire().await?, tenant, body).await }).await
}

pub(super) async fn prepare_within(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    body: &TaskBody,
) -> Result<Prepared> {
    let Some(reference) = Some(&body.value["workflow"]).filter(|reference| !reference.is_null()) else {
        return with_secrets(store, connection, tenant, body).await;
    };
    let reference = reference.as_str().ok_or_else(|| Error::invalid("/workflow", "expected a string"))?;
    let (workflow, definition) = workflows::definition_within(store, connection, tenant, reference).await?;
    let prepared = with_secrets(store, connection, tenant, &body.with_value(definition.bind(&body.value)?)).await?;
    Ok(Prepared { workflow: Some(workflow), ..prepared })
}

/// For a body that names no workflow.
pub(super) async fn with_secrets(
    store: &Store,
    connection: &mut PgConnection,
    tenant: &TenantId,
    body: &TaskBody,
) -> Result<Prepared> {
    let mut whole = body.value.clone();
    for (name, reference) in stored(&body.value) {
        let pointer = child("/secrets", name);
        let refuse = |key: &str, why: &str| Error::invalid(child(&pointer, key), why);
        if let Some((other, _)) =
            reference.as_object().into_iter().flatten().find(|(key, _)| !matches!(key.as_str(), "stored" | "hosts"))
        {
            return Err(refuse(other, "a stored secret takes only `hosts`"));
        }
        let hosts: Option<Vec<String>> =
            decode(&reference["hosts"]).map_err(|_| refuse("hosts", "expected a list of hosts"))?;
        let secret =
            secrets::get_within(store, connection, tenant, reference["stored"].as_str().unwrap_or_default()).await?;
        let secret = secret
            .ok_or_else(|| refuse("stored", "there is no such stored secret"))?
            .narrowed(hosts.unwrap_or_default());
        whole["secrets"][name] =
            json!(secret.ok_or_else(|| refuse("hosts", "may only narrow the hosts of the stored secret"))?);
    }
    checked(&body.with_value(whole), body)
}

fn checked(whole: &TaskBody, asked: &TaskBody) -> Result<Prepared> {
    let spec = whole.spec()?;
    let mut shown = shown_request(&whole.value, &spec);
    stored(&asked.value).for_each(|(name, reference)| shown["secrets"][name] = reference.clone());
    Ok(Prepared { spec, shown: whole.with_value(shown), workflow: None })
}

/// Each of the request's secrets that names a stored one. One more than a task may have is enough to refuse it.
fn stored(body: &Value) -> impl Iterator<Item = (&String, &Value)> {
    const MAX_LOOKED_UP: usize = crate::task::MAX_SECRETS + 1;
    body["secrets"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, secret)| secret.get("stored").is_some())
        .take(MAX_LOOKED_UP)
}
