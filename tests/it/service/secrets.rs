//! Where a secret must never be, and when it is erased.

use std::os::unix::fs::MetadataExt;

use data_encoding::HEXLOWER;
use serde_json::json;

use super::{assert_ends, assert_refused, assert_succeeds, idle_task, with};
use crate::support::client::path;
use crate::support::models::{Jev, Llm};
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp, until};

const SEALED: &str = "SELECT count(*) FROM tasks WHERE num_nonnulls(spec, checkpoint, answer, profile_base) > 0";

#[apply(test!)]
async fn the_request_is_shown_again_without_its_credentials() {
    let app = TestApp::builder().api_only().start().await;
    let spec = json!({
        "url": "https://ada:canary-1@shop.example/?key=canary-2",
        "goal": "Sign in with canary-2",
        "secrets": {"key": "canary-2"},
        "browser": {"proxy": "http://ada:canary-3@proxy.example:3128"},
        "webhook_url": "https://me.example/canary-4"
    });
    let task = app.create(with(idle_task(), spec)).await;
    let shown = app.get(&path(&task, "/spec")).await.ok();
    assert_eq!((&shown["steps"], &shown["secrets"]), (&idle_task()["steps"], &json!({"key": "[secret]"})));
    assert!(!format!("{task}{shown}{}", app.database.dump()).contains("canary"));
}

#[apply(test!)]
async fn secrets_are_erased_once_a_task_can_no_longer_resume() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let spec = with(shop.task("ada", "allow"), json!({"secrets": {"pin": "4821"}}));
    assert_succeeds(&app.run(spec.clone()).await);
    assert_eq!(app.database.count(SEALED).await, 0);

    let task = app.run(with(spec, json!({"limits": {"actions": 1}}))).await;
    assert_ends(&task, "stopped", "action_limit");
    assert_eq!(app.database.count(SEALED).await, 1);
    app.database.execute("UPDATE tasks SET deadline = deadline - interval '7 days'").await;
    until("the secrets erased", async || app.database.count(SEALED).await == 0).await;
    assert_eq!(app.task(&task).await["stop"]["resumable"], false);
    assert_refused(&app.post(&path(&task, "/resume"), json!({})).await, 409, "not_resumable");
}

#[apply(test!)]
async fn a_canary_that_the_page_echoes_reaches_no_model_reply_log_or_table() {
    const CANARY: &str = "violet canary&7731";
    let (jev, llm) =
        (Jev::wanting("Statements").await, Llm::saying([json!({"steps": [{"click": "Statements"}]})]).await);
    let app = TestApp::builder().envs(jev.settings()).envs(llm.settings()).env("ERRAND_LOG", "debug").start().await;
    let site = Site::start().await;
    let run = site.run();
    let paused = app
        .run(json!({
            "url": run.url("secrets/canary.html"),
            "secrets": {"password": CANARY},
            "profile": "canary",
            "webhook_url": format!("{}/hook/report", site.url),
            "options": {"screenshots": "steps"},
            "steps": [
                {"enter": {"Name": "ada", "Password": "${password}"}},
                {"click": "Log in"},
                {"read": {"what": "You sent", "into": "echo"}},
                {"click": "wherever my monthly papers are"},
                {"hover": {"role": "slider"}, "timeout": 0.1},
                {"stop_before": "Remind me"}
            ]
        }))
        .await;
    assert_eq!(paused["pause"]["kind"], "approval", "{paused:#}");
    let mut seen = vec![paused.to_string(), app.get(&path(&paused, "/screen")).await.text(), app.database.dump()];
    let task = app.answer(&paused, json!({"action": "approve"})).await;
    assert_succeeds(&task);
    assert_eq!(run.reports()[0], json!(["login", ["ada", CANARY]]));
    assert_eq!(app.records(&task).await["values"]["echo"], "[secret]");
    assert!(jev.was_sent("You sent") && llm.was_sent("You sent"), "both models were shown the echoing page");

    for route in ["", "/records", "/journal", "/events", "/screen", "/spec", "/webhooks"] {
        seen.push(app.get(&path(&task, route)).await.text());
    }
    until("both webhooks", async || site.reports_of("hook").len() == 2).await;
    seen.extend([json!([jev.requests(), llm.requests(), site.reports_of("hook")]).to_string(), app.process.log()]);
    seen.extend([app.get("/v1/profiles/canary").await.text(), app.database.dump()]);
    // The word is in every spelling that the page gives it, and a dump writes bytes in hex.
    for (text, at) in seen.iter().zip(0..) {
        assert!(!text.to_lowercase().contains("violet") && !text.contains(&HEXLOWER.encode(b"violet")), "in text {at}");
    }
}

