//! How alike two elements are built, whatever they say.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::dom::Node;

/// A card shows its kind within this many elements.
const NODES: usize = 40;
/// The likeness of two cards of one list, of which one has a badge or lacks a line.
pub(super) const ALIKE: f64 = 0.6;

/// The tags and classes inside an element.
#[derive(Clone, Default)]
pub(super) struct Shape(BTreeSet<u64>);

impl Shape {
    pub fn of(node: Node) -> Self {
        let hash = |feature: (&str, &str)| {
            let mut hasher = DefaultHasher::new();
            feature.hash(&mut hasher);
            hasher.finish()
        };
        let features = node.subtree().skip(1).take(NODES).flat_map(|inner| {
            let element = inner.element();
            let holder = inner.parent().filter(|parent| *parent != node).map_or("", |parent| &parent.element().tag);
            let class = element.class.split_whitespace().next().map(|class| (".", class));
            [(holder, element.tag.as_str())].into_iter().chain(class)
        });
        Self(features.map(hash).collect())
    }

    /// Whether there is enough of it to know its kind by.
    pub fn is_distinct(&self) -> bool {
        self.0.len() > 1
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        match self.0.len() + other.0.len() {
            0 => 1.0,
            both => 2.0 * self.0.intersection(&other.0).count() as f64 / both as f64,
        }
    }
}

pub(super) fn share_a_class(one: Node, other: Node) -> bool {
    one.class.split_whitespace().any(|class| other.class.split_whitespace().any(|theirs| theirs == class))
}

/// Whether `other` could be another row of the list that `row` is in.
pub(super) fn is_like(row: Node, shape: &Shape, other: Node) -> bool {
    /// With no class in common, only the build shows it.
    const THE_SAME: f64 = 0.8;
    let is_akin = row.looks_like(other) || share_a_class(row, other);
    let likeness = shape.likeness(&Shape::of(other));
    is_akin && row.tag == other.tag && likeness >= ALIKE && (shape.is_distinct() || row.looks_like(other))
        || shape.is_distinct() && likeness >= THE_SAME && other.block == row.block
}
