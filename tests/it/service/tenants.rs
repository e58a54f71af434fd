//! Tenants: what they cannot reach, their keys, their caps and their turns.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::batches::batch_path;
use super::{assert_refused, assert_succeeds, idle_task, until_status, until_step, with};
use crate::support::client::{Client, Reply, answer_path, path};
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp, until};

async fn key_command(app: &TestApp, arguments: &[&str]) -> String {
    let output = app.command().arg("key").args(arguments).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The routes come from the served description, so a new one is covered without being listed here.
#[apply(test!)]
async fn no_route_reaches_another_tenants_things() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let (other, stranger) = (app.tenant("other").await, Client::new(&app.url, "wrong"));
    let file = app.upload("mine.txt", b"mine".to_vec()).await;
    app.put("/v1/profiles/mine", json!({"cookies": [{"name": "a", "value": "b", "domain": "shop.example"}]}))
        .await
        .ok();
    let task = app.run(with(shop.task("ada", "ask"), json!({"options": {"screenshots": "steps"}}))).await;
    let journal = app.journal(&task).await;
    let shot = journal.iter().find_map(|entry| entry["screenshot"].as_str()).unwrap();
    app.database.execute("INSERT INTO memories VALUES ('default', 'shop.example', 'digest', '{}')").await;

    app.put("/v1/workflows/mine", shop.workflow("ask")).await.ok();
    app.put("/v1/secrets/mine", json!({"value": "4821", "hosts": ["shop.example"]})).await.ok();
    let schedule = json!({"workflow": "mine", "cron": "0 3 1 1 *", "timezone": "UTC", "inputs": {"customer": "bo"}});
    let schedule_before = app.put("/v1/schedules/mine", schedule.clone()).await.ok();
    let rows = json!({"workflow": "mine", "rows": [{"customer": "cy"}]});
    let batch = app.post("/v1/batches", rows.clone()).await.ok();
    let stored = with(idle_task(), json!({"secrets": {"pin": {"stored": "mine"}}}));
    for (route, body) in [("/v1/batches", rows), ("/v1/tasks", json!({"workflow": "mine"})), ("/v1/tasks", stored)] {
        assert_eq!(other.post(route, body).await.status, 422, "{route}");
    }
    for (route, body) in [("/v1/schedules/mine", schedule), ("/v1/workflows/mine", json!({"from_task": task["id"]}))] {
        assert!(other.put(route, body).await.text().contains("there is no"), "{route}");
    }

    let document = app.get("/openapi.json").await.ok();
    for (route, operations) in
        document["paths"].as_object().unwrap().iter().filter(|(route, _)| route.starts_with("/v1"))
    {
        let id = match route.split('/').nth(2) {
            Some("files") => &file,
            Some("batches") => batch["id"].as_str().unwrap(),
            _ => task["id"].as_str().unwrap(),
        };
        let address = route
            .replace("{id}", id)
            .replace("/inspection", "/inspection?x=1&y=1")
            .replace("{pause_id}", task["pause"]["id"].as_str().unwrap())
            .replace("{screenshot_id}", shot)
            .replace("{name}", "mine");
        for method in operations.as_object().unwrap().keys().map(|name| name.to_uppercase().parse::<Method>().unwrap())
        {
            let keyless = Reply::to(stranger.request(method.clone(), &address)).await;
            assert_refused(&keyless, 401, "unauthorized");
            let body = match route.rsplit('/').next() {
                Some("answer") => json!({"action": "approve"}),
                Some("input") => json!({"key": "Enter"}),
                _ => json!({}),
            };
            let reply = Reply::to(other.request(method.clone(), &address).json(&body)).await;
            match (method.as_str(), route.as_str()) {
                ("POST", "/v1/tasks" | "/v1/files" | "/v1/batches") | ("DELETE", "/v1/memory") => {}
                ("PUT", _) => {
                    assert_eq!(other.delete(&address).await.status, if reply.status == 422 { 404 } else { 204 })
                }
                ("GET", "/v1/webhook-secret") => assert_ne!(reply.ok(), app.get(route).await.ok()),
                ("GET", _) if address == *route => assert_eq!(reply.ok()["items"], json!([]), "{route}"),
                _ => assert_eq!(reply.status, 404, "{method} {route}"),
            }
            if method == Method::GET {
                assert_eq!(app.request(method, &address).send().await.unwrap().status(), 200, "{route}");
            }
        }
    }
    assert_eq!(app.task(&task).await, task);
    assert_eq!(app.get("/v1/profiles/mine").await.ok()["cookies"], 1);
    assert_eq!(app.get("/v1/schedules/mine").await.ok(), schedule_before);
    assert_eq!(app.all("/v1/secrets?limit=9").await.len(), 1);
    assert_ne!(app.get(&batch_path(&batch, "")).await.ok()["status"], "ended");
    assert_eq!(app.get(&format!("/v1/files/{file}")).await.bytes, b"mine");
    assert_eq!(app.database.count("SELECT count(*) FROM memories WHERE host = 'shop.example'").await, 1);
    assert_eq!(shop.orders("ada"), 0);

    let site = Site::start().await;
    let run = site.run();
    let steps = json!([{"upload": {"to": "Photo", "file": file}}]);
    let theft = other.run(json!({"url": run.url("files/upload-visible-input.html"), "steps": steps})).await;
    assert_eq!((&theft["status"], run.reports()), (&json!("failed"), Vec::new()));
}

