//! The `steps` pause: open tasks, recording, mending and pausing from outside.

use serde_json::{Value, json};

use super::{assert_ends, assert_succeeds, until_step, with};
use crate::support::client::{Client, path};
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp};

fn running(steps: Value) -> Value {
    json!({"action": "run", "steps": steps})
}

async fn click(client: &Client, task: &Value, name: &str) {
    let screen = client.get(&path(task, "/screen")).await.ok();
    let control = screen["controls"].as_array().unwrap().iter().find(|control| control["name"] == name).unwrap();
    client.post(&path(task, "/input"), json!({"click": {"control": control["id"]}})).await.ok();
}

#[apply(test!)]
async fn what_a_person_does_becomes_a_workflow_that_keeps_no_secret() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let task = app.run(json!({"url": shop.url("ada", ""), "options": {"keep_open": true}})).await;
    assert_eq!(task["pause"]["reason"], "open");
    click(&app, &task, "Add to basket").await;
    click(&app, &task, "Delivery note").await;
    for text in ["Side ", "door"] {
        app.post(&path(&task, "/input"), json!({"text": text})).await.ok();
    }
    let asked = app.answer(&task, running(json!([{"click": "Place your order"}]))).await;
    assert_eq!((&asked["pause"]["kind"], shop.orders("ada")), (&json!("approval"), 0));
    let open = app.answer(&asked, json!({"action": "approve"})).await;
    assert_succeeds(&app.answer(&open, json!({"action": "finish"})).await);

    let workflow = app.put("/v1/workflows/order", json!({"from_task": task["id"]})).await.ok();
    let (name, parameter) = workflow["parameters"].as_object().unwrap().iter().next().unwrap();
    let steps = json!([{"click": "Add to basket"}, {"enter": [{"field": "Delivery note", "text": format!("${{{name}}}"), "suggestion": false}]}, {"click": "Place your order"}]);
    assert_eq!((&workflow["steps"], &parameter["type"]), (&steps, &json!("secret")));
    assert!(!app.database.dump().contains("Side door"));
    assert_succeeds(
        &app.run(json!({"workflow": "order", "secrets": {name: "Side door"}, "policy": {"payment": "allow"}})).await,
    );
    assert_eq!(shop.orders("ada"), 2);
}

#[apply(test!)]
async fn a_failed_step_is_mended_on_another_worker() {
    let (app, shop) = (TestApp::builder().api_only().start().await, Shop::open(Hold::Nothing).await);
    let (mut workflow, mut first) = (shop.workflow("allow"), app.worker().await);
    workflow["steps"][2] = json!({"enter": {"Gift message": "Side door"}, "timeout": 0});
    app.put("/v1/workflows/order", workflow).await.ok();
    let task = app.run(json!({"workflow": "order", "inputs": {"customer": "ada"}, "policy": {"failure": "ask"}})).await;
    assert_eq!((&task["pause"]["error"]["code"], &task["pause"]["error"]["step"]), (&json!("not_found"), &json!("3")));
    first.stop().await;

    let _second = app.worker().await;
    let task = app.answer(&task, running(json!([{"enter": {"Delivery note": "Side door"}}]))).await;
    let task = app.answer(&task, json!({"action": "skip"})).await;
    assert_succeeds(&task);
    assert_eq!((&task["repaired"], shop.orders("ada")), (&json!(true), 1));
    let mended = app.put("/v1/workflows/order", json!({"from_task": task["id"]})).await.ok();
    assert_eq!(
        (&mended["version"], &mended["steps"][2]),
        (&json!(2), &json!({"enter": {"Delivery note": "Side door"}}))
    );
}

#[apply(test!)]
async fn a_task_that_is_asked_to_pause_does_so_before_its_next_action() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Stock).await);
    let task = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &task, "4").await;
    app.post(&path(&task, "/pause"), json!({})).await.ok();
    app.get(&path(&task, "?wait=2")).await.ok();
    shop.hold(Hold::Nothing);
    let paused = app.settle(&task).await;
    assert_eq!((&paused["pause"]["reason"], shop.orders("ada")), (&json!("requested"), 0));
    assert_succeeds(&app.answer(&paused, json!({"action": "continue"})).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn an_open_task_that_nobody_uses_expires() {
    let (app, shop) =
        (TestApp::builder().env("ERRAND_LEASE_SECONDS", 4).start().await, Shop::open(Hold::Nothing).await);
    let task = app.run(json!({"url": shop.url("ada", ""), "options": {"keep_open": true}})).await;
    app.database.execute("UPDATE tasks SET deadline = now()").await;
    assert_ends(&super::until_status(&app, &task, "stopped").await, "stopped", "pause_expired");
}

#[apply(test!)]
async fn a_failure_comes_with_the_pages_errors_a_trace_and_a_report_none_of_which_shows_a_secret() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let steps =
        json!([{"enter": {"Code": "${code}"}}, {"click": "Check"}, {"verify": {"text": "Welcome"}, "timeout": 0}]);
    let spec =
        json!({"url": site.run().url("service/breaks.html"), "secrets": {"code": "hunter2 & co"}, "steps": steps});
    let task = app.run(with(spec, json!({"options": {"trace": true}, "name": "<b>Mine</b>"}))).await;
    let failure = app.journal(&task).await.into_iter().find(|entry| entry["kind"] == "failure").unwrap();
    assert!(
        failure["page_errors"].to_string().contains("No luck")
            && failure["failed_requests"].to_string().contains("500"),
        "{failure:#}"
    );

    let records = app.records(&task).await;
    let file =
        async |name: &str| app.get(&format!("/v1/files/{}", records["values"][name]["id"].as_str().unwrap())).await;
    let (har, log, report) =
        (file("trace.har").await, file("console.log").await, app.get(&path(&task, "/report")).await);
    assert!(har.json()["log"]["entries"].as_array().unwrap().iter().any(|entry| entry["response"]["status"] == 500));
    assert!(
        log.text().contains("Trying")
            && report.text().contains("data:image/jpeg")
            && !report.text().contains("<b>Mine")
    );
    assert!([har.text(), log.text(), report.text(), failure.to_string()].iter().all(|text| !text.contains("hunter2")));
}
