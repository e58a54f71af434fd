//! Which secret keys have sealed something, and moving it all to a new one.

use anyhow::Context;
use data_encoding::HEXLOWER;
use sqlx::AssertSqlSafe;

use super::sealing::{Purpose, SEALED};
use super::sql::with_timeout;
use super::{Result, Store};

/// Refuses a process that lacks a key with which something may be sealed, and notes that its own is in use.
pub(super) async fn prove(store: &Store) -> anyhow::Result<()> {
    let mut transaction = store.pool.begin().await?;
    // Two first starts with different keys must not both find the table empty.
    sqlx::query!("LOCK TABLE key_proofs IN SHARE ROW EXCLUSIVE MODE").execute(&mut *transaction).await?;
    for row in sqlx::query!("SELECT id, proof FROM key_proofs").fetch_all(&mut *transaction).await? {
        store.sealer.unseal(Purpose::Proof, &row.id, &row.proof).context(
            "ERRAND_SECRET_KEY is not the key of this database. \
             To change keys, keep the earlier one in ERRAND_OLD_SECRET_KEYS until `errand key reseal` has run",
        )?;
    }
    let id = HEXLOWER.encode(&store.sealer.prefix());
    let proof = store.sealer.seal(Purpose::Proof, &id, b"");
    let note = sqlx::query!("INSERT INTO key_proofs VALUES ($1, $2) ON CONFLICT DO NOTHING", id, proof);
    note.execute(&mut *transaction).await?;
    Ok(transaction.commit().await?)
}

/// Encrypts with the current key whatever an older one sealed, after which those are no longer needed.
pub async fn reseal(store: &Store) -> Result<u64> {
    let mut count = 0;
    for column in SEALED {
        // A row that changed under one pass is found by the next.
        while let (found @ 1.., changed) = reseal_column(store, column).await? {
            tracing::debug!(found, changed, "resealed a column");
            count += changed;
        }
    }
    let forget = sqlx::query!("DELETE FROM key_proofs WHERE id <> $1", HEXLOWER.encode(&store.sealer.prefix()));
    with_timeout(forget.execute(&store.pool)).await?;
    Ok(count)
}

/// Its SQL is put together from names, and so is not checked at compile time.
async fn reseal_column(
    store: &Store,
    (purpose, table, column, owner): (Purpose, &str, &str, &str),
) -> Result<(usize, u64)> {
    let find = format!("SELECT ctid::text FROM {table} WHERE substr({column}, 1, length($1)) <> $1");
    let read = format!("SELECT {owner}, {column} FROM {table} WHERE ctid = $1::tid AND {column} IS NOT NULL");
    let write = format!("UPDATE {table} SET {column} = $3 WHERE ctid = $1::tid AND {column} = $2");
    // This reads a whole table, so it has no deadline.
    let places: Vec<String> =
        sqlx::query_scalar(AssertSqlSafe(find)).bind(store.sealer.prefix()).fetch_all(&store.pool).await?;
    let mut changed = 0;
    for place in &places {
        let row: Option<(String, Vec<u8>)> =
            with_timeout(sqlx::query_as(AssertSqlSafe(&*read)).bind(place).fetch_optional(&store.pool)).await?;
        let Some((owner, old)) = row else { continue };
        let new = store.sealer.seal(purpose, &owner, &store.sealer.unseal(purpose, &owner, &old)?);
        let update = sqlx::query(AssertSqlSafe(&*write)).bind(place).bind(old).bind(new);
        changed += with_timeout(update.execute(&store.pool)).await?.rows_affected();
    }
    Ok((places.len(), changed))
}
