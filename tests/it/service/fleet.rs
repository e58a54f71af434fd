//! Workers that die, freeze, stop or lose their database, and the tasks that outlive them.

use std::time::Duration;

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use serde_json::json;

use super::{assert_ends, assert_refused, assert_succeeds, count, kinds, until_status, until_step, with};
use crate::support::app::Builder;
use crate::support::client::path;
use crate::support::link::Link;
use crate::support::postgres::Postgres;
use crate::support::process::is_alive;
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

/// About the least that a restart takes. After less, the pool still trusts the connections that it has just used.
const SHORTEST_OUTAGE: Duration = Duration::from_millis(100);

fn fleet() -> Builder {
    TestApp::builder().api_only().env("ERRAND_LEASE_SECONDS", 4)
}

#[apply(test!)]
async fn a_killed_workers_task_finishes_elsewhere_with_its_cookies_and_fields() {
    let (app, shop) = (fleet().start().await, Shop::open(Hold::Stock).await);
    let mut first = app.worker().await;
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    let chrome = first.children();
    first.kill();
    until("Chrome end with its worker", async || !chrome.is_empty() && !chrome.iter().copied().any(is_alive)).await;

    shop.hold(Hold::Nothing);
    let _second = app.worker().await;
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(shop.orders("ada"), 1);
    assert_eq!(app.records(&task).await["values"]["total"].as_f64(), Some(24.0));
    assert!(count(&kinds(&app, &task).await, "resume") >= 1);
}

#[apply(test!)]
async fn a_crash_during_a_payment_asks_rather_than_paying_again() {
    let (app, shop) = (fleet().start().await, Shop::open(Hold::Reply).await);
    let mut first = app.worker().await;
    let task = app.create(shop.task("ada", "allow")).await;
    until("the order", async || shop.orders("ada") == 1).await;
    first.kill();
    shop.hold(Hold::Nothing);

    let _second = app.worker().await;
    let task = app.settle(&task).await;
    assert_eq!(task["pause"]["kind"], "outcome_unknown", "{task:#}");
    assert_eq!(task["pause"]["control"]["name"], "Place your order");
    assert!(task["pause"]["url"].as_str().unwrap().starts_with(&shop.url("ada", "")), "{task:#}");
    assert_succeeds(&app.answer(&task, json!({"action": "continue", "url": shop.url("ada", "thanks")})).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn a_payment_that_is_said_not_to_have_happened_is_made_again() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Reply).await);
    let task = app.create(shop.task("ada", "allow")).await;
    until("the order", async || shop.orders("ada") == 1).await;
    app.process.kill_chrome();
    let task = until_status(&app, &task, "needs_human").await;
    shop.hold(Hold::Nothing);
    assert_succeeds(&app.answer(&task, json!({"action": "retry"})).await);
    assert_eq!(shop.orders("ada"), 2);
}

#[apply(test!)]
async fn a_payment_that_is_said_to_have_gone_through_counts_as_made() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Reply).await);
    let mut spec = shop.task("ada", "allow");
    spec["steps"][5] = json!({"click": "Place your order"});
    let task = app.create(spec).await;
    until("the order", async || shop.orders("ada") == 1).await;
    app.process.kill_chrome();
    let task = until_status(&app, &task, "needs_human").await;
    shop.hold(Hold::Nothing);
    let task = app.answer(&task, json!({"action": "continue"})).await;
    assert!(task["pause"]["message"].as_str().is_some_and(|why| why.contains("already pressed")), "{task:#}");
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn cancelling_during_a_payment_says_that_it_is_in_doubt() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Reply).await);
    let task = app.create(shop.task("ada", "allow")).await;
    until("the order", async || shop.orders("ada") == 1).await;
    let task = app.settle(&app.post(&path(&task, "/cancel"), json!({})).await.ok()).await;
    assert_ends(&task, "cancelled", "cancelled");
    assert_eq!(task["stop"]["in_doubt"]["name"], "Place your order");
    assert_eq!(app.records(&task).await["values"]["total"].as_f64(), Some(24.0));
}

#[apply(test!)]
async fn a_worker_that_wakes_after_its_lease_touches_nothing() {
    let (app, shop) = (fleet().env("ERRAND_LOG", "debug").start().await, Shop::open(Hold::Stock).await);
    let first = app.worker().await;
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    first.signal(Signal::SIGSTOP);
    shop.hold(Hold::Nothing);
    let _second = app.worker().await;
    let ended = app.settle(&task).await;
    assert_succeeds(&ended);
    let journal = app.journal(&task).await;

    first.signal(Signal::SIGCONT);
    until("the late worker let go", async || !first.logged("task released").is_empty()).await;
    assert_eq!(first.logged("task released")[0]["outcome"], "taken_away");
    assert_eq!((shop.orders("ada"), app.task(&task).await, app.journal(&task).await), (1, ended, journal));
}

