//! `read`: one value, from a field, from beside its label, or from wherever the judge points.

use std::time::Duration;

use serde_json::{Value, json};

use super::arrival::expect_arrived;
use crate::dom::pointing::label_for;
use crate::dom::scopes::context;
use crate::dom::sources::Request;
use crate::dom::values::{Reader, Shown};
use crate::dom::verdict::{Evidence, Verdict};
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
/// How much of a value a message quotes.
const QUOTED: usize = 60;
/// How long a blank is watched, in case a script is about to fill it.
const BLANK_WAIT: Duration = Duration::from_secs(1);

pub async fn read(cx: &mut Context<'_, '_>, Read { what, into, kind }: &Read) -> Attempt {
    let snapshot = cx.look(Patience::Full).await?;
    let request = Request {
        snapshot: &snapshot,
        what,
        kind: *kind,
        reader: Reader::new(&snapshot, &cx.task.definition().browser),
    };
    let verdict =
        request.source(&|target, usage| matches(cx.ownership(), &snapshot, &Want::new("read", usage, target)));
    if !matches!(verdict, Verdict::Sure(..)) {
        cx.expect_no_alert(&snapshot)?;
    }
    let (source, by) = match verdict {
        Verdict::Sure(source, evidence) => (source, Some((Decider::Code, evidence))),
        Verdict::Several(sources) => settle(cx, &request, sources).await?,
        Verdict::None => {
            let source = judge_source(cx, &request, || request.offered()).await?;
            (source.ok_or_else(|| nothing_to_read(&snapshot, what, *kind))?, None)
        }
    };
    expect_arrived(cx, what, &source.text)?;
    cx.note_read(&source.text);
    let not_yet = |why: &str| Err(Unfinished::Wait(Failure::not_found(format!("{what} {why}"))));
    let is_blank = source.text.is_empty() && source.node.control.is_none();
    let value = match request.value(&source) {
        Ok(_) if is_blank && !cx.tools.attempts.have_lasted(BLANK_WAIT) => return not_yet("is blank"),
        Ok(Value::String(text))
            if !cx.tools.attempts.are_spent() && (Phrase::Loading.is(&text) || matches!(&*text, "…" | "...")) =>
        {
            return not_yet("is still loading");
        }
        Ok(value) => value,
        Err(Unreadable::Ambiguous(why)) => return Err(two_readings(what, &why)),
        Err(Unreadable::Missing) if source.text.is_empty() => {
            return Err(Unfinished::absent(format!("{what} is blank")));
        }
        Err(Unreadable::Missing) => {
            let shown = text::clip(&cx.task.masker.mask(&source.text), QUOTED);
            return Err(Unfinished::absent(format!("{what} is \"{shown}\", which is no {}", noun(*kind))));
        }
    };
    if !matches!(by, Some((Decider::Code, _))) {
        let real = label_for(source.node, *kind, &cx.task.definition().browser, &cx.task.masker);
        cx.note_found(what, real.filter(|(_, again)| *again == value).map(|(label, _)| label));
    }
    if let Some((by, evidence)) = by {
        cx.task.journal.settle_on(by, "read", source.node, &evidence)?;
    }
    cx.keep(into, Edit::Set(value), &snapshot.url, &source.text);
    Ok(())
}

/// Has a model or a person choose among sources that differ, and says who is still to be journalled as having done so.
async fn settle<'s>(
    cx: &mut Context<'_, '_>,
    request: &Request<'_, 's>,
    sources: Vec<Shown<'s>>,
) -> Attempt<(Shown<'s>, Option<(Decider, Evidence)>)> {
    let chosen = cx.tools.chosen.as_ref().and_then(|(print, _)| print.find(request.snapshot));
    let mut left: Vec<_> = sources.iter().filter(|source| chosen.is_none_or(|chosen| source.node == chosen)).collect();
    if left.is_empty() {
        left = sources.iter().collect();
    }
    match left[..] {
        [source] => return Ok((source.clone(), Some((Decider::Person, "a person chose it".into())))),
        // Pointing at a node cannot tell these apart.
        [one, other] if one.node == other.node => {
            return Err(two_readings(
                request.what,
                &format!(
                    "it could be \"{}\" or \"{}\"",
                    text::clip(&one.text, QUOTED),
                    text::clip(&other.text, QUOTED)
                ),
            ));
        }
        _ => {}
    }
    let offers = || sources.iter().map(|source| (context(source.node), source.clone())).collect();
    match judge_source(cx, request, offers).await? {
        Some(source) => Ok((source, None)),
        None => {
            Err(review(cx, &request.what.to_string(), &sources.iter().map(|source| source.node).collect::<Vec<_>>()))
        }
    }
}

fn two_readings(what: &Target, why: &str) -> Unfinished {
    Failure::ambiguous(format!("{what} cannot be read safely: {why}")).into()
}

fn noun(kind: ValueKind) -> String {
    format!("{kind:?}").to_lowercase()
}

fn nothing_to_read(snapshot: &Snapshot, what: &Target, kind: ValueKind) -> Unfinished {
    let labels =
        snapshot.text().lines().map(|line| line.split(':').next().unwrap_or(line)).filter(|label| label.len() < 60);
    let hint = nearest("labels", what.name.as_deref().unwrap_or_default(), labels);
    Unfinished::absent(format!("the page shows no {} for {what}{hint}", noun(kind)))
}

/// Asks a model which of the offers, each with its label, is the value. The word judge is not asked: all that it could
/// add is a label that shares some of the words, and that is another label.
async fn judge_source<'s>(
    cx: &mut Context<'_, '_>,
    request: &Request<'_, 's>,
    offers: impl FnOnce() -> Vec<(String, Shown<'s>)>,
) -> Result<Option<Shown<'s>>, Halt> {
    if !cx.tools.judge.is_model() {
        return Ok(None);
    }
    let offer = |(at, (label, source)): (usize, (String, Shown<'s>))| {
        let description = json!({"value": text::clip(&cx.task.masker.mask(&source.text), 160), "after": label});
        Offer {
            choice: Choice { name: label, ..plain_choice(format!("t{at}"), description) },
            title: describe::title(source.node),
            value: source,
        }
    };
    let offers = offers().into_iter().take(MAX_OFFERED).enumerate().map(offer).collect();
    let ask = format!("Which text is the value of this, and not merely its label: {}", request.what);
    let query = Query { operation: "read", ask: &ask, about: request.what.name.as_deref(), bar: LIKELY };
    Ok(choose(cx, request.snapshot, query, offers, "The page does not show it").await?.sure())
}
