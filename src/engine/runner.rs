//! Walks the steps. It holds the only retry loop, and so every deadline, obstacle, pause and answer.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;

use super::actor::Actor;
use super::actor::person::Call;
use super::agent::llm;
use super::answers::{self, Answered};
use super::attempt::{Attempts, Unfinished};
use super::checkpoint::Checkpoint;
use super::chore::Chore;
use super::context::{Parts, Tools};
use super::dispatch::{self, State};
use super::ending::{end, is_over, unhandled};
use super::halt::{Halt, Interrupt};
use super::host::{Ending, Host, Job};
use super::obstacles::overcome;
use super::pause::Pause;
use super::program::{Failure, Frame, Program, Variables, Wheel};
use super::recovery::{is_expected, recover};
use super::remote::Remote;
use super::restore::{self, Restoring};
use super::safety::commit_log::Change;
use super::safety::refusal::{Refusal, RefusalKind};
use super::steps_done::{as_done, steps_done};
use super::task::Task;
use super::thresholds::{RESTORE_WAIT, WAIT_SLICE};
use super::{stages, takeover};
use crate::models::{Judge, Planner};
use crate::page::{Page, Patience};
use crate::task::{
    Action, Answer, Edit, Event, PauseKind, RecordChange, Records, Secret, Step, StepRef, StepsReason, StopReason,
};
use crate::text;

/// Attempts past a step's time, for a page that redraws its target whenever it is about to be pressed.
const MAX_LATE_ATTEMPTS: u32 = 50;

struct Runner<'a> {
    parts: Parts<'a>,
    /// The last comes first.
    chores: Vec<Chore>,
    /// The agent's step, while one of its moves is under way.
    suspended: Option<(State, Attempts)>,
    people: mpsc::Receiver<Call>,
}

/// How the attempts at a step ended.
enum Ended {
    Done,
    Entered(Frame),
    /// An answer moved the position, or a person is to have the task.
    Moved,
    Failed(Failure),
}

pub async fn run(
    job: Job,
    page: Arc<dyn Page>,
    judge: &dyn Judge,
    planner: Option<&Planner>,
    host: &dyn Host,
    remote: &Remote,
) -> Result<Ending, Interrupt> {
    let Job { spec, usage, checkpoint, records, answer, profile } = job;
    let mut checkpoint =
        checkpoint.filter(|checkpoint| !checkpoint.place.url.is_empty()).unwrap_or_else(|| Checkpoint::first(profile));
    spec.invocation
        .secrets
        .values()
        .flat_map(Secret::hidden_texts)
        .chain(checkpoint.masked.iter().cloned())
        .for_each(|text| remote.masker.add(&text));
    let people = remote.attach(page.clone(), spec.definition.browser.clone());
    let task = Task::new(spec, usage, remote.masker.clone(), host, planner);

    let (mut program, pause) = (std::mem::take(&mut checkpoint.program), checkpoint.pause.take());
    program.records = Arc::new(records.into_iter().take(program.record_changes).collect());
    task.meter().count_from(&program.round_start);
    task.journal.set_repaired(program.repaired);
    let Records { mut values, sources } = std::mem::take(&mut checkpoint.unkept);
    for (name, source) in sources {
        let change = RecordChange { edit: Edit::Set(values.shift_remove(&name).unwrap_or_default()), name, source };
        host.keep(program.keep(change.clone()), change);
    }

    let parts =
        Parts { task: &task, tools: Tools::new(&task, judge), program, actor: Actor::new(&task, page, checkpoint) };
    let mut runner = Runner { parts, chores: Vec::new(), suspended: None, people };
    let outcome = Box::pin(runner.carry_out(pause.zip(answer))).await;
    end(runner.parts, outcome).await
}

