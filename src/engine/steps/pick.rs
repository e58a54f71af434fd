//! `pick`: filters and ranks a list's items in code, asks the judge only what code cannot tell, and presses one.

use serde_json::{Map, json};

use super::emptiness::Emptiness;
use super::navigate::click_through;
use crate::dom::items::{figures_of, of_named_kind, opener, words_of};
use crate::dom::lists::List;
use crate::dom::matching::Use;
use crate::dom::verdict::Verdict;
use crate::dom::{Control, Found, Handle, Node, Snapshot, describe};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::judging::Reuse;
use crate::engine::program::Failure;
use crate::engine::resolve::candidates::plain_choice;
use crate::engine::resolve::choice::{Offer, Query, choose};
use crate::engine::resolve::lists::find_list;
use crate::engine::resolve::target::{Want, locate};
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::LIKELY;
use crate::models::{Question, Request};
use crate::page::Patience;
use crate::task::{Decider, Edit, Pick, Target};
use crate::text::{self, Filter, Ranking, Unreadable};

/// How many items one request asks about.
const BATCH: usize = 8;

#[derive(Default)]
pub struct Picking {
    emptiness: Emptiness,
    /// The item that was picked, and what it then said.
    item: Option<(Handle, String)>,
}

pub async fn pick(cx: &mut Context<'_, '_>, step: &Pick, state: &mut Picking) -> Attempt {
    let snapshot = cx.look(Patience::Full).await?;
    cx.expect_no_alert(&snapshot)?;
    // A list that was drawn anew is ranked anew.
    let picked = state.item.as_ref().and_then(|(item, text)| snapshot.find(item).filter(|now| now.text() == text));
    let item = match picked {
        Some(item) => item,
        None => {
            let Verdict::Sure(item, evidence) = best_item(cx, &snapshot, step).await? else {
                state.emptiness.check(cx, &snapshot)?;
                return Err(Unfinished::absent(format!("no item of {} meets what the step asks", step.from)));
            };
            cx.task.journal.settle_on(Decider::Code, "pick", item, evidence)?;
            if let Some(into) = &step.into {
                cx.keep(into, Edit::Set(item.line().into()), &snapshot.url, item.text());
            }
            state.item = Some((item.handle(), item.text().into()));
            item
        }
    };
    let click = match &step.press {
        Some(target) => locate(cx, &Want { inside: Some(item.handle()), ..Want::new("click", Use::Press, target) })
            .await?
            .into_click(Purpose::Last),
        None if item.shows_chosen() || opener(item).shows_chosen() => return Ok(()),
        None => Input::judged_click(Found::new(&snapshot, opener(item)), RiskSource::Unjudged, Purpose::Last),
    };
    click_through(cx, click).await.map(drop)
}

async fn best_item<'s>(cx: &mut Context<'_, '_>, snapshot: &'s Snapshot, step: &Pick) -> Attempt<Verdict<Node<'s>>> {
    let (today, by) = (cx.task.today(), step.by.as_deref().unwrap_or("first"));
    let ranking = Ranking::parse(by);
    let may_be_pressed = |control: &Control| {
        let is_named = |target: &Target| {
            target.name.as_deref().is_none_or(|name| control.names().any(|own| text::fit(name, own).is_some()))
        };
        !control.disabled && step.press.as_ref().is_some_and(is_named)
    };
    let pressable: Vec<_> =
        snapshot.usable().filter(|(_, control)| may_be_pressed(control)).map(|(node, _)| node.index).collect();
    let suits = |list: &List, item: Node| {
        let first_inside = pressable.get(pressable.partition_point(|at| *at < item.index));
        let shows = |words: &String| text::contains_words(&words_of(item), words);
        let is_measured = || match ranking {
            Ranking::By { measure, .. } => {
                measure.of(&figures_of(list, item, by), item.language(), today) != Err(Unreadable::Missing)
            }
            _ => true,
        };
        (pressable.is_empty() || first_inside.is_some_and(|at| item.contains(snapshot.node(*at))))
            && item.control().is_none_or(|control| !control.disabled)
            && step.having.iter().all(shows)
            && !step.without.iter().any(shows)
            && is_measured()
    };
    let Some(list) = find_list(cx, snapshot, &step.from, &suits).await?.sure() else { return Ok(Verdict::None) };
    let mut items: Vec<_> = list.items.iter().copied().filter(|item| suits(&list, *item)).collect();

    let mut judged = Vec::new();
    for condition in
        step.filter.iter().chain(if let Ranking::FirstThat(condition) = &ranking { Some(condition) } else { None })
    {
        match Filter::parse(condition) {
            Some(filter) => {
                let read =
                    read_each(items, |item| filter.holds(&figures_of(&list, item, condition), item.language(), today))?;
                items = read.into_iter().filter_map(|(item, holds)| holds.then_some(item)).collect();
            }
            None => judged.push(condition.clone()),
        }
    }
    let mut kind = None;
    match &ranking {
        Ranking::First | Ranking::FirstThat(_) => {}
        Ranking::Last => items.reverse(),
        Ranking::By { measure, highest } => {
            let mut measured =
                read_each(items, |item| measure.of(&figures_of(&list, item, by), item.language(), today))?;
            measured.sort_by(|(_, one), (_, other)| if *highest { other.total_cmp(one) } else { one.total_cmp(other) });
            items = measured.into_iter().map(|(item, _)| item).collect();
            kind = Some(format!("one of {}", step.from));
        }
        Ranking::Judged(by) => {
            return judge_best(cx, snapshot, &items, by, &format!("{} {}", step.from, judged.join(" and "))).await;
        }
    }
    let condition = judged.iter().chain(&kind).cloned().collect::<Vec<_>>().join(", and ");
    if let Some(verdict) = first_meeting(cx, snapshot, &items, &condition).await? {
        return Ok(verdict);
    }
    for condition in judged {
        let wanted = text::content_words(&condition);
        items.retain(|item| wanted.iter().all(|word| text::content_words(&words_of(*item)).contains(word)));
        if items.is_empty() {
            return Err(Failure::not_found(format!(
                "no item says \"{condition}\", and judging it takes Jev; set TYPESAFE_API_KEY"
            ))
            .into());
        }
    }
    let items = if kind.is_some() { of_named_kind(&list, &step.from, items) } else { items };
    Ok(Verdict::of(items.first().copied(), format!("it leads {} items by {by}", items.len())))
}

