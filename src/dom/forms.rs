//! Which control sends a form, and which one a key presses.

use super::risk::risk_of;
use super::role::Role;
use super::scopes::scope_of;
use super::snapshot::Node;
use crate::task::Key;
use crate::text::{Phrase, Risk};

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
        _ => None,
    }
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
