//! Where a secret must never be, and when it is erased.

use data_encoding::HEXLOWER;
use serde_json::json;

use super::{assert_ends, assert_refused, assert_succeeds, idle_task, with};
use crate::support::client::path;
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp, until};

const SEALED: &str = "SELECT count(*) FROM tasks WHERE num_nonnulls(spec, checkpoint, answer, profile_base) > 0";

#[tokio::test]
async fn the_request_is_shown_again_without_its_credentials() {
    let app = TestApp::builder().api_only().start().await;
    let spec = json!({
        "url": "https://ada:canary-1@shop.example/?key=canary-2",
        "goal": "Sign in with canary-2",
        "secrets": {"key": "canary-2"},
        "browser": {"proxy": "http://ada:canary-3@proxy.example:3128"},
        "webhook_url": "https://me.example/canary-4"
    });
    let task = app.create(with(idle_task(), spec)).await;
    let shown = app.get(&path(&task, "/spec")).await.ok();
    assert_eq!((&shown["steps"], &shown["secrets"]), (&idle_task()["steps"], &json!({"key": "[secret]"})));
    assert!(!format!("{task}{shown}{}", app.database.dump()).contains("canary"));
}

#[tokio::test]
async fn secrets_are_erased_once_a_task_can_no_longer_resume() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let spec = with(shop.task("ada", "allow"), json!({"secrets": {"pin": "4821"}}));
    assert_succeeds(&app.run(spec.clone()).await);
    assert_eq!(app.database.count(SEALED).await, 0);

    let task = app.run(with(spec, json!({"limits": {"actions": 1}}))).await;
    assert_ends(&task, "stopped", "action_limit");
    assert_eq!(app.database.count(SEALED).await, 1);
    app.database.execute("UPDATE tasks SET deadline = deadline - interval '7 days'").await;
    until("the secrets erased", async || app.database.count(SEALED).await == 0).await;
    assert_eq!(app.task(&task).await["stop"]["resumable"], false);
    assert_refused(&app.post(&path(&task, "/resume"), json!({})).await, 409, "not_resumable");
}
