//! `press`: keys that commit go through the gate as the control that they press, and the clipboard is the task's own.

use crate::engine::act::Effect;
use crate::engine::approval::scope_of;
use crate::engine::gate::{Scrutiny, could_commit, holds_card, stake_of};
use crate::engine::gesture::Gesture;
use crate::engine::halt::{Halt, Result, failed};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::sight::{Found, Node, Patience};
use crate::task::Key;
use crate::text::Stake;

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

/// The button that Enter in this field presses.
pub fn default_button(field: Node) -> Option<Node> {
    let form = field.control()?.form?;
    let submits = field
        .screen
        .controls()
        .find(|(node, control)| control.submits && control.form == Some(form) && node.world() == field.world());
    submits.map(|(node, _)| node)
}

/// The node that a key stands to press while `focused` has the focus, if it is a key that presses.
fn pressed_by<'a>(key: &Key, focused: Node<'a>) -> Option<Node<'a>> {
    let is_field = focused.control().is_some_and(|control| control.field.is_some() || control.is_toggle());
    match key.key.as_str() {
        "Enter" if is_field => {
            // With no button of its form to press, a script may still send the field as the nearest button would.
            let scope = scope_of(focused);
            let near = focused
                .ancestors()
                .take_while(|outer| scope.contains(*outer))
                .find(|outer| outer.controls().any(|(_, control)| control.role == "button"));
            let gravest = || {
                near?
                    .controls()
                    .take(12)
                    .filter(|(_, control)| control.role == "button")
                    .filter_map(|(node, _)| Some((stake_of(node)?, node)))
                    .max_by_key(|(stake, _)| *stake)
            };
            let button = default_button(focused).or_else(|| gravest().map(|(_, node)| node));
            // In a box for several lines, a bare Enter may send a message but pays for nothing.
            let adds_line = key.modifiers == 0 && focused.control().is_some_and(|control| control.kind() == "textarea");
            match button.and_then(stake_of) {
                Some(Stake::Payment) if adds_line => None,
                _ => button.or(Some(focused)),
            }
        }
        "Enter" | " " if !is_field => Some(focused),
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
            let scrutiny = if sends_card { Scrutiny::Judged(Some(Stake::Payment), 1.0) } else { Scrutiny::Unjudged };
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
