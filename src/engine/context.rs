//! What a step may use for one attempt. It can look, act and keep values, but not move the position, save or pause.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::actor::Actor;
use super::actor::input::{Effect, Input, Press, Purpose};
use super::attempt::{Attempt, Attempts, Obstacle, Recovery, Unfinished};
use super::entered::{Entered, Refill};
use super::halt::Halt;
use super::judging::Judging;
use super::memory::Memory;
use super::ownership::Ownership;
use super::program::{Failure, Position, Program, Turn, Variables};
use super::safety::commit_log::Change;
use super::safety::gate::RiskSource;
use super::safety::refusal::{Refusal, RefusalKind, Watched};
use super::safety::requests::Reaction;
use super::task::Task;
use super::thresholds::{ICON_WAIT, WAIT_SLICE};
use super::view::View;
use crate::browser::BrowserError;
use crate::dom::layers::{closers, is_consent};
use crate::dom::risk::risk_of;
use crate::dom::walls::is_challenge;
use crate::dom::{DialogKind, Fingerprint, Found, Node, Snapshot, find_again};
use crate::models::Judge;
use crate::page::{Gesture, Patience};
use crate::task::{Edit, Event, RecordChange, Source, Target};
use crate::text::{self, Risk};

/// What a run carries from one attempt to the next, besides its program and its page.
pub struct Tools<'a> {
    pub judge: Judging<'a>,
    pub memory: Memory<'a>,
    pub attempts: Attempts,
    /// What a person chose in a `review`, and whether to remember that.
    pub chosen: Option<(Fingerprint, bool)>,
    /// The task's own, so that it cannot paste what another copied.
    pub clipboard: String,
    pub entered: Entered,
    /// The step's targets that code alone did not find, each with one by which it would.
    pub found_as: Vec<(Target, Target)>,
}

/// All of a run. Only the runner and its chores hold it whole.
pub struct Parts<'a> {
    pub task: &'a Task<'a>,
    pub tools: Tools<'a>,
    pub program: Program,
    pub actor: Actor<'a>,
}

pub struct Context<'c, 'a> {
    pub task: &'a Task<'a>,
    pub tools: &'c mut Tools<'a>,
    program: &'c mut Program,
    actor: &'c mut Actor<'a>,
}

impl<'a> Tools<'a> {
    pub fn new(task: &'a Task<'a>, judge: &'a dyn Judge) -> Self {
        let (judge, memory, attempts) = (Judging::new(task, judge), Memory::new(task), Attempts::new(Duration::ZERO));
        Self {
            judge,
            memory,
            attempts,
            chosen: None,
            clipboard: String::new(),
            entered: Entered::default(),
            found_as: Vec::new(),
        }
    }
}

impl<'a> Parts<'a> {
    pub fn context(&mut self) -> Context<'_, 'a> {
        Context { task: self.task, tools: &mut self.tools, program: &mut self.program, actor: &mut self.actor }
    }
}

