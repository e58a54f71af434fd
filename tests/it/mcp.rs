//! The MCP tools, called as JSON-RPC over HTTP.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::client::{Client, Reply};
use crate::support::shop::{Hold, Shop};
use crate::support::site::Run;
use crate::support::{Site, TestApp};

async fn rpc(client: &Client, method: &str, params: Value) -> Reply {
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    Reply::to(
        client.request(Method::POST, "/mcp").header("accept", "application/json, text/event-stream").json(&message),
    )
    .await
}

/// The tool's result, or the problem that it was refused with.
async fn call(client: &Client, tool: &str, arguments: Value) -> Value {
    let result = rpc(client, "tools/call", json!({"name": tool, "arguments": arguments})).await.ok()["result"].take();
    assert_eq!(result["isError"] == true, result["structuredContent"]["code"].is_string(), "{result:#}");
    result["structuredContent"].clone()
}

fn order(run: &Run) -> Value {
    let steps = json!([{"click": "Book"}, {"read": {"what": "Total", "into": "total", "as": "number"}}, {"click": "Place your order"}]);
    json!({"url": run.url("pauses/payment-approved.html"), "steps": steps})
}

fn answering(task: &Value, action: &str) -> Value {
    json!({"task_id": task["id"], "pause_id": task["pause"]["id"], "answer": {"action": action}, "wait": 60})
}

#[apply(test!)]
async fn a_task_is_run_approved_and_read_where_payments_are_allowed() {
    let (app, site) = tokio::join!(TestApp::builder().env("ERRAND_MCP_PAYMENTS", "true").start(), Site::start());
    let run = site.run();
    let task = call(&app, "run_task", json!({"task": order(&run), "wait": 60})).await;
    assert_eq!(task["pause"]["consequence"], "payment", "{task:#}");
    assert_eq!(call(&app, "answer_pause", answering(&task, "approve")).await["status"], "succeeded");
    assert_eq!(call(&app, "get_records", json!({"task_id": task["id"]})).await["values"]["total"].as_f64(), Some(32.0));
    assert_eq!(run.reports(), [json!(["book", true]), json!(["ordered", 32])]);
}

#[apply(test!)]
async fn by_default_a_payment_can_be_declined_but_neither_approved_nor_allowed() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let mut allowing = order(&run);
    for policy in [json!({"payment": "allow"}), json!({"payment": {"allow": null}}), json!(["ask", "allow"])] {
        allowing["policy"] = policy;
        assert!(call(&app, "run_task", json!({"task": allowing})).await["code"].is_string(), "{allowing}");
    }
    let task = call(&app, "run_task", json!({"task": order(&run), "wait": 60})).await;
    assert_eq!(call(&app, "answer_pause", answering(&task, "approve")).await["code"], "payments_not_allowed");
    assert_eq!(call(&app, "answer_pause", answering(&task, "decline")).await["stop"]["reason"], "declined");
    assert_eq!(run.reports(), [json!(["book", true])]);
}

#[apply(test!)]
async fn a_call_needs_a_key_and_sees_only_its_tenant() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    assert_eq!(rpc(&Client::new(&app.url, "wrong"), "tools/list", json!({})).await.status, 401);
    let task = call(&app, "run_task", json!({"task": order(&site.run()), "wait": 0})).await;
    let (which, stranger) = (json!({"task_id": task["id"]}), app.tenant("stranger").await);
    for tool in ["get_task", "get_records", "cancel_task"] {
        assert_eq!(call(&stranger, tool, which.clone()).await["code"], "not_found");
    }
    assert_eq!(call(&app, "get_task", json!({"task_id": "task_\0"})).await["code"], "invalid_request");
    assert_eq!(call(&app, "cancel_task", which).await["status"], "cancelled");
}

#[apply(test!)]
async fn an_empty_idempotency_key_is_none() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let task = order(&site.run());
    let run = async |key: &str| call(&app, "run_task", json!({"task": task, "idempotency_key": key, "wait": 0})).await;
    assert_ne!(run("").await["id"], run("").await["id"]);
    assert_eq!(run(&"k".repeat(256)).await["code"], "invalid_parameter");
}

#[apply(test!)]
async fn every_tools_schema_is_flat_and_small_and_a_foreign_origin_is_refused() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let listed = rpc(&app, "tools/list", json!({})).await.ok();
    let tools = listed["result"]["tools"].as_array().unwrap();
    for tool in tools {
        let text = tool["inputSchema"].to_string();
        assert!(text.len() < 20_000 && ["$ref", "oneOf", "anyOf"].iter().all(|word| !text.contains(word)), "{text}");
    }
    assert!(jsonschema::is_valid(&tools[0]["inputSchema"], &json!({"task": {"url": site.url, "steps": ["go back"]}})));
    let foreign = app.request(Method::POST, "/mcp").header("origin", "https://elsewhere.example").json(&json!({}));
    assert_eq!(Reply::to(foreign).await.status, 403);
}

#[apply(test!)]
async fn a_workflow_is_a_tool_and_an_open_task_is_worked_through_the_gate() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    app.put("/v1/workflows/order", shop.workflow("ask")).await.ok();
    let listed = rpc(&app, "tools/list", json!({})).await.ok();
    let approver = app.key(&["--scopes", "answer"]).await;
    assert!(!rpc(&approver, "tools/list", json!({})).await.text().contains("workflow_order"));
    let tool = listed["result"]["tools"].as_array().unwrap().last().unwrap();
    assert_eq!(tool["inputSchema"]["required"], json!(["customer"]));
    assert_eq!(
        call(&app, tool["name"].as_str().unwrap(), json!({"customer": "ada"})).await["pause"]["kind"],
        "approval"
    );

    let task = call(&app, "open_task", json!({"url": shop.url("bo", "")})).await;
    assert!(call(&app, "get_screen", json!({"task_id": task["id"]})).await.to_string().contains("Add to basket"));
    let steps = json!([{"click": "Add to basket"}, {"click": "Place your order"}]);
    let task = call(&app, "run_steps", json!({"task_id": task["id"], "steps": steps})).await;
    assert_eq!((&task["pause"]["consequence"], shop.orders("ada") + shop.orders("bo")), (&json!("payment"), 0));
}
