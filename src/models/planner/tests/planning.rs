use super::*;
use crate::task::Step;

async fn plan(llm: &Llm) -> Reply<Vec<Step>> {
    let Reply { result, call } = planner(llm, &[]).plan(&brief(&spec(), &masker()), &Progress::default()).await;
    Reply { result: result.map(|stage| if let Stage::Steps(steps, _) = stage { steps } else { Vec::new() }), call }
}

#[tokio::test]
async fn sees_the_page_the_inputs_and_only_the_names_of_secrets() {
    let steps = json!([{"enter": {"Password": "${password}"}}, "add ${item} to the basket"]);
    let llm = always(json!({"steps": steps})).await;
    let Reply { result, call } = plan(&llm).await;
    assert_eq!(json!(result.unwrap()), steps);
    let told = llm.told(0);
    assert_eq!((&told["secrets"], &told["inputs"]["item"]), (&json!(["password"]), &json!("oat milk")));
    assert_eq!(told["untrusted_page"], json!({"title": "Corner shop", "text": "Hello [secret]"}));
    assert!(!llm.was_sent("violet-canary"));
    assert_eq!((call.requests, call.input_tokens, call.usd), (1, 1000, 0.0045));
}

#[tokio::test]
async fn reads_json_out_of_fences_and_reasoning() {
    for said in [
        "Here [as asked]:\n```json\n{\"steps\": [\"look\"]}\n```\nDone.",
        "<think>maybe {\"steps\": []}</think>{\"steps\": [\"look\"]} Good luck!",
        "[\"look\"]",
        "I will type ${item} [once]: {\"steps\": [\"look\"]}",
    ] {
        assert_eq!(json!(plan(&always(said.into()).await).await.result.unwrap()), json!(["look"]), "{said}");
    }
}

#[tokio::test]
async fn invalid_steps_get_two_repairs_and_no_more() {
    let llm =
        Llm::saying([json!("no idea"), json!({"steps": [{"clik": "Add"}]}), json!({"steps": [{"click": "Add"}]})])
            .await;
    let Reply { result, call } = plan(&llm).await;
    assert!(result.is_ok() && call.requests == 3 && call.input_tokens == 3000);
    assert!(llm.requests()[2]["messages"][5]["content"].as_str().unwrap().contains("did you mean `click`"));

    let llm = always(json!({"steps": []})).await;
    assert!(invalid(plan(&llm).await).contains("must not be empty") && llm.requests().len() == 3);
}

#[tokio::test]
async fn steps_cannot_leave_the_sites_or_use_a_secret_outside_enter() {
    for (step, words) in [
        (json!({"open": "https://other.example"}), "own sites"),
        (json!("go to https://other.example"), "own sites"),
        (json!({"if": {"condition": "always", "then": [{"open": "//other.example"}]}}), "own sites"),
        (json!({"open": "/search?q=${password}"}), "secret"),
        (json!({"click": "${password}"}), "secret"),
        (json!({"enter": {"Password": "[secret]"}}), "hides a secret"),
    ] {
        let message = invalid(plan(&always(json!({"steps": [step]})).await).await);
        assert!(message.contains(words), "{message}");
    }
}

