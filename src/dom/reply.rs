//! What a site says in reply to a form: that it was taken, that it was refused, or something that may be either.
//!
//! In a reply, signs that would be too weak anywhere else are believed, unless it also says that the form was taken.

use std::collections::HashSet;

use super::changes::lines_since;
use super::complaints::{MAX_COMPLAINT_BYTES, is_banner, is_listed, is_success, was_typed};
use super::control::{Control, Field};
use super::fingerprint::find_again;
use super::lines::{Line, lines};
use super::role::Role;
use super::scopes::{is_peripheral, scope_of};
use super::snapshot::{DialogKind, Node, Snapshot};
use super::walls::login_wall;
use crate::text::{self, Action, Phrase};

/// A reply with more new lines than these has brought results, or is another page.
const MAX_NEW_LINES: usize = 12;
const MAX_BARE_LINES: usize = 6;
const MAX_NEWS_WORDS: usize = 6;
/// A number this short may name an error page.
const MAX_STATUS_DIGITS: usize = 3;

pub struct Reply<'a> {
    pressed: Node<'a>,
    now: &'a Snapshot,
    form: Form,
    /// Whether it asks for a password again.
    is_sign_in: bool,
    /// The new lines that could be a message.
    said: Vec<Line<'a>>,
    is_short: bool,
    is_taken: bool,
}

/// What has become of the form.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Filled,
    /// Still filled, behind a dialog.
    Covered,
    Emptied,
    Gone,
}

impl<'a> Reply<'a> {
    /// What `now` says to the form that `pressed` sent.
    pub fn to(pressed: Node<'a>, now: &'a Snapshot) -> Self {
        let (before, same) = (pressed.snapshot, form_again(pressed, now));
        let again = same.filter(|again| !again.behind);
        let form = match (same.is_some_and(|same| keeps_text(pressed, same)), again.is_some()) {
            (true, true) => Form::Filled,
            (true, false) => Form::Covered,
            (false, true) => Form::Emptied,
            (false, false) => Form::Gone,
        };
        let is_sign_in = again.is_some_and(|again| fields_of(again).any(|field| field.kind == "password"))
            && login_wall(now).is_some();
        let new: Vec<_> = lines_since(now, before).filter(|line| !line.node().behind).collect();
        let is_short = new.iter().filter(|line| !is_peripheral(line.node())).count() <= MAX_NEW_LINES;
        // What was typed has left the form, and stands as a line or a cell of its own.
        let is_shown = matches!(form, Form::Emptied | Form::Gone)
            && new.iter().flat_map(|line| line.text.split('\t')).any(|cell| was_typed(cell, before));
        let said: Vec<_> =
            new.into_iter().filter(|line| is_message(line, again) && !was_typed(line.text, before)).collect();
        let accepts = |words: &str| {
            (text::says_taken(words) || Phrase::NothingFound.is_in(words)) && !speaks_of_failure(words, pressed)
        };
        // In a long warning, such a word is seldom the news: "Applied days exceed your balance".
        let is_aside = |line: &Line| {
            form == Form::Filled && (is_red(line) || is_warning(line)) && line.text.split(' ').count() > MAX_NEWS_WORDS
        };
        let is_taken = is_shown
            || said.iter().any(|line| is_success(line) || accepts(line.text) && !is_aside(line))
            || now.notices.iter().any(|notice| accepts(notice));
        Self { pressed, now, form, is_sign_in, said, is_short, is_taken }
    }

