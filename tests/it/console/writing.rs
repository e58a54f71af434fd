//! Writing a task on the picture of its page, and mending one.

#[expect(dead_code, reason = "only its shop is used")]
#[path = "../../../src/demo/mod.rs"]
mod demo;

use serde_json::{Value, json};

use super::{signed_in, watching};
use crate::support::visitor::Visitor;
use crate::support::{Site, TestApp, until};

/// Waits until every input has been given to the page.
async fn at_rest(visitor: &Visitor) {
    let is_ready = "!!document.querySelector('.driving .chrome:not(.busy) ~ .picture')";
    until("the picture take input", async || visitor.read(is_ready).await).await;
}

/// Clicks the picture where `place` says, given the task's `/screen`.
async fn click_picture(app: &TestApp, visitor: &Visitor, place: impl Fn(&Value) -> [f64; 2]) {
    at_rest(visitor).await;
    let screen = app.get(&format!("/v1{}/screen", visitor.read::<String>("location.hash.slice(1)").await)).await.ok();
    let ([x, y], size) = (place(&screen), |side: &str| screen["viewport"][side].as_f64().unwrap());
    visitor.click_within("The task's browser", x / size("width"), y / size("height")).await;
}

async fn click_control(app: &TestApp, visitor: &Visitor, name: &str) {
    let middle = |screen: &Value| {
        let is_it = |control: &&Value| control["name"].as_str().unwrap().starts_with(name);
        let control = screen["controls"].as_array().unwrap().iter().find(is_it).expect(name);
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| control["box"][key].as_f64().unwrap());
        [x + width / 2.0, y + height / 2.0]
    };
    click_picture(app, visitor, middle).await;
}

async fn recording(app: &TestApp, url: &str) -> Visitor {
    let visitor = signed_in(app, "new").await;
    visitor.enter("Address", url).await;
    visitor.click("Record steps").await;
    visitor
}

async fn save_as(app: &TestApp, visitor: &Visitor, name: &str) -> Value {
    visitor.enter("Workflow name", name).await;
    visitor.press("Enter").await;
    visitor.sees("Start run").await;
    app.get(&format!("/v1/workflows/{name}")).await.ok()
}

async fn drop_sheet(visitor: &Visitor, csv: &str) {
    visitor.sees("Drop a CSV").await;
    let script = r#"(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "items.csv"));
        return document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"#;
    visitor.read::<bool>(&format!("({script})({})", json!(csv))).await;
}

#[apply(test!)]
async fn an_order_is_recorded_saved_run_as_a_batch_and_mended() {
    let (app, shop) = tokio::join!(TestApp::start(), demo::Shop::open(([127, 0, 0, 1], 0).into()));
    let shop = shop.unwrap();
    let visitor = recording(&app, &format!("http://{}", shop.address)).await;
    click_control(&app, &visitor, "Search").await;
    visitor.type_in("rye flour").await;
    visitor.press("Enter").await;
    for name in ["Add", "Basket", "Full name"] {
        click_control(&app, &visitor, name).await;
    }
    visitor.type_in("Ada").await;
    visitor.press("Tab").await;
    visitor.type_in("1 Mill Lane").await;
    click_control(&app, &visitor, "Delivery slot").await;
    visitor.click("Evening").await;
    click_control(&app, &visitor, "Place your order").await;
    at_rest(&visitor).await;
    visitor.enter("plain words", "read the Order number").await;
    visitor.press("Enter").await;
    visitor.sees("Read Order number into order_number").await;
    assert_eq!(shop.orders(), ["Rye flour for £2.30"]);

    visitor.click("Make “rye flour” a parameter").await;
    until("its name selected", async || visitor.read("document.activeElement.value === 'search'").await).await;
    visitor.type_in("item").await;
    visitor.press("Enter").await;
    let saved = save_as(&app, &visitor, "order").await;
    let enter = |field: &str, text: &str| json!({"enter": [{"field": field, "text": text, "suggestion": false}]});
    let steps = json!([
        enter("Search", "${item}"), {"press": "Enter"}, {"click": "Add"}, {"click": "Basket"},
        enter("Full name", "Ada"), enter("Address", "1 Mill Lane"),
        {"choose": {"what": "Delivery slot", "option": "Evening"}}, {"click": "Place your order"},
        {"read": {"what": "Order number", "into": "order_number", "as": "text"}},
    ]);
    assert_eq!((&saved["steps"], &saved["parameters"]), (&steps, &json!({"item": {"type": "text"}})));

    visitor.click("Run a batch").await;
    visitor.sees("Required").await;
    drop_sheet(&visitor, "Item\ncoffee\ntea\napple juice\n").await;
    visitor.click("Start batch").await;
    for shown in ["3 approvals needed", "Filter coffee £5.40", "Breakfast tea £2.80", "Pressed apple juice £2.60"] {
        visitor.sees(shown).await;
    }
    assert_eq!(shop.orders().len(), 1);
    visitor.click("Select all").await;
    visitor.click("Approve 3").await;
    visitor.sees("3 succeeded").await;
    visitor.sees("L-1004").await;
    let mut ordered = shop.orders().split_off(1);
    ordered.sort();
    assert_eq!(ordered, ["Breakfast tea for £2.80", "Filter coffee for £5.40", "Pressed apple juice for £2.60"]);

    let mut broken = json!({"url": saved["url"], "parameters": saved["parameters"], "steps": steps});
    broken["steps"][3] = json!({"click": "Wheelbarrow", "timeout": 1});
    app.put("/v1/workflows/order", broken).await.ok();
    visitor.click("Workflows").await;
    visitor.sees("Record a workflow").await;
    visitor.click("order").await;
    visitor.sees("Click Wheelbarrow").await;
    visitor.enter("item", "barista").await;
    visitor.click("Start run").await;
    visitor.sees("Nothing on the page fits Wheelbarrow").await;
    click_control(&app, &visitor, "Basket").await;
    visitor.click("Go on with these in its place").await;
    visitor.click("Approve").await;
    visitor.sees("This run was repaired").await;
    let changes = "[...document.querySelectorAll('.diff :is(.removed, .added)')].map((line) => line.textContent)";
    assert_eq!(
        visitor.read::<Vec<String>>(changes).await,
        ["Removed: Click Wheelbarrow (timeout 1)", "Added: Click Basket"]
    );
    visitor.click("Save as version 3").await;
    visitor.sees("Saved as order, version 3").await;
    assert_eq!(app.get("/v1/workflows/order").await.ok()["steps"], steps);
    assert_eq!(shop.orders()[4..], ["Barista oat milk for £2.10"]);
}

