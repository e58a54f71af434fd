//! `extract`: a list or table as rows, whole or not at all. The rows go to the records as they are read.

use serde_json::Value;

use super::emptiness::nothing_found;
use super::list_requests::ListRequests;
use super::walk::{Batch, Walk};
use crate::dom::lists::List;
use crate::dom::lists::choice::Wanted;
use crate::dom::lists::fields::{self, Field, Origin};
use crate::dom::lists::scan::Loads;
use crate::dom::lists::sheet::Sheet;
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::resolve::lists::{find_list, place_fields};
use crate::page::Patience;
use crate::task::expression::Expression;
use crate::task::{ALL_FIELDS, Edit, Extract, Source};
use crate::text::{self, ListPhrase};

/// A list that has not ended after this many loads may never.
const MAX_LOADS: u32 = 100;

#[derive(Default)]
pub struct Extracting {
    walk: Option<Walk>,
    /// None until the fields have been found in the first rows.
    sheet: Option<Sheet>,
    /// How many rows are in the record, once there is one.
    kept: Option<usize>,
    /// Where the first row was, and what it said.
    origin: Option<(String, String)>,
}

pub async fn extract(cx: &mut Context<'_, '_>, step: &Extract, state: &mut Extracting) -> Attempt {
    let walk = match &mut state.walk {
        Some(walk) => walk,
        none => match begin(cx, step).await? {
            Some(walk) => none.insert(walk),
            None => return keep(cx, step, state, Some(true)),
        },
    };
    let Some(batch) = walk.next(cx).await? else {
        let is_whole = walk.scan.is_whole;
        return keep(cx, step, state, Some(is_whole));
    };
    let list = batch.list()?;
    let sheet = match &mut state.sheet {
        Some(sheet) => sheet,
        none => {
            state.origin = Some((batch.looks[0].url.clone(), list.rows[batch.rows.start].text()));
            none.insert(sheet_for(cx, step, &list).await?)
        }
    };
    let needed: Vec<_> = sheet.headers().into_values().flatten().collect();
    let is_cut = add_rows(cx, step, sheet, &batch, &list, &needed)?;
    walk.needed = Some(needed);
    if step.filter.is_none() && step.limit.is_some_and(|limit| sheet.len >= limit) {
        let is_whole = !is_cut && walk.scan.total().is_some_and(|total| total <= walk.scan.read);
        return keep(cx, step, state, Some(is_whole));
    }
    keep(cx, step, state, None)?;
    if step.limit.is_some() && state.kept >= step.limit {
        return Ok(());
    }
    Err(Unfinished::Progress)
}

fn asked(step: &Extract) -> Vec<Field> {
    step.fields.iter().map(|(name, kind)| Field { name: name.clone(), kind: *kind }).collect()
}

/// Finds the list. None if the page says that there is nothing to list.
async fn begin(cx: &mut Context<'_, '_>, step: &Extract) -> Attempt<Option<Walk>> {
    let snapshot = cx.look(Patience::Full).await?;
    cx.expect_no_alert(&snapshot)?;
    let (fields, names) = (asked(step), Vec::from_iter(step.fields.keys().cloned()));
    let (what, today, has_judge) =
        (step.what.name.as_deref().unwrap_or_default(), cx.task.today(), cx.tools.judge.is_model());
    let score = |list: &List| match fields::score(list, &fields, what, today) {
        _ if fields.is_empty() => 1 + usize::from(list.has_header()),
        (score, true) => score + 1,
        // The judge may find the fields that code cannot.
        (_, false) => usize::from(has_judge && !list.rows.is_empty()),
    };
    let wanted = Wanted { target: &step.what, fields: &names, scope: None, score: &score };
    let says_empty = nothing_found(cx, &snapshot).is_some();
    // Where the page has found nothing, its menus are not the list.
    let sure = |list: &List| Some(score(list)).filter(|score| *score > 1).unwrap_or(0);
    let wanted = if says_empty && !fields.is_empty() { Wanted { score: &sure, ..wanted } } else { wanted };
    if let Some(list) = find_list(cx, &snapshot, &wanted).await? {
        return Ok(Some(Walk::new(cx, &list, what, step.pages.map_or(Loads::Whole(MAX_LOADS), Loads::Asked))));
    }
    let (now, _) = ListRequests::new(cx).circumstances(cx, false);
    let said = snapshot.text().lines().find(|line| ListPhrase::LoadFailed.is_in(line));
    match now.failure.or(said.map(|line| format!("the page says \"{}\"", text::clip(line, 120)))) {
        Some(failure) if says_empty => {
            Err(Unfinished::Wait(Failure::incomplete(format!("the list could not be loaded ({failure})"))))
        }
        None if says_empty && !now.fetching => Ok(None),
        _ => Err(Unfinished::absent(format!("no list or table on the page is {} with those fields", step.what))),
    }
}

