//! Long polls and streams.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::{assert_ends, assert_succeeds, idle_task};
use crate::support::TestApp;
use crate::support::client::{Reply, path};
use crate::support::shop::{Hold, Shop};

/// The entry of each event, which has to carry its `seq` as its id.
fn entries(stream: &str) -> Vec<Value> {
    let events = stream.split("\n\n").filter(|event| event.contains("data: "));
    let read = |event: &str| {
        let field = |name| event.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        let entry: Value = serde_json::from_str(field("data: ")).unwrap();
        assert_eq!(entry["seq"].to_string(), field("id: "));
        entry
    };
    events.map(read).collect()
}

#[apply(test!)]
async fn a_stream_gives_the_journal_through_a_pause_and_resumes_where_it_was_left() {
    let (app, shop) = (TestApp::start().await, Shop::open(Hold::Nothing).await);
    let task = app.create(shop.task("ada", "ask")).await;
    let stream = app.request(Method::GET, &path(&task, "/events")).send().await.unwrap();
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    assert_succeeds(&app.answer(&app.settle(&task).await, json!({"action": "approve"})).await);
    let journal = app.journal(&task).await;
    assert_eq!(entries(&stream.text().await.unwrap()), journal);
    assert_eq!(app.all(&path(&task, "/journal?limit=3")).await, journal);

    let after = |seq: usize| Reply::to(app.request(Method::GET, &path(&task, "/events")).header("last-event-id", seq));
    assert_eq!(entries(&after(4).await.text()), journal[4..]);
    assert_eq!(after(journal.len()).await.status, 204);
}

#[apply(test!)]
async fn many_waiting_clients_leave_a_pool_of_one_connection_free() {
    let app = TestApp::builder().api_only().env("ERRAND_DATABASE_CONNECTIONS", 1).start().await;
    let task = app.create(idle_task()).await;
    let (poll, events) = (path(&task, "?wait=60"), path(&task, "/events"));
    let polls = join_all((0..40).map(|_| app.get(&poll)));
    let rest = async {
        let streams = join_all((0..40).map(|_| app.request(Method::GET, &events).send())).await;
        app.post(&path(&task, "/cancel"), json!({})).await.ok();
        join_all(streams.into_iter().map(|stream| stream.unwrap().text())).await
    };
    let (polls, streams) = tokio::join!(polls, rest);
    polls.iter().for_each(|reply| assert_ends(&reply.ok(), "cancelled", "cancelled"));
    assert!(streams.into_iter().all(|stream| entries(&stream.unwrap())[0]["kind"] == "end"));
}

#[apply(test!)]
async fn a_wait_that_runs_out_gives_the_task_as_it_is() {
    let app = TestApp::builder().api_only().start().await;
    assert_eq!(app.post("/v1/tasks?wait=1", idle_task()).await.ok()["status"], "queued");
}

#[apply(test!)]
async fn a_stopping_service_ends_its_streams_cleanly() {
    let mut app = TestApp::builder().api_only().start().await;
    let task = app.create(idle_task()).await;
    let stream = app.request(Method::GET, &path(&task, "/events")).send().await.unwrap();
    assert!(app.process.stop().await.success());
    assert_eq!(stream.text().await.unwrap(), "");
}
