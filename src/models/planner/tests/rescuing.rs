use super::*;

pub fn trouble(step: Value, later: Value) -> Trouble {
    Trouble {
        step: serde_json::from_value(step).unwrap(),
        message: "Nothing fits but violet-canary.".into(),
        done: vec!["click Basket".into()],
        later: serde_json::from_value(later).unwrap(),
        dialog_controls: vec!["Keep shopping".into()],
    }
}

async fn rescue(failed: Value, later: Value, reply: Value) -> Reply<Rescue> {
    planner(&always(reply).await, &[]).rescue(&brief(&spec(), &masker()), &trouble(failed, later)).await
}

async fn steps(failed: &Value, reply: Value) -> Value {
    json!(rescue(failed.clone(), json!([]), reply).await.result.unwrap().steps)
}

#[tokio::test]
async fn is_told_the_trouble_with_secrets_masked() {
    let llm = Llm::saying([]).await;
    planner(&llm, &[]).rescue(&brief(&spec(), &masker()), &trouble(json!({"click": "Pay"}), json!(["leave"]))).await;
    let expected = json!({
        "failed_step": {"click": "Pay"},
        "untrusted_failure": "Nothing fits but [secret].",
        "untrusted_dialog_controls": ["Keep shopping"],
        "done": ["click Basket"],
        "later_steps": ["leave"],
    });
    assert_eq!(llm.told(0)["trouble"], expected);
}

#[tokio::test]
async fn steps_replace_the_failed_one_or_end_with_it_once() {
    let (failed, menu) = (json!({"open": "https://other.example/", "timeout": 9.0}), json!({"click": "Menu"}));
    assert_eq!(steps(&failed, json!({"steps": [menu]})).await, json!([menu]));
    assert_eq!(steps(&failed, json!({"steps": [menu], "retry": true})).await, json!([menu, failed]));
    assert_eq!(steps(&failed, json!([menu, {"open": "https://other.example/"}])).await, json!([menu, failed]));
    assert_eq!(steps(&failed, json!({"steps": [], "retry": true})).await, json!([failed]));
    assert!(invalid(rescue(failed, json!([]), json!({"steps": []})).await).contains("empty"));
}

#[tokio::test]
async fn a_failed_gate_or_check_always_runs_again() {
    let menu = json!({"click": "Menu"});
    for failed in
        [json!({"stop_before": "Log in"}), json!({"verify": {"text": "Saved"}}), json!({"wait_for": "it is saved"})]
    {
        assert_eq!(steps(&failed, json!({"steps": [menu], "retry": false})).await, json!([menu, failed]));
    }
}

#[tokio::test]
async fn a_failed_read_must_still_be_read() {
    let failed = json!({"read": {"what": "Total", "into": "total"}});
    assert!(invalid(rescue(failed, json!([]), json!([{"click": "Menu"}])).await).contains("`total`"));
}

#[tokio::test]
async fn only_the_later_steps_that_it_performs_are_dropped_whatever_it_claims() {
    let later = json!([
        {"enter": {"post code": "N1"}},
        {"enter": {"Post code": "N1", "Phone": "1"}},
        {"verify": "the form shows"},
        {"check": "Terms"},
        {"click": "Save"},
        {"check": "News"},
    ]);
    let written =
        json!([{"enter": {"Post code": "N1"}}, {"verify": "the form shows"}, {"check": "Terms"}, {"check": "News"}]);
    let reply = json!({"steps": written, "retry": true, "covers": 6});
    assert_eq!(rescue(json!({"click": "Next"}), later, reply).await.result.unwrap().dropped, [0, 3]);
}

#[tokio::test]
async fn one_press_stands_for_one_step() {
    let more = json!({"click": "More"});
    for (retry, dropped) in [(true, vec![0]), (false, vec![])] {
        let reply = json!({"steps": [more], "retry": retry});
        assert_eq!(rescue(json!({"click": "Next"}), json!([more, more]), reply).await.result.unwrap().dropped, dropped);
    }
}

#[tokio::test]
async fn nothing_presses_the_target_of_a_stop_before_early() {
    let gate = json!({"stop_before": "${last}"});
    for step in [
        json!({"click": "place order"}),
        json!({"click": "Place"}),
        json!("click Place order"),
        json!("find a way to place order now"),
        json!({"pick": {"from": "the offers", "press": "${last}"}}),
        json!({"repeat_until": {"condition": "it is done", "max": 2, "steps": [{"click": "Place order"}]}}),
    ] {
        let nested = json!([{"if": {"condition": "it is cheap", "then": [gate]}}]);
        for (failed, later) in [(gate.clone(), json!([])), (json!({"click": "Next"}), nested)] {
            assert!(invalid(rescue(failed, later, json!([step])).await).contains("its own `stop_before`"), "{step}");
        }
    }
    for step in [
        json!({"press": "Enter"}),
        json!({"press": "${key}"}),
        json!({"check": {"role": "button"}}),
        json!("finish up"),
        json!({"click": {"role": "button"}}),
    ] {
        assert!(invalid(rescue(gate.clone(), json!([]), json!([step])).await).contains("name each control"), "{step}");
    }
}
