//! The only holder of input. Each one goes: permit, intent, aim, input, settle, outcome, journal.

mod aim;
mod history;
pub mod input;
pub mod outcomes;
mod permit;
pub mod person;
mod sending;
mod underway;

use std::sync::Arc;

use history::{History, may_go_back};
use input::{Effect, Input, Purpose};
use outcomes::Outcomes;
use person::{Given, explain};
use sending::Sending;
use tokio::time::Instant;
use underway::{Underway, own_window};

use super::attempt::{Attempt, Unfinished};
use super::checkpoint::Checkpoint;
use super::halt::{Halt, Interrupt};
use super::ownership::Ownership;
use super::program::{Failure, Position, Program};
use super::safety::commit_log::{Change, Intent};
use super::safety::gate::Permit;
use super::safety::refusal::RefusalKind;
use super::safety::replay_log::ReplayLog;
use super::safety::requests::{Background, Reaction};
use super::saver::Saver;
use super::task::Task;
use super::thresholds::{ANSWER_WAIT, GATED_ANSWER_WAIT};
use super::view::{Sighting, View};
use crate::browser::{BrowserError, Request, RequestKind};
use crate::dom::{Found, Node, Snapshot};
use crate::page::{Gesture, Page, Patience, Spot};
use crate::task::{Changes, Outcome, PersonInput};
use crate::text::Phrase;

pub struct Actor<'a> {
    task: &'a Task<'a>,
    page: Arc<dyn Page>,
    pub view: View<'a>,
    pub saver: Saver<'a>,
    pub ownership: Ownership,
    pub outcomes: Outcomes,
    history: History,
    /// What this document was asking for before its first input. `None` until then.
    background: Option<Background>,
    /// When and on which site the commit log's press was made.
    pressed: Option<(Instant, String)>,
    /// What the last input's requests count as.
    sending: Sending,
    /// Whether there has been no input since the position last moved, so that the page is still the checkpoint's.
    is_at_place: bool,
}

impl<'a> Actor<'a> {
    pub fn new(task: &'a Task<'a>, page: Arc<dyn Page>, checkpoint: Checkpoint) -> Self {
        let (view, saver) = (View::new(task, page.clone()), Saver::new(task, page.clone(), checkpoint));
        Self {
            task,
            page,
            view,
            saver,
            ownership: Ownership::default(),
            outcomes: Outcomes::default(),
            history: History::default(),
            background: None,
            pressed: None,
            sending: Sending::Nothing,
            is_at_place: false,
        }
    }

    pub async fn look(&mut self, patience: Patience) -> Result<Arc<Snapshot>, Halt> {
        let earlier = self.view.snapshot().cloned();
        let snapshot = loop {
            match self.view.look(patience).await? {
                Sighting::Same(snapshot) => break snapshot,
                Sighting::NewAddress(snapshot) => {
                    self.saver.replay().change_address(&snapshot);
                    self.history.visit(&snapshot.url, false);
                    break snapshot;
                }
                Sighting::NewDocument(snapshot) => {
                    // The answer to a form is more than its address will show.
                    let was_posted = self
                        .view
                        .requests()
                        .iter()
                        .rfind(|request| request.kind == RequestKind::Page)
                        .is_some_and(|load| load.writes);
                    *self.saver.replay() = ReplayLog::new(earlier.filter(|_| was_posted));
                    self.background = None;
                    self.history.visit(&snapshot.url, was_posted);
                    break snapshot;
                }
                Sighting::NoTab => {
                    let log = self.saver.log();
                    let last = earlier
                        .as_ref()
                        .filter(|_| log.in_doubt().is_none())
                        .and_then(|last| log.safe_address(&last.url)?.parse().ok());
                    let open = Gesture::Open(last.unwrap_or_else(|| self.task.definition().url.clone()));
                    self.page.input(&open, None, Spot::default()).await?;
                }
            }
        };
        self.ownership.observe(&snapshot);
        let reaction = |site| Reaction::new(self.view.requests(), site, self.background.as_ref());
        if let Some(refusal) = self.outcomes.take_refusal(reaction, &snapshot, &self.task.masker) {
            self.saver.refusal = Some(refusal);
        }
        if self.is_at_place {
            self.saver.mark_place(&snapshot);
        }
        Ok(snapshot)
    }

