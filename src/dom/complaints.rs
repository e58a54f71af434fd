//! What a page says is wrong, after something was sent to it.

use super::changes::lines_since;
use super::lines::Line;
use super::role::Role;
use super::snapshot::{DialogKind, Node, Snapshot};
use crate::text::{self, Phrase};

/// A complaint is a sentence or two, not an article that speaks of errors.
pub(super) const MAX_COMPLAINT_BYTES: usize = 300;

fn has_class_like(node: Node, words: &[&str]) -> bool {
    let class = node.class.to_lowercase();
    class.split(|letter: char| !letter.is_alphabetic()).any(|word| words.iter().any(|known| word.starts_with(known)))
}

/// Whether it has such a class, and is a message and not a group of fields.
pub(super) fn is_banner(node: Node, classes: &[&str]) -> bool {
    has_class_like(node, classes) && node.controls().all(|(_, control)| control.field.is_none())
}

/// Whether the page shows it as good news.
pub(super) fn is_success(line: &Line) -> bool {
    !Phrase::Failure.is_in(line.text) && line.holder().lineage().take(3).any(|node| is_banner(node, &["success"]))
}

/// Whether these very words stood in a text field. What a user wrote is not the site's word, whatever it says.
pub(super) fn was_typed(words: &str, before: &Snapshot) -> bool {
    let mut fields = before.controls().filter_map(|(_, control)| control.field.as_deref());
    words.contains(char::is_alphabetic)
        && fields.any(|field| field.options.is_empty() && field.value.trim() == words.trim())
}

fn is_complaint(line: &Line) -> bool {
    let near = || line.holder().lineage().take(4);
    let is_alert = near().any(|node| node.role == Role::Alert);
    let is_labelling = near().take(2).any(|node| node.control.is_some() || node.tag == "label");
    let is_styled = near().take(3).any(|node| is_banner(node, &["error", "invalid"]))
        || is_alert && near().any(|node| has_class_like(node, &["danger"]));
    // A record that says "Failed" is data, and so is a heading such as "Errors".
    let is_data = near().any(|node| matches!(node.role, Role::Row | Role::ListItem | Role::Article | Role::Log));
    // A dialog with fields says "Please enter" before anything is wrong.
    let is_toast = |node: Node| node.floats && node.controls().all(|(_, control)| control.field.is_none());
    let is_message = is_alert || line.node().lineage().any(|node| node.role == Role::Status || is_toast(node));
    let is_worded = || match is_message && !is_data || is_alert {
        true => Phrase::Failure.within(line.text).is_some(),
        false => !is_data && Phrase::Refusal.within(line.text).is_some(),
    };
    line.text.len() <= MAX_COMPLAINT_BYTES
        && line.text.contains(char::is_alphabetic)
        && !is_labelling
        && !line.node().behind
        && (is_styled && line.text.contains(' ') && !near().any(|node| node.role == Role::Row) || is_worded())
        && !is_success(line)
}

/// The errors that `now` shows and `before` did not, with those that have come and gone.
pub fn new_complaints(now: &Snapshot, before: &Snapshot) -> Vec<String> {
    let says_failure = |words: &&String| Phrase::Failure.within(words).is_some();
    if let Some(dialog) = &now.dialog {
        return Some(&dialog.message)
            .filter(|message| dialog.kind == DialogKind::Alert && says_failure(message))
            .cloned()
            .into_iter()
            .collect();
    }
    let shown = lines_since(now, before)
        .filter(|line| is_complaint(line) && !was_typed(line.text, before))
        .map(|line| line.text.to_owned());
    let gone = now
        .notices
        .iter()
        .filter(says_failure)
        .filter(|notice| !now.text().contains(*notice) && !before.text().contains(*notice));
    shown.chain(gone.cloned()).collect()
}

pub(super) fn is_listed(line: &Line) -> bool {
    line.node().lineage().any(|node| matches!(node.role, Role::Row | Role::ListItem | Role::Article))
}

/// The fields of a form or a section that the page marks as wrong.
pub fn invalid_fields(scope: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    scope
        .controls()
        .filter(|(_, control)| control.field.as_ref().is_some_and(|field| field.invalid))
        .map(|(node, _)| node)
}

/// A new sentence that does not say that anything was taken. It may be a refusal in words of the site's own.
pub fn new_remark<'a>(now: &'a Snapshot, before: &Snapshot) -> Option<&'a str> {
    let is_remark =
        |line: &Line| !is_listed(line) && text::is_sentence(line.text) && !Phrase::Acknowledgement.is_in(line.text);
    lines_since(now, before).find(is_remark).map(|line| line.text)
}
