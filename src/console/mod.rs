//! The pages for people: the console and the API reference. They are static, and call the API like any client.

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::{MethodRouter, get};
use serde_json::Value;

/// Nothing inline, nothing from elsewhere, and no string may become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

macro_rules! files {
    ($folder:literal: $($name:literal),*) => { [$(($name, include_str!(concat!($folder, $name)))),*] };
}

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let assets = files!("assets/":
        "api.js", "app.js", "diff.js", "docs.js", "format.js", "forms.js", "hooks.js", "icon.svg", "inbox.js",
        "parts.js", "pause.js", "profiles.js", "route.js", "schedules.js", "secrets.js", "steps.js",
        "batches/approvals.js", "batches/batch.js", "batches/list.js", "batches/new.js", "batches/progress.js",
        "browser/geometry.js", "browser/inspection.js", "browser/panel.js", "browser/picture.js", "browser/remote.js",
        "browser/step-box.js", "editor/draft.js", "editor/editor.js", "editor/open.js", "editor/parameters.js",
        "editor/step.js", "styles/base.css", "styles/docs.css", "styles/editor.css", "styles/parts.css",
        "styles/task.css", "styles/views.css", "tasks/ending.js", "tasks/failure.js", "tasks/list.js",
        "tasks/mend.js", "tasks/new.js", "tasks/records.js", "tasks/repair.js", "tasks/task.js", "tasks/timeline.js",
        "vendor/preact.js", "workflows/chart.js", "workflows/choice.js", "workflows/list.js",
        "workflows/parameters.js", "workflows/workflow.js"
    );
    let mut router = Router::new()
        .route("/", serve("html", include_str!("assets/index.html")))
        .route("/docs", serve("html", include_str!("assets/docs.html")));
    for (name, text) in assets {
        router = router.route(&format!("/console/{name}"), serve(name, text));
    }
    for (name, text) in files!("../../examples/": "order.json", "prices.yaml", "account.yaml") {
        let task: Value = serde_saphyr::from_str(text).expect("the examples are valid");
        router = router.route(&format!("/console/examples/{name}"), serve("json", task.to_string()));
    }
    router
}

fn serve<S: Clone + Send + Sync + 'static>(name: &str, text: impl Into<axum::body::Bytes>) -> MethodRouter<S> {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/json",
    };
    let headers = [
        (CONTENT_TYPE, kind),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-cache"),
    ];
    get((headers, text.into()))
}
