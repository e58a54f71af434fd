//! What tasks leave behind: records, downloads and profiles.

use serde_json::{Value, json};

use super::{assert_refused, assert_succeeds, kinds, with};
use crate::support::client::path;
use crate::support::shop::{Hold, Shop};
use crate::support::{Site, TestApp};

#[apply(test!)]
async fn what_is_served_of_a_real_task_fits_the_openapi_document() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let document = app.get("/openapi.json").await.ok();
    let check = async |task: &Value| {
        let of_task =
            ["", "/spec", "/records", "/journal", "/screen", "/webhooks"].map(|rest| format!("/v1/tasks/{{id}}{rest}"));
        for route in of_task.iter().map(String::as_str).chain(["/v1/tasks", "/v1/pauses"]) {
            let mut schema =
                document["paths"][route]["get"]["responses"]["200"]["content"]["application/json"]["schema"].clone();
            schema["components"] = document["components"].clone();
            let served = app.get(&route.replace("{id}", task["id"].as_str().unwrap())).await.ok();
            jsonschema::validate(&schema, &served).unwrap_or_else(|fault| panic!("{route}: {fault}"));
        }
    };
    let paused = app.run(with(shop.task("ada", "ask"), json!({"webhook_url": shop.url("ada", "hook")}))).await;
    check(&paused).await;
    let ended = app.answer(&paused, json!({"action": "approve"})).await;
    assert_succeeds(&ended);
    check(&ended).await;
}

#[apply(test!)]
async fn a_pages_nul_bytes_lone_surrogates_and_long_text_fail_no_write() {
    let (app, site) = (TestApp::start().await, Site::start().await);
    let steps = json!([{"read": {"what": "Motto", "into": "motto"}}, {"click": {"role": "button"}}]);
    let task = app.run(json!({"url": site.run().url("service/odd-text.html"), "steps": steps})).await;
    assert_eq!(task["pause"]["kind"], "approval", "{}", task["stop"]);
    app.get(&path(&task, "/screen")).await.ok();
    let task = app.answer(&task, json!({"action": "approve"})).await;
    assert_succeeds(&task);
    let motto = app.records(&task).await["values"]["motto"].as_str().unwrap().to_owned();
    assert!(motto.starts_with('a') && motto.ends_with('c'), "{motto}");
    assert!(task.to_string().len() < 100_000, "a page decides how large its task is");
    assert_eq!(kinds(&app, &task).await.last().unwrap(), "end");
}

#[apply(test!)]
async fn a_list_is_exported_as_csv_that_holds_no_formula() {
    let (app, site) = (TestApp::start().await, Site::start().await);
    let extract = json!({"what": "the stock", "fields": {"Item": "text", "Change": "number"}, "into": "stock"});
    let task = app.run(json!({"url": site.run().url("service/odd-text.html"), "steps": [{"extract": extract}]})).await;
    assert_succeeds(&task);
    let table = app.get(&path(&task, "/records?format=csv&name=stock")).await;
    assert_eq!(table.headers["content-type"], "text/csv; charset=utf-8");
    assert_eq!(table.text(), "Item,Change\r\n\"'=HYPERLINK(\"\"x\"\")\",-3\r\n\"Bolts, small\",12\r\n");
    assert_eq!(app.get(&path(&task, "/records?format=csv")).await.bytes, table.bytes);
    assert_refused(&app.get(&path(&task, "/records?format=csv&name=other")).await, 404, "not_found");
}

#[apply(test!)]
async fn erasing_a_task_erases_all_that_it_stored() {
    let (app, site) = (TestApp::start().await, Site::start().await);
    let (run, steps) = (site.run(), json!([{"download": {"what": "Download list", "into": "list"}}]));
    let spec = json!({"url": run.url("files/download-from-blob.html"), "steps": steps, "webhook_url": run.url("")});
    let task = app.run(spec).await;
    let file = format!("/v1/files/{}", app.records(&task).await["values"]["list"]["id"].as_str().unwrap());
    assert_eq!(app.get(&file).await.text(), "Tent\nStove\n\n");
    app.get(&path(&task, "/screenshot")).await.ok();

    app.delete(&path(&task, "")).await.ok();
    assert_refused(&app.get(&file).await, 404, "not_found");
    assert!(!app.database.dump().contains(task["id"].as_str().unwrap()));
}

#[apply(test!)]
async fn two_tasks_on_one_profile_both_keep_their_logins() {
    let (app, site) = (TestApp::start().await, Site::start().await);
    let run = site.run();
    let state = json!({
        "cookies": [{"name": "member", "value": "ada-4471", "domain": "127.0.0.1", "path": "/"}],
        "origins": [{"origin": site.url, "localStorage": [{"name": "theme", "value": "dark"}]}]
    });
    let shown = app.put("/v1/profiles/club", state).await.ok();
    assert!(shown["domains"] == json!(["127.0.0.1"]) && !shown.to_string().contains("ada-4471"));
    let task = |profile, steps| json!({"url": run.url("service/member.html"), "profile": profile, "steps": steps});

    // The first is held by a pause while the second comes and goes.
    let first = app.run(task("club", json!([{"stop_before": "Chess"}]))).await;
    assert_succeeds(&app.run(task("club", json!([{"click": "Rowing"}]))).await);
    assert_succeeds(&app.answer(&first, json!({"action": "approve"})).await);
    for profile in ["club", "new"] {
        assert_succeeds(&app.run(task(profile, json!([{"click": "Who am I"}]))).await);
    }
    let both = json!([["chess=yes", "member=ada-4471", "rowing=yes"], ["chess", "rowing", "theme"]]);
    assert_eq!(run.reports(), [json!(["seen", both]), json!(["seen", [[""], []]])]);
    assert!(!app.database.dump().contains("ada-4471"));

    app.delete("/v1/profiles/club").await.ok();
    assert_eq!(app.all("/v1/profiles?limit=1").await.len(), 1);
}
