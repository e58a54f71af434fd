use serde_json::json;

use crate::support::TestApp;

#[tokio::test]
async fn a_task_is_queued_until_a_worker_takes_it() {
    let site = crate::support::Site::start().await;
    let app = TestApp::builder().api_only().start().await;
    let task =
        app.create(json!({"url": site.run().url("none.html"), "steps": [{"verify": {"text": "not found"}}]})).await;
    assert_eq!(task["status"], "queued");
    let _worker = app.worker().await;
    assert!(app.settle(&task).await["ended_at"].is_string());
}
