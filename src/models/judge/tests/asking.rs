use std::time::Duration;

use tokio::time::Instant;

use super::*;
use crate::models::located::Located;
use crate::pace::Pace;
use crate::stand_ins::{Asked, Belief, Canned};
use crate::task::Point;

fn odds(odds: &[(&str, f64)]) -> Belief {
    Belief::Odds(odds.iter().map(|(id, odd)| ((*id).to_owned(), *odd)).collect())
}

/// Prefers `c1`, but not by as much as it favours whatever comes first.
fn biased(asked: &Asked) -> Belief {
    if asked.options[0].0 == "c0" { odds(&[("c0", 0.52), ("c1", 0.48)]) } else { odds(&[("c0", 0.05), ("c1", 0.95)]) }
}

#[tokio::test]
async fn a_clear_decision_takes_one_request_and_reports_its_cost() {
    let jev = Jev::wanting("Orders").await;
    let questions = [target(["Help", "Orders", "Basket"]), Question::yes_no("fits", "Does Orders serve?")];
    let answers = ask(&judge(&jev, &[]), questions).await.unwrap();
    let chosen = answers.choice("target").unwrap();
    assert_eq!((chosen.id.as_str(), chosen.probability, chosen.ranked.len()), ("c1", 0.96, 3));
    assert_eq!(answers.yes("fits"), Some(0.97));
    let (call, size) = (answers.call.unwrap(), jev.sizes()[0]);
    assert_eq!((call.requests, call.parts, call.request_bytes, call.input_tokens), (1, 1, size, size as u64 / 4));
    assert_eq!((call.model.as_str(), call.request_id.as_deref()), ("stand-in-1", Some("request-1")));
    assert!((call.usd - call.input_tokens as f64 * 0.042e-6).abs() < 1e-12);
}

#[tokio::test]
async fn options_are_sent_in_the_order_given() {
    let jev = Jev::wanting("row 3").await;
    ask(&judge(&jev, &[]), [target((0..12).map(|row| format!("row {row}")))]).await.unwrap();
    let sent = jev.requests()[0]["questions"]["target"]["criteria"].as_object().unwrap().clone();
    assert!(sent.keys().cloned().eq((0..12).map(|row| format!("c{row}"))));
}

#[tokio::test]
async fn no_secret_is_sent_in_any_part_of_a_request() {
    let jev = Jev::wanting("Hello").await;
    let masker = Masker::default();
    masker.add("violet-canary");
    let mut options = options(["Help", "Hello violet-canary"]);
    options[1].id = "violet-canary".into();
    let question = Question::choice("target", "Which is violet-canary?", options);
    let request = request(json!({"untrusted_page": {"violet-canary": ["VIOLET-CANARY"]}}), [question]);
    let answers = judge(&jev, &[]).ask(&request, &masker).await.unwrap();
    assert_eq!(answers.choice("target").unwrap().id, "violet-canary");
    assert!(!jev.requests()[0].to_string().to_lowercase().contains("canary"));
}

#[tokio::test]
async fn a_choice_of_one_or_none_is_not_sent() {
    let jev = Jev::wanting("Help").await;
    let questions = [target(["Orders"]), Question::choice("empty", "Which?", Vec::new())];
    let answers = ask(&judge(&jev, &[]), questions).await.unwrap();
    assert_eq!(answers.choice("target").unwrap().id, "c0");
    assert!(answers.choice("empty").is_none() && answers.call.is_none() && jev.requests().is_empty());
}

#[tokio::test]
async fn a_close_call_is_asked_again_in_other_orders_and_every_framing_is_charged() {
    let jev = Jev::exact(|asked| if asked.is("target") { biased(asked) } else { true.into() }).await;
    let questions = [target(["Archive", "Orders"]), Question::yes_no("fits", "Does any fit?")];
    let answers = ask(&judge(&jev, &[]), questions).await.unwrap();
    assert_eq!(answers.choice("target").unwrap().id, "c1");
    assert_eq!(jev.asked(), ["target", "fits", "target.2", "target.3"]);
    let call = answers.call.unwrap();
    assert_eq!((call.requests, call.input_tokens), (2, jev.sizes().iter().map(|size| *size as u64 / 4).sum()));
}

