//! One task in one browser: what its steps work with, and how they report.

use std::time::Duration;

use futures_util::TryFutureExt;
use tokio::time::Instant;

use super::checkpoint::Checkpoint;
use super::halt::{Result, failed};
use super::judging::Asked;
use super::layers::Layers;
use super::look::View;
use super::meter::Meter;
use super::saving::Trail;
use super::thresholds::TARGET_WAIT;
use super::{Engine, Host, Interrupt, Job, MemoryKey, Progress, Remote};
use crate::browser::BrowserError;
use crate::dom::{Fingerprint, Handle, Node, describe};
use crate::page::Sight;
use crate::task::{Decider, Decision, Edit, Entry, Event, RecordChange, Source, StepRef, StopReason, TaskSpec};
use crate::text;
use crate::vault::Masker;

/// Attempts past a step's patience, for a page that redraws its target whenever it is about to be pressed.
const MAX_LATE_ATTEMPTS: u32 = 50;

pub struct Run<'a> {
    pub engine: &'a Engine,
    pub host: &'a dyn Host,
    pub spec: TaskSpec,
    pub masker: Masker,
    pub sight: Sight,
    /// What outlives this browser.
    pub state: Checkpoint,
    pub meter: Meter,
    pub view: View,
    pub layers: Layers,
    pub trail: Trail,
    pub step: Option<StepRef>,
    pub effort: Effort,
    /// The task's own, so that it cannot paste what another copied.
    pub clipboard: String,
}

/// What the attempts at one step, or at one part of it, have tried. It ends with that step.
pub struct Effort {
    pub began: Instant,
    pub patience: Duration,
    /// Remedies that are tried once each.
    tried: Vec<Remedy>,
    /// The decision of the attempt before, which is not made anew by coming to it again.
    decided: Option<(String, Option<String>)>,
    pub asked: Asked,
    /// What a person chose in a `review`, and whether to keep that.
    pub chosen: Option<(Fingerprint, bool)>,
    /// What to remember once the step has worked.
    pub lessons: Vec<(MemoryKey, serde_json::Value)>,
    /// What to forget if it has not.
    pub recalled: Vec<MemoryKey>,
    /// The boxes that earlier fields of the step went into.
    pub filled: Vec<Handle>,
    /// How many downloads there had been before the step's press.
    pub downloads: Option<usize>,
    /// Checks in a row that have pointed the same way.
    pub streak: u32,
    /// The stop reason, should the step fail for good.
    pub verdict: StopReason,
    late_attempts: u32,
}

#[derive(PartialEq)]
pub enum Remedy {
    Uncover,
    Press(Handle),
    Escape,
    PressOutside,
    Reveal,
    AnswerDialog,
    Vision,
    /// Opening a widget's list, and typing into its search box.
    Open,
    Search,
    /// Scrolling a list that shows this.
    Scroll(String),
    /// Asking again about a page that shows this.
    Steady(String),
}

impl Effort {
    pub fn new(patience: Duration) -> Self {
        let (tried, lessons, recalled, filled) = Default::default();
        let (began, asked) = (Instant::now(), Asked::default());
        Self {
            began,
            patience,
            tried,
            decided: None,
            asked,
            chosen: None,
            lessons,
            recalled,
            filled,
            downloads: None,
            streak: 0,
            verdict: StopReason::StepFailed,
            late_attempts: 0,
        }
    }

    /// Starts on the step's next part, with a wait of its own.
    pub fn renew(&mut self) {
        (self.began, self.decided, self.chosen) = (Instant::now(), None, None);
        self.tried.clear();
        self.asked.unrewarded = 0;
    }

    /// Whether this is the first time that the remedy comes up.
    pub fn first(&mut self, remedy: Remedy) -> bool {
        let is_new = !self.tried.contains(&remedy);
        self.tried.extend(is_new.then_some(remedy));
        is_new
    }

    pub fn has_tried(&self, remedy: &Remedy) -> bool {
        self.tried.contains(remedy)
    }

    pub fn is_spent(&self) -> bool {
        self.began.elapsed() >= self.patience
    }
}

