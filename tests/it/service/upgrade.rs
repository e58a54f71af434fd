//! A database that a release made opens whole in every later one.
//!
//! Each file in `tests/fixtures` is kept as it is. A release that stores something new adds its own:
//! `scripts/test --test it make_this_versions_fixture -- --ignored`.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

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
    app.process.stop().await;
    // Comments and psql's own commands are not SQL that the test needs.
    let dump = app.database.dump();
    let statements: Vec<_> = dump.lines().filter(|line| !line.is_empty() && !line.starts_with(['-', '\\'])).collect();
    fs::write(format!("{FIXTURES}/{}.sql", env!("CARGO_PKG_VERSION")), statements.join("\n") + "\n").unwrap();
}

#[apply(test!)]
async fn every_releases_tasks_pauses_and_profiles_still_work() {
    let (shop, mut opened) = (shop().await, 0);
    let files = fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path());
    for fixture in files.filter(|file| file.extension().is_some_and(|extension| extension == "sql")) {
        let database = Postgres::shared().database().await;
        database.execute(&fs::read_to_string(fixture).unwrap()).await;
        database.execute("UPDATE tasks SET deadline = now() + interval '1 day' WHERE deadline IS NOT NULL").await;
        let app = TestApp::builder().database(database).start().await;
        let [paused, ended] = &app.all("/v1/tasks?limit=9").await[..] else { panic!("the fixture has two tasks") };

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
    }
    assert!(opened > 0);
}
