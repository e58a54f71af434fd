//! Signing in, the lists and their forms, and the reference.

use serde_json::json;

use super::signed_in;
use crate::support::visitor::Visitor;
use crate::support::{TestApp, until};

#[apply(test!)]
async fn a_schedule_is_given_a_secret_that_was_stored_in_the_console() {
    let app = TestApp::builder().api_only().start().await;
    let visitor = signed_in(&app, "secrets").await;
    visitor.enter("Name", "bank").await;
    visitor.enter("Value", "heron-weir").await;
    visitor.enter("Hosts", "bank.example, *.bank.example").await;
    visitor.press("Enter").await;
    visitor.sees("Typed only on").await;
    assert_eq!(app.get("/v1/secrets").await.ok()["items"][0]["hosts"], json!(["bank.example", "*.bank.example"]));

    let parameters = json!({"account": {"type": "number"}, "pin": {"type": "secret", "default": {"stored": "bank"}}});
    let steps = json!([{"enter": {"Account": "${account}", "PIN": "${pin}"}}]);
    let workflow = json!({"url": "https://bank.example", "parameters": parameters, "steps": steps});
    app.put("/v1/workflows/statement", workflow).await.ok();
    visitor.click("Schedules").await;
    visitor.sees("Stored: bank").await;
    visitor.enter("Name", "monthly").await;
    visitor.enter("account", "10.50").await;
    visitor.enter("When", "0 9 1 * *").await;
    visitor.click("Save schedule").await;
    visitor.click("Turn off").await;
    visitor.sees("Turn on").await;
    let schedule = app.get("/v1/schedules/monthly").await.ok();
    assert_eq!(
        json!([schedule["cron"], schedule["inputs"], schedule["secrets"], schedule["enabled"]]),
        json!(["0 9 1 * *", {"account": "10.50"}, {"pin": {"stored": "bank"}}, false])
    );
}

#[apply(test!)]
async fn the_task_list_is_searched_by_name() {
    let app = TestApp::builder().api_only().start().await;
    for name in ["Pay the <b>rent</b>", "Read the meter"] {
        app.create(json!({"name": name, "url": "https://home.example", "steps": ["go back"]})).await;
    }
    let visitor = signed_in(&app, "tasks").await;
    visitor.sees("Read the meter").await;
    visitor.enter("Search", "rent").await;
    let names = "[...document.querySelectorAll('.rows strong')].map((name) => name.innerText)";
    until("one task", async || visitor.read::<Vec<String>>(names).await == ["Pay the <b>rent</b>"]).await;
}

#[apply(test!)]
async fn a_wrong_key_and_a_wrong_task_are_explained() {
    let app = TestApp::builder().api_only().start().await;
    let visitor = Visitor::at(&app.url).await;
    visitor.enter("API key", "not-the-key").await;
    visitor.press("Enter").await;
    visitor.sees("not a key of this service").await;

    let visitor = signed_in(&app, "new").await;
    visitor.enter("Address", &app.url).await;
    visitor.enter("as JSON", r#"[{"clik": "Save"}]"#).await;
    visitor.click("Start task").await;
    visitor.sees("did you mean `click`").await;
}

#[apply(test!)]
async fn the_reference_shows_every_route_and_schema_from_the_service_alone() {
    let app = TestApp::builder().api_only().start().await;
    let spec = app.get("/openapi.json").await.ok();
    let visitor = Visitor::at(&format!("{}/docs", app.url)).await;
    for named in [&spec["paths"], &spec["components"]["schemas"]] {
        for name in named.as_object().unwrap().keys() {
            visitor.sees(name).await;
        }
    }
    let dead_links = "[...document.links].filter((link) => link.hash && !document.getElementById(link.hash.slice(1)))";
    assert_eq!(visitor.read::<Vec<String>>(&format!("{dead_links}.map((link) => link.hash)")).await, [""; 0]);
    let loaded: Vec<String> = visitor.read("performance.getEntriesByType('resource').map(({name}) => name)").await;
    assert!(loaded.iter().all(|address| address.starts_with(&app.url)), "{loaded:?}");
}
