//! Which secret keys may have sealed something, and which are in use now.

use anyhow::{Context, ensure};
use data_encoding::HEXLOWER;
use sqlx::{Connection, PgConnection};

use super::sealing::{Purpose, Sealer};

fn id_of(sealer: &Sealer) -> String {
    HEXLOWER.encode(&sealer.prefix())
}

/// Refuses a process that lacks a key with which something may be sealed, and notes that its own is in use.
pub async fn prove(connection: &mut PgConnection, sealer: &Sealer) -> anyhow::Result<()> {
    let mut transaction = connection.begin().await?;
    // Two first starts with different keys must not both find the table empty.
    sqlx::query!("LOCK TABLE key_proofs IN SHARE ROW EXCLUSIVE MODE").execute(&mut *transaction).await?;
    for row in sqlx::query!("SELECT id, proof FROM key_proofs").fetch_all(&mut *transaction).await? {
        sealer.unseal(Purpose::Proof, &row.id, &row.proof).context(
            "ERRAND_SECRET_KEY is not the key of this database. \
             To change keys, keep the earlier one in ERRAND_OLD_SECRET_KEYS until `errand key reseal` has run",
        )?;
    }
    note(&mut transaction, sealer).await?;
    Ok(transaction.commit().await?)
}

async fn note(connection: &mut PgConnection, sealer: &Sealer) -> sqlx::Result<()> {
    let (id, proof) = (id_of(sealer), sealer.seal(Purpose::Proof, &id_of(sealer), b""));
    sqlx::query!("INSERT INTO key_proofs VALUES ($1, $2) ON CONFLICT DO NOTHING", id, proof)
        .execute(connection)
        .await
        .map(drop)
}

/// Every connection does this first. So nothing is ever written with a key that a reseal is retiring or has forgotten.
pub async fn hold(connection: &mut PgConnection, sealer: &Sealer) -> sqlx::Result<()> {
    let lock = sqlx::query("SELECT pg_advisory_lock_shared(hashtext('errand key'), hashtext($1))").bind(id_of(sealer));
    lock.execute(&mut *connection).await?;
    let known = sqlx::query_scalar!("SELECT id FROM key_proofs WHERE id = $1", id_of(sealer));
    match known.fetch_optional(&mut *connection).await? {
        Some(_) => Ok(()),
        None => note(connection, sealer).await,
    }
}

/// Keeps every other key from being used for as long as the connection lasts, and gives their ids.
pub async fn lock_others(connection: &mut PgConnection, sealer: &Sealer) -> anyhow::Result<Vec<String>> {
    let query = sqlx::query!(
        r#"SELECT id, pg_try_advisory_lock(hashtext('errand key'), hashtext(id)) AS "is_locked!" FROM key_proofs WHERE id <> $1"#,
        id_of(sealer)
    );
    let others = query.fetch_all(connection).await?;
    ensure!(
        others.iter().all(|key| key.is_locked),
        "a process still encrypts with an older key. Restart every process with the new ERRAND_SECRET_KEY first"
    );
    Ok(others.into_iter().map(|key| key.id).collect())
}

/// On the connection that locked them, so that it fails if the locks were lost.
pub async fn forget(connection: &mut PgConnection, ids: &[String]) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM key_proofs WHERE id = ANY ($1)", ids).execute(connection).await.map(drop)
}
