//! What a person is shown of a press that needs their approval.

use indexmap::IndexMap;

use super::amounts::{amounts_in, amounts_paid_by};
use super::role::Role;
use super::scopes::{own_words, scope_of};
use super::snapshot::Node;
use super::surroundings::{Surroundings, titles};
use crate::task::{Amount, Approval, Consequence, ControlRef};
use crate::text::{self, Action};
use crate::vault::{Masker, is_credential};

/// More of a form than a person would check.
const MAX_FIELDS: usize = 60;
const MAX_SUBJECT_CHARS: usize = 400;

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
            let is_hidden = control.is_text_box() && is_credential(&name, value);
            let value = if is_hidden { Masker::MARK } else { value };
            let label = if form.contains_key(&name) { format!("{name} ({})", form.len() + 1) } else { name };
            form.insert(label, text::clip(&masker.mask(value), 200));
        }
    }
    let mut amounts = if consequence == Consequence::Payment { amounts_paid_by(node) } else { amounts_in(scope) };
    // A list is about to hold the option that `control` names, not the one that it shows.
    if node.control().is_some_and(|list| list.kind() == "select") {
        let label = node.name();
        amounts.retain(|amount| amount.label != label);
        let prices = text::amounts(&control.name, node.language()).into_iter();
        amounts.extend(
            prices.filter_map(|price| {
                Some(Amount { label: label.clone(), value: price.value?, currency: price.currency })
            }),
        );
    }
    let subject = text::clip(&masker.mask(&subject_of(node)), MAX_SUBJECT_CHARS);
    Approval { consequence, control, subject, site: node.host(), form, amounts }
}

/// What a press acts on: the words of its own row, dialog or section, after its heading.
fn subject_of(node: Node) -> String {
    if let Some(dialog) = &node.snapshot.dialog {
        return dialog.message.clone();
    }
    let around = Surroundings::of(node, |action| action >= Action::Removes);
    let (titles, mut lines) = (titles(node), around.own.lines().collect::<Vec<_>>());
    // A bulk action acts on the rows that are ticked, and a key on the one that has the focus.
    let scope = scope_of(node);
    let is_ticked = |row: &Node| {
        row.role == Role::Row
            && !row.contains(node)
            && (row.selected || row.controls().any(|(_, control)| control.checked == Some(true)))
    };
    let ticked: Vec<String> = scope.subtree().filter(is_ticked).take(MAX_FIELDS).map(own_words).collect();
    if !ticked.is_empty() {
        lines = ticked.iter().map(String::as_str).collect();
    } else if matches!(node.shown_role(), Role::Row | Role::Option | Role::TreeItem | Role::GridCell) {
        lines = node.text().lines().collect();
    }
    let title = titles.lines().next().filter(|title| !lines.contains(title));
    title.into_iter().chain(lines).collect::<Vec<_>>().join(" · ")
}
