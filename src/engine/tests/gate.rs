//! What the gate rules, given the policy and what has been approved and pressed.

use serde_json::{Value, json};

use super::{position, snapshot};
use crate::dom::{Snapshot, describe};
use crate::engine::safety::commit_log::{Change, CommitLog};
use crate::engine::safety::gate::{Proposal, RiskSource, Ruling, rule};
use crate::engine::safety::grant::Grant;
use crate::text::Risk;

/// A page of one line and one button.
pub fn page(line: &str, button: &str) -> Snapshot {
    let control = json!({"role": "button", "name": button, "from": "text"});
    let tokens = json!([
        {"id": 1, "tag": "body", "box": 2},
        {"id": 2, "tag": "p", "box": 2}, line, 0,
        {"id": 3, "tag": "button", "role": "button", "box": 2, "control": control}, button, 0,
        0
    ]);
    snapshot("1", tokens)
}

fn ruling(page: &Snapshot, source: RiskSource, step: Value, policy: Value, log: &CommitLog) -> Ruling {
    let (node, position) = (page.controls().next().unwrap().0, position(json!([step])));
    let press = Proposal { node, control: describe::reference(node), source, position: &position };
    rule(&press, &serde_json::from_value(policy).unwrap(), log, &Default::default())
}

fn told(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Pass(permit) if permit.grant().is_some() => "allowed",
        Ruling::Pass(_) => "harmless",
        Ruling::Ask(_, why) => why,
        Ruling::Stop(_) => "stopped",
    }
}

fn under(policy: Value, line: &str, button: &str) -> &'static str {
    told(ruling(&page(line, button), RiskSource::Words, json!({"click": button}), policy, &CommitLog::default()))
}

#[test]
fn the_policy_decides_a_gated_press_and_no_other() {
    assert_eq!(under(json!({}), "Total: $20.00", "Pay now"), "makes a payment");
    assert_eq!(under(json!({"payment": "stop"}), "Total: $20.00", "Pay now"), "stopped");
    assert_eq!(under(json!({"payment": "allow"}), "Total: $20.00", "Pay now"), "allowed");
    assert_eq!(under(json!({"payment": "allow"}), "Old notes", "Delete"), "cannot be undone");
    assert_eq!(under(json!({"payment": "stop", "irreversible": "stop"}), "Old notes", "Save"), "harmless");
}

#[test]
fn only_a_sure_single_amount_in_its_currency_passes_a_limit() {
    let policy = json!({"payment": "allow", "max_amount": {"value": 50, "currency": "USD"}});
    for (line, why) in [
        ("Total: $49.00", "allowed"),
        ("Total: $51.00", "above"),
        ("Total: £20.00", "not in the currency"),
        ("Total: $20.00 per month", "recurs"),
        ("Your order", "could not be read"),
    ] {
        let said = under(policy.clone(), line, "Pay now");
        assert!(said.contains(why), "{line}: {said}");
    }
}

#[test]
fn a_step_allows_only_its_own_kind() {
    let said = |allow: &str| {
        let step = json!({"click": "Delete", "allow": allow});
        told(ruling(&page("Old notes", "Delete"), RiskSource::Words, step, json!({}), &CommitLog::default()))
    };
    assert_eq!([said("irreversible"), said("payment")], ["allowed", "cannot be undone"]);
}

#[test]
fn a_judge_can_raise_the_gate_and_never_lower_it() {
    let said = |button, risk| {
        let (page, source) = (page("Old notes", button), RiskSource::Judged(risk, 1.0));
        told(ruling(&page, source, json!({"click": button}), json!({}), &CommitLog::default()))
    };
    assert_eq!([said("Save", Some(Risk::Irreversible)), said("Delete", None)], ["cannot be undone"; 2]);
}

#[test]
fn an_approval_holds_only_for_the_amount_that_was_shown() {
    let rule_on = |line, log: &CommitLog| {
        ruling(&page(line, "Pay now"), RiskSource::Words, json!({"click": "Pay now"}), json!({}), log)
    };
    let Ruling::Ask(approval, _) = rule_on("Total: $20.00", &CommitLog::default()) else { panic!("it did not ask") };
    let said = |max_amount, line| {
        let mut log = CommitLog::default();
        log.apply(Change::Approved(Grant { approval: approval.clone(), context: String::new(), max_amount }));
        told(rule_on(line, &log))
    };
    assert_eq!([said(None, "Total: $20.00"), said(Some(25.0), "Total: $24.00")], ["allowed"; 2]);
    for changed in [said(None, "Total: $20.01"), said(Some(25.0), "Total: $26.00"), said(Some(25.0), "Total: £20.00")]
    {
        assert!(changed.starts_with("is not what was approved"), "{changed}");
    }
}
