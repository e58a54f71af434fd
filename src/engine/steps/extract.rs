//! `extract`: a list or table as rows, over as many loads as the step allows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use serde_json::{Map, Value};

use super::emptiness::nothing_found;
use super::navigate::click_through;
use crate::dom::columns::{Part, cell, column_of};
use crate::dom::lists::{List, lists};
use crate::dom::paging::{Load, pager};
use crate::dom::values::Reader;
use crate::dom::verdict::Verdict;
use crate::dom::{Found, Node, Snapshot};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::judging::Reuse;
use crate::engine::program::Failure;
use crate::engine::resolve::candidates::{none, plain_choice};
use crate::engine::resolve::lists::find_list;
use crate::engine::thresholds::{LIKELY, TARGET_WAIT};
use crate::models::Question;
use crate::page::{Gesture, Patience, ScrollTo};
use crate::task::{Edit, Extract, FailureCode, ValueKind};
use crate::text::{self, Phrase, Unreadable};

const MAX_ROWS: usize = 10_000;
/// The end of an endless list is known only by nothing coming.
const SCROLL_WAIT: Duration = Duration::from_millis(1200);
/// How many items are enough to tell whether a list shows a field.
const SAMPLE: usize = 30;

/// How far the list has been read. The rows themselves go to the records load by load.
#[derive(Default)]
pub struct Extracting {
    rows: usize,
    loads: u32,
    last_load: Load,
    /// The last load has been read, and the next has yet to be asked for.
    wants_more: bool,
    /// The next load is another page, and not more of the same.
    page_turned: bool,
    /// Where the judge said that each field is. It is asked once, not for each row or page.
    parts: Option<HashMap<String, Part>>,
}

pub async fn extract(cx: &mut Context<'_, '_>, step: &Extract, state: &mut Extracting) -> Attempt {
    let snapshot = cx.look(Patience::Full).await?;
    cx.expect_no_alert(&snapshot)?;
    if state.wants_more {
        let has_more = load_more(cx, &snapshot, state).await?;
        state.wants_more = false;
        return if has_more { Err(Unfinished::Progress) } else { Ok(()) };
    }
    let mut rows = read_load(cx, &snapshot, step, state).await?;
    let limit = step.limit.unwrap_or(MAX_ROWS + 1);
    rows.truncate(limit - state.rows);
    (state.rows, state.loads, state.wants_more) = (state.rows + rows.len(), state.loads + 1, true);
    if state.rows > MAX_ROWS {
        return Err(Failure::new(
            FailureCode::Incomplete,
            format!("the list has more than {MAX_ROWS} rows; set `limit`"),
        )
        .into());
    }
    let edit = if state.loads == 1 { Edit::Set(rows.into()) } else { Edit::Append(rows) };
    cx.keep(&step.into, edit, &snapshot.url, state.last_load.first_text().unwrap_or_default());
    if state.loads == step.pages || state.rows == limit { Ok(()) } else { Err(Unfinished::Progress) }
}

/// The rows that have not been read before.
async fn read_load(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    step: &Extract,
    state: &mut Extracting,
) -> Attempt<Vec<Value>> {
    let Some(list) = list_for(cx, snapshot, step).await?.sure() else {
        if nothing_found(cx, snapshot).is_none() && state.rows == 0 {
            return Err(Unfinished::absent(format!(
                "no list or table on the page is {} with any of those fields",
                step.what
            )));
        }
        state.last_load = Load::default();
        return Ok(Vec::new());
    };
    let today = cx.task.today();
    let columns: Vec<_> = step.fields.keys().map(|field| column_of(&list, field)).collect();
    if state.parts.is_none() {
        let lost = step
            .fields
            .iter()
            .filter(|(field, kind)| !shows(&list, field, **kind, today))
            .map(|(field, _)| field.as_str());
        state.parts = Some(place_fields(cx, &list, lost.collect()).await?);
    }
    let (load, mut rows) = (Load::of(&list), Vec::new());
    let reader = Reader::new(list.container.snapshot, &cx.task.definition().browser);
    let shown = |item, field: &String, kind, column| {
        let placed = state.parts.as_ref().and_then(|parts| parts.get(field));
        placed.map_or_else(|| cell(column, item, field, kind, today), |part| part.find(item))
    };
    let habits = |((field, kind), column): ((&String, &ValueKind), &Option<usize>)| {
        let cells: Vec<_> = list.items.iter().filter_map(|item| shown(*item, field, *kind, *column)).collect();
        text::Habits::of(cells.iter().map(|cell| cell.text.as_str()), list.container.language())
    };
    let habits: Vec<_> = step.fields.iter().zip(&columns).map(habits).collect();
    for item in list.items.iter().skip(state.last_load.overlap(&load, state.page_turned)) {
        let mut row = Map::new();
        for (((field, kind), column), habits) in step.fields.iter().zip(&columns).zip(&habits) {
            let value = match shown(*item, field, *kind, *column).map(|shown| reader.cell(&shown, *kind, field, habits))
            {
                Some(Err(Unreadable::Ambiguous(why))) => {
                    return Err(Failure::ambiguous(format!("{field} cannot be read safely: {why}")).into());
                }
                value => value.and_then(Result::ok).unwrap_or_default(),
            };
            row.insert(field.clone(), value);
        }
        // A row with none of the fields is a divider or an advert.
        rows.extend(row.values().any(|value| !value.is_null()).then(|| row.into()));
    }
    (state.last_load, state.page_turned) = (load, false);
    Ok(rows)
}