/// Each item with what was read from it. One that lacks it is left out, and one that is ambiguous fails the step.
fn read_each<'s, T>(
    items: Vec<Node<'s>>,
    read: impl Fn(Node) -> Result<T, Unreadable>,
) -> Result<Vec<(Node<'s>, T)>, Failure> {
    let reading = |item: Node<'s>| match read(item) {
        Ok(value) => Some(Ok((item, value))),
        Err(Unreadable::Missing) => None,
        Err(Unreadable::Ambiguous(why)) => {
            Some(Err(Failure::ambiguous(format!("the items cannot be compared safely: {why}"))))
        }
    };
    items.into_iter().filter_map(reading).collect()
}

/// `None` if there is nothing to ask, or the judge has no opinion.
async fn first_meeting<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    items: &[Node<'s>],
    condition: &str,
) -> Result<Option<Verdict<Node<'s>>>, Halt> {
    if condition.is_empty() {
        return Ok(None);
    }
    let (judge, masker) = (&mut cx.tools.judge, &cx.task.masker);
    for batch in items.chunks(BATCH) {
        let id = |item: &Node| format!("fits.{}", item.key());
        let ask = |item: &Node| {
            Question::yes_no(
                id(item),
                format!(
                    "Is this item {condition}? The item: {}",
                    json!(text::clip(&masker.mask(&words_of(*item)), 400))
                ),
            )
        };
        let state = Map::from_iter([("untrusted_page".into(), json!({"title": snapshot.title}))]);
        let answers = judge
            .ask(Request { state, questions: batch.iter().map(ask).collect(), image: None }, Reuse::SameOptions)
            .await?;
        if answers.yes(&id(&batch[0])).is_none() {
            return Ok(None);
        }
        let item = batch.iter().copied().find(|item| answers.yes(&id(item)) >= Some(LIKELY));
        judge.note(
            judge.decision("fits", item.map(describe::title), item.and_then(|item| answers.yes(&id(&item)))),
            &answers,
        )?;
        if let Some(item) = item {
            return Ok(Some(Verdict::Sure(item, format!("it is the first that the judge found to be {condition}"))));
        }
    }
    Ok(Some(Verdict::None))
}

async fn judge_best<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    items: &[Node<'s>],
    by: &str,
    of: &str,
) -> Attempt<Verdict<Node<'s>>> {
    if !cx.tools.judge.is_model() {
        let needs = format!(
            "ranking by \"{by}\" takes Jev; set TYPESAFE_API_KEY, or rank by price, rating, time, duration or date"
        );
        return Err(Failure::not_found(needs).into());
    }
    let offer = |item: &Node<'s>| Offer {
        choice: plain_choice(item.key(), text::clip(&cx.task.masker.mask(&words_of(*item)), 300)),
        value: *item,
        title: describe::title(*item),
    };
    let (offers, ask) = (items.iter().map(offer).collect(), format!("Which item is the {by} of {}?", of.trim()));
    Ok(choose(cx, snapshot, Query { operation: "rank", ask: &ask, about: None, bar: LIKELY }, offers, "None of these")
        .await?)
}
