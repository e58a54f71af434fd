//! How a list goes on: the control that loads more of it, and which items of a load were read before.

use crate::engine::gate::stake_of;
use crate::sight::{Control, Handle, List, Node, Screen};
use crate::text::Phrase;

/// The items of a list at one moment.
#[derive(Default)]
pub struct Load(Vec<Item>);

struct Item {
    node: Handle,
    text: String,
    link: Option<String>,
}

impl Item {
    fn reads_as(&self, other: &Self) -> bool {
        self.text == other.text && self.link == other.link
    }
}

impl Load {
    pub fn of(list: &List) -> Self {
        let item = |node: &Node| Item {
            node: node.handle(),
            text: node.text().into(),
            link: node.controls().find_map(|(_, control)| control.href.clone()),
        };
        Self(list.items.iter().map(item).collect())
    }

    pub fn first_text(&self) -> Option<&str> {
        self.0.first().map(|item| item.text.as_str())
    }

    /// Whether the list is made of the very nodes that were read, whatever they say now.
    pub fn has_nodes_of(&self, list: &List) -> bool {
        self.0.iter().map(|item| item.node.clone()).eq(list.items.iter().map(|node| node.handle()))
    }

    pub fn is_still(&self, list: &List) -> bool {
        self.0.len() == list.items.len() && self.overlap(&Self::of(list), true) == self.0.len()
    }

    /// How many of the first items of `now` are in this load. Neither nodes nor words settle that alone: a page may
    /// reuse its nodes for other items, and an item's words may tick, as "2 min ago" does.
    pub fn overlap(&self, now: &Self, page_turned: bool) -> usize {
        let (before, now) = (&self.0, &now.0);
        let pairs = || before.iter().zip(now);
        let kept_nodes = pairs().all(|(old, new)| old.node == new.node);
        let alike = pairs().filter(|(old, new)| old.reads_as(new)).count();
        let mostly_alike = alike * 2 > before.len() && (kept_nodes || !page_turned);
        let has_grown = kept_nodes && now.len() > before.len() && !page_turned;
        if now.len() >= before.len() && (alike == before.len() || mostly_alike || has_grown) {
            return before.len();
        }
        // Two pages may well end and begin with the same words, so there only a link tells that it is the same item.
        let is_repeat = |(old, new): (&Item, &Item)| old.reads_as(new) && (!page_turned || old.link.is_some());
        let repeats = |count: &usize| before[before.len() - count..].iter().zip(now).all(is_repeat);
        (1..=before.len().min(now.len())).rev().find(repeats).unwrap_or(0)
    }
}

/// The control that leads to more of the list, after `loads` pages of it.
pub fn pager<'s>(screen: &'s Screen, list: &List, loads: u32) -> Option<Node<'s>> {
    let is_outside = |node: Node| {
        let before = list.items.partition_point(|item| item.index <= node.index);
        !list.items[..before].last().is_some_and(|item| item.contains(node))
    };
    let is_off = |node: Node| {
        node.lineage().take(2).any(|outer| outer.class.split_whitespace().any(|class| class.ends_with("disabled")))
    };
    let last = list.items.last()?.index;
    let first = |test: &dyn Fn(Node, &Control) -> bool| {
        let fitting = screen
            .usable()
            .filter(|(node, control)| control.field.is_none() && !control.disabled && test(*node, control));
        let usable = fitting
            .map(|(node, _)| node)
            .filter(|node| is_outside(*node) && !is_off(*node) && stake_of(*node).is_none());
        usable.min_by_key(|node| (node.index < last, node.index.abs_diff(last)))
    };
    let says_more = |name: &str| Phrase::LoadMore.is(name) || Phrase::NextPage.is(name);
    let numbered = || {
        let number = |node: Node| {
            node.text().parse::<u32>().ok().or_else(|| node.name().to_lowercase().strip_prefix("page ")?.parse().ok())
        };
        let is_current = |node: Node| {
            node.selected
                || node
                    .lineage()
                    .take(2)
                    .any(|outer| ["active", "current", "this"].iter().any(|word| outer.class.contains(word)))
                || node.controls().next().is_none() && !node.ancestors().any(|outer| outer.control.is_some())
        };
        first(&|node, _| {
            if number(node).is_none() || !is_outside(node) {
                return false;
            }
            let around = node.ancestors().take(3).find(|outer| {
                outer.subtree().filter(|other| other.subtree().len() == 1 && number(*other).is_some()).nth(1).is_some()
            });
            let current =
                around.and_then(|around| around.subtree().filter(|other| is_current(*other)).find_map(number));
            around.is_some() && number(node) == Some(current.unwrap_or(loads) + 1)
        })
    };
    first(&|_, control| control.rel.as_deref() == Some("next"))
        .or_else(|| first(&|_, control| control.expanded.is_none() && control.names().any(says_more)))
        .or_else(numbered)
}
