//! The service around the engine: its API, its tenants, its fleet and its operation.

mod api;
mod batches;
mod browsers;
mod chaos;
mod connections;
mod endings;
mod files;
mod fleet;
mod health;
mod hosts;
mod logins;
mod memory;
mod open_tasks;
mod operations;
mod pauses;
mod restores;
mod results;
mod scopes;
mod secrets;
mod tenants;
mod upgrade;
mod waiting;
mod webhooks;
mod workflows;

use serde_json::{Value, json};

use crate::support::client::{Client, Reply};
use crate::support::until;

/// A valid task, for tests that have no worker.
fn idle_task() -> Value {
    json!({"url": "https://shop.example/", "steps": [{"verify": {"text": "Welcome"}}]})
}

/// `base` with these fields added or replaced.
fn with(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

#[track_caller]
fn assert_ends(task: &Value, status: &str, reason: &str) {
    assert_eq!((task["status"].as_str(), task["stop"]["reason"].as_str()), (Some(status), Some(reason)), "{task:#}");
}

#[track_caller]
fn assert_succeeds(task: &Value) {
    assert_ends(task, "succeeded", "completed");
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, code: &str) {
    assert_eq!((reply.status, reply.json()["code"].as_str()), (status, Some(code)), "{}", reply.text());
    assert_eq!(reply.headers["content-type"], "application/problem+json");
}

async fn until_step(client: &Client, task: &Value, path: &str) {
    until(&format!("step {path}"), async || {
        let task = client.task(task).await;
        assert!(task["stop"].is_null(), "it ended before step {path}: {task:#}");
        task["status"] == "running" && task["step"]["path"] == path
    })
    .await;
}

async fn until_status(client: &Client, task: &Value, status: &str) -> Value {
    until(status, async || client.task(task).await["status"] == status).await;
    client.task(task).await
}

/// The kinds of the journal's entries, once it is known to have no gap.
async fn kinds(client: &Client, task: &Value) -> Vec<String> {
    let journal = client.journal(task).await;
    assert!(journal.iter().zip(1..).all(|(entry, seq)| entry["seq"] == seq), "a gap in {journal:#?}");
    journal.iter().map(|entry| entry["kind"].as_str().unwrap().to_owned()).collect()
}

fn count(kinds: &[String], wanted: &str) -> usize {
    kinds.iter().filter(|kind| *kind == wanted).count()
}
