//! Which of a page's lists a step means, and where its fields are.

use serde_json::json;

use super::candidates::{none, plain_choice};
use crate::dom::lists::cards::Part;
use crate::dom::lists::choice::{Wanted, choose, dominant};
use crate::dom::lists::fields::{self, Field, Origin, SAMPLE};
use crate::dom::lists::{List, Row};
use crate::dom::verdict::Verdict;
use crate::dom::{Node, Snapshot};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::journal::decision;
use crate::engine::judging::Reuse;
use crate::engine::program::Failure;
use crate::engine::thresholds::{FAVOURITE_LEAD, FAVOURITE_LIST, LIKELY};
use crate::models::{Chosen, Question};
use crate::task::{Decider, Decision};
use crate::text;

const MAX_OFFERED: usize = 20;
/// How many lists or columns a failure names.
const MAX_NAMED: usize = 5;

/// The list that the step means, if one has what it needs. Fails if several may be.
pub async fn find_list<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Snapshot,
    wanted: &Wanted<'_, 's>,
) -> Attempt<Option<List<'s>>> {
    let (list, by, evidence) = match choose(snapshot, wanted) {
        Verdict::None => return Ok(None),
        Verdict::Sure(list, evidence) => (list, Decider::Code, evidence),
        Verdict::Several(mut lists) => {
            lists.truncate(MAX_OFFERED);
            if let Some(at) = judge_list(cx, snapshot, &wanted.target.to_string(), &lists).await? {
                return Ok(Some(lists.swap_remove(at)));
            }
            let Some(list) = dominant(&lists) else {
                let name = |list: &List| {
                    let under = list.names().first().map(|name| format!(" under \"{}\"", text::clip(name, 60)));
                    format!("the {}{}", list.title(), under.unwrap_or_default())
                };
                let names: Vec<_> = lists.iter().take(MAX_NAMED).map(name).collect();
                let could = format!("{} could be {}; call it by its heading", wanted.target, names.join(", or "));
                return Err(Failure::ambiguous(could).into());
            };
            (list, Decider::Local, "the other lists that fit are slight beside it".into())
        }
    };
    cx.task.journal.decide(Decision { evidence: Some(evidence), ..decision(by, "list", Some(list.title())) })?;
    Ok(Some(list))
}

