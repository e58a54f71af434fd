//! Targets that go by the page's markup: `css` and `test_id`.

use super::snapshot::Node;
use crate::task::Target;

/// How far inside a button its icon or its caption may be.
const WRAPPERS: usize = 4;

/// Whether the node itself has the target's `css` and `test_id`.
pub fn is_marked(node: Node, target: &Target) -> bool {
    node.markup.as_deref().is_some_and(|markup| {
        target.css.iter().all(|css| markup.matched.contains(css) || markup.selector.as_ref() == Some(css))
            && target.test_id.iter().all(|id| markup.test_id.as_ref() == Some(id))
    })
}

/// Whether it is or lies in what they name. With neither, every node does.
pub fn is_in_marked(node: Node, target: &Target) -> bool {
    !target.uses_markup() || node.lineage().any(|outer| is_marked(outer, target))
}

/// The controls that a press on a marked node would work: its own, the one that it is part of, or those inside it. The
/// gate must see the button, and not a box around it.
pub fn controls_of<'a>(node: Node<'a>, suits: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let is_control = |other: &Node<'a>| other.control().is_some() && suits(*other);
    let is_whole = |outer: &Node<'a>| is_control(outer) && (*outer == node || outer.controls().nth(1).is_none());
    match node.lineage().take(WRAPPERS).find(is_whole) {
        Some(own) => vec![own],
        None => node.subtree().filter(is_control).collect(),
    }
}
