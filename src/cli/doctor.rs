//! `errand doctor`: tries each thing that the service needs, with the service's own settings.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::scratch::Scratch;
use crate::browser::Browsers;
use crate::config::{Config, Role};
use crate::models::{self, Planner};

pub async fn run(config: &Config) -> Result<ExitCode> {
    let mut healthy = true;
    let mut report = |part: &str, finding: Result<String>| {
        healthy &= finding.is_ok();
        match finding {
            Ok(finding) => println!("ok      {part:9} {finding}"),
            Err(fault) => println!("FAILED  {part:9} {fault:#}"),
        }
    };
    report("Postgres", database(config).await);
    if config.has_role(Role::Api) {
        report("API key", api_key(config));
    }
    if config.has_role(Role::Worker) {
        report("Chrome", browser(config).await);
        report("Jev", judge(config).await);
        report("LLM", planner(config).await);
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn database(config: &Config) -> Result<String> {
    let database = config.data.open(true).await?;
    let stats = crate::store::fleet::stats(&database.store).await;
    database.close().await;
    let stats = stats?;
    let place = if config.data.is_private() {
        format!("a private cluster in {}", config.data.folder()?.display())
    } else {
        "DATABASE_URL".into()
    };
    Ok(format!(
        "{place}, which the secret key opens. Workers: {}. Tasks: {} queued, {} running, {} paused",
        stats.workers, stats.queued, stats.running, stats.paused
    ))
}

fn api_key(config: &Config) -> Result<String> {
    Ok(match (config.data.api_key(&config.api_key)?, &config.api_key) {
        (None, _) => "ERRAND_API_KEY is not set, so only keys from `errand key create` are accepted".into(),
        (Some(_), Some(_)) => "ERRAND_API_KEY".into(),
        (Some(_), None) => format!("kept in {}", config.data.api_key_file()?.display()),
    })
}

async fn browser(config: &Config) -> Result<String> {
    let scratch = Scratch::new()?;
    let browsers = Browsers::start(config.browser(scratch.path()), config.worker.guard()?).await?;
    let opened = browsers.context().await.map(drop).context("Chrome starts, but cannot open a page");
    let version = browsers.version().await;
    browsers.stop().await;
    opened?;
    Ok(format!("{}, with {} slots", version?, config.worker.slots()))
}

async fn judge(config: &Config) -> Result<String> {
    models::new_judge(&config.judge)?;
    Ok(if config.judge.is_set() { "set" } else { "not set, so the local judge decides" }.into())
}

async fn planner(config: &Config) -> Result<String> {
    let planner = Planner::new(&config.planner)?;
    Ok(if planner.is_some() { "set" } else { "not set, so nothing is planned or rescued" }.into())
}
