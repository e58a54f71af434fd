use std::time::Duration;

use reqwest::header::HeaderMap;

use super::*;
use crate::models::provider::{backoff, retry_after};
use crate::stand_ins::Canned;

/// What comes of a decision that meets `canned` first, and how many requests it made.
async fn meeting(canned: Vec<Canned>, settings: &[(&'static str, &str)]) -> (Result<Answers, JudgeError>, usize) {
    let jev = Jev::wanting("Orders").await;
    jev.first_reply(canned);
    (ask(&judge(&jev, settings), [target(["Help", "Orders"])]).await, jev.requests().len())
}

#[tokio::test]
async fn transient_failures_are_retried_four_times_and_not_charged() {
    let (outcome, requests) = meeting([408, 429, 500, 529].map(Canned::transient).into(), &[]).await;
    assert_eq!((outcome.unwrap().call.unwrap().requests, requests), (1, 5));
    let (outcome, requests) = meeting(vec![Canned::transient(502); 9], &[]).await;
    assert_eq!((outcome.unwrap_err().rejected, requests), (false, 5));
    assert_eq!(meeting(vec![Canned::transient(502); 9], &[("ERRAND_JEV_MAX_RETRIES", "1")]).await.1, 2);
}

#[test]
fn retries_wait_1_2_4_and_8_seconds_unless_the_provider_says() {
    assert_eq!([0, 1, 2, 3, 200].map(|retried| backoff(retried).as_secs()), [1, 2, 4, 8, 8]);
    let told = |pairs: &[(&'static str, &str)]| {
        let headers = pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        retry_after(&HeaderMap::from_iter(headers))
    };
    assert_eq!(told(&[("retry-after", "3"), ("retry-after-ms", "250")]), Some(Duration::from_millis(250)));
    assert_eq!(told(&[("retry-after", "3"), ("retry-after-ms", "soon")]), Some(Duration::from_secs(3)));
    assert!(told(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]).unwrap() > Duration::from_secs(3600));
    assert_eq!(["-1", "NaN", "1e400"].map(|nonsense| told(&[("retry-after", nonsense)])), [None; 3]);
}

#[tokio::test]
async fn a_wait_of_hours_is_not_sat_out() {
    let (outcome, requests) = meeting(vec![Canned::new(429, "").header("retry-after", 7200)], &[]).await;
    assert_eq!((outcome.unwrap_err().rejected, requests), (false, 1));
}

#[tokio::test]
async fn a_refusal_takes_one_request_and_says_what_to_fix() {
    for (status, body, words) in [
        (401, r#"{"detail": "stand-in-key is revoked"}"#, "([key] is revoked). Check TYPESAFE_API_KEY"),
        (402, r#"{"detail": {"message": "no credit"}}"#, "(no credit). Add credit"),
        (429, r#"{"error": {"code": "insufficient_quota"}}"#, "Add credit"),
        (200, r#"{"error": {"code": 401, "message": "unknown user"}}"#, "401 (unknown user). Check TYPESAFE_API_KEY"),
        (403, "{}", "Check TYPESAFE_API_KEY"),
        (403, "\n<!DOCTYPE html><h1>Blocked", "firewall"),
        (404, "", "TYPESAFE_BASE_URL"),
        (307, "", "TYPESAFE_BASE_URL"),
        (422, r#"{"detail": [{"msg": "one"}, {"msg": "two"}]}"#, "(one; two)"),
    ] {
        let (outcome, requests) =
            meeting(vec![Canned::new(status, body).header("location", "/v1/systemone")], &[]).await;
        let error = outcome.unwrap_err();
        assert!(error.rejected && requests == 1 && error.message.contains(words), "{error:?}");
    }
}

#[tokio::test]
async fn a_provider_that_never_answers_is_tried_again_and_then_unavailable() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://user:hunter2@{}", silent.local_addr().unwrap());
    let settings = [("TYPESAFE_BASE_URL", &*url), ("ERRAND_JEV_TIMEOUT_SECONDS", "1"), ("ERRAND_JEV_MAX_RETRIES", "1")];
    let error = meeting(Vec::new(), &settings).await.0.unwrap_err();
    assert!(!error.rejected && error.message.contains("timed out") && !error.message.contains("hunter2"), "{error:?}");
    let silent = silent.into_std().unwrap();
    assert_eq!(silent.incoming().take_while(Result::is_ok).count(), 2);
}

#[tokio::test]
async fn an_answer_that_breaks_the_wire_is_an_error_and_is_still_charged() {
    for answer in [
        json!({"choice": "#buy-now", "probabilities": {"#buy-now": 1.0}}),
        json!({"choice": "c0", "probabilities": {"c0": 1.5}}),
        json!({"choice": "c0", "probabilities": {"c0": 0.9, "c1": "NaN"}}),
        json!({"choice": "c0", "probabilities": {}}),
        json!({"noul": 0.9}),
        json!(null),
    ] {
        let (outcome, _) = meeting(vec![Canned::new(200, json!({"answers": {"target": answer}}))], &[]).await;
        let error = outcome.unwrap_err();
        assert!(error.message.contains("`target`") && error.spent.is_some(), "{error:?}");
    }
}

#[tokio::test]
async fn a_reply_that_is_cut_off_is_not_used() {
    let cut = Canned::new(200, r#"{"answers": {"target": {"choice": "c0", "probab"#);
    let (outcome, _) = meeting(vec![cut], &[("ERRAND_JEV_MAX_RETRIES", "0")]).await;
    assert!(outcome.unwrap_err().message.contains("not JSON"));
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    for (name, value) in
        [("TYPESAFE_BASE_URL", "jev.example"), ("TYPESAFE_API_KEY", "a\nb"), ("ERRAND_JEV_INPUT_PRICE", "NaN")]
    {
        let error = new_judge(&config(&[("TYPESAFE_API_KEY", "key".into()), (name, value.into())])).err().unwrap();
        assert!(error.to_string().contains(name), "{error}");
    }
}