#[apply(test!)]
async fn a_draft_keeps_no_password_and_runs_as_it_was_edited() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let visitor = recording(&app, &run.url("console/stock.html")).await;
    click_control(&app, &visitor, "Password").await;
    visitor.type_in("heron-weir").await;
    click_control(&app, &visitor, "Save note").await;
    click_control(&app, &visitor, "Note").await;
    visitor.type_in("low").await;
    at_rest(&visitor).await;
    assert_eq!(run.reports(), [json!(["saved", ["", "heron-weir"]])]);

    visitor.click("Point to read").await;
    click_picture(&app, &visitor, |_| [30.0, 115.0]).await;
    visitor.sees("Toaster").await;
    visitor.click("Extract all rows").await;
    visitor.sees("3 rows").await;
    at_rest(&visitor).await;

    visitor.click("Move step 3 up").await;
    visitor.click("Edit step 2").await;
    visitor.press("Tab").await;
    visitor.press("End").await;
    visitor.type_in("er").await;
    visitor.press("Enter").await;
    visitor.click("Run from step 2").await;
    until("the note saved", async || run.reports().len() == 2).await;
    assert_eq!(run.reports()[1], json!(["saved", ["lower", "heron-weir"]]));
    at_rest(&visitor).await;
    assert!(!visitor.read::<String>("JSON.stringify(sessionStorage)").await.contains("heron"));

    visitor.click("Delete step 3").await;
    let saved = save_as(&app, &visitor, "stock").await;
    assert_eq!(saved["parameters"], json!({"password": {"type": "secret"}}));
    let [password, note, extract] = &saved["steps"].as_array().unwrap()[..] else { panic!("{saved:#}") };
    assert_eq!(json!([password["enter"][0]["text"], note["enter"][0]["text"]]), json!(["${password}", "lower"]));
    assert_eq!(extract["extract"]["into"], "stock");
}

#[apply(test!)]
async fn a_failure_shows_the_pages_faults_and_its_steps_are_edited_and_run_again() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let task = app.run(json!({"url": run.url("console/broken.html"), "steps": [{"click": "Save draft"}]})).await;
    let visitor = watching(&app, &task).await;
    for shown in ["rejected", "Errors in the page", "showToast is not defined", "Failed requests"] {
        visitor.sees(shown).await;
    }
    visitor.click("Edit and run again").await;
    visitor.click("Edit step 1").await;
    visitor.read::<bool>("!document.activeElement.select()").await;
    visitor.type_in("Keep a copy").await;
    visitor.press("Enter").await;
    visitor.click("Run all in a new browser").await;
    until("the copy kept", async || run.reports() == [json!(["kept", true])]).await;
}
