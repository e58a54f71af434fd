//! A person's view of a task's browser, and their hands on it during a pause.

use std::sync::{Arc, OnceLock};

use super::gesture::Gesture;
use crate::browser::{BrowserError, Picture};
use crate::dom::scopes::groups;
use crate::dom::{Node, Snapshot, describe};
use crate::page::{Patience, Sight, Spot};
use crate::task::{ClickAt, ControlView, Key, PersonInput, Point, ScreenView};
use crate::text;
use crate::vault::Masker;

const MAX_CONTROLS: usize = 2000;
const NAVIGATION_WAIT: std::time::Duration = std::time::Duration::from_secs(5);

/// A handle on a task's browser from outside the engine. The browser context closes when the last clone is dropped.
#[derive(Clone)]
pub struct Remote {
    pub(super) masker: Masker,
    sight: Arc<OnceLock<Sight>>,
}

fn explain(fault: BrowserError) -> String {
    text::sentence(&format!("The page cannot be reached: {fault}"))
}

impl Remote {
    /// The engine adds the task's secrets to `masker` before it does anything else.
    pub fn new(masker: Masker) -> Self {
        Self { masker, sight: Arc::default() }
    }

    pub(super) fn attach(&self, sight: Sight) {
        self.sight.get_or_init(|| sight);
    }

    fn sight(&self) -> Result<&Sight, String> {
        self.sight.get().ok_or_else(|| "The task has no browser.".into())
    }

    /// A JPEG of the window, with the fields that hold secrets hidden.
    pub async fn screenshot(&self) -> Result<Vec<u8>, String> {
        self.sight()?.screenshot(Picture::Jpeg, &self.masker).await.map_err(explain)
    }

    /// The page and its controls, masked.
    pub async fn screen(&self) -> Result<ScreenView, String> {
        let sight = self.sight()?;
        let screen = sight.look().await.map_err(explain)?;
        let mask = |text: &str| self.masker.mask(text);
        let controls = screen.controls().take(MAX_CONTROLS).map(|(node, control)| ControlView {
            id: node.key(),
            role: control.role.to_string(),
            name: mask(&control.name),
            name_from: format!("{:?}", control.from).to_lowercase(),
            value: control.value().map(mask),
            state: node.flags().into_iter().map(String::from).collect(),
            groups: groups(node).iter().map(|name| mask(name)).collect(),
            rect: control.rect(),
        });
        let mut page = describe::page_view(&screen, &self.masker);
        (page.url, page.title) = (mask(&page.url), mask(&page.title));
        Ok(ScreenView { page, viewport: sight.browser.viewport(), controls: controls.collect() })
    }

    /// Gives the page a person's input, and waits for it to settle.
    pub async fn input(&self, input: PersonInput) -> Result<(), String> {
        let sight = self.sight()?;
        let screen = sight.look().await.map_err(explain)?;
        let (tabs, mark) = (sight.browser.tabs().len(), sight.mark(&screen, None).await);
        match input {
            PersonInput::Click(ClickAt::Point(point)) => sight.browser.click(point).await,
            PersonInput::Click(ClickAt::Control { control }) => {
                let (node, spot) = aim(sight, &screen, &control).await?;
                Gesture::Click.perform(sight, Some(node), spot).await.map(drop)
            }
            PersonInput::Text(text) => self.type_secret(sight, &screen, &text).await,
            PersonInput::Key(chord) => {
                if super::steps::clipboard_use(&Key::parse(&chord)?).is_some() {
                    return Err("The clipboard is not available. Send the text itself.".into());
                }
                Gesture::Key(chord, 1).perform(sight, None, Spot::default()).await.map(drop)
            }
            PersonInput::Scroll(by) => {
                let window = sight.browser.viewport();
                sight
                    .browser
                    .wheel(Point { x: f64::from(window.width) / 2.0, y: f64::from(window.height) / 2.0 }, by)
                    .await
            }
        }
        .map_err(explain)?;
        // The input was made, so a page that is slow to settle is no fault of it.
        let _ = sight.settle(&mark, Patience::Brief, None).await;
        let _ = sight.browser.await_windows().await;
        if let Some(opened) = sight.browser.tabs().get(tabs) {
            sight.browser.switch_to(opened);
        }
        let _ = sight.browser.await_navigation(NAVIGATION_WAIT).await;
        Ok(())
    }

    async fn type_secret(&self, sight: &Sight, screen: &Snapshot, text: &str) -> crate::browser::Result<()> {
        self.masker.add(text);
        if screen.dialog.is_some() {
            sight.browser.write_in_prompt(text);
            return Ok(());
        }
        if let Some((field, _)) = screen.focused() {
            sight.mark_secret(field);
        }
        sight.browser.insert_text(text).await
    }
}

async fn aim<'a>(sight: &Sight, screen: &'a Snapshot, id: &str) -> Result<(Node<'a>, Spot), String> {
    let node = screen.controls().map(|(node, _)| node).find(|node| node.key() == id);
    let node = node.ok_or("The page has no such control. Its ids are listed by /screen.")?;
    if screen.dialog.is_some() {
        return Ok((node, Spot::default()));
    }
    Ok((node, sight.aim(node).await.map_err(explain)?.map_err(|_| "That control is disabled, covered or gone.")?))
}
