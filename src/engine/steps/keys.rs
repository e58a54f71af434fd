//! `press`: a key that commits meets the gate as the control that it presses, and the clipboard is the task's own.

use crate::dom::Found;
use crate::dom::forms::pressed_by;
use crate::engine::actor::input::{Input, Press, Purpose};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::safety::gate::RiskSource;
use crate::page::{Gesture, Patience};
use crate::task::{ClipboardUse, Key};

pub async fn press(cx: &mut Context<'_, '_>, chord: &str) -> Attempt {
    let key = Key::parse(chord).map_err(|rule| Failure::refused(format!("\"{chord}\" {rule}")))?;
    let snapshot = cx.look(Patience::Brief).await?;
    if snapshot.dialog.is_some() {
        let mut buttons = snapshot.controls().filter(|(_, control)| control.field.is_none());
        let button = match key.key.as_str() {
            "Enter" => buttons.next(),
            "Escape" => buttons.last(),
            _ => None,
        };
        let Some((button, _)) = button else {
            cx.expect_no_alert(&snapshot)?;
            return Err(Failure::refused("a dialog is open, which takes only Enter and Escape").into());
        };
        return cx.perform(Input::click(Found::new(&snapshot, button), Purpose::Last)).await.map(drop);
    }

    let pressed = snapshot.focused().and_then(|(focused, _)| pressed_by(&key, focused));
    let press = pressed.map(|node| Press::of(Found::new(&snapshot, node), RiskSource::Unjudged));
    let usage = ClipboardUse::of(&key);
    if matches!(usage, Some(ClipboardUse::Copy | ClipboardUse::Cut)) {
        cx.tools.clipboard = cx.task.masker.mask_secrets(&cx.view().selection(&snapshot).await?);
    }
    let gesture = match usage {
        Some(ClipboardUse::Copy) => Gesture::Key(chord.into(), 0),
        Some(ClipboardUse::Cut) => Gesture::Key("Backspace".into(), u32::from(!cx.tools.clipboard.is_empty())),
        Some(ClipboardUse::Paste) => Gesture::Paste(cx.tools.clipboard.clone()),
        None => Gesture::Key(chord.into(), 1),
    };
    cx.perform(Input { press, ..Input::new(gesture, Purpose::Last) }.shown_as(chord)).await.map(drop)
}
