//! Checkpoints of other releases.

use serde_json::{Value, json};

use super::URL;
use crate::engine::Checkpoint;

fn released(changes: Value) -> Checkpoint {
    let steps = json!([{"click": "Add"}, {"click": "Pay now"}]);
    let mut old = json!({
        "position": {"levels": [{"kind": "given", "steps": steps, "at": 1, "done": 0, "skipped": []}]},
        "place": {"url": URL, "redo": [], "shown": []},
        "records": {"values": {"total": 24}, "sources": {"total": {"url": URL, "step": "1", "text": "$24"}}},
        "history": [], "committed": [], "provided": {}, "provided_secrets": {}, "log": [], "verified": false,
        "cookies": [], "storage": [], "masked": ["4821"],
    });
    old.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value(old).unwrap()
}

#[test]
fn one_with_no_version_keeps_its_place_records_and_secrets() {
    let checkpoint = released(json!({}));
    assert_eq!((checkpoint.program.position.path().as_str(), checkpoint.place.url.as_str()), ("2", URL));
    assert_eq!((&checkpoint.unkept.values["total"], &checkpoint.masked[0][..]), (&json!(24), "4821"));
    assert!(checkpoint.log.intent().is_none());
    assert_eq!(json!(checkpoint)["version"], 2);
}

#[test]
fn its_inputs_and_its_pause_are_read_without_their_optional_keys() {
    let place =
        json!({"url": URL, "redo": [{"on": null, "gesture": {"scroll": "past"}, "sets_value": false}], "shown": []});
    let pending = json!({"ask": {"message": "A challenge.", "kind": "captcha"}, "about": []});
    let checkpoint = released(json!({"place": place, "pending": pending}));
    assert_eq!(json!(checkpoint.place.replay[0].gesture), json!({"scroll": "bottom"}));
    assert!(!checkpoint.pause.unwrap().midway);
}

#[test]
fn its_open_intent_is_still_in_doubt() {
    let position = json!({"levels": [{"kind": "given", "steps": [{"back": {}}], "at": 1, "done": 0, "skipped": []}]});
    let (control, place) = (json!({"role": "button", "name": "Pay now"}), json!({"url": URL, "redo": [], "shown": []}));
    let intent = json!({"open": true, "last": true, "control": control, "position": position, "place": place});
    assert!(released(json!({"intent": intent})).log.awaits_answer());
}

#[test]
fn one_of_a_later_release_is_refused_by_its_version() {
    let fault = serde_json::from_value::<Checkpoint>(json!({"version": 99})).unwrap_err();
    assert!(fault.to_string().contains("version 99"), "{fault}");
}
