//! What a press stands to do, going by the page alone.
//!
//! A label is one of a few kinds of `Action`. The gravest kinds are gated by their words. Each of the others is gated
//! when its surroundings show enough, and the less its words say, the more they must show.

mod finality;
mod payment;
mod press;

use press::Press;
use url::Url;

use super::charges::holds_card;
use super::choices::{carried_by, risk_of_choosing};
use super::control::Control;
use super::matching::is_search_box;
use super::navigation::{address, address_deletes, is_plain_link, leaves, only_leads};
use super::scopes::scope_of;
use super::snapshot::{DialogKind, Node, Snapshot};
use super::surroundings::action_of;
use crate::text::{self, Action, Risk};

/// How far above the words that are pressed their control may be.
const MAX_CONTROL_DEPTH: usize = 6;

/// Whether a press could commit anything at all, so that a model's opinion of it is worth having.
pub fn could_commit(node: Node) -> bool {
    let node = pressed(node);
    let Some(control) = node.control() else { return true };
    let is_idle = control.only_sets_value()
        || only_leads(node)
        || match action_of(node) {
            Action::Looks => true,
            Action::Unknown | Action::Edits => is_plain_link(node),
            _ => false,
        };
    !is_idle || risk_of(node).is_some()
}

/// What a press on this node stands to do.
pub fn risk_of(node: Node) -> Option<Risk> {
    let node = pressed(node);
    let is_alert = node.snapshot.dialog.as_ref().is_some_and(|dialog| dialog.kind == DialogKind::Alert);
    // A point in a screenshot belongs to the whole page, whose words are not its name.
    if is_alert || node.parent().is_none() || only_leads(node) {
        return None;
    }
    match node.control() {
        None => text::risk_of_control(&node.name()),
        Some(control) if control.field.is_some() => None,
        Some(control) if control.only_sets_value() => risk_of_choosing(node, &control.name),
        Some(control) => risk_of_button(&Press::new(node, control, action_of(node))),
    }
}

fn risk_of_button(press: &Press) -> Option<Risk> {
    if press.only_acknowledges() {
        return None;
    }
    if payment::pays(press) {
        return Some(Risk::Payment);
    }
    let sends_choices = !matches!(press.action, Action::Looks | Action::Removes) && !leaves(press.node);
    let carried = sends_choices.then(|| carried_by(press.node, press.around())).flatten();
    press.answer().max(carried).or_else(|| finality::is_final(press).then_some(Risk::Irreversible))
}

/// What Enter stands to do in a field whose form has no button.
pub fn risk_of_sending(field: Node) -> Option<Risk> {
    let control = field.control().filter(|control| !is_search_box(control))?;
    (holds_card(scope_of(field)) || payment::pays(&Press::new(field, control, Action::Edits))).then_some(Risk::Payment)
}

/// What dropping something on this node stands to do.
pub fn risk_of_dropping(onto: Node) -> Option<Risk> {
    let name = pressed(onto).name();
    let is_bin = text::words(&name).len() <= 3 && text::is_bin(&name) || Action::of(&name) == Action::Deletes;
    risk_of(onto).max(is_bin.then_some(Risk::Irreversible))
}

/// What opening an address stands to do, and the link on the page that has that address.
pub fn risk_of_opening<'a>(snapshot: &'a Snapshot, url: &Url) -> Option<(Risk, Option<Node<'a>>)> {
    let has_address = |control: &Control| control.href.as_deref() == Some(url.as_str());
    let links = snapshot.controls().filter(|(node, control)| has_address(control) && address(*node).is_some());
    match links.map(|(link, _)| (risk_of(link), link)).max_by_key(|(risk, _)| *risk) {
        Some((risk, link)) => Some((risk?, Some(link))),
        // The link may have been read on an earlier page.
        None => address_deletes(url).then_some((Risk::Irreversible, None)),
    }
}

/// Whether it is the OK of a `confirm()` or `prompt()`, which is what lets the press that raised it go ahead.
pub fn confirms(node: Node) -> bool {
    node.snapshot.dialog.as_ref().is_some_and(|dialog| dialog.kind != DialogKind::Alert) && node.name() == "OK"
}

/// Words inside a control are pressed as that control.
fn pressed(node: Node) -> Node {
    node.lineage().take(MAX_CONTROL_DEPTH).find(|outer| outer.control.is_some()).unwrap_or(node)
}
