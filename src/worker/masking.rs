//! Takes a task's secrets out of what is stored, without breaking its structure.
//!
//! A short secret can occur in `kind`, in an id or in a count by chance. So the words that only our own code writes
//! are listed here and left alone. Every other string is masked, including those of fields added later.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::task::{Edit, FileId, PrefixedId, RecordChange, Step, template};
use crate::vault::Masker;

/// Fields of entries, pauses, progress and stops that never hold a page's, a client's or a model's text.
const OURS: [&str; 14] = [
    "screen",
    "code",
    "result",
    "pause_id",
    "action",
    "kind",
    "by",
    "operation",
    "consequence",
    "reason",
    "step",
    "path",
    "id",
    "screenshot",
];
/// Fields whose contents have no fixed shape, so that their keys are text too.
const FREE_FORM: [&str; 2] = ["form", "steps"];

pub fn to_masked(masker: &Masker, value: &impl Serialize) -> serde_json::Result<Value> {
    let mut value = serde_json::to_value(value)?;
    mask_shaped(masker, &mut value);
    Ok(value)
}

pub fn masked<T: Serialize + DeserializeOwned>(masker: &Masker, value: &T) -> serde_json::Result<T> {
    serde_json::from_value(to_masked(masker, value)?)
}

pub fn mask_shaped(masker: &Masker, value: &mut Value) {
    match value {
        Value::String(text) => *text = masker.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_shaped(masker, item)),
        Value::Object(fields) => {
            // An answer has to give a field's name back exactly, and the engine made it from a masked label.
            let is_asked_field = fields.contains_key("secret");
            for (key, field) in fields {
                if FREE_FORM.contains(&key.as_str()) {
                    masker.mask_json(field);
                } else if !(field.is_string() && (OURS.contains(&key.as_str()) || is_asked_field && key == "name")) {
                    mask_shaped(masker, field);
                }
            }
        }
        _ => {}
    }
}

/// Masks what was read, numbers included. The keys are the client's own, and a stored file keeps its id and size.
/// An address stays whole, since it is what the client asked for.
pub fn mask_data(masker: &Masker, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_data(masker, item)),
        Value::Object(fields) => {
            let is_file = fields.get("id").and_then(Value::as_str).is_some_and(|id| FileId::parse(id).is_some());
            let text = fields.iter_mut().filter(|(key, _)| !(is_file && matches!(key.as_str(), "id" | "size")));
            text.for_each(|(_, field)| mask_data(masker, field));
        }
        _ => masker.mask_secrets_json(value),
    }
}

/// Only their own texts, so that they stay steps.
pub fn masked_steps(masker: &Masker, mut steps: Vec<Step>) -> serde_json::Result<Value> {
    fn mask(masker: &Masker, steps: &mut [Step]) {
        for Step { action, .. } in steps {
            for (_, text) in action.texts_mut().into_iter().filter(|(_, text)| template::sole_name(text).is_none()) {
                *text = masker.mask(text);
            }
            action.branches_mut().into_iter().for_each(|steps| mask(masker, steps));
        }
    }
    mask(masker, &mut steps);
    serde_json::to_value(steps)
}

pub fn masked_change(masker: &Masker, change: &RecordChange) -> RecordChange {
    let mut change = change.clone();
    match &mut change.edit {
        Edit::Set(value) => mask_data(masker, value),
        Edit::Append(rows) => rows.iter_mut().for_each(|row| mask_data(masker, row)),
    }
    let source = &mut change.source;
    (source.url, source.text) = (masker.mask(&source.url), masker.mask(&source.text));
    change
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::task::Ask;

    fn knowing(secrets: &[&str]) -> Masker {
        let masker = Masker::default();
        secrets.iter().for_each(|secret| masker.add(secret));
        masker
    }

    #[test]
    fn a_secret_that_spells_one_of_our_words_leaves_the_structure_whole() {
        let entry = json!({"step": "12", "kind": "decision", "by": "code", "target": "code 12", "elapsed_ms": 12,
            "candidates": [{"id": "12", "name": "decision"}]});
        let wanted = json!({"step": "12", "kind": "decision", "by": "code", "target": "[secret] [secret]", "elapsed_ms": 12,
            "candidates": [{"id": "12", "name": "[secret]"}]});
        assert_eq!(to_masked(&knowing(&["12", "code", "decision"]), &entry).unwrap(), wanted);
    }

    #[test]
    fn a_form_is_masked_whatever_its_labels_are() {
        let ask: Ask = serde_json::from_value(json!({"message": "Pay?", "kind": "approval", "consequence": "payment",
            "control": {"role": "button", "name": "Pay"}, "site": "a.example", "amounts": [],
            "form": {"id": "plum-77", "Card plum-77": "on"}}))
        .unwrap();
        let shown = serde_json::to_value(masked(&knowing(&["plum-77", "payment"]), &ask).unwrap()).unwrap();
        assert_eq!(shown["form"], json!({"id": "[secret]", "Card [secret]": "on"}));
        assert_eq!(shown["consequence"], "payment");
    }

    #[test]
    fn a_secret_read_as_a_number_is_masked_but_a_download_can_still_be_fetched() {
        let id = FileId::generate();
        let mut values = json!({"id": 4821, "bill": {"id": id, "name": "4821.pdf", "size": 4821}});
        mask_data(&knowing(&["4821", &id[5..15]]), &mut values);
        assert_eq!(values, json!({"id": "[secret]", "bill": {"id": id, "name": "[secret].pdf", "size": 4821}}));
    }
}
