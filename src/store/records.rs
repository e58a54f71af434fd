//! What tasks have read, kept as the changes that they made.

use sqlx::types::Json;

use super::sealing::Purpose;
use super::{Error, Lease, Result, Store, bounded};
use crate::task::{RecordChange, Records};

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

impl Store {
    pub async fn records(&self, tenant: &str, id: &str) -> Result<Records> {
        let query = sqlx::query_as(
            "SELECT records, ARRAY(SELECT shown FROM record_changes WHERE task_id = id ORDER BY seq)
             FROM tasks WHERE id = $1 AND tenant = $2",
        );
        let found = bounded(query.bind(id).bind(tenant).fetch_optional(&self.pool)).await?;
        let (whole, changes): (Option<Json<Records>>, Vec<Json<RecordChange>>) =
            found.ok_or(Error::NotFound("task"))?;
        Ok(whole.map_or_else(|| changes.into_iter().map(|change| change.0).collect::<Records>(), |whole| whole.0))
    }

    pub async fn record_changes(&self, lease: &Lease) -> Result<Vec<StoredChange>> {
        let query = sqlx::query_as("SELECT shown, exact FROM record_changes WHERE task_id = $1 ORDER BY seq");
        let rows: Vec<(Json<RecordChange>, Option<Vec<u8>>)> =
            bounded(query.bind(&lease.task_id).fetch_all(&self.pool)).await?;
        let open = |sealed: Vec<u8>| self.unseal_json(Purpose::Record, &lease.task_id, &sealed);
        rows.into_iter()
            .map(|(shown, exact)| Ok(StoredChange { shown: shown.0, exact: exact.map(open).transpose()? }))
            .collect()
    }
}
