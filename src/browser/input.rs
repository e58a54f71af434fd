//! Trusted input: the mouse, the keyboard and the buttons of JavaScript dialogs.

use std::borrow::Cow;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchKeyEventParams, DispatchKeyEventType,
    DispatchMouseEventParams, DispatchMouseEventType as Mouse, DragData, InsertTextParams, MouseButton,
    SetInterceptDragsParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide_types::{Command, Method};
use futures_util::future::join_all;
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::context::refused;
use super::{BrowserError, Context, Result};
use crate::task::{Key, Point};

/// Libraries that sort by dragging decide on the moves along the way, not on the drop.
const DRAG_MOVES: u32 = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Click {
    Single,
    Double,
    /// Only the second half of a double click: the page hears of one click, and of a double click.
    Second,
    Right,
}

/// `DispatchDragEventParams` leaves out an empty list of items, which Chrome insists on.
#[derive(Serialize)]
struct FileDrag(Value);

impl Method for FileDrag {
    fn identifier(&self) -> Cow<'static, str> {
        DispatchDragEventParams::IDENTIFIER.into()
    }
}

impl Command for FileDrag {
    type Response = Value;
}

fn file_drag(kind: DispatchDragEventType, at: Point, paths: &[String]) -> FileDrag {
    const COPY: i64 = 1;
    let data = json!({"items": [], "files": paths, "dragOperationsMask": COPY});
    FileDrag(json!({"type": kind, "x": at.x, "y": at.y, "data": data}))
}

fn mouse(kind: Mouse, at: Point, held: bool) -> DispatchMouseEventParams {
    let presses = kind != Mouse::MouseMoved;
    DispatchMouseEventParams {
        button: Some(if presses || held { MouseButton::Left } else { MouseButton::None }),
        buttons: Some(held.into()),
        click_count: Some(presses.into()),
        ..DispatchMouseEventParams::new(kind, at.x, at.y)
    }
}

fn key_events(key: &Key) -> [DispatchKeyEventParams; 2] {
    let event = |kind| DispatchKeyEventParams {
        modifiers: Some(key.modifiers.into()),
        key: Some(key.key.clone()),
        code: Some(key.code.clone()),
        windows_virtual_key_code: Some(key.virtual_key.into()),
        ..DispatchKeyEventParams::new(kind)
    };
    let down = if key.text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown };
    [DispatchKeyEventParams { text: key.text.clone(), ..event(down) }, event(DispatchKeyEventType::KeyUp)]
}

/// Sends the events together. An input that raised a dialog or took the page away has still been made.
async fn dispatch<C: Command>(browser: &Context, events: impl IntoIterator<Item = C>) -> Result<()> {
    let session = browser.tab()?.session;
    let replies: Vec<_> = events.into_iter().map(|event| browser.ask::<_, IgnoredAny>(&session, event)).collect();
    let mut faults = join_all(replies).await.into_iter().filter_map(Result::err);
    faults.find(|fault| !matches!(fault, BrowserError::Dialog | BrowserError::Gone)).map_or(Ok(()), Err)
}

pub async fn move_mouse(browser: &Context, to: Point) -> Result<()> {
    dispatch(browser, [mouse(Mouse::MouseMoved, to, false)]).await
}

/// A move alone waits for the next frame, so it goes with the press, which flushes it.
pub async fn click(browser: &Context, at: Point, click: Click) -> Result<()> {
    let (button, held, counts) = match click {
        Click::Single => (MouseButton::Left, 1, 1..=1),
        Click::Double => (MouseButton::Left, 1, 1..=2),
        Click::Second => (MouseButton::Left, 1, 2..=2),
        Click::Right => (MouseButton::Right, 2, 1..=1),
    };
    for count in counts {
        let event = |kind, held| DispatchMouseEventParams {
            button: Some(button.clone()),
            buttons: Some(held),
            click_count: Some(count),
            ..DispatchMouseEventParams::new(kind, at.x, at.y)
        };
        let (down, up) = (event(Mouse::MousePressed, held), event(Mouse::MouseReleased, 0));
        dispatch(browser, [mouse(Mouse::MouseMoved, at, false), down, up]).await?;
        // A second click must not land on a dialog's page, or on the next page.
        if !browser.tab().is_ok_and(|tab| tab.dialog.is_none() && !tab.is_navigating()) {
            break;
        }
    }
    Ok(())
}

