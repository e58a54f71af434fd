//! Saved workflows, stored secrets and schedules.

use reqwest::Method;
use serde_json::json;

use super::{assert_refused, assert_succeeds, with};
use crate::support::client::Reply;
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

#[apply(test!)]
async fn a_run_keeps_to_its_version_and_is_told_what_it_lacks() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    for (payment, version) in [("allow", 1), ("allow", 1), ("ask", 2)] {
        assert_eq!(app.put("/v1/workflows/order", shop.workflow(payment)).await.ok()["version"], version);
    }
    let run = |workflow: &str, customer: &str| json!({"workflow": workflow, "inputs": {"customer": customer}});
    let pinned = app.run(run("order@1", "ada")).await;
    assert_succeeds(&pinned);
    assert_eq!((&pinned["workflow"], &pinned["repaired"]), (&json!({"name": "order", "version": 1}), &json!(false)));
    assert_eq!(app.run(run("order", "bo")).await["pause"]["kind"], "approval");
    assert_eq!([shop.orders("ada"), shop.orders("bo")], [1, 0]);
    assert_eq!(
        app.post("/v1/tasks", json!({"workflow": "order"})).await.json()["errors"][0]["pointer"],
        "/inputs/customer"
    );
    assert_eq!(app.all("/v1/tasks?workflow=order&q=/ADA/").await, [pinned]);
}

#[apply(test!)]
async fn a_repeated_request_finds_its_task_though_the_workflow_has_gone() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    app.put("/v1/workflows/order", shop.workflow("allow")).await.ok();
    let post = async |customer: &str| {
        let body = json!({"workflow": "order", "inputs": {"customer": customer}});
        Reply::to(app.request(Method::POST, "/v1/tasks").header("idempotency-key", "once").json(&body)).await
    };
    let task = app.settle(&post("ada").await.ok()).await;
    assert_eq!(app.delete("/v1/workflows/order").await.status, 204);
    assert_eq!(post("ada").await.ok()["id"], task["id"]);
    assert_eq!((post("bo").await.status, shop.orders("ada")), (422, 1));
}

#[apply(test!)]
async fn a_stored_secret_is_typed_only_on_its_hosts_and_is_never_shown() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let mut task = with(shop.task("ada", "allow"), json!({"secrets": {"note": {"stored": "door"}}}));
    task["steps"][2] = json!({"enter": {"Delivery note": "${note}"}});
    app.put("/v1/secrets/door", json!({"value": "Side door", "hosts": ["shop.example"]})).await.ok();
    assert_eq!(app.run(task.clone()).await["status"], "failed");
    let widened = with(task.clone(), json!({"secrets": {"note": {"stored": "door", "hosts": ["127.0.0.1"]}}}));
    assert_refused(&app.post("/v1/tasks", widened).await, 422, "invalid_request");

    app.put("/v1/secrets/door", json!({"value": "Side door", "hosts": ["127.0.0.1"]})).await.ok();
    assert_succeeds(&app.run(task).await);
    assert_eq!(shop.orders("ada"), 1);
    assert!(!app.get("/v1/secrets").await.text().contains("Side door") && !app.database.dump().contains("Side door"));
}

#[apply(test!)]
async fn a_schedule_fires_once_after_an_outage_and_skips_while_its_task_is_unfinished() {
    let (app, shop) =
        (TestApp::builder().env("ERRAND_LEASE_SECONDS", 4).start().await, Shop::open(Hold::Nothing).await);
    let _second = app.worker().await;
    app.put("/v1/workflows/order", shop.workflow("ask")).await.ok();
    let schedule = json!({"workflow": "order", "cron": "0 3 1 1 *", "timezone": "UTC", "inputs": {"customer": "ada"}});
    app.put("/v1/schedules/yearly", schedule).await.ok();
    assert_refused(&app.delete("/v1/workflows/order").await, 409, "in_use");
    for _ in 0..2 {
        app.database.execute("UPDATE schedules SET next_at = now() - interval '5 years'").await;
        until("its next time", async || {
            app.database.count("SELECT count(*) FROM schedules WHERE next_at > now()").await == 1
        })
        .await;
    }
    let [task] = &app.all("/v1/tasks?schedule=yearly").await[..] else { panic!("it must have fired once") };
    assert!(app.get("/v1/schedules/yearly").await.ok()["last_error"].is_string());
    assert_succeeds(&app.answer(&app.settle(task).await, json!({"action": "approve"})).await);
    assert_eq!(shop.orders("ada"), 1);
}

#[apply(test!)]
async fn collected_rows_are_stored_in_proportion_to_their_number() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let mut written = Vec::new();
    for rounds in [2, 20] {
        let row = json!({"collect": {"into": "rows", "row": {"outer": "${one}", "inner": "${other}"}}});
        let steps = json!([{"for_each": {"in": "outer", "as": "one", "steps": [{"for_each": {"in": "inner", "as": "other", "steps": [row]}}]}}]);
        let inputs = json!({"outer": Vec::from_iter(0..rounds), "inner": Vec::from_iter(0..100)});
        let task = app.run(json!({"url": shop.url("ada", ""), "inputs": inputs, "steps": steps})).await;
        assert_succeeds(&task);
        assert_eq!(
            app.records(&task).await["values"]["rows"][rounds * 100 - 1],
            json!({"outer": rounds - 1, "inner": 99})
        );
        let size = format!(
            "SELECT sum(pg_column_size(shown))::bigint FROM record_changes WHERE task_id = '{}'",
            task["id"].as_str().unwrap()
        );
        written.push(app.database.count(&size).await);
    }
    assert!(written[1] < written[0] * 15, "{written:?}");
}
