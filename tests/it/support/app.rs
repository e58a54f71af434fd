//! The service under test: an `errand serve` process with a database of its own.

use std::ops::Deref;

use super::client::Client;
use super::postgres::{Database, Postgres};
use super::process::{Process, Settings, command};

pub const API_KEY: &str = "test-key-0123456789abcdef0123456789";

/// It derefs to a [`Client`] with the default tenant's key, and is killed when dropped.
pub struct TestApp {
    pub process: Process,
    pub database: Database,
    client: Client,
    settings: Settings,
}

#[derive(Default)]
pub struct Builder {
    settings: Settings,
    database: Option<Database>,
}

impl Builder {
    /// Sets an environment variable, here and in every process that is started beside this one.
    pub fn env(self, name: &str, value: impl ToString) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs(mut self, settings: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Self {
        self.settings.extend(settings.into_iter().map(|(name, value)| (name.to_string(), value.to_string())));
        self
    }

    /// Nothing runs until [`TestApp::worker`] is called.
    pub fn api_only(self) -> Self {
        self.env("ERRAND_ROLES", "api")
    }

    /// Uses this database rather than a new one.
    pub fn database(self, database: Database) -> Self {
        Self { database: Some(database), ..self }
    }

    pub async fn start(self) -> TestApp {
        let database = match self.database {
            Some(database) => database,
            None => Postgres::shared().database().await,
        };
        let defaults = [
            ("DATABASE_URL", database.url.as_str()),
            ("ERRAND_API_KEY", API_KEY),
            ("ERRAND_SECRET_KEY", &"5e".repeat(32)),
            ("ERRAND_ALLOW_PRIVATE", "127.0.0.1,localhost"),
            ("ERRAND_SLOTS", "4"),
        ];
        let settings = with(&with(&Settings::new(), &defaults), &Vec::from_iter(self.settings));
        let process = Process::start(&settings).await;
        TestApp { client: Client::new(&process.url, API_KEY), process, database, settings }
    }
}

fn with(settings: &Settings, more: &[(impl ToString, impl ToString)]) -> Settings {
    let more = more.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    settings.clone().into_iter().chain(more).collect()
}

impl TestApp {
    /// The API and a worker with four slots, no model, and loopback allowed.
    pub async fn start() -> Self {
        Self::builder().start().await
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Another process on the same database, which is only a worker.
    pub async fn worker(&self) -> Process {
        self.beside(&[("ERRAND_ROLES", "worker")]).await
    }

    /// Another process on the same database, with these settings changed.
    pub async fn beside(&self, changed: &[(&str, &str)]) -> Process {
        Process::start(&with(&self.settings, changed)).await
    }

    /// The `errand` binary with this service's settings, for any other command.
    pub fn command(&self) -> tokio::process::Command {
        command(&self.settings).into()
    }

    /// A client with a new key of that tenant.
    pub async fn tenant(&self, name: &str) -> Client {
        self.key(&["--tenant", name]).await
    }

    /// A client with a key that is made with these flags.
    pub async fn key(&self, flags: &[&str]) -> Client {
        let made = self.command().args(["key", "create"]).args(flags).output().await.unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        Client::new(&self.url, String::from_utf8_lossy(&made.stdout).trim())
    }
}

impl Deref for TestApp {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
