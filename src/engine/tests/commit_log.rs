//! The commit log alone, driven as the actor drives it.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use super::position;
use crate::dom::Fingerprint;
use crate::engine::program::Position;
use crate::engine::safety::commit_log::{self, Change, CommitLog, Commitment, Intent};
use crate::engine::safety::replay_log::Place;
use crate::property::seeded;
use crate::task::ControlRef;

#[derive(Debug, Clone, Copy)]
struct Press {
    is_gated: bool,
    is_answered: bool,
    /// Whether the checkpoint is stored again after it, as it is before a wait.
    is_saved: bool,
}

fn commitment() -> Commitment {
    let control = Fingerprint::of(super::gate::page("Order", "Pay").controls().next().unwrap().0);
    Commitment { control, question: None, rounds: Vec::new(), node: None }
}

fn intended(position: &Position, is_gated: bool) -> Change {
    Change::Intended(Box::new(Intent {
        control: ControlRef { role: "button".into(), name: position.path() },
        commitment: is_gated.then(commitment),
        ends_step: true,
        passed: false,
        position: position.clone(),
        place: Place::default(),
    }))
}

/// Goes on from what is stored until the steps end, or until `fuel` runs out, which is a crash.
fn work(presses: &[Press], stored: &mut String, ledger: &mut Vec<String>, mut fuel: usize) -> Option<()> {
    let (mut log, mut position): (CommitLog, Position) = serde_json::from_str(stored).unwrap();
    let mut live = || fuel.checked_sub(1).map(|left| fuel = left);
    if let Some(happened) = log.intent().map(|intent| ledger.contains(&intent.control.name)) {
        commit_log::resolve(&mut log, &mut position, &mut Place::default(), happened);
    }
    while position.next_step().is_some() {
        let press = presses[position.path().parse::<usize>().unwrap() - 1];
        log.apply(Change::MovedOn);
        log.apply(intended(&position, press.is_gated));
        live()?;
        *stored = json!([log, position]).to_string();
        live()?;
        ledger.push(position.path());
        log.apply(Change::Acted(None));
        for passes in [false, true] {
            live()?;
            if passes {
                position.advance();
                log.apply(Change::Passed);
            } else if press.is_answered {
                log.apply(Change::Answered);
            }
            if press.is_saved {
                *stored = json!([log, position]).to_string();
            }
        }
    }
    Some(())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_write_is_made_twice_or_dropped(presses in vec(any::<[bool; 3]>(), 1..6), crashes in vec(0..14usize, 0..5)) {
        let press = |[is_gated, is_answered, is_saved]: [bool; 3]| Press { is_gated, is_answered, is_saved };
        let presses: Vec<_> = presses.into_iter().map(press).collect();
        let start = position(json!(vec![json!({"click": "Send"}); presses.len()]));
        let (mut stored, mut ledger) = (json!([CommitLog::default(), start]).to_string(), Vec::new());
        crashes.into_iter().chain([usize::MAX]).find_map(|fuel| work(&presses, &mut stored, &mut ledger, fuel));
        prop_assert_eq!(ledger, Vec::from_iter((1..=presses.len()).map(|step| step.to_string())));
    }
}

#[test]
fn a_gated_press_with_no_answer_stays_in_doubt_until_a_check_holds() {
    let (mut log, at) = (CommitLog::default(), position(json!([{"click": "Pay"}])));
    for change in [intended(&at, true), Change::Acted(None), Change::Passed, intended(&at, false), Change::Acted(None)]
    {
        log.apply(change);
    }
    assert!(log.in_doubt().is_some() && log.has_made(&commitment()));
    log.apply(Change::Confirmed);
    assert!(log.in_doubt().is_none() && log.has_made(&commitment()));
}

#[test]
fn a_gated_press_that_was_answered_is_in_doubt_only_if_its_page_is_lost_unread() {
    let (mut log, at) = (CommitLog::default(), position(json!([{"click": "Pay"}])));
    for change in [intended(&at, true), Change::Acted(None), Change::Answered, Change::Passed] {
        log.apply(change);
    }
    assert!(log.in_doubt().is_none() && log.in_doubt_if_lost().is_some());
    log.apply(Change::Confirmed);
    assert!(log.in_doubt_if_lost().is_none());
}

#[test]
fn a_press_that_was_withdrawn_or_did_not_happen_is_not_counted() {
    let at = position(json!([{"click": "Pay"}]));
    for after in [vec![Change::Withdrawn], vec![Change::Acted(None), Change::Resolved { happened: false }]] {
        let mut log = CommitLog::default();
        [intended(&at, true)].into_iter().chain(after).for_each(|change| log.apply(change));
        assert!(log.intent().is_none() && !log.has_committed());
    }
}

#[test]
fn an_address_that_a_gated_press_led_to_is_not_opened_again() {
    let mut log = CommitLog::default();
    for (from, address) in [("/basket", "/pay"), ("/pay", "/thanks"), ("/a", "/b"), ("/b", "/a")] {
        log.apply(Change::LedTo { address: address.into(), from: from.into() });
    }
    assert_eq!(["/thanks", "/help", "/a"].map(|to| log.safe_address(to)), [Some("/basket"), Some("/help"), None]);

    log.apply(Change::VouchedFor("/thanks".into()));
    assert_eq!(["/thanks", "/pay"].map(|to| log.safe_address(to)), [Some("/thanks"), Some("/basket")]);
}