#[apply(test!)]
async fn an_idempotency_key_is_each_tenants_own() {
    let app = TestApp::builder().api_only().start().await;
    let other = app.tenant("other").await;
    let mut ids = Vec::new();
    for client in [&*app, &other] {
        let request = client.request(Method::POST, "/v1/tasks").header("idempotency-key", "1").json(&idle_task());
        ids.push(Reply::to(request).await.ok()["id"].clone());
    }
    assert_ne!(ids[0], ids[1]);
}

#[apply(test!)]
async fn a_key_is_stored_hashed_and_stops_working_when_revoked() {
    let app = TestApp::builder().api_only().start().await;
    let acme = app.tenant("acme").await;
    acme.get("/v1/tasks").await.ok();
    assert!(!app.database.dump().contains(&acme.key));
    let keys: Value = serde_json::from_str(&key_command(&app, &["list", "--json"]).await).unwrap();
    assert!(keys[0]["tenant"] == "acme" && acme.key.ends_with(keys[0]["hint"].as_str().unwrap()));

    key_command(&app, &["revoke", keys[0]["id"].as_str().unwrap()]).await;
    until("the key refused", async || acme.get("/v1/tasks").await.status == 401).await;
    assert!(key_command(&app, &["list"]).await.contains("revoked"));
}

#[apply(test!)]
async fn a_revoked_keys_open_stream_and_long_poll_end_with_nothing_more() {
    let app = TestApp::builder().api_only().start().await;
    let leaked = app.tenant("default").await;
    let task = app.create(idle_task()).await;
    let stream = leaked.request(Method::GET, &path(&task, "/events")).send().await.unwrap();
    let keys: Value = serde_json::from_str(&key_command(&app, &["list", "--json"]).await).unwrap();
    let revoke = async {
        key_command(&app, &["revoke", keys[0]["id"].as_str().unwrap()]).await;
        until("the key refused", async || leaked.get("/v1/tasks").await.status == 401).await;
        app.post(&path(&task, "/cancel"), json!({})).await.ok();
    };
    let waiting = path(&task, "?wait=60");
    let (polled, ()) = tokio::join!(leaked.get(&waiting), revoke);
    assert_refused(&polled, 401, "unauthorized");
    assert!(stream.status().is_success() && !stream.text().await.unwrap().contains("data:"));
}

#[apply(test!)]
async fn a_full_queue_refuses_only_its_own_tenant() {
    let app = TestApp::builder().api_only().env("ERRAND_MAX_QUEUED", 3).start().await;
    let replies = join_all((0..8).map(|_| app.post("/v1/tasks", idle_task()))).await;
    let (made, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 201);
    assert_eq!(made.len(), 3);
    assert_refused(refused[0], 429, "queue_full");
    assert!(refused[0].headers.contains_key("retry-after"));
    app.tenant("other").await.create(idle_task()).await;
    app.post(&path(&made[0].json(), "/cancel"), json!({})).await.ok();
    app.create(idle_task()).await;
}

