//! `pick`: filters and ranks a list's items in code, asks the judge only what code cannot tell, and presses one.

use serde_json::{Map, json};

use super::emptiness::Emptiness;
use super::navigate::click_through;
use super::walk::{Batch, Bookmark, Walk};
use crate::dom::lists::choice::Wanted;
use crate::dom::lists::items::{kind_words, opener, words_of};
use crate::dom::lists::ranking::Criteria;
use crate::dom::lists::scan::Loads;
use crate::dom::lists::window::Window;
use crate::dom::lists::{List, Row};
use crate::dom::matching::Use;
use crate::dom::{Found, Handle};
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
use crate::prefer::prefer;
use crate::task::{Decider, Edit, Pick, Target};
use crate::text::{self, Quantity, Ranking, Unreadable};

/// How many items one request asks about.
const BATCH: usize = 8;
/// A ranking that has not seen the list's end after this many loads asks how much to read.
const MAX_LOADS: u32 = 10;
/// How often a list is ranked anew because its best item changed before it was pressed.
const MAX_RERANKINGS: u32 = 3;

#[derive(Default)]
pub struct Picking {
    emptiness: Emptiness,
    pass: Option<Pass>,
    rerankings: u32,
    /// When the step first found no item. Going through the list again does not give it more time.
    missed: Option<tokio::time::Instant>,
}

/// One time through the list.
struct Pass {
    walk: Walk,
    ranking: Ranking,
    /// Whether a row must have a control of the name that the step presses.
    needs_control: bool,
    kind_words: Vec<String>,
    seen: usize,
    items: Vec<Item>,
    /// The item, and why it is the one.
    picked: Option<(Item, String)>,
    is_noted: bool,
}

#[derive(Clone)]
struct Item {
    mark: Bookmark,
    words: String,
    quantity: Option<Quantity>,
}

impl Item {
    fn title(&self) -> String {
        text::clip(&self.mark.row.text, 120).replace('\n', " ")
    }
}

pub async fn pick(cx: &mut Context<'_, '_>, step: &Pick, state: &mut Picking) -> Attempt {
    let mut criteria = Criteria::of(step, cx.task.today());
    match &state.pass {
        Some(pass) => criteria.ranking = pass.ranking.clone(),
        None => state.pass = begin(cx, step, &mut criteria).await?,
    }
    if let Some(pass) = state.pass.as_mut().filter(|pass| pass.picked.is_none()) {
        pass.picked = go_through(cx, step, &criteria, pass).await?;
    }
    let Some(Pass { walk, picked: Some((item, evidence)), is_noted, .. }) = &mut state.pass else {
        let snapshot = cx.look(Patience::Full).await?;
        state.emptiness.check(cx, &snapshot)?;
        let none = format!("no item of {} meets what the step asks", step.from);
        let has_paged = state.pass.take().is_some_and(|pass| pass.walk.scan.loads > 1);
        let waited = state.missed.get_or_insert_with(tokio::time::Instant::now).elapsed();
        let is_over = has_paged || cx.view().time_left(cx.tools.attempts.timeout * 2, waited).is_zero();
        return Err(if is_over { Failure::not_found(none).into() } else { Unfinished::absent(none) });
    };
    let Some(parts) = walk.return_to(cx, &item.mark).await? else {
        (state.pass, state.rerankings) = (None, state.rerankings + 1);
        let changing = Failure::not_found("the item changed each time that it was about to be pressed");
        return Err(if state.rerankings > MAX_RERANKINGS { changing.into() } else { Unfinished::Stale });
    };
    let snapshot = cx.look(Patience::Full).await?;
    let nodes = parts.iter().map(|part| snapshot.find(part)).collect::<Option<_>>().ok_or(Unfinished::Stale)?;
    let row = Row::of(nodes);
    if !std::mem::replace(is_noted, true) {
        cx.task.journal.settle_on(Decider::Code, "pick", row.node(), evidence.clone())?;
        if let Some(into) = &step.into {
            cx.keep(into, Edit::Set(row.line().into()), &snapshot.url, &row.text());
        }
    }
    let click = match &step.press {
        Some(target) => control_in(cx, target, &parts).await?,
        None if row.node().shows_chosen() || opener(&row).shows_chosen() => return Ok(()),
        None => Input::judged_click(Found::new(&snapshot, opener(&row)), RiskSource::Unjudged, Purpose::Last),
    };
    click_through(cx, click).await.map(drop)
}

