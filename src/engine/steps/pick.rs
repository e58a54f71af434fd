//! `pick`: filters and ranks a list's items in code, asks Jev only what code cannot tell, and presses one.

use std::sync::Arc;

use crate::dom::items::{figures_of, of_named_kind, opener, words_of};
use crate::dom::lists::List;
use crate::dom::matching::Use;
use crate::dom::{Control, Found, Node, Snapshot, describe};
use crate::engine::gate::Scrutiny;
use crate::engine::ground::Want;
use crate::engine::halt::{Halt, Result, failed, insist};
use crate::engine::judging::{NONE, Reuse, plain_choice};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::engine::thresholds::LIKELY;
use crate::models::{Question, Request};
use crate::page::Patience;
use crate::task::{Decider, Pick};
use crate::text::{self, Filter, Measure, Ranking, Unreadable};

/// How many items one request asks about.
const BATCH: usize = 8;

impl Run<'_> {
    pub async fn pick(&mut self, pick: &Pick) -> Result<()> {
        let screen = self.look(Patience::Full).await?;
        self.dismiss_alert(&screen).await?;
        let ranking = pick.by.as_deref().map_or(Ranking::First, Ranking::parse);
        let (today, by) = (self.today(), pick.by.as_deref().unwrap_or_default());
        let pressable: Vec<_> = match &pick.press {
            Some(target) => {
                let may_be = |control: &Control| {
                    !control.disabled
                        && target
                            .name
                            .as_deref()
                            .is_none_or(|name| control.names().any(|own| text::fit(name, own).is_some()))
                };
                screen.usable().filter(|(_, control)| may_be(control)).map(|(node, _)| node.index).collect()
            }
            None => Vec::new(),
        };
        let can_press = |item: Node| {
            pressable.is_empty()
                || pressable
                    .get(pressable.partition_point(|at| *at < item.index))
                    .is_some_and(|at| item.contains(screen.node(*at)))
        };
        let suits = |list: &List, item: Node| {
            let shows = |words: &String| text::contains_words(&words_of(item), words);
            let is_measured = || match ranking {
                Ranking::By { measure, .. } => {
                    measure.of(&figures_of(list, item, by), item.language(), today) != Err(Unreadable::Missing)
                }
                _ => true,
            };
            can_press(item)
                && item.control().is_none_or(|control| !control.disabled)
                && pick.having.iter().all(shows)
                && !pick.without.iter().any(shows)
                && is_measured()
        };
        let item = match self.find_list(&screen, &pick.from, &suits).await? {
            Some(list) => {
                self.best_of(
                    &screen,
                    &list,
                    list.items.iter().copied().filter(|item| suits(&list, *item)).collect(),
                    pick,
                    &ranking,
                )
                .await?
            }
            None => None,
        };
        let Some(item) = item else {
            self.give_up_on_nothing_found(&screen)?;
            self.clear_consent(&screen).await?;
            self.clear_stray_layer(&screen).await?;
            self.raise_wall(&screen).await?;
            return Err(self.not_yet(format!("no item of {} meets what the step asks", pick.from)).await);
        };
        self.settle_on(Decider::Code, "pick", item)?;
        if let Some(into) = &pick.into {
            self.keep(into, item.line().into(), &screen.url, item.text());
        }
        self.press_in(&screen, item, pick).await
    }

    async fn press_in(&mut self, screen: &Arc<Snapshot>, item: Node<'_>, pick: &Pick) -> Result<()> {
        let Some(target) = &pick.press else {
            let opener = opener(item);
            if item.shows_chosen() || opener.shows_chosen() {
                return Ok(());
            }
            return self
                .press(Press {
                    scrutiny: Scrutiny::Unjudged,
                    ..Press::click(Found::new(screen, opener), Purpose::Last)
                })
                .await
                .map(drop);
        };
        let want = Want { inside: Some(item.handle()), ..Want::new("click", Use::Press, target) };
        let pressed = insist!(self, async {
            // A list that was drawn anew is ranked anew.
            if self.look(Patience::Brief).await?.find(&item.handle()).is_none_or(|now| now.text() != item.text()) {
                return Ok(false);
            }
            let press = self.ground(&want).await?.into_press(Purpose::Last);
            self.press(press).await.map(|_| true)
        });
        if pressed? { Ok(()) } else { Err(Halt::Again) }
    }

    async fn best_of<'s>(
        &mut self,
        screen: &Snapshot,
        list: &List<'s>,
        mut items: Vec<Node<'s>>,
        pick: &Pick,
        ranking: &Ranking,
    ) -> Result<Option<Node<'s>>> {
        let is_model = self.engine.has_jev();
        let first_that = if let Ranking::FirstThat(condition) = ranking { Some(condition) } else { None };
        let mut judged = Vec::new();
        for condition in pick.filter.iter().chain(first_that) {
            match Filter::parse(condition) {
                Some(filter) => {
                    items = self
                        .passing(items, |item| {
                            filter.holds(&figures_of(list, item, condition), item.language(), self.today())
                        })?
                        .into_iter()
                        .filter_map(|(item, holds)| holds.then_some(item))
                        .collect()
                }
                None if is_model => judged.push(condition.clone()),
                None => {
                    let wanted = text::content_words(condition);
                    items.retain(|item| wanted.iter().all(|word| text::content_words(&words_of(*item)).contains(word)));
                    if items.is_empty() {
                        return failed(format!(
                            "no item says \"{condition}\", and judging it takes Jev; set TYPESAFE_API_KEY"
                        ));
                    }
                }
            }
        }
        match ranking {
            Ranking::Last => items.reverse(),
            Ranking::By { measure, highest } => {
                if is_model {
                    judged.push(format!("one of {}", pick.from));
                } else {
                    items = of_named_kind(list, &pick.from, items);
                }
                items = self.ranked(list, items, *measure, *highest, pick.by.as_deref().unwrap_or_default())?;
            }
            Ranking::Judged(by) if !is_model => {
                return failed(format!(
                    "ranking by \"{by}\" takes Jev; set TYPESAFE_API_KEY, or rank by price, rating, time, duration or date"
                ));
            }
            Ranking::Judged(by) => {
                return self
                    .judge_best(screen, &items, &format!("{by} of {} {}", pick.from, judged.join(" and ")))
                    .await;
            }
            Ranking::First | Ranking::FirstThat(_) => {}
        }
        self.first_meeting(screen, &items, &judged.join(", and ")).await
    }

    /// Each item with what was read from it. One that lacks it is left out, and one that is ambiguous fails the step.
    fn passing<'s, T>(
        &self,
        items: Vec<Node<'s>>,
        read: impl Fn(Node) -> std::result::Result<T, Unreadable>,
    ) -> Result<Vec<(Node<'s>, T)>> {
        let reading = |item: Node<'s>| match read(item) {
            Ok(value) => Some(Ok((item, value))),
            Err(Unreadable::Missing) => None,
            Err(Unreadable::Ambiguous(why)) => Some(failed(format!("the items cannot be compared safely: {why}"))),
        };
        items.into_iter().filter_map(reading).collect()
    }

    fn ranked<'s>(
        &self,
        list: &List,
        items: Vec<Node<'s>>,
        measure: Measure,
        highest: bool,
        by: &str,
    ) -> Result<Vec<Node<'s>>> {
        let today = self.today();
        let mut measured =
            self.passing(items, |item| measure.of(&figures_of(list, item, by), item.language(), today))?;
        measured.sort_by(|(_, one), (_, other)| if highest { other.total_cmp(one) } else { one.total_cmp(other) });
        Ok(measured.into_iter().map(|(item, _)| item).collect())
    }

    async fn first_meeting<'s>(
        &mut self,
        screen: &Snapshot,
        items: &[Node<'s>],
        condition: &str,
    ) -> Result<Option<Node<'s>>> {
        if condition.is_empty() {
            return Ok(items.first().copied());
        }
        for batch in items.chunks(BATCH) {
            let id = |item: &Node| format!("fits.{}", item.key());
            let ask = |item: &Node| {
                Question::yes_no(
                    id(item),
                    format!(
                        "Is this item {condition}? The item: {}",
                        serde_json::json!(text::clip(&self.masker.mask(&words_of(*item)), 400))
                    ),
                )
            };
            let state =
                serde_json::Map::from_iter([("untrusted_page".into(), serde_json::json!({"title": screen.title}))]);
            let answers = self
                .consult(Request { state, questions: batch.iter().map(ask).collect(), image: None }, Reuse::SameOptions)
                .await?;
            let item = batch.iter().copied().find(|item| answers.yes(&id(item)) >= Some(LIKELY));
            self.note_judgement(
                "fits",
                item.map(describe::title),
                item.and_then(|item| answers.yes(&id(&item))),
                &answers,
            )?;
            if item.is_some() {
                return Ok(item);
            }
        }
        Ok(None)
    }

    async fn judge_best<'s>(
        &mut self,
        screen: &Snapshot,
        items: &[Node<'s>],
        wanted: &str,
    ) -> Result<Option<Node<'s>>> {
        let choices =
            items.iter().map(|item| plain_choice(&item.key(), text::clip(&self.masker.mask(&words_of(*item)), 300)));
        let question = Question::choice(
            "target",
            format!("Which item is the {}?", wanted.trim()),
            choices.chain([plain_choice(NONE, "None of these")]).collect(),
        );
        let answers = self
            .consult(
                Request { state: self.shared_state(screen), questions: vec![question], image: None },
                Reuse::SameOptions,
            )
            .await?;
        let chosen = answers.choice("target").filter(|chosen| chosen.probability >= LIKELY);
        let item = chosen.and_then(|chosen| items.iter().copied().find(|item| item.key() == chosen.id));
        self.note_judgement("rank", item.map(describe::title), chosen.map(|chosen| chosen.probability), &answers)?;
        Ok(item)
    }
}
