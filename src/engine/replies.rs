//! Holds a task to what the site made of its last action, where the task would otherwise count that as done.

use super::attempt::Attempt;
use super::context::Context;
use super::halt::{Halt, Interrupt};
use super::judging::Reuse;
use super::program::Failure;
use super::safety::refusal::RefusalKind;
use super::thresholds::HOLDS;
use crate::dom::Snapshot;
use crate::models::Question;
use crate::page::Patience;
use crate::text;

/// Fails if the site refused the last action, once it has had time to. Unless `is_last`, the next step may still
/// expect a wall or an error page.
pub async fn expect_taken(cx: &mut Context<'_, '_>, is_last: bool) -> Attempt {
    if !cx.view().is_final() {
        cx.look(Patience::Full).await?;
    }
    match cx.refusal().filter(|refusal| is_last || refusal.kind == RefusalKind::Firm) {
        Some(refusal) => Err(refusal.failure(&cx.position().path()).into()),
        None => expect_no_doubt(cx).await,
    }
}

/// Call before leaving the reply to a form behind.
pub async fn expect_no_doubt(cx: &mut Context<'_, '_>) -> Attempt {
    if !cx.view().is_final() && cx.unchecked().is_some_and(|last| last.sender(&cx.reaction()).is_some()) {
        cx.look(Patience::Full).await?;
    }
    doubt(cx).await?.map_or(Ok(()), |failure| Err(failure.into()))
}

/// Why the last form cannot be counted as taken, if its reply may be a refusal and no step has looked at it.
pub async fn doubt(cx: &mut Context<'_, '_>) -> Result<Option<Failure>, Interrupt> {
    let (Some(last), Some(now)) = (cx.unchecked(), cx.view().snapshot().cloned()) else { return Ok(None) };
    let Some(words) = last.doubt(&cx.reaction(), &now) else { return Ok(None) };
    let step = format!("step {} ({})", last.step.path, last.step.text);
    let words = text::clip(&cx.task.masker.mask(&words), 200);
    cx.note_checked();
    Ok(match odds_of_taken(cx, &now, &step).await? {
        Some(odds) if odds >= HOLDS => None,
        Some(odds) if odds <= 1.0 - HOLDS => {
            Some(Failure::rejected(format!("the site refused {step}: the page says \"{words}\"")))
        }
        _ => Some(Failure::check_failed(format!(
            "it cannot be told whether the site took {step}: the page says \"{words}\". If that means yes, follow the \
             step with a `verify` of those words"
        ))),
    })
}

/// A model that cannot be asked leaves the doubt standing, where a stop could be resumed past it.
async fn odds_of_taken(cx: &mut Context<'_, '_>, now: &Snapshot, step: &str) -> Result<Option<f64>, Interrupt> {
    let judge = &mut cx.tools.judge;
    if !judge.is_model() {
        return Ok(None);
    }
    let question = format!("A form was sent by {step}. Going by what the page shows now, did the site accept it?");
    let request = judge.request(now, vec![Question::yes_no("taken", question)]);
    let answered = judge.ask(request, Reuse::Never).await.and_then(|answers| {
        judge.note(judge.decision("taken", Some(step.into()), answers.yes("taken")), &answers)?;
        Ok(answers.yes("taken"))
    });
    match answered {
        Err(Halt::Interrupt(interrupt)) => Err(interrupt),
        answered => Ok(answered.ok().flatten()),
    }
}
