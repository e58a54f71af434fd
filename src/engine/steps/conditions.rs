//! Conditions, for `verify`, `wait_for`, `if` and `repeat_until`.

use std::sync::Arc;

use super::emptiness::Emptiness;
use crate::dom::Snapshot;
use crate::dom::changes::changes_since;
use crate::dom::complaints::new_remark;
use crate::dom::conditions::{Odds, evaluate, in_words, is_acknowledgement, is_positive};
use crate::dom::reading::from_notices;
use crate::engine::attempt::{Attempt, Suspects, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::journal::decision;
use crate::engine::judging::Reuse;
use crate::engine::program::Failure;
use crate::engine::thresholds::{ANSWER_WAIT, HOLDS, HOLDS_STEADILY, STEADY_CHECKS, TARGET_WAIT};
use crate::models::Question;
use crate::page::Patience;
use crate::task::{Changes, Condition, Decider};
use crate::text;

#[derive(Default)]
pub struct Checking {
    pub emptiness: Emptiness,
    /// The page's text, and how many checks of it have found the condition likely. 0 once one has not.
    steady: Option<(String, u32)>,
}

/// `verify`, or with `waits` `wait_for`.
pub async fn expect(cx: &mut Context<'_, '_>, condition: &Condition, waits: bool, state: &mut Checking) -> Attempt {
    if let Some(holds) = without_page(cx, condition)? {
        return if holds { Ok(()) } else { Err(Failure::check_failed(format!("{condition} does not hold")).into()) };
    }
    let mut snapshot = look_past_alert(cx, condition, Patience::Brief).await?;
    // A page may show a change at once, and only then tell the site.
    if !is_proven(condition, &snapshot) || !is_new(cx, condition, &snapshot) || !cx.reaction().has_sent() {
        snapshot = look_past_alert(cx, condition, Patience::Full).await?;
    }
    state.steady.take_if(|(text, _)| text != snapshot.text());
    let is_rechecked = state.steady.as_ref().is_some_and(|(_, checks)| *checks > 0);
    let odds = weigh(cx, condition, &snapshot, if is_rechecked { Reuse::Never } else { Reuse::SameState }).await?;
    // A toast that has come and gone counts, unless the site went on to refuse what it announced.
    let was_shown =
        !snapshot.notices.is_empty() && cx.refusal().is_none() && is_proven(condition, &from_notices(&snapshot));
    let mut holds = if was_shown { Some(true) } else { verdict(condition, &snapshot, &odds, HOLDS) };
    // A condition that is only likely holds if it stays so while the page stands still.
    let is_likely = waits && holds != Some(true) && verdict(condition, &snapshot, &odds, HOLDS_STEADILY) == Some(true);
    match &mut state.steady {
        None if is_likely => state.steady = Some((snapshot.text().into(), 1)),
        Some((_, checks @ 1..)) => {
            *checks = if is_likely { *checks + 1 } else { 0 };
            holds = (*checks >= STEADY_CHECKS).then_some(true).or(holds);
        }
        _ => {}
    }
    if holds == Some(true) {
        let is_new = was_shown || is_new(cx, condition, &snapshot);
        if !is_new && let Some(refusal) = cx.refusal() {
            return Err(Unfinished::Wait(refusal.failure(&cx.position().path())));
        }
        if cx.reaction().is_open() && cx.follows_input() && cx.view().acted_at().elapsed() < ANSWER_WAIT {
            return Err(Unfinished::Busy);
        }
        let may_be_stale = !is_new && is_acknowledgement(condition) && cx.reaction().has_written();
        if let Some(remark) = cx.before().filter(|_| may_be_stale).and_then(|before| new_remark(&snapshot, before)) {
            let remark = text::clip(&cx.task.masker.mask(remark), 200);
            return Err(Unfinished::Wait(Failure::check_failed(format!(
                "{condition} is from before the last action, to which the page says \"{remark}\""
            ))));
        }
        note(cx, condition, &odds, true)?;
        if is_new && cx.refusal().is_some() {
            cx.forgive();
        }
        if is_new {
            cx.note_checked();
        }
        cx.confirm(is_new);
        return Ok(());
    }
    if waits {
        state.emptiness.check(cx, &snapshot)?;
    }
    let attempts = &cx.tools.attempts;
    let unmet = Unfinished::Wait(Failure::check_failed(match (holds, waits) {
        (None, _) => unsure(condition, &odds),
        (_, true) => format!("{condition} did not come within {} seconds", attempts.timeout.as_secs_f64()),
        (_, false) => format!("the page does not show {condition}"),
    }));
    Err(if attempts.have_lasted(TARGET_WAIT) { unmet.unless(Suspects::Walls) } else { unmet })
}

/// The verdict on a condition of expressions alone. It says nothing of what the site did, so it forgives nothing.
fn without_page(cx: &Context, condition: &Condition) -> Result<Option<bool>, Halt> {
    let holds =
        (!condition.is_about_page()).then(|| evaluate(condition, &Snapshot::default(), &Odds::new(), HOLDS)).flatten();
    holds.map(|holds| note(cx, condition, &Odds::new(), holds).map(|()| holds)).transpose()
}

/// Whether a page that may still be changing already shows it.
fn is_proven(condition: &Condition, snapshot: &Snapshot) -> bool {
    is_positive(condition) && evaluate(condition, snapshot, &Odds::new(), HOLDS) == Some(true)
}

/// An alert is in the way of any condition that it does not itself meet.
async fn look_past_alert(
    cx: &mut Context<'_, '_>,
    condition: &Condition,
    patience: Patience,
) -> Attempt<Arc<Snapshot>> {
    let snapshot = cx.look(patience).await?;
    if snapshot.dialog.is_some() && !is_proven(condition, &snapshot) {
        cx.expect_no_alert(&snapshot)?;
    }
    Ok(snapshot)
}

async fn weigh<'c>(
    cx: &mut Context<'_, '_>,
    condition: &'c Condition,
    snapshot: &Snapshot,
    reuse: Reuse,
) -> Result<Odds<'c>, Halt> {
    /// More lines than a page's message could be among.
    const MAX_LINES: usize = 2000;
    let judged = in_words(condition);
    if judged.is_empty() || evaluate(condition, snapshot, &Odds::new(), HOLDS).is_some() {
        return Ok(Odds::new());
    }
    let id = |at: usize| if at == 0 { "holds".to_owned() } else { format!("holds.{}", at + 1) };
    let ask = |(at, words): (usize, &&str)| {
        let lines = snapshot.text().lines().take(MAX_LINES).map(String::from).collect();
        Question::yes_no(id(at), format!("Going by what the page shows now, is this true: {words}"))
            .about(*words)
            .among(lines)
    };
    let judge = &mut cx.tools.judge;
    let answers = judge.ask(judge.request(snapshot, judged.iter().enumerate().map(ask).collect()), reuse).await?;
    if answers.call.is_some() {
        judge.note(judge.decision("holds", Some(condition.to_string()), answers.yes("holds")), &answers)?;
    }
    Ok(judged.into_iter().enumerate().filter_map(|(at, words)| Some((words, answers.yes(&id(at))?))).collect())
}

