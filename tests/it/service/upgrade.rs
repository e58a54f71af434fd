//! A database that a release made opens whole in every later one.
//!
//! Each file in `tests/fixtures` is kept as it is. A release that stores something new adds its own:
//! `scripts/test --test it make_this_versions_fixture -- --ignored`.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::{assert_succeeds, with};
use crate::support::postgres::Postgres;
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
/// A checkpoint holds its page's address. This port is below those that the system hands out.
const SHOP_PORT: u16 = 18_473;

async fn shop() -> Shop {
    until("the shop's port free", async || TcpListener::bind(("127.0.0.1", SHOP_PORT)).is_ok()).await;
    Shop::on_port(SHOP_PORT, Hold::Nothing).await
}

#[apply(test!)]
#[ignore = "writes a fixture"]
async fn make_this_versions_fixture() {
    let (mut app, shop) = (TestApp::start().await, shop().await);
    assert_succeeds(&app.run(with(shop.task("ada", "allow"), json!({"profile": "ada"}))).await);
    let paused = app.run(with(shop.task("bo", "ask"), json!({"secrets": {"pin": "4821"}}))).await;
    assert_eq!(paused["status"], "needs_human");

    app.put("/v1/workflows/order", shop.workflow("allow")).await.ok();
    let schedule = json!({"workflow": "order", "cron": "0 3 1 1 *", "timezone": "UTC", "inputs": {"customer": "cy"}});
    app.put("/v1/schedules/yearly", schedule).await.ok();
    app.put("/v1/secrets/door", json!({"value": "Side door", "hosts": ["127.0.0.1"]})).await.ok();
    let mut open = with(shop.task("di", "allow"), json!({"options": {"keep_open": true}}));
    open["steps"].as_array_mut().unwrap().truncate(2);
    open["secrets"] = json!({"note": {"stored": "door"}});
    assert_eq!(app.run(open).await["pause"]["reason"], "open");
    // The first row is left in the middle of its steps, and the second has not begun.
    shop.hold(Hold::Stock);
    let rows = json!({"workflow": "order", "rows": [{"customer": "ed"}, {"customer": "flo"}], "concurrency": 1});
    app.post("/v1/batches", rows).await.ok();
    until("the first row at its wait", async || {
        app.all("/v1/tasks?status=running").await.iter().any(|task| task["step"]["path"] == "4")
    })
    .await;
    app.process.stop().await;
    // Comments and psql's own commands are not SQL that the test needs.
    let dump = app.database.dump();
    let statements: Vec<_> = dump.lines().filter(|line| !line.is_empty() && !line.starts_with(['-', '\\'])).collect();
    fs::write(format!("{FIXTURES}/{}.sql", env!("CARGO_PKG_VERSION")), statements.join("\n") + "\n").unwrap();
}

#[apply(test!)]
async fn what_every_release_stored_still_works() {
    let (shop, mut opened, mut with_jobs) = (shop().await, 0, 0);
    let files = fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path());
    for fixture in files.filter(|file| file.extension().is_some_and(|extension| extension == "sql")) {
        let (database, sql) = (Postgres::shared().database().await, fs::read_to_string(fixture).unwrap());
        let has_jobs = sql.contains("CREATE TABLE public.batches");
        database.execute(&sql).await;
        database.execute("UPDATE tasks SET deadline = now() + interval '1 day' WHERE deadline IS NOT NULL").await;
        if has_jobs {
            database.execute("UPDATE schedules SET next_at = now() - interval '1 minute'").await;
        }
        let app = TestApp::builder().database(database).start().await;
        let tasks = app.all("/v1/tasks?limit=9").await;
        let task_of = |name: &str| tasks.iter().find(|task| task["url"] == shop.url(name, "")).unwrap();
        let (ended, paused) = (task_of("ada"), task_of("bo"));

        assert_succeeds(ended);
        assert_eq!(app.records(ended).await["values"], json!({"total": 24}));
        assert_eq!(app.journal(ended).await.last().unwrap()["kind"], "end");
        assert_eq!(app.records(paused).await["values"], json!({"total": 24}));
        assert_succeeds(&app.answer(paused, json!({"action": "approve"})).await);
        assert_eq!(app.records(paused).await["values"], json!({"total": 24}));
        opened += 1;
        assert_eq!(shop.orders("bo"), opened);
        let kept =
            json!({"url": shop.url("ada", "basket"), "profile": "ada", "steps": [{"verify": {"text": "Total"}}]});
        assert_succeeds(&app.run(kept).await);
        if has_jobs {
            with_jobs += 1;
            finish_jobs(&app, &shop, task_of("di")).await;
            assert_eq!(["cy", "di", "ed", "flo"].map(|name| shop.orders(name)), [with_jobs; 4]);
        }
    }
    assert!(opened > with_jobs && with_jobs > 0);
}

/// Sees the open task, the batch and the schedule's task to their ends.
async fn finish_jobs(app: &TestApp, shop: &Shop, open: &Value) {
    let mut rest = shop.task("di", "allow")["steps"].as_array().unwrap()[2..].to_vec();
    rest[0] = json!({"enter": {"Delivery note": "${note}"}});
    let open = app.answer(open, json!({"action": "run", "steps": rest})).await;
    assert_succeeds(&app.answer(&open, json!({"action": "finish"})).await);
    until("the batch's end", async || app.all("/v1/batches?limit=9").await[0]["counts"]["succeeded"] == 2).await;
    until("the schedule's task", async || {
        app.all("/v1/tasks?schedule=yearly").await.iter().any(|task| task["status"] == "succeeded")
    })
    .await;
}
