//! Writes the snapshots on which logic is tested without Chrome.

use std::fs;
use std::io::Write;
use std::time::Duration;

use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::ChromePage;
use super::scripts::call;
use crate::browser::{BrowserConfig, Browsers, navigate};
use crate::dom::tests::{FOLDER, presses};
use crate::page::{Page, Patience};

/// The address that every fixture claims, whichever port served it.
const ORIGIN: &str = "https://fixture.test";
/// Gives the pressed element of a scene a class by which to find it, and the page the title of a pressed option.
const MARK_PRESS: &str = r#"<script>{
  const pressed = document.querySelector("[data-press]"), control = pressed.closest("select") ?? pressed.control ?? pressed;
  document.title = pressed.localName == "option" ? pressed.label : "";
  for (const part of [control, ...(control.labels ?? [])]) part.setAttribute("class", "0 " + (part.getAttribute("class") ?? ""));
}</script>"#;

fn scenes(set: &str) -> Vec<Value> {
    let lines = fs::read_to_string(format!("{}/{set}.jsonl", presses::FOLDER)).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

async fn scene_page(Path((set, at)): Path<(String, usize)>) -> Html<String> {
    let scene = scenes(&set).swap_remove(at);
    let [language, body] = ["lang", "html"].map(|key| scene[key].as_str().unwrap());
    Html(format!("<!doctype html><html lang={language}><body>{body}{MARK_PRESS}"))
}

/// Takes the marks out of a reading, and gives the id of what was pressed.
fn take_mark(reading: &mut Value) -> Option<Value> {
    let marked = reading["tokens"].as_array_mut()?.iter_mut().filter_map(|token| {
        token["class"] = token.get("class")?.as_str()?.strip_prefix("0 ")?.into();
        Some((token.get("control").is_none(), token["id"].clone()))
    });
    marked.min_by_key(|(is_text, _)| *is_text).map(|(_, id)| id)
}

#[tokio::test]
#[ignore = "writes fixtures"]
async fn write_snapshots() {
    let page = async |Path(name): Path<String>| Html(fs::read(format!("{FOLDER}/{name}")).unwrap_or_default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let served = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(
            listener,
            axum::Router::new().route("/{name}", get(page)).route("/scenes/{set}/{at}", get(scene_page)),
        )
        .into_future(),
    );

    let folder = tempfile::tempdir().unwrap();
    let (chrome, scratch) = (std::env::var("ERRAND_CHROME").ok(), folder.path().into());
    let config = BrowserConfig {
        chrome,
        headed: false,
        no_sandbox: true,
        recycle_after: u32::MAX,
        page_memory_mib: u32::MAX,
        max_file_bytes: 0,
        ca_file: None,
        scratch,
    };
    let browsers = Browsers::start(config, "127.0.0.1".parse().unwrap()).await.unwrap();
    let task = crate::task::TaskSpec::parse(&json!({"url": ORIGIN, "goal": "look"})).unwrap();
    let chrome = ChromePage::new(browsers.context().await.unwrap(), &task.definition).await.unwrap();

    let read = async |path: &str| -> Value {
        navigate::navigate(&chrome.0, &format!("{served}/{path}").parse().unwrap()).await.unwrap();
        navigate::await_navigation(&chrome.0, Duration::from_secs(10)).await.unwrap();
        chrome.settle(&Default::default(), Patience::Full, None).await.unwrap();
        // A whole look first, which finds the handlers and the closed shadow roots.
        let document = chrome.snapshot().await.unwrap().frames[0].document.clone();
        call(&chrome.0, &document, "look", json!([])).await.unwrap()
    };
    let line = |json: Value| json.to_string().replace(&served, ORIGIN) + "\n";

    let wanted = std::env::var("PAGES").unwrap_or_default();
    for path in fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
        let file = path.file_name().unwrap().to_str().unwrap();
        let Some(name) = file.strip_suffix(".html").filter(|name| name.contains(&wanted)) else { continue };
        let json = json!({"document": name, "inner": {}, "reading": read(file).await});
        fs::write(path.with_extension("json"), line(json)).unwrap();
    }
    for set in ["tuning", "held-out", "hard"].into_iter().filter(|set| set.contains(&wanted)) {
        let file = fs::File::create(format!("{}/{set}.snapshots.gz", presses::FOLDER)).unwrap();
        let mut packed = GzEncoder::new(file, Compression::best());
        for (at, scene) in scenes(set).iter().enumerate() {
            let mut reading = read(&format!("scenes/{set}/{at}")).await;
            let pressed = take_mark(&mut reading).unwrap_or_else(|| panic!("{} is not drawn", scene["name"]));
            let stored = json!({"name": scene["name"], "label": scene["label"], "pressed": pressed,
                "option": reading["title"], "page": {"document": set, "inner": {}, "reading": reading}});
            packed.write_all(line(stored).as_bytes()).unwrap();
        }
        packed.finish().unwrap();
    }
    browsers.stop().await;
}
