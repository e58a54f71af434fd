//! `errand secrets`: stored secrets, whose values go in and never come out.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::remote::Remote;
use super::{lines, prompt};

#[derive(Args)]
pub struct SecretsArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    /// Store a secret. Its value is asked for, or is the first line of standard input
    Set {
        name: String,
        /// A host on which it may be typed
        #[arg(long = "host", value_name = "HOST", required = true)]
        hosts: Vec<String>,
        /// The value is an authenticator's key or otpauth:// address, and its code is what gets typed
        #[arg(long)]
        totp: bool,
    },
    /// List the secrets, without their values
    List,
    /// Delete a secret
    Delete { name: String },
}

pub async fn run(SecretsArgs { command, remote }: SecretsArgs) -> Result<ExitCode> {
    let client = remote.client()?;
    let line = |secret: &Value| lines::fields(secret, &["/name", "/hosts", "/updated_at"]);
    match command {
        Command::Set { name, hosts, totp } => {
            let value = prompt::ask(&format!("{name}:"), true).await.context("no value was given")?;
            let field = if totp { "totp" } else { "value" };
            remote.print(&client.put(&["secrets", &name], &json!({field: value, "hosts": hosts})).await?, line);
        }
        Command::List => remote.print_all(&client.items(&["secrets"], &[], usize::MAX).await?, |one| Some(line(one))),
        Command::Delete { name } => client.delete(&["secrets", &name]).await?,
    }
    Ok(ExitCode::SUCCESS)
}
