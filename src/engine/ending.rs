//! Turns the way that a run ended into what the client is told, and keeps what a resume or a profile needs.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use super::halt::Result;
use super::run::Run;
use super::{Ending, Interrupt};
use crate::task::{OriginStorage, Stop, StopReason, StorageState};
use crate::text;

/// The page may be the very thing that has failed.
const LAST_LOOK: Duration = Duration::from_secs(2);

impl Run<'_> {
    pub async fn end(mut self, outcome: Result<Option<Value>>) -> std::result::Result<Ending, Interrupt> {
        self.trail.acting = false;
        self.close_intent();
        let (mut stop, output) = match outcome.map_err(|halt| halt.into_stop()) {
            Ok(output) => (self.completion(), output),
            Err(Ok(stop)) => (stop, None),
            Err(Err(interrupt)) => {
                // A pause was saved when it opened.
                if interrupt == Interrupt::Yield && self.state.pending.is_none() {
                    self.save_last().await?;
                }
                return Err(interrupt);
            }
        };
        use StopReason::*;
        if matches!(stop.reason, BrowserFailed | TimeLimit) {
            self.sight.browser.interrupt_script();
        }
        if matches!(
            stop.reason,
            DecisionLimit | ActionLimit | TimeLimit | CostLimit | ProviderRejected | ProviderUnavailable
        ) {
            if let Some(failure) = self.last_failure() {
                stop.message = format!("{} Before that, {}", stop.message, text::sentence(&failure));
            }
            self.save_last().await?;
            stop.resumable = true;
        }
        stop.in_doubt = self.in_doubt();
        let profile = if self.spec.invocation.profile.is_some() { self.login_state().await } else { None };
        self.report();
        Ok(Ending { stop, output, profile })
    }

    fn completion(&self) -> Stop {
        let message = match (self.spec.definition.options.plan_only, self.state.verified) {
            (true, _) => "The steps were written, and none was run.",
            (_, true) => "Every step was done, and the result was checked on the page.",
            (_, false) => "Every step was done. No condition was checked after the last action.",
        };
        Stop { verified: Some(self.state.verified), ..Stop::new(StopReason::Completed, message) }
    }

    fn last_failure(&self) -> Option<String> {
        let of_turn = self.state.history.last().and_then(|turn| {
            Some(format!("{} {} failed: {}", turn.operation, turn.target, turn.outcome["error"].as_str()?))
        });
        of_turn.or_else(|| self.state.log.last().filter(|line| !line.ends_with(": done")).cloned())
    }

    async fn save_last(&mut self) -> std::result::Result<(), Interrupt> {
        let _ = timeout(LAST_LOOK, self.capture()).await;
        self.report();
        self.host.save(&self.state).await
    }

    async fn login_state(&mut self) -> Option<StorageState> {
        timeout(LAST_LOOK, self.capture()).await.ok()?.ok()?;
        let origins = self
            .state
            .storage
            .iter()
            .map(|storage| OriginStorage { origin: storage.origin.clone(), local_storage: storage.local.clone() });
        Some(StorageState { cookies: self.state.cookies.clone(), origins: origins.collect() })
    }
}
