//! How a page and its nodes are described to people and to models.

use serde_json::{Map, Value, json};

use super::role::Role;
use super::scopes::context;
use super::snapshot::{Node, Snapshot};
use crate::task::{Candidate, ControlRef, PageView};
use crate::text;
use crate::vault::Masker;

const PAGE_VIEW_CHARS: usize = 4000;
const MODEL_TEXT_CHARS: usize = 6000;
const MAX_FIELDS: usize = 40;

/// Text is masked before it is cut, since half a secret is no longer recognised.
fn excerpt(text: &str, chars: usize, masker: &Masker) -> String {
    text::clip(&masker.mask(&text::clip(text, chars * 2)), chars)
}

pub fn page_view(snapshot: &Snapshot, masker: &Masker) -> PageView {
    PageView {
        url: snapshot.url.clone(),
        title: snapshot.title.clone(),
        text: excerpt(snapshot.text(), PAGE_VIEW_CHARS, masker),
    }
}

pub fn reference(node: Node) -> ControlRef {
    ControlRef { role: node.shown_role().to_string(), name: node.name() }
}

/// Such as `button "Save"`.
pub fn title(node: Node) -> String {
    format!("{} \"{}\"", node.shown_role(), node.name())
}

/// Such as `button "Save" in Billing`.
pub fn in_context(node: Node) -> String {
    match context(node) {
        context if context.is_empty() => title(node),
        context => format!("{} in {context}", title(node)),
    }
}

pub fn candidate(node: Node, probability: Option<f64>) -> Candidate {
    Candidate {
        id: node.key(),
        role: node.shown_role().to_string(),
        name: node.name(),
        context: context(node),
        probability,
    }
}

/// What every question about a page is told. With a layer in front, that layer is the page.
pub fn page(snapshot: &Snapshot, masker: &Masker, with_context: bool) -> Value {
    let fields = snapshot.usable().filter(|(node, control)| control.field.is_some() || node.is_chosen());
    let is_status = |node: &Node| matches!(node.role, Role::Status | Role::Alert) && !node.text().is_empty();
    json!({
        "url": excerpt(&snapshot.url, 300, masker),
        "title": snapshot.title,
        "dialog_in_front": snapshot.front_layers().next().is_some(),
        "messages": snapshot.nodes().filter(is_status).take(5).map(|node| excerpt(node.text(), 300, masker)).collect::<Vec<_>>(),
        "fields": fields.take(MAX_FIELDS).map(|(node, _)| option(node, with_context)).collect::<Vec<_>>(),
        "text": excerpt(&snapshot.front_text(), MODEL_TEXT_CHARS, masker),
    })
}

/// A node as an option. It carries all that tells it from the others, since a question sees no other's options.
pub fn option(node: Node, with_context: bool) -> Value {
    let context = if with_context { context(node) } else { String::new() };
    let mut about =
        Map::from_iter([("role".into(), node.shown_role().to_string().into()), ("name".into(), node.name().into())]);
    let mut add = |key: &str, words: String| (!words.is_empty()).then(|| about.insert(key.into(), words.into()));
    add("in", context);
    if let Some(control) = node.control() {
        add("also", control.aliases.iter().chain(&control.nearby).cloned().collect::<Vec<_>>().join(", "));
        add("value", control.value().unwrap_or_default().into());
        add("state", node.flags().into_iter().filter(|flag| *flag != "focused").collect::<Vec<_>>().join(", "));
    }
    about.into()
}
