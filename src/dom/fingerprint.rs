//! Names a control by what it is, so that it can be found again in another look, page load or browser.

use serde::{Deserialize, Serialize};

use super::scopes::context;
use super::snapshot::{Node, Snapshot};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub role: String,
    pub name: String,
    pub context: String,
    pub host: String,
    /// Its place among the nodes that share all of the above, and how many those are.
    twin: (usize, usize),
}

impl Fingerprint {
    pub fn of(node: Node) -> Self {
        let mut print = Self {
            role: node.shown_role().to_string(),
            name: node.name(),
            context: context(node),
            host: node.host(),
            twin: (0, 1),
        };
        let twins = print.in_context(print.namesakes(node.snapshot));
        print.twin = (twins.iter().position(|twin| *twin == node).unwrap_or(0), twins.len());
        print
    }

    /// The same node, unless that has become a guess.
    pub fn find<'a>(&self, snapshot: &'a Snapshot) -> Option<Node<'a>> {
        let twins = self.in_context(self.namesakes(snapshot));
        twins.get(self.twin.0).copied().filter(|_| twins.len() == self.twin.1)
    }

    /// As `find`, but the only node of its name will do even if the words around it have changed.
    pub fn find_loosely<'a>(&self, snapshot: &'a Snapshot) -> Option<Node<'a>> {
        self.find(snapshot).or_else(|| match self.namesakes(snapshot)[..] {
            [only] if self.twin.1 == 1 => Some(only),
            _ => None,
        })
    }

    fn namesakes<'a>(&self, snapshot: &'a Snapshot) -> Vec<Node<'a>> {
        let is_named = |node: &Node| match node.control() {
            Some(control) => control.name == self.name,
            None => node.name() == self.name,
        };
        snapshot
            .nodes()
            .filter(|node| is_named(node) && node.shown_role().to_string() == self.role && node.host() == self.host)
            .collect()
    }

    fn in_context<'a>(&self, mut nodes: Vec<Node<'a>>) -> Vec<Node<'a>> {
        nodes.retain(|node| context(*node) == self.context);
        nodes
    }
}

/// The same node in a later snapshot, or the one that the page drew in its place.
pub fn find_again<'s>(node: Node, now: &'s Snapshot) -> Option<Node<'s>> {
    now.find(&node.handle()).or_else(|| Fingerprint::of(node).find_loosely(now))
}
