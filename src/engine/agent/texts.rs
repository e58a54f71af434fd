//! What the agent may type. Jev writes nothing, so every text comes from the caller or from the page.

use indexmap::IndexSet;
use rust_decimal::Decimal;
use serde_json::json;

use crate::dom::{Node, Snapshot, describe};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::resolve::candidates::plain_choice;
use crate::engine::resolve::choice::{Offer, Query, choose};
use crate::engine::thresholds::FIELD;
use crate::text;

const MAX_GIVEN: usize = 40;
const MAX_OFFERS: usize = 240;
const MAX_ADJUSTED: usize = 24;
const MAX_RUN_WORDS: usize = 8;
const MAX_NOTE_CHARS: usize = 2000;
/// The records that hold what the agent noted begin so.
pub const NOTE: &str = "note_";

/// What the words quote, the inputs, the secrets and what was read, as a step would write them.
pub fn given(cx: &Context, words: &str) -> Vec<String> {
    let quoted =
        [words].into_iter().chain(cx.task.definition().goal.as_deref()).flat_map(text::quoted).map(String::from);
    let names = cx.variables().typeable().map(|name| format!("${{{name}}}"));
    quoted.chain(names).collect::<IndexSet<_>>().into_iter().take(MAX_GIVEN).collect()
}

/// A text as Jev sees it, with the value of any name beside it.
pub fn shown(cx: &Context, written: &str) -> String {
    match cx.variables().expand(written) {
        value if value == written => value,
        value => format!("{written} ({})", text::clip(&cx.task.masker.mask(&value), 200)),
    }
}

/// Every run of words, the shortest first, with and without the marks at its ends.
fn runs(words: &str) -> impl Iterator<Item = String> {
    let parts = Vec::from_iter(words.split_whitespace());
    let whole =
        (1..=MAX_RUN_WORDS).flat_map(move |length| Vec::from_iter(parts.windows(length).map(|run| run.join(" "))));
    whole.map(|run| run.trim_matches(|mark| ".,;:!?()\"'“”‘’".contains(mark)).to_owned()).filter(|run| !run.is_empty())
}

/// The figures among the words.
pub fn numbers(words: &str) -> impl Iterator<Item = Decimal> {
    let figures = words.split_whitespace().filter(|word| !word.contains(char::is_alphabetic));
    figures.filter_map(|word| Decimal::try_from(text::number(word.trim_end_matches(['.', ',']), "").ok()?).ok())
}

/// The ranking by a measure that the words ask for, such as "lowest price".
pub fn ranking(words: &str) -> Option<String> {
    runs(words).filter(|run| matches!(text::Ranking::parse(run), text::Ranking::By { .. })).last()
}

/// Each number of `bases` raised and lowered by each of the words', with how that came about.
fn adjusted<'t>(bases: impl Iterator<Item = &'t str>, words: &str) -> Vec<(String, String)> {
    let both = |base: Decimal| {
        numbers(words)
            .flat_map(move |by| [("plus", base.checked_add(by), by), ("minus", base.checked_sub(by), by)])
            .filter_map(move |(how, sum, by)| Some((sum?.normalize().to_string(), format!("{base} {how} {by}"))))
    };
    bases.flat_map(numbers).flat_map(both).take(MAX_ADJUSTED).collect()
}

/// Asks which part of the words, or of a note, goes into the field.
pub async fn choose_part(cx: &mut Context<'_, '_>, field: Node<'_>, words: &str) -> Result<Option<String>, Halt> {
    let records = &cx.variables().program.records.values;
    let notes = records.iter().filter(|(name, _)| name.starts_with(NOTE)).filter_map(|(_, note)| note.as_str());
    // A page's words must not be taken for a name, least of all a secret's.
    let noted = notes.clone().flat_map(runs).filter(|run| !run.contains("${"));
    let parts: IndexSet<String> = runs(words).take(MAX_OFFERS * 2 / 3).chain(noted).chain(runs(words)).collect();
    let held = field.control().and_then(|control| control.field.as_deref()).filter(|field| !field.secret);
    let sums = adjusted(held.map(|field| field.value.as_str()).into_iter().chain(notes), words);
    let parts = parts.into_iter().take(MAX_OFFERS - sums.len()).map(|part| (shown(cx, &part), part));
    let sums = sums.into_iter().map(|(sum, how)| (format!("{sum} ({how})"), sum));
    let offer = |(at, (shown, text)): (usize, (String, String))| Offer {
        choice: plain_choice(format!("t{at}"), shown),
        title: text.clone(),
        value: text,
    };
    let offers = parts.chain(sums).enumerate().map(offer).collect();
    let ask = format!(
        "The step is: {}. Exactly which text is to be typed into {}?",
        json!(cx.variables().expand(words)),
        json!(describe::in_context(field))
    );
    Ok(choose(
        cx,
        field.snapshot,
        Query { operation: "text", ask: &ask, about: None, bar: FIELD },
        offers,
        "None of these",
    )
    .await?
    .sure())
}

/// Asks which text of the page the step will need later.
pub async fn choose_note(cx: &mut Context<'_, '_>, snapshot: &Snapshot, words: &str) -> Result<Option<String>, Halt> {
    let values = snapshot
        .usable()
        .filter_map(|(_, control)| control.field.as_deref())
        .filter(|field| !field.secret && field.kind != "password" && !field.truncated);
    let shown = snapshot.front_text();
    let texts = values
        .map(|field| field.value.as_str())
        .chain(shown.lines())
        .filter(|text| !text.trim().is_empty() && text.len() <= MAX_NOTE_CHARS);
    let offer = |(at, text): (usize, &str)| {
        let title = text::clip(&cx.task.masker.mask(text), 200);
        Offer { choice: plain_choice(format!("t{at}"), title.as_str()), title, value: text.to_owned() }
    };
    let offers = IndexSet::<_>::from_iter(texts).into_iter().take(MAX_OFFERS).enumerate().map(offer).collect();
    let ask = format!(
        "The step is: {}. Which text of this page holds what it must type later?",
        json!(cx.variables().expand(words))
    );
    Ok(choose(cx, snapshot, Query { operation: "note", ask: &ask, about: None, bar: FIELD }, offers, "None of these")
        .await?
        .sure())
}

/// A date or a time in the form that `enter` converts for any field of that kind. Other text stays as it is.
pub fn for_field(cx: &Context, written: String, field: Node) -> String {
    let Some((control, own)) = field.control().and_then(|control| Some((control, control.field.as_deref()?))) else {
        return written;
    };
    let value = cx.variables().expand(&written);
    let wants_date =
        own.kind == "date" || own.read_only || text::has_date_pattern(&crate::dom::fields::format_hint(control, own));
    let locale = cx.task.definition().browser.locale.as_deref().unwrap_or(field.language());
    let date = || text::date(&value, locale, cx.task.today()).ok().map(|date| date.to_string());
    let converted = if own.kind == "time" {
        text::time(&value).map(|time| time.strftime("%R").to_string())
    } else {
        wants_date.then(date).flatten()
    };
    converted.filter(|converted| *converted != value).unwrap_or(written)
}
