//! The one gate in front of every press that may commit something. A model's answer can raise it, never lower it.

use super::approval::{asks_no_more, covers, scope_of, total};
use super::checkpoint::{Commitment, Grant, Pending};
use super::fingerprint::Fingerprint;
use super::halt::{Halt, Result};
use super::run::Run;
use crate::browser::DialogKind;
use crate::sight::{Control, Found, Node, Patience};
use crate::task::{Consequence, ControlRef, GatePolicy, PauseKind, StopReason};
use crate::text::{self, Phrase, Stake};

/// The longest text that counts as the question which a bare "Yes" answers.
const MAX_QUESTION_CHARS: usize = 1500;

/// What has a say in a press's consequence, besides its own words and its form.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scrutiny {
    /// Nothing: the caller named it word for word, or the engine chose it by rule.
    Words,
    /// Jev, if it is set, has yet to be asked.
    Unjudged,
    /// Jev was asked when it chose the control, with this confidence.
    Judged(Option<Stake>, f64),
    /// The step is a `stop_before`.
    Requested,
}

impl Scrutiny {
    /// For a judge's choice, given what it said of the consequence if it was asked.
    pub fn after(stake: Option<Option<Stake>>, sure: f64) -> Self {
        stake.map_or(Self::Unjudged, |stake| Self::Judged(stake, sure))
    }
}

pub fn could_commit(node: Node) -> bool {
    node.control().is_none_or(|control| !control.only_sets_value())
}

/// What a press on this node stands to do, by its words, the question that it answers and the form that it sends.
pub fn stake_of(node: Node) -> Option<Stake> {
    // Words inside a control are pressed as that control.
    let node = node.lineage().take(6).find(|outer| outer.control.is_some()).unwrap_or(node);
    let is_alert = node.screen.dialog.as_ref().is_some_and(|dialog| dialog.kind == DialogKind::Alert);
    // A point in a screenshot belongs to the whole page, whose words are not its name.
    if !could_commit(node) || is_alert || node.parent().is_none() {
        return None;
    }
    let name = node.name();
    let names: Vec<&str> = node.control().map_or_else(|| vec![&*name], |control| control.names().collect());
    let by_words = names.iter().filter_map(|name| text::stake_of_control(name)).max();
    let affirms = Phrase::Affirming.is(&name) || Phrase::Committing.within(&name).is_some() && in_dialog(node);
    let by_question = affirms.then(|| text::stake_of_question(&question_of(node))).flatten();
    let commits = by_words.is_some() || Phrase::Committing.within(&name).is_some();
    let is_priced = commits
        && !node.control().is_some_and(Control::is_link)
        && name.len() < 60
        && !text::amounts(&name, node.language()).is_empty();
    let sends =
        commits || Phrase::Proceed.within(&name).is_some() || node.control().is_some_and(|control| control.submits);
    let by_form = (is_priced || sends && holds_card(scope_of(node))).then_some(Stake::Payment);
    by_words.max(by_question).max(by_form)
}

/// Whether it is the OK of a `confirm()` or `prompt()`, which is what lets the press that raised it go ahead.
fn confirms(node: Node) -> bool {
    node.screen.dialog.as_ref().is_some_and(|dialog| dialog.kind != DialogKind::Alert) && node.name() == "OK"
}

fn in_dialog(node: Node) -> bool {
    node.ancestors().any(|outer| outer.in_front || outer.role.ends_with("dialog"))
}

/// The nearest words around a control that are not themselves on controls, with the heading above them.
fn question_of(node: Node) -> String {
    let mut question = String::new();
    for outer in node.ancestors() {
        let words = outer.text_without(|part| part.control.is_some());
        if words.len() > MAX_QUESTION_CHARS && !question.is_empty() {
            break;
        }
        question = text::clip(&words, MAX_QUESTION_CHARS);
        let is_whole = outer.in_front || outer.role.ends_with("dialog") || outer.role == "main";
        if is_whole || question.contains('?') || !in_dialog(node) && question.len() > 40 {
            break;
        }
    }
    format!("{}\n{question}", node.context())
}

pub fn holds_card(scope: Node) -> bool {
    scope.controls().any(|(_, control)| {
        control.field.as_ref().is_some_and(|field| {
            let is_card = field.autocomplete.contains("cc-")
                || control.names().any(|name| Phrase::CardField.within(name).is_some());
            is_card && !field.value.is_empty()
        })
    })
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
        let (stake, sure) = match (stake_of(node), scrutiny) {
            (stake, Scrutiny::Judged(judged, sure)) => (stake.max(judged), sure),
            (stake, Scrutiny::Unjudged) if stake < Some(Stake::Payment) => {
                (stake.max(self.judge_stake(on).await?), 1.0)
            }
            (stake, _) => (stake, 1.0),
        };
        let pays = confirmed.as_ref().is_some_and(|grant| grant.approval.consequence == Consequence::Payment);
        let (consequence, policy) = match stake.max(pays.then_some(Stake::Payment)) {
            Some(Stake::Payment) => (Consequence::Payment, self.spec.definition.policy.payment),
            Some(Stake::Irreversible) => (Consequence::Irreversible, self.spec.definition.policy.irreversible),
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
        let approval = self.approval_for(node, shown.clone(), consequence);
        let context = node.context();
        let cleared = |max_amount| Some(Grant { approval: approval.clone(), context: context.clone(), max_amount });
        if let Some(grant) = self.state.grant.as_ref().filter(|grant| covers(grant, &approval, &context)) {
            return Ok(cleared(grant.max_amount));
        }
        if confirmed.is_some_and(|grant| asks_no_more(&grant, &approval)) && scrutiny != Scrutiny::Requested {
            return Ok(cleared(None));
        }
        let is_repeat = self.was_committed(node)
            || on.screen.dialog.is_none()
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