#[apply(test!)]
async fn a_screenshot_is_the_same_whatever_secret_was_typed_and_echoed() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let picture = async |kind: &str, word: &str| {
        let steps = json!([{"enter": {"Word": "${word}"}}, {"press": "Tab"}]);
        let task =
            app.run(json!({"url": site.run().url("secrets/shown.html"), kind: {"word": word}, "steps": steps})).await;
        assert_succeeds(&task);
        app.get(&path(&task, "/screenshot")).await.bytes
    };
    assert!(picture("inputs", "marigold").await != picture("inputs", "bluebell").await);
    assert!(picture("secrets", "marigold").await == picture("secrets", "bluebell").await);
}

#[apply(test!)]
async fn a_token_in_an_address_is_shown_only_in_the_record_that_asked_for_it() {
    const TOKEN: &str = "tok_9f3k2m7q1x8z";
    let (app, site) = tokio::join!(TestApp::builder().env("ERRAND_LOG", "debug").start(), Site::start());
    let run = site.run();
    let steps = json!([
        {"read": {"what": "Statement", "as": "url", "into": "link"}},
        {"open": "${link}"},
        {"read": {"what": "Latest", "into": "latest"}}
    ]);
    let task = app.run(json!({"url": run.url("secrets/token-in-address.html"), "steps": steps})).await;
    assert_succeeds(&task);
    assert_eq!(run.reports(), [json!(["opened", format!("?access_token={TOKEN}&month=5")])]);
    let records = app.records(&task).await;
    assert!(records["values"]["link"].as_str().unwrap().contains(TOKEN));
    assert!(task["page"]["url"].as_str().unwrap().ends_with("?access_token=[secret]&month=5"), "{task:#}");
    let screen = app.get(&path(&task, "/screen")).await.ok();
    let shown = json!([task, records["sources"], app.journal(&task).await, screen, app.process.log()]);
    assert!(!shown.to_string().contains(TOKEN), "{shown:#}");
}

#[apply(test!)]
async fn what_a_page_logs_never_reaches_the_workers_disk() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let folder = &app.process.folder;
    let steps = json!([{"verify": {"text": "Latest"}}]);
    assert_succeeds(&app.run(json!({"url": site.run().url("secrets/token-in-address.html"), "steps": steps})).await);
    let search = std::process::Command::new("grep").args(["-rl", "Console canary"]).arg(folder.path()).output();
    assert_eq!(String::from_utf8(search.unwrap().stdout).unwrap(), "");
    let made: Vec<_> = std::fs::read_dir(folder.path())
        .unwrap()
        .map(Result::unwrap)
        .filter(|made| made.file_name() != "log")
        .collect();
    assert!(!made.is_empty() && made.iter().all(|made| made.metadata().unwrap().mode() & 0o077 == 0), "{made:?}");
}

#[apply(test!)]
async fn what_is_in_a_password_or_card_field_is_a_secret_whoever_put_it_there() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let steps = json!([{"do": "type \"quince-ladder-81\" into Magic word"}, {"enter": {"Card number": "${card}"}}, {"click": "Pay now"}]);
    let spec =
        json!({"url": run.url("secrets/private-fields.html"), "inputs": {"card": "4000056655665556"}, "steps": steps});
    let created = app.create(spec).await;
    assert_eq!(app.get(&path(&created, "/spec")).await.ok()["inputs"]["card"], "[secret]");
    let paused = app.settle(&created).await;
    assert_eq!(paused["pause"]["form"]["Name on card"], "Ada Quill", "{paused:#}");
    let while_paused = app.database.dump();
    assert_succeeds(&app.answer(&paused, json!({"action": "approve"})).await);
    assert_eq!(run.reports(), [json!(["sent", ["quince-ladder-81", "5555 5555 5555 4444"]])]);
    let stored = while_paused + &app.database.dump();
    for secret in ["quince", "walnut", "5555 4444", "4000056655665556"] {
        assert!(!stored.contains(secret), "{secret}");
    }
}
