//! What is in a password or card field, which is a secret whoever put it there.

use super::control::Control;
use super::snapshot::Snapshot;
use crate::task::is_card_digits;
use crate::text::Phrase;
use crate::vault::Masker;

/// Less than this, found in a password field, is one that a person has only begun to type.
const MIN_FOUND_PASSWORD: usize = 4;

/// Whether `text` is a secret once it is in this control.
pub fn is_private(control: &Control, text: &str) -> bool {
    let Some(field) = &control.field else { return false };
    let is_card = || {
        ["cc-number", "cc-csc"].iter().any(|token| field.autocomplete.contains(token))
            || control.names().chain([field.key.as_str()]).any(|name| Phrase::CardSecret.within(name).is_some())
    };
    field.password.is_some() || is_card_digits(text) && is_card()
}

/// Whether it is a password or card field, whatever is typed into it.
pub fn takes_secrets(control: &Control) -> bool {
    control.kind() == "password" || is_private(control, "0000")
}

/// Tells the masker what the page's password and card fields hold.
pub fn learn_secrets(snapshot: &Snapshot, masker: &Masker) {
    for (_, control) in snapshot.controls() {
        let Some(field) = &control.field else { continue };
        match &field.password {
            // Sites fill a password field with stars to say that one is set.
            Some(text) if text.chars().count() < MIN_FOUND_PASSWORD || !text.contains(char::is_alphanumeric) => {}
            Some(text) => masker.add(text),
            None if is_private(control, &field.value) => masker.add(&field.value),
            None => {}
        }
    }
}
