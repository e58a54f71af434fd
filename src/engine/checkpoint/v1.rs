//! Reads the checkpoint of release 0.1.0, which had no version.

use serde_json::{Map, Value, json};

/// The same checkpoint as version 2.
pub fn migrate(old: Value) -> Value {
    let intent = &old["intent"];
    let mut committed = list(&old["committed"]).to_vec();
    let visit = |position: &Value| -> Vec<_> {
        list(&position["levels"]).iter().map(|level| json!([level["at"], level["done"]])).collect()
    };
    let passed = visit(&old["position"]) != visit(&intent["position"]);
    let state = match intent["open"].as_bool() {
        // Its result was seen, and the task has left the page that it led to.
        Some(false) if intent["requested"].is_string() && intent["requested"] != old["place"]["url"] => json!("clear"),
        Some(open) => {
            let name = if !open {
                "answered"
            } else if passed {
                "sent"
            } else {
                "intended"
            };
            if name == "intended" {
                committed.pop_if(|last| *last == intent["commitment"]);
            }
            json!({name: {
                "control": intent["control"], "commitment": intent["commitment"], "ends_step": intent["last"], "passed": passed,
                "position": position(&intent["position"], &json!([])), "place": place(&intent["place"], &intent["position"]),
            }})
        }
        None => json!("clear"),
    };
    let led_to = intent["requested"].as_str().filter(|address| intent["place"]["url"] != *address);
    let spent: Map<_, _> = led_to.map(|address| (address.into(), intent["place"]["url"].clone())).into_iter().collect();
    let pause = old["pending"].as_object().map(|pause| {
        json!({"ask": pause.get("ask"), "about": pause.get("about"), "midway": old["pending"]["midway"] == true})
    });
    json!({
        "program": {
            "position": position(&old["position"], &old["history"]), "record_changes": 0, "provided": old["provided"],
            "provided_secrets": old["provided_secrets"], "log": old["log"], "verified": old["verified"],
        },
        "log": {"state": state, "committed": committed, "grant": old["grant"], "unanswered": null, "spent": spent},
        "place": place(&old["place"], &old["position"]),
        "cookies": old["cookies"], "storage": old["storage"], "masked": old["masked"], "pause": pause,
        "unkept": old["records"],
    })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn position(old: &Value, history: &Value) -> Value {
    let mut frames = list(&old["levels"]).to_vec();
    let last = frames.len().saturating_sub(1);
    for (depth, frame) in frames.iter_mut().filter_map(Value::as_object_mut).enumerate() {
        frame.entry("skipped").or_insert(json!([]));
        frame.insert("turns".into(), if depth == last { history.clone() } else { json!([]) });
    }
    json!({"frames": frames})
}

/// 0.1.0 kept every value ever typed, and presses that wrote to other sites or over a WebSocket.
fn place(old: &Value, position: &Value) -> Value {
    let is_cleared = |entry: &Value| list(&old["shown"]).contains(&json!([entry["on"]["name"], ""]));
    let is_press = |entry: &Value| {
        entry["sets_value"] == false && entry["gesture"] != "hover" && entry["gesture"].get("scroll").is_none()
    };
    let presses: Vec<_> = list(&old["redo"]).iter().filter(|entry| is_press(entry)).collect();
    // Those that open a form come before any value. Others, and all in a loop, are the likely writes.
    let in_loop = list(&position["levels"]).iter().any(|level| level["kind"].get("round").is_some());
    let doubts = !presses.is_empty() && (in_loop || list(&old["redo"]).iter().any(is_cleared));
    let kept = list(&old["redo"]).iter().filter(|entry| !(is_cleared(entry) || doubts && is_press(entry)));
    let replay: Vec<_> = kept.map(|entry| json!({"on": entry["on"], "gesture": gesture(&entry["gesture"]), "sets_value": entry["sets_value"], "is_secret": entry["is_secret"] == true})).collect();
    let lost = doubts.then(|| {
        format!("{} presses from before an upgrade were not made again, as they may have sent something", presses.len())
    });
    json!({"url": old["url"], "replay": replay, "likeness": {"fields": old["shown"], "lost": Vec::from_iter(lost)}})
}

/// Scrolls by a window or past a list served to load its rows, as one to the bottom does.
fn gesture(old: &Value) -> Value {
    if old["scroll"] == "down" || old["scroll"] == "past" { json!({"scroll": "bottom"}) } else { old.clone() }
}
