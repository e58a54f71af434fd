//! Nodes as the options of a question.

use std::cmp::Reverse;
use std::collections::HashSet;

use futures_util::future::join_all;
use indexmap::IndexMap;
use serde_json::Value;

use crate::dom::risk::could_commit;
use crate::dom::scopes::{context, is_peripheral};
use crate::dom::{Control, Node, describe};
use crate::engine::judging::risk_questions;
use crate::engine::view::View;
use crate::models::{Choice, Chosen, Question};
use crate::task::Candidate;
use crate::text;
use crate::vault::Masker;

/// How many of the likeliest are asked about their risk beside the choice itself.
const MAX_RISK_QUESTIONS: usize = 20;
/// How many get the browser's own name and role too, and show in the journal.
const FEW: usize = 5;

/// The likeliest first. Nodes that would read the same are one option.
pub struct Candidates<'s>(IndexMap<String, (Choice, Vec<Node<'s>>)>);

/// An option that is no node.
pub fn plain_choice(id: impl Into<String>, description: impl Into<Value>) -> Choice {
    Choice { id: id.into(), description: description.into(), name: String::new(), context: String::new() }
}

/// The option that a choice needs in order not to be forced.
pub fn none(description: &str) -> Choice {
    plain_choice("none", description)
}

impl<'s> Candidates<'s> {
    pub fn new(nodes: Vec<Node<'s>>, about: &str, with_context: bool) -> Self {
        Self::described(nodes, about, with_context, |node| describe::option(node, with_context))
    }

    pub fn described(nodes: Vec<Node<'s>>, about: &str, with_context: bool, describe: impl Fn(Node) -> Value) -> Self {
        let mut alike = IndexMap::<String, (Choice, Vec<Node>)>::new();
        for node in nodes {
            let others = node.control().into_iter().flat_map(|control| control.aliases.iter().chain(&control.nearby));
            let likelier = |name: String, other: &String| {
                // The placeholder "Email" does not undo the label "Manager's email".
                let is_likelier = text::likeness(about, other) > text::likeness(about, &name);
                if is_likelier && !text::contains_words(&name, other) { other.clone() } else { name }
            };
            let (name, context) =
                (others.fold(node.name(), likelier), if with_context { context(node) } else { String::new() });
            let choice = Choice { id: node.key(), description: describe(node), name, context };
            alike.entry(choice.description.to_string()).or_insert((choice, Vec::new())).1.push(node);
        }
        let mut options: IndexMap<_, _> = alike.into_values().map(|option| (option.0.id.clone(), option)).collect();
        let likeness =
            |choice: &Choice| text::likeness(about, &choice.name) + text::likeness(about, &choice.context) / 2.0;
        options.sort_by_cached_key(|_, (choice, _)| Reverse((likeness(choice) * 1000.0) as u32));
        Self(options)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn nodes(&self, id: &str) -> Option<&[Node<'s>]> {
        self.0.get(id).map(|(_, nodes)| &nodes[..])
    }

    fn leaders(&self) -> impl Iterator<Item = Node<'s>> {
        self.0.values().map(|(_, nodes)| nodes[0])
    }

    pub fn choices(&self) -> Vec<Choice> {
        self.0.values().map(|(choice, _)| choice.clone()).chain([none("None of these")]).collect()
    }

    /// For the state, since a yes or no cannot see the options of a choice.
    pub fn listing(&self) -> Value {
        let line = |(choice, nodes): &(Choice, Vec<Node>)| match choice.context.as_str() {
            "" => describe::title(nodes[0]),
            context => format!("{} in {context}", describe::title(nodes[0])),
        };
        self.0.values().map(|option| text::clip(&line(option), 140)).collect()
    }

    pub fn risk_questions(&self) -> Vec<Question> {
        let mut nodes: Vec<_> = self.leaders().filter(|node| could_commit(*node)).collect();
        // A winner that is not among these costs a second request. After the best-worded come the page's own controls.
        let (mut names, best_worded) = (HashSet::new(), nodes.len().min(FEW));
        let is_rare: HashSet<_> =
            nodes.iter().filter(|node| names.insert(node.name())).map(|node| node.index).collect();
        nodes[best_worded..].sort_by_cached_key(|node| {
            (is_peripheral(*node), !is_rare.contains(&node.index), node.control().is_some_and(Control::is_link))
        });
        nodes.into_iter().take(MAX_RISK_QUESTIONS).flat_map(risk_questions).collect()
    }

    /// The journal's account of a choice among these.
    pub fn ranked(&self, chosen: Option<&Chosen>) -> Vec<Candidate> {
        let ranked = chosen.into_iter().flat_map(|chosen| &chosen.ranked);
        ranked.filter_map(|(id, odds)| Some(describe::candidate(self.nodes(id)?[0], Some(*odds)))).take(FEW).collect()
    }

    /// Where the browser's accessibility tree calls a leading candidate something else, the judge is told both.
    pub async fn add_browsers_names(&mut self, view: &View<'_>, masker: &Masker) {
        let known = join_all(self.leaders().take(FEW).map(|node| view.accessible(node)).collect::<Vec<_>>()).await;
        for ((choice, nodes), known) in self.0.values_mut().zip(known) {
            if let Some((role, name)) =
                known.filter(|(_, name)| !name.is_empty() && text::fit(name, &nodes[0].name()).is_none())
            {
                choice.description["accessibility"] =
                    format!("{role} \"{}\"", text::clip(&masker.mask(&name), 120)).into();
            }
        }
    }
}
