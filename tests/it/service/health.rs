//! A worker or a database that is unwell heals or says so, and no task pays for it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;
use serde_json::json;
use tempfile::TempDir;

use super::{assert_ends, assert_refused, assert_succeeds, until_step};
use crate::support::shop::{Hold, Shop};
use crate::support::visitor::chrome;
use crate::support::{Site, TestApp, until};

#[apply(test!)]
async fn a_hung_chrome_is_replaced_and_its_tasks_go_on() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Stock).await);
    let begun = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &begun, "4").await;
    app.process.signal_chrome(Signal::SIGSTOP);
    shop.hold(Hold::Nothing);
    let queued = app.create(shop.task("bo", "allow")).await;
    assert_succeeds(&app.settle(&begun).await);
    assert_succeeds(&app.settle(&queued).await);
    assert_eq!([shop.orders("ada"), shop.orders("bo")], [1, 1]);
}

#[apply(test!)]
async fn tasks_wait_in_the_queue_while_chromes_program_is_away() {
    let (folder, shop) = (TempDir::new().unwrap(), Shop::open(Hold::Nothing).await);
    let (program, away) = (folder.path().join("chrome"), folder.path().join("away"));
    fs::write(&program, format!("#!/bin/sh\nexec '{}' \"$@\"\n", chrome().display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let settings =
        [("ERRAND_CHROME", program.to_str().unwrap()), ("ERRAND_MAX_RECOVERIES", "0"), ("ERRAND_RECYCLE_AFTER", "1")];
    let app = TestApp::builder().envs(settings).start().await;
    fs::rename(&program, &away).unwrap();
    assert_succeeds(&app.run(shop.task("ada", "allow")).await);

    let waiting = app.create(shop.task("bo", "allow")).await;
    until("the worker unready", async || app.get("/readyz").await.json()["code"] == "browser_unavailable").await;
    super::until_status(&app, &waiting, "queued").await;
    fs::rename(&away, &program).unwrap();
    assert_succeeds(&app.settle(&waiting).await);
    assert_eq!((app.get("/readyz").await.status, shop.orders("bo")), (200, 1));
}

#[apply(test!)]
async fn a_scratch_folder_that_was_removed_is_made_again() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    assert_succeeds(&app.run(shop.task("ada", "allow")).await);
    let folders =
        || fs::read_dir(&app.process.folder).unwrap().flatten().map(|entry| entry.path()).filter(|path| path.is_dir());
    until("the folder removed", async || folders().all(|folder| fs::remove_dir_all(folder).is_ok())).await;
    assert_succeeds(&app.run(shop.task("bo", "allow")).await);
    assert_eq!(shop.orders("bo"), 1);
}

#[apply(test!)]
async fn a_page_that_takes_too_much_memory_ends_only_its_own_task() {
    let app = TestApp::builder().env("ERRAND_PAGE_MEMORY_MIB", 200).start().await;
    let (site, shop) = (Site::start().await, Shop::open(Hold::Stock).await);
    let beside = app.create(shop.task("ada", "allow")).await;
    until_step(&app, &beside, "4").await;
    let greedy = app.run(json!({"url": site.run().url("service/greedy.html"), "steps": [{"click": "Grow"}, {"wait_for": {"text": "Never"}}]})).await;
    assert_ends(&greedy, "failed", "browser_failed");
    assert!(greedy["stop"]["message"].as_str().unwrap().contains("200 MiB of memory"), "{greedy:#}");
    shop.hold(Hold::Nothing);
    assert_succeeds(&app.settle(&beside).await);
}

#[apply(test!)]
async fn a_read_only_database_shows_in_readiness_metrics_and_the_log() {
    let app = TestApp::builder().api_only().start().await;
    let name = app.database.url.rsplit('/').next().unwrap().split('?').next().unwrap();
    for (setting, status) in [("on", 503), ("off", 200)] {
        let mut connection = app.database.connect().await;
        for sql in [
            "SET default_transaction_read_only = off".into(),
            format!("ALTER DATABASE {name} SET default_transaction_read_only = {setting}"),
            format!(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}' AND pid <> pg_backend_pid()"
            ),
        ] {
            sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
        }
        let gauge = format!("errand_database_read_only {}", u8::from(status == 503));
        until(&gauge, async || {
            app.get("/metrics").await.text().contains(&gauge) && app.get("/readyz").await.status == status
        })
        .await;
        if status == 503 {
            assert_refused(&app.get("/readyz").await, 503, "database_read_only");
        }
    }
    assert!(app.process.log().contains("The database is read-only"));
}

/// A full disk would need a file system of its own, so the probe's function is shadowed by one that raises its error.
#[apply(test!)]
async fn a_full_database_shows_in_readiness_metrics_and_the_log() {
    let app = TestApp::builder().api_only().start().await;
    let shadow = "CREATE FUNCTION array_fill(text, integer[]) RETURNS text[] LANGUAGE plpgsql
                  AS $$ BEGIN RAISE disk_full; END $$";
    app.database.execute(shadow).await;
    until("it unready", async || app.get("/readyz").await.json()["code"] == "database_full").await;
    assert!(
        app.get("/metrics").await.text().contains("errand_database_full 1")
            && app.process.log().contains("disk is full")
    );
    app.database.execute("DROP FUNCTION array_fill(text, integer[])").await;
    until("it ready", async || app.get("/readyz").await.status == 200).await;
}
