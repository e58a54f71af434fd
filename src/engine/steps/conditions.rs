//! Conditions, for `verify`, `wait_for`, `if` and `repeat_until`.

use std::collections::HashMap;
use std::time::Duration;

use crate::browser::{self, DialogKind};
use crate::engine::halt::{Halt, Result, failed};
use crate::engine::judging::Reuse;
use crate::engine::matching::{self, Grade, Use};
use crate::engine::run::{Run, decision};
use crate::engine::thresholds::{HOLDS, HOLDS_STEADILY, SHARE_FOR_ANSWER, STEADY_CHECKS, TARGET_WAIT};
use crate::models::{Question, Request};
use crate::sight::{Patience, Screen};
use crate::task::{Condition, Decider, StopReason};
use crate::text::{self, Phrase};

/// What the judge said of each condition in words.
type Odds<'c> = HashMap<&'c str, f64>;

/// `None` where the judge is unsure, so that `not` cannot turn a doubt into a yes.
fn evaluate(condition: &Condition, screen: &Screen, odds: &Odds, bar: f64) -> Option<bool> {
    let settled_by = |parts: &[Condition], decisive: bool| {
        let verdicts: Vec<_> = parts.iter().map(|part| evaluate(part, screen, odds, bar)).collect();
        if verdicts.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!verdicts.contains(&None)).then_some(!decisive)
        }
    };
    match condition {
        Condition::Text(words) => Some(shows(screen.text(), words)),
        Condition::Url(part) => Some(
            screen.url.contains(part.as_str())
                || percent_encoding::percent_decode_str(&screen.url).decode_utf8_lossy().contains(part.as_str()),
        ),
        Condition::Control(target) => {
            let matches = matching::find(screen, target, Use::Press, |_| true);
            Some(matches.is_some_and(|matches| matches.grade >= Grade::Text))
        }
        Condition::Judged(words) => odds.get(words.as_str()).map(|probability| *probability >= bar),
        Condition::Not(inner) => evaluate(inner, screen, odds, bar).map(|holds| !holds),
        Condition::All(parts) => settled_by(parts, false),
        Condition::Any(parts) => settled_by(parts, true),
    }
}

/// The words must begin where a word does, and a number must be whole: "3 left" is not in "13 left".
fn shows(page: &str, words: &str) -> bool {
    let is_in = |page: &str, words: &str| {
        page.match_indices(words).any(|(at, _)| {
            let joins = |edge: Option<char>, beside: Option<char>, test: fn(&char) -> bool| {
                edge.is_some_and(|c| test(&c)) && beside.is_some_and(|c| test(&c))
            };
            let (before, after) = (page[..at].chars().next_back(), page[at + words.len()..].chars().next());
            !joins(words.chars().next(), before, char::is_ascii_alphanumeric)
                && !joins(words.chars().next_back(), after, char::is_ascii_digit)
        })
    };
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    // A sign is part of a number, and words alone would drop it.
    is_in(page, words)
        || is_in(&fold(page), &fold(words))
        || !words.contains(|c: char| c.is_numeric()) && text::contains_words(page, words)
}

fn in_words(condition: &Condition) -> Vec<&str> {
    match condition {
        Condition::Judged(words) => vec![words],
        Condition::Not(inner) => in_words(inner),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(in_words).collect(),
        _ => Vec::new(),
    }
}

/// Whether it asks only for things to be there, which a page that is still changing can already prove.
fn is_positive(condition: &Condition) -> bool {
    match condition {
        Condition::Not(_) | Condition::Judged(_) => false,
        Condition::All(parts) | Condition::Any(parts) => parts.iter().all(is_positive),
        _ => true,
    }
}

fn unsure(condition: &Condition) -> String {
    format!("the local judge cannot tell whether {condition}; write a computed condition, or set TYPESAFE_API_KEY")
}

impl Run<'_> {
    async fn weigh<'c>(&mut self, condition: &'c Condition, screen: &Screen, reuse: Reuse) -> Result<Odds<'c>> {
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
    async fn look_past_alert(&mut self, condition: &Condition, patience: Patience) -> Result<std::sync::Arc<Screen>> {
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
        first: &Screen,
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
    pub fn give_up_on_nothing_found(&mut self, screen: &Screen) -> Result<()> {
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

    pub fn nothing_found(&self, screen: &Screen) -> Option<&'static str> {
        let mut lines = screen.lines().filter(|line| line.text.len() < 300 && !line.node().behind);
        lines
            .find_map(|line| Phrase::NothingFound.within(line.text).filter(|_| !line.node().is_peripheral()))
            .filter(|_| !self.is_loading() && !self.awaits_answer())
    }

    /// A list says that it is empty until its request is answered. A long poll never is, so this wait is bounded.
    fn awaits_answer(&self) -> bool {
        let is_unanswered = |request: &browser::Request| request.open && request.status.is_none();
        self.effort.began.elapsed() < self.effort.patience.mul_f32(SHARE_FOR_ANSWER)
            && self.sight.browser.requests_since(self.view.mark.at).iter().any(is_unanswered)
    }
}