#[tokio::test]
async fn there_is_no_vote_when_opted_out_or_when_nothing_fits() {
    let jev = Jev::exact(|asked| if asked.options.len() == 2 { biased(asked) } else { Belief::No }).await;
    let judge = judge(&jev, &[]);
    ask(&judge, [target(["Archive", "Orders"]).without_vote()]).await.unwrap();
    ask(&judge, [target((0..10).map(|row| row.to_string()))]).await.unwrap();
    assert_eq!(jev.asked(), ["target", "target"]);
}

#[tokio::test]
async fn a_vote_among_fewer_options_inflates_no_probability() {
    let jev = Jev::exact(|asked| match asked.id {
        "target" => Belief::Odds((0..72).map(|row| (format!("c{row}"), if row == 0 { 0.25 } else { 0.01 })).collect()),
        _ => odds(&[("c0", 1.0)]),
    })
    .await;
    let answers = ask(&judge(&jev, &[]), [target((0..72).map(|row| row.to_string()))]).await.unwrap();
    assert_eq!((answers.choice("target").unwrap().probability, jev.requests().len()), (0.35, 2));
}

#[tokio::test]
async fn a_choice_that_trails_by_rounding_is_kept() {
    let jev = Jev::wanting("").await;
    let answer = json!({"choice": "c1", "probabilities": {"c1": 0.49, "c0": 0.5}});
    jev.first_reply([Canned::new(200, json!({"answers": {"target": answer}}))]);
    let answers = ask(&judge(&jev, &[]), [target(["a", "b"]).without_vote()]).await.unwrap();
    assert_eq!(answers.choice("target").unwrap().ranked, [("c1".to_owned(), 0.49), ("c0".to_owned(), 0.5)]);
    assert!(answers.call.unwrap().input_tokens > 0, "unreported usage is estimated");
}

#[tokio::test]
async fn decisions_share_one_connection() {
    let jev = Jev::wanting("Orders").await;
    let judge = judge(&jev, &[]);
    for _ in 0..3 {
        ask(&judge, [target(["Help", "Orders"])]).await.unwrap();
    }
    assert_eq!((jev.requests().len(), jev.connections()), (3, 1));
}

#[test]
fn requests_past_the_rate_are_spaced_out_and_a_hold_delays_all() {
    let (start, pace) = (Instant::now(), Pace::new(Some(10)));
    let turns: Vec<_> = (0..30).map(|_| pace.next_turn()).collect();
    assert!(turns[9] <= Instant::now() && turns[29] >= start + Duration::from_secs(2));
    let pace = Pace::new(None);
    pace.hold(Duration::from_secs(30));
    assert!(pace.next_turn() >= start + Duration::from_secs(30));
}

async fn found(sides: [f64; 4], confidence: Option<f64>) -> Option<Located> {
    let jev = Jev::exact(move |_| Belief::Box(sides, confidence)).await;
    let png = [[0; 16].as_slice(), &800u32.to_be_bytes(), &600u32.to_be_bytes()].concat();
    let request = Request { image: Some(png), ..request(json!({}), [Question::find_box("box", "The red dot")]) };
    judge(&jev, &[]).ask(&request, &Masker::default()).await.unwrap().found("box").cloned()
}

#[tokio::test]
async fn a_box_becomes_an_area_a_point_and_a_confidence() {
    let located = found([0.25, 0.5, 0.75, 1.0], Some(0.9)).await.unwrap();
    assert_eq!((located.point, located.area.unwrap().width, located.confidence), (Point { x: 0.5, y: 0.75 }, 0.5, 0.9));
    assert_eq!(found([0.25, 0.5, 0.75, 1.0], None).await.unwrap().confidence, 0.8);
}

#[tokio::test]
async fn a_box_that_is_empty_or_outside_the_image_is_no_answer() {
    for sides in
        [[0.5, 0.5, 0.5, 0.6], [0.6, 0.5, 0.4, 0.6], [0.9, 0.5, 1.2, 0.6], [-0.1, 0.1, 0.3, 0.2], [f64::NAN; 4]]
    {
        assert_eq!(found(sides, Some(0.9)).await, None, "{sides:?}");
    }
    assert_eq!(found([0.1, 0.1, 0.2, 0.2], Some(7.0)).await, None);
    assert_eq!(Located::checked(None, Some(Point { x: f64::NAN, y: 0.5 }), None, false), None);
}
