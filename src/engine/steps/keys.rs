//! `press`: keys that commit go through the gate as the control that they press, and the clipboard is the task's own.

use crate::dom::Found;
use crate::dom::forms::pressed_by;
use crate::dom::risk::{could_commit, holds_card};
use crate::dom::scopes::scope_of;
use crate::engine::act::Effect;
use crate::engine::gate::Scrutiny;
use crate::engine::gesture::Gesture;
use crate::engine::halt::{Halt, Result, failed};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::page::Patience;
use crate::task::Key;
use crate::text::Risk;

#[derive(PartialEq)]
pub enum ClipboardUse {
    Copy,
    Cut,
    Paste,
}

/// Chrome has one clipboard for all of its contexts, so these keys never reach it.
pub fn clipboard_use(key: &Key) -> Option<ClipboardUse> {
    let (commands, shifts) = (key.modifiers & (Key::CONTROL | Key::META) != 0, key.modifiers & Key::SHIFT != 0);
    match key.key.to_lowercase().as_str() {
        "c" | "insert" if commands => Some(ClipboardUse::Copy),
        "x" if commands => Some(ClipboardUse::Cut),
        "delete" if shifts => Some(ClipboardUse::Cut),
        "v" if commands => Some(ClipboardUse::Paste),
        "insert" if shifts => Some(ClipboardUse::Paste),
        _ => None,
    }
}

impl Run<'_> {
    pub async fn press_key(&mut self, chord: &str, purpose: Purpose) -> Result<Effect> {
        let key = Key::parse(chord).map_err(Halt::Failed)?;
        let screen = self.look(Patience::Brief).await?;
        if screen.dialog.is_some() {
            let mut buttons = screen.controls().filter(|(_, control)| control.field.is_none());
            let button = match key.key.as_str() {
                "Enter" => buttons.next(),
                "Escape" => buttons.last(),
                _ => None,
            };
            let Some((button, _)) = button else {
                self.dismiss_alert(&screen).await?;
                return failed("a dialog is open, which takes only Enter and Escape");
            };
            return self.press(Press::click(Found::new(&screen, button), purpose)).await;
        }
        let gesture = Gesture::Key(chord.into(), 1);
        if let Some(node) = screen.focused().and_then(|(focused, _)| pressed_by(&key, focused)) {
            // A form of one field is sent by Enter though it has no button.
            let sends_card = !could_commit(node) && holds_card(scope_of(node));
            let scrutiny = if sends_card { Scrutiny::Judged(Some(Risk::Payment), 1.0) } else { Scrutiny::Unjudged };
            return self.press(Press { gesture, scrutiny, ..Press::click(Found::new(&screen, node), purpose) }).await;
        }
        let usage = clipboard_use(&key);
        if matches!(usage, Some(ClipboardUse::Copy | ClipboardUse::Cut)) {
            self.clipboard = self.masker.mask(&self.sight.selection(&screen).await?);
        }
        let gesture = match usage {
            Some(ClipboardUse::Copy) => Gesture::Key(chord.into(), 0),
            Some(ClipboardUse::Cut) => Gesture::Key("Backspace".into(), u32::from(!self.clipboard.is_empty())),
            Some(ClipboardUse::Paste) => Gesture::Paste(self.clipboard.clone()),
            None => gesture,
        };
        self.act(None, gesture, Some(chord.into()), Patience::Brief).await
    }
}
