//! `errand doctor`: tries each thing that the service needs, with the service's own settings.

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde_json::Map;

use super::scratch::Scratch;
use crate::browser::Browsers;
use crate::config::{Config, Role};
use crate::models::{self, Choice, Planner, Question, Request};
use crate::vault::Masker;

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
    let judge = models::new_judge(&config.judge)?;
    if !config.judge.is_set() {
        return Ok("not set, so the local judge decides".into());
    }
    let option =
        |id: &str| Choice { id: id.into(), description: id.into(), name: String::new(), context: String::new() };
    let questions = vec![
        Question::choice("colour", "Which colour is the door?", vec![option("red"), option("blue")]).without_vote(),
    ];
    let request = Request { state: Map::from_iter([("door".into(), "red".into())]), questions, image: None };
    let answers = judge.ask(&request, &Masker::default()).await.map_err(|fault| anyhow!(fault.message))?;
    Ok(answers.call.map_or("it answers".into(), |call| format!("{} answered in {} ms", call.model, call.latency_ms)))
}

async fn planner(config: &Config) -> Result<String> {
    Ok(match Planner::new(&config.planner)? {
        Some(planner) => format!("{} answered", planner.greet().await?.join(", ")),
        None => "not set, so nothing is planned or rescued".into(),
    })
}
