//! Where the data is, and the keys that go with it.

use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use futures_util::future::OptionFuture;

use super::given;
use crate::store::{self, Bucket, Cluster, Rules, Store};
use crate::vault::Vault;

const SHORTEST_API_KEY: usize = 16;
const API_KEY_FILE: &str = "api-key";

#[derive(Clone, Args)]
#[command(next_help_heading = "Data")]
pub struct DataConfig {
    /// Postgres [default: a private cluster in the data folder]
    #[arg(long, global = true, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,

    /// Holds the private cluster and generated keys [default: the user's data folder; /var/lib/errand for root]
    #[arg(long, global = true, env = "ERRAND_DATA_DIR", value_name = "FOLDER")]
    pub data_dir: Option<PathBuf>,

    /// 64 hex digits that encrypt secrets, checkpoints and profiles [default: generated, unless DATABASE_URL is set]
    #[arg(long, global = true, env = "ERRAND_SECRET_KEY", hide_env_values = true, value_name = "HEX")]
    pub secret_key: Option<String>,

    /// Earlier secret keys, comma-separated, which only decrypt
    #[arg(
        long,
        global = true,
        env = "ERRAND_OLD_SECRET_KEYS",
        hide_env_values = true,
        value_delimiter = ',',
        value_name = "HEX"
    )]
    pub old_secret_keys: Vec<String>,

    /// The folder of initdb and postgres, for the private cluster [default: the newest installed]
    #[arg(long, global = true, env = "ERRAND_POSTGRES_BIN", value_name = "FOLDER")]
    pub postgres_bin: Option<PathBuf>,

    /// The most connections in the pool. A process opens up to three more
    #[arg(long, global = true, env = "ERRAND_DATABASE_CONNECTIONS", default_value_t = 10, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    pub database_connections: u32,

    /// How often a task may lose its worker or its browser and still go on
    #[arg(long, global = true, env = "ERRAND_MAX_RECOVERIES", default_value_t = 5, value_name = "N")]
    pub max_recoveries: u32,

    /// How long a stopped task can be resumed. Its secrets are then erased
    #[arg(long, global = true, env = "ERRAND_RESUME_DAYS", default_value_t = 7, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub resume_days: u16,

    /// Erase tasks this long after they end [default: never]
    #[arg(long, global = true, env = "ERRAND_RETENTION_DAYS", value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub retention_days: Option<u16>,

    /// Keep files and screenshots in this bucket, as s3://BUCKET/PREFIX, with the AWS_ variables [default: in Postgres]
    #[arg(long, global = true, env = "ERRAND_S3_URL", value_name = "URL")]
    pub s3_url: Option<url::Url>,

    /// MiB of files and screenshots that each tenant may keep [default: no cap]
    #[arg(long, global = true, env = "ERRAND_MAX_STORAGE_MIB", value_name = "N", value_parser = value_parser!(i32).range(1..))]
    pub max_storage_mib: Option<i32>,
}

/// An open store, with the private cluster under it if there is one.
pub struct Database {
    pub store: Store,
    cluster: Option<Cluster>,
}

impl Database {
    pub async fn close(self) {
        self.store.close().await;
        if let Some(cluster) = self.cluster {
            cluster.close().await;
        }
    }
}

impl DataConfig {
    pub fn is_private(&self) -> bool {
        given(&self.database_url).is_none()
    }

    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.data_dir {
            return Ok(folder.clone());
        }
        if nix::unistd::Uid::effective().is_root() {
            return Ok("/var/lib/errand".into());
        }
        let below_home = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
        let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let base = chosen.or_else(|| Some(std::env::home_dir()?.join(below_home)));
        Ok(base.context("there is no home folder, so set ERRAND_DATA_DIR")?.join("errand"))
    }

    /// Where the default tenant's generated key is kept.
    pub fn api_key_file(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(API_KEY_FILE))
    }

    /// The default tenant's key: the one set, else for a private cluster the generated one.
    pub fn api_key(&self, set: &Option<String>) -> Result<Option<String>> {
        let Some(key) = given(set) else {
            return self.is_private().then(|| self.kept(API_KEY_FILE, store::tenants::new_api_key)).transpose();
        };
        ensure!(
            key.len() >= SHORTEST_API_KEY && key.bytes().all(|byte| byte.is_ascii_graphic()),
            "ERRAND_API_KEY must be at least {SHORTEST_API_KEY} ASCII characters with no spaces. \
             Make one with `openssl rand -hex 24`"
        );
        Ok(Some(key.to_owned()))
    }

    /// With `share`, a private cluster that a running service has started is joined.
    pub async fn open(&self, share: bool) -> Result<Database> {
        let vault = self.vault()?;
        let bucket = OptionFuture::from(self.s3_url.as_ref().map(Bucket::open)).await.transpose()?;
        let (options, cluster) = match given(&self.database_url) {
            Some(url) => {
                let is_postgres = ["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme));
                ensure!(is_postgres, "DATABASE_URL must look like postgres://user:password@host/database");
                (url.parse().context("DATABASE_URL is not valid")?, None)
            }
            None => {
                let cluster = Cluster::open(&self.made_folder()?, self.postgres_bin.as_deref(), share).await?;
                (cluster.options(), Some(cluster))
            }
        };
        let days = |days: u16| Duration::from_hours(u64::from(days) * 24);
        let rules = Rules {
            max_recoveries: self.max_recoveries,
            resume_window: days(self.resume_days),
            retention: self.retention_days.map(days),
            max_storage_mib: self.max_storage_mib,
        };
        match store::open(options, self.database_connections, vault, bucket, rules).await {
            Ok(store) => Ok(Database { store, cluster }),
            Err(error) => {
                if let Some(cluster) = cluster {
                    cluster.close().await;
                }
                Err(error)
            }
        }
    }

    fn vault(&self) -> Result<Vault> {
        let key = match given(&self.secret_key) {
            Some(key) => key.to_owned(),
            None if self.is_private() => self.kept("secret-key", Vault::generate_key)?,
            None => bail!(
                "ERRAND_SECRET_KEY is required with DATABASE_URL. \
                 Make one with `openssl rand -hex 32`, and give every process the same"
            ),
        };
        let older: Vec<String> = self.old_secret_keys.iter().filter(|key| !key.trim().is_empty()).cloned().collect();
        Vault::new(&key, &older)
    }

    fn made_folder(&self) -> Result<PathBuf> {
        let folder = self.folder()?;
        let made = folder.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| DirBuilder::new().recursive(true).mode(0o700).create(&folder))
            .with_context(|| format!("could not make the data folder {}. Set ERRAND_DATA_DIR", folder.display()))?;
        Ok(folder)
    }

    /// A key in the data folder, generated the first time. It appears whole or not at all, readable by its owner only.
    fn kept(&self, name: &str, generate: fn() -> String) -> Result<String> {
        let folder = self.made_folder()?;
        let path = folder.join(name);
        if !path.exists() {
            let mut draft = tempfile::NamedTempFile::new_in(&folder)
                .with_context(|| format!("cannot write in {}. Set ERRAND_DATA_DIR", folder.display()))?;
            writeln!(draft, "{}", generate())?;
            draft.as_file().sync_all()?;
            match draft.persist_noclobber(&path) {
                Err(raced) if raced.error.kind() == ErrorKind::AlreadyExists => {}
                kept => drop(kept?),
            }
        }
        let key = fs::read_to_string(&path).with_context(|| format!("could not read {}", path.display()))?;
        ensure!(key.trim().len() >= SHORTEST_API_KEY, "{} does not hold a key", path.display());
        Ok(key.trim().to_owned())
    }
}
