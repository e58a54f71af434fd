//! Running the service: the private cluster, keys, retention, metrics and `errand doctor`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tempfile::TempDir;

use super::{assert_succeeds, idle_task};
use crate::support::client::{Client, path};
use crate::support::process::{Process, Settings, command};
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

/// Whether it succeeded, and all that it printed.
async fn outcome(command: &mut tokio::process::Command) -> (bool, String) {
    let output = command.output().await.unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[apply(test!)]
async fn the_private_cluster_survives_a_kill_serves_other_commands_and_stops_with_the_service() {
    let home = TempDir::with_prefix_in("errand-data-", "/tmp").unwrap();
    let folder = home.path();
    let settings = [("ERRAND_DATA_DIR", folder.to_str().unwrap()), ("ERRAND_ROLES", "api")];
    let settings: Settings = settings.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    let errand = || tokio::process::Command::from(command(&settings));
    let mut first = Process::start(&settings).await;
    let key = std::fs::read_to_string(folder.join("api-key")).unwrap();
    let task = Client::new(&first.url, key.trim()).create(idle_task()).await;
    let second_service = outcome(errand().arg("serve")).await;
    let made_key = outcome(errand().args(["key", "create"])).await;
    first.kill();

    let mut second = Process::start(&settings).await;
    let found = Client::new(&second.url, key.trim()).get(&path(&task, "")).await;
    assert!(second.stop().await.success());
    assert!(!folder.join("postgres/postmaster.pid").exists());
    assert_eq!(found.ok(), task);
    assert!(!second_service.0 && second_service.1.contains("another errand is using"), "{second_service:?}");
    assert!(made_key.0, "{made_key:?}");
    for name in ["api-key", "secret-key"] {
        assert_eq!(std::fs::metadata(folder.join(name)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(!first.log().contains(key.trim()));
}

#[apply(test!)]
async fn a_wrong_secret_key_is_refused_and_a_new_one_can_be_rotated_in() {
    let mut app = TestApp::builder().api_only().start().await;
    let file = app.upload("kept.txt", b"kept".to_vec()).await;
    app.put("/v1/secrets/pin", json!({"value": "4821", "hosts": ["shop.example"]})).await.ok();
    let (old, new) = ("5e".repeat(32), "7a".repeat(32));
    let (started, said) = outcome(app.command().arg("serve").env("ERRAND_SECRET_KEY", &new)).await;
    assert!(!started && said.contains("ERRAND_SECRET_KEY is not the key"), "{said}");
    let (started, said) = outcome(app.command().arg("serve").env("ERRAND_SECRET_KEY", "")).await;
    assert!(!started && said.contains("ERRAND_SECRET_KEY is required"), "{said}");

    let both = [("ERRAND_SECRET_KEY", &new), ("ERRAND_OLD_SECRET_KEYS", &old)];
    let (resealed, said) = outcome(app.command().args(["key", "reseal"]).envs(both)).await;
    assert!(!resealed && said.contains("still encrypts with an older key"), "{said}");
    app.process.stop().await;
    assert!(outcome(app.command().args(["key", "reseal"]).envs(both)).await.0);
    let rotated = app.beside(&[("ERRAND_SECRET_KEY", &new)]).await;
    assert_eq!(Client::new(&rotated.url, &app.key).get(&format!("/v1/files/{file}")).await.text(), "kept");
    assert_eq!(
        Client::new(&rotated.url, &app.key).get("/v1/secrets").await.ok()["items"][0]["hosts"][0],
        "shop.example"
    );
}

#[apply(test!)]
async fn retention_erases_only_tasks_that_ended_long_ago() {
    let app = TestApp::builder().api_only().env("ERRAND_RETENTION_DAYS", 30).start().await;
    let (old, recent, waiting) =
        (app.create(idle_task()).await, app.create(idle_task()).await, app.create(idle_task()).await);
    for (task, days) in [(&recent, 29), (&old, 31)] {
        app.post(&path(task, "/cancel"), json!({})).await.ok();
        let id = task["id"].as_str().unwrap();
        app.database
            .execute(&format!("UPDATE tasks SET ended_at = now() - interval '{days} days' WHERE id = '{id}'"))
            .await;
    }
    until("the old task erased", async || app.get(&path(&old, "")).await.status == 404).await;
    assert_eq!([app.get(&path(&recent, "")).await.status, app.get(&path(&waiting, "")).await.status], [200, 200]);
}

#[apply(test!)]
async fn metrics_and_logs_follow_a_task_from_the_queue_to_its_end() {
    let (app, shop) = (TestApp::builder().api_only().start().await, Shop::open(Hold::Nothing).await);
    let has =
        async |client: &Client, line: &str| client.get("/metrics").await.text().lines().any(|found| found == line);
    let task = app.create(shop.task("ada", "ask")).await;
    assert!(has(&app, "errand_queue_depth 1").await && has(&app, "errand_fleet_workers 0").await);

    let worker = app.worker().await;
    let probe = Client::new(&worker.url, &app.key);
    assert_eq!([probe.get("/readyz").await.status, probe.get("/v1/tasks").await.status], [200, 404]);
    let task = app.settle(&task).await;
    assert!(has(&app, "errand_tasks{status=\"needs_human\"} 1").await && has(&app, "errand_fleet_slots 4").await);
    assert_succeeds(&app.answer(&task, json!({"action": "approve"})).await);
    until("the run counted", async || has(&probe, "errand_runs_total{outcome=\"completed\"} 1").await).await;
    assert!(has(&probe, "errand_pauses_total{kind=\"approval\"} 1").await);

    let ended = &worker.logged("task ended")[0];
    assert_eq!((&ended["task_id"], &ended["reason"]), (&task["id"], &json!("completed")));
    let decided = &worker.logged("decided")[0];
    assert_eq!((&decided["span"]["task_id"], &decided["operation"]), (&task["id"], &json!("click")));
    assert!(decided["target"].as_str().unwrap().contains("Add to basket") && decided["elapsed_ms"].is_u64());
}

#[apply(test!)]
async fn the_doctor_says_what_is_missing() {
    let app = TestApp::builder().api_only().start().await;
    let doctor = || {
        let mut command = app.command();
        command.args(["doctor", "--roles", "api,worker"]);
        command
    };
    let (healthy, said) = outcome(&mut doctor()).await;
    assert!(healthy && said.contains("Chrome/") && said.contains("local judge"), "{said}");

    let empty = TempDir::new().unwrap();
    let mut lacking = doctor();
    lacking.env("ERRAND_CHROME", empty.path().join("chrome")).env("DATABASE_URL", "");
    lacking.env("ERRAND_DATA_DIR", empty.path()).env("ERRAND_POSTGRES_BIN", empty.path());
    let (healthy, said) = outcome(&mut lacking).await;
    assert!(!healthy && said.contains("FAILED  Postgres") && said.contains("FAILED  Chrome"), "{said}");
}

#[apply(test!)]
async fn every_setting_is_in_the_manual() {
    let (_, help) = outcome(tokio::process::Command::from(command(&Settings::new())).args(["serve", "--help"])).await;
    let manual = concat!(include_str!("../../../docs/configuration.md"), include_str!("../../../docs/models.md"));
    let names: Vec<&str> = help.split("[env: ").skip(1).filter_map(|rest| rest.split(['=', ']']).next()).collect();
    assert!(names.contains(&"DATABASE_URL"));
    let missing: Vec<_> = names.iter().filter(|name| !manual.contains(&format!("`{name}`"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