async fn sheet_for(cx: &mut Context<'_, '_>, step: &Extract, list: &List<'_>) -> Attempt<Sheet> {
    let fields = asked(step);
    if fields.is_empty() {
        return Ok(Sheet::new(
            fields::every_column(list, cx.task.today()).into_iter().map(|(field, origin)| (field, Some(origin))),
        ));
    }
    let origins = place_fields(cx, list, &fields, step.what.name.as_deref().unwrap_or_default()).await?;
    if !fields::fits(list, &fields, |at| origins[at].is_some()) {
        let columns = Some(list.column_names().join("\", \"")).filter(|_| list.has_header());
        let has = columns.map(|columns| format!("; the nearest has the columns \"{}\"", text::clip(&columns, 300)));
        return Err(Failure::not_found(format!(
            "no list or table on the page is {} with those fields{}",
            step.what,
            has.unwrap_or_default()
        ))
        .into());
    }
    // A later card may show what the first ones do not.
    let otherwise = Some(Origin::Card).filter(|_| !list.has_header());
    Ok(Sheet::new(fields.into_iter().zip(origins.into_iter().map(|origin| origin.or(otherwise.clone())))))
}

/// Says whether the step's `limit` left some of them out.
fn add_rows(
    cx: &Context,
    step: &Extract,
    sheet: &mut Sheet,
    batch: &Batch,
    list: &List,
    needed: &[String],
) -> Result<bool, Failure> {
    let keys = fields::keys(&list.columns);
    if let Some(lost) = needed.iter().find(|key| !keys.contains(key)) {
        return Err(Failure::incomplete(format!("the column \"{lost}\" is gone, after {} rows", sheet.len)));
    }
    for row in &list.rows[batch.rows.clone()] {
        if step.filter.is_none() && step.limit.is_some_and(|limit| sheet.len >= limit) {
            return Ok(true);
        }
        sheet.add(row, &keys, &batch.looks, cx.task.today());
    }
    Walk::expect_room(sheet.len).map(|()| false)
}

/// The first rows for which the filter holds. A row's fields go before the task's values of the same name.
fn filtered(cx: &Context, filter: &str, rows: Vec<Value>, room: usize) -> Result<Vec<Value>, String> {
    let expression = Expression::parse(filter)?;
    let (mut scope, mut kept) = (cx.variables().scope(&expression, &cx.task.masker), Vec::new());
    for mut row in rows {
        if kept.len() == room {
            break;
        }
        cx.task.masker.mask_secrets_json(&mut row);
        scope.set(ALL_FIELDS, &row);
        row.as_object().into_iter().flatten().for_each(|(name, field)| scope.set(name, field));
        let of_row = |why| format!("{why}, in the row {}", text::clip(&row.to_string(), 200));
        if expression.holds(&scope).map_err(of_row)? {
            kept.push(row);
        }
    }
    Ok(kept)
}

/// Adds the rows that are settled to the record. At the end, `whole` says whether they are all of the list.
fn keep(cx: &mut Context<'_, '_>, step: &Extract, state: &mut Extracting, whole: Option<bool>) -> Attempt {
    let rows = state.sheet.as_mut().map(|sheet| sheet.take(whole.is_some(), &cx.task.definition().browser));
    let mut rows = rows.transpose().map_err(Failure::ambiguous)?.unwrap_or_default();
    let before = state.kept.unwrap_or(0);
    if let Some(filter) = &step.filter {
        let room = step.limit.map_or(usize::MAX, |limit| limit - before);
        rows = filtered(cx, filter, rows, room).map_err(|why| Failure::of_expression(filter, &why))?;
    }
    let lacking = rows.iter().enumerate().find_map(|(at, row)| {
        let field = step.require.iter().find(|field| row[field.as_str()].is_null())?;
        Some(format!("row {} has no {field}, which `require` asks for", before + at + 1))
    });
    let count = before + rows.len();
    let too_few = step.min.filter(|min| whole.is_some() && count < *min);
    let fault = lacking.or(too_few.map(|min| format!("the list has {count} rows, and `min` asks for {min}")));
    let scan = state.walk.as_ref().map(|walk| &walk.scan);
    let here = || (cx.view().snapshot().map(|snapshot| snapshot.url.clone()).unwrap_or_default(), String::new());
    let (url, text) = state.origin.clone().unwrap_or_else(here);
    let source = Source {
        url,
        text,
        step: String::new(),
        complete: Some(whole == Some(true)),
        pages: Some(scan.map_or(1, |scan| scan.loads)),
        total: scan.and_then(|scan| scan.total()),
        columns: state.sheet.as_ref().map(Sheet::headers).unwrap_or_default(),
        units: state.sheet.as_ref().map(Sheet::units).unwrap_or_default(),
    };
    let edit = if state.kept.replace(count).is_none() { Edit::Set(rows.into()) } else { Edit::Append(rows) };
    cx.keep_from(&step.into, edit, source);
    fault.map_or(Ok(()), |fault| Err(Failure::incomplete(fault).into()))
}
