//! What is learnt from one task for the next.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{assert_succeeds, with};
use crate::support::models::{Asked, Belief, Jev};
use crate::support::site::Run;
use crate::support::{Site, TestApp};

/// One page, which can be changed between tasks.
struct Page {
    folder: TempDir,
    run: Run,
    _site: Site,
}

impl Page {
    async fn showing(buttons: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let site = Site::serving(folder.path()).await;
        let page = Self { folder, run: site.run(), _site: site };
        page.show(buttons);
        page
    }

    fn show(&self, buttons: &[&str]) {
        let button = |(at, name)| format!("<button onclick=\"report('{name}', {at})\">{name}</button>");
        let body: String = buttons.iter().enumerate().map(button).collect();
        std::fs::write(self.folder.path().join("page.html"), format!("<script src=report.js></script>{body}")).unwrap();
    }

    fn click(&self, words: &str) -> Value {
        json!({"url": self.run.url("page.html"), "steps": [{"click": words}]})
    }

    fn last_press(&self) -> Value {
        self.run.reports().pop().unwrap()
    }
}

async fn app_wanting_orders(stake: Option<&'static str>) -> (TestApp, Jev) {
    let mind = move |asked: &Asked| match asked.options.is_empty() {
        true => Belief::from(asked.is("fits") || stake.is_some_and(|stake| asked.is(stake))),
        false => asked.option_with("Orders"),
    };
    let jev = Jev::exact(mind).await;
    (TestApp::builder().envs(jev.settings()).start().await, jev)
}

async fn requests(app: &TestApp, spec: Value) -> u64 {
    let task = app.run(spec).await;
    assert_succeeds(&task);
    task["usage"]["jev_requests"].as_u64().unwrap()
}

#[apply(test!)]
async fn a_settled_target_is_free_until_the_page_changes_or_it_is_forgotten() {
    let ((app, _jev), page) = tokio::join!(app_wanting_orders(None), Page::showing(&["Help", "Orders"]));
    let spec = page.click("my past purchases");
    assert_eq!([requests(&app, spec.clone()).await, requests(&app, spec.clone()).await], [1, 0]);

    page.show(&["Orders", "Offers", "Help"]);
    assert_eq!((requests(&app, spec.clone()).await, page.last_press()), (0, json!(["Orders", 0])));
    page.show(&["Help", "All Orders"]);
    assert_eq!([requests(&app, spec.clone()).await, requests(&app, spec.clone()).await], [1, 0]);
    assert_eq!(page.last_press(), json!(["All Orders", 1]));

    assert_eq!(requests(&app, with(spec.clone(), json!({"options": {"memory": false}}))).await, 1);
    for mistaken in ["hosts=shop.example", "host=", "host=shop.example:80", "host=https://shop.example"] {
        assert_eq!(app.delete(&format!("/v1/memory?{mistaken}")).await.status, 400);
    }
    for other in ["shop.example", "[::1]", "no|such"] {
        app.delete(&format!("/v1/memory?host={other}")).await.ok();
    }
    assert_eq!(requests(&app, spec.clone()).await, 0);
    app.delete("/v1/memory?host=127.0.0.1").await.ok();
    assert_eq!(requests(&app, spec.clone()).await, 1);
    app.delete("/v1/memory").await.ok();
    assert_eq!(requests(&app, spec).await, 1);
}

#[apply(test!)]
async fn a_comparative_is_judged_every_time() {
    let ((app, _jev), page) = tokio::join!(app_wanting_orders(None), Page::showing(&["Help", "Orders"]));
    let spec = page.click("the latest purchases");
    assert_eq!([requests(&app, spec.clone()).await, requests(&app, spec).await], [1, 1]);
}

#[apply(test!)]
async fn a_remembered_gate_still_gates() {
    let ((app, _jev), page) =
        tokio::join!(app_wanting_orders(Some("irreversible")), Page::showing(&["Help", "Orders"]));
    for asked in [1, 0] {
        let task = app.run(page.click("my past purchases")).await;
        assert_eq!(task["pause"]["consequence"], "irreversible", "{task:#}");
        assert_eq!(app.answer(&task, json!({"action": "approve"})).await["usage"]["jev_requests"], asked);
    }
    assert_eq!(page.run.reports().len(), 2);
}

#[apply(test!)]
async fn a_persons_choice_is_kept_only_if_they_ask() {
    let (app, page) = tokio::join!(TestApp::start(), Page::showing(&["Open", "Open"]));
    for remember in [false, true] {
        let task = app.run(page.click("Open")).await;
        let second = &task["pause"]["candidates"][1]["id"];
        assert_succeeds(
            &app.answer(&task, json!({"action": "choose", "candidate": second, "remember": remember})).await,
        );
    }
    assert_succeeds(&app.run(page.click("Open")).await);
    assert_eq!(page.run.reports(), vec![json!(["Open", 1]); 3]);
}
