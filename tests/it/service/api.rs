//! What the API does with no worker: refusals, limits, idempotency, lists, files and its own description.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{assert_ends, assert_refused, idle_task, kinds, with};
use crate::support::TestApp;
use crate::support::client::{Client, Reply, path};

async fn api() -> TestApp {
    TestApp::builder().api_only().start().await
}

#[apply(test!)]
async fn the_committed_openapi_file_is_the_served_one() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/errand.json");
    let served = api().await.get("/openapi.json").await.text();
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(file, &served).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == served, "run `UPDATE_OPENAPI=1 scripts/test openapi`");

    let document: Value = serde_json::from_str(&served).unwrap();
    for reference in served.split("\"$ref\": \"#").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(document.pointer(reference).is_some(), "{reference} is not defined");
    }
}

#[apply(test!)]
async fn a_bad_request_gets_a_problem_and_stores_nothing() {
    let app = api().await;
    let stranger = Client::new(&app.url, "wrong");
    let unauthorized = stranger.post("/v1/tasks", idle_task()).await;
    assert_refused(&unauthorized, 401, "unauthorized");
    assert_eq!(unauthorized.headers["www-authenticate"], "Bearer");
    assert_refused(&app.get("/v2/tasks").await, 404, "not_found");
    assert_refused(&app.get("/v1/tasks/task_0").await, 404, "not_found");
    assert_refused(&app.put("/v1/tasks", idle_task()).await, 405, "method_not_allowed");
    for query in ["limit=0", "limit=1001", "limit=many", "status=done"] {
        assert_refused(&app.get(&format!("/v1/tasks?{query}")).await, 400, "invalid_parameter");
    }
    for no_login in [json!([]), json!({"storageState": {"cookies": []}})] {
        assert_refused(&app.put("/v1/profiles/shop", no_login).await, 422, "invalid_request");
    }
    assert_refused(&Reply::to(app.request(Method::POST, "/v1/tasks").body("{")).await, 400, "invalid_json");

    for (change, code, pointer) in [
        (json!({"steps": [{"clik": "Go"}]}), "invalid_request", "/steps/0"),
        (json!({"url": "file:///report.html"}), "invalid_request", "/url"),
        (json!({"limits": {"actions": -1}}), "invalid_request", "/limits/actions"),
        (json!({"steps": null, "goal": "Whatever makes the quarter look best"}), "judge_required", "/goal"),
    ] {
        let reply = app.post("/v1/tasks", with(idle_task(), change)).await;
        assert_refused(&reply, 422, code);
        assert!(reply.json()["errors"][0]["pointer"].as_str().unwrap().starts_with(pointer), "{}", reply.text());
    }
    assert_eq!(app.database.count("SELECT count(*) FROM tasks").await, 0);
}

#[apply(test!)]
async fn nul_bytes_lone_surrogates_and_long_text_are_refused_or_kept_whole() {
    let app = api().await;
    for address in ["/v1/tasks/a%00", "/v1/tasks?after=%00", "/v1/profiles/%00", "/v1/files/%ff"] {
        assert_refused(&app.get(address).await, 400, "invalid_parameter");
    }
    assert_refused(&app.delete("/v1/memory?host=%00").await, 400, "invalid_parameter");
    let surrogate = r#"{"url": "https://shop.example", "goal": "click \ud800"}"#;
    assert_refused(&Reply::to(app.request(Method::POST, "/v1/tasks").body(surrogate)).await, 400, "invalid_json");
    for text in ["a\0b".to_owned(), "a".repeat(20_001)] {
        let reply = app.post("/v1/tasks", with(idle_task(), json!({"inputs": {"note": text}}))).await;
        assert_refused(&reply, 422, "invalid_request");
    }
    let long_key = app.request(Method::POST, "/v1/tasks").header("idempotency-key", "k".repeat(9000));
    assert_refused(&Reply::to(long_key.json(&idle_task())).await, 400, "invalid_parameter");
    assert_refused(&app.put(&format!("/v1/profiles/{}", "p".repeat(9000)), json!({})).await, 400, "invalid_parameter");

    let metadata = json!({"z": "'); DROP TABLE tasks; -- \\u0000 \u{1f600}", "a": [1.5, null]});
    let task = app.create(with(idle_task(), json!({"metadata": metadata}))).await;
    assert_eq!(app.task(&task).await["metadata"].to_string(), metadata.to_string());
    let state = json!({"cookies": [{"name": "a\0", "value": "b\0", "domain": "shop.example"}]});
    assert_eq!(app.put("/v1/profiles/odd", state).await.ok()["cookies"], 1);
}

#[apply(test!)]
async fn a_body_that_announces_too_much_is_refused_unread() {
    let app = api().await;
    for (target, bytes) in [("/v1/tasks", (1 << 20) + 1), ("/v1/files?name=big", (25 << 20) + 1)] {
        let mut stream = tokio::net::TcpStream::connect(app.url.trim_start_matches("http://")).await.unwrap();
        let head = format!(
            "POST {target} HTTP/1.1\r\nHost: errand\r\nAuthorization: Bearer {}\r\nContent-Length: {bytes}\r\n\r\n",
            app.key
        );
        stream.write_all(head.as_bytes()).await.unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).await.unwrap();
        assert_eq!(&status, b"HTTP/1.1 413");
    }
}

