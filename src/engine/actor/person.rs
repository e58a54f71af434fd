//! A person's hands on the page during a pause. What they press is theirs to decide, so it meets no gate.

use std::time::Duration;

use tokio::sync::oneshot;

use crate::browser::BrowserError;
use crate::dom::Snapshot;
use crate::engine::task::Task;
use crate::page::{Gesture, Page, Patience, Spot};
use crate::task::{ClickAt, ClipboardUse, Key, PersonInput, Point, Viewport};
use crate::text;

/// They are waiting for the reply, and can look again.
const NAVIGATION_WAIT: Duration = Duration::from_secs(5);

/// An input, and where to say how it went.
pub type Call = (PersonInput, oneshot::Sender<Result<(), String>>);

pub fn explain(fault: BrowserError) -> String {
    text::sentence(&format!("The page cannot be reached: {fault}"))
}

/// Gives the page the input, and waits for it to settle.
pub(super) async fn give(
    page: &dyn Page,
    task: &Task<'_>,
    snapshot: &Snapshot,
    input: PersonInput,
) -> Result<(), String> {
    let at = |point| Spot { point, ..Spot::default() };
    let (gesture, node, spot) = match input {
        PersonInput::Click(ClickAt::Point(point)) => (Gesture::Click, None, at(point)),
        PersonInput::Click(ClickAt::Control { control }) => {
            let node = snapshot.controls().map(|(node, _)| node).find(|node| node.key() == control);
            let node = node.ok_or("The page has no such control. Its ids are listed by /screen.")?;
            let spot =
                page.aim(node).await.map_err(explain)?.map_err(|_| "That control is disabled, covered or gone.")?;
            (Gesture::Click, Some(node), spot)
        }
        PersonInput::Text(text) => {
            task.masker.add(&text);
            snapshot.focused().into_iter().for_each(|(field, _)| page.mark_secret(field));
            (Gesture::Paste(text), None, Spot::default())
        }
        PersonInput::Key(chord) if ClipboardUse::of(&Key::parse(&chord)?).is_some() => {
            return Err("The clipboard is not available. Send the text itself.".into());
        }
        PersonInput::Key(chord) => (Gesture::Key(chord, 1), None, Spot::default()),
        PersonInput::Scroll(by) => {
            let Viewport { width, height, .. } = task.definition().browser.viewport;
            (Gesture::Wheel(by), None, at(Point { x: f64::from(width) / 2.0, y: f64::from(height) / 2.0 }))
        }
    };
    let (tabs, mark) = (page.tabs().len(), page.mark(snapshot, None).await);
    page.input(&gesture, node, spot).await.map_err(explain)?;
    // The input was made, so a page that is slow to settle is no fault of it.
    let _ = page.settle(&mark, Patience::Brief, None).await;
    if let Some(opened) = page.await_tabs().await.unwrap_or_default().get(tabs) {
        page.switch_to(opened);
    }
    let _ = page.await_navigation(NAVIGATION_WAIT).await;
    Ok(())
}