    /// The site's words against the form. A sign-in that comes back on a new page needs none.
    pub fn objection(&self) -> Option<Vec<String>> {
        let Self { pressed, now, form, .. } = *self;
        let is_new_page = !now.same_document(pressed.snapshot);
        let is_bare = is_new_page && is_dead_end(now);
        if self.is_taken || matches!(form, Form::Gone | Form::Covered) && !is_bare {
            return None;
        }
        let is_titled = is_bare && now.title != pressed.snapshot.title && speaks_of_failure(&now.title, pressed);
        let objects = |line: &&Line| {
            // A form that was taken is most often emptied, so a warning over one that is still filled is about it.
            let is_marked = is_red(line)
                && (text::is_sentence(line.text) || form == Form::Filled && is_prose(line.text))
                || form == Form::Filled && is_warning(line);
            is_marked && !self.only_asks()
                || is_titled && text::is_sentence(line.text)
                || speaks_of_failure(line.text, pressed)
                    && text::has_words(line.text, 2)
                    && (is_bare || !is_listed(line))
                    && !self.counts_failures(line.text)
        };
        let words: Vec<_> = self.said.iter().filter(objects).map(|line| line.text.to_owned()).collect();
        (is_new_page && self.is_sign_in || !words.is_empty() && self.is_short).then_some(words)
    }

    /// Words that may be a refusal, though nothing proves it.
    pub fn doubt(&self) -> Option<&'a str> {
        if self.only_asks() {
            return None;
        }
        if let Some(dialog) = &self.now.dialog {
            let words = dialog.message.as_str();
            return (dialog.kind == DialogKind::Alert && !text::says_taken(words) && !self.echoes(words))
                .then_some(words);
        }
        if self.is_taken {
            return None;
        }
        let mut remarks = self.said.iter().filter(|line| is_prose(line.text));
        let first = remarks.clone().find(|line| !is_peripheral(line.node())).map(|line| line.text);
        let is_left = matches!(self.form, Form::Filled | Form::Covered) || self.is_sign_in;
        let (has_record, has_next_stage) = (self.has_record(), self.has_next_stage());
        let is_doubtful = |line: &Line| {
            let (is_first, is_in_reply) = (Some(line.text) == first, self.is_short && !is_peripheral(line.node()));
            let stated = text::without_questions(line.text);
            let is_against = speaks_of_failure(&stated, self.pressed) || Phrase::Regret.is_in(&stated);
            let is_denial = text::has_negation(&stated);
            let is_marked = is_warning(line) && (self.is_short || is_against || is_denial)
                || is_red(line) && (is_in_reply || is_first)
                || is_notice(line) && is_denial;
            let is_worded = is_against && (is_in_reply || is_first) || is_denial && is_in_reply && is_first;
            is_notice(line) && is_against
                || !has_record && (is_marked || is_worded && !has_next_stage)
                || is_left && is_in_reply && !self.echoes(line.text)
        };
        remarks.find(|line| is_doubtful(line) && !self.is_recount(line.text)).map(|line| line.text)
    }

    /// Whether the form has led to an address with a new number in it, as a new record has.
    fn has_record(&self) -> bool {
        let is_id = |part: &str| part.len() > MAX_STATUS_DIGITS && part.bytes().all(|byte| byte.is_ascii_digit());
        let path = self.now.url.split(['?', '#']).next().unwrap_or_default();
        self.form == Form::Gone && path.split('/').any(|part| is_id(part) && !self.pressed.snapshot.url.contains(part))
    }

    /// Whether the form has given way to another, whose instructions may speak of errors.
    fn has_next_stage(&self) -> bool {
        let known: HashSet<_> = self.pressed.snapshot.controls().map(|(_, control)| &control.name).collect();
        let goes_on = |control: &Control| control.field.is_some() || Phrase::Committing.is_in(&control.name);
        let mut controls = self.now.controls().map(|(_, control)| control);
        self.form == Form::Gone
            && controls.any(|control| !control.is_link() && !known.contains(&control.name) && goes_on(control))
    }

    /// A search or a calculator may give its result in any words and colour.
    fn only_asks(&self) -> bool {
        let name = self.pressed.name();
        Action::of(&name) == Action::Looks && !Phrase::Basket.is_in(&name) && !self.is_sign_in
    }

    fn echoes(&self, words: &str) -> bool {
        fields_of(self.pressed).any(|field| !field.value.is_empty() && text::contains_words(words, &field.value))
    }

    /// Whether it is the new count on a page whose subject is failures, such as "11 failed jobs".
    fn counts_failures(&self, words: &str) -> bool {
        let title = &self.pressed.snapshot.title;
        self.is_recount(words) && !text::is_sentence(words) && speaks_of_failure(title, self.pressed)
    }

    /// Whether the page had the same line with other figures, as it has a clock or a count.
    fn is_recount(&self, words: &str) -> bool {
        let letters = |line: &'_ str| line.replace(|mark: char| !mark.is_alphabetic(), "");
        let own = letters(words);
        words.contains(char::is_numeric) && self.pressed.snapshot.text().lines().any(|line| letters(line) == own)
    }
}

