//! Which of a page's lists a step means.

use serde_json::json;

use super::candidates::plain_choice;
use crate::dom::lists::{List, lists};
use crate::dom::matching::prefer;
use crate::dom::scopes::is_peripheral;
use crate::dom::verdict::Verdict;
use crate::dom::{Node, Snapshot};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::journal::decision;
use crate::engine::judging::Reuse;
use crate::engine::thresholds::{FAVOURITE_LEAD, FAVOURITE_LIST, LIKELY};
use crate::models::{Chosen, Question};
use crate::task::{Decider, Decision};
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
fn lone_card<'s>(snapshot: &'s Snapshot, suits: &impl Fn(&List, Node) -> bool) -> Option<List<'s>> {
    let is_card = |node: &Node| {
        node.block
            && !node.behind
            && !node.class.is_empty()
            && node.subtree().len() <= 60
            && node.text().contains('\n')
            && node.controls().next().is_some()
            && !is_peripheral(*node)
    };
    let lists = snapshot
        .nodes()
        .filter(is_card)
        .filter_map(|card| Some(List { container: card.parent()?, items: vec![card], header: None, nested: false }));
    let cards: Vec<_> = lists.filter(|list| suits(list, list.items[0])).collect();
    let mut innermost = cards.iter().filter(|list| {
        !cards.iter().any(|other| other.items[0] != list.items[0] && list.items[0].contains(other.items[0]))
    });
    innermost.next().filter(|_| innermost.next().is_none()).cloned()
}

/// `suits` says whether an item has what the step needs. A list with no such item is not considered.
pub async fn find_list<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Snapshot,
    words: &str,
    suits: impl Fn(&List, Node) -> bool,
) -> Result<Verdict<List<'s>>, Halt> {
    let mut lists = lists(snapshot);
    lists.retain(|list| list.items.iter().any(|item| suits(list, *item)));
    prefer(&mut lists, |list| !is_peripheral(list.container) || is_named(list, words));
    if lists.iter().all(|list| is_peripheral(list.container) && !is_named(list, words)) {
        lists = lone_card(snapshot, &suits).into_iter().collect();
    }
    lists.sort_by_cached_key(|list| std::cmp::Reverse(weight(list, &suits)));
    // The lines inside each card are a list only to a step that can use nothing else.
    let heaviest = lists.first().map(|list| list.container);
    prefer(&mut lists, |list| !list.nested || Some(list.container) == heaviest);
    let is_clear = lists.len() <= 1 || lists.iter().filter(|list| is_named(list, words)).count() == 1;
    if !is_clear && let Some(at) = judge_list(cx, snapshot, words, &lists[..lists.len().min(MAX_OFFERED)]).await? {
        return Ok(Verdict::of(lists.into_iter().nth(at), "the judge favoured it"));
    }
    // A heading governs whatever follows it, so the lines of a layout do not win by their name alone.
    let most = lists.first().map_or(0, |list| weight(list, &suits));
    prefer(&mut lists, |list| {
        is_named(list, words)
            && (weight(list, &suits) * 8 >= most || list.header.is_some() || !list.container.label.is_empty())
    });
    let Some(list) = lists.into_iter().next() else { return Ok(Verdict::None) };
    let (by, evidence) =
        if is_clear { (Decider::Code, "no other list fits") } else { (Decider::Local, "it is the longest that fits") };
    cx.task.journal.decide(Decision { evidence: Some(evidence.into()), ..decision(by, "list", Some(title(&list))) })?;
    Ok(Verdict::Sure(list, evidence.into()))
}

/// The place of the list that the judge favours, or else of the longest, which is the first. `None` if it has no opinion.
async fn judge_list(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    words: &str,
    lists: &[List<'_>],
) -> Result<Option<usize>, Halt> {
    let (judge, masker) = (&mut cx.tools.judge, &cx.task.masker);
    let option = |(at, list): (usize, &List)| {
        let first: Vec<_> = list.items.iter().take(3).map(|item| text::clip(&masker.mask(item.text()), 120)).collect();
        plain_choice(
            format!("l{at}"),
            json!({"in": list.names().join(" · "), "columns": list.columns(), "items": list.items.len(), "first": first}),
        )
    };
    let question =
        Question::choice("target", format!("Which list is {words}?"), lists.iter().enumerate().map(option).collect());
    let answers = judge.ask(judge.request(snapshot, vec![question]), Reuse::SameOptions).await?;
    let Some(Chosen { id, probability, ranked }) = answers.choice("target") else { return Ok(None) };
    let next = ranked.get(1).map_or(0.0, |(_, odds)| *odds);
    let is_favoured = *probability >= LIKELY || *probability >= FAVOURITE_LIST && *probability >= next * FAVOURITE_LEAD;
    let at =
        id.strip_prefix('l').and_then(|at| at.parse().ok()).filter(|at| is_favoured && *at < lists.len()).unwrap_or(0);
    judge.note(judge.decision("list", Some(title(&lists[at])), is_favoured.then_some(*probability)), &answers)?;
    Ok(Some(at))
}
