//! The flags of every command that works on a running service.

use anstream::println;
use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::client::{Client, service_url};
use super::lines;
use crate::config::DataConfig;

#[derive(Args)]
pub struct Remote {
    /// The service
    #[arg(long, env = "ERRAND_URL", default_value = "http://127.0.0.1:8080", global = true, value_name = "URL", value_parser = service_url)]
    server: Url,

    /// [default: the key that a service on this machine generated]
    #[arg(long, env = "ERRAND_API_KEY", hide_env_values = true, global = true, value_name = "KEY")]
    api_key: Option<String>,

    /// Print what the API returns
    #[arg(long, global = true)]
    json: bool,

    #[command(flatten)]
    data: DataConfig,
}

impl Remote {
    pub fn client(&self) -> Result<Client> {
        Client::for_service(&self.server, self.api_key.as_ref(), &self.data)
    }

    pub fn print<T: Serialize>(&self, item: &T, text: impl Fn(&T) -> String) {
        println!("{}", if self.json { lines::json(item) } else { text(item) });
    }

    pub fn print_all(&self, items: &[Value], line: impl Fn(&Value) -> Option<String>) {
        match self.json {
            true => println!("{}", lines::json(&items)),
            false => items.iter().filter_map(line).for_each(|line| println!("{line}")),
        }
    }
}