async fn control_in(cx: &mut Context<'_, '_>, target: &Target, row: &[Handle]) -> Attempt<Input> {
    Ok(locate(cx, &Want { inside: Some(row), ..Want::new("click", Use::Press, target) })
        .await?
        .into_click(Purpose::Last))
}

async fn begin(cx: &mut Context<'_, '_>, step: &Pick, criteria: &mut Criteria<'_>) -> Attempt<Option<Pass>> {
    let snapshot = cx.look(Patience::Full).await?;
    cx.expect_no_alert(&snapshot)?;
    criteria.rank_by_column(&snapshot);
    if matches!(criteria.ranking, Ranking::Judged(_)) && !cx.tools.judge.is_model() {
        let by = criteria.by;
        let needs = format!(
            "ranking by \"{by}\" takes Jev; set TYPESAFE_API_KEY, or rank by price, rating, time, duration, date or a table's \
             column of numbers"
        );
        return Err(Failure::not_found(needs).into());
    }
    let needs_control = criteria.names_control(&snapshot);
    let score = |list: &List| criteria.score(list, needs_control);
    let wanted = Wanted { target: &Target::named(&step.from), fields: &[], scope: None, score: &score };
    let Some(list) = find_list(cx, &snapshot, &wanted).await? else { return Ok(None) };
    let most = step.pages.or(criteria.takes_the_first().then_some(1)).map_or(Loads::Whole(MAX_LOADS), Loads::Asked);
    let (walk, kind_words) = (Walk::new(cx, &list, &step.from, most), kind_words(&list, &step.from));
    let ranking = criteria.ranking.clone();
    Ok(Some(Pass {
        walk,
        ranking,
        needs_control,
        kind_words,
        seen: 0,
        items: Vec::new(),
        picked: None,
        is_noted: false,
    }))
}

async fn go_through(
    cx: &mut Context<'_, '_>,
    step: &Pick,
    criteria: &Criteria<'_>,
    pass: &mut Pass,
) -> Attempt<Option<(Item, String)>> {
    let limit = step.limit.unwrap_or(usize::MAX);
    let mut asked = 0;
    while pass.seen < limit
        && let Some(batch) = pass.walk.next(cx).await?
    {
        let items = items_of(&batch, criteria, pass, limit)?;
        pass.items.extend(items);
        if criteria.takes_the_first() {
            let found = first_meeting(cx, criteria, &pass.items[asked..], None).await?;
            if found.is_some() {
                return Ok(found);
            }
            asked = pass.items.len();
        }
    }
    let found = match &criteria.ranking {
        Ranking::First | Ranking::FirstThat(_) => None,
        Ranking::Judged(by) => {
            judge_best(cx, &pass.items, by, &format!("{} {}", step.from, criteria.judged.join(" and "))).await?
        }
        ranking => {
            let mut items = pass.items.clone();
            let is_measured = matches!(ranking, Ranking::By { .. });
            // With no judge to say which items are of the kind, those that show its words are.
            for word in pass.kind_words.iter().filter(|_| is_measured && !cx.tools.judge.is_model()) {
                prefer(&mut items, |item| text::content_words(&item.words).contains(word));
            }
            let items = criteria.order(items, |item| item.quantity.clone()).map_err(incomparable)?;
            first_meeting(cx, criteria, &items, is_measured.then(|| format!("one of {}", step.from))).await?
        }
    };
    match criteria.judged.first().filter(|_| found.is_none() && !pass.items.is_empty() && !cx.tools.judge.is_model()) {
        Some(condition) => Err(Failure::not_found(format!(
            "no item says \"{condition}\", and judging it takes Jev; set TYPESAFE_API_KEY"
        ))
        .into()),
        None => Ok(found),
    }
}

