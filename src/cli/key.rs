//! `errand key`: tenants, their keys and caps, and the secret key. These work on the database directly.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand, value_parser};

use crate::config::DataConfig;
use crate::store::tenants::{Caps, DEFAULT_TENANT, NewKey, Scope};
use crate::store::{self, Store};
use crate::task::{KeyId, PLAIN_NAME_RULE, TenantId, is_plain_name};

#[derive(Args)]
pub struct KeyArgs {
    #[command(subcommand)]
    command: KeyCommand,
    #[command(flatten)]
    data: DataConfig,
}

#[derive(Subcommand)]
enum KeyCommand {
    /// Make an API key, and its tenant if that is new. The key is printed once
    Create {
        /// Whose key it is. Tenants see nothing of one another
        #[arg(long, default_value = DEFAULT_TENANT, value_parser = tenant_name)]
        tenant: String,
        /// A note of what it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        name: String,
        /// What it may do
        #[arg(long, value_delimiter = ',', default_value = "read,run,answer,manage")]
        scopes: Vec<Scope>,
        /// It expires after this many days [default: never]
        #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
        days: Option<u16>,
    },
    /// List the API keys
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke an API key. It stops working within a second
    Revoke {
        /// The key's id, from `errand key list`
        id: KeyId,
    },
    /// Show a tenant's own caps, after setting those given. 0 returns a cap to the service's setting
    Caps {
        /// The tenant's name
        tenant: TenantId,
        /// Tasks that may wait in the queue
        #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(0..))]
        max_queued: Option<i32>,
        /// Tasks that may run at once, over the whole fleet
        #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(0..))]
        max_running: Option<i32>,
        /// Requests a second to each API process
        #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(0..))]
        rate_limit: Option<i32>,
        /// MiB of files and screenshots that may be kept
        #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(0..))]
        storage_mib: Option<i32>,
    },
    /// Encrypt everything with ERRAND_SECRET_KEY, after which ERRAND_OLD_SECRET_KEYS can be dropped
    Reseal,
}

pub async fn run(KeyArgs { command, data }: KeyArgs) -> Result<ExitCode> {
    let database = data.open(true).await?;
    let outcome = apply(&database.store, command).await;
    database.close().await;
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn apply(store: &Store, command: KeyCommand) -> Result<()> {
    match command {
        KeyCommand::Create { tenant, name, scopes, days } => {
            let (id, key) = store::tenants::create_key(
                store,
                &tenant.as_str().into(),
                NewKey { name: &name, scopes: &scopes, days },
            )
            .await?;
            eprintln!("Made {id} for the tenant {tenant}. Keep the key now, because it cannot be shown again.");
            println!("{key}");
        }
        KeyCommand::List { json: true } => {
            println!("{}", serde_json::to_string_pretty(&store::tenants::list_keys(store).await?)?)
        }
        KeyCommand::List { json: false } => {
            println!(
                "{:30}  {:16}  {:5}  {:10}  {:16}  {:22}  NAME",
                "ID", "TENANT", "ENDS", "CREATED", "STATE", "SCOPES"
            );
            for key in store::tenants::list_keys(store).await? {
                let state = match key.expires_at {
                    _ if key.revoked_at.is_some() => "revoked".into(),
                    Some(end) if end <= jiff::Timestamp::now() => "expired".into(),
                    Some(end) => end.strftime("until %F").to_string(),
                    None => "active".into(),
                };
                let scopes = Vec::from_iter(key.scopes.iter().map(ToString::to_string)).join(",");
                let (created, name) = (key.created_at.strftime("%F"), key.name.escape_debug());
                println!(
                    "{:30}  {:16}  {:5}  {created}  {state:16}  {scopes:22}  {name}",
                    key.id, key.tenant, key.hint
                );
            }
        }
        KeyCommand::Revoke { id } => {
            store::tenants::revoke_key(store, &id).await?;
            println!("Revoked {id}.");
        }
        KeyCommand::Caps { tenant, max_queued, max_running, rate_limit, storage_mib } => {
            let had = store::tenants::get(store, &tenant).await?.caps;
            let set = |given: Option<i32>, had| given.or(had).filter(|cap| *cap > 0);
            let caps = Caps {
                max_queued: set(max_queued, had.max_queued),
                max_running: set(max_running, had.max_running),
                rate_limit: set(rate_limit, had.rate_limit),
                max_storage_mib: set(storage_mib, had.max_storage_mib),
            };
            store::tenants::set_caps(store, &tenant, caps).await?;
            println!("{}", serde_json::to_string_pretty(&caps)?);
        }
        KeyCommand::Reseal => {
            println!("Encrypted {} values with the current key.", store::secret_keys::reseal(store).await?)
        }
    }
    Ok(())
}

fn tenant_name(name: &str) -> Result<String, &'static str> {
    is_plain_name(name).then(|| name.to_owned()).ok_or(PLAIN_NAME_RULE)
}
