//! `read`: one value, from a field, from beside its label, or from wherever the judge points.

use serde_json::{Value, json};

use super::arrival::expect_arrived;
use crate::dom::sources::{offered, sources};
use crate::dom::values::Shown;
use crate::dom::verdict::Verdict;
use crate::dom::{Snapshot, describe};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::program::Failure;
use crate::engine::resolve::candidates::plain_choice;
use crate::engine::resolve::choice::{Offer, Query, choose, nearest, review};
use crate::engine::resolve::target::{Want, matches};
use crate::engine::thresholds::LIKELY;
use crate::models::Choice;
use crate::page::Patience;
use crate::task::{Decider, Edit, Read, Target, ValueKind};
use crate::text::{self, Phrase, Unreadable};

/// More lines than a judge can be offered at a bearable cost.
const MAX_OFFERED: usize = 1000;

pub async fn read(cx: &mut Context<'_, '_>, Read { what, into, kind }: &Read) -> Attempt {
    let snapshot = cx.look(Patience::Full).await?;
    let (today, kind) = (cx.task.today(), *kind);
    let controls = |target: &Target, usage| matches(cx.ownership(), &snapshot, &Want::new("read", usage, target));
    // A model reads a value out of a sentence better than code does.
    let mut found = sources(&snapshot, what, kind, today, &controls, !cx.tools.judge.is_model());
    let mut by = Some((Decider::Code, "it alone stands under that label"));
    if let Some(chosen) = cx.tools.chosen.as_ref().and_then(|(print, _)| print.find(&snapshot)) {
        found.retain(|source| source.node == chosen);
        by = Some((Decider::Person, "a person chose it"));
    }
    let differ = |found: &[Shown]| found.iter().any(|source| source.value(kind, today) != found[0].value(kind, today));
    if found.is_empty() || differ(&found) {
        cx.expect_no_alert(&snapshot)?;
        if let Some(source) = judge_source(cx, &snapshot, what, kind, &found).await?.sure() {
            (found, by) = (vec![source], None);
        }
    }
    if differ(&found) {
        return Err(review(cx, &what.to_string(), &found.iter().map(|source| source.node).collect::<Vec<_>>()));
    }
    let source = found.first().ok_or_else(|| nothing_to_read(&snapshot, what, kind))?;
    expect_arrived(cx, what, &source.text)?;
    cx.note_read(&source.text);
    let value = match source.value(kind, today) {
        Ok(Value::String(text))
            if !cx.tools.attempts.are_spent() && (Phrase::Loading.is(&text) || matches!(&*text, "…" | "...")) =>
        {
            return Err(Unfinished::Wait(Failure::not_found(format!("{what} is still loading"))));
        }
        Ok(value) => value,
        Err(Unreadable::Ambiguous(why)) => {
            return Err(Failure::ambiguous(format!("{what} cannot be read safely: {why}")).into());
        }
        Err(Unreadable::Missing) => return Err(nothing_to_read(&snapshot, what, kind)),
    };
    if let Some((by, evidence)) = by {
        cx.task.journal.settle_on(by, "read", source.node, evidence)?;
    }
    cx.keep(into, Edit::Set(value), &snapshot.url, &source.text);
    Ok(())
}

fn nothing_to_read(snapshot: &Snapshot, what: &Target, kind: ValueKind) -> Unfinished {
    let labels =
        snapshot.text().lines().map(|line| line.split(':').next().unwrap_or(line)).filter(|label| label.len() < 60);
    let hint = nearest("labels", what.name.as_deref().unwrap_or_default(), labels);
    Unfinished::absent(format!("the page shows no {} for {what}{hint}", format!("{kind:?}").to_lowercase()))
}

/// Asks which of `among` holds the value, or with none of those, which line or field of the page does.
async fn judge_source<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Snapshot,
    what: &Target,
    kind: ValueKind,
    among: &[Shown<'s>],
) -> Result<Verdict<Shown<'s>>, Halt> {
    let offer = |(at, (label, source)): (usize, (String, Shown<'s>))| {
        let description = json!({"value": text::clip(&cx.task.masker.mask(&source.text), 160), "after": label});
        Offer {
            choice: Choice { name: label, ..plain_choice(format!("t{at}"), description) },
            title: describe::title(source.node),
            value: source,
        }
    };
    let offers = offered(snapshot, what, kind, cx.task.today(), among)
        .into_iter()
        .take(MAX_OFFERED)
        .enumerate()
        .map(offer)
        .collect();
    let ask = format!("Which text is the value of this, and not merely its label: {what}");
    // Words alone cannot tell apart values that stand under the same words.
    let about = what.name.as_deref().filter(|_| among.is_empty());
    choose(
        cx,
        snapshot,
        Query { operation: "read", ask: &ask, about, bar: LIKELY },
        offers,
        "The page does not show it",
    )
    .await
}
