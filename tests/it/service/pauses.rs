//! Pauses as the service keeps them: racing answers, slots, parking, expiry and takeover.

use futures_util::future::join_all;
use serde_json::json;

use super::{assert_ends, assert_refused, assert_succeeds, count, kinds, until_status, until_step, with};
use crate::support::client::{answer_path, path};
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp, until};

const JPEG: [u8; 2] = [0xff, 0xd8];

#[apply(test!)]
async fn the_first_fitting_answer_wins() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let task = app.run(shop.task("ada", "ask")).await;
    assert_eq!(app.all("/v1/pauses?limit=1").await, [task["pause"].clone()]);
    let answer = answer_path(&task);
    assert_refused(&app.post(&answer, json!({"action": "retry"})).await, 422, "invalid_request");
    assert_refused(
        &app.post(&path(&task, "/pauses/pause_0/answer"), json!({"action": "approve"})).await,
        404,
        "not_found",
    );

    let replies = join_all((0..6).map(|_| app.post(&answer, json!({"action": "approve"})))).await;
    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert_eq!((won.len(), &won[0].json()["pause"]), (1, &json!(null)));
    lost.iter().for_each(|reply| assert_refused(reply, 409, "pause_closed"));
    assert_succeeds(&app.settle(&task).await);
    let kinds = kinds(&app, &task).await;
    assert_eq!((shop.orders("ada"), count(&kinds, "answer"), count(&kinds, "resume")), (1, 1, 0));
}

#[apply(test!)]
async fn a_pause_frees_its_slot_and_past_the_cap_is_parked_until_answered() {
    let app = TestApp::builder().env("ERRAND_SLOTS", 1).env("ERRAND_MAX_PAUSED", 1).start().await;
    let shop = Shop::open(Hold::Nothing).await;
    let older = app.run(shop.task("ada", "ask")).await;
    let newer = app.run(shop.task("bo", "ask")).await;
    let held = "SELECT count(*) FROM tasks WHERE worker IS NOT NULL";
    until("one pause parked", async || app.database.count(held).await == 1).await;
    assert_eq!(app.task(&older).await["pause"], older["pause"]);
    assert_eq!(app.get(&path(&older, "/screenshot")).await.bytes[..2], JPEG);
    assert_refused(&app.post(&path(&older, "/input"), json!({"key": "Tab"})).await, 409, "parked");

    for (task, customer, restores) in [(&older, "ada", 1), (&newer, "bo", 0)] {
        assert_succeeds(&app.answer(task, json!({"action": "approve"})).await);
        assert_eq!((shop.orders(customer), count(&kinds(&app, task).await, "resume")), (1, restores));
    }
}

#[apply(test!)]
async fn an_approval_is_kept_through_a_deploy_and_through_a_crash() {
    let app = TestApp::builder().api_only().env("ERRAND_LEASE_SECONDS", 4).start().await;
    let shop = Shop::open(Hold::Nothing).await;
    let mut deployed = app.worker().await;
    let first = app.run(shop.task("ada", "ask")).await;
    deployed.stop().await;
    let mut crashing = app.worker().await;
    let second = app.run(shop.task("bo", "ask")).await;
    crashing.kill();

    let _worker = app.worker().await;
    for (task, customer) in [(&second, "bo"), (&first, "ada")] {
        assert_succeeds(&app.answer(task, json!({"action": "approve"})).await);
        assert_eq!(shop.orders(customer), 1);
    }
}