fn shows(list: &List, field: &str, kind: ValueKind, today: Date) -> bool {
    column_of(list, field).is_some()
        || list.items.iter().take(SAMPLE).any(|item| cell(None, *item, field, kind, today).is_some())
}

/// Of the lists that show the most of the fields, the one that the words mean.
async fn list_for<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Snapshot,
    step: &Extract,
) -> Result<Verdict<List<'s>>, Halt> {
    let (today, can_place_fields) = (cx.task.today(), cx.tools.judge.is_model());
    let found = |list: &List| {
        let count = step.fields.iter().filter(|(field, kind)| shows(list, field, **kind, today)).count();
        // Any list has a title. With nobody to place the other fields, that alone does not make it the one.
        let is_generic = count == 1 && step.fields.len() > 1 && list.header.is_none();
        if is_generic && !can_place_fields { 0 } else { count }
    };
    let key = |list: &List| (list.container.index, list.items[0].index);
    let counts: HashMap<_, _> = lists(snapshot).iter().map(|list| (key(list), found(list))).collect();
    let needed = counts.values().copied().max().unwrap_or(0).max(usize::from(!can_place_fields));
    let suits = |list: &List, _: Node| counts.get(&key(list)).copied().unwrap_or_else(|| found(list)) >= needed;
    find_list(cx, snapshot, &step.what, suits).await
}

/// Asks the judge where the fields that code could not find are, in the fullest item.
async fn place_fields(
    cx: &mut Context<'_, '_>,
    list: &List<'_>,
    fields: Vec<&str>,
) -> Result<HashMap<String, Part>, Halt> {
    let fullest = list.items.iter().take(SAMPLE).rev().max_by_key(|item| item.runs().count()).copied();
    let Some(item) = fullest.filter(|_| !fields.is_empty()) else { return Ok(HashMap::new()) };
    let (judge, masker) = (&mut cx.tools.judge, &cx.task.masker);
    let mut parts: Vec<_> = item.runs().map(|(holder, _)| holder).collect();
    parts.sort_by_key(|part| part.index);
    parts.dedup();
    let described = parts.iter().map(|part| plain_choice(part.key(), text::clip(&masker.mask(part.text()), 120)));
    let choices: Vec<_> = described.chain([none("The item does not show it")]).collect();
    let id = |at: usize| format!("target.field{}", at + 1);
    let ask = |(at, field): (usize, &&str)| {
        Question::choice(id(at), format!("Which part of untrusted_item is its {field}?"), choices.clone())
    };
    let mut request = judge.request(item.snapshot, fields.iter().enumerate().map(ask).collect());
    request.state.insert("untrusted_item".into(), text::clip(&masker.mask(item.text()), 1000).into());
    let answers = judge.ask(request, Reuse::SameOptions).await?;
    judge.note(judge.decision("fields", answers.call.as_ref().map(|_| fields.join(", ")), None), &answers)?;
    let placed = fields.iter().enumerate().filter_map(|(at, field)| {
        let chosen = answers.choice(&id(at)).filter(|chosen| chosen.probability >= LIKELY)?;
        Some(((*field).to_owned(), Part::of(item, *parts.iter().find(|part| part.key() == chosen.id)?)))
    });
    Ok(placed.collect())
}

/// Presses the pager or scrolls to the end, and says whether the list then changed.
async fn load_more(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, state: &mut Extracting) -> Attempt<bool> {
    let last_load = &state.last_load;
    let Some(list) = lists(snapshot).into_iter().find(|list| last_load.is_still(list, false)) else {
        return Ok(last_load.first_text().is_some());
    };
    let pager = pager(snapshot, &list, state.loads);
    let page_turned = pager.is_some_and(|pager| !Phrase::LoadMore.is(&pager.name()));
    let is_read = |list: &List| last_load.is_still(list, page_turned);
    // A list may be emptied for a moment while its next page is fetched.
    let has_changed = |now: &Snapshot| {
        let lists = lists(now);
        !lists.iter().any(is_read) && lists.iter().any(|other| other.items[0].looks_like(list.items[0]))
            || !now.same_document(snapshot)
    };
    let mut changed = None;
    if let Some(pager) = pager {
        click_through(cx, Input::click(Found::new(snapshot, pager), Purpose::Widget)).await?;
        state.page_turned = page_turned;
        changed = cx.await_effect(TARGET_WAIT, &has_changed).await?;
    } else {
        let end = Found::new(snapshot, list.items[list.items.len() - 1]);
        for to in [ScrollTo::Past, ScrollTo::Bottom] {
            let below = cx
                .perform(Input::to(end.clone(), Gesture::Scroll(to)).with_patience(Patience::Full))
                .await?
                .after
                .below;
            changed = cx.await_effect(SCROLL_WAIT, &has_changed).await?;
            if changed.is_some() || below == 0.0 {
                break;
            }
        }
    }
    Ok(changed.is_some() || !lists(&*cx.look(Patience::Full).await?).iter().any(is_read))
}
