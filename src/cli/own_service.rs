//! A service that a command starts for itself.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use super::client::Client;
use super::serve::{Service, Stops};
use crate::config::{Config, Role};
use crate::store::tenants::new_api_key;

pub struct OwnService {
    pub client: Client,
    service: Service,
    folder: Option<TempDir>,
}

impl OwnService {
    pub const ANY_PORT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

    /// Its data is kept only if the task has a login to keep, or a setting says where.
    pub async fn for_task(mut config: Config, task: &Value) -> Result<Self> {
        config.listen = Self::ANY_PORT;
        if task.get("profile").is_some() || config.data.data_dir.is_some() || !config.data.is_private() {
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
