//! Reads every frame of the current tab.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::scripts::{OWN, PROBE, call, element, tell};
use crate::browser::{BrowserError, Context, Hidden, Result, World, script};
use crate::dom::Snapshot;
use crate::dom::reading::{self, FrameReading, Reading};
use crate::page::port::Pointed;
use crate::task::Point;

const LOOK_DEADLINE: Duration = Duration::from_secs(10);
/// A frame that takes longer is left out, so that it does not cost the rest of the page.
const FRAME_DEADLINE: Duration = Duration::from_secs(2);
const MAX_FRAME_DEPTH: usize = 5;
const MAX_FRAMES_IN_ONE: usize = 20;
/// Each reading can uncover closed roots that hold more of them.
const MAX_READINGS: usize = 6;

/// Fails as `Gone` only while the tab is waiting for its next document.
pub async fn look(browser: &Context, selectors: &[String]) -> Result<Snapshot> {
    let deadline = Instant::now() + LOOK_DEADLINE;
    loop {
        let tab = browser.tab()?;
        if let Some(dialog) = tab.dialog {
            return Ok(reading::from_dialog(tab.url, dialog));
        }
        match async { read_frame(browser, script::world(browser, None, &OWN).await?, selectors, 0).await }.await {
            Err(BrowserError::Gone | BrowserError::Dialog)
                if Instant::now() < deadline && !browser.tab()?.is_navigating() =>
            {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
            read => return read.map(reading::from_reading),
        }
    }
}

fn read_frame<'a>(
    browser: &'a Context,
    world: World,
    selectors: &'a [String],
    depth: usize,
) -> BoxFuture<'a, Result<FrameReading>> {
    async move {
        let reading = read_document(browser, &world, selectors).await?;
        let frames = reading.frames().take(if depth < MAX_FRAME_DEPTH { MAX_FRAMES_IN_ONE } else { 0 });
        let outer = &world;
        let inner = frames.map(|(id, frame)| async move {
            let read = async {
                read_frame(browser, script::world(browser, Some((outer, frame)), &OWN).await?, selectors, depth + 1)
                    .await
            };
            Some((id, timeout(FRAME_DEADLINE / (depth as u32 + 1), read).await.ok()?.ok()?))
        });
        let inner: HashMap<_, _> = join_all(inner.collect::<Vec<_>>()).await.into_iter().flatten().collect();
        Ok(FrameReading { document: world.document(), reading, inner })
    }
    .boxed()
}

async fn read_document(browser: &Context, world: &World, selectors: &[String]) -> Result<Reading> {
    let mut readings = 0;
    loop {
        tell(browser, &world.document(), "expectProbe", json!([]));
        script::run_in_page(browser, world, PROBE.clone());
        let reading: Reading = call(browser, &world.document(), "look", json!([selectors])).await?;
        if reading.overflowed {
            return Err(BrowserError::TooLarge);
        }
        readings += 1;
        let explained = join_all(reading.unexplained.iter().map(|id| explain(browser, world, *id))).await;
        if !explained.is_empty() {
            script::release_objects(browser, world);
        }
        if !explained.contains(&Ok(true)) || readings == MAX_READINGS {
            return Ok(reading);
        }
    }
}

/// Asks Chrome what an element hides, tells the page's script, and says whether there was anything.
async fn explain(browser: &Context, world: &World, id: u32) -> Result<bool> {
    match script::hidden_in(browser, world, element(id)).await? {
        Some(Hidden::Frame(frame)) => tell(browser, &world.document(), "adoptFrame", json!([id, frame])),
        Some(Hidden::ClosedRoot(root)) => {
            script::call_on(browser, world, root, "function () { sight.adoptRoot(this) }").await?
        }
        None => return Ok(false),
    }
    Ok(true)
}

/// What a press at that point of the window would reach, through frames.
pub async fn point_at(browser: &Context, snapshot: &Snapshot, mut point: Point) -> Result<Option<Pointed>> {
    #[derive(Deserialize)]
    struct Hit {
        ids: Vec<u32>,
        inner: Point,
        selector: String,
    }
    let (mut pointed, mut next) = (None, (!snapshot.frames.is_empty()).then_some(0));
    while let Some(frame) = next {
        let hit: Option<Hit> = call(browser, &snapshot.frames[frame].document, "pointAt", json!([point])).await?;
        let Some(Hit { ids, inner, selector }) = hit else { break };
        let known = |id: &u32| snapshot.nodes().find(|node| node.frame == frame && node.id == *id);
        let Some(node) = ids.iter().find_map(known) else { break };
        next = snapshot.frames.iter().position(|held| held.owner == Some(node.index));
        (pointed, point) = (Some(Pointed { node: node.handle(), selector }), inner);
    }
    Ok(pointed)
}