#[apply(test!)]
async fn an_interrupted_worker_hands_its_task_back_and_leaves_nothing_behind() {
    let (app, shop) = (TestApp::builder().api_only().start().await, Shop::open(Hold::Stock).await);
    let mut first = app.worker().await;
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    let chrome = first.children();
    first.signal(Signal::SIGINT);
    assert!(first.exited().await.success());
    assert_eq!(app.task(&task).await["status"], "queued");
    assert_eq!(
        app.database.count("SELECT count(*) FROM tasks WHERE checkpoint IS NOT NULL AND recoveries = 0").await,
        1
    );
    until("Chrome end", async || !chrome.iter().copied().any(is_alive)).await;
    let left: Vec<_> = std::fs::read_dir(&first.folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["log"]);

    shop.hold(Hold::Nothing);
    let _second = app.worker().await;
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn a_draining_worker_sees_a_payment_through() {
    let (app, shop) = (TestApp::builder().api_only().start().await, Shop::open(Hold::Reply).await);
    let mut first = app.worker().await;
    let task = app.create(shop.task("ada", "allow")).await;
    until("the order", async || shop.orders("ada") == 1).await;
    first.signal(Signal::SIGTERM);
    let probe = crate::support::client::Client::new(&first.url, "");
    until("the worker drain", async || probe.get("/readyz").await.json()["code"] == "draining").await;
    shop.hold(Hold::Nothing);
    assert!(first.exited().await.success());

    let _second = app.worker().await;
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn a_task_outlives_its_chrome_but_only_so_often() {
    let app = TestApp::builder().env("ERRAND_MAX_RECOVERIES", 1).start().await;
    let shop = Shop::open(Hold::Stock).await;
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    app.process.kill_chrome();
    until("the task in a new Chrome", async || count(&kinds(&app, &task).await, "resume") == 1).await;
    app.process.kill_chrome();
    let task = app.settle(&task).await;
    assert_ends(&task, "failed", "browser_failed");

    shop.hold(Hold::Nothing);
    assert_succeeds(&app.settle(&app.post(&path(&task, "/resume"), json!({})).await.ok()).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn chrome_is_replaced_as_it_ages() {
    let (app, shop) =
        (TestApp::builder().env("ERRAND_RECYCLE_AFTER", 2).start().await, Shop::open(Hold::Nothing).await);
    let first = app.process.children();
    for _ in 0..3 {
        assert_succeeds(&app.run(json!({"url": shop.url("ada", ""), "steps": [{"verify": {"text": "kettle"}}]})).await);
    }
    until("the old Chrome end", async || !first.is_empty() && !first.iter().copied().any(is_alive)).await;
}

#[apply(test!)]
async fn a_database_outage_gives_503_and_then_everything_goes_on() {
    let database = Postgres::shared().database().await;
    let (link, shop) = (Link::to(&database).await, Shop::open(Hold::Stock).await);
    let app = TestApp::builder().database(database).env("DATABASE_URL", &link.url).start().await;
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;

    link.cut();
    shop.hold(Hold::Nothing);
    let refused = app.get(&path(&task, "")).await;
    assert_refused(&refused, 503, "database_unavailable");
    assert!(refused.headers.contains_key("retry-after"));
    assert_refused(&app.get("/readyz").await, 503, "database_unavailable");
    assert_eq!(app.get("/healthz").await.status, 200);
    assert!(app.get("/metrics").await.text().contains("errand_database_up 0"));
    tokio::time::sleep(SHORTEST_OUTAGE).await;
    assert_eq!(shop.orders("ada"), 0, "a payment was made with no intent stored");

    link.mend();
    until("the service ready", async || app.get(&path(&task, "")).await.status == 200).await;
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(shop.orders("ada"), 1);
    assert_eq!(count(&kinds(&app, &task).await, "end"), 1);
}

#[apply(test!)]
async fn connections_that_a_quick_restart_closed_fail_no_request() {
    let app = fleet().start().await;
    let statuses = async || join_all((0..8).map(|_| async { app.get("/v1/tasks").await.status })).await;
    assert_eq!(statuses().await, [200; 8]);

    let others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    app.database.execute(&format!("SELECT pg_terminate_backend(pid) {others}")).await;
    tokio::time::sleep(SHORTEST_OUTAGE).await;
    assert_eq!(statuses().await, [200; 8]);
}

#[apply(test!)]
async fn a_worker_cut_off_from_the_database_gives_way_to_another() {
    let (app, shop) = (fleet().start().await, Shop::open(Hold::Stock).await);
    let link = Link::to(&app.database).await;
    let _cut_off = app.beside(&[("ERRAND_ROLES", "worker"), ("DATABASE_URL", &link.url)]).await;
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    link.cut();
    shop.hold(Hold::Nothing);
    until_status(&app, &task, "queued").await;
    let _second = app.worker().await;
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn a_task_stopped_at_a_limit_resumes_on_a_new_worker_without_repeating_itself() {
    let (app, shop) = (TestApp::builder().api_only().start().await, Shop::open(Hold::Nothing).await);
    let mut first = app.worker().await;
    let task = app.run(with(shop.task("ada", "allow"), json!({"limits": {"actions": 1}}))).await;
    assert_ends(&task, "stopped", "action_limit");
    assert_eq!(task["stop"]["resumable"], true);
    first.stop().await;

    let _second = app.worker().await;
    let resume = path(&task, "/resume?wait=60");
    let refused = app.post(&resume, json!({"limits": {"actoins": 9}})).await;
    assert_refused(&refused, 422, "invalid_request");
    let task = app.settle(&app.post(&resume, json!({"limits": {"actions": 9}})).await.ok()).await;
    assert_succeeds(&task);
    assert_eq!((&task["usage"]["actions"], &task["limits"]["actions"], shop.orders("ada")), (&json!(3), &json!(9), 1));
    assert_refused(&app.post(&resume, json!({})).await, 409, "not_resumable");
}
