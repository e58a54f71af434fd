use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

use super::*;

fn task(extra: Value) -> Value {
    let mut body = json!({"url": "https://shop.example/", "steps": ["go back"], "secrets": {"pin": "4471"}});
    body.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    body
}

fn every_step() -> Value {
    json!([
        "open the basket",
        {"do": "tidy up", "timeout": 2.5},
        {"open": "/cart"},
        {"back": {}},
        {"click": {"name": "Edit", "role": "link", "in": "Row 2", "nth": 1}},
        {"hover": "Menu"},
        {"enter": {"PIN": "${pin}"}},
        {"enter": [{"field": "Z", "text": ""}, {"field": {"role": "textbox"}, "text": "a", "suggestion": false}]},
        {"choose": {"what": "Size", "option": "L"}},
        {"choose": {"option": ["A", "B"]}},
        {"check": "Terms"},
        {"uncheck": "News"},
        {"press": "Control+a"},
        {"scroll": {"to": "bottom", "in": "Terms"}},
        {"drag": {"what": "A", "to": "B"}},
        {"upload": {"to": "CV", "file": "file_1"}},
        {"download": {"what": "Export", "into": "export"}},
        {"pick": {"from": "the tents", "having": ["a", "b"], "where": "under 5", "by": "last", "press": "Add"}},
        {"read": {"what": "Total", "into": "total", "as": "number"}},
        {"extract": {"what": "the books", "fields": {"z": "text", "a": "url"}, "into": "books", "pages": 2}},
        {"verify": {"all": ["it is done", {"not": {"url": "/cart"}}, {"any": [{"control": "OK"}]}]}},
        {"wait_for": {"text": "Saved"}},
        {"if": {"condition": "it rains", "then": ["go back"], "else": [{"stop_before": "Pay"}]}},
        {"repeat_until": {"condition": {"text": "End"}, "steps": [{"click": "Next"}], "max": 3}},
        {"for_each": {"in": "books", "as": "row", "steps": [{"click": "${row.z}"}]}},
        {"double_click": "Title"},
        {"right_click": "Title"},
        {"drag": {"what": "A", "by": {"x": -40.0, "y": 0.0}}},
        {"upload": {"to": "CV", "file": ["file_1", "file_2"]}},
    ])
}

#[test]
fn steps_and_secrets_are_written_as_they_were_read() {
    let secrets = json!({"pin": "4471", "card": {"value": "1", "hosts": ["*.pay.example"]}, "code": {"totp": "MFWGY33UNVSW45BN"}});
    let spec = TaskSpec::parse(&task(json!({"steps": every_step(), "secrets": secrets}))).unwrap();
    let stored = json!(spec);
    assert_eq!([&stored["steps"], &stored["secrets"]], [&every_step(), &secrets]);
    assert_eq!(serde_json::from_str::<TaskSpec>(&stored.to_string()).unwrap().definition.steps, spec.definition.steps);
}

#[test]
fn the_published_schema_takes_every_step_and_refuses_others() {
    let mut parts = Vec::new();
    TaskSpec::schemas(&mut parts);
    let mut schema = json!(TaskSpec::schema());
    schema["components"] = json!({"schemas": parts.into_iter().collect::<std::collections::HashMap<_, _>>()});
    let validator = jsonschema::validator_for(&schema).unwrap();
    validator.validate(&task(json!({"steps": every_step()}))).unwrap();
    assert!(!validator.is_valid(&task(json!({"steps": [{"clik": "Go"}]}))));
}

#[test]
fn fields_are_entered_in_the_order_written() {
    let step: Step = decode(&json!({"enter": {"Zip": 40217, "Age": "3"}})).unwrap();
    assert_eq!(json!(step), json!({"enter": [{"field": "Zip", "text": "40217"}, {"field": "Age", "text": "3"}]}));
    assert_eq!(step.to_string(), "enter Zip, Age");
}