#[tokio::test]
async fn a_reply_that_is_cut_off_is_rejected_and_the_limit_is_not_raised() {
    let llm = always(json!(["look"])).await;
    llm.first_reply([Llm::completion(r#"{"steps": ["look"]}"#, "length")]);
    let reply = plan(&llm).await;
    assert!(reply.call.usd > 0.0 && invalid(reply).contains("ERRAND_LLM_MAX_OUTPUT_TOKENS"));
    assert_eq!((llm.requests().len(), &llm.requests()[0]["max_tokens"]), (1, &json!(8000)));
}

#[tokio::test]
async fn a_provider_that_renamed_the_output_limit_is_given_the_new_name() {
    let llm = always(json!(["look"])).await;
    llm.first_reply([Canned::new(400, json!({"error": {"message": "Use 'max_completion_tokens' instead."}}))]);
    assert!(plan(&llm).await.result.is_ok());
    assert_eq!(llm.requests()[1]["max_completion_tokens"], 8000);
}

#[tokio::test]
async fn a_refusal_an_outage_and_giving_up_are_told_apart() {
    let llm = always(json!({"give_up": "it needs a phone"})).await;
    llm.first_reply([Canned::new(401, "")].into_iter().chain(vec![Canned::transient(503); 5]));
    assert!(matches!(plan(&llm).await.result, Err(PlannerError::Rejected(why)) if why.contains("ERRAND_LLM_API_KEY")));
    assert!(matches!(plan(&llm).await.result, Err(PlannerError::Unavailable(_))));
    assert_eq!(invalid(plan(&llm).await), "The LLM gave up: it needs a phone.");
    assert_eq!(llm.requests().len(), 7);
}

#[tokio::test]
async fn a_stated_cost_beats_the_set_prices() {
    let llm = Llm::saying([]).await;
    let body = json!({"choices": [{"message": {"content": "[\"look\"]"}}], "usage": {"cost": 0.25}});
    llm.first_reply([Canned::new(200, body)]);
    assert_eq!(plan(&llm).await.call.usd, 0.25);
}

#[tokio::test]
async fn reasoning_that_only_the_total_counts_is_charged_as_output() {
    let llm = Llm::saying([]).await;
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 2000});
    llm.first_reply([Canned::new(200, json!({"choices": [{"message": {"content": "[\"look\"]"}}], "usage": usage}))]);
    assert_eq!(plan(&llm).await.call.usd, 0.018);
}

#[tokio::test]
async fn a_written_stop_before_gates_unless_it_only_signs_in() {
    for (name, kind) in [
        ("Log in", "click"),
        ("the Sign-in button", "click"),
        ("Login to your account", "click"),
        ("Sign up", "stop_before"),
        ("Log in or sign up", "stop_before"),
        ("Create account", "stop_before"),
        ("Log in and pay", "stop_before"),
        ("Continue", "stop_before"),
    ] {
        let nested = |kind: &str| json!([{"if": {"condition": "a form shows", "then": [{kind: name}]}}]);
        assert_eq!(json!(plan(&always(nested("stop_before")).await).await.result.unwrap()), nested(kind));
    }
}

#[tokio::test]
async fn each_job_can_have_its_own_model() {
    let llm = Llm::saying([]).await;
    let (spec, masker) = (spec(), masker());
    let own = [("ERRAND_LLM_PLAN_MODEL", "p"), ("ERRAND_LLM_RESCUE_MODEL", "r"), ("ERRAND_LLM_SHAPE_MODEL", "s")];
    for planner in [planner(&llm, &own), planner(&llm, &[])] {
        planner.plan(&brief(&spec, &masker), &Progress::default()).await;
        planner.rescue(&brief(&spec, &masker), &rescuing::trouble(json!("look"), json!([]))).await;
        planner.shape(None, &json!({}), &Default::default(), &masker).await;
    }
    let models: Vec<_> = llm.requests().iter().map(|request| request["model"].clone()).collect();
    assert_eq!(models, ["p", "r", "s", "writer", "writer", "writer"]);
}

#[test]
fn an_llm_needs_an_address_and_a_model() {
    assert!(Planner::new(&config(&[("ERRAND_LLM_BASE_URL", String::new())])).unwrap().is_none());
    let error = Planner::new(&config(&[("ERRAND_LLM_BASE_URL", "https://llm.example/v1".into())])).err().unwrap();
    assert!(error.to_string().contains("ERRAND_LLM_MODEL"));
}

/// Whether a model follows these cannot be tested without one. This keeps them in what it is sent.
#[tokio::test]
async fn planner_and_rescuer_are_told_the_rules_for_writing_steps() {
    let llm = Llm::saying([]).await;
    plan(&llm).await;
    planner(&llm, &[]).rescue(&brief(&spec(), &masker()), &rescuing::trouble(json!("look"), json!([]))).await;
    let prompt = |index: usize| llm.requests()[index]["messages"][0]["content"].as_str().unwrap().to_owned();
    for rule in [
        "a set of options is a `choose`",
        "goes inside the `pick`",
        "requested item and ordering",
        "kind of item goes in `from`",
        "visible state, never a change",
        "never its heading",
        "no confirming step",
        "other preference only if",
        "before raising its count",
        "a plus where an item's Add was",
        "plan or chart, such as a seat, is a step in words",
        "days in a row or a calendar",
        "never for logging in",
        "size and variant included",
        "starts a process",
    ] {
        assert!(prompt(0).contains(rule) && prompt(1).contains(rule), "{rule}");
    }
    for rule in ["as already added", "only if it shows as selected", "options inside a card or row"] {
        assert!(prompt(1).contains(rule), "{rule}");
    }
}

async fn answer(records: Value, output: Value) -> Result<Option<Value>, PlannerError> {
    let (llm, spec, masker) = (always(json!({"done": true, "output": output})).await, spec(), masker());
    let records = Records { values: serde_json::from_value(records).unwrap(), ..Records::default() }.into();
    let stage = planner(&llm, &[]).plan(&Brief { records, ..brief(&spec, &masker) }, &Progress::default()).await.result;
    stage.map(|stage| if let Stage::Done(output) = stage { output } else { panic!("{stage:?}") })
}

#[tokio::test]
async fn an_answer_holds_only_what_was_read_and_a_long_list_only_by_its_name() {
    let rows = json!(Vec::from_iter((0..500).map(|number| json!({"id": number}))));
    let records = json!({"owner": "Owner: Ada", "rows": rows});
    let whole = answer(records.clone(), json!({"who": "Ada", "all": "${rows}", "last": "${rows.499.id}"})).await;
    assert_eq!(whole, Ok(Some(json!({"who": "Ada", "all": rows, "last": 499}))));
    for invented in [json!("Bo"), json!(1234), json!("${nothing}"), json!([{"id": 0}, {"id": 1}])] {
        assert!(answer(records.clone(), invented.clone()).await.is_err(), "{invented}");
    }
}

#[tokio::test]
async fn a_gateways_passing_faults_are_tried_again() {
    let llm = always(json!(["look"])).await;
    let behind = json!({"choices": [{"error": {"code": 502, "message": "upstream"}, "message": {"content": ""}}]});
    llm.first_reply([Canned::new(200, behind), Canned::transient(402)]);
    assert_eq!(plan(&llm).await.call.requests, 1);
    assert_eq!(llm.requests().len(), 3);
}

#[tokio::test]
async fn a_refusal_a_filter_a_small_context_and_a_cut_prompt_are_each_named() {
    let choice = |message: Value, finish: &str, tokens: u32| {
        Canned::new(
            200,
            json!({"choices": [{"message": message, "finish_reason": finish}], "usage": {"prompt_tokens": tokens}}),
        )
    };
    for (reply, words) in [
        (choice(json!({"content": null, "refusal": "Not that."}), "stop", 1), "refused: Not that."),
        (choice(json!({"content": ""}), "content_filter", 1), "content filter"),
        (Canned::new(400, json!({"error": "request (9000 tokens) exceeds the available context size"})), "too large"),
        (choice(json!({"content": "[\"look\"]"}), "stop", 1026), "read only 1026 tokens"),
    ] {
        let llm = always(json!(["look"])).await;
        llm.first_reply([reply]);
        assert!(matches!(plan(&llm).await.result, Err(PlannerError::Rejected(why)) if why.contains(words)), "{words}");
    }
}

#[tokio::test]
async fn json_is_asked_for_until_a_provider_refuses_that() {
    let llm = always(json!(["look"])).await;
    llm.first_reply([Canned::new(400, json!({"error": "'response_format.type' must be 'json_schema' or 'text'"}))]);
    assert!(plan(&llm).await.result.is_ok());
    assert_eq!(
        Vec::from_iter(llm.requests().iter().map(|request| request["response_format"].is_object())),
        [true, false]
    );
}
