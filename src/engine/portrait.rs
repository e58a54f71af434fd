//! How a page and its nodes are described to people and to models.

use serde_json::{Map, Value, json};

use crate::models::Choice;
use crate::sight::{Node, Screen};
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

pub fn page_view(screen: &Screen, masker: &Masker) -> PageView {
    PageView {
        url: screen.url.clone(),
        title: screen.title.clone(),
        text: excerpt(screen.text(), PAGE_VIEW_CHARS, masker),
    }
}

pub fn reference(node: Node) -> ControlRef {
    ControlRef { role: node.shown_role().into(), name: node.name() }
}

/// Such as `button "Save"`.
pub fn title(node: Node) -> String {
    format!("{} \"{}\"", node.shown_role(), node.name())
}

pub fn candidate(node: Node, probability: Option<f64>) -> Candidate {
    Candidate {
        id: node.key(),
        role: node.shown_role().into(),
        name: node.name(),
        context: node.context(),
        probability,
    }
}

/// A node as an option. It carries all that tells it from the others, since a question sees no other's options.
pub fn choice(node: Node, with_context: bool) -> Choice {
    let context = if with_context { node.context() } else { String::new() };
    let mut about = Map::from_iter([("role".into(), node.shown_role().into()), ("name".into(), node.name().into())]);
    let mut add = |key: &str, words: String| (!words.is_empty()).then(|| about.insert(key.into(), words.into()));
    add("in", context.clone());
    if let Some(control) = node.control() {
        add("also", control.aliases.iter().chain(&control.nearby).cloned().collect::<Vec<_>>().join(", "));
        add("value", control.value().unwrap_or_default().into());
        add("state", node.flags().into_iter().filter(|flag| *flag != "focused").collect::<Vec<_>>().join(", "));
    }
    Choice { id: node.key(), description: about.into(), name: node.name(), context }
}

/// What every question about a page is told. With a layer in front, that layer is the page.
pub fn page(screen: &Screen, masker: &Masker, with_context: bool) -> Value {
    let fields = screen.usable().filter(|(node, control)| control.field.is_some() || node.is_chosen());
    let is_status = |node: &Node| matches!(node.role.as_str(), "status" | "alert") && !node.text().is_empty();
    json!({
        "url": excerpt(&screen.url, 300, masker),
        "title": screen.title,
        "dialog_in_front": screen.front_layers().next().is_some(),
        "messages": screen.nodes().filter(is_status).take(5).map(|node| excerpt(node.text(), 300, masker)).collect::<Vec<_>>(),
        "fields": fields.take(MAX_FIELDS).map(|(node, _)| choice(node, with_context).description).collect::<Vec<_>>(),
        "text": excerpt(&screen.front_text(), MODEL_TEXT_CHARS, masker),
    })
}
