//! What tasks have read, kept as the changes that they made.

use sqlx::types::Json;

use super::sealing::Purpose;
use super::sql::with_timeout;
use super::{Error, Lease, Result, Store};
use crate::task::{RecordChange, Records, TaskId, TenantId};

/// A change as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredChange {
    /// Masked, for clients.
    pub shown: RecordChange,
    /// For later steps, if it differs.
    pub exact: Option<RecordChange>,
}

/// Changes that replace every stored one from number `first` on.
#[derive(Debug, Default, PartialEq)]
pub struct RecordTail {
    pub first: usize,
    pub changes: Vec<StoredChange>,
}

/// As clients see them.
pub async fn get(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<Records> {
    let query = sqlx::query!(
        r#"SELECT records AS "whole: Json<Records>",
              ARRAY(SELECT shown FROM record_changes WHERE task_id = id ORDER BY seq) AS "changes!: Vec<Json<RecordChange>>"
           FROM tasks WHERE id = $1 AND tenant = $2"#,
        id.as_str(),
        tenant.as_str()
    );
    let row = with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("task"))?;
    // 0.1.0 kept them whole, which the first change that is written undoes.
    Ok(row.whole.map_or_else(|| row.changes.into_iter().map(|change| change.0).collect(), |whole| whole.0))
}

pub async fn changes(store: &Store, lease: &Lease) -> Result<Vec<StoredChange>> {
    let query = sqlx::query!(
        r#"SELECT shown AS "shown: Json<RecordChange>", exact FROM record_changes WHERE task_id = $1 ORDER BY seq"#,
        lease.task_id.as_str()
    );
    let open = |sealed: Vec<u8>| store.sealer.unseal_json(Purpose::Record, &lease.task_id, &sealed);
    let rows = with_timeout(query.fetch_all(&store.pool)).await?.into_iter();
    rows.map(|row| Ok(StoredChange { shown: row.shown.0, exact: row.exact.map(open).transpose()? })).collect()
}
