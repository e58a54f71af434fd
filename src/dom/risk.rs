//! What a press stands to do, going by the page alone.

use super::control::Control;
use super::role::Role;
use super::scopes::{context, scope_of};
use super::snapshot::{DialogKind, Node};
use crate::text::{self, Phrase, Risk};

/// The longest text that counts as the question which a bare "Yes" answers.
const MAX_QUESTION_CHARS: usize = 1500;

pub fn could_commit(node: Node) -> bool {
    node.control().is_none_or(|control| !control.only_sets_value())
}

/// What a press on this node stands to do, by its words, the question that it answers and the form that it sends.
pub fn risk_of(node: Node) -> Option<Risk> {
    // Words inside a control are pressed as that control.
    let node = node.lineage().take(6).find(|outer| outer.control.is_some()).unwrap_or(node);
    let is_alert = node.snapshot.dialog.as_ref().is_some_and(|dialog| dialog.kind == DialogKind::Alert);
    // A point in a screenshot belongs to the whole page, whose words are not its name.
    if !could_commit(node) || is_alert || node.parent().is_none() {
        return None;
    }
    let name = node.name();
    let names: Vec<&str> = node.control().map_or_else(|| vec![&*name], |control| control.names().collect());
    let by_words = names.iter().filter_map(|name| text::risk_of_control(name)).max();
    let affirms = Phrase::Affirming.is(&name) || Phrase::Committing.within(&name).is_some() && in_dialog(node);
    let by_question = affirms.then(|| text::risk_of_question(&question_of(node))).flatten();
    let commits = by_words.is_some() || Phrase::Committing.within(&name).is_some();
    let is_priced = commits
        && !node.control().is_some_and(Control::is_link)
        && name.len() < 60
        && !text::amounts(&name, node.language()).is_empty();
    let sends =
        commits || Phrase::Proceed.within(&name).is_some() || node.control().is_some_and(|control| control.submits);
    let by_form = (is_priced || sends && holds_card(scope_of(node))).then_some(Risk::Payment);
    by_words.max(by_question).max(by_form)
}

/// Whether it is the OK of a `confirm()` or `prompt()`, which is what lets the press that raised it go ahead.
pub fn confirms(node: Node) -> bool {
    node.snapshot.dialog.as_ref().is_some_and(|dialog| dialog.kind != DialogKind::Alert) && node.name() == "OK"
}

fn in_dialog(node: Node) -> bool {
    node.ancestors().any(|outer| outer.in_front || outer.role.is_dialog())
}

/// The nearest words around a control that are not themselves on controls, with the heading above them.
fn question_of(node: Node) -> String {
    let mut question = String::new();
    for outer in node.ancestors() {
        let words = outer.text_without(|part| part.control.is_some());
        if words.len() > MAX_QUESTION_CHARS && !question.is_empty() {
            break;
        }
        question = text::clip(&words, MAX_QUESTION_CHARS);
        let is_whole = outer.in_front || outer.role.is_dialog() || outer.role == Role::Main;
        if is_whole || question.contains('?') || !in_dialog(node) && question.len() > 40 {
            break;
        }
    }
    format!("{}\n{question}", context(node))
}

pub fn holds_card(scope: Node) -> bool {
    scope.controls().any(|(_, control)| {
        control.field.as_ref().is_some_and(|field| {
            let is_card = field.autocomplete.contains("cc-")
                || control.names().any(|name| Phrase::CardField.within(name).is_some());
            is_card && !field.value.is_empty()
        })
    })
}
