//! What tasks on one Chrome do not share, and the kinds of Chrome that a worker can use.

use std::process::Stdio;

use serde_json::json;
use tempfile::TempDir;

use super::{assert_ends, assert_succeeds, until_step};
use crate::support::process::ProcessTree;
use crate::support::shop::{Hold, Shop};
use crate::support::visitor::chrome;
use crate::support::{Site, TestApp, until};

#[apply(test!)]
async fn a_crashed_page_ends_its_own_task_and_no_later_one() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Stock).await);
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    app.process.kill_renderers();
    let task = app.settle(&task).await;
    assert_ends(&task, "failed", "browser_failed");
    assert!(task["stop"]["message"].as_str().unwrap().contains("crashed"), "{task:#}");

    shop.hold(Hold::Nothing);
    assert_succeeds(&app.run(shop.task("bo", "allow")).await);
    assert_eq!([shop.orders("ada"), shop.orders("bo")], [0, 1]);
}

#[apply(test!)]
async fn one_tasks_clipboard_and_position_are_not_anothers() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let (first, second) = (site.run(), site.run());
    let browser = json!({"geolocation": {"latitude": 51.5, "longitude": 0}});
    let copy = json!([
        {"click": "Use my current location"},
        {"enter": {"Draft": "private words"}},
        {"press": "Control+a"},
        {"press": "Control+c"},
        {"click": "Letter"},
        {"press": "Control+v"},
        {"stop_before": "Tell"}
    ]);
    let waiting = app.run(json!({"url": first.url("presses/apart.html"), "browser": browser, "steps": copy})).await;
    let paste = json!([{"click": "Letter"}, {"press": "Control+v"}, {"click": "Tell"}]);
    assert_succeeds(
        &app.run(json!({"url": second.url("presses/apart.html"), "browser": browser, "steps": paste})).await,
    );
    assert_succeeds(&app.answer(&waiting, json!({"action": "approve"})).await);
    assert_eq!(first.reports(), [json!(["private words", true])]);
    assert_eq!(second.reports(), [json!(["", false])]);
}

#[apply(test!)]
async fn a_chrome_that_is_already_running_is_used_and_left_running() {
    let (profile, shop) = (TempDir::new().unwrap(), Shop::open(Hold::Nothing).await);
    let mut command = tokio::process::Command::new(chrome());
    command.args(["--headless", "--no-sandbox", "--remote-debugging-port=0", "--proxy-server=http://nowhere.invalid"]);
    command.arg(format!("--user-data-dir={}", profile.path().display())).stderr(Stdio::null());
    let mut running = command.spawn().unwrap();
    let _family = ProcessTree(running.id().unwrap());
    let port = || {
        Some(std::fs::read_to_string(profile.path().join("DevToolsActivePort")).ok()?.split_once('\n')?.0.to_owned())
    };
    until("Chrome's port", async || port().is_some()).await;

    let mut app =
        TestApp::builder().env("ERRAND_CHROME", format!("http://127.0.0.1:{}", port().unwrap())).start().await;
    assert_succeeds(&app.run(shop.task("ada", "allow")).await);
    assert_eq!((shop.orders("ada"), app.process.children().len()), (1, 0));
    assert!(app.process.stop().await.success() && running.try_wait().unwrap().is_none());
}
