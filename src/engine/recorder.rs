//! Turns a person's inputs into steps. Keystrokes become one `enter`, and a secret becomes a `${name}`.

use super::actor::person::Given;
use super::program::names_password;
use crate::dom::pointing::record_name;
use crate::dom::private::takes_secrets;
use crate::dom::targets::{can_be_written, target_for, usage_of};
use crate::dom::{Control, Handle, Node, Role};
use crate::page::Gesture;
use crate::task::{Action, Choose, Download, Key, Secret, SecretMaterial, Slot, Target};
use crate::vault::Masker;

/// One serves one pause.
#[derive(Default)]
pub struct Recorder {
    /// The field or the dropdown that the last step worked, with which the next input may go on.
    last: Option<(Handle, Target)>,
    downloads: usize,
}

pub struct Recorded {
    pub action: Action,
    /// It takes the last step's place.
    pub amends: bool,
    /// What the step's `${name}` stands for.
    pub secret: Option<(String, Secret)>,
}

impl Recorder {
    /// `is_taken` tells the names that the task's other values have.
    pub fn record(&mut self, given: &Given, masker: &Masker, is_taken: impl Fn(&str) -> bool) -> Option<Recorded> {
        let node = given.made.node.as_ref().map(|found| found.node());
        let control = node.and_then(Node::control);
        let same = self.last.clone().filter(|(last, _)| node.is_some_and(|node| node.handle() == *last));
        let target = || {
            let by_place = || given.made.selector.clone().map(|css| Target { css: Some(css), ..Target::default() });
            same.clone()
                .map(|(_, target)| target)
                .or_else(|| target_for(node?, usage_of(node?), masker))
                .or_else(by_place)
        };
        let plain = |action| Recorded { action, amends: false, secret: None };
        let key = if let Gesture::Key(chord, _) = &given.made.gesture {
            Key::parse(chord).ok().map(|key| (chord, key.key))
        } else {
            None
        };
        let is_press = given.made.gesture == Gesture::Click
            || control.is_some_and(|control| control.field.is_none())
                && key.as_ref().is_some_and(|(_, key)| key == "Enter" || key == " ");

        let (recorded, goes_on) = if let Some(options) = given.chosen() {
            (
                Recorded { amends: same.is_some(), ..plain(Action::Choose(Choose { what: Some(target()?), options })) },
                true,
            )
        } else if let Some((value, field)) = given.value.as_ref().zip(given.node_now()) {
            let (text, secret) = written(value, field, given.made.is_secret, masker, is_taken);
            let action = Action::Enter(vec![Slot { field: target()?, text, suggestion: false }]);
            (Recorded { action, amends: same.is_some(), secret }, true)
        } else if let Some(chosen) = node.filter(|_| is_press).and_then(|node| self.option(node, masker)) {
            (Recorded { amends: true, ..plain(chosen) }, false)
        } else if is_press && control.is_some_and(Control::is_toggle) && given.node_now().is_some() {
            let set = if given.node_now().is_some_and(Node::shows_chosen) { Action::Check } else { Action::Uncheck };
            (plain(set(target()?)), false)
        } else if is_press && given.has_downloaded {
            self.downloads += 1;
            let into = if self.downloads == 1 { "download".into() } else { format!("download_{}", self.downloads) };
            (plain(Action::Download(Download { what: target()?, into })), false)
        } else if is_press {
            // A press that only moves the focus, or that lands on nothing, is no step.
            let is_idle = control.is_none_or(|control| control.field.is_some()) && !has_changed(given);
            let opens = control.is_some_and(|control| {
                control.field.is_some() || control.role == Role::ComboBox || control.expanded.is_some()
            });
            (plain(Action::Click(target().filter(|_| !is_idle && same.is_none())?)), opens)
        } else {
            // Keys that only move the caret or the focus are no steps either, and a letter may be part of a secret.
            let is_command =
                |chord: &str| chord.chars().count() > 1 || control.is_none_or(|control| control.field.is_none());
            let (chord, _) =
                key.filter(|(chord, key)| key == "Enter" || key != "Tab" && has_changed(given) && is_command(chord))?;
            (plain(Action::Press(chord.clone())), false)
        };
        self.last = node.filter(|_| goes_on).and_then(|node| Some((node.handle(), target()?)));
        Some(recorded)
    }

    /// A press on an option, after the step that opened its list, is a `choose`.
    fn option(&self, node: Node, masker: &Masker) -> Option<Action> {
        let is_option = node.lineage().take(3).any(|outer| outer.shown_role() == Role::Option);
        let (_, what) = self.last.as_ref().filter(|_| is_option && can_be_written(&node.name(), masker))?;
        Some(Action::Choose(Choose { what: Some(what.clone()), options: vec![node.name()] }))
    }
}

fn has_changed(Given { before, after, .. }: &Given) -> bool {
    before.url != after.url || before.text() != after.text() || before.controls().count() != after.controls().count()
}

/// The text of a step that enters the value, and the secret that it names if it is one.
fn written(
    value: &str,
    field: Node,
    is_secret: bool,
    masker: &Masker,
    is_taken: impl Fn(&str) -> bool,
) -> (String, Option<(String, Secret)>) {
    let holds_secret =
        |control: &Control| takes_secrets(control) || control.field.as_ref().is_some_and(|field| field.secret);
    if value.trim().is_empty()
        || !(is_secret || field.control().is_some_and(holds_secret) || masker.holds_secret(value))
    {
        return (value.into(), None);
    }
    masker.add(value);
    let is_password = field.control().is_some_and(|control| control.kind() == "password");
    let name = secret_name(&masker.mask(&field.name()), is_password, is_taken);
    (
        format!("${{{name}}}"),
        Some((name, Secret { material: SecretMaterial::Text(value.into()), hosts: vec![field.host()] })),
    )
}

/// A secret whose name says password is typed only into a password field.
pub fn secret_name(label: &str, is_password: bool, is_taken: impl Fn(&str) -> bool) -> String {
    let name =
        Some(record_name(Some(label), "")).filter(|name| !name.is_empty() && (is_password || !names_password(name)));
    let name = name.unwrap_or(if is_password { "password" } else { "secret" }.into());
    if is_taken(&name) { format!("{name}_secret") } else { name }
}