#[apply(test!)]
async fn a_tenant_over_its_rate_is_told_when_to_try_again() {
    let app = TestApp::builder().api_only().start().await;
    let hasty = app.tenant("hasty").await;
    key_command(&app, &["caps", "hasty", "--rate-limit", "1"]).await;
    let replies = join_all((0..30).map(|_| hasty.get("/v1/tasks"))).await;
    let refused = replies.iter().find(|reply| reply.status != 200).unwrap();
    assert_refused(refused, 429, "rate_limited");
    assert_eq!(refused.headers["retry-after"], "1");
    assert!(join_all((0..30).map(|_| app.get("/v1/tasks"))).await.iter().all(|reply| reply.status == 200));
    until("the tenant let in again", async || hasty.get("/v1/tasks").await.status == 200).await;
}

#[apply(test!)]
async fn a_backlog_does_not_starve_another_tenant() {
    let app = TestApp::builder().api_only().env("ERRAND_SLOTS", 1).start().await;
    let (other, shop) = (app.tenant("other").await, Shop::open(Hold::Nothing).await);
    let look = json!({"url": shop.url("ada", ""), "steps": [{"verify": {"text": "kettle"}}]});
    let mut backlog = Vec::new();
    for _ in 0..4 {
        backlog.push(app.create(look.clone()).await);
    }
    let late = other.create(look).await;
    let worker = app.worker().await;
    assert_succeeds(&app.settle(&backlog[3]).await);
    let claimed = worker.logged("task claimed");
    assert!(claimed[..2].iter().any(|line| line["span"]["task_id"] == late["id"]), "{claimed:#?}");
}

#[apply(test!)]
async fn a_tenant_runs_no_more_than_its_cap_at_once() {
    let app = TestApp::builder().env("ERRAND_MAX_RUNNING", 1).start().await;
    let (other, shop) = (app.tenant("other").await, Shop::open(Hold::Stock).await);
    let first = app.create(shop.task("ada", "allow")).await;
    let second = app.create(shop.task("bo", "allow")).await;
    let others = other.create(shop.task("cy", "allow")).await;
    until_step(&app, &first, "4").await;
    until_status(&other, &others, "running").await;
    assert_eq!(app.task(&second).await["status"], "queued");
    shop.hold(Hold::Nothing);
    assert_succeeds(&app.settle(&second).await);
}

#[apply(test!)]
async fn answered_pauses_keep_to_the_cap_too() {
    let (app, shop) = (TestApp::builder().env("ERRAND_MAX_RUNNING", 1).start().await, Shop::open(Hold::Reply).await);
    let paused = [app.run(shop.task("ada", "ask")).await, app.run(shop.task("bo", "ask")).await];
    for task in &paused {
        app.post(&answer_path(task), json!({"action": "approve"})).await.ok();
    }
    until("the first order", async || shop.orders("ada") == 1).await;
    assert_eq!((&app.get(&path(&paused[1], "?wait=2")).await.ok()["status"], shop.orders("bo")), (&json!("queued"), 0));
    shop.hold(Hold::Nothing);
    assert_succeeds(&app.settle(&paused[1]).await);
}

#[apply(test!)]
async fn a_silent_receiver_holds_up_only_its_own_tenants_webhooks() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let (quiet, run) = (app.tenant("quiet").await, site.run());
    let end_one = async |client: &Client, hook: &str| {
        let task = client.create(with(idle_task(), json!({"webhook_url": run.url(hook)}))).await;
        client.post(&path(&task, "/cancel"), json!({})).await.ok();
    };
    for _ in 0..140 {
        end_one(&app, "?delay=600000").await;
    }
    end_one(&quiet, "report").await;
    let _worker = app.worker().await;
    until("the quiet tenant's webhook", async || !run.reports().is_empty()).await;
    assert!(site.hits().len() < 40, "it waited for {} others", site.hits().len());
}