impl<'a> Run<'a> {
    pub async fn new(
        engine: &'a Engine,
        job: Job,
        host: &'a dyn Host,
        remote: &Remote,
    ) -> std::result::Result<Self, BrowserError> {
        let Job { spec, usage, checkpoint, records, .. } = job;
        let (mut state, masker) = (checkpoint.unwrap_or_default(), remote.masker.clone());
        spec.invocation.secrets.values().for_each(|secret| masker.add(super::variables::material(secret)));
        state.masked.iter().for_each(|text| masker.add(text));
        for (name, source) in &state.records.sources {
            let edit = Edit::Set(state.records.values.get(name).cloned().unwrap_or_default());
            host.keep(state.record_changes, RecordChange { name: name.clone(), source: source.clone(), edit });
            state.record_changes += 1;
        }
        if state.records.values.is_empty() {
            state.records = records.into_iter().take(state.record_changes).collect();
        }
        let open = || async {
            Sight::new(
                engine.browsers.context().await?,
                spec.definition.browser.clone(),
                spec.definition.policy.hosts.clone(),
            )
            .await
        };
        // A context that was made ahead may have crashed while it waited, which is no fault of the task's.
        let sight = open().or_else(|_| open()).await?;
        remote.attach(sight.clone());
        let (meter, effort) = (Meter::new(usage, spec.definition.limits.clone()), Effort::new(TARGET_WAIT));
        let (view, layers, trail, step, clipboard) = Default::default();
        Ok(Self { engine, host, spec, masker, sight, state, meter, view, layers, trail, step, effort, clipboard })
    }

    /// Whether the task may go on. A draining worker still sees a press through, and reads the result of a gated one,
    /// since no other browser could.
    pub fn check(&self) -> Result<()> {
        match self.host.may_act() {
            Err(Interrupt::Yield) if self.trail.acting || self.trail.just_committed => {}
            allowed => allowed?,
        }
        if self.meter.time_left().is_zero() { Err(self.meter.out_of_time()) } else { Ok(()) }
    }

    /// Whether another attempt is called for. It is not when a person has done the step's press by hand.
    pub fn may_try_again(&mut self) -> Result<bool> {
        self.check()?;
        self.effort.late_attempts += u32::from(self.effort.is_spent());
        if self.effort.late_attempts > MAX_LATE_ATTEMPTS {
            failed("the page kept changing under it")
        } else {
            Ok(!self.trail.done_by_hand)
        }
    }

    /// Awaits something slow for as long as the task may go on.
    pub async fn attend<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(super::thresholds::WAIT_SLICE, &mut work).await {
                Ok(done) => return Ok(done),
                Err(_) => self.check()?,
            }
        }
    }

    pub fn record(&self, event: Event) {
        self.report();
        self.host.record(Entry { step: self.step.as_ref().map(|step| step.path.clone()), event });
    }

    pub fn report(&self) {
        self.host.report(Progress {
            step: self.step.clone(),
            page: self.view.screen.as_deref().map(|screen| describe::page_view(screen, &self.masker)),
            usage: self.meter.reading(),
            in_doubt: self.in_doubt(),
        });
    }

    /// Counts and journals a look-and-choose turn.
    pub fn decide(&mut self, decision: Decision) -> Result<()> {
        let gist = Some((decision.operation.clone(), decision.target.clone()));
        if decision.call.is_none() && self.effort.decided == gist {
            return Ok(());
        }
        self.meter.may_decide()?;
        self.meter.usage.decisions += 1;
        self.effort.decided = gist;
        self.record(Event::Decision(Decision { elapsed_ms: (self.meter.seconds() * 1000.0) as u64, ..decision }));
        Ok(())
    }

    /// A decision that needed no judge.
    pub fn settle_on(&mut self, by: Decider, operation: &str, node: Node) -> Result<()> {
        let candidates = vec![describe::candidate(node, None)];
        self.decide(Decision { candidates, ..decision(by, operation, Some(describe::title(node))) })
    }

    pub fn note_failure(&mut self, message: &str) {
        self.meter.usage.failures += 1;
        self.record(Event::Failure { message: text::sentence(message) });
    }

    /// Keeps a value. A secret that the page echoed is masked first, so that no later step can type it elsewhere.
    pub fn keep(&mut self, name: &str, mut value: serde_json::Value, url: &str, text: &str) {
        self.masker.mask_json(&mut value);
        let source = Source {
            url: url.into(),
            step: self.state.position.path(),
            text: text::clip(&self.masker.mask(text), 500),
        };
        let change = RecordChange { name: name.into(), source, edit: Edit::Set(value) };
        self.host.keep(self.state.record_changes, change.clone());
        self.state.record_changes += 1;
        self.state.records.apply(change);
        self.record(Event::Record { name: name.into() });
    }

    /// Today where the browser is, for dates that show no year.
    pub fn today(&self) -> jiff::civil::Date {
        self.spec.definition.browser.today()
    }
}

pub fn decision(by: Decider, operation: &str, target: Option<String>) -> Decision {
    Decision {
        by,
        operation: operation.into(),
        target,
        probability: None,
        candidates: Vec::new(),
        elapsed_ms: 0,
        call: None,
    }
}
