//! The service of a command that can start one for itself.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::Value;
use tempfile::TempDir;
use url::Url;

use super::client::{Client, service_url};
use super::serve::{Service, Stops};
use crate::config::{Config, Role};
use crate::store::tenants::new_api_key;

#[derive(Args)]
pub struct ServiceArgs {
    /// A running service [default: one is started for this run, with the settings below]
    #[arg(long, env = "ERRAND_URL", value_name = "URL", value_parser = service_url)]
    server: Option<Url>,

    #[command(flatten, next_help_heading = "Service")]
    config: Config,
}

impl ServiceArgs {
    /// Does `work` with the service that is named, or else with one that lasts only as long.
    pub async fn with<T>(&self, task: &Value, work: impl AsyncFnOnce(&Client, &mut Stops) -> Result<T>) -> Result<T> {
        let mut stops = Stops::listen()?;
        if let Some(server) = &self.server {
            return work(&Client::for_service(server, self.config.api_key.as_ref(), &self.config.data)?, &mut stops)
                .await;
        }
        let service = OwnService::for_task(self.config.clone(), task).await?;
        let outcome = work(&service.client, &mut stops).await;
        service.stop(&mut stops).await;
        outcome
    }
}

pub struct OwnService {
    pub client: Client,
    service: Service,
    folder: Option<TempDir>,
}

impl OwnService {
    pub const ANY_PORT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

    /// It uses the kept data only if the task names something in it, or a setting says where that is.
    async fn for_task(mut config: Config, task: &Value) -> Result<Self> {
        config.listen = Self::ANY_PORT;
        let defaults = task["parameters"].as_object().into_iter().flatten().map(|(_, parameter)| &parameter["default"]);
        let mut secrets = task["secrets"].as_object().into_iter().flatten().map(|(_, secret)| secret).chain(defaults);
        let names_stored = ["profile", "workflow"].iter().any(|key| task.get(key).is_some())
            || secrets.any(|secret| secret["stored"].is_string());
        if names_stored || config.data.data_dir.is_some() || !config.data.is_private() {
            return Self::start(config, None).await;
        }
        Self::throwaway(config).await
    }

    pub async fn throwaway(mut config: Config) -> Result<Self> {
        let folder = TempDir::with_prefix("errand-").context("could not make a temporary folder. Check TMPDIR")?;
        config.data.database_url = None;
        config.data.data_dir = Some(folder.path().to_owned());
        Self::start(config, Some(folder)).await
    }

    async fn start(mut config: Config, folder: Option<TempDir>) -> Result<Self> {
        config.roles = vec![Role::Api, Role::Worker];
        let key = config.api_key.get_or_insert_with(new_api_key).trim().to_owned();
        let service = Service::start(&config).await?;
        let client = Client::new(format!("http://{}", service.address).parse()?, key)?;
        Ok(Self { client, service, folder })
    }

    pub async fn stop(self, stops: &mut Stops) {
        self.service.stop(stops.next()).await;
        drop(self.folder);
    }
}
