//! What a task has spent, against its limits.

use std::time::Duration;

use tokio::time::Instant;

use super::halt::{Halt, Result};
use crate::task::{Limits, ModelCall, StopReason, Usage};

pub struct Meter {
    pub usage: Usage,
    limits: Limits,
    /// When `usage.seconds` was last brought up to date.
    since: Instant,
}

impl Meter {
    pub fn new(usage: Usage, limits: Limits) -> Self {
        Self { usage, limits, since: Instant::now() }
    }

    pub fn seconds(&self) -> f64 {
        self.usage.seconds + self.since.elapsed().as_secs_f64()
    }

    pub fn reading(&self) -> Usage {
        Usage { seconds: (self.seconds() * 1000.0).round() / 1000.0, ..self.usage.clone() }
    }

    /// Leaves out the time since `paused`.
    pub fn discount(&mut self, paused: Instant) {
        self.since += paused.elapsed();
    }

    pub fn time_left(&self) -> Duration {
        Duration::try_from_secs_f64(f64::from(self.limits.seconds) - self.seconds()).unwrap_or_default()
    }

    pub fn out_of_time(&self) -> Halt {
        reached(StopReason::TimeLimit, "seconds", self.limits.seconds)
    }

    pub fn may_decide(&self) -> Result<()> {
        let Limits { decisions, .. } = self.limits;
        if self.usage.decisions < decisions {
            Ok(())
        } else {
            Err(reached(StopReason::DecisionLimit, "decisions", decisions))
        }
    }

    pub fn may_act(&self) -> Result<()> {
        let Limits { actions, .. } = self.limits;
        if self.usage.actions < actions { Ok(()) } else { Err(reached(StopReason::ActionLimit, "actions", actions)) }
    }

    pub fn may_spend(&self) -> Result<()> {
        let Limits { usd, .. } = self.limits;
        if self.usage.usd < usd { Ok(()) } else { Err(reached(StopReason::CostLimit, "usd", usd)) }
    }

    pub fn charge_jev(&mut self, call: &ModelCall) {
        self.usage.jev_requests += call.requests;
        self.usage.jev_seconds += call.latency_ms as f64 / 1000.0;
        self.charge(call);
    }

    pub fn charge_llm(&mut self, call: &ModelCall) {
        self.usage.llm_requests += call.requests;
        self.charge(call);
    }

    fn charge(&mut self, call: &ModelCall) {
        self.usage.input_tokens = self.usage.input_tokens.saturating_add(call.input_tokens);
        self.usage.usd += call.usd;
    }
}

fn reached(reason: StopReason, limit: &str, value: impl std::fmt::Display) -> Halt {
    Halt::Stop(reason, format!("The task reached limits.{limit}, which is {value}"))
}