impl<'a> Context<'_, 'a> {
    pub fn position(&self) -> &Position {
        &self.program.position
    }

    pub fn variables(&self) -> Variables<'_> {
        Variables { spec: &self.task.spec, program: self.program }
    }

    pub fn view(&self) -> &View<'a> {
        &self.actor.view
    }

    pub fn ownership(&self) -> &Ownership {
        &self.actor.ownership
    }

    pub async fn look(&mut self, patience: Patience) -> Result<Arc<Snapshot>, Halt> {
        self.actor.look(patience).await
    }

    /// A look that is not taken from an earlier one, however recent.
    pub async fn look_afresh(&mut self) -> Result<Arc<Snapshot>, Halt> {
        self.actor.view.outdate();
        self.look(Patience::Full).await
    }

    pub fn test_selectors(&mut self, selectors: Vec<String>) {
        self.actor.view.test_selectors(selectors);
    }

    /// Notes that it took a model, memory or a person to find what a target means, and how code could.
    pub fn note_found(&mut self, asked: &Target, real: Option<Target>) {
        self.tools.found_as.retain(|(known, _)| known != asked);
        self.tools.found_as.extend(real.map(|real| (asked.clone(), real)));
    }

    /// The last thing that the agent did was a detour.
    pub fn take_back_move(&mut self) {
        self.program.script.take_back(&self.program.position);
    }

    /// Moves to another of the task's tabs if it passes the test, and says whether one did.
    pub async fn find_tab(&mut self, test: impl Fn(&Snapshot, &Ownership) -> bool) -> Result<bool, BrowserError> {
        let Actor { view, ownership, .. } = &mut *self.actor;
        view.find_tab(|snapshot| test(snapshot, ownership)).await
    }

    /// Returns when the page has changed, or at the limit.
    pub async fn await_change(&mut self, limit: Duration) -> Result<(), Halt> {
        self.actor.save_if_behind(self.program).await?;
        self.actor.may_go_on()?;
        self.actor.view.await_change(limit.min(WAIT_SLICE), self.tools.judge.rest()).await
    }

    /// Looks until the page shows something that an action should have brought about. Gives the look that did.
    pub async fn await_effect(
        &mut self,
        limit: Duration,
        shows: impl Fn(&Snapshot) -> bool,
    ) -> Result<Option<Arc<Snapshot>>, Halt> {
        let began = Instant::now();
        loop {
            let snapshot = self.look(Patience::Brief).await?;
            match self.view().time_left(limit, began.elapsed()) {
                _ if shows(&snapshot) => return Ok(Some(snapshot)),
                Duration::ZERO => return Ok(None),
                left => self.await_change(left).await?,
            }
        }
    }

    /// A look for a model, which sees the page only once: after its icons have come, and it has stopped loading.
    pub async fn look_whole(&mut self) -> Result<Arc<Snapshot>, Halt> {
        let is_starting = self.look(Patience::Full).await?.controls().next().is_none() && self.view().is_fetching();
        self.await_effect(ICON_WAIT, |now| !now.icon_due && (!is_starting || now.controls().next().is_some())).await?;
        if self.view().is_loading() {
            self.await_effect(Duration::ZERO, |_| false).await?;
        }
        self.look(Patience::Full).await
    }

    /// Has the actor make an input, once the judge has had its say on a press that nobody named word for word.
    pub async fn perform(&mut self, mut input: Input) -> Attempt<Effect> {
        input.has_values = !self.tools.entered.is_empty();
        if input.has_values && input.sends_form() {
            self.expect_values_kept(input.press.as_ref().map(|press| press.found.node()))?;
        }
        if let Some(press) = &mut input.press {
            if let Some(on) = input.on.as_ref().filter(|_| input.gesture.click().is_some())
                && let Some(link) = self.actor.view.receiver_of(on).await?
            {
                (*press, input.on) = (Press::of(link.clone(), press.source), Some(link));
            }
            let node = press.found.node();
            if press.source == RiskSource::Unjudged && !is_challenge(node) && risk_of(node) < Some(Risk::Payment) {
                let Tools { judge, memory, .. } = &mut *self.tools;
                press.source = RiskSource::Judged(judge.risk_of(node, memory).await?, 1.0);
            }
        }
        let (is_meant, toggles) =
            (input.may_write(), input.purpose == Purpose::Value && input.gesture == Gesture::Click);
        let effect = self.actor.perform(self.program, input).await?;
        if (is_meant || toggles) && effect.after.dialog.is_none() {
            self.tools.entered.accept_changes(&effect.after, toggles);
        }
        Ok(effect)
    }

    /// Notes that a field has taken its value, as the page now shows it.
    pub fn note_entered(&mut self, field: Node, refill: Option<Refill>) {
        let now = self.actor.view.snapshot().filter(|now| now.dialog.is_none());
        if let Some(found) = now.and_then(|now| Some(Found::new(now, find_again(field, now)?))) {
            self.tools.entered.add(found, refill);
        }
    }

    /// Blocks on a field that has lost its value, of those that pressing `beside` would send or else of all.
    pub fn expect_values_kept(&mut self, beside: Option<Node>) -> Attempt {
        let changed =
            self.actor.view.snapshot().and_then(|now| self.tools.entered.take_changed(now, beside, &self.task.masker));
        changed.map_or(Ok(()), |changed| Err(Unfinished::Blocked(Obstacle::Changed(Box::new(changed)))))
    }

    /// The site's refusal of the last action, until the task has dealt with it.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.actor.saver.refusal.as_ref()
    }

    pub fn forgive(&mut self) {
        self.actor.forgive();
    }

    /// The last action, unless a step has read or checked the page since.
    pub fn unchecked(&self) -> Option<&Watched> {
        self.actor.outcomes.unchecked()
    }

    pub fn note_checked(&mut self) {
        self.actor.outcomes.note_checked();
    }

    /// Reading the site's complaint deals with it.
    pub fn note_read(&mut self, text: &str) {
        let is_complaint =
            |line: &String| text.contains(line.as_str()) || text.len() * 2 > line.len() && line.contains(text);
        if self.refusal().is_some_and(|refusal| refusal.lines.iter().any(is_complaint)) {
            self.forgive();
        }
    }

    /// The page before the last action that could change anything.
    pub fn before(&self) -> Option<&Snapshot> {
        self.actor.outcomes.before()
    }

    pub fn reaction(&self) -> Reaction {
        self.actor.last_reaction()
    }

    pub fn follows_input(&self) -> bool {
        self.actor.is_touched()
    }

    /// One field or option of the step is done, and a restore is not to do it again.
    pub fn finish_part(&mut self) -> Unfinished {
        self.program.position.finish_part();
        self.actor.pass();
        Unfinished::Progress
    }

    /// A condition has held on the page.
    pub fn confirm(&mut self, verifies: bool) {
        self.program.verified |= verifies;
        self.actor.saver.apply(Change::Confirmed);
    }

    pub fn add_turn(&mut self, turn: Turn) {
        self.program.position.add_turn(turn);
    }

    pub fn last_turn_mut(&mut self) -> Option<&mut Turn> {
        self.program.position.last_turn_mut()
    }

    /// Changes a record. A secret that the page echoed is masked first, so that no later step can type it elsewhere.
    pub fn keep(&mut self, name: &str, edit: Edit, url: &str, text: &str) {
        self.keep_from(name, edit, Source { url: url.into(), text: text.into(), ..Source::default() });
    }

    /// As `keep`, with all that is known of where the value is from.
    pub fn keep_from(&mut self, name: &str, edit: Edit, source: Source) {
        // A page that has what the task wants is no error page.
        self.actor.saver.refusal.take_if(|refusal| refusal.kind == RefusalKind::Detour && refusal.lines.is_empty());
        self.note_checked();
        self.record(name, edit, source);
    }

    /// Keeps a value that came from the task's other values, by this expression if it has one.
    pub fn keep_computed(&mut self, name: &str, edit: Edit, expression: &str) -> Result<(), Failure> {
        /// A loop could otherwise write without end.
        const MAX_BYTES: usize = 64 << 20;
        self.program.computed_bytes += serde_json::to_vec(&edit).map_or(0, |json| json.len());
        if self.program.computed_bytes > MAX_BYTES {
            return Err(Failure::incomplete(format!("`collect` and `set` may record {} MiB in all", MAX_BYTES >> 20)));
        }
        let url = self.view().snapshot().map(|now| now.url.clone()).unwrap_or_default();
        self.record(name, edit, Source { url, text: expression.into(), ..Source::default() });
        Ok(())
    }

    /// As `keep_from`, for what says nothing of the page.
    pub fn record(&mut self, name: &str, mut edit: Edit, mut source: Source) {
        let masker = &self.task.masker;
        source.columns.values_mut().flatten().for_each(|header| *header = masker.mask(header).to_string());
        match &mut edit {
            Edit::Set(value) => masker.mask_secrets_json(value),
            Edit::Append(rows) => rows.iter_mut().for_each(|row| masker.mask_secrets_json(row)),
        }
        (source.step, source.text) = (self.position().path(), text::clip(&masker.mask(&source.text), 500));
        let change = RecordChange { name: name.into(), source, edit };
        self.task.host.keep(self.program.keep(change.clone()), change);
        self.task.journal.record(Event::Record { name: name.into() });
    }

    /// Blocks on an alert, which has one answer, so that a step which wants something else need not give it.
    pub fn expect_no_alert(&self, snapshot: &Arc<Snapshot>) -> Attempt {
        let is_alert = snapshot.dialog.as_ref().is_some_and(|dialog| dialog.kind == DialogKind::Alert);
        let button = snapshot.controls().next().filter(|_| is_alert);
        button.map_or(Ok(()), |(button, _)| Err(Unfinished::Blocked(Obstacle::Notice(Found::new(snapshot, button)))))
    }

    /// Blocks on a consent banner that can still be answered, since some pages draw nothing else until it is.
    pub fn expect_no_banner(&self, snapshot: &Arc<Snapshot>) -> Attempt {
        let banner = snapshot.nodes().find(|node| !node.behind && is_consent(*node));
        let is_untried = |closer: &Node| !self.tools.attempts.have_tried(&Recovery::Press(closer.handle()));
        let closer = banner.into_iter().flat_map(closers).find(is_untried);
        closer.map_or(Ok(()), |closer| Err(Unfinished::Blocked(Obstacle::Notice(Found::new(snapshot, closer)))))
    }

    /// Waits for a page that is loading, for as long as the step may.
    pub fn expect_loaded(&self) -> Attempt {
        let waits = self.view().is_loading() && !self.tools.attempts.are_spent();
        if waits { Err(Unfinished::Wait(Failure::not_found("the page did not finish loading"))) } else { Ok(()) }
    }
}
