//! Whether a database that answers can also be written to.

use sqlx::Row;

use super::sql::with_timeout;
use super::{Result, Store};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    Full,
    ReadOnly,
}

impl Fault {
    pub fn code(self) -> &'static str {
        match self {
            Self::Full => "database_full",
            Self::ReadOnly => "database_read_only",
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Full => "The database's disk is full.",
            Self::ReadOnly => "The database is read-only: it is a standby, or default_transaction_read_only is on.",
        }
    }
}

pub async fn check(store: &Store) -> Result<Option<Fault>> {
    const DISK_FULL: &str = "53100";
    // A small write finds room in a page that is there already. These rows spill into a new file of a megabyte.
    let probe = "SET LOCAL work_mem = '64kB';
        SELECT current_setting('transaction_read_only') = 'on', count(*) FROM unnest(array_fill(repeat('x', 1000), '{1000}'))";
    with_timeout(async {
        match sqlx::raw_sql(probe).fetch_one(&store.pool).await {
            Ok(row) => Ok(row.try_get::<bool, _>(0)?.then_some(Fault::ReadOnly)),
            Err(sqlx::Error::Database(fault)) if fault.code().as_deref() == Some(DISK_FULL) => Ok(Some(Fault::Full)),
            Err(other) => Err(other),
        }
    })
    .await
}
