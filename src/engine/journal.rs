//! Tells the host what a task is doing.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::halt::Halt;
use super::host::{Host, Progress};
use super::meter::Meter;
use crate::dom::{Node, Snapshot, describe};
use crate::task::{ControlRef, Decider, Decision, Entry, Event, PageView, StepRef};
use crate::text;
use crate::vault::Masker;

pub struct Journal<'a> {
    host: &'a dyn Host,
    masker: Masker,
    pub meter: Meter,
    current: Mutex<Current>,
}

#[derive(Default)]
struct Current {
    step: Option<StepRef>,
    page: Option<PageView>,
    in_doubt: Option<ControlRef>,
    sent: bool,
    repaired: bool,
    /// The decision of the attempt before, which is not made anew by coming to it again.
    decided: Option<(String, Option<String>)>,
}

pub fn decision(by: Decider, operation: &str, target: Option<String>) -> Decision {
    let (probability, evidence, candidates, elapsed_ms, call) = Default::default();
    Decision { by, operation: operation.into(), target, probability, evidence, candidates, elapsed_ms, call }
}

impl<'a> Journal<'a> {
    pub fn new(host: &'a dyn Host, masker: Masker, meter: Meter) -> Self {
        Self { host, masker, meter, current: Mutex::default() }
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn step(&self) -> Option<StepRef> {
        self.current().step.clone()
    }

    pub fn set_step(&self, step: StepRef) {
        self.current().step = Some(step);
        self.begin_part();
    }

    pub fn begin_part(&self) {
        self.current().decided = None;
    }

    pub fn set_page(&self, snapshot: &Snapshot) {
        self.current().page = Some(describe::page_view(snapshot, &self.masker));
    }

    pub fn set_presses(&self, in_doubt: Option<ControlRef>, sent: bool) {
        let mut current = self.current();
        (current.in_doubt, current.sent) = (in_doubt, sent);
    }

    pub fn set_repaired(&self, repaired: bool) {
        self.current().repaired = repaired;
    }

    /// Brings what clients see up to date.
    pub fn report(&self) {
        let Current { step, page, in_doubt, sent, repaired, .. } = &*self.current();
        self.host.report(Progress {
            step: step.clone(),
            page: page.clone(),
            usage: self.meter.usage(),
            in_doubt: in_doubt.clone(),
            repaired: *repaired,
            sent: *sent,
            time_left: self.meter.time_left(),
        });
    }

    pub fn record(&self, event: Event) {
        self.report();
        self.host.record(Entry { step: self.step().map(|step| step.path), event });
    }

    /// Counts and journals a look-and-choose turn.
    pub fn decide(&self, decision: Decision) -> Result<(), Halt> {
        let gist = Some((decision.operation.clone(), decision.target.clone()));
        if decision.call.is_none() && self.current().decided == gist {
            return Ok(());
        }
        self.meter.may_decide()?;
        self.meter.count(|usage| usage.decisions += 1);
        self.current().decided = gist;
        self.record(Event::Decision(Decision { elapsed_ms: (self.meter.usage().seconds * 1000.0) as u64, ..decision }));
        Ok(())
    }

    /// A decision for a node that needed no judge.
    pub fn settle_on(&self, by: Decider, operation: &str, node: Node, evidence: impl Into<String>) -> Result<(), Halt> {
        let (candidates, evidence) = (vec![describe::candidate(node, None)], Some(evidence.into()));
        self.decide(Decision { candidates, evidence, ..decision(by, operation, Some(describe::title(node))) })
    }

    pub fn note_failure(&self, message: &str) {
        self.note_failure_amid(message, Vec::new(), Vec::new());
    }

    /// With what went wrong on the page meanwhile.
    pub fn note_failure_amid(&self, message: &str, page_errors: Vec<String>, failed_requests: Vec<String>) {
        self.meter.count(|usage| usage.failures += 1);
        self.record(Event::Failure { message: text::sentence(message), page_errors, failed_requests });
    }
}