#[test]
fn each_mistake_is_named_at_its_place() {
    let step = |step: Value| json!({"steps": [step]});
    let nested = (0..9).fold(json!("go back"), |inner, _| json!({"if": {"condition": "x", "then": [inner]}}));
    for (extra, pointer, message) in [
        (json!({"policy": ["allow"]}), "/policy", "expected an object"),
        (json!({"browser": {"geolocation": [-0.12, 51.5]}}), "/browser/geolocation", "expected an object"),
        (step(json!({"read": ["Total", "total"]})), "/steps/0/read", "expected an object"),
        (step(json!({"clik": "Go"})), "/steps/0", "did you mean `click`"),
        (step(json!({"click": {"nmae": "Go"}})), "/steps/0/click/nmae", "did you mean `name`"),
        (step(json!({"click": "A", "hover": "B"})), "/steps/0", "one action"),
        (step(json!({"click": {"name": "A", "nth": 0}})), "/steps/0/click", "from 1"),
        (step(json!({"click": " "})), "/steps/0/click", "blank"),
        (step(json!({"click": "${pin}"})), "/steps/0/click", "secret `pin`"),
        (step(json!("log in with ${pin}")), "/steps/0", "secret `pin`"),
        (step(json!({"enter": {"a/b": 1.5}})), "/steps/0/enter/a~1b", "a string"),
        (step(json!({"read": {"what": "A"}})), "/steps/0/read/into", "required"),
        (step(json!({"read": {"what": "A", "into": "pin"}})), "/steps/0/read", "name of a secret"),
        (step(json!({"open": "javascript:void(0)"})), "/steps/0/open", "http"),
        (step(json!({"drag": {"what": "A"}})), "/steps/0/drag", "one of `to` and `by`"),
        (step(json!({"drag": {"what": "A", "by": {"y": 1e9}}})), "/steps/0/drag/by/y", "to 10000"),
        (step(json!({"upload": {"to": "A", "file": []}})), "/steps/0/upload/file", "empty"),
        (step(json!({"press": "Submit"})), "/steps/0/press", "not a key"),
        (step(json!({"verify": {"text": "a", "url": "b"}})), "/steps/0/verify", "one key"),
        (step(json!({"verify": {"not": {"all": []}}})), "/steps/0/verify/not/all", "empty"),
        (step(json!({"back": {}, "timeout": -1})), "/steps/0/timeout", "from 0 to 600"),
        (step(nested), &format!("/steps{}", "/0/if/then".repeat(8)), "nest"),
        (json!({"steps": vec!["go back"; 501]}), "/steps", "at most 500"),
        (json!({"steps": null}), "", "`goal` or `steps`"),
        (json!({"gaol": "x"}), "/gaol", "did you mean `goal`"),
        (json!({"goal": "a\0"}), "/goal", "NUL"),
        (json!({"metadata": {"a\0": 1}}), "/metadata", "NUL"),
        (json!({"inputs": {"a": {"k".repeat(1001): [1]}}}), "/inputs/a", "1000 bytes"),
        (json!({"inputs": {"a/b": ["", "é".repeat(20_001)]}}), "/inputs/a~1b/1", "20000 characters"),
        (
            json!({"metadata": (0..48).fold(json!(1), |inner, _| json!({"a": inner}))}),
            &format!("/metadata{}", "/a".repeat(48)),
            "nests",
        ),
        (step(json!({"enter": {"Note": "${a}".repeat(201)}})), "/steps/0/enter", "200 times"),
        (
            json!({"inputs": {"rows": [{"tags": "a"}]}, "steps": [{"for_each": {"in": "rows.0.tags", "as": "tag", "steps": ["go back"]}}]}),
            "/steps/0/for_each/in",
            "not a list",
        ),
        (json!({"url": "file:///a"}), "/url", "http"),
        (json!({"limits": {"actions": -1}}), "/limits/actions", "whole number"),
        (json!({"inputs": {"pin": "1"}}), "/secrets/pin", "also an input"),
        (json!({"secrets": {"a": {"totp": "1"}}}), "/secrets/a/totp", "base32"),
        (json!({"policy": {"hosts": ["https://a.example"]}}), "/policy/hosts/0", "no scheme"),
        (json!({"browser": {"timezone": "Mars Base"}}), "/browser/timezone", "IANA"),
        (json!({"browser": {"locale": "en_GB"}}), "/browser/locale", "language tag"),
        (json!({"output_schema": {"type": "thing"}}), "/output_schema", "JSON Schema"),
        (json!({"output_schema": {"$ref": "https://schemas.invalid/a"}}), "/output_schema", "self-contained"),
    ] {
        let error = TaskSpec::parse(&task(extra)).unwrap_err().remove(0);
        assert!(error.pointer == pointer && error.message.contains(message), "{error} is not {pointer}: {message}");
    }
}

#[test]
fn a_schema_may_share_parts_but_not_stand_for_endless_work() {
    let doubling = |levels: usize| {
        let twice = |level: usize| {
            let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
            if level < levels { json!({"allOf": [next, next]}) } else { json!({"type": "string"}) }
        };
        let parts = Value::from_iter((0..=levels).map(|level| (level.to_string(), twice(level))));
        json!({"$ref": "#/$defs/0", "$defs": parts})
    };
    let shared = compile_schema(&doubling(4)).unwrap();
    assert!(shared.is_valid(&json!("text")) && !shared.is_valid(&json!(1)));
    for schema in [json!({"$ref": "#"}), json!({"allOf": [{"$ref": "#"}]}), doubling(30)] {
        assert!(compile_schema(&schema).unwrap_err().contains("written out"), "{schema}");
    }
}

