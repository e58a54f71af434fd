//! Options, tick boxes and switches: what choosing one does at once, and what it leaves for a button to do.

use super::charges::Money;
use super::control::Control;
use super::role::Role;
use super::scopes::{is_item, scope_of};
use super::snapshot::Node;
use super::surroundings::{Surroundings, action_of, titles};
use crate::text::{self, Action, Phrase, Risk};

/// What choosing this option of a list does at once. For a tick box or a switch, the option is its own label.
pub fn risk_of_choosing(node: Node, option: &str) -> Option<Risk> {
    let control = node.control()?;
    let is_immediate = control.acts_on_change || control.role == Role::Option || !has_sender(node, control);
    if !is_immediate || control.is_toggle() && control.checked == Some(true) {
        return None;
    }
    let around = Surroundings::of(node, |action| action >= Action::Advances);
    let (_, money) = Money::around(node, &around);
    let is_priced = !text::amounts(option, node.language()).is_empty();
    let says_so = Phrase::Charge.is_in(option) && Phrase::AtOnce.is_in(option);
    let buys = is_priced && Action::leading(option) == Action::Pays && (money.stored || money.charge);
    if (money.at_once || says_so) && (is_priced || money.amount) || buys {
        return Some(Risk::Payment);
    }
    // A tick box by itself marks a row or a to-do, whatever that is called.
    let only_marks = matches!(control.role, Role::Checkbox | Role::Radio) && !Phrase::Warning.is_in(&around.own);
    let is_setting = control.role == Role::Switch || control.field.is_some() && !Phrase::Narrows.is(&control.name);
    let is_warned = is_setting && Phrase::Warning.is_in(&around.own) && around.others().next().is_none();
    let is_warned = is_warned && !matches!(Action::leading(option), Action::Looks | Action::Edits);
    risk_of_words(node, control, option).filter(|_| !only_marks).or(is_warned.then_some(Risk::Irreversible))
}

/// The gravest thing that the choices made in a button's form tell it to do.
pub fn carried_by(button: Node, around: &Surroundings) -> Option<Risk> {
    let form = button.control().and_then(|control| control.form);
    let in_form = form.map(|_| scope_of(button).subtree()).into_iter().flatten();
    let chosen = in_form.chain(around.own_nodes()).filter_map(Node::with_control).filter_map(|(node, control)| {
        let option = match control.checked {
            Some(true) => Some(control.name.as_str()),
            _ => control.value().filter(|_| !control.is_text_box()),
        };
        risk_of_words(node, control, option?)
    });
    chosen.max()
}

/// "Send me news" and "Pay by card" are preferences, so outside a list of actions only deleting counts.
fn risk_of_words(node: Node, control: &Control, option: &str) -> Option<Risk> {
    let action = Action::leading(option);
    if Phrase::Warning.is_in(option) {
        return Some(Risk::Irreversible);
    }
    if action < Action::Removes {
        return None;
    }
    let list = node.lineage().find(|outer| matches!(outer.role, Role::ListBox | Role::Group | Role::RadioGroup));
    let mut names = vec![list.map_or_else(String::new, |list| list.name())];
    names.extend(control.field.iter().flat_map(|field| [control.name.clone(), field.key.clone()]));
    names.extend(control.field.iter().filter_map(|field| Some(field.options.first()?.label.clone())));
    if control.is_toggle() {
        names.extend(titles(node).lines().next().map(str::to_owned));
    }
    let names = names.join("\n");
    let is_suggestion = control.role == Role::Option
        && node.snapshot.focused().is_some_and(|(_, typed)| typed.is_text_box() && typed.value() != Some(""))
        && !Phrase::ActionMenu.is_in(&names);
    // A row's tick box is named after the row.
    let row = node.ancestors().take(3).find(|outer| control.is_toggle() && outer.role == Role::Row && is_item(*outer));
    let names_row = row.is_some_and(|row| row.text().contains(option) && option.contains(' '));
    if Phrase::Narrows.is_in(&names) || is_suggestion || names_row {
        return None;
    }
    match action {
        Action::Deletes => Some(Risk::Irreversible),
        Action::Removes if Phrase::ActionMenu.is_in(&names) && !Phrase::Undoable.is_in(option) => {
            Some(Risk::Irreversible)
        }
        _ => action.risk().filter(|_| Phrase::ActionMenu.is_in(&names)),
    }
}

/// Whether a button stands ready to send the choice. If none does, the choice must act by itself.
fn has_sender(node: Node, control: &Control) -> bool {
    let submits = |other: &Control| other.submits && other.form == control.form;
    let sends = |(button, other): (Node, &Control)| {
        let action = || action_of(button);
        submits(other) || other.role == Role::Button && action() >= Action::Edits && action() != Action::Removes
    };
    let is_switch = control.role == Role::Switch && control.form.is_none();
    let scope = scope_of(node).lineage().find(|outer| !matches!(outer.role, Role::Group | Role::RadioGroup));
    !is_switch && scope.is_some_and(|scope| scope.controls().any(sends))
}
