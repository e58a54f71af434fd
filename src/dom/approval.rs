//! What a person is shown of a press that needs their approval.

use indexmap::IndexMap;

use super::amounts::{amounts_in, amounts_paid_by};
use super::scopes::scope_of;
use super::snapshot::Node;
use crate::task::{Approval, Consequence, ControlRef};
use crate::text;
use crate::vault::Masker;

/// More of a form than a person would check.
const MAX_FIELDS: usize = 60;

pub fn approval_for(node: Node, control: ControlRef, consequence: Consequence, masker: &Masker) -> Approval {
    let scope = scope_of(node);
    let mut form = IndexMap::new();
    if let Some(dialog) = &node.snapshot.dialog {
        form.insert("Question".to_owned(), text::clip(&masker.mask(&dialog.message), 500));
    }
    for (_, control) in scope.controls() {
        let value =
            control.value().filter(|value| !value.is_empty()).or((control.checked == Some(true)).then_some("checked"));
        if let Some(value) = value.filter(|_| form.len() < MAX_FIELDS) {
            let name = masker.mask(&control.name);
            let label = if form.contains_key(&name) { format!("{name} ({})", form.len() + 1) } else { name };
            form.insert(label, text::clip(&masker.mask(value), 200));
        }
    }
    let amounts = if consequence == Consequence::Payment { amounts_paid_by(scope) } else { amounts_in(scope) };
    Approval { consequence, control, site: node.host(), form, amounts }
}
