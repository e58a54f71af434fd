//! Moving all that is sealed to a new secret key.

use sqlx::AssertSqlSafe;

use super::sealing::{Purpose, SEALED};
use super::sql::with_timeout;
use super::{Result, Store, key_proofs};

/// Encrypts with the current key whatever an older one sealed, after which those are no longer needed.
pub async fn reseal(store: &Store) -> anyhow::Result<u64> {
    let mut holder = store.pool.acquire().await?.detach();
    let older = key_proofs::lock_others(&mut holder, &store.sealer).await?;
    let mut count = 0;
    for column in SEALED {
        // A row that changed under one pass is found by the next.
        while let (found @ 1.., changed) = reseal_column(store, column).await? {
            tracing::debug!(found, changed, "resealed a column");
            count += changed;
        }
    }
    with_timeout(key_proofs::forget(&mut holder, &older)).await?;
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