#[apply(test!)]
async fn one_idempotency_key_makes_one_task() {
    let app = api().await;
    let send =
        |body| Reply::to(app.request(Method::POST, "/v1/tasks").header("idempotency-key", "order-42").json(&body));
    let replies = join_all((0..8).map(|_| send(idle_task()))).await;
    assert!(replies.iter().all(|reply| reply.status == 201 && reply.json()["id"] == replies[0].json()["id"]));
    assert_eq!(replies.iter().filter(|reply| reply.headers["idempotent-replayed"] == "false").count(), 1);

    let reordered = json!({"steps": idle_task()["steps"], "url": idle_task()["url"]});
    assert_eq!(send(reordered).await.ok()["id"], replies[0].json()["id"]);
    assert_refused(&send(with(idle_task(), json!({"metadata": {"a": 1}}))).await, 409, "idempotency_mismatch");
    assert_eq!(app.database.count("SELECT count(*) FROM tasks").await, 1);
}

#[apply(test!)]
async fn tasks_are_listed_newest_first_in_pages_and_by_status() {
    let app = api().await;
    let mut made = Vec::new();
    for _ in 0..6 {
        made.insert(0, app.create(idle_task()).await);
    }
    app.post(&path(&made[2], "/cancel"), json!({})).await.ok();
    let ids = |tasks: &[Value]| tasks.iter().map(|task| task["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids(&app.all("/v1/tasks?limit=4").await), ids(&made));
    assert_eq!(app.get("/v1/tasks?limit=6").await.ok()["next"], Value::Null);
    assert_eq!(ids(&app.all("/v1/tasks?status=cancelled").await), ids(&made[2..3]));
    assert_eq!(app.all("/v1/tasks?status=queued&limit=2").await.len(), 5);
}

#[apply(test!)]
async fn only_an_ended_task_can_be_erased_and_cancelling_can_be_repeated() {
    let app = api().await;
    let task = app.create(idle_task()).await;
    assert_refused(&app.delete(&path(&task, "")).await, 409, "not_ended");
    for _ in 0..2 {
        assert_ends(&app.post(&path(&task, "/cancel"), json!({})).await.ok(), "cancelled", "cancelled");
    }
    assert_eq!(kinds(&app, &task).await, ["end"]);
    assert_eq!(app.records(&task).await, json!({"values": {}, "sources": {}}));
    assert_refused(&app.post(&path(&task, "/resume"), json!({})).await, 409, "not_resumable");

    assert_eq!(app.delete(&path(&task, "")).await.status, 204);
    assert_refused(&app.get(&path(&task, "/journal")).await, 404, "not_found");
    assert_eq!(app.database.count("SELECT count(*) FROM journal").await, 0);
}

#[apply(test!)]
async fn a_task_that_no_worker_takes_expires_with_nothing_to_resume() {
    let app = api().await;
    let task = app.run(with(idle_task(), json!({"limits": {"queue_seconds": 1}}))).await;
    assert_ends(&task, "stopped", "queue_expired");
    assert_eq!(task["stop"]["resumable"], false);
}

#[apply(test!)]
async fn a_file_comes_back_whole_as_an_attachment_until_it_is_deleted() {
    let app = api().await;
    let bytes: Vec<u8> = (0..=255).cycle().take(70_000).collect();
    let id = app.upload("../März\"\r\n.html", bytes.clone()).await;
    let address = format!("/v1/files/{id}");
    let fetched = app.get(&address).await;
    assert!(fetched.bytes == bytes);
    assert_eq!(fetched.headers["content-type"], "application/octet-stream");
    assert!(fetched.headers["content-disposition"].to_str().unwrap().ends_with("UTF-8''.._M%C3%A4rz%22__.html"));
    assert_eq!(app.all("/v1/files?limit=1").await, [json!({"id": id, "name": ".._März\"__.html", "size": 70_000})]);
    assert_eq!(app.delete(&address).await.status, 204);
    assert_refused(&app.get(&address).await, 404, "not_found");
}

#[apply(test!)]
async fn a_request_is_logged_under_the_id_that_its_reply_carries() {
    let app = api().await;
    let reply =
        Reply::to(app.request(Method::POST, "/v1/tasks").header("x-request-id", "mine-1").json(&idle_task())).await;
    assert_eq!(reply.headers["x-request-id"], "mine-1");
    let line = app.process.logged("request").pop().unwrap();
    assert_eq!((&line["route"], &line["status"]), (&json!("/v1/tasks"), &json!(201)));
    let span = json!({"name": "request", "request_id": "mine-1", "task_id": reply.json()["id"], "tenant": "default"});
    assert_eq!(line["span"], span);
}