/// Drags staged files in from outside the window.
pub async fn carry_files(browser: &Context, to: Point, paths: &[String]) -> Result<()> {
    // The first of them only enters each element.
    for kind in [DispatchDragEventType::DragEnter, DispatchDragEventType::DragOver, DispatchDragEventType::DragOver] {
        dispatch(browser, [file_drag(kind, to, paths)]).await?;
    }
    Ok(())
}

/// Drops what `carry_files` brought, or takes it away again.
pub async fn release_files(browser: &Context, at: Point, paths: &[String], drops: bool) -> Result<()> {
    let kind = if drops { DispatchDragEventType::Drop } else { DispatchDragEventType::DragCancel };
    dispatch(browser, [file_drag(kind, at, paths)]).await
}

pub async fn wheel(browser: &Context, at: Point, by: Point) -> Result<()> {
    let wheel = DispatchMouseEventParams::new(Mouse::MouseWheel, at.x, at.y);
    dispatch(browser, [DispatchMouseEventParams { delta_x: Some(by.x), delta_y: Some(by.y), ..wheel }]).await
}

/// Presses at `from` and moves a little in the direction of `way`, which starts a pointer drag or an HTML5 one.
pub async fn grab(browser: &Context, from: Point, way: Point) -> Result<Point> {
    browser.0.state.send_modify(|state| state.drag = None);
    dispatch(browser, [SetInterceptDragsParams::new(true)]).await?;
    dispatch(browser, [mouse(Mouse::MouseMoved, from, false), mouse(Mouse::MousePressed, from, true)]).await?;
    let length = way.x.hypot(way.y);
    let along = |pixels: f64| Point { x: from.x + way.x / length * pixels, y: from.y + way.y / length * pixels };
    let nudged = along(6.0);
    dispatch(browser, [mouse(Mouse::MouseMoved, along(2.0), true)]).await?;
    dispatch(browser, [mouse(Mouse::MouseMoved, nudged, true)]).await?;
    browser.until(Duration::from_millis(50), |state| state.drag.is_some()).await?;
    Ok(nudged)
}

/// Carries what `grab` took to `to`, and lets go.
pub async fn drop_at(browser: &Context, from: Point, to: Point) -> Result<()> {
    for step in (1..=DRAG_MOVES).chain([DRAG_MOVES]) {
        if browser.state().drag.is_some() {
            break;
        }
        let share = f64::from(step) / f64::from(DRAG_MOVES);
        let at = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
        dispatch(browser, [mouse(Mouse::MouseMoved, at, true)]).await?;
    }
    let carried = browser.state().drag.clone();
    if let Some(carried) = carried {
        let data: DragData = serde_json::from_value(carried).map_err(refused)?;
        for kind in [DispatchDragEventType::DragEnter, DispatchDragEventType::DragOver, DispatchDragEventType::Drop] {
            dispatch(browser, [DispatchDragEventParams::new(kind, to.x, to.y, data.clone())]).await?;
        }
    }
    dispatch(browser, [mouse(Mouse::MouseReleased, to, false)]).await?;
    dispatch(browser, [SetInterceptDragsParams::new(false)]).await
}

pub async fn press_key(browser: &Context, key: &Key) -> Result<()> {
    dispatch(browser, key_events(key)).await
}

/// Puts text in at the caret as one edit, with no key events.
pub async fn insert_text(browser: &Context, text: &str) -> Result<()> {
    dispatch(browser, [InsertTextParams::new(text)]).await
}

/// Types one character. A line break or a tab is inserted, because its key would submit or leave the field.
pub async fn type_character(browser: &Context, character: char) -> Result<()> {
    if character.is_ascii() && !character.is_control() {
        press_key(browser, &Key::typing(character)).await
    } else {
        insert_text(browser, &character.to_string()).await
    }
}

/// Replaces what the open prompt's box holds.
pub fn write_in_prompt(browser: &Context, text: &str) {
    browser.0.state.send_modify(|state| {
        let current = state.current.clone();
        if let Some(dialog) = state.framed_by(&current).and_then(|tab| tab.dialog.as_mut()) {
            text.clone_into(&mut dialog.text);
        }
    });
}

pub async fn answer_dialog(browser: &Context, accept: bool) -> Result<()> {
    let tab = browser.tab()?;
    let Some(dialog) = tab.dialog else { return Ok(()) };
    let answer = HandleJavaScriptDialogParams { accept, prompt_text: Some(dialog.text) };
    browser.protocol().send(&tab.session, answer).done().await
}
