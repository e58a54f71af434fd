//! Making a database ready for use.

use anyhow::Context;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::sql::TIMEOUT;
use super::tenants::DEFAULT_TENANT;
use super::{Rules, Store, secret_keys, tenants};
use crate::vault::Vault;

/// Connects, migrates, and makes sure that `vault` can open what is stored.
pub async fn open(options: PgConnectOptions, connections: u32, vault: Vault, rules: Rules) -> anyhow::Result<Store> {
    let options = options.application_name("errand").disable_statement_logging();
    let mut first = tokio::time::timeout(TIMEOUT, options.connect())
        .await
        .context("Postgres did not answer. Check DATABASE_URL")?
        .context("could not connect to Postgres. Check DATABASE_URL")?;
    // During a rolling deploy an older process may start beside a newer schema.
    sqlx::migrate!().set_ignore_missing(true).run(&mut first).await.context("could not migrate the database")?;
    first.close().await?;

    let store = Store::new(&options, connections, vault, rules);
    secret_keys::prove(&store).await?;
    tenants::ensure(&store, &DEFAULT_TENANT.into()).await?;
    Ok(store)
}
