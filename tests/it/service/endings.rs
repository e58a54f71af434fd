//! What an ended task says of itself, and the endings that a provider or a lost page brings about.

use serde_json::json;

use super::{assert_ends, assert_succeeds};
use crate::support::client::path;
use crate::support::models::{Canned, Jev};
use crate::support::{Site, TestApp};

#[apply(test!)]
async fn a_task_accounts_for_its_pages_time_decisions_and_sources() {
    let (jev, site) = tokio::join!(Jev::wanting("Raise"), Site::start());
    let (app, url) = (TestApp::builder().envs(jev.settings()).start().await, site.run().url("reads/counter.html"));
    let steps =
        json!([{"open": "?again"}, {"click": "make it one more"}, {"read": {"what": "Count", "into": "count"}}]);
    let task = app.run(json!({"url": url, "steps": steps})).await;
    assert_succeeds(&task);
    let (usage, url) = (&task["usage"], json!(url + "?again"));
    assert_eq!((&usage["pages"], &usage["jev_requests"], &task["page"]["url"]), (&json!(2), &json!(1), &url));
    assert!(usage["seconds"].as_f64() > usage["jev_seconds"].as_f64(), "{usage}");
    assert!(task["page"]["text"].as_str().unwrap().contains("Count: 1"));
    let source = &app.records(&task).await["sources"]["count"];
    assert!(
        source["url"] == url && source["step"] == "3" && source["text"].as_str().unwrap().contains('1'),
        "{source}"
    );
    for decisions in [app.journal(&task).await, app.process.logged("decided")] {
        let judged = decisions.iter().find(|entry| entry["by"] == "jev").unwrap();
        assert!(judged["probability"].as_f64() > Some(0.7) && judged["latency_ms"].is_u64(), "{judged}");
    }
}

#[apply(test!)]
async fn a_provider_that_refuses_or_is_down_ends_the_task_until_it_is_resumed() {
    let (jev, site) = tokio::join!(Jev::wanting("Raise"), Site::start());
    let app = TestApp::builder().envs(jev.settings()).start().await;
    for (replies, reason) in
        [(vec![Canned::new(401, "{}")], "provider_rejected"), (vec![Canned::transient(503); 5], "provider_unavailable")]
    {
        jev.first_reply(replies);
        let (run, steps) = (site.run(), json!([{"click": "make it one more"}]));
        let task =
            app.run(json!({"url": run.url("reads/counter.html"), "steps": steps, "options": {"memory": false}})).await;
        assert_ends(&task, "failed", reason);
        assert!(run.reports().is_empty());
        assert_succeeds(&app.settle(&app.post(&path(&task, "/resume"), json!({})).await.ok()).await);
        assert_eq!(run.reports(), [json!(["raised", 1])]);
    }
}

#[apply(test!)]
async fn a_restore_asks_about_a_page_that_comes_back_changed_and_then_goes_on_inside_its_loop() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let resumed = async |url: String, steps| {
        let task = app.run(json!({"url": url, "steps": steps, "limits": {"actions": 1}})).await;
        assert_ends(&task, "stopped", "action_limit");
        app.settle(&app.post(&path(&task, "/resume"), json!({"limits": {"actions": 9}})).await.ok()).await
    };
    let (run, round) =
        (site.run(), json!([{"if": {"condition": {"text": "Count"}, "then": [{"click": "Raise the count"}]}}]));
    let steps = json!([{"repeat_until": {"condition": {"text": "Count: 9"}, "steps": round, "max": 3}}]);
    let task = resumed(run.url("reads/counter.html"), steps).await;
    let pause = &task["pause"];
    assert_eq!((&pause["kind"], &pause["rounds"]), (&json!("page_changed"), &json!([2])), "{task:#}");
    assert_eq!(pause["differences"], json!(["\"Count: 1\" is gone"]));
    assert_ends(&app.answer(&task, json!({"action": "continue"})).await, "failed", "step_failed");
    assert_eq!(run.reports().len(), 3, "one round before the stop, and two after it");

    let (run, steps) = (site.run(), json!([{"hover": "Pay"}, {"click": "Pay"}]));
    let task = resumed(run.url("service/never-the-same.html"), steps).await;
    assert!(task["pause"]["message"].as_str().is_some_and(|why| why.contains("\"Ticket\" holds")), "{task:#}");
    assert!(run.reports().is_empty());
}
