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
use crate::text::{self, Action, Phrase};

/// A complaint is a sentence or two, not an article that speaks of errors.
const MAX_COMPLAINT_BYTES: usize = 300;
/// A form that comes back with more new lines than these has brought results.
const MAX_NEW_LINES: usize = 12;
/// A page of no more lines than these, and no fields, is a message.
const MAX_BARE_LINES: usize = 6;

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

/// The site's words against the form that `pressed` sent, where that has come back or given way to a bare message,
/// with no word that it was taken. A sign-in that comes back on a new page was refused, so then there may be no words.
pub fn objection(pressed: Node, now: &Snapshot) -> Option<Vec<String>> {
    let (before, again) = (pressed.snapshot, form_again(pressed, now));
    let is_new_page = !now.same_document(before);
    let is_bare = is_new_page
        && lines(now).count() <= MAX_BARE_LINES
        && now.controls().all(|(_, control)| control.field.is_none());
    if again.is_none() && !is_bare {
        return None;
    }
    let new: HashSet<_> = new_lines(now, before).into_iter().collect();
    let is_data = |node: Node| {
        matches!(node.role, Role::Row | Role::Article | Role::Log) && again.is_some_and(|again| !node.contains(again))
    };
    let is_message = |line: &Line| {
        line.text.len() <= MAX_COMPLAINT_BYTES && !line.node().behind && !line.node().lineage().any(is_data)
    };
    let said: Vec<_> = lines(now).filter(|line| new.contains(line.text) && is_message(line)).collect();
    // What was sent may be shown back, and may speak of errors itself.
    let is_worded = |words: &str| {
        let sent = fields_of(pressed).map(|field| field.value.as_str()).filter(|value| Phrase::Failure.is_in(value));
        Phrase::Failure.is_in(&sent.fold(words.to_owned(), |rest, value| rest.replace(value, "")))
    };
    let accepts = |line: &Line| {
        !is_worded(line.text) && (Phrase::Acknowledgement.is_in(line.text) || Phrase::NothingFound.is_in(line.text))
    };
    if said.iter().any(accepts) {
        return None;
    }
    // A search or a calculator may give its result in red.
    let only_asks = Action::of(&pressed.name()) == Action::Looks && !Phrase::Basket.is_in(&pressed.name());
    let is_titled = is_bare && now.title != before.title && is_worded(&now.title);
    let objects = |line: &&Line| {
        (is_titled || line.node().red && !only_asks) && text::is_sentence(line.text)
            || is_worded(line.text) && line.text.contains(' ') && (is_bare || !is_listed(line))
    };
    let words: Vec<_> = said.iter().filter(objects).map(|line| line.text.to_owned()).collect();
    let asks_password = |again| fields_of(again).any(|field| field.kind == "password") && login_wall(now).is_some();
    let is_refused = is_new_page && again.is_some_and(asks_password) || !words.is_empty() && new.len() <= MAX_NEW_LINES;
    is_refused.then_some(words)
}

/// The same control, if the page shows it again among the same fields.
fn form_again<'a>(pressed: Node, now: &'a Snapshot) -> Option<Node<'a>> {
    let has_same_fields =
        |again: Node| fields_of(pressed).map(|field| &field.key).eq(fields_of(again).map(|field| &field.key));
    find_again(pressed, now).filter(|again| !again.behind && has_same_fields(*again))
}

fn fields_of(member: Node<'_>) -> impl Iterator<Item = &Field> {
    scope_of(member).controls().filter_map(|(_, control)| control.field.as_deref())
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