#[apply(test!)]
async fn an_expired_pause_stops_its_task_and_is_asked_again_on_resume() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let task = app.create(with(shop.task("ada", "ask"), json!({"limits": {"pause_seconds": 1}}))).await;
    let task = until_status(&app, &task, "stopped").await;
    assert_ends(&task, "stopped", "pause_expired");
    let task = app.post(&path(&task, "/resume"), json!({"limits": {"pause_seconds": 600}})).await.ok();
    let task = app.settle(&task).await;
    assert_eq!((&task["pause"]["kind"], shop.orders("ada")), (&json!("approval"), 0), "{task:#}");
    assert_succeeds(&app.answer(&task, json!({"action": "approve"})).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn declining_or_cancelling_a_pause_ends_the_task_and_closes_its_browser() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let (declined, cancelled) = tokio::join!(app.run(shop.task("ada", "ask")), app.run(shop.task("bo", "ask")));
    assert_ends(&app.answer(&declined, json!({"action": "decline"})).await, "stopped", "declined");
    assert_ends(&app.post(&path(&cancelled, "/cancel"), json!({})).await.ok(), "cancelled", "cancelled");
    assert_refused(&app.post(&answer_path(&cancelled), json!({"action": "approve"})).await, 409, "pause_closed");
    until("both browsers close", async || app.get("/metrics").await.text().contains("errand_paused_browsers 0")).await;
    assert_eq!(shop.orders("ada") + shop.orders("bo"), 0);
    assert_eq!(kinds(&app, &declined).await.last().unwrap(), "end");
    assert_eq!(app.get(&path(&declined, "/screenshot")).await.bytes[..2], JPEG);
}

#[apply(test!)]
async fn a_person_signs_in_through_an_api_that_is_not_the_worker() {
    let (app, site) = (TestApp::builder().api_only().start().await, Site::start().await);
    let (worker, run) = (app.worker().await, site.run());
    let task =
        app.run(json!({"url": run.url("pauses/login-then-code.html"), "steps": [{"click": "Latest bill"}]})).await;
    assert_eq!(task["pause"]["kind"], "login", "{task:#}");
    assert_eq!(app.get(&path(&task, "/screenshot")).await.bytes[..2], JPEG);

    let input = path(&task, "/input");
    assert_refused(&app.post(&input, json!({"key": "Entre"})).await, 422, "invalid_request");
    assert_refused(&app.post(&input, json!({"scroll": {"x": 0, "y": 1e300}})).await, 422, "invalid_request");
    for (field, text, submit) in
        [("Email", "tap@mail.example", false), ("Password", "heron-weir-5521", true), ("Code", "730194", true)]
    {
        let screen = app.get(&path(&task, "/screen")).await.ok();
        let control = screen["controls"].as_array().unwrap().iter().find(|control| control["name"] == field).unwrap();
        app.post(&input, json!({"click": {"control": control["id"]}})).await.ok();
        app.post(&input, json!({"text": text})).await.ok();
        assert!(!app.get(&path(&task, "/screen")).await.text().contains(text));
        if submit {
            app.post(&input, json!({"key": "Enter"})).await.ok();
        }
    }
    assert_succeeds(&app.answer(&task, json!({"action": "continue"})).await);
    let login = json!(["login", ["tap@mail.example", "heron-weir-5521"]]);
    assert_eq!(run.reports(), [login, json!(["code", "730194"]), json!(["bill", true])]);
    assert!(![app.database.dump(), app.process.log(), worker.log()].concat().contains("heron-weir"));
}

#[apply(test!)]
async fn a_running_task_can_be_watched_but_not_touched_and_keeps_a_last_picture() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Stock).await);
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    assert_eq!(app.get(&path(&task, "/screen")).await.ok()["title"], "Basket");
    assert_refused(&app.post(&path(&task, "/input"), json!({"key": "Enter"})).await, 409, "not_paused");
    shop.hold(Hold::Nothing);
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(app.get(&path(&task, "/screenshot")).await.bytes[..2], JPEG);
    assert_eq!(app.get(&path(&task, "/screen")).await.ok()["title"], "Thanks");

    let unseen = app.run(with(shop.task("bo", "allow"), json!({"options": {"screenshots": "none"}}))).await;
    assert_refused(&app.get(&path(&unseen, "/screenshot")).await, 404, "not_found");
}

#[apply(test!)]
async fn a_payment_by_hand_counts_though_its_browser_is_gone() {
    let (app, shop) = (TestApp::builder().api_only().start().await, Shop::open(Hold::Nothing).await);
    let mut first = app.worker().await;
    let task = app.run(shop.task("ada", "ask")).await;
    app.post(&path(&task, "/input"), json!({"key": "Enter"})).await.ok();
    until("the order", async || shop.orders("ada") == 1).await;
    first.stop().await;
    let _second = app.worker().await;
    let task = app.answer(&task, json!({"action": "continue"})).await;
    assert_succeeds(&task);
    assert_eq!((&task["stop"]["verified"], shop.orders("ada")), (&json!(false), 1));
}