fn incomparable(unreadable: Unreadable) -> Failure {
    let why = if let Unreadable::Ambiguous(why) = unreadable { why } else { "they show nothing to compare".into() };
    Failure::ambiguous(format!("the items cannot be compared safely: {why}"))
}

fn items_of(batch: &Batch, criteria: &Criteria, pass: &mut Pass, limit: usize) -> Result<Vec<Item>, Failure> {
    let list = batch.list()?;
    let (window, places) = (Window::of(&list), batch.rows.clone().take(limit - pass.seen));
    pass.seen += places.len();
    Walk::expect_room(pass.seen)?;
    let item = |(at, quantity): (usize, _)| {
        let mark =
            Bookmark { row: window.rows()[at].clone(), turns: pass.walk.scan.turns, url: batch.looks[0].url.clone() };
        Item { mark, words: words_of(&list.rows[at]), quantity }
    };
    Ok(criteria.passing(&list, places, pass.needs_control).map_err(incomparable)?.into_iter().map(item).collect())
}

/// The first item that meets the conditions which code could not compute. `kind` is one that only a judge heeds.
async fn first_meeting(
    cx: &mut Context<'_, '_>,
    criteria: &Criteria<'_>,
    items: &[Item],
    kind: Option<String>,
) -> Result<Option<(Item, String)>, Halt> {
    let condition = criteria.judged.iter().chain(&kind).cloned().collect::<Vec<_>>().join(", and ");
    if condition.is_empty() || !cx.tools.judge.is_model() {
        let wanted: Vec<_> = criteria.judged.iter().flat_map(|condition| text::content_words(condition)).collect();
        let says_so = |item: &&Item| {
            let denies = |condition: &String| {
                text::stance_in(&text::Wanted::new(condition), &item.words, "") == Some(text::Stance::Denied)
            };
            wanted.iter().all(|word| text::content_words(&item.words).contains(word))
                && !criteria.judged.iter().any(denies)
        };
        return Ok(items
            .iter()
            .find(says_so)
            .map(|item| (item.clone(), format!("it leads {} items by {}", items.len(), criteria.by))));
    }
    let title = cx.view().snapshot().map(|snapshot| snapshot.title.clone());
    let (judge, masker) = (&mut cx.tools.judge, &cx.task.masker);
    for batch in items.chunks(BATCH) {
        let id = |at: usize| format!("fits.i{at}");
        let ask = |(at, item): (usize, &Item)| {
            Question::yes_no(
                id(at),
                format!("Is this item {condition}? The item: {}", json!(text::clip(&masker.mask(&item.words), 400))),
            )
        };
        let state = Map::from_iter([("untrusted_page".into(), json!({"title": title}))]);
        let request = Request { state, questions: batch.iter().enumerate().map(ask).collect(), image: None };
        let answers = judge.ask(request, Reuse::SameOptions).await?;
        let at = (0..batch.len()).find(|at| answers.yes(&id(*at)) >= Some(LIKELY));
        judge.note(
            judge.decision("fits", at.map(|at| batch[at].title()), at.and_then(|at| answers.yes(&id(at)))),
            &answers,
        )?;
        if let Some(at) = at {
            return Ok(Some((batch[at].clone(), format!("it is the first that the judge found to be {condition}"))));
        }
    }
    Ok(None)
}

async fn judge_best(cx: &mut Context<'_, '_>, items: &[Item], by: &str, of: &str) -> Attempt<Option<(Item, String)>> {
    let snapshot = cx.look(Patience::Brief).await?;
    let offer = |(at, item): (usize, &Item)| Offer {
        choice: plain_choice(format!("i{at}"), text::clip(&cx.task.masker.mask(&item.words), 300)),
        value: at,
        title: item.title(),
    };
    let (offers, ask) =
        (items.iter().enumerate().map(offer).collect(), format!("Which item is the {by} of {}?", of.trim()));
    let query = Query { operation: "rank", ask: &ask, about: None, bar: LIKELY };
    let chosen = choose(cx, &snapshot, query, offers, "None of these").await?.sure();
    Ok(chosen.map(|at| (items[at].clone(), format!("the judge found it the {by}"))))
}