#[test]
fn errors_never_repeat_a_secret() {
    for extra in [json!({"secrets": {"a": 99887766}}), json!({"browser": {"proxy": "http://u:99887766@"}})] {
        assert!(!format!("{:?}", TaskSpec::parse(&task(extra)).unwrap_err()).contains("99887766"));
    }
}

#[test]
fn a_plain_step_may_type_a_secret_and_a_read_may_fill_an_empty_input() {
    let steps = json!(["enter ${pin} in the PIN field", "read the total"]);
    TaskSpec::parse(&task(json!({"steps": steps, "inputs": {"total": ""}}))).unwrap();
}

#[test]
fn a_model_may_open_only_the_tasks_sites_and_upload_only_its_files() {
    let spec = TaskSpec::parse(&task(json!({"goal": "Compare with example.org, and send file_7."}))).unwrap();
    let allowed = |step: Value| parse_steps(&json!([step]), &spec).is_ok();
    for address in ["/cart?q=${item}", "https://pay.shop.example/", "https://www.example.org/a"] {
        assert!(allowed(json!({"open": address})), "{address}");
    }
    for address in ["https://other.example/", "//other.example", "${link}", "/${path}", "https://shop.example${rest}"] {
        assert!(!allowed(json!({"open": address})), "{address}");
    }
    assert!(!allowed(json!("go to https://other.example/")));
    assert!(allowed(json!({"upload": {"to": "CV", "file": "file_7"}})));
    assert!(!allowed(json!({"upload": {"to": "CV", "file": ["file_7", "file_8"]}})));
}

#[test]
fn only_the_caller_may_allow_a_step() {
    let step = json!({"click": "Delete", "allow": "irreversible"});
    let spec = TaskSpec::parse(&task(json!({"steps": [step]}))).unwrap();
    assert_eq!(json!(spec.definition.steps), json!([step]));
    assert!(parse_steps(&json!([step]), &spec).is_err());
}

#[test]
fn a_limit_is_a_number_or_names_its_currency() {
    let is_valid =
        |limit: Value| TaskSpec::parse(&task(json!({"goal": "Pay", "policy": {"max_amount": limit}}))).is_ok();
    assert!(is_valid(json!(50)) && is_valid(json!({"value": 50, "currency": "USD"})));
    for limit in [json!(-1), json!("50"), json!({"value": 50}), json!({"value": 50, "currency": "$"})] {
        assert!(!is_valid(limit.clone()), "{limit}");
    }
}

#[test]
fn an_answer_must_suit_its_pause() {
    let field = AskedField { name: "surname".into(), label: "Surname".into(), secret: false };
    let ask = Ask { message: String::new(), kind: PauseKind::Input { fields: vec![field] } };
    let check =
        |answer: Value| decode::<Answer>(&answer).and_then(|it| it.check(&ask)).map_err(|it| it[0].pointer.clone());
    assert_eq!(check(json!({"action": "provide", "values": {"surname": "Ng"}})), Ok(()));
    assert_eq!(check(json!({"action": "decline"})), Ok(()));
    assert_eq!(check(json!({"action": "approve"})), Err("/action".into()));
    assert_eq!(check(json!({"action": "provide", "values": {}})), Err("/values/surname".into()));
    assert_eq!(check(json!({"action": "provide", "values": {"name": "Ng"}})), Err("/values/name".into()));
}

#[test]
fn nested_steps_keep_their_placeholders() {
    let step = json!({"if": {"condition": {"not": {"control": "${a}"}}, "then": [{"click": "${b}"}]}});
    let mut action: Action = serde_json::from_value(step).unwrap();
    assert_eq!(action.texts_mut(), [(TextUse::Other, &mut "${a}".to_owned())]);
}

#[test]
fn each_step_is_described_and_keyed_as_on_the_wire() {
    let steps: Vec<Step> = decode(&every_step()).unwrap();
    for Step { action, .. } in &steps {
        assert!(json!(action).get(action.keyword()).is_some(), "{action}");
        assert_eq!(action.is_check(), ["verify", "wait_for"].contains(&action.keyword()));
    }
    let described: Vec<_> = [3, 4, 8, 13, 17, 24].map(|at| steps[at].to_string()).into();
    let expected = [
        "go back",
        "click the Edit link number 1 in Row 2",
        "choose L in Size",
        "scroll to the bottom of Terms",
        "pick from the tents having a, b where under 5 by last and press Add",
        "for each row in books",
    ];
    assert_eq!(described, expected);
}
