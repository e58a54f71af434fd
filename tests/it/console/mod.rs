//! The console and the API reference, used in a real browser.

mod pages;
mod pauses;
mod writing;

use serde_json::Value;

use crate::support::TestApp;
use crate::support::visitor::Visitor;

async fn signed_in(app: &TestApp, view: &str) -> Visitor {
    let visitor = Visitor::at(&format!("{}/#/{view}", app.url)).await;
    visitor.enter("API key", &app.key).await;
    visitor.press("Enter").await;
    visitor.sees("Sign out").await;
    visitor
}

async fn watching(app: &TestApp, task: &Value) -> Visitor {
    signed_in(app, &format!("tasks/{}", task["id"].as_str().unwrap())).await
}
