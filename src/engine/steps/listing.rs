//! Which of a page's lists a step means.

use serde_json::json;

use crate::dom::lists::{List, lists};
use crate::dom::matching::prefer;
use crate::dom::scopes::is_peripheral;
use crate::dom::{Node, Snapshot};
use crate::engine::halt::Result;
use crate::engine::judging::{Reuse, plain_choice};
use crate::engine::run::{Run, decision};
use crate::engine::thresholds::{FAVOURITE_LEAD, FAVOURITE_LIST, LIKELY};
use crate::models::{Question, Request};
use crate::task::Decider;
use crate::text;

const MAX_OFFERED: usize = 20;

/// How much of a list there is. Long items count only so far, or a page's layout would outweigh its results.
fn weight(list: &List, suits: &impl Fn(&List, Node) -> bool) -> usize {
    list.items.iter().take(30).filter(|item| suits(list, **item)).map(|item| item.text().len().min(150)).sum()
}

fn is_named(list: &List, words: &str) -> bool {
    let own = [&list.container.label, &list.container.class, &list.items[0].class];
    list.names().first().into_iter().chain(own).any(|name| text::likeness(words, &name.replace(['-', '_'], " ")) >= 0.5)
}

fn title(list: &List) -> String {
    format!("list of {} from \"{}\"", list.items.len(), text::clip(&list.items[0].name(), 60))
}

/// A search with one result draws one card, which no structure marks as a list.
fn lone_card<'s>(screen: &'s Snapshot, suits: &impl Fn(&List, Node) -> bool) -> Option<List<'s>> {
    let is_card = |node: &Node| {
        node.block
            && !node.behind
            && !node.class.is_empty()
            && node.subtree().len() <= 60
            && node.text().contains('\n')
            && node.controls().next().is_some()
            && !is_peripheral(*node)
    };
    let lists = screen
        .nodes()
        .filter(is_card)
        .filter_map(|card| Some(List { container: card.parent()?, items: vec![card], header: None, nested: false }));
    let cards: Vec<_> = lists.filter(|list| suits(list, list.items[0])).collect();
    let mut innermost = cards.iter().filter(|list| {
        !cards.iter().any(|other| other.items[0] != list.items[0] && list.items[0].contains(other.items[0]))
    });
    innermost.next().filter(|_| innermost.next().is_none()).cloned()
}

impl Run<'_> {
    /// `suits` says whether an item has what the step needs. A list with no such item is not considered.
    pub async fn find_list<'s>(
        &mut self,
        screen: &'s Snapshot,
        words: &str,
        suits: impl Fn(&List, Node) -> bool,
    ) -> Result<Option<List<'s>>> {
        let mut lists = lists(screen);
        lists.retain(|list| list.items.iter().any(|item| suits(list, *item)));
        prefer(&mut lists, |list| !is_peripheral(list.container) || is_named(list, words));
        if lists.iter().all(|list| is_peripheral(list.container) && !is_named(list, words)) {
            lists = lone_card(screen, &suits).into_iter().collect();
        }
        lists.sort_by_cached_key(|list| std::cmp::Reverse(weight(list, &suits)));
        // The lines inside each card are a list only to a step that can use nothing else.
        let heaviest = lists.first().map(|list| list.container);
        prefer(&mut lists, |list| !list.nested || Some(list.container) == heaviest);
        let is_clear = lists.len() == 1 || lists.iter().filter(|list| is_named(list, words)).count() == 1;
        if !is_clear && !lists.is_empty() && self.engine.has_jev() {
            lists.truncate(MAX_OFFERED);
            let at = self.judge_list(screen, words, &lists).await?;
            return Ok(lists.into_iter().nth(at));
        }
        // A heading governs whatever follows it, so the lines of a layout do not win by their name alone.
        let most = lists.first().map_or(0, |list| weight(list, &suits));
        prefer(&mut lists, |list| {
            is_named(list, words)
                && (weight(list, &suits) * 8 >= most || list.header.is_some() || !list.container.label.is_empty())
        });
        let list = lists.into_iter().next();
        if let Some(list) = &list {
            self.decide(decision(if is_clear { Decider::Code } else { Decider::Local }, "list", Some(title(list))))?;
        }
        Ok(list)
    }

    /// The place of the list that Jev favours, or else of the longest, which is the first.
    async fn judge_list(&mut self, screen: &Snapshot, words: &str, lists: &[List<'_>]) -> Result<usize> {
        let describe = |(at, list): (usize, &List)| {
            let first: Vec<_> =
                list.items.iter().take(3).map(|item| text::clip(&self.masker.mask(item.text()), 120)).collect();
            plain_choice(
                &format!("l{at}"),
                json!({"in": list.names().join(" · "), "columns": list.columns(), "items": list.items.len(), "first": first}),
            )
        };
        let question = Question::choice(
            "target",
            format!("Which list is {words}?"),
            lists.iter().enumerate().map(describe).collect(),
        );
        let answers = self
            .consult(
                Request { state: self.shared_state(screen), questions: vec![question], image: None },
                Reuse::SameOptions,
            )
            .await?;
        let chosen = answers.choice("target").filter(|chosen| {
            let next = chosen.ranked.get(1).map_or(0.0, |(_, odds)| *odds);
            chosen.probability >= LIKELY
                || chosen.probability >= FAVOURITE_LIST && chosen.probability >= next * FAVOURITE_LEAD
        });
        let at = chosen
            .and_then(|chosen| chosen.id.strip_prefix('l')?.parse().ok())
            .filter(|at| *at < lists.len())
            .unwrap_or(0);
        self.note_judgement("list", Some(title(&lists[at])), chosen.map(|chosen| chosen.probability), &answers)?;
        Ok(at)
    }
}