    /// Call when the position has moved: a restore is to go on from there, on the page as it is now.
    pub fn pass(&mut self) {
        self.account();
        self.saver.apply(Change::Passed);
        self.mark_place();
    }

    /// Makes the page as it is now the one that a restore brings back.
    pub fn mark_place(&mut self) {
        self.view.snapshot().into_iter().for_each(|now| self.saver.mark_place(now));
        self.is_at_place = true;
    }

    pub fn interrupt_script(&self) {
        self.page.interrupt_script();
    }

    /// Brings the checkpoint's login and logs up to date.
    pub async fn capture(&mut self) -> Result<(), Halt> {
        self.account();
        Ok(self.saver.capture(self.view.snapshot().map(|now| &**now)).await?)
    }

    pub async fn save(&mut self, program: &Program) -> Result<(), Halt> {
        self.capture().await?;
        Ok(self.saver.store(program).await?)
    }

    /// The stored checkpoint catches up with the next intent. Before a wait, that cannot be put off.
    pub async fn save_if_behind(&mut self, program: &Program) -> Result<(), Halt> {
        self.account();
        if self.saver.is_behind() { self.save(program).await } else { Ok(()) }
    }

    /// Gives the page a person's input. With `follows`, the task goes on from the page as that leaves it, so it is
    /// logged for a restore as a step's would be, and what it did is given back.
    pub async fn give(&mut self, input: PersonInput, follows: bool) -> Result<Option<Given>, String> {
        let before = Arc::new(self.page.snapshot().await.map_err(explain)?);
        self.saver.replay().touch(&before, Instant::now());
        self.is_at_place = false;
        let (mark, made) = person::give(&*self.page, self.task, &before, input).await?;
        if !follows {
            return Ok(None);
        }
        self.background.get_or_insert_with(Background::default);
        self.ownership.note_input(made.node.as_ref().map(Found::node), &before, true);
        self.sending = Sending::of(made.node.as_ref().map(Found::node), true, &before);
        self.forgive();
        self.view.restart(mark);
        let after = match self.look(Patience::Brief).await {
            Ok(after) => after,
            Err(_) => {
                self.view.forgive_load();
                return Ok(None);
            }
        };
        let given = made.seen_in(&*self.page, before, after).await;
        match given.to_replay() {
            _ if self.last_reaction().has_sent() && given.value.is_none() => self.saver.replay().consume(&given.after),
            Some(gesture) if given.after.same_document(&given.before) => {
                self.saver.replay().add(
                    given.made.node.as_ref().map(Found::node),
                    gesture,
                    &given.before,
                    &given.after,
                );
            }
            _ => {}
        }
        self.pass();
        Ok(Some(given))
    }

    pub async fn perform(&mut self, program: &mut Program, mut input: Input) -> Attempt<Effect> {
        if input.purpose != Purpose::Setup {
            self.heed_refusal(&program.position, &input)?;
            input.press = self.view.snapshot().and_then(|now| input.risky_gesture(now)).or(input.press.take());
            self.move_on()?;
            self.task.meter().may_act()?;
        }
        if input.gesture == Gesture::Back && input.purpose != Purpose::Setup {
            may_go_back(&*self.page, &self.history, self.saver.log()).await?;
        }
        let asked = permit::ask(&*self.page, self.task, &self.view, self.saver.log(), &program.position, &input);
        let Some((permit, commitment)) = asked.await? else {
            self.look(Patience::Full).await?;
            return Err(Unfinished::Stale);
        };
        // One permit is for one press.
        if input.gesture == Gesture::DoubleClick && permit.grant().is_some() {
            input.gesture = Gesture::SecondClick;
        }
        let intends = commitment.is_some() || input.may_write();
        if intends {
            let (position, place) = (program.position.clone(), self.saver.place());
            let (control, ends_step) = (input.control(), input.purpose == Purpose::Last);
            self.saver.apply(Change::Intended(Box::new(Intent {
                control,
                commitment,
                ends_step,
                passed: false,
                position,
                place,
            })));
        }
        let underway = match self.begin(program, &input, &permit, intends).await {
            Ok(underway) => underway,
            Err(unfinished) => {
                self.saver.apply(Change::Withdrawn);
                return Err(unfinished);
            }
        };
        self.saver.apply(Change::Acted(permit.grant().cloned()));
        self.outcomes.watch(&input, &underway.before, input.has_values, self.task.journal.step());
        if intends {
            self.pressed = Some((self.view.acted_at(), underway.before.host()));
        }
        if input.purpose != Purpose::Setup {
            self.task.meter().count(|usage| usage.actions += 1);
            program.verified = false;
        }
        self.finish(input, underway, permit.grant().is_some()).await
    }

