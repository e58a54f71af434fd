//! What a task has spent, against its limits.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::halt::Halt;
use crate::task::{Limits, ModelCall, StopReason, Usage};

pub struct Meter {
    limits: Limits,
    /// With the moment at which `seconds` was true.
    spent: Mutex<(Usage, Instant)>,
}

impl Meter {
    pub fn new(usage: Usage, limits: Limits) -> Self {
        Self { limits, spent: Mutex::new((usage, Instant::now())) }
    }

    fn spent(&self) -> MutexGuard<'_, (Usage, Instant)> {
        self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn usage(&self) -> Usage {
        let (usage, since) = &*self.spent();
        let seconds = usage.seconds + since.elapsed().as_secs_f64();
        Usage { seconds: (seconds * 1000.0).round() / 1000.0, ..usage.clone() }
    }

    pub fn count(&self, add: impl FnOnce(&mut Usage)) {
        add(&mut self.spent().0);
    }

    /// Leaves out the time since `paused`.
    pub fn discount(&self, paused: Instant) {
        self.spent().1 += paused.elapsed();
    }

    pub fn time_left(&self) -> Duration {
        Duration::try_from_secs_f64(f64::from(self.limits.seconds) - self.usage().seconds).unwrap_or_default()
    }

    pub fn may_run(&self) -> Result<(), Halt> {
        under(self.usage().seconds, self.limits.seconds.into(), StopReason::TimeLimit, "seconds")
    }

    pub fn may_decide(&self) -> Result<(), Halt> {
        under(self.usage().decisions, self.limits.decisions, StopReason::DecisionLimit, "decisions")
    }

    pub fn may_act(&self) -> Result<(), Halt> {
        under(self.usage().actions, self.limits.actions, StopReason::ActionLimit, "actions")
    }

    pub fn may_spend(&self) -> Result<(), Halt> {
        under(self.usage().usd, self.limits.usd, StopReason::CostLimit, "usd")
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
