//! How a page and its nodes are described to people and to models.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::role::Role;
use super::scopes::{context, is_peripheral};
use super::snapshot::{Node, Snapshot};
use crate::task::{Candidate, ControlRef, PageView};
use crate::text;
use crate::vault::Masker;

const PAGE_VIEW_CHARS: usize = 4000;
const MODEL_TEXT_CHARS: usize = 6000;
const MAX_FIELDS: usize = 40;
const MAX_CONTROLS: usize = 200;
const MAX_OPTIONS: usize = 40;
const MAX_PICTURES: usize = 40;
const MAX_REMOVED: usize = 12;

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

/// What one who writes steps is told: more of the text, and every control with what it would take to name it.
pub fn whole_page(snapshot: &Snapshot, masker: &Masker, goal: &str) -> Value {
    let mut page = page(snapshot, masker, true);
    page.as_object_mut().map(|fields| fields.shift_remove("fields"));
    page["text"] = excerpt(&snapshot.front_text(), MODEL_TEXT_CHARS * 2, masker).into();
    let places = Places::of(snapshot, goal);
    let control = |node: Node| {
        let mut about = places.add_to(option(node, true), node);
        let options = node
            .control()
            .and_then(|control| control.field.as_ref())
            .map(|field| &field.options)
            .filter(|all| !all.is_empty());
        if let Some(all) = options {
            let mut labels = Vec::from_iter(all.iter().map(|option| option.label.as_str()));
            if all.len() > MAX_OPTIONS {
                labels.sort_by_cached_key(|label| !text::contains_words(goal, label));
                about["more_options"] = json!(labels.split_off(MAX_OPTIONS).len());
            }
            about["options"] = json!(labels);
        }
        about
    };
    // The site's menus are the first to be left out.
    let mut nodes = Vec::from_iter(snapshot.usable().map(|(node, _)| node));
    nodes.sort_by_cached_key(|node| is_peripheral(*node));
    page["controls"] = nodes.into_iter().take(MAX_CONTROLS).map(control).collect();
    let picture = |node: Node| {
        let name = node.swatch.as_ref().map_or_else(|| node.label.clone(), |colour| format!("colour {colour}"));
        let is_bare = !name.is_empty() && node.text().is_empty() && node.children().next().is_none();
        (is_bare && !node.behind && node.lineage().all(|outer| outer.control.is_none()))
            .then(|| json!({"name": name, "in": context(node)}))
    };
    page["pictures"] = snapshot.nodes().filter_map(picture).take(MAX_PICTURES).collect();
    page
}

/// The controls that an action took off the page, and where they were. Others may stand in their place.
pub fn removed_controls(now: &Snapshot, before: &Snapshot) -> Vec<Value> {
    let places = Places::of(before, "");
    let gone = before.usable().filter(|(node, _)| now.same_document(before) && now.find(&node.handle()).is_none());
    gone.take(MAX_REMOVED).map(|(node, _)| places.add_to(option(node, false), node)).collect()
}

/// What tells controls apart when their words do not.
pub struct Places<'w> {
    /// For each control that has twins, by its index: which it is, from 1.
    ordinals: HashMap<usize, usize>,
    words: &'w str,
}

impl<'w> Places<'w> {
    /// A control's colour is told only if `words` name it.
    pub fn of(snapshot: &Snapshot, words: &'w str) -> Self {
        let mut alike = HashMap::<_, Vec<_>>::new();
        snapshot.usable().for_each(|(node, _)| alike.entry(title(node)).or_default().push(node.index));
        let twins = alike.into_values().filter(|twins| twins.len() > 1);
        Self { ordinals: twins.flat_map(|twins| twins.into_iter().zip(1..)).collect(), words }
    }

    pub fn ordinal(&self, node: Node) -> Option<usize> {
        self.ordinals.get(&node.index).copied()
    }

    pub fn add_to(&self, mut option: Value, node: Node) -> Value {
        self.ordinal(node).inspect(|nth| option["nth"] = json!(nth));
        if let Some(control) = node.control() {
            let rect = control.rect();
            option["at"] = format!("{:.0},{:.0}", rect.x + rect.width / 2.0, rect.y + rect.height / 2.0).into();
            if control.colour.is_some() || control.name.is_empty() {
                option["size"] = format!("{:.0}x{:.0}", rect.width, rect.height).into();
            }
            control
                .colour
                .as_ref()
                .filter(|colour| text::contains_words(self.words, colour))
                .inspect(|colour| option["colour"] = json!(colour));
        }
        option
    }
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
