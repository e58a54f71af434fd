//! Files in parts: in Postgres and in a bucket, under quotas, and on a worker's disk.

use std::path::Path;
use std::process::{Command, Stdio};

use futures_util::stream;
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use super::{assert_refused, assert_succeeds};
use crate::support::client::{Client, Reply, path};
use crate::support::process::{ProcessTree, free_port};
use crate::support::{Site, TestApp, until};

/// No two parts of it are alike.
fn bytes(size: usize) -> Vec<u8> {
    (0..size.div_ceil(8)).flat_map(|number| format!("{number:07x} ").into_bytes()).take(size).collect()
}

fn size_of(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| size_of(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

#[apply(test!)]
async fn a_file_of_any_size_comes_back_whole_and_leaves_nothing_when_it_is_deleted() {
    let app = TestApp::builder().api_only().start().await;
    for size in [0, 2 << 20, (2 << 20) + 9] {
        let file = format!("/v1/files/{}", app.upload("a.bin", bytes(size)).await);
        assert!(app.get(&file).await.bytes == bytes(size), "{size}");
        app.delete(&file).await.ok();
    }
    let left = "SELECT (SELECT count(*) FROM blobs) + (SELECT count(*) FROM blob_parts) + bytes FROM storage_used";
    assert_eq!(app.database.count(left).await, 0);
}

#[apply(test!)]
async fn a_tenant_at_its_quota_is_refused_and_no_other_is() {
    let (app, site) = tokio::join!(TestApp::builder().env("ERRAND_MAX_STORAGE_MIB", 1).start(), Site::start());
    let first = app.upload("a.bin", bytes(1 << 20)).await;
    let unannounced = reqwest::Body::wrap_stream(stream::iter([std::io::Result::Ok(bytes(10))]));
    assert_refused(
        &Reply::to(app.request(Method::POST, "/v1/files?name=b").body(unannounced)).await,
        409,
        "storage_full",
    );
    let save =
        json!({"url": site.run().url("service/greedy.html"), "steps": [{"save": {"as": "markdown", "into": "page"}}]});
    let refused = app.run(save.clone()).await;
    assert!(refused["stop"]["message"].as_str().unwrap().contains("quota"), "{refused:#}");
    assert_succeeds(&app.tenant("other").await.run(save.clone()).await);

    app.delete(&format!("/v1/files/{first}")).await.ok();
    assert_succeeds(&app.run(save).await);
    until("the refused parts erased", async || app.database.count("SELECT count(*) FROM blobs").await == 2).await;
}

#[apply(test!)]
async fn downloads_that_no_step_asked_for_take_little_disk_and_leave_room_for_one_that_is() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let run = site.run();
    let task = app.run(json!({"url": run.url("service/flood.html"), "options": {"keep_open": true}})).await;
    until("the flood over", async || !run.reports().is_empty()).await;
    let contexts = || {
        let inside = |folder: std::path::PathBuf| {
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        inside(app.process.folder.path().into())
            .flat_map(inside)
            .flat_map(inside)
            .filter(|folder| !folder.ends_with("profile"))
    };
    until("the excess removed", async || {
        (1..=25 << 20).contains(&contexts().map(|folder| size_of(&folder)).sum::<u64>())
    })
    .await;
    let task = app
        .answer(&task, json!({"action": "run", "steps": [{"download": {"what": "Report", "into": "report"}}]}))
        .await;
    assert_eq!(app.records(&task).await["values"]["report"]["size"], 1_000_000, "{task:#}");
}

#[apply(test!)]
#[ignore = "it needs SeaweedFS's `weed` on PATH; .ci/run installs that and runs it"]
async fn a_bucket_takes_larger_files_sealed_and_gives_them_up_with_their_task() {
    let (folder, [s3, master, volume, filer]) = (TempDir::new().unwrap(), [(); 4].map(|()| free_port()));
    let identity = json!({"identities": [{"name": "errand", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin"]},
        {"name": "anonymous", "actions": ["Admin"]}]});
    std::fs::write(folder.path().join("s3.json"), identity.to_string()).unwrap();
    let mut weed = Command::new("weed");
    weed.args([
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-s3",
        "-s3.config=s3.json",
        "-master.volumeSizeLimitMB=100",
        "-volume.max=30",
    ]);
    for (name, port) in [("s3", s3), ("master", master), ("volume", volume), ("filer", filer)] {
        weed.args([format!("-{name}.port={port}"), format!("-{name}.port.grpc={}", free_port())]);
    }
    let _weed = ProcessTree(
        weed.current_dir(&folder).stderr(Stdio::null()).stdout(Stdio::null()).spawn().map(|child| child.id()).unwrap(),
    );
    let bucket = Client::new(&format!("http://127.0.0.1:{s3}"), "");
    let anonymous = |method: Method, rest: &str| {
        reqwest::Client::builder().no_proxy().build().unwrap().request(method, format!("{}/files{rest}", bucket.url))
    };
    until("the bucket", async || {
        anonymous(Method::PUT, "").send().await.is_ok_and(|reply| reply.status().is_success())
    })
    .await;
    let objects = async || {
        Reply::to(anonymous(Method::GET, "?list-type=2"))
            .await
            .text()
            .split("<Key>")
            .skip(1)
            .map(|rest| rest.split('<').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };

    let (mut before, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let earlier = before.upload("earlier.txt", b"earlier".to_vec()).await;
    before.process.stop().await;
    let settings = [
        ("ERRAND_S3_URL", "s3://files/errand"),
        ("AWS_ENDPOINT", &bucket.url),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "key"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
    ];
    let app = TestApp::builder().database(before.database.clone()).envs(settings).start().await;
    assert_eq!(app.get(&format!("/v1/files/{earlier}")).await.text(), "earlier");

    let large = format!("/v1/files/{}", app.upload("large.bin", bytes(26 << 20)).await);
    assert!(app.get(&large).await.bytes == bytes(26 << 20));
    assert_eq!((objects().await.len(), app.database.count("SELECT count(*) FROM blob_parts").await), (13, 1));
    let part = Reply::to(anonymous(Method::GET, &format!("/{}", objects().await[0]))).await;
    assert!(part.bytes.len() > 2 << 20 && !part.text().contains("0000001 "));
    app.delete(&large).await.ok();

    let task = app
        .run(json!({"url": site.run().url("service/greedy.html"), "steps": [{"save": {"as": "png", "into": "page"}}]}))
        .await;
    assert!(app.get(&path(&task, "/screenshot")).await.bytes.starts_with(&[0xff, 0xd8]));
    until("only the task's two objects", async || objects().await.len() == 2).await;
    app.delete(&path(&task, "")).await.ok();
    until("the objects erased", async || objects().await.is_empty()).await;
}
