//! The one gate in front of every press. A model's answer can raise it, and never lower it.

use serde::{Deserialize, Serialize};

use super::commit_log::{CommitLog, Commitment};
use super::grant::Grant;
use crate::dom::amounts::{Doubt, price_of};
use crate::dom::approval::approval_for;
use crate::dom::risk::{confirms, risk_of};
use crate::dom::scopes::context;
use crate::dom::{Fingerprint, Node};
use crate::engine::program::{Opinion, Position};
use crate::engine::thresholds::GATED_TARGET;
use crate::task::{Allow, Approval, Consequence, ControlRef, GatePolicy, MaxAmount, Policy};
use crate::text::{Phrase, Risk};
use crate::vault::Masker;

/// What has a say in a press's risk, besides the page. Memory holds these, so their names stay.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RiskSource {
    /// Nothing: the caller named it word for word, or the engine chose it by rule.
    Words,
    /// The judge has yet to be asked.
    Unjudged,
    /// The judge was asked when it chose the control, with this confidence.
    Judged(Option<Risk>, f64),
    /// The step is a `stop_before`.
    Requested,
    /// The node is not pressed. It gets a choice, a key or an address, which by the page's account risks this.
    Gesture(Risk),
}

impl From<Option<Opinion>> for RiskSource {
    fn from(opinion: Option<Opinion>) -> Self {
        opinion.map_or(Self::Unjudged, |Opinion { risk, confidence }| Self::Judged(risk, confidence))
    }
}

/// A press that is about to be made.
pub struct Proposal<'a> {
    pub node: Node<'a>,
    /// What a person is told that it is.
    pub control: ControlRef,
    pub source: RiskSource,
    pub position: &'a Position,
}

pub enum Ruling {
    Pass(Permit),
    /// With the rest of a sentence that begins "Pressing this".
    Ask(Approval, &'static str),
    /// The name of the policy that says so.
    Stop(&'static str),
}

/// Leave to make one press. Only the gate makes these.
#[derive(Default)]
pub struct Permit {
    grant: Option<Grant>,
}

impl Permit {
    /// What a gated press was cleared for.
    pub fn grant(&self) -> Option<&Grant> {
        self.grant.as_ref()
    }
}

impl Proposal<'_> {
    /// What it counts as once it has been made.
    pub fn commitment(&self) -> Commitment {
        let question = self.node.snapshot.dialog.as_ref().map(|dialog| dialog.message.clone());
        // Every dialog's buttons are the same nodes.
        // And a button that turns into "Are you sure?" has yet to do its deed.
        let asks = self.control.name.ends_with('?') || Phrase::Affirming.is(&self.control.name);
        let mut node = (question.is_none() && !asks).then(|| self.node.handle());
        let mut control = Fingerprint::of(self.node);
        // Another option of the same list is another deed.
        if matches!(self.source, RiskSource::Gesture(_)) {
            (control.name, node) = (format!("{} {}", self.control.name, control.name), None);
        }
        Commitment { control, question, rounds: self.position.rounds(), node }
    }

    /// What was granted for the press that raised the dialog which this one confirms.
    fn inherited<'l>(&self, log: &'l CommitLog) -> Option<&'l Grant> {
        log.last_grant().filter(|_| confirms(self.node))
    }

    /// Why it is gated, if it is.
    pub fn consequence(&self, log: &CommitLog) -> Option<Consequence> {
        let inherited = self.inherited(log);
        let risk = match self.source {
            RiskSource::Gesture(risk) => Some(risk),
            RiskSource::Judged(judged, _) => risk_of(self.node).max(judged),
            RiskSource::Words | RiskSource::Unjudged | RiskSource::Requested => risk_of(self.node),
        };
        let pays = inherited.is_some_and(|grant| grant.approval.consequence == Consequence::Payment);
        // What gated it before may be gone: a `stop_before`, a filled card field or the judge's opinion.
        let was_gated = || {
            let is_callers_own = self.source == RiskSource::Words && !self.position.is_written();
            !is_callers_own && log.has_committed() && log.has_made(&Commitment { node: None, ..self.commitment() })
        };
        match risk.max(pays.then_some(Risk::Payment)) {
            Some(Risk::Payment) => Some(Consequence::Payment),
            Some(Risk::Irreversible) => Some(Consequence::Irreversible),
            None => (self.source == RiskSource::Requested || inherited.is_some() || was_gated())
                .then_some(Consequence::Requested),
        }
    }
}

