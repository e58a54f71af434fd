//! The inputs that a page can be given. Steps and restores both go through these.

use serde::{Deserialize, Serialize};

use crate::browser::{BrowserError, Result};
use crate::dom::{Fingerprint, Node, Role};
use crate::page::{ScrollTo, Sight, Spot};
use crate::task::{Key, Point};

/// Longer text goes in as one edit even for a field that wants keys.
const MAX_KEYSTROKES: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Click,
    Hover,
    /// Replaces a box's text in one edit, with the last character as a key for pages that listen to keys.
    Fill(String),
    /// Replaces a box's text one key at a time.
    Type(String),
    /// Sets a native date, time, colour or range.
    Set(String),
    Select(Vec<String>),
    /// A chord, so many times, with the focus on the node if there is one.
    Key(String, u32),
    Paste(String),
    Scroll(ScrollTo),
    /// Drags the node onto this one.
    Drag(Fingerprint),
}

impl Gesture {
    pub fn operation(&self) -> &'static str {
        match self {
            Self::Click => "click",
            Self::Hover => "hover",
            Self::Fill(_) | Self::Type(_) | Self::Set(_) | Self::Paste(_) => "enter",
            Self::Select(_) => "choose",
            Self::Key(..) => "press",
            Self::Scroll(_) => "scroll",
            Self::Drag(_) => "drag",
        }
    }

    pub fn needs_pointer(&self) -> bool {
        matches!(self, Self::Click | Self::Hover | Self::Fill(_) | Self::Drag(_))
    }

    pub fn sets_value(&self) -> bool {
        matches!(self.operation(), "enter" | "choose")
    }

    /// Gives false if the page moved so that nothing happened, or nothing scrolled.
    pub async fn perform(&self, sight: &Sight, node: Option<Node<'_>>, spot: Spot) -> Result<bool> {
        let browser = &sight.browser;
        match (self, node) {
            (Self::Key(chord, _), _) if browser.tab()?.dialog.is_some() => {
                browser.answer_dialog(chord != "Escape").await?
            }
            (Self::Click, Some(node)) if node.snapshot.dialog.is_some() => match node.control() {
                Some(control) if control.field.is_none() => browser.answer_dialog(control.name == "OK").await?,
                _ => {}
            },
            (Self::Fill(text) | Self::Type(text), Some(node)) if node.snapshot.dialog.is_some() => {
                browser.write_in_prompt(text)
            }
            (Self::Click, Some(node)) => return sight.click(node, spot).await,
            (Self::Click, None) => browser.click(spot.point).await?,
            (Self::Hover, _) => browser.move_mouse(spot.point).await?,
            (Self::Fill(text), Some(node)) => {
                // Without the focus, the text would go to whichever box has it.
                if !sight.click(node, spot).await? || !sight.focus(node).await? {
                    return Ok(false);
                }
                if node.control().is_some_and(|control| control.kind() == "code") {
                    // Such an editor keeps a selection of its own.
                    browser.press_key(&key(if cfg!(target_os = "macos") { "Meta+a" } else { "Control+a" })?).await?;
                    return replace_selection(sight, text, text.len()).await.map(|()| true);
                }
                let last = text.char_indices().next_back().filter(|(_, last)| last.is_ascii_graphic());
                replace_selection(sight, text, last.map_or(text.len(), |(at, _)| at)).await?;
            }
            (Self::Type(text), Some(node)) => {
                if !sight.focus(node).await? {
                    return Ok(false);
                }
                // A part of a date starts afresh with each focus, and would only lose a digit.
                if node.shown_role() != Role::SpinButton {
                    browser.press_key(&key("Backspace")?).await?;
                }
                replace_selection(sight, text, if text.len() > MAX_KEYSTROKES { text.len() } else { 0 }).await?;
            }
            (Self::Set(value), Some(node)) => return sight.set_value(node, value).await,
            (Self::Select(labels), Some(node)) => return sight.select_options(node, labels).await,
            (Self::Key(chord, times), _) => {
                if let Some(node) = node.filter(|node| node.control().is_some_and(|control| !control.focused)) {
                    sight.focus(node).await?;
                }
                for _ in 0..*times {
                    browser.press_key(&key(chord)?).await?;
                }
            }
            (Self::Paste(text), _) => browser.insert_text(text).await?,
            (Self::Scroll(to), _) => return sight.scroll(node, *to).await,
            (Self::Drag(onto), Some(node)) => return drag(sight, node, onto).await,
            (_, None) => return Ok(false),
        }
        Ok(true)
    }
}

async fn drag(sight: &Sight, node: Node<'_>, onto: &Fingerprint) -> Result<bool> {
    let Some(onto) = onto.find_loosely(node.snapshot) else { return Ok(false) };
    let (Ok(early), Ok(from)) = (sight.aim(onto).await?, sight.aim(node).await?) else { return Ok(false) };
    let held = sight.browser.grab(from.point).await?;
    // The two may not fit in the window together, and what is being carried may now cover the other.
    let Spot { point, rect } = sight.aim(onto).await?.unwrap_or(early);
    // Lists that sort by dragging swap two rows once the pointer is past the middle.
    let past = |from: f64, to: f64, size: f64| to + ((to - from) / 8.0).clamp(-size / 6.0, size / 6.0);
    let to = Point { x: past(from.point.x, point.x, rect.width), y: past(from.point.y, point.y, rect.height) };
    sight.browser.drop_at(held, to).await.map(|()| true)
}

fn key(chord: &str) -> Result<Key> {
    Key::parse(chord).map_err(BrowserError::Refused)
}

/// Inserts the text up to byte `keys_from`, and types the rest.
async fn replace_selection(sight: &Sight, text: &str, keys_from: usize) -> Result<()> {
    let (inserted, typed) = text.split_at(keys_from);
    if text.is_empty() {
        sight.browser.press_key(&key("Backspace")?).await?;
    } else if !inserted.is_empty() {
        sight.browser.insert_text(inserted).await?;
    }
    for character in typed.chars() {
        sight.browser.type_character(character).await?;
    }
    Ok(())
}
