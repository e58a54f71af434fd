//! `errand serve`, and the service itself for other commands to start.

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::join;
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::scratch::Scratch;
use crate::api::{self, App, Authenticator};
use crate::browser::Browsers;
use crate::config::{Config, Database, Role};
use crate::engine::Engine;
use crate::metrics::Metrics;
use crate::models::{self, Planner};
use crate::store::Store;
use crate::worker::{self, Parts, Worker};

/// How long requests under way get to finish when the listener closes.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

pub async fn run(config: &Config) -> Result<ExitCode> {
    let mut stops = Stops::listen()?;
    let service = Service::start(config).await?;
    stops.next().await;
    tracing::info!("stopping, once running tasks have saved their checkpoints. Another signal stops the wait");
    service.stop(stops.next()).await;
    Ok(ExitCode::SUCCESS)
}

/// Ctrl+C and SIGTERM. From the moment this exists, neither ends the process by itself.
pub struct Stops([Signal; 2]);

impl Stops {
    pub fn listen() -> Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

/// The running service. Call [`Self::stop`], or a private cluster stays up.
pub struct Service {
    /// Where it listens, with the port that the system chose if the setting's was 0.
    pub address: SocketAddr,
    app: Arc<App>,
    database: Database,
    worker: Option<(Worker, Scratch)>,
    server: AbortOnDropHandle<()>,
    sweep: AbortOnDropHandle<((), ())>,
}

impl Service {
    /// Returns once it is ready. Each error says what to install or set.
    pub async fn start(config: &Config) -> Result<Self> {
        let serves_api = config.has_role(Role::Api);
        let listener = TcpListener::bind(config.listen).await;
        let listener = listener.with_context(|| format!("could not listen on {}. Set ERRAND_LISTEN", config.listen))?;
        let address = listener.local_addr()?;
        let api_key = if serves_api { config.data.api_key(&config.api_key)? } else { None };
        let metrics = Arc::new(Metrics::new()?);

        let (database, equipment) = tokio::join!(config.data.open(false), Equipment::for_role(config));
        let (database, equipment) = match (database, equipment) {
            (Ok(database), Ok(equipment)) => (database, equipment),
            (Ok(database), Err(error)) => {
                database.close().await;
                return Err(error);
            }
            (Err(error), equipment) => {
                if let Ok(Some(equipment)) = equipment {
                    equipment.engine.browsers.stop().await;
                }
                return Err(error);
            }
        };
        let store = database.store.clone();
        let worker = match equipment {
            Some(equipment) => Some(equipment.start_worker(config, &store, &metrics).await),
            None => None,
        };
        let (found, database_fault) = watch::channel(None);
        let chores =
            join(worker::sweep(store.clone(), config.worker.lease()), worker::watch_database(store.clone(), found));
        let sweep = AbortOnDropHandle::new(tokio::spawn(chores));
        let app = Arc::new(App {
            store,
            metrics,
            authenticator: Authenticator::new(api_key.as_deref(), config.caps),
            has_model: config.has_model(),
            mcp_payments: config.mcp_payments,
            browser_fault: worker.as_ref().map(|(worker, _)| worker.browser_fault()),
            database_fault,
            draining: CancellationToken::new(),
            closing: CancellationToken::new(),
        });
        let server = api::serve(listener, api::router(app.clone(), serves_api), app.closing.clone());
        let server = AbortOnDropHandle::new(tokio::spawn(server));

        let key_file = config.data.api_key_file().ok().filter(|_| api_key.is_some() && config.api_key.is_none());
        let api_key_file = key_file.map(|file| file.display().to_string());
        tracing::info!(url = format!("http://{address}"), api_key_file, "listening");
        if serves_api && api_key.is_none() {
            tracing::info!("ERRAND_API_KEY is not set, so only keys from `errand key create` are accepted");
        }
        Ok(Self { address, app, database, worker, server, sweep })
    }

    /// Drains the worker while the API still answers. When `hurry` completes, it stops waiting for tasks.
    pub async fn stop(self, hurry: impl Future<Output = ()>) {
        self.app.draining.cancel();
        if let Some((worker, _scratch)) = self.worker {
            worker.stop(hurry).await;
        }
        self.app.closing.cancel();
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.server).await;
        drop(self.sweep);
        self.database.close().await;
        tracing::info!("stopped");
    }
}

/// What a worker needs besides the database.
struct Equipment {
    engine: Engine,
    guard: crate::egress::Guard,
    scratch: Scratch,
}

impl Equipment {
    async fn for_role(config: &Config) -> Result<Option<Self>> {
        if !config.has_role(Role::Worker) {
            return Ok(None);
        }
        let (judge, planner) = (models::new_judge(&config.judge)?, Planner::new(&config.planner)?);
        let (guard, scratch) = (config.worker.guard()?, Scratch::new()?);
        let browsers = Browsers::start(config.browser(scratch.path()), guard.clone()).await?;
        Ok(Some(Self { engine: Engine { browsers, judge, planner }, guard, scratch }))
    }

    async fn start_worker(self, config: &Config, store: &Store, metrics: &Arc<Metrics>) -> (Worker, Scratch) {
        let parts = Parts {
            store: store.clone(),
            engine: self.engine,
            guard: self.guard,
            metrics: metrics.clone(),
            has_model: config.has_model(),
            max_running: config.caps.max_running,
        };
        (Worker::start(&config.worker, parts).await, self.scratch)
    }
}
