//! What a page says is wrong, after something was sent to it.

use std::collections::HashSet;

use super::changes::new_lines;
use super::control::Field;
use super::fingerprint::find_again;
use super::lines::{Line, lines};
use super::role::Role;
use super::scopes::scope_of;
use super::snapshot::{DialogKind, Node, Snapshot};
use super::walls::login_wall;
use crate::text::{self, Phrase};

/// A complaint is a sentence or two, not an article that speaks of errors.
const MAX_COMPLAINT_BYTES: usize = 300;
/// A form that comes back with more new lines than these has brought results.
const MAX_OBJECTION_LINES: usize = 12;

fn has_class_like(node: Node, words: &[&str]) -> bool {
    let class = node.class.to_lowercase();
    class.split(|letter: char| !letter.is_alphabetic()).any(|word| words.iter().any(|known| word.starts_with(known)))
}

fn is_complaint(line: &Line) -> bool {
    let near = || line.holder().lineage().take(4);
    let is_alert = near().any(|node| node.role == Role::Alert);
    let is_labelling = near().take(2).any(|node| node.control.is_some() || node.tag == "label");
    let is_styled = near().take(3).any(|node| {
        has_class_like(node, &["error", "invalid"]) && node.controls().all(|(_, control)| control.field.is_none())
    }) || is_alert && near().any(|node| has_class_like(node, &["danger"]));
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
    let new: HashSet<_> = new_lines(now, before).into_iter().collect();
    let shown =
        lines(now).filter(|line| new.contains(line.text) && is_complaint(line)).map(|line| line.text.to_owned());
    let gone = now
        .notices
        .iter()
        .filter(says_failure)
        .filter(|notice| !now.text().contains(*notice) && !before.text().contains(*notice));
    shown.chain(gone.cloned()).collect()
}

/// The site's words against a form, if `pressed` sent it and it has come back with no word that it was taken.
/// A sign-in that comes back on a new page was refused whatever is said, so then there may be none.
pub fn objection(pressed: Node, now: &Snapshot) -> Option<Vec<String>> {
    fn fields(button: Node<'_>) -> impl Iterator<Item = &Field> {
        scope_of(button).controls().filter_map(|(_, control)| control.field.as_deref())
    }
    let (before, again) = (pressed.snapshot, find_again(pressed, now).filter(|again| !again.behind)?);
    if !fields(pressed).map(|field| &field.key).eq(fields(again).map(|field| &field.key)) {
        return None;
    }
    let new: HashSet<_> = new_lines(now, before).into_iter().collect();
    let is_message = |line: &Line| {
        let is_data = |node: Node| !node.contains(again) && matches!(node.role, Role::Row | Role::Article | Role::Log);
        line.text.len() <= MAX_COMPLAINT_BYTES && !line.node().behind && !line.node().lineage().any(is_data)
    };
    let said: Vec<_> = lines(now).filter(|line| new.contains(line.text) && is_message(line)).collect();
    // What was sent may be shown back, and may speak of errors itself.
    let is_worded = |line: &Line| {
        let sent = fields(pressed).map(|field| field.value.as_str()).filter(|value| Phrase::Failure.is_in(value));
        Phrase::Failure.is_in(&sent.fold(line.text.to_owned(), |rest, value| rest.replace(value, "")))
    };
    let accepts = |line: &Line| {
        !is_worded(line) && (Phrase::Acknowledgement.is_in(line.text) || Phrase::NothingFound.is_in(line.text))
    };
    if said.iter().any(accepts) {
        return None;
    }
    let objects = |line: &&Line| {
        let is_red_sentence = line.node().red && text::is_sentence(line.text);
        is_red_sentence || is_worded(line) && line.text.contains(' ') && !is_listed(line)
    };
    let words: Vec<_> = said.iter().filter(objects).map(|line| line.text.to_owned()).collect();
    let asks_password_again =
        !now.same_document(before) && fields(again).any(|field| field.kind == "password") && login_wall(now).is_some();
    (asks_password_again || !words.is_empty() && new.len() <= MAX_OBJECTION_LINES).then_some(words)
}

fn is_listed(line: &Line) -> bool {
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
    let new: HashSet<_> = new_lines(now, before).into_iter().collect();
    let is_remark =
        |line: &Line| !is_listed(line) && text::is_sentence(line.text) && !Phrase::Acknowledgement.is_in(line.text);
    lines(now).find(|line| new.contains(line.text) && is_remark(line)).map(|line| line.text)
}