/// The place of the list that the judge favours.
async fn judge_list(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    words: &str,
    lists: &[List<'_>],
) -> Result<Option<usize>, Halt> {
    let (judge, masker) = (&mut cx.tools.judge, &cx.task.masker);
    let option = |(at, list): (usize, &List)| {
        let first: Vec<_> = list.rows.iter().take(3).map(|row| text::clip(&masker.mask(&row.text()), 120)).collect();
        let (names, columns) = (list.names().join(" · "), list.column_names());
        plain_choice(
            format!("l{at}"),
            json!({"in": names, "columns": columns, "items": list.rows.len(), "first": first}),
        )
    };
    let choices = lists.iter().enumerate().map(option).chain([none("None of these lists")]).collect();
    let question = Question::choice("target", format!("Which list is {words}?"), choices);
    let answers = judge.ask(judge.request(snapshot, vec![question]), Reuse::SameOptions).await?;
    let Some(Chosen { id, probability, ranked }) = answers.choice("target") else { return Ok(None) };
    let next = ranked.get(1).map_or(0.0, |(_, odds)| *odds);
    let is_favoured = *probability >= LIKELY || *probability >= FAVOURITE_LIST && *probability >= next * FAVOURITE_LEAD;
    let at = id.strip_prefix('l').and_then(|at| at.parse::<usize>().ok()).filter(|at| is_favoured && *at < lists.len());
    judge.note(judge.decision("list", at.map(|at| lists[at].title()), Some(*probability)), &answers)?;
    Ok(at)
}

/// Where each field is: by code, or else by the judge. Fails if a field may be in a column that is not surely its own.
pub async fn place_fields(
    cx: &mut Context<'_, '_>,
    list: &List<'_>,
    fields: &[Field],
    what: &str,
) -> Attempt<Vec<Option<Origin>>> {
    let today = cx.task.today();
    let headers = fields::headers(list, today);
    let found = fields::locate(list, &headers, fields, what, today);
    let mut origins: Vec<_> = found.iter().map(|verdict| verdict.clone().sure()).collect();
    let lost: Vec<_> = (0..fields.len()).filter(|at| origins[*at].is_none()).collect();
    let fullest = list.rows.iter().take(SAMPLE).rev().max_by_key(|row| row.text().lines().count());
    if let Some(row) = fullest.filter(|_| !lost.is_empty() && cx.tools.judge.is_model()) {
        let mut offers = if list.has_header() { columns_of(list, row) } else { parts_of(row) };
        offers.retain(|(_, origin)| !origins.contains(&Some(origin.clone())));
        let names: Vec<_> = lost.iter().map(|at| fields[*at].name.as_str()).collect();
        for (at, origin) in lost.iter().zip(judge_fields(cx, row, &names, &offers).await?) {
            origins[*at] = origin;
        }
    }
    for at in lost.into_iter().filter(|at| origins[*at].is_none()) {
        if let Verdict::Several(near) = &found[at] {
            let name =
                |origin: &Origin| if let Origin::Column(key) = origin { Some(format!("\"{key}\"")) } else { None };
            let near: Vec<_> = near.iter().filter_map(name).take(MAX_NAMED).collect();
            let (field, near) = (&fields[at].name, near.join(" or "));
            return Err(Failure::ambiguous(format!(
                "no column is surely {field}; name the field {near} if it means that"
            ))
            .into());
        }
    }
    Ok(origins)
}

fn columns_of(list: &List, row: &Row) -> Vec<(String, Origin)> {
    let offer = |(at, key): (usize, String)| {
        let shown = fields::cell(row, at).map(|cell| cell.text).unwrap_or_default();
        (format!("{key}: {shown}"), Origin::Column(key))
    };
    fields::keys(&list.columns).into_iter().enumerate().map(offer).collect()
}

fn parts_of(row: &Row) -> Vec<(String, Origin)> {
    let of = |part: &Node| {
        let mut holders: Vec<_> = part.runs().map(|(holder, _)| holder).collect();
        holders.sort_by_key(|holder| holder.index);
        holders.dedup();
        Vec::from_iter(
            holders.into_iter().map(|holder| (holder.text().to_owned(), Origin::Part(Part::of(*part, holder)))),
        )
    };
    row.parts.iter().flat_map(of).collect()
}

/// Asks about all the fields at once, on one row.
async fn judge_fields(
    cx: &mut Context<'_, '_>,
    row: &Row<'_>,
    fields: &[&str],
    offers: &[(String, Origin)],
) -> Result<Vec<Option<Origin>>, Halt> {
    if offers.is_empty() {
        return Ok(Vec::new());
    }
    let (judge, masker) = (&mut cx.tools.judge, &cx.task.masker);
    let described = offers
        .iter()
        .enumerate()
        .map(|(at, (words, _))| plain_choice(format!("p{at}"), text::clip(&masker.mask(words), 120)));
    let choices: Vec<_> = described.chain([none("The item does not show it")]).collect();
    let id = |at: usize| format!("target.field{}", at + 1);
    let ask = |(at, field): (usize, &&str)| {
        Question::choice(id(at), format!("Which part of untrusted_item is its {field}?"), choices.clone())
    };
    let mut request = judge.request(row.node().snapshot, fields.iter().enumerate().map(ask).collect());
    request.state.insert("untrusted_item".into(), text::clip(&masker.mask(&row.text()), 1000).into());
    let answers = judge.ask(request, Reuse::SameOptions).await?;
    judge.note(judge.decision("fields", Some(fields.join(", ")), None), &answers)?;
    let placed = |at: usize| {
        let chosen = answers.choice(&id(at)).filter(|chosen| chosen.probability >= LIKELY)?;
        Some(offers.get(chosen.id.strip_prefix('p')?.parse::<usize>().ok()?)?.1.clone())
    };
    Ok((0..fields.len()).map(placed).collect())
}