/// A model's verdict is journalled with its request.
fn note(cx: &Context, condition: &Condition, odds: &Odds, holds: bool) -> Result<(), Halt> {
    let by = if odds.is_empty() { Decider::Code } else { cx.tools.judge.decider() };
    let verdict = decision(by, if holds { "holds" } else { "fails" }, Some(condition.to_string()));
    if by == Decider::Jev { Ok(()) } else { cx.task.journal.decide(verdict) }
}

/// For `if` and `repeat_until`. `acts_on` says, for each verdict, whether the step has something to do about it.
pub async fn holds_now(
    cx: &mut Context<'_, '_>,
    condition: &Condition,
    acts_on: impl Fn(bool) -> bool,
) -> Attempt<bool> {
    if let Some(holds) = without_page(cx, condition)? {
        return Ok(holds);
    }
    let snapshot = look_past_alert(cx, condition, Patience::Full).await?;
    cx.expect_loaded()?;
    let odds = weigh(cx, condition, &snapshot, Reuse::SameState).await?;
    let holds =
        verdict(condition, &snapshot, &odds, HOLDS).ok_or_else(|| Failure::check_failed(unsure(condition, &odds)))?;
    note(cx, condition, &odds, holds)?;
    // Words that were there before a refused action say nothing about it.
    let is_stale = holds && !matches!(condition, Condition::Not(_)) && !is_new(cx, condition, &snapshot);
    if acts_on(holds) && !is_stale {
        cx.note_checked();
        if cx.refusal().is_some() {
            cx.forgive();
        }
    }
    Ok(holds)
}

/// A judge that is sure neither way leaves it unknown, so that `not` cannot turn a doubt into a yes.
fn verdict(condition: &Condition, snapshot: &Snapshot, odds: &Odds, bar: f64) -> Option<bool> {
    let sure =
        odds.iter().filter(|(_, odds)| **odds >= bar || **odds <= 1.0 - HOLDS).map(|(words, odds)| (*words, *odds));
    evaluate(condition, snapshot, &sure.collect(), bar)
}

/// Whether a condition that holds did not before the last action.
fn is_new(cx: &Context, condition: &Condition, now: &Snapshot) -> bool {
    let Some(before) = cx.before() else { return cx.refusal().is_none() };
    // A refused form comes back with all of its old words.
    let is_other_page = !now.same_document(before) && cx.refusal().is_none();
    is_other_page
        || match evaluate(condition, before, &Odds::new(), HOLDS) {
            Some(held) => !held,
            None => now.text() != before.text() || changes_since(now, before, &cx.task.masker) != Changes::default(),
        }
}

fn unsure(condition: &Condition, odds: &Odds) -> String {
    match (odds.values().next(), in_words(condition).is_empty()) {
        (_, true) => format!("the page leaves it open whether it shows {condition}"),
        (Some(odds), _) => format!("the judge cannot tell whether {condition}: it puts that at {odds:.2}"),
        (None, _) => format!(
            "the local judge cannot tell whether {condition}; write a computed condition, or set TYPESAFE_API_KEY"
        ),
    }
}
