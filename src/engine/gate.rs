//! The one gate in front of every press that may commit something. A model's answer can raise it, never lower it.

use super::approval::{asks_no_more, covers};
use super::checkpoint::{Commitment, Grant, Pending};
use super::halt::{Halt, Result};
use super::run::Run;
use crate::dom::amounts::total;
use crate::dom::approval::approval_for;
use crate::dom::risk::{confirms, risk_of};
use crate::dom::scopes::context;
use crate::dom::{Fingerprint, Found, Node};
use crate::page::Patience;
use crate::task::{Consequence, ControlRef, GatePolicy, PauseKind, StopReason};
use crate::text::Risk;

/// What has a say in a press's consequence, besides its own words and its form.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scrutiny {
    /// Nothing: the caller named it word for word, or the engine chose it by rule.
    Words,
    /// Jev, if it is set, has yet to be asked.
    Unjudged,
    /// Jev was asked when it chose the control, with this confidence.
    Judged(Option<Risk>, f64),
    /// The step is a `stop_before`.
    Requested,
}

impl Scrutiny {
    /// For a judge's choice, given what it said of the consequence if it was asked.
    pub fn after(stake: Option<Option<Risk>>, sure: f64) -> Self {
        stake.map_or(Self::Unjudged, |stake| Self::Judged(stake, sure))
    }
}

impl Run<'_> {
    /// Returns only if the press may be made, with what it was cleared for if it is gated.
    pub async fn gate(
        &mut self,
        on: &Found,
        shown: &ControlRef,
        scrutiny: Scrutiny,
        ends_step: bool,
    ) -> Result<Option<Grant>> {
        let node = on.node();
        let confirmed = self.trail.just_granted.clone().filter(|_| confirms(node));
        let (stake, sure) = match (risk_of(node), scrutiny) {
            (stake, Scrutiny::Judged(judged, sure)) => (stake.max(judged), sure),
            (stake, Scrutiny::Unjudged) if stake < Some(Risk::Payment) => (stake.max(self.judge_stake(on).await?), 1.0),
            (stake, _) => (stake, 1.0),
        };
        let pays = confirmed.as_ref().is_some_and(|grant| grant.approval.consequence == Consequence::Payment);
        let (consequence, policy) = match stake.max(pays.then_some(Risk::Payment)) {
            Some(Risk::Payment) => (Consequence::Payment, self.spec.definition.policy.payment),
            Some(Risk::Irreversible) => (Consequence::Irreversible, self.spec.definition.policy.irreversible),
            None if scrutiny == Scrutiny::Requested || confirmed.is_some() => (Consequence::Requested, GatePolicy::Ask),
            // What gated it before may be gone: a `stop_before`, a filled card field or Jev's opinion.
            None if (scrutiny != Scrutiny::Words || self.state.position.is_written()) && self.was_committed(node) => {
                (Consequence::Requested, GatePolicy::Ask)
            }
            None => return Ok(None),
        };
        if !self.view.is_final() {
            self.look(Patience::Full).await?;
            return Err(Halt::Again);
        }
        let approval = approval_for(node, shown.clone(), consequence, &self.masker);
        let context = context(node);
        let cleared = |max_amount| Some(Grant { approval: approval.clone(), context: context.clone(), max_amount });
        if let Some(grant) = self.state.grant.as_ref().filter(|grant| covers(grant, &approval, &context)) {
            return Ok(cleared(grant.max_amount));
        }
        if confirmed.is_some_and(|grant| asks_no_more(&grant, &approval)) && scrutiny != Scrutiny::Requested {
            return Ok(cleared(None));
        }
        let is_repeat = self.was_committed(node)
            || on.snapshot.dialog.is_none()
                && self.trail.commitments_of(node.handle()).any(|then| self.is_this_round(then));
        let limit = self.spec.definition.policy.max_amount.filter(|_| consequence == Consequence::Payment);
        let why = match (policy, consequence) {
            _ if self.state.grant.is_some() => {
                "is not what was approved: the control, its form or its amounts have changed"
            }
            _ if scrutiny == Scrutiny::Requested => "is where the task was asked to stop",
            (GatePolicy::Stop, _) => {
                let setting = if consequence == Consequence::Payment { "payment" } else { "irreversible" };
                let message = format!("The task stopped before \"{}\", because policy.{setting} is `stop`", shown.name);
                return Err(Halt::Stop(StopReason::GateReached, message));
            }
            _ if is_repeat => "was already pressed once in this task",
            (GatePolicy::Ask, Consequence::Payment) => "makes a payment",
            (GatePolicy::Ask, _) => "cannot be undone",
            _ if sure < super::thresholds::GATED_TARGET => "cannot be undone, and the model was not sure of it",
            _ => match (limit, total(&approval)) {
                (Some(_), None) => "makes a payment whose amount could not be read",
                (Some(limit), Some(amount)) if amount > limit => "makes a payment above policy.max_amount",
                _ => return Ok(cleared(limit.or(Some(f64::MAX)))),
            },
        };
        self.state.grant = None;
        // The person is shown the page, so the control should be in view and clear of banners.
        if node.control.is_some() {
            self.reach(on).await?;
        }
        let message = format!("Pressing \"{}\" on {} {why}", shown.name, approval.site);
        let pending = Pending::new(&message, PauseKind::Approval(approval), &[node]);
        Err(self.pause_on(Pending { midway: !ends_step, ..pending }).await)
    }

    pub fn commitment(&self, control: Fingerprint) -> Commitment {
        let question = self.view.screen.as_ref().and_then(|screen| Some(screen.dialog.as_ref()?.message.clone()));
        Commitment { control, question, rounds: self.state.position.rounds() }
    }

    fn was_committed(&self, node: Node) -> bool {
        let mut recent = self.state.committed.iter().filter(|earlier| self.is_this_round(&earlier.rounds)).peekable();
        recent.peek().is_some() && {
            let now = self.commitment(Fingerprint::of(node));
            recent.any(|earlier| earlier.control == now.control && earlier.question == now.question)
        }
    }

    /// Whether no round of the caller's loops that is still under way has begun since `then`.
    fn is_this_round(&self, then: &[(usize, usize)]) -> bool {
        then.starts_with(&self.state.position.rounds())
    }
}
