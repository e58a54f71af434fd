//! How a list goes on: the control that loads more of it, and which items of a load were read before.

use std::collections::{HashMap, HashSet};

use super::control::Control;
use super::lists::List;
use super::risk::risk_of;
use super::snapshot::{Handle, Node, Snapshot};
use crate::text::Phrase;

/// The items of a list at one moment.
#[derive(Default)]
pub struct Load(Vec<Item>);

struct Item {
    node: Handle,
    text: String,
    link: Option<String>,
    /// Its runs of text that no other item of the load has. They tell it apart while a time or a price in it ticks.
    marks: HashSet<String>,
}

impl Item {
    /// Row numbers and sorted values come again on another page, so there only the whole item counts.
    fn is(&self, other: &Self, page_turned: bool) -> bool {
        match page_turned {
            true => self.text == other.text && self.link == other.link,
            false => self.text == other.text || self.node == other.node && !self.marks.is_disjoint(&other.marks),
        }
    }
}

impl Load {
    pub fn of(list: &List) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        list.items.iter().flat_map(|item| item.runs()).for_each(|(_, run)| *counts.entry(run).or_default() += 1);
        let item = |node: &Node| Item {
            node: node.handle(),
            text: node.text().into(),
            link: node.controls().find_map(|(_, control)| control.href.clone()),
            marks: node.runs().map(|(_, run)| run).filter(|run| counts[run] == 1).map(String::from).collect(),
        };
        Self(list.items.iter().map(item).collect())
    }

    pub fn first_text(&self) -> Option<&str> {
        self.0.first().map(|item| item.text.as_str())
    }

    pub fn is_still(&self, list: &List, page_turned: bool) -> bool {
        self.0.len() == list.items.len() && self.overlap(&Self::of(list), page_turned) == self.0.len()
    }

    /// How many of the first items of `now` are in this load.
    pub fn overlap(&self, now: &Self, page_turned: bool) -> usize {
        let (before, now) = (&self.0, &now.0);
        let in_place = before.iter().zip(now).filter(|(old, new)| old.is(new, page_turned)).count();
        if now.len() >= before.len() && (in_place == before.len() || !page_turned && in_place * 2 > before.len()) {
            return before.len();
        }
        // Two pages may well end and begin with the same words, so there only a link tells that it is the same item.
        let is_repeat = |(old, new): (&Item, &Item)| old.is(new, page_turned) && (!page_turned || old.link.is_some());
        let repeats = |count: &usize| before[before.len() - count..].iter().zip(now).all(is_repeat);
        (1..=before.len().min(now.len())).rev().find(repeats).unwrap_or(0)
    }
}

/// The control that leads to more of the list, after `loads` pages of it.
pub fn pager<'s>(snapshot: &'s Snapshot, list: &List, loads: u32) -> Option<Node<'s>> {
    let is_outside = |node: Node| {
        let before = list.items.partition_point(|item| item.index <= node.index);
        !list.items[..before].last().is_some_and(|item| item.contains(node))
    };
    let is_off = |node: Node| {
        node.lineage().take(2).any(|outer| outer.class.split_whitespace().any(|class| class.ends_with("disabled")))
    };
    let last = list.items.last()?.index;
    let first = |test: &dyn Fn(Node, &Control) -> bool| {
        let fitting = snapshot
            .usable()
            .filter(|(node, control)| control.field.is_none() && !control.disabled && test(*node, control));
        let usable = fitting
            .map(|(node, _)| node)
            .filter(|node| is_outside(*node) && !is_off(*node) && risk_of(*node).is_none());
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