fn fields_of(member: Node<'_>) -> impl Iterator<Item = &Field> {
    scope_of(member).controls().filter_map(|(_, control)| control.field.as_deref())
}

/// The same control, if the page shows it again among the same fields.
fn form_again<'a>(pressed: Node, now: &'a Snapshot) -> Option<Node<'a>> {
    let has_same_fields =
        |again: Node| fields_of(pressed).map(|field| &field.key).eq(fields_of(again).map(|field| &field.key));
    find_again(pressed, now).filter(|again| has_same_fields(*again))
}

fn keeps_text(pressed: Node, again: Node) -> bool {
    let mut pairs = fields_of(pressed).zip(fields_of(again));
    pairs.any(|(sent, shown)| sent.options.is_empty() && !sent.value.is_empty() && sent.value == shown.value)
}

/// Whether the page is a few lines with nothing to do but leave.
fn is_dead_end(page: &Snapshot) -> bool {
    let only_leaves =
        |control: &Control| control.is_link() || control.field.is_none() && Action::of(&control.name) == Action::Looks;
    lines(page).nth(MAX_BARE_LINES).is_none() && page.controls().all(|(_, control)| only_leaves(control))
}

/// Whether it is short, and no part of a record beside the form.
fn is_message(line: &Line, form: Option<Node>) -> bool {
    // Rows may lay the form out.
    let has_field = |row: Node| row.controls().any(|(_, control)| control.field.is_some() && !control.is_toggle());
    let is_beside = |node: Node| form.is_some_and(|form| !node.contains(form) && !has_field(node));
    let is_record = |node: Node| {
        node.role == Role::ColumnHeader || matches!(node.role, Role::Row | Role::Article | Role::Log) && is_beside(node)
    };
    line.text.len() <= MAX_COMPLAINT_BYTES && !line.node().lineage().any(is_record)
}

/// Whether it is a sentence or a few words, and not a figure with its label.
fn is_prose(words: &str) -> bool {
    text::is_sentence(words) || words.split('\t').any(|cell| text::has_words(cell, 3))
}

fn is_red(line: &Line) -> bool {
    line.pieces().any(|(node, _)| node.red)
}

fn is_warning(line: &Line) -> bool {
    let is_label = line.node().lineage().take(2).any(|node| node.control.is_some());
    line.text.contains(char::is_alphabetic)
        && !is_label
        && !is_listed(line)
        && line.holder().lineage().take(3).any(|node| is_banner(node, &["error", "danger", "warning"]))
}

/// Whether the page sets it apart as a message, of whatever kind.
fn is_notice(line: &Line) -> bool {
    let is_one = |node: Node| {
        matches!(node.role, Role::Alert | Role::Status) || is_banner(node, &["alert", "flash", "notice", "toast"])
    };
    line.holder().lineage().take(3).any(is_one)
}

/// What was sent may be shown back, and may speak of errors itself.
fn speaks_of_failure(words: &str, pressed: Node) -> bool {
    let sent = fields_of(pressed).map(|field| field.value.as_str()).filter(|value| Phrase::Failure.is_in(value));
    Phrase::Failure.is_in(&sent.fold(words.to_owned(), |rest, value| rest.replace(value, "")))
}
