//! What a task has spent, against its limits.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::halt::Halt;
use crate::task::{GivenLimits, Limits, ModelCall, StopReason, Usage};

pub struct Meter {
    given: GivenLimits,
    state: Mutex<State>,
}

struct State {
    usage: Usage,
    /// The moment at which `seconds` was true. `None` during a pause.
    since: Option<Instant>,
    limits: Limits,
}

impl Meter {
    pub fn new(usage: Usage, given: GivenLimits) -> Self {
        Self { state: Mutex::new(State { usage, since: Some(Instant::now()), limits: given.or_defaults() }), given }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn usage(&self) -> Usage {
        let State { usage, since, .. } = &*self.state();
        let seconds = usage.seconds + since.map_or(0.0, |since| since.elapsed().as_secs_f64());
        Usage { seconds: (seconds * 1000.0).round() / 1000.0, ..usage.clone() }
    }

    pub fn limits(&self) -> Limits {
        self.state().limits.clone()
    }

    /// The limits that the caller did not set count from what had been spent then.
    pub fn count_from(&self, round_start: &Usage) {
        self.state().limits = self.given.counted_from(round_start);
    }

    pub fn count(&self, add: impl FnOnce(&mut Usage)) {
        add(&mut self.state().usage);
    }

    pub fn set_running(&self, is_running: bool) {
        let (seconds, mut state) = (self.usage().seconds, self.state());
        (state.usage.seconds, state.since) = (seconds, is_running.then(Instant::now));
    }

    pub fn time_left(&self) -> Duration {
        Duration::try_from_secs_f64(f64::from(self.limits().seconds) - self.usage().seconds).unwrap_or_default()
    }

    pub fn may_run(&self) -> Result<(), Halt> {
        under(self.usage().seconds, self.limits().seconds.into(), StopReason::TimeLimit, "seconds")
    }

    pub fn may_decide(&self) -> Result<(), Halt> {
        under(self.usage().decisions, self.limits().decisions, StopReason::DecisionLimit, "decisions")
    }

    pub fn may_act(&self) -> Result<(), Halt> {
        under(self.usage().actions, self.limits().actions, StopReason::ActionLimit, "actions")
    }

    pub fn may_spend(&self) -> Result<(), Halt> {
        under(self.usage().usd, self.limits().usd, StopReason::CostLimit, "usd")
    }

    pub fn charge_jev(&self, call: &ModelCall) {
        self.charge(call, |usage| {
            usage.jev_requests += call.requests;
            usage.jev_seconds += call.latency_ms as f64 / 1000.0;
        });
    }

    pub fn charge_llm(&self, call: &ModelCall) {
        self.charge(call, |usage| usage.llm_requests += call.requests);
    }

    fn charge(&self, call: &ModelCall, requests: impl FnOnce(&mut Usage)) {
        self.count(|usage| {
            usage.input_tokens = usage.input_tokens.saturating_add(call.input_tokens);
            usage.usd += call.usd;
            requests(usage);
        });
    }
}

fn under<T: PartialOrd + std::fmt::Display>(spent: T, limit: T, reason: StopReason, name: &str) -> Result<(), Halt> {
    if spent < limit {
        Ok(())
    } else {
        Err(Halt::stop(reason, format!("The task reached limits.{name}, which is {limit}")))
    }
}
