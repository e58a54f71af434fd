//! A task that moves to another browser sends each row once, or says what it has lost.

use serde_json::{Value, json};

use super::{assert_succeeds, count, kinds};
use crate::support::site::{Run, Site};
use crate::support::{TestApp, until};

const ROWS: usize = 12;

fn names() -> Vec<String> {
    (1..=ROWS).map(|row| format!("Guest {row}")).collect()
}

fn rows_task(run: &Run, press: &str) -> Value {
    let steps = json!([{"enter": {"Name": "${name}"}}, {"click": press, "allow": "irreversible"}]);
    let each = json!({"for_each": {"in": "names", "as": "name", "steps": steps}});
    json!({"url": run.url("service/rows.html"), "inputs": {"names": names()}, "steps": [each]})
}

#[apply(test!)]
async fn rows_that_go_to_another_site_are_each_sent_once_across_a_deploy() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let (mut first, run) = (app.worker().await, site.run());
    let task = app.create(rows_task(&run, "Send row")).await;
    until("the third row", async || run.reports().len() >= 3).await;
    first.stop().await;

    let _second = app.worker().await;
    assert_succeeds(&app.settle(&task).await);
    assert_eq!(run.reports(), Vec::from_iter(names().into_iter().map(|name| json!(["row", name]))));
    assert_eq!(count(&kinds(&app, &task).await, "resume"), 1);
}

#[apply(test!)]
async fn rows_that_a_page_had_only_gathered_come_back_in_a_new_browser() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let mut first = app.worker().await;
    let mut spec = rows_task(&site.run(), "Add to list");
    spec["steps"].as_array_mut().unwrap().push(json!({"stop_before": "Name"}));
    let task = app.run(spec).await;
    assert_eq!(task["pause"]["kind"], "approval", "{task:#}");
    first.stop().await;

    let _second = app.worker().await;
    let task = app.answer(&task, json!({"action": "approve"})).await;
    assert_succeeds(&task);
    assert!(task["page"]["text"].as_str().unwrap().ends_with(&names().join("\n")), "{task:#}");
}
