//! Webhooks: signed, retried, durable and guarded.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode};
use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{idle_task, with};
use crate::support::client::{Reply, path};
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp, until};

struct Receiver {
    url: String,
    calls: Arc<Mutex<Vec<(HeaderMap, String)>>>,
}

impl Receiver {
    /// It fails its first `failures` calls.
    async fn start(failures: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Self { url: format!("http://{}/hook", listener.local_addr().unwrap()), calls: Arc::default() };
        let calls = receiver.calls.clone();
        let receive = async move |headers: HeaderMap, body: String| {
            let mut calls = calls.lock().unwrap();
            calls.push((headers, body));
            if calls.len() > failures { StatusCode::NO_CONTENT } else { StatusCode::BAD_GATEWAY }
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(receive)).into_future());
        receiver
    }

    async fn calls(&self, count: usize) -> Vec<(HeaderMap, String)> {
        until("the webhooks", async || self.calls.lock().unwrap().len() >= count).await;
        self.calls.lock().unwrap().clone()
    }
}

#[apply(test!)]
async fn a_pause_and_an_ending_are_delivered_signed() {
    let (app, shop, receiver) = (TestApp::start().await, Shop::open(Hold::Nothing).await, Receiver::start(0).await);
    let paused = app.run(with(shop.task("ada", "ask"), json!({"webhook_url": receiver.url}))).await;
    receiver.calls(1).await;
    let ended = app.answer(&paused, json!({"action": "approve"})).await;

    let secret = app.get("/v1/webhook-secret").await.ok()["secret"].as_str().unwrap().to_owned();
    let secret = BASE64.decode(secret.strip_prefix("whsec_").unwrap().as_bytes()).unwrap();
    for ((headers, body), (kind, task)) in
        receiver.calls(2).await.iter().zip([("task.paused", paused), ("task.ended", ended)])
    {
        let header = |name: &str| headers[name].to_str().unwrap();
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(&secret).unwrap();
        mac.update(format!("{}.{}.{body}", header("webhook-id"), header("webhook-timestamp")).as_bytes());
        assert_eq!(header("webhook-signature"), format!("v1,{}", BASE64.encode(&mac.finalize().into_bytes())));
        let body: Value = serde_json::from_str(body).unwrap();
        assert_eq!((&body["type"], &body["data"]), (&json!(kind), &task));
    }
}

#[apply(test!)]
async fn a_webhook_waits_for_a_worker_and_is_retried_under_one_id() {
    let (app, receiver) = (TestApp::builder().api_only().start().await, Receiver::start(1).await);
    let task = app.create(with(idle_task(), json!({"webhook_url": receiver.url}))).await;
    app.post(&path(&task, "/cancel"), json!({})).await.ok();
    let _worker = app.worker().await;
    let calls = receiver.calls(2).await;
    assert_eq!((&calls[0].0["webhook-id"], &calls[0].1), (&calls[1].0["webhook-id"], &calls[1].1));

    let delivery = async || app.get(&path(&task, "/webhooks")).await.ok()["items"][0].clone();
    until("the delivery recorded", async || delivery().await["delivered_at"].is_string()).await;
    assert_eq!((&delivery().await["attempts"], &delivery().await["next_attempt_at"]), (&json!(2), &json!(null)));
}

#[apply(test!)]
async fn a_webhook_to_an_address_that_is_not_allowed_is_never_sent() {
    let (app, receiver) =
        (TestApp::builder().api_only().env("ERRAND_ALLOW_PRIVATE", "").start().await, Receiver::start(0).await);
    let task = app.create(with(idle_task(), json!({"webhook_url": receiver.url}))).await;
    app.post(&path(&task, "/cancel"), json!({})).await.ok();
    let _worker = app.worker().await;
    until("the refusal", async || app.get(&path(&task, "/webhooks")).await.text().contains("ERRAND_ALLOW_PRIVATE"))
        .await;
    assert!(receiver.calls.lock().unwrap().is_empty());
}

#[apply(test!)]
async fn numbers_in_metadata_come_back_as_they_were_sent() {
    let (app, receiver) = (TestApp::start().await, Receiver::start(0).await);
    let (site, metadata) = (Site::start().await, r#""metadata":{"id":98765432109876543210,"total":10.50}"#);
    let (url, hook) = (site.run().url(""), &receiver.url);
    let body =
        format!(r#"{{"url": "{url}", "steps": [{{"verify": {{"url": "/"}}}}], "webhook_url": "{hook}", {metadata}}}"#);
    let created = Reply::to(app.request(Method::POST, "/v1/tasks").body(body)).await;
    let (listed, spec) = (app.get("/v1/tasks").await, app.get(&path(&created.ok(), "/spec")).await);
    for text in [created.text(), listed.text(), spec.text(), receiver.calls(1).await.remove(0).1] {
        assert!(text.contains(metadata), "{text}");
    }
}
