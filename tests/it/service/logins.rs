//! Logins that are not a form's: HTTP authentication, and all that a profile carries from one task to the next.

use axum::Router;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use data_encoding::BASE64;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::{assert_ends, assert_succeeds, until_step, with};
use crate::support::client::path;
use crate::support::{Site, TestApp, until};

const PASSWORD: &str = "plum%40kettle:9";

/// A task on a site behind Basic authentication, whose page fetches its figure from behind it too.
async fn guarded_site() -> (Value, AbortOnDropHandle<()>) {
    let guarded = |body: &'static str| {
        get(async move |headers: HeaderMap| {
            let wanted = format!("Basic {}", BASE64.encode(format!("clerk:{PASSWORD}").as_bytes()));
            match headers.get(AUTHORIZATION).is_some_and(|given| *given == *wanted) {
                true => Html(body).into_response(),
                false => (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Basic realm=x")], Html("<h1>No entry"))
                    .into_response(),
            }
        })
    };
    let page = "<p id=p></p><button>Stay</button>\
        <script>fetch('count').then(r => r.text()).then(n => p.textContent = `Open tickets: ${n}`)</script>";
    let routes = Router::new().route("/", guarded(page)).route("/count", guarded("7"));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/#/desk", listener.local_addr().unwrap());
    let serving = AbortOnDropHandle::new(tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }));
    (json!({"url": url, "steps": [{"read": {"what": "Open tickets", "into": "tickets", "as": "number"}}]}), serving)
}

#[apply(test!)]
async fn an_http_challenge_asks_until_it_is_met_and_its_login_moves_with_the_task() {
    // With no room for paused browsers, every answer goes to a new one.
    let (app, (mut task, _site)) = tokio::join!(TestApp::builder().env("ERRAND_MAX_PAUSED", 0).start(), guarded_site());
    task["steps"].as_array_mut().unwrap().push(json!({"stop_before": "Stay"}));
    let provide = |password| json!({"action": "provide", "values": {"username": "clerk", "password": password}});
    let asked = app.run(task).await;
    assert_eq!(asked["pause"]["kind"], "login", "{asked:#}");
    let again = app.answer(&asked, provide("a wrong guess")).await;
    assert!(again["pause"]["message"].as_str().is_some_and(|said| said.contains("refused")), "{again:#}");
    let inside = app.answer(&again, provide(PASSWORD)).await;
    assert_eq!(inside["pause"]["kind"], "approval", "{inside:#}");
    assert_succeeds(&app.answer(&inside, json!({"action": "approve"})).await);
    assert_eq!(app.records(&inside).await["values"], json!({"tickets": 7}));
    assert!(!(app.database.dump() + &app.process.log()).contains("kettle"));
}

#[apply(test!)]
async fn an_http_challenge_takes_the_tasks_secret_only_where_that_may_go() {
    let (app, (task, _site)) = tokio::join!(TestApp::start(), guarded_site());
    let given =
        |password| with(task.clone(), json!({"inputs": {"username": "clerk"}, "secrets": {"password": password}}));
    let in_address = task["url"].as_str().unwrap().replace("//", &format!("//clerk:{}@", PASSWORD.replace('%', "%25")));
    for task in [given(json!(PASSWORD)), with(task.clone(), json!({"url": in_address}))] {
        let ended = app.run(task).await;
        assert_succeeds(&ended);
        assert_eq!(app.records(&ended).await["values"], json!({"tickets": 7}));
    }
    let elsewhere = app.run(given(json!({"value": PASSWORD, "hosts": ["shop.example"]}))).await;
    assert_eq!(elsewhere["pause"]["kind"], "login", "{elsewhere:#}");
    assert!(!(app.database.dump() + &app.process.log()).contains("kettle"));
}

#[apply(test!)]
async fn a_profile_keeps_databases_partitioned_cookies_and_large_items() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let task = |profile, press| {
        let steps = json!([{"click": press}, {"wait_for": {"text": "Finished"}}]);
        json!({"url": run.url("service/keeps-much.html"), "profile": profile, "steps": steps})
    };
    let record = json!({"key": "current", "valueEncoded": {"o": [{"k": "token", "v": "t-2"}], "id": 1}});
    let databases = json!([{"name": "session", "version": 3, "stores": [{"name": "tokens", "records": [record]}]}]);
    app.put("/v1/profiles/playwright", json!({"origins": [{"origin": site.url, "indexedDB": databases}]})).await.ok();
    let export =
        json!([{"name": "s", "value": "1", "domain": "127.0.0.1", "hostOnly": true, "sameSite": "unspecified"}]);
    app.put("/v1/profiles/extension", export).await.ok();

    for (profile, press) in [("own", "Keep"), ("own", "Tell"), ("playwright", "Tell"), ("extension", "Tell")] {
        assert_succeeds(&app.run(task(profile, press)).await);
    }
    let own = json!({"token": "t-1", "since": "1970-01-01T00:00:00.005Z", "bytes": {"0": 7}, "roles": [["a", null]]});
    let told =
        [json!([own, [["part", true]], 2_100_000]), json!([{"token": "t-2"}, [], 0]), json!([null, [["s", false]], 0])];
    assert_eq!(run.reports(), told.map(|told| json!(["kept", told])));
}

#[apply(test!)]
async fn a_profile_is_written_back_however_its_task_ends() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let start = async |profile, last: Value, limits: Value| {
        let (url, steps) = (site.run().url("service/member.html"), json!([{"click": "Rowing"}, last]));
        app.create(json!({"url": url, "profile": profile, "steps": steps, "limits": limits})).await
    };
    let declined = start("declined", json!({"stop_before": "Chess"}), json!({})).await;
    assert_ends(&app.answer(&app.settle(&declined).await, json!({"action": "decline"})).await, "stopped", "declined");
    let expired = start("expired", json!({"stop_before": "Chess"}), json!({"pause_seconds": 1})).await;
    until("the pause expired", async || app.task(&expired).await["stop"]["reason"] == "pause_expired").await;
    let cancelled = start("cancelled", json!({"wait_for": {"text": "Never"}}), json!({})).await;
    until_step(&app, &cancelled, "2").await;
    app.post(&path(&cancelled, "/cancel"), json!({})).await.ok();
    assert_ends(&app.settle(&cancelled).await, "cancelled", "cancelled");

    for profile in ["declined", "expired", "cancelled"] {
        assert_eq!(app.get(&format!("/v1/profiles/{profile}")).await.ok()["cookies"], 1, "{profile}");
    }
}
