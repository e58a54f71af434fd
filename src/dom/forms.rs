//! Which control sends a form, and which one a key presses.

use super::choices::risk_of_choosing;
use super::risk::{risk_of, risk_of_sending};
use super::role::Role;
use super::scopes::scope_of;
use super::snapshot::{Node, Snapshot};
use crate::task::Key;
use crate::text::{Phrase, Risk};

/// A longer list is of values, not of things to do.
const MAX_OPTIONS: usize = 20;

/// The button that Enter in this field presses.
pub fn default_button(field: Node) -> Option<Node> {
    let form = field.control()?.form?;
    let submits = field
        .snapshot
        .controls()
        .find(|(node, control)| control.submits && control.form == Some(form) && node.document() == field.document());
    submits.map(|(node, _)| node)
}

/// The node that a key stands to press while `focused` has the focus, if it is a key that presses.
pub fn pressed_by<'a>(key: &Key, focused: Node<'a>) -> Option<Node<'a>> {
    let is_field = focused.control().is_some_and(|control| control.field.is_some() || control.is_toggle());
    match key.key.as_str() {
        "Enter" if is_field => {
            // With no button of its form to press, a script may still send the field as the nearest button would.
            let scope = scope_of(focused);
            let near = focused
                .ancestors()
                .take_while(|outer| scope.contains(*outer))
                .find(|outer| outer.controls().any(|(_, control)| control.role == Role::Button));
            let gravest = || {
                near?
                    .controls()
                    .take(12)
                    .filter(|(_, control)| control.role == Role::Button)
                    .filter_map(|(node, _)| Some((risk_of(node)?, node)))
                    .max_by_key(|(risk, _)| *risk)
            };
            let button = default_button(focused).or_else(|| gravest().map(|(_, node)| node));
            // In a box for several lines, a bare Enter may send a message but pays for nothing.
            let adds_line = key.modifiers == 0 && focused.control().is_some_and(|control| control.kind() == "textarea");
            match button.and_then(risk_of) {
                Some(Risk::Payment) if adds_line => None,
                _ => button.or(Some(focused)),
            }
        }
        "Enter" | " " if !is_field => Some(focused),
        " " if focused.control().is_some_and(|control| control.is_toggle()) => Some(focused),
        _ => None,
    }
}

/// What a key stands to do by itself, apart from pressing a button. With no control `focused`, it goes to the page.
pub fn risk_of_key(key: &Key, focused: Option<Node>) -> Option<Risk> {
    let field = focused.and_then(|node| Some((node, node.control()?.field.as_ref()?)));
    match (key.key.as_str(), field) {
        ("Tab" | "Escape" | "Shift" | "Control" | "Alt" | "Meta", _) => None,
        ("Enter", Some((node, field))) if field.kind != "textarea" && pressed_by(key, node) == focused => {
            risk_of_sending(node)
        }
        // Arrows and letters change a closed list's choice, to any of its options.
        (_, Some((node, field))) => {
            let others = field.options.iter().filter(|option| !option.selected).take(MAX_OPTIONS);
            others.filter_map(|option| risk_of_choosing(node, &option.label)).max()
        }
        ("Delete", None) => Some(Risk::Irreversible),
        ("Backspace", None) => focused.filter(|node| node.shown_role() != Role::Button).map(|_| Risk::Irreversible),
        _ => None,
    }
}

/// A field or a box that differs from what it was `before`, with the button that sends it.
pub fn unsent<'a>(now: &'a Snapshot, before: &Snapshot) -> Option<(Node<'a>, Node<'a>)> {
    let held = |node: Node| node.control().map(|control| (control.value().map(String::from), control.checked));
    let is_set = |node: &Node| before.find(&node.handle()).is_some_and(|earlier| held(earlier) != held(*node));
    let filled = now
        .usable()
        .filter(|(_, control)| control.is_toggle() || control.value().is_some_and(|value| !value.is_empty()));
    filled.map(|(node, _)| node).filter(is_set).find_map(|field| {
        let mut buttons =
            scope_of(field).controls().filter(|(_, control)| control.field.is_none() && !control.is_link());
        let applies = buttons.find(|(_, control)| {
            Phrase::AppliesChoice.is(&control.name) || Phrase::Committing.within(&control.name).is_some()
        });
        Some((field, sender_of(field).or(applies.map(|(node, _)| node))?))
    })
}

pub fn sender_of(field: Node) -> Option<Node> {
    let buttons = || {
        scope_of(field)
            .controls()
            .filter(|(node, control)| control.field.is_none() && !control.is_toggle() && node.index > field.index)
    };
    let named = |phrase: Phrase| buttons().find(|(_, control)| phrase.is(&control.name)).map(|(node, _)| node);
    named(Phrase::SignIn).or_else(|| default_button(field)).or_else(|| named(Phrase::Proceed))
}

/// Whether pressing this may send the fields around it. Enter in a field with no button presses the field itself.
pub fn sends_form(node: Node) -> bool {
    let is_leaving = |name: &str| Phrase::Close.is(name) || Phrase::Decline.is(name);
    node.control().is_some_and(|control| {
        let is_action = control.role == Role::Button
            && control.expanded.is_none()
            && !control.operates_page
            && !is_leaving(&control.name);
        control.submits || control.field.is_some() || is_action
    })
}
