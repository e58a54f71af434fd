//! Conditions, for `verify`, `wait_for`, `if` and `repeat_until`.

use std::time::Duration;

use crate::browser;
use crate::dom::conditions::{Odds, evaluate, in_words, is_positive};
use crate::dom::lines::lines;
use crate::dom::scopes::is_peripheral;
use crate::dom::{DialogKind, Snapshot};
use crate::engine::halt::{Halt, Result, failed};
use crate::engine::judging::Reuse;
use crate::engine::run::{Run, decision};
use crate::engine::thresholds::{HOLDS, HOLDS_STEADILY, SHARE_FOR_ANSWER, STEADY_CHECKS, TARGET_WAIT};
use crate::models::{Question, Request};
use crate::page::Patience;
use crate::task::{Condition, Decider, StopReason};
use crate::text::Phrase;

fn unsure(condition: &Condition) -> String {
    format!("the local judge cannot tell whether {condition}; write a computed condition, or set TYPESAFE_API_KEY")
}

impl Run<'_> {
    async fn weigh<'c>(&mut self, condition: &'c Condition, screen: &Snapshot, reuse: Reuse) -> Result<Odds<'c>> {
        let judged = in_words(condition);
        if judged.is_empty() || evaluate(condition, screen, &Odds::new(), HOLDS).is_some() {
            return Ok(Odds::new());
        }
        let id = |at: usize| if at == 0 { "holds".to_owned() } else { format!("holds.{}", at + 1) };
        let lines =
            || screen.text().lines().take(if self.engine.has_jev() { 0 } else { 2000 }).map(String::from).collect();
        let ask = |(at, words): (usize, &&str)| {
            Question::yes_no(id(at), format!("Going by what the page shows now, is this true: {words}"))
                .about(*words)
                .among(lines())
        };
        let request = Request {
            state: self.shared_state(screen),
            questions: judged.iter().enumerate().map(ask).collect(),
            image: None,
        };
        let answers = self.consult(request, reuse).await?;
        if answers.call.is_some() {
            self.note_judgement("holds", Some(condition.to_string()), answers.yes("holds"), &answers)?;
        }
        Ok(judged.into_iter().enumerate().filter_map(|(at, words)| Some((words, answers.yes(&id(at))?))).collect())
    }

    /// An alert is in the way of any condition that it does not itself meet.
    async fn look_past_alert(&mut self, condition: &Condition, patience: Patience) -> Result<std::sync::Arc<Snapshot>> {
        let screen = self.look(patience).await?;
        let is_alert = screen.dialog.as_ref().is_some_and(|dialog| dialog.kind == DialogKind::Alert);
        if is_alert && !(is_positive(condition) && evaluate(condition, &screen, &Odds::new(), HOLDS) == Some(true)) {
            self.dismiss_alert(&screen).await?;
        }
        Ok(screen)
    }

    fn note_verdict(&mut self, condition: &Condition, odds: &Odds, holds: bool) -> Result<()> {
        if self.engine.has_jev() && !odds.is_empty() {
            return Ok(());
        }
        let by = if odds.is_empty() { Decider::Code } else { Decider::Local };
        self.decide(decision(by, if holds { "holds" } else { "fails" }, Some(condition.to_string())))
    }

    pub async fn holds_now(&mut self, condition: &Condition) -> Result<bool> {
        let screen = self.look_past_alert(condition, Patience::Full).await?;
        if self.is_loading() && !self.effort.is_spent() {
            return Err(self.not_yet("the page did not finish loading").await);
        }
        let odds = self.weigh(condition, &screen, Reuse::SameState).await?;
        let Some(holds) = evaluate(condition, &screen, &odds, HOLDS) else { return failed(unsure(condition)) };
        self.note_verdict(condition, &odds, holds).map(|()| holds)
    }

    /// `verify`, or with `waits` `wait_for`.
    pub async fn expect(&mut self, condition: &Condition, waits: bool) -> Result<()> {
        let mut screen = self.look_past_alert(condition, Patience::Brief).await?;
        if !is_positive(condition) || evaluate(condition, &screen, &Odds::new(), HOLDS) != Some(true) {
            screen = self.look_past_alert(condition, Patience::Full).await?;
        }
        let mut odds = self.weigh(condition, &screen, Reuse::SameState).await?;
        let mut holds = evaluate(condition, &screen, &odds, HOLDS);
        if waits
            && holds == Some(false)
            && evaluate(condition, &screen, &odds, HOLDS_STEADILY) == Some(true)
            && self.effort.first(crate::engine::run::Remedy::Steady(screen.text().into()))
        {
            (odds, holds) = self.check_steadily(condition, &screen).await?;
        }
        if holds == Some(true) {
            self.note_verdict(condition, &odds, true)?;
            self.state.verified = true;
            self.see_result(true);
            return Ok(());
        }
        if waits {
            self.give_up_on_nothing_found(&screen)?;
        }
        if self.effort.began.elapsed() >= TARGET_WAIT.min(self.effort.patience) {
            self.raise_wall(&screen).await?;
        }
        let reason = match (holds, waits) {
            (None, _) => unsure(condition),
            (_, true) => format!("{condition} did not come within {} seconds", self.effort.patience.as_secs_f64()),
            (_, false) => format!("the page does not show {condition}"),
        };
        Err(self.not_yet(reason).await)
    }

    /// A condition that is only likely holds if it stays so while the page stands still.
    async fn check_steadily<'c>(
        &mut self,
        condition: &'c Condition,
        first: &Snapshot,
    ) -> Result<(Odds<'c>, Option<bool>)> {
        let mut odds = Odds::new();
        for _ in 1..STEADY_CHECKS {
            self.await_change(Duration::from_millis(300)).await?;
            let screen = self.look(Patience::Full).await?;
            if screen.text() != first.text() {
                return Err(Halt::Again);
            }
            odds = self.weigh(condition, &screen, Reuse::Never).await?;
            if evaluate(condition, &screen, &odds, HOLDS_STEADILY) != Some(true) {
                return Ok((odds, Some(false)));
            }
        }
        Ok((odds, Some(true)))
    }

    /// Ends the task once two checks in a row have found the page saying that it has nothing.
    pub fn give_up_on_nothing_found(&mut self, screen: &Snapshot) -> Result<()> {
        let phrase = self.nothing_found(screen);
        self.effort.streak = if phrase.is_some() { self.effort.streak + 1 } else { 0 };
        match phrase.filter(|_| self.effort.streak >= 2) {
            Some(phrase) => {
                self.effort.verdict = StopReason::NoResults;
                failed(format!("the page says that it found nothing (\"{phrase}\")"))
            }
            None => Ok(()),
        }
    }

    pub fn nothing_found(&self, screen: &Snapshot) -> Option<&'static str> {
        let mut lines = lines(screen).filter(|line| line.text.len() < 300 && !line.node().behind);
        lines
            .find_map(|line| Phrase::NothingFound.within(line.text).filter(|_| !is_peripheral(line.node())))
            .filter(|_| !self.is_loading() && !self.awaits_answer())
    }

    /// A list says that it is empty until its request is answered. A long poll never is, so this wait is bounded.
    fn awaits_answer(&self) -> bool {
        let is_unanswered = |request: &browser::Request| request.open && request.status.is_none();
        self.effort.began.elapsed() < self.effort.patience.mul_f32(SHARE_FOR_ANSWER)
            && self.sight.browser.requests_since(self.view.mark.at).iter().any(is_unanswered)
    }
}
