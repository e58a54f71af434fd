//! The one place where secrets are taken out of text.

use std::sync::{Arc, PoisonError, RwLock};

use serde_json::Value;

/// Knows one task's secrets. Clones share them, so one learnt during a pause is hidden everywhere.
#[derive(Clone, Default)]
pub struct Masker(Arc<RwLock<Vec<String>>>);

impl Masker {
    /// What stands where a secret was.
    pub const MARK: &str = "[secret]";

    pub fn add(&self, secret: &str) {
        if !secret.is_empty() {
            self.0.write().unwrap_or_else(PoisonError::into_inner).push(secret.to_owned());
        }
    }

    /// Every secret added so far, for a checkpoint.
    pub fn secrets(&self) -> Vec<String> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn mask(&self, text: &str) -> String {
        self.secrets().iter().fold(text.to_owned(), |text, secret| text.replace(secret, Self::MARK))
    }

    /// Masks every string inside `value`.
    pub fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }
}