impl Runner<'_> {
    /// Gives the task's output. `answered` is the pause on which the checkpoint was saved.
    async fn carry_out(&mut self, answered: Option<(Pause, Answer)>) -> Result<Option<Value>, Halt> {
        let task = self.parts.task;
        let is_fresh = self.parts.actor.saver.place().url.is_empty();
        if is_fresh {
            self.chores.push(Chore::Restore(Box::new(Restoring::start(task.definition().url.clone()))));
        } else if !self.plan_restore(answered).await? {
            self.parts.actor.saver.refusal.iter().try_for_each(|refusal| Err(unhandled(refusal.failure(""))))?;
            return llm::output(task, &self.parts.program).await;
        }
        self.parts.actor.saver.load_login().await?;
        self.do_chores().await?;
        if self.parts.program.position.depth() == 0 {
            let (kind, steps) = llm::first_steps(&self.parts.context())?;
            self.parts.program.position.enter(Frame::new(kind, steps));
        }
        if task.definition().options.plan_only {
            if self.parts.program.has_stage_due() {
                self.next_stage().await?;
            }
            let position = &self.parts.program.position;
            return Ok(serde_json::to_value(Vec::from_iter(position.step().into_iter().chain(position.later()))).ok());
        }
        loop {
            // Steps that only compute never wait, and the journal is written on this same task.
            tokio::task::coop::consume_budget().await;
            let next = self.parts.program.next_step().cloned();
            self.heed_pause_request();
            if next.is_none() && self.parts.program.has_stage_due() && self.parts.program.wheel.is_none() {
                self.next_stage().await?;
                continue;
            }
            let Program { wheel, position, is_finished, .. } = &mut self.parts.program;
            if next.is_none() && task.definition().options.keep_open && !*is_finished {
                wheel.get_or_insert(Wheel { reason: StepsReason::Open, error: None });
            }
            match next {
                _ if wheel.is_some() && position.manual_depth().is_none() => self.hand_over().await?,
                Some(step) => self.run_step(&step).await?,
                None if is_over(&mut self.parts).await? => return llm::output(task, &self.parts.program).await,
                None => {}
            }
        }
    }

    /// What the site made of the last action is part of what the LLM is told, and only new steps can answer for it.
    async fn next_stage(&mut self) -> Result<(), Halt> {
        self.parts.actor.look(Patience::Full).await?;
        if let Some(refusal) = &self.parts.actor.saver.refusal {
            self.parts.program.add_to_log(&format!("failed: {}", refusal.failure("").message));
        }
        stages::advance(&mut self.parts).await?.map_err(|why| Halt::stop(StopReason::PlanInvalid, why))?;
        if self.parts.program.conclusion.is_none() {
            self.parts.actor.forgive();
        }
        Ok(())
    }

    /// Says whether a client's wish for a pause has just been taken up.
    fn heed_pause_request(&mut self) -> bool {
        let Parts { task, program: Program { wheel, position, is_finished, .. }, .. } = &mut self.parts;
        let heeds = wheel.is_none()
            && position.step().is_some()
            && !position.is_move()
            && !*is_finished
            && task.host.is_pause_requested();
        if heeds {
            *wheel = Some(Wheel { reason: StepsReason::Requested, error: None });
        }
        heeds
    }

    /// Gives the task to a person, until they answer with steps or hand it back.
    async fn hand_over(&mut self) -> Result<(), Halt> {
        self.suspended = None;
        self.show_step();
        let Parts { program, actor, .. } = &mut self.parts;
        let unloaded = actor.look(Patience::Full).await.err().map(as_failure).transpose()?;
        let refused = actor.saver.refusal.take_if(|refusal| refusal.kind == RefusalKind::Firm);
        let late = unloaded
            .or(refused.map(|refusal| refusal.failure("")))
            .map(|failure| failure.to_error(program.position.path()));
        actor.view.forgive_load();
        // They are shown the result of the last press, so a restore need not ask about it.
        actor.account();
        actor.saver.apply(Change::MovedOn);
        if late.is_some() {
            program.script.take_back(&program.position);
        }
        let Some(Wheel { reason, error }) = program.wheel.clone() else { return Ok(()) };
        let error = late.or(error);
        let message = match (&error, reason) {
            (Some(error), _) => format!("Step {} failed: {}", error.step, error.message),
            (_, StepsReason::Open) => "The task is open, and waits for steps".into(),
            _ => format!("The task waits before step {}", program.position.path()),
        };
        let pause = Pause::new(&message, PauseKind::Steps { reason, screen: String::new(), error }, &[]);
        let Answered { chore, .. } = self.ask(pause).await?;
        self.chores.extend(chore);
        self.do_chores().await
    }

    /// Settles any press in doubt, and lines up the chores. Says whether any step is left that a new page could serve.
    async fn plan_restore(&mut self, answered: Option<(Pause, Answer)>) -> Result<bool, Halt> {
        self.show_step();
        self.parts.task.journal.record(Event::Resume { url: self.parts.actor.saver.place().url });
        // A person who signed in, or who has seen the differences, expects the page to differ.
        let mut compares = !matches!(&answered, Some((pause, Answer::Continue { .. })) if !matches!(pause.ask.kind, PauseKind::OutcomeUnknown { .. } | PauseKind::Approval(_)));
        let mut answered =
            answered.map(|(pause, answer)| answers::apply(&mut self.parts, pause, answer)).unwrap_or_default();
        if let Some(doubt) = restore::doubt(self.parts.actor.saver.log()) {
            (answered, compares) = (self.ask(doubt).await?, true);
        }
        let Parts { task, program, actor, .. } = &mut self.parts;
        let has_begun = program.position.depth() > 0;
        let next = program.next_step().map(|step| matches!(step.action, Action::Open(_)));
        compares &= next != Some(true);
        let stays = !program.is_finished
            && (program.wheel.is_some() || task.definition().options.keep_open || program.has_stage_due());
        // The result of a press that was made in another browser cannot be checked in this one.
        if has_begun && !stays && (next.is_none() || answered.has_moved && program.position.has_only_checks_left()) {
            while let Some(unchecked) = program.next_step().cloned() {
                program.advance(vec![unchecked], false);
            }
            return Ok(false);
        }
        let restoring = Restoring::place(actor.saver.place(), actor.saver.log(), &task.definition().url, compares)?;
        self.chores.extend(answered.chore.into_iter().chain([Chore::Restore(Box::new(restoring))]));
        Ok(true)
    }

    /// If one fails, the next step finds out for itself what the page is like.
    async fn do_chores(&mut self) -> Result<(), Halt> {
        self.parts.tools.attempts = Attempts::new(RESTORE_WAIT);
        self.retry(None, &mut State::default()).await.map(drop)
    }

    async fn run_step(&mut self, step: &Step) -> Result<(), Halt> {
        // A crash in a long wait is not to bring a question about a press that the site has answered.
        if matches!(step.action, Action::WaitFor(_)) {
            self.parts.actor.save_if_behind(&self.parts.program).await?;
        }
        let mut state = self.announce(step);
        let since = self.parts.actor.view.acted_at();
        let ended = match self.retry(Some(step), &mut state).await {
            Err(halt) if is_expected(&self.parts) => Ended::Failed(as_failure(halt)?),
            ended => ended?,
        };
        let ended = self.with_refusal(ended);
        let Parts { task, tools, program, actor } = &mut self.parts;
        let found_as = std::mem::take(&mut tools.found_as);
        tools.memory.end_step(!matches!(ended, Ended::Failed(_))).await;
        tools.chosen = None;
        match ended {
            Ended::Done => {
                if !program.position.is_move() {
                    let pressed = if matches!(step.action, Action::StopBefore(_)) { ", then pressed it" } else { "" };
                    program.add_to_log(&format!("{}{pressed}: done", words_of(step, task, program)));
                }
                let is_repair = !found_as.is_empty() && !program.position.is_written();
                program.repaired |=
                    is_repair || matches!(step.action, Action::Do(_)) && task.definition().steps.is_some();
                if matches!(&step.action, Action::Do(words) if text::is_comparative(words)) {
                    // The moves that found the cheapest today would press another thing tomorrow.
                    while program.script.take_back(&program.position).is_some() {}
                    program.advance(vec![step.clone()], false);
                } else if step.action.branches().is_empty() {
                    program.advance(as_done(task, program, step, &found_as), false);
                } else {
                    program.position.advance();
                }
                actor.pass();
                // Nothing but a crash is to bring a question about a gated press that is over.
                if actor.saver.log().intent().is_some() {
                    actor.save_if_behind(program).await?;
                }
            }
            Ended::Entered(frame) => {
                if frame.is_round() && !program.position.is_written() {
                    program.round_start = task.meter().usage();
                    task.meter().count_from(&program.round_start);
                }
                program.position.enter(frame);
                if program.position.is_move() {
                    self.suspended =
                        Some((state, std::mem::replace(&mut tools.attempts, Attempts::new(Duration::ZERO))));
                }
            }
            Ended::Moved => self.do_chores().await?,
            Ended::Failed(failure) => recover(&mut self.parts, step, failure, since).await?,
        }
        Ok(())
    }

    /// A refused action fails its own step, unless the next may deal with that. It explains a later failure too.
    fn with_refusal(&mut self, ended: Ended) -> Ended {
        let Parts { program: Program { position, .. }, actor, .. } = &mut self.parts;
        let is_asking = actor.view.snapshot().is_some_and(|now| now.dialog.is_some());
        let fails = |refusal: &mut Refusal| match &ended {
            Ended::Done => {
                refusal.kind == RefusalKind::Firm && (position.is_move() || !is_asking && position.acts_next())
            }
            Ended::Failed(_) => true,
            Ended::Entered(_) | Ended::Moved => false,
        };
        actor.saver.refusal.take_if(fails).map_or(ended, |refusal| Ended::Failed(refusal.failure(&position.path())))
    }

    /// Gives the state with which to attempt the step.
    fn announce(&mut self, step: &Step) -> State {
        let text = self.show_step();
        let Parts { task, tools, program, actor } = &mut self.parts;
        tools.attempts = Attempts::new(dispatch::timeout_of(step));
        if program.position.is_move() {
            return State::default();
        }
        if let Some((state, attempts)) = self.suspended.take() {
            tools.attempts = attempts;
            return state;
        }
        tools.judge.begin_step();
        actor.ownership.next_step();
        task.journal.record(Event::Step { text, rounds: program.position.round_numbers() });
        State::default()
    }

    /// Tells clients which step the task is on, and gives its words.
    fn show_step(&self) -> String {
        let Parts { task, program, .. } = &self.parts;
        let Some(step) = program.position.shown_step() else { return String::new() };
        let text = words_of(step, task, program);
        task.journal.set_step(StepRef { path: program.position.path(), text: text.clone() });
        text
    }

    /// Attempts the chores and then the step, until that ends.
    async fn retry(&mut self, step: Option<&Step>, state: &mut State) -> Result<Ended, Halt> {
        let (mut late_attempts, mut next) = (0, None);
        loop {
            self.parts.task.check()?;
            let Parts { task, tools: Tools { attempts, .. }, program, actor } = &self.parts;
            // A page that is busy as it opens has the time of the step that it is opened for.
            let first = task.definition().steps.iter().flatten().next();
            let coming = program.position.step().or(first).filter(|_| step.is_none()).map(dispatch::timeout_of);
            actor.view.allow_busy(coming.unwrap_or(attempts.timeout).saturating_sub(attempts.elapsed()));
            let unfinished = match (next.take(), self.chores.last_mut(), step) {
                (Some(unfinished), ..) => unfinished,
                (None, Some(chore), _) => match Box::pin(chore.attempt(&mut self.parts)).await {
                    Ok(()) => {
                        self.chores.pop();
                        self.parts.tools.attempts.restart();
                        continue;
                    }
                    Err(unfinished) => unfinished,
                },
                (None, None, Some(step)) => match dispatch::attempt(&mut self.parts.context(), step, state).await {
                    Ok(()) => return Ok(Ended::Done),
                    Err(unfinished) => unfinished,
                },
                (None, None, None) => return Ok(Ended::Done),
            };
            // A step that waits, or is between two fields, loses nothing by being attempted afresh.
            let is_between = |step: &Step| {
                matches!(
                    (&unfinished, &step.action),
                    (Unfinished::Wait(_), _) | (Unfinished::Progress, Action::Enter(_))
                )
            };
            if self.chores.is_empty() && step.is_some_and(is_between) && self.heed_pause_request() {
                return Ok(Ended::Moved);
            }
            let tools = &mut self.parts.tools;
            match unfinished {
                Unfinished::Progress => {
                    tools.attempts.restart();
                    tools.judge.note_headway();
                    tools.chosen.take_if(|_| self.chores.is_empty());
                    self.parts.task.journal.begin_part();
                }
                Unfinished::Stale => {
                    late_attempts += u32::from(tools.attempts.are_spent());
                    next = (late_attempts > MAX_LATE_ATTEMPTS)
                        .then(|| Failure::not_found("the page kept changing under it").into());
                }
                Unfinished::Wait(failure) => {
                    match self.parts.actor.view.time_left(tools.attempts.timeout, tools.attempts.elapsed()) {
                        Duration::ZERO => next = Some(failure.into()),
                        left => self.parts.context().await_change(left).await?,
                    }
                }
                Unfinished::Busy => self.parts.context().await_change(WAIT_SLICE).await?,
                Unfinished::Blocked(obstacle) => {
                    next = Some(Box::pin(overcome(&mut self.parts.context(), obstacle)).await)
                }
                Unfinished::Ask(pause) => {
                    let Answered { chore, has_moved } = self.ask(*pause).await?;
                    self.chores.extend(chore);
                    if has_moved && step.is_some() {
                        return Ok(Ended::Moved);
                    }
                }
                Unfinished::Enter(frame) => return Ok(Ended::Entered(*frame)),
                Unfinished::Failed(failure) => {
                    next = self.chores.last_mut().and_then(|chore| chore.give_up(&self.parts.program.position));
                    if next.is_none() {
                        self.chores.clear();
                        return Ok(Ended::Failed(failure));
                    }
                }
                Unfinished::Halted(halt) => return Err(halt),
            }
        }
    }

    /// Pauses, with the page in a person's hands, and applies the answer.
    async fn ask(&mut self, pause: Pause) -> Result<Answered, Halt> {
        let (task, Parts { program, actor, .. }) = (self.parts.task, &mut self.parts);
        actor.capture().await?;
        actor.view.allow_busy(Duration::ZERO);
        task.host.keep_steps(steps_done(task, program));
        let checkpoint = actor.saver.checkpoint(program, Some(pause.clone()));
        task.meter().set_running(false);
        let answer = tokio::select! {
            answer = task.host.ask(pause.ask.clone(), &checkpoint) => answer,
            never = takeover::serve(&mut self.parts, &pause, &mut self.people) => match never {},
        };
        task.meter().set_running(true);
        self.parts.tools.attempts.restart_clock();
        self.parts.actor.view.outdate();
        Ok(answers::apply(&mut self.parts, pause, answer?))
    }
}

/// A step's words with their names filled in, fit to be shown.
fn words_of(step: &Step, task: &Task, program: &Program) -> String {
    let words = Variables { spec: &task.spec, program }.expand(&step.to_string());
    text::clip(&task.masker.mask(&words), 300)
}

/// A page that did not load, as the failure of a step. Any other halt stays one.
fn as_failure(halt: Halt) -> Result<Failure, Halt> {
    match &halt {
        Halt::Stop(stop) => Failure::of_navigation(stop).ok_or(halt),
        Halt::Interrupt(_) => Err(halt),
    }
}