pub fn rule(press: &Proposal, policy: &Policy, log: &CommitLog, masker: &Masker) -> Ruling {
    let Some(consequence) = press.consequence(log) else { return Ruling::Pass(Permit::default()) };
    let (approval, context) =
        (approval_for(press.node, press.control.clone(), consequence, masker), context(press.node));
    let pass = |max_amount| {
        Ruling::Pass(Permit { grant: Some(Grant { approval: approval.clone(), context: context.clone(), max_amount }) })
    };
    if let Some(grant) = log.unused_grant().filter(|grant| grant.covers(&approval, &context)) {
        return pass(grant.max_amount);
    }
    let or_step = |rule, allow| if press.position.allows(allow) { GatePolicy::Allow } else { rule };
    let (setting, rule, limit) = match consequence {
        Consequence::Payment => ("payment", or_step(policy.payment, Allow::Payment), policy.max_amount.as_ref()),
        Consequence::Irreversible => ("irreversible", or_step(policy.irreversible, Allow::Irreversible), None),
        Consequence::Requested => ("", GatePolicy::Ask, None),
    };
    let excess = || limit.and_then(|limit| excess(press, limit));
    // A dialog that names no amount adds nothing to what the limit has already passed.
    let is_covered = |grant: &Grant| {
        let adds_terms = grant.max_amount.is_some() && !approval.amounts.is_empty() && excess().is_some();
        grant.covers_dialog(&approval) && !adds_terms
    };
    if press.inherited(log).is_some_and(is_covered) && press.source != RiskSource::Requested {
        return pass(None);
    }
    let is_unsure = matches!(press.source, RiskSource::Judged(_, confidence) if confidence < GATED_TARGET);
    let why = match rule {
        _ if log.unused_grant().is_some() => {
            "is not what was approved: the control, its form or its amounts have changed"
        }
        _ if press.source == RiskSource::Requested => "is where the task was asked to stop",
        GatePolicy::Stop => return Ruling::Stop(setting),
        _ if log.has_made(&press.commitment()) => "was already pressed once in this task",
        GatePolicy::Ask if consequence == Consequence::Payment => "makes a payment",
        GatePolicy::Ask => "cannot be undone",
        GatePolicy::Allow if is_unsure => "cannot be undone, and the model was not sure of it",
        GatePolicy::Allow => match excess() {
            Some(why) => why,
            None => return pass(Some(limit.map_or(f64::MAX, MaxAmount::value))),
        },
    };
    Ruling::Ask(approval, why)
}

/// Why a payment is not surely within the limit, if it is not.
fn excess(press: &Proposal, limit: &MaxAmount) -> Option<&'static str> {
    match price_of(press.node, &press.control.name) {
        Err(Doubt::Unreadable) => Some("makes a payment whose amount could not be read"),
        Err(Doubt::NotFinal) => Some("makes a payment whose amount is not final"),
        Err(Doubt::Recurs) => Some("makes a payment that recurs, which policy.max_amount does not cover"),
        Err(Doubt::SeveralCurrencies) => Some("makes a payment that is shown in several currencies"),
        Ok(price) if limit.currency().is_some_and(|code| !code.eq_ignore_ascii_case(&price.currency)) => {
            Some("makes a payment that is not in the currency of policy.max_amount")
        }
        Ok(price) => (price.value > limit.value()).then_some("makes a payment above policy.max_amount"),
    }
}
