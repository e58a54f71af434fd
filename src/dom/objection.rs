//! Whether a form was refused, where it has come back or given way to a bare message.
//!
//! On such a page, signs that would be too weak anywhere else are believed, unless it also says that the form was taken.

use std::collections::HashSet;

use super::changes::new_lines;
use super::complaints::{MAX_COMPLAINT_BYTES, is_banner, is_listed};
use super::control::{Control, Field};
use super::fingerprint::find_again;
use super::lines::{Line, lines};
use super::role::Role;
use super::scopes::scope_of;
use super::snapshot::{Node, Snapshot};
use super::walls::login_wall;
use crate::text::{self, Action, Phrase};

/// A form that comes back with more new lines than these has brought results.
const MAX_NEW_LINES: usize = 12;
const MAX_BARE_LINES: usize = 6;

/// The site's words against the form that `pressed` sent. A sign-in that comes back on a new page needs none.
pub fn objection(pressed: Node, now: &Snapshot) -> Option<Vec<String>> {
    let (before, again) = (pressed.snapshot, form_again(pressed, now));
    let is_new_page = !now.same_document(before);
    let is_bare = is_new_page && is_dead_end(now);
    if again.is_none() && !is_bare {
        return None;
    }
    let new: HashSet<_> = new_lines(now, before).into_iter().collect();
    let said: Vec<_> = lines(now).filter(|line| new.contains(line.text) && is_message(line, again)).collect();
    let is_worded = |line: &Line| speaks_of_failure(line.text, pressed);
    let accepts = |line: &Line| Phrase::Taken.is_in(line.text) || Phrase::NothingFound.is_in(line.text);
    if said.iter().any(|line| accepts(line) && !is_worded(line)) {
        return None;
    }
    // A search or a calculator may give its result in red.
    let only_asks = Action::of(&pressed.name()) == Action::Looks && !Phrase::Basket.is_in(&pressed.name());
    let is_titled = is_bare && now.title != before.title && speaks_of_failure(&now.title, pressed);
    // A form that was taken is most often emptied, so a warning over one that is still filled is about that form.
    let is_filled = again.is_some_and(|again| keeps_text(pressed, again));
    let objects = |line: &&Line| {
        let is_marked = line.node().red && text::is_sentence(line.text) || is_filled && is_warning(line);
        is_marked && !only_asks
            || is_titled && text::is_sentence(line.text)
            || is_worded(line) && line.text.contains(' ') && (is_bare || !is_listed(line))
    };
    let words: Vec<_> = said.iter().filter(objects).map(|line| line.text.to_owned()).collect();
    let asks_password = |again| fields_of(again).any(|field| field.kind == "password") && login_wall(now).is_some();
    let is_refused = is_new_page && again.is_some_and(asks_password) || !words.is_empty() && new.len() <= MAX_NEW_LINES;
    is_refused.then_some(words)
}

fn fields_of(member: Node<'_>) -> impl Iterator<Item = &Field> {
    scope_of(member).controls().filter_map(|(_, control)| control.field.as_deref())
}

/// The same control, if the page shows it again among the same fields.
fn form_again<'a>(pressed: Node, now: &'a Snapshot) -> Option<Node<'a>> {
    let has_same_fields =
        |again: Node| fields_of(pressed).map(|field| &field.key).eq(fields_of(again).map(|field| &field.key));
    find_again(pressed, now).filter(|again| !again.behind && has_same_fields(*again))
}

fn keeps_text(pressed: Node, again: Node) -> bool {
    let mut pairs = fields_of(pressed).zip(fields_of(again));
    pairs.any(|(sent, shown)| sent.options.is_empty() && !sent.value.is_empty() && sent.value == shown.value)
}

/// Whether the page is a few lines, with nothing to do but leave.
fn is_dead_end(page: &Snapshot) -> bool {
    let only_leaves =
        |control: &Control| control.is_link() || control.field.is_none() && Action::of(&control.name) == Action::Looks;
    lines(page).nth(MAX_BARE_LINES).is_none() && page.controls().all(|(_, control)| only_leaves(control))
}

/// Whether it is short, and no part of a record beside the form.
fn is_message(line: &Line, form: Option<Node>) -> bool {
    let is_record = |node: Node| {
        matches!(node.role, Role::Row | Role::Article | Role::Log) && form.is_some_and(|form| !node.contains(form))
    };
    line.text.len() <= MAX_COMPLAINT_BYTES && !line.node().behind && !line.node().lineage().any(is_record)
}

fn is_warning(line: &Line) -> bool {
    let is_label = line.node().lineage().take(2).any(|node| node.control.is_some());
    line.text.contains(char::is_alphabetic)
        && !is_label
        && !is_listed(line)
        && line.holder().lineage().take(3).any(|node| is_banner(node, &["error", "danger", "warning"]))
}

/// What was sent may be shown back, and may speak of errors itself.
fn speaks_of_failure(words: &str, pressed: Node) -> bool {
    let sent = fields_of(pressed).map(|field| field.value.as_str()).filter(|value| Phrase::Failure.is_in(value));
    Phrase::Failure.is_in(&sent.fold(words.to_owned(), |rest, value| rest.replace(value, "")))
}
