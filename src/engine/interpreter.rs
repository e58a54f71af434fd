//! Walks the steps: control flow, attempts, and what follows a failure.

use std::time::Duration;

use serde_json::Value;

use super::halt::{Halt, Result, failed, insist};
use super::position::Kind;
use super::press::Purpose;
use super::run::{Effort, Run};
use super::thresholds::{CONDITION_WAIT, TARGET_WAIT, VERIFY_GRACE};
use crate::task::{Action, Answer, Event, Step, StepRef, StorageState, Target, plain};
use crate::text;

const MAX_LOG: usize = 30;

/// What comes after a step that went well.
enum Flow {
    Next,
    Into(Kind, Vec<Step>),
}

impl Run<'_> {
    /// Runs the task from its start or its checkpoint, and gives its output.
    pub async fn carry_out(&mut self, answer: Option<Answer>, profile: Option<StorageState>) -> Result<Option<Value>> {
        if self.state.place.url.is_empty() {
            self.begin(profile).await?;
        } else if !self.restore(answer).await? {
            return self.output().await;
        }
        if self.state.position.is_unset() {
            let (kind, steps) = self.first_steps().await?;
            if self.spec.definition.options.plan_only {
                return Ok(serde_json::to_value(steps).ok());
            }
            self.state.position.enter(kind, steps);
        }
        while let Some(step) = self.state.position.next_step().cloned() {
            self.take_step(&step).await?;
        }
        self.let_page_finish().await?;
        self.output().await
    }

    async fn take_step(&mut self, step: &Step) -> Result<()> {
        self.announce(step).await?;
        let outcome = self.persevere(step).await;
        match outcome {
            Ok(_) => self.learn().await,
            Err(Halt::Failed(_)) => self.unlearn().await,
            Err(_) => {}
        }
        match outcome {
            Ok(Flow::Next) => {
                self.log(format!("{step}: done"));
                self.state.position.advance();
                (self.state.grant, self.state.history) = (None, Vec::new());
                self.keep_place();
                self.save_if_gated().await
            }
            Ok(Flow::Into(kind, steps)) => {
                self.state.position.enter(kind, steps);
                Ok(())
            }
            Err(Halt::Failed(reason)) => self.recover(step, &reason).await,
            Err(halt) => Err(halt),
        }
    }

    async fn announce(&mut self, step: &Step) -> Result<()> {
        let patience = match step.action {
            Action::WaitFor(_) => CONDITION_WAIT,
            Action::Verify(_) => VERIFY_GRACE,
            _ => TARGET_WAIT,
        };
        let patience = step.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(patience);
        // A choice that was made while the task was parked is for this step.
        let chosen = self.effort.chosen.take().filter(|_| self.step.is_none());
        self.effort = Effort::new(patience);
        self.effort.chosen = chosen;
        self.layers.next_step();
        if matches!(step.action, Action::WaitFor(_)) {
            self.save_if_behind().await?;
        }
        let text = text::clip(&step.to_string(), 300);
        self.step = Some(StepRef { path: self.state.position.path(), text: text.clone() });
        self.record(Event::Step { text });
        Ok(())
    }

    async fn persevere(&mut self, step: &Step) -> Result<Flow> {
        self.check()?;
        let outcome = if self.trail.done_by_hand { Err(Halt::Again) } else { insist!(self, self.attempt(step)) };
        if std::mem::take(&mut self.trail.done_by_hand) { Ok(Flow::Next) } else { outcome }
    }

    async fn attempt(&mut self, step: &Step) -> Result<Flow> {
        match self.expanded(&step.action).await? {
            Action::If(branch) => {
                let holds = self.holds_now(&branch.condition).await?;
                return Ok(Flow::Into(Kind::Given, if holds { branch.then } else { branch.otherwise }));
            }
            Action::RepeatUntil(repeat) if self.holds_now(&repeat.condition).await? => {}
            Action::RepeatUntil(repeat) if self.state.position.parts_done() >= repeat.max => {
                return failed(format!("the condition still did not hold after {} rounds", repeat.max));
            }
            Action::RepeatUntil(repeat) => return Ok(Flow::Into(Kind::Round(None), repeat.steps)),
            Action::ForEach(each) => {
                if let Some(member) = self.member(&each.list, self.state.position.parts_done())? {
                    return Ok(Flow::Into(Kind::Round(Some((each.item, member))), each.steps));
                }
            }
            Action::Do(words) => match self.plain_reading(&words) {
                Some(actions) => {
                    let steps = actions.into_iter().map(|action| Step { action, timeout: step.timeout });
                    return Ok(Flow::Into(Kind::Plain, steps.collect()));
                }
                None => Box::pin(self.pursue(&words)).await?,
            },
            Action::Open(address) => self.open(&address).await?,
            Action::Back {} => self.back().await.map(drop)?,
            Action::Click(target) => self.click(&target, false).await?,
            Action::StopBefore(target) => self.click(&target, true).await?,
            Action::Hover(target) => self.hover(&target).await?,
            Action::Check(target) => self.set_toggle(&target, true).await?,
            Action::Uncheck(target) => self.set_toggle(&target, false).await?,
            Action::Scroll(scroll) => self.scroll(&scroll).await?,
            Action::Drag(drag) => self.drag(&drag).await?,
            Action::Press(chord) => self.press_key(&chord, Purpose::Last).await.map(drop)?,
            Action::Enter(slots) => Box::pin(self.enter(&slots)).await?,
            Action::Choose(choose) => Box::pin(self.choose(&choose)).await?,
            Action::Upload(upload) => self.upload(&upload).await?,
            Action::Download(download) => self.download(&download).await?,
            Action::Pick(pick) => Box::pin(self.pick(&pick)).await?,
            Action::Read(read) => self.read(&read).await?,
            Action::Extract(extract) => Box::pin(self.extract(&extract)).await?,
            Action::Verify(condition) => self.expect(&condition, false).await?,
            Action::WaitFor(condition) => self.expect(&condition, true).await?,
        }
        Ok(Flow::Next)
    }

    /// The typed steps for plain words. With no model, other words can only be the name of something to press.
    fn plain_reading(&self, words: &str) -> Option<Vec<Action>> {
        if !self.engine.has_jev() {
            return plain::step(words).or_else(|| Some(vec![Action::Click(Target::named(words))]));
        }
        let is_open = self.state.position.parts_done() > 0
            || self.spec.definition.steps.is_none() && !self.state.position.is_written();
        plain::step(words).filter(|_| !is_open && !text::counts_several(words))
    }

    async fn recover(&mut self, step: &Step, reason: &str) -> Result<()> {
        let message =
            format!("Step {} ({}) failed: {reason}", self.state.position.path(), text::clip(&step.to_string(), 200));
        self.note_failure(&message);
        self.log(format!("{step}: failed: {reason}"));
        (self.state.grant, self.state.history) = (None, Vec::new());
        self.keep_place();
        if self.engine.has_jev() && self.state.position.leave_plain() || self.rescue(step, reason).await? {
            return Ok(());
        }
        Err(Halt::Stop(self.effort.verdict, message))
    }

    fn log(&mut self, line: String) {
        let log = &mut self.state.log;
        log.push(text::clip(&line, 400));
        log.drain(..log.len().saturating_sub(MAX_LOG));
    }
}