    /// Nothing is built on an action that the site refused.
    fn heed_refusal(&mut self, position: &Position, input: &Input) -> Result<(), Failure> {
        let answers_dialog = self.view.snapshot().is_some_and(|now| now.dialog.is_some());
        match self.saver.refusal.take_if(|_| input.purpose != Purpose::Clearing) {
            Some(refusal) if refusal.kind == RefusalKind::Firm && !answers_dialog => {
                Err(refusal.failure(&position.path()))
            }
            _ => Ok(()),
        }
    }

    /// Forgets any refusal of the last action, which the task has dealt with.
    pub fn forgive(&mut self) {
        self.saver.refusal = None;
        self.outcomes.stop_watching();
    }

    /// What the page has asked for since the last action.
    pub fn last_reaction(&self) -> Reaction {
        self.reaction(self.view.acted_at(), self.view.snapshot().map(|now| now.host()).unwrap_or_default())
    }

    /// Whether this document has had any input.
    pub fn is_touched(&self) -> bool {
        self.background.is_some()
    }

    /// Between one action and the next is where a draining worker lets go.
    fn move_on(&mut self) -> Result<(), Interrupt> {
        self.account();
        // No other browser could show a JavaScript dialog again.
        if self.view.snapshot().is_some_and(|now| now.dialog.is_some()) {
            return Ok(());
        }
        self.saver.apply(Change::MovedOn);
        self.may_go_on()
    }

    /// Gives the browser back if the host wants it, and another can go on without a question.
    pub fn may_go_on(&self) -> Result<(), Interrupt> {
        match self.task.host.may_act() {
            Err(Interrupt::Yield) if self.saver.log().needs_this_browser() => Ok(()),
            allowed => allowed,
        }
    }

    /// Everything up to and with the input. If it fails, the page has had none.
    async fn begin(&mut self, program: &Program, input: &Input, permit: &Permit, intends: bool) -> Attempt<Underway> {
        let (page, task, node) = (self.page.clone(), self.task, input.node());
        node.filter(|_| input.is_secret).into_iter().for_each(|field| page.mark_secret(field));
        // The store commits while the page is aimed at and pictured.
        let saving = async { if intends { self.save(program).await } else { Ok(()) } };
        let (aimed, saved) = tokio::join!(aim::ready(&*page, task, input), saving);
        let (spot, jpeg) = saved.map_err(Into::into).and(aimed)?;
        // Scrolling to a gated control and saving took time, in which a price can move.
        if let Some(grant) = permit.grant() {
            self.view.outdate();
            permit::recheck(grant, input, &*self.look(Patience::Brief).await?, &task.masker)?;
        }
        let asks_location =
            input.press.as_ref().is_some_and(|press| Phrase::MyLocation.within(&press.control.name).is_some());
        if asks_location && self.task.definition().browser.geolocation.is_some() {
            page.share_location().await?;
        }
        let before = self.view.snapshot().cloned().unwrap_or_default();
        self.background.get_or_insert_with(|| Background::of(&self.view.requests()));
        let mark = page.mark(&before, node.and_then(Node::document)).await;
        self.task.check()?;
        self.account();
        self.saver.replay().touch(&before, mark.at);
        self.view.restart(mark);
        self.is_at_place = false;
        self.sending = match input.purpose {
            Purpose::Setup | Purpose::Clearing => Sending::Nothing,
            _ => Sending::of(node, input.may_write() && !input.gesture.navigates(), &before),
        };
        if input.gesture.navigates() {
            self.ownership = Ownership::default();
        }
        self.ownership.note_input(node, &before, input.owns_layers());

        let (tabs, downloads) = (page.tabs(), page.downloads().len());
        let guarded = Spot { guards_value: input.has_values && input.sends_form(), ..spot };
        let made = page.input(&input.gesture, node, guarded).await;
        if made == Ok(false) {
            input.explain_unmade()?;
        }
        // An input that raised a dialog or took the page away has still been made.
        let fault = made.err().filter(|fault| !matches!(fault, BrowserError::Gone | BrowserError::Dialog));
        let screenshot = jpeg.map(|jpeg| self.task.host.keep_screenshot(jpeg));
        Ok(Underway { before, tabs, downloads, spot, screenshot, fault })
    }

