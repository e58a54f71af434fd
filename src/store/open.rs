//! Making a database ready for use.

use anyhow::{Context, ensure};
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection, Row};

use super::sealing::Sealer;
use super::sql::TIMEOUT;
use super::tenants::DEFAULT_TENANT;
use super::{Bucket, Rules, Store, key_proofs, tenants};
use crate::vault::Vault;

/// Connects, migrates, and makes sure that `vault` can open what is stored.
pub async fn open(
    options: PgConnectOptions,
    connections: u32,
    vault: Vault,
    bucket: Option<Bucket>,
    rules: Rules,
) -> anyhow::Result<Store> {
    // PgBouncer refuses a client that sets the digits, and since Postgres 12 floats are exact without.
    let options = options.application_name("errand").extra_float_digits(None).disable_statement_logging();
    let connect = async {
        let (mut first, mut second) = tokio::try_join!(options.connect(), options.connect())?;
        let is_shared = shares_sessions(&mut first, &mut second).await?;
        second.close().await.map(|()| (first, is_shared))
    };
    let (mut first, is_shared) = tokio::time::timeout(TIMEOUT, connect)
        .await
        .context("Postgres did not answer. Check DATABASE_URL")?
        .context("could not connect to Postgres. Check DATABASE_URL")?;
    ensure!(
        !is_shared,
        "DATABASE_URL leads to a pooler in transaction mode, which loses LISTEN and locks. \
         Set pool_mode = session, or connect to Postgres directly"
    );
    // During a rolling deploy an older process may start beside a newer schema.
    sqlx::migrate!().set_ignore_missing(true).run(&mut first).await.context("could not migrate the database")?;
    let sealer = Sealer::new(vault);
    key_proofs::prove(&mut first, &sealer).await?;
    first.close().await?;

    let store = Store::new(&options, connections, sealer, bucket, rules);
    tenants::ensure(&store, &DEFAULT_TENANT.into()).await?;
    Ok(store)
}

/// A pooler in transaction mode gives the second connection the first one's session, or the first one another.
async fn shares_sessions(first: &mut PgConnection, second: &mut PgConnection) -> sqlx::Result<bool> {
    let session = async |connection: &mut PgConnection| {
        sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(connection).await?.try_get::<i32, _>(0)
    };
    let own = session(first).await?;
    let mut held = second.begin().await?;
    let is_shared = session(&mut held).await? == own || session(first).await? != own;
    held.rollback().await.map(|()| is_shared)
}
