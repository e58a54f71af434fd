//! Answering a task's questions.

use serde_json::json;

use super::{signed_in, watching};
use crate::support::{Site, TestApp, until};

#[apply(test!)]
async fn a_task_is_started_approved_and_read_in_the_console() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let visitor = signed_in(&app, "new").await;
    visitor.enter("Address", &run.url("pauses/payment-approved.html")).await;
    visitor.enter("Goal", "Click Book. Click Place your order.").await;
    visitor.click("Start task").await;
    visitor.sees("Approval needed").await;
    visitor.sees("£32.00").await;
    assert_eq!(run.reports(), [json!(["book", true])]);

    visitor.click("Approve").await;
    visitor.sees("Succeeded").await;
    assert_eq!(run.reports(), [json!(["book", true]), json!(["ordered", 32])]);
    until("an action's target outlined", async || visitor.read("!!document.querySelector('.shot .outline')").await)
        .await;
    visitor.click("Tasks").await;
    visitor.sees("Any status").await;
    visitor.sees("Succeeded").await;
}

#[apply(test!)]
async fn each_stage_of_a_login_is_answered_in_the_inbox() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let task =
        app.run(json!({"url": run.url("pauses/login-then-code.html"), "steps": [{"click": "Latest bill"}]})).await;
    let visitor = signed_in(&app, "inbox").await;
    visitor.enter("Email", "tap@mail.example").await;
    visitor.press("Tab").await;
    visitor.type_in("heron-weir").await;
    assert_eq!(visitor.read::<String>("document.activeElement.type").await, "password");
    visitor.press("Enter").await;
    visitor.enter("Code", "730194").await;
    visitor.click("Send and continue").await;
    visitor.sees("Nothing needs you").await;

    assert_eq!(app.settle(&task).await["status"], "succeeded");
    assert_eq!(
        json!(run.reports()),
        json!([["login", ["tap@mail.example", "heron-weir"]], ["code", "730194"], ["bill", true]])
    );
}

#[apply(test!)]
async fn a_person_takes_over_on_the_picture_and_page_text_stays_text() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let (_worker, run) = (app.worker().await, site.run());
    let steps = json!([{"read": {"what": "Fare", "into": "fare"}}]);
    let browser = json!({"viewport": {"width": 1000, "height": 600, "scale": 2}});
    let task = app.run(json!({"url": run.url("console/challenge.html"), "steps": steps, "browser": browser})).await;
    let visitor = watching(&app, &task).await;
    visitor.click("Take over").await;
    visitor.click_within("The task's browser", 0.65, 0.73).await;
    visitor.type_in("kx7q").await;
    visitor.click("Enter").await;
    until("the challenge passed", async || run.reports() == [json!(["passed", ["kx7q", false]])]).await;

    visitor.click("I solved it").await;
    visitor.sees("Records").await;
    visitor.sees("<img src=x onerror=alert(1)>").await;
    assert_eq!(visitor.read::<u32>("document.querySelectorAll('img[src=x]').length").await, 0);
}
