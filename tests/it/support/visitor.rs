//! A person at a browser of their own, for testing the console. It shares no code with the service's browser.

use std::path::PathBuf;

use chromiumoxide::layout::Point;
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::json;
use tempfile::TempDir;
use tokio_util::task::AbortOnDropHandle;

use super::process::ProcessTree;
use super::{TIMEOUT, until};

/// Keeps whatever would show in red in the developer tools.
const WATCH: &str = r#"window.faults = [];
    addEventListener("error", (event) => faults.push(event.message));
    addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
    addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));"#;

/// Scrolls to the visible control with that label, and gives a place within it.
const AIM: &str = r#"(name, across, down) => {
    const label = (one) => one.ariaLabel || one.alt || (one.labels?.[0] ?? one).innerText;
    const all = [...document.querySelectorAll("a, button, input, textarea, summary, img")];
    const found = all.find((one) => one.offsetParent && one.naturalWidth !== 0 && label(one).trim().includes(name));
    found?.scrollIntoView({block: "center"});
    const box = found?.getBoundingClientRect();
    return box ? [box.x + box.width * across, box.y + box.height * down] : [];
}"#;

pub fn chrome() -> PathBuf {
    let named = std::env::var("ERRAND_CHROME").into_iter();
    let usual = ["chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome"].map(String::from);
    let on_macos = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome".to_owned();
    named.chain(usual).chain([on_macos]).find_map(|name| which::which(name).ok()).expect("Chrome is installed")
}

pub struct Visitor {
    page: Page,
    _family: ProcessTree,
    _browser: Browser,
    _events: AbortOnDropHandle<usize>,
    _profile: TempDir,
}

impl Visitor {
    pub async fn at(url: &str) -> Self {
        let profile = TempDir::new().unwrap();
        let config = BrowserConfig::builder().chrome_executable(chrome()).user_data_dir(&profile).no_sandbox();
        let config = config.window_size(1280, 900).viewport(None).launch_timeout(TIMEOUT).request_timeout(TIMEOUT);
        let (mut browser, events) = Browser::launch(config.build().unwrap()).await.unwrap();
        let family = ProcessTree(browser.get_mut_child().unwrap().inner.id().unwrap());
        let events = AbortOnDropHandle::new(tokio::spawn(events.count()));
        let page = browser.new_page("about:blank").await.unwrap();
        page.evaluate_on_new_document(WATCH).await.unwrap();
        page.goto(url).await.unwrap();
        Self { page, _family: family, _browser: browser, _events: events, _profile: profile }
    }

    pub async fn read<T: DeserializeOwned>(&self, expression: &str) -> T {
        self.page.evaluate_expression(expression).await.unwrap().into_value().unwrap()
    }

    pub async fn sees(&self, words: &str) {
        until(&format!("{words:?} on the page"), async || {
            assert_eq!(self.read::<Vec<String>>("faults").await, [""; 0]);
            self.read::<String>("document.body.innerText").await.contains(words)
        })
        .await;
    }

    pub async fn click(&self, name: &str) {
        self.click_within(name, 0.5, 0.5).await;
    }

    /// The place is in fractions of the control's width and height.
    pub async fn click_within(&self, name: &str, across: f64, down: f64) {
        let (aim, mut place) = (format!("({AIM})(...{})", json!([name, across, down])), Vec::new());
        until(&format!("the control {name:?}"), async || {
            place = self.read(&aim).await;
            !place.is_empty()
        })
        .await;
        self.page.click(Point::new(place[0], place[1])).await.unwrap();
    }

    pub async fn enter(&self, label: &str, text: &str) {
        self.click(label).await;
        self.type_in(text).await;
    }

    /// Types wherever the focus is.
    pub async fn type_in(&self, text: &str) {
        self.page.find_element("body").await.unwrap().type_str(text).await.unwrap();
    }

    pub async fn press(&self, key: &str) {
        self.page.find_element("body").await.unwrap().press_key(key).await.unwrap();
    }
}
