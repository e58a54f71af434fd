//! What a key may do, and for how long.

use reqwest::Method;
use serde_json::json;

use super::{assert_refused, assert_succeeds, with};
use crate::support::client::{Reply, answer_path, path};
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

#[apply(test!)]
async fn the_key_that_submits_a_payment_has_no_way_to_approve_it() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let (robot, approver) = (app.key(&["--scopes", "read,run"]).await, app.key(&["--scopes", "read,answer"]).await);
    app.put("/v1/workflows/order", shop.workflow("ask")).await.ok();
    let run = json!({"workflow": "order", "inputs": {"customer": "ada"}});
    let task = robot.run(run.clone()).await;
    let mut one_step = shop.task("ada", "ask");
    one_step["steps"][4]["allow"] = json!("payment");
    for (route, body) in [
        (answer_path(&task), json!({"action": "approve"})),
        (path(&task, "/input"), json!({"key": "Enter"})),
        ("/v1/tasks".into(), shop.task("ada", "allow")),
        ("/v1/tasks".into(), one_step),
        ("/v1/tasks".into(), with(run.clone(), json!({"policy": {"payment": "allow"}}))),
    ] {
        assert_refused(&robot.post(&route, body).await, 403, "scope_required");
    }
    assert_refused(&robot.put("/v1/workflows/order", shop.workflow("allow")).await, 403, "scope_required");
    assert_refused(&approver.post("/v1/tasks", run).await, 403, "scope_required");
    assert_eq!(shop.orders("ada"), 0);

    assert_succeeds(&approver.answer(&task, json!({"action": "approve"})).await);
    let answer = app.journal(&task).await.into_iter().find(|entry| entry["kind"] == "answer").unwrap();
    let theirs = format!(
        "SELECT count(*) FROM api_keys WHERE id = '{}' AND scopes::text LIKE '%answer%'",
        answer["key"].as_str().unwrap()
    );
    assert_eq!(app.database.count(&theirs).await, 1);

    app.put("/v1/workflows/order", shop.workflow("allow")).await.ok();
    let run = |policy| json!({"workflow": "order", "inputs": {"customer": "bo"}, "policy": policy});
    assert_refused(&robot.post("/v1/tasks", run(json!({"max_amount": 900}))).await, 403, "scope_required");
    assert_succeeds(&robot.run(run(json!({"failure": "ask"}))).await);
}

#[apply(test!)]
async fn a_key_that_only_reads_can_change_nothing_and_stops_when_it_expires() {
    let app = TestApp::builder().api_only().start().await;
    let reader = app.key(&["--scopes", "read", "--days", "1"]).await;
    let document = app.get("/openapi.json").await.ok();
    for (route, operations) in document["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys().filter(|method| *method != "get") {
            let request = reader.request(method.to_uppercase().parse::<Method>().unwrap(), route).json(&json!({}));
            assert_refused(&Reply::to(request).await, 403, "scope_required");
        }
    }
    reader.get("/v1/tasks").await.ok();
    app.database.execute("UPDATE api_keys SET expires_at = expires_at - interval '1 day'").await;
    until("the key refused", async || reader.get("/v1/tasks").await.status == 401).await;
}
