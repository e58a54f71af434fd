//! A workflow over many rows.

use serde_json::{Value, json};

use super::{assert_refused, assert_succeeds, with};
use crate::support::client::Client;
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

pub fn batch_path(batch: &Value, rest: &str) -> String {
    format!("/v1/batches/{}{rest}", batch["id"].as_str().unwrap())
}

fn customers(names: &[&str]) -> Value {
    json!({"workflow": "order", "rows": Vec::from_iter(names.iter().map(|name| json!({"customer": name})))})
}

async fn at_rest(client: &Client, batch: &Value) -> Value {
    until("the batch at rest", async || client.get(&batch_path(batch, "?wait=10")).await.ok()["status"] != "running")
        .await;
    client.get(&batch_path(batch, "")).await.ok()
}

async fn column(client: &Client, batch: &Value, name: &str) -> Value {
    client.all(&batch_path(batch, "/results?limit=2")).await.iter().map(|row| row[name].clone()).collect()
}

#[apply(test!)]
async fn approvals_are_answered_together_but_only_those_that_are_named() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    app.put("/v1/workflows/order", shop.workflow("ask")).await.ok();
    let batch = app.post("/v1/batches", with(customers(&["ada", "bo", "cy"]), json!({"concurrency": 2}))).await.ok();
    assert_eq!(at_rest(&app, &batch).await["counts"]["needs_human"], 3);

    let open = app.all(&format!("/v1/pauses?batch={}", batch["id"].as_str().unwrap())).await;
    let answer = async |action: &str, pauses: Value| {
        app.post(&batch_path(&batch, "/answers"), json!({"action": action, "pauses": pauses})).await.ok()
    };
    answer("approve", json!([open[0]["id"], open[2]["id"]])).await;
    assert_eq!(at_rest(&app, &batch).await["status"], "needs_human");
    assert_eq!(answer("decline", json!([open[0]["id"], open[1]["id"]])).await["skipped"], json!([open[0]["id"]]));
    assert_eq!(at_rest(&app, &batch).await["status"], "ended");
    assert_eq!(["ada", "bo", "cy"].map(|name| shop.orders(name)), [1, 0, 1]);
    assert_eq!(column(&app, &batch, "code").await, json!([null, "declined", null]));
}

#[apply(test!)]
async fn a_retry_leaves_a_row_that_had_sent_something_unless_it_is_named() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let mut workflow = shop.workflow("allow");
    let fails = |name: &str| json!({"if": {"condition": {"expr": format!("customer == '{name}'")}, "then": [{"fail": {"code": "odd", "message": "No"}}]}});
    let steps = workflow["steps"].as_array_mut().unwrap();
    steps.insert(0, fails("early"));
    steps.push(fails("late"));
    app.put("/v1/workflows/order", workflow).await.ok();
    let batch = app.post("/v1/batches", customers(&["early", "late", "ada"])).await.ok();
    at_rest(&app, &batch).await;
    let first = column(&app, &batch, "task").await;

    app.post(&batch_path(&batch, "/retry"), json!({})).await.ok();
    at_rest(&app, &batch).await;
    let second = column(&app, &batch, "task").await;
    assert_eq!([0, 1, 2].map(|row| first[row] == second[row]), [false, true, true]);
    assert_eq!(["early", "late", "ada"].map(|name| shop.orders(name)), [0, 1, 1]);

    app.post(&batch_path(&batch, "/retry"), json!({"rows": [2]})).await.ok();
    at_rest(&app, &batch).await;
    assert_eq!(["early", "late", "ada"].map(|name| shop.orders(name)), [0, 2, 1]);
}

#[apply(test!)]
async fn no_row_runs_unless_all_can_and_a_single_task_goes_first() {
    let (app, shop) =
        (TestApp::builder().api_only().env("ERRAND_SLOTS", 1).start().await, Shop::open(Hold::Nothing).await);
    app.put("/v1/workflows/order", shop.workflow("allow")).await.ok();
    let sheet = app.upload("people.csv", b"Customer;Note\nada;x\n;y\n".to_vec()).await;
    let refused = app.post("/v1/batches", json!({"workflow": "order", "file": sheet})).await;
    assert_refused(&refused, 422, "invalid_request");
    assert!(refused.text().contains("Row 3"), "{}", refused.text());
    let mut workflow = shop.workflow("allow");
    workflow["parameters"]["pin"] = json!({"type": "secret"});
    app.put("/v1/workflows/locked", workflow).await.ok();
    let rows = json!([{"customer": "ada", "pin": "4821"}, {"customer": "bo", "pin": {"totp": "1"}}]);
    let refused = app.post("/v1/batches", json!({"workflow": "locked", "rows": rows})).await;
    assert!(refused.text().contains("/rows/1/pin"), "{}", refused.text());
    assert_eq!(app.database.count("SELECT count(*) FROM tasks").await, 0);

    let batch = app.post("/v1/batches", customers(&["ada", "bo"])).await.ok();
    let single = app.create(shop.task("cy", "allow")).await;
    let worker = app.worker().await;
    assert_succeeds(&app.settle(&single).await);
    assert_eq!(worker.logged("task claimed")[0]["span"]["task_id"], single["id"]);
    assert_eq!(at_rest(&app, &batch).await["counts"]["succeeded"], 2);
}

#[apply(test!)]
async fn a_cancelled_batch_starts_no_more_rows_and_is_erased_with_its_tasks() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Stock).await);
    app.put("/v1/workflows/order", shop.workflow("allow")).await.ok();
    let names = Vec::from_iter((0..500).map(|number| format!("customer{number}")));
    let batch = app.post("/v1/batches", customers(&Vec::from_iter(names.iter().map(String::as_str)))).await.ok();
    assert_refused(&app.delete(&batch_path(&batch, "")).await, 409, "not_ended");
    app.post(&batch_path(&batch, "/cancel"), json!({})).await.ok();
    assert_eq!(at_rest(&app, &batch).await["counts"]["cancelled"], 500);
    assert!(names.iter().all(|name| shop.orders(name) == 0) && !app.database.dump().contains("customer499"));
    assert_eq!(app.delete(&batch_path(&batch, "")).await.status, 204);
    assert_eq!(app.database.count("SELECT (SELECT count(*) FROM tasks) + count(*) FROM batch_rows").await, 0);
}
