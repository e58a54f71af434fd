//! What the tests are built from.

pub mod app;
pub mod cases;
pub mod client;
pub mod link;
pub mod matching;
pub mod models;
pub mod postgres;
pub mod process;
pub mod shop;
pub mod site;
pub mod terminal;
pub mod visitor;

use std::time::Duration;

pub use app::TestApp;
pub use site::Site;
use tokio::time::{Instant, sleep};

/// Long enough for a busy machine. No test passes or fails by how quickly something happens.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// Waits until `holds` does.
pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !holds().await {
        assert!(Instant::now() < deadline, "never saw {what}");
        sleep(Duration::from_millis(40)).await;
    }
}
