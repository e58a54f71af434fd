//! Recognises sign-in walls and challenges.

use super::control::Control;
use super::lines::{Line, lines};
use super::matching::{is_search_box, split_boxes};
use super::role::Role;
use super::scopes::{is_peripheral, scope_of};
use super::snapshot::{Node, Snapshot};
use crate::task::AskedField;
use crate::text::{self, Phrase};
use crate::vault::Masker;

/// A page with more to do than this, outside its menus, is not a wall but has a sign-in box on it.
const MAX_OTHER_CONTROLS: usize = 12;

/// A wall says what it wants in a line, not in an article.
const MAX_NOTICE_BYTES: usize = 300;

pub struct Login<'a> {
    pub wants: &'static str,
    pub fields: Vec<Node<'a>>,
}

/// Whether the part of the page that a person is faced with says such a thing.
pub fn says(snapshot: &Snapshot, phrase: Phrase) -> bool {
    saying(snapshot, phrase).next().is_some()
}

fn saying(snapshot: &Snapshot, phrase: Phrase) -> impl Iterator<Item = Line<'_>> {
    let lines = lines(snapshot).filter(|line| line.text.len() <= MAX_NOTICE_BYTES && !line.node().behind);
    lines.filter(move |line| phrase.within(line.text).is_some() && !is_peripheral(line.node()))
}

/// A link such as "Two-factor authentication" only leads to a setting.
fn asks_for_code(snapshot: &Snapshot) -> bool {
    let is_link =
        |line: &Line| line.holder().lineage().take(3).any(|node| node.control().is_some_and(Control::is_link));
    saying(snapshot, Phrase::CodeWall).any(|line| !is_link(&line))
}

pub fn is_called(control: &Control, phrase: Phrase) -> bool {
    let key = control.field.as_ref().map(|field| field.key.as_str());
    control.names().chain(control.nearby.as_deref()).chain(key).any(|name| phrase.within(name).is_some())
}

fn completes(control: &Control, token: &str) -> bool {
    control.field.as_ref().is_some_and(|field| field.autocomplete.contains(token))
}

fn is_code_box(control: &Control) -> bool {
    completes(control, "one-time-code") || is_called(control, Phrase::OneTimeCode)
}

/// A bare "Code" may as well be a product's, and a field's key says "code" whatever its label asks for.
fn may_be_code_box(control: &Control) -> bool {
    control.names().chain(control.nearby.as_deref()).any(|name| Phrase::CodeField.is_in(name))
}

pub fn login_wall(snapshot: &Snapshot) -> Option<Login<'_>> {
    let faced: Vec<_> =
        snapshot.usable().filter(|(node, control)| !is_peripheral(*node) && !control.disabled).collect();
    let is_open = |control: &Control| {
        control.is_text_box() && !is_search_box(control) && control.field.as_ref().is_some_and(|field| !field.read_only)
    };
    let mut boxes: Vec<_> = faced.iter().copied().filter(|(_, control)| is_open(control)).collect();
    if let Some(spread) = boxes.iter().map(|(node, _)| split_boxes(*node)).find(|spread| !spread.is_empty()) {
        boxes.retain(|(node, _)| !spread[1..].contains(node));
    }
    let first =
        |test: &dyn Fn(&Control) -> bool| boxes.iter().find(|(_, control)| test(control)).map(|(node, _)| *node);
    let offers = |scope: Node, phrase| {
        scope.controls().any(|(_, control)| !control.is_link() && control.field.is_none() && is_called(control, phrase))
    };
    let signs_in = |scope: Node| {
        offers(scope, Phrase::SignIn)
            || scope.subtree().any(|node| node.role == Role::Heading && Phrase::SignIn.within(node.text()).is_some())
    };
    let is_user = |control: &Control| {
        control.kind() == "email" || completes(control, "username") || is_called(control, Phrase::UserField)
    };
    let password = first(&|control| control.kind() == "password" && !completes(control, "new-password"));
    // A password's box that stands loose on a page, with nothing to say that it lets anybody in, is a field like others.
    let is_entrance = |field: Node| {
        let is_set_apart =
            field.control().is_some_and(|control| control.form.is_some()) || snapshot.front_layers().next().is_some();
        let is_all_there_is = snapshot.usable().all(|(_, control)| !control.is_link());
        is_set_apart || is_all_there_is || boxes.len() > 1 || says(snapshot, Phrase::LoginWall)
    };
    let (wants, anchor) = if let Some(password) = password
        .filter(|field| signs_in(scope_of(*field)) || is_entrance(*field) && !offers(scope_of(*field), Phrase::SignUp))
    {
        ("signing in", Some(password))
    } else if let Some(code) = first(&is_code_box)
        .or_else(|| {
            first(&may_be_code_box).filter(|code| {
                asks_for_code(snapshot)
                    || boxes.len() == 1 && (signs_in(scope_of(*code)) || offers(scope_of(*code), Phrase::Verify))
            })
        })
        .or_else(|| first(&|_| true).filter(|_| boxes.len() == 1 && asks_for_code(snapshot)))
    {
        ("a one-time code", Some(code))
    } else if says(snapshot, Phrase::PhoneWall) {
        ("phone verification", first(&|_| true))
    } else if let Some(user) = first(&is_user)
        .filter(|user| boxes.len() == 1 && (signs_in(scope_of(*user)) || says(snapshot, Phrase::LoginWall)))
    {
        ("signing in", Some(user))
    } else if boxes.is_empty() && says(snapshot, Phrase::LoginWall) {
        ("signing in", None)
    } else {
        return None;
    };
    let form = anchor.map(scope_of).filter(|form| form.parent().is_some());
    let is_inside = |node: &Node| form.is_none_or(|form| form.contains(*node));
    let fields: Vec<_> = boxes.iter().map(|(node, _)| *node).filter(is_inside).collect();
    let others = faced.iter().filter(|(node, _)| form.is_none() || !is_inside(node)).count();
    let passwords =
        fields.iter().filter(|node| node.control().is_some_and(|control| control.kind() == "password")).count();
    let blocks = snapshot.front_layers().next().is_some() || others <= MAX_OTHER_CONTROLS;
    (blocks && fields.len() <= 3 && passwords <= 1).then_some(Login { wants, fields })
}

pub fn has_challenge(snapshot: &Snapshot) -> bool {
    says(snapshot, Phrase::Challenge) || snapshot.usable().any(|(_, control)| is_called(control, Phrase::Challenge))
}

pub fn asked_fields(login: &Login, masker: &Masker) -> Vec<AskedField> {
    let mut fields = Vec::<AskedField>::new();
    for (node, control) in login.fields.iter().filter_map(|node| node.with_control()) {
        let is_code = login.wants == "a one-time code" || is_code_box(control) || may_be_code_box(control);
        let label = if split_boxes(node).is_empty() && !control.name.is_empty() {
            masker.mask(&control.name)
        } else if is_code {
            "Code".into()
        } else {
            control.kind().into()
        };
        let mut name = text::words(&label).into_iter().take(4).collect::<Vec<_>>().join("_");
        if name.is_empty() || fields.iter().any(|field| field.name == name) {
            name = format!("field_{}", fields.len() + 1);
        }
        fields.push(AskedField { name, label, secret: is_code || control.kind() == "password" });
    }
    fields
}

/// Challenges go to a person, even when a step names their checkbox.
pub fn is_challenge(node: Node) -> bool {
    let in_widget =
        || node.ancestors().any(|outer| outer.tag == "iframe" && outer.label.to_lowercase().contains("captcha"));
    node.control().is_some_and(|control| !control.is_link() && is_called(control, Phrase::Challenge)) || in_widget()
}