    /// The input was made, so it is journalled even if the page is then lost.
    async fn finish(&mut self, input: Input, underway: Underway, is_gated: bool) -> Attempt<Effect> {
        let visited = self.history.mark();
        let after = self.settle(&input, &underway, is_gated).await;
        let reaction = self.reaction(self.view.acted_at(), underway.before.host());
        let changes = underway.changes(after.as_deref().ok(), &self.page.downloads(), &reaction, &self.task.masker);
        let sent = is_gated || reaction.has_sent();
        let outcome = match &self.saver.refusal {
            Some(refusal) if input.purpose != Purpose::Clearing => Outcome::Refused(refusal.why.clone()),
            _ if reaction.lacks_result() || !sent && changes == Changes::default() => Outcome::Unknown,
            _ => Outcome::Took,
        };
        if input.purpose != Purpose::Setup {
            self.task.journal.record(underway.to_event(&input, changes.clone(), outcome, self.view.acted_at()));
        }

        let (before, after) = (underway.before, after?);
        let is_here = after.same_document(&before) || after.dialog.is_some() || before.dialog.is_some();
        // A page that was opened before the press is not one that repeats it.
        if is_gated && !self.history.had(&after.url, visited) {
            self.saver.apply(Change::LedTo { address: after.url.clone(), from: before.url.clone() });
        }
        if sent {
            self.saver.replay().consume(&after);
        } else if is_here && input.can_be_replayed() && (after.url == before.url || input.gesture.sets_value()) {
            self.saver.replay().add(input.node(), input.gesture.clone(), &before, &after);
        }
        self.account();
        Ok(Effect { before, after, changes, sent })
    }

    /// Waits for the page's reaction and for the answer to what was sent, and goes along into a window that opened.
    async fn settle(&mut self, input: &Input, underway: &Underway, is_gated: bool) -> Result<Arc<Snapshot>, Halt> {
        underway.fault.clone().map_or(Ok(()), Err)?;
        let (mut after, site) = (self.look(input.patience).await?, underway.before.host());
        if let Some(tab) = own_window(input, &underway.tabs, &self.page.await_tabs().await?, &site) {
            self.page.switch_to(tab);
            self.view.outdate();
            after = self.look(input.patience).await?;
        }
        let reaction = self.reaction(self.view.acted_at(), site);
        if is_gated || input.may_write() && reaction.is_open() {
            let is_awaited = |request: &Request| {
                request.writes && reaction.carries(request) && (is_gated || request.status.is_none())
            };
            let limit = if is_gated { GATED_ANSWER_WAIT } else { ANSWER_WAIT };
            self.task.attend(self.page.await_requests(self.view.acted_at(), limit, &is_awaited)).await??;
            if reaction.is_open() {
                self.view.outdate();
            }
            after = self.look(Patience::Full).await?;
        }
        Ok(after)
    }

    fn reaction(&self, since: Instant, site: String) -> Reaction {
        Reaction::new(self.page.requests_since(since), site, self.background.as_ref())
    }

    /// Tells the logs what the requests so far show. A page may send late, so this comes before every use of them.
    pub fn account(&mut self) {
        let last = self.last_reaction();
        if let Some(now) = self.view.snapshot().filter(|_| last.has_sent()) {
            self.saver.amend(now, ReplayLog::consume);
        }
        if self.sending.counts(&last) {
            self.saver.apply(Change::Sent);
        }
        let Some((intent, (at, site))) = self.saver.log().intent().zip(self.pressed.clone()) else { return };
        let reaction = self.reaction(at, site);
        if !reaction.has_sent() {
            self.saver.apply(Change::SentNothing);
        } else if !(reaction.is_open() || intent.commitment.is_some() && reaction.lacks_result()) {
            self.saver.apply(Change::Answered);
        }
    }
}
