//! Carries out a gesture with trusted input.

use serde_json::json;

use super::aim::{aim, click};
use super::files::{drop_files, upload};
use super::scripts::{call, call_at, main_document};
use crate::browser::{BrowserError, Click, Context, Result, input, navigate, transfer};
use crate::dom::{Fingerprint, Node, Role};
use crate::page::gesture::Gesture;
use crate::page::port::Spot;
use crate::task::{Key, Point};

/// Longer text goes in as one edit even for a field that wants keys.
const MAX_KEYSTROKES: usize = 500;

/// Gives false if the page moved so that nothing happened, or nothing scrolled.
pub async fn perform(browser: &Context, gesture: &Gesture, node: Option<Node<'_>>, spot: Spot) -> Result<bool> {
    if *gesture == Gesture::Click {
        transfer::forget_chooser(browser);
    }
    match (gesture, node) {
        (Gesture::Key(chord, _), _) if browser.tab()?.dialog.is_some() => {
            input::answer_dialog(browser, chord != "Escape").await?
        }
        (Gesture::Click, Some(node)) if node.snapshot.dialog.is_some() => match node.control() {
            Some(control) if control.field.is_none() => input::answer_dialog(browser, control.name == "OK").await?,
            _ => {}
        },
        (Gesture::Fill(text) | Gesture::Type(text), Some(node)) if node.snapshot.dialog.is_some() => {
            input::write_in_prompt(browser, text)
        }
        (Gesture::Click | Gesture::DoubleClick | Gesture::SecondClick | Gesture::RightClick, _) => {
            let kind = gesture.click().unwrap_or(Click::Single);
            match node {
                Some(node) => return click(browser, node, spot, kind).await,
                None => input::click(browser, spot.point, kind).await?,
            }
        }
        (Gesture::Hover, _) => input::move_mouse(browser, spot.point).await?,
        (Gesture::Fill(text), Some(node)) => {
            // Without the focus, the text would go to whichever box has it.
            if !click(browser, node, spot, Click::Single).await? || !focus(browser, node).await? {
                return Ok(false);
            }
            if node.control().is_some_and(|control| control.kind() == "code") {
                // Such an editor keeps a selection of its own.
                input::press_key(browser, &key(if cfg!(target_os = "macos") { "Meta+a" } else { "Control+a" })?)
                    .await?;
                return replace_selection(browser, text, text.len()).await.map(|()| true);
            }
            let last = text.char_indices().next_back().filter(|(_, last)| last.is_ascii_graphic());
            replace_selection(browser, text, last.map_or(text.len(), |(at, _)| at)).await?;
        }
        (Gesture::Type(text), Some(node)) => {
            if !focus(browser, node).await? {
                return Ok(false);
            }
            // A part of a date starts afresh with each focus, and would only lose a digit.
            if node.shown_role() != Role::SpinButton {
                input::press_key(browser, &key("Backspace")?).await?;
            }
            replace_selection(browser, text, if text.len() > MAX_KEYSTROKES { text.len() } else { 0 }).await?;
        }
        (Gesture::Insert(text), Some(node)) => {
            if !focus(browser, node).await? {
                return Ok(false);
            }
            replace_selection(browser, text, text.len()).await?;
        }
        (Gesture::Set(value), Some(node)) => return call_at(browser, node, "setValue", json!([value])).await,
        (Gesture::Select(labels), Some(node)) => return call_at(browser, node, "selectOptions", json!([labels])).await,
        (Gesture::Key(chord, times), _) => {
            if let Some(node) = node.filter(|node| node.control().is_some_and(|control| !control.focused)) {
                focus(browser, node).await?;
            }
            for _ in 0..*times {
                input::press_key(browser, &key(chord)?).await?;
            }
        }
        (Gesture::Paste(text), _) if browser.tab()?.dialog.is_some() => input::write_in_prompt(browser, text),
        (Gesture::Paste(text), _) => input::insert_text(browser, text).await?,
        (Gesture::Scroll(to), Some(node)) => return call_at(browser, node, "scrollTowards", json!([to])).await,
        (Gesture::Scroll(to), None) => {
            return call(browser, &main_document(browser).await?, "scrollTowards", json!([0, to])).await;
        }
        (Gesture::Wheel(by), _) => input::wheel(browser, spot.point, *by).await?,
        (Gesture::Blur, Some(node)) => {
            call_at::<()>(browser, node, "blurUnlessOwner", json!([])).await?;
            input::move_mouse(browser, Point::default()).await?;
        }
        (Gesture::Upload(paths), _) => return upload(browser, node, paths).await,
        (Gesture::DropFiles(paths), Some(node)) => return drop_files(browser, node, spot.point, paths).await,
        (Gesture::Open(url), _) => {
            // A page that has closed its last tab has no dialog either.
            if !browser.tabs().is_empty() {
                input::answer_dialog(browser, false).await?;
            }
            navigate::navigate(browser, url).await?;
        }
        (Gesture::Back, _) => {
            input::answer_dialog(browser, false).await?;
            return navigate::go_back(browser).await;
        }
        (Gesture::Drag(onto), Some(node)) => return drag(browser, node, onto).await,
        (Gesture::DragBy(by), _) => {
            let held = input::grab(browser, spot.point, *by).await?;
            input::drop_at(browser, held, Point { x: spot.point.x + by.x, y: spot.point.y + by.y }).await?;
        }
        (
            Gesture::Fill(_)
            | Gesture::Type(_)
            | Gesture::Insert(_)
            | Gesture::Set(_)
            | Gesture::Select(_)
            | Gesture::Drag(_)
            | Gesture::DropFiles(_)
            | Gesture::Blur,
            None,
        ) => return Ok(false),
    }
    Ok(true)
}

async fn drag(browser: &Context, node: Node<'_>, onto: &Fingerprint) -> Result<bool> {
    let Some(onto) = onto.find_loosely(node.snapshot) else { return Ok(false) };
    let (Ok(early), Ok(from)) = (aim(browser, onto).await?, aim(browser, node).await?) else { return Ok(false) };
    let held = input::grab(browser, from.point, Point { x: 1.0, y: 0.0 }).await?;
    // The two may not fit in the window together, and what is being carried may now cover the other.
    let Spot { point, rect, .. } = aim(browser, onto).await?.unwrap_or(early);
    // Lists that sort by dragging swap two rows once the pointer is past the middle.
    let past = |from: f64, to: f64, size: f64| to + ((to - from) / 8.0).clamp(-size / 6.0, size / 6.0);
    let to = Point { x: past(from.point.x, point.x, rect.width), y: past(from.point.y, point.y, rect.height) };
    input::drop_at(browser, held, to).await.map(|()| true)
}

fn key(chord: &str) -> Result<Key> {
    Key::parse(chord).map_err(BrowserError::Refused)
}

/// Inserts the text up to byte `keys_from`, and types the rest.
async fn replace_selection(browser: &Context, text: &str, keys_from: usize) -> Result<()> {
    let (inserted, typed) = text.split_at(keys_from);
    if text.is_empty() {
        input::press_key(browser, &key("Backspace")?).await?;
    } else if !inserted.is_empty() {
        input::insert_text(browser, inserted).await?;
    }
    for character in typed.chars() {
        input::type_character(browser, character).await?;
    }
    Ok(())
}

/// Focuses a control and selects what it holds. Says whether it has the focus.
async fn focus(browser: &Context, node: Node<'_>) -> Result<bool> {
    call_at(browser, node, "focusField", json!([])).await
}
