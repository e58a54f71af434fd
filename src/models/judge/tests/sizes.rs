use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::models::shrink::{bytes, shrink};
use crate::property::seeded;
use crate::stand_ins::{Belief, Canned};

fn rows(count: usize, wanted: usize) -> Vec<String> {
    let name =
        |row| if row == wanted { "Heron census".into() } else { format!("Report {row} {}", "of words ".repeat(12)) };
    (0..count).map(name).collect()
}

fn long_questions(count: usize) -> Vec<Question> {
    (0..count)
        .map(|index| Question::yes_no(format!("holds.{index}"), format!("{index} {}", "word ".repeat(400))))
        .collect()
}

#[tokio::test]
async fn a_large_request_is_divided_by_question_with_the_whole_state_in_each_part() {
    let jev = Jev::exact(|asked| Belief::Yes(asked.id["holds.".len()..].parse::<f64>().unwrap() / 100.0)).await;
    let state = json!({"untrusted_page": "text ".repeat(2000)});
    let answers = judge(&jev, &[]).ask(&request(state.clone(), long_questions(40)), &Masker::default()).await.unwrap();

    assert!((0..40).all(|index| answers.yes(&format!("holds.{index}")) == Some(f64::from(index) / 100.0)));
    assert_eq!(jev.asked().len(), 40);
    for request in jev.requests() {
        let numbers = request["questions"].as_object().unwrap().keys().map(|id| id[6..].parse::<u8>().unwrap());
        assert!(numbers.is_sorted() && request["state"] == state);
    }
    let (call, sizes) = (answers.call.unwrap(), jev.sizes());
    assert_eq!((call.parts, call.requests, call.request_bytes), (3, 3, *sizes.iter().max().unwrap()));
    assert_eq!(call.input_tokens, sizes.iter().map(|size| *size as u64 / 4).sum::<u64>());
}

#[tokio::test]
async fn a_state_that_fills_a_request_is_trimmed_before_the_split() {
    let jev = Jev::wanting("").await;
    let state = json!({"step": "see my purchases", "untrusted_page": {"title": "Shop", "text": "é\"x ".repeat(7500)}});
    judge(&jev, &[]).ask(&request(state, long_questions(20)), &Masker::default()).await.unwrap();
    let (requests, state) = (jev.requests(), &jev.requests()[0]["state"]);
    assert!(requests.len() == 2 && (20_000..24_000).contains(&bytes(state)), "{:?}", jev.sizes());
    assert!(
        state["cut"].is_string() && state["step"] == "see my purchases" && state["untrusted_page"]["title"] == "Shop"
    );
}

#[tokio::test]
async fn a_large_state_that_fits_is_left_whole() {
    let jev = Jev::wanting("").await;
    let state = json!({"untrusted_page": "text ".repeat(8000)});
    judge(&jev, &[]).ask(&request(state.clone(), long_questions(1)), &Masker::default()).await.unwrap();
    assert_eq!(jev.requests()[0]["state"], state);
}

#[tokio::test]
async fn a_knockout_offers_every_row_and_reaches_its_target() {
    for wanted in [0, 254, 255, 571, 599] {
        let jev = Jev::wanting("Heron census").await;
        let questions = [target(rows(600, wanted)), Question::yes_no("fits", "Does any control serve?")];
        let request = request(json!({"untrusted_page": rows(600, wanted)}), questions);
        let answers = judge(&jev, &[]).ask(&request, &Masker::default()).await.unwrap();
        assert_eq!(answers.choice("target").unwrap().id, format!("c{wanted}"));
        assert_eq!(answers.yes("fits"), Some(0.97), "the finalists are in the state, though the page was cut");
        let sent = json!(jev.requests()).to_string();
        assert!((0..600).all(|row| sent.contains(&format!("\"c{row}\":"))));
        assert_eq!(jev.asked().iter().filter(|id| *id == "fits").count(), 1);
    }
}

#[tokio::test]
async fn the_limits_are_those_of_the_provider() {
    let jev = Jev::wanting("Heron census").await;
    let judge = judge(&jev, &[("ERRAND_JEV_MAX_REQUEST_BYTES", "4000"), ("ERRAND_JEV_MAX_OPTIONS", "4")]);
    let mut names = rows(41, 40);
    names[3] = "endless ".repeat(9000);
    assert_eq!(ask(&judge, [target(names)]).await.unwrap().choice("target").unwrap().id, "c40");
    assert!(jev.sizes().iter().all(|size| *size <= 4000), "{:?}", jev.sizes());
    for request in jev.requests() {
        assert!(
            request["questions"].as_object().unwrap().values().all(|asked| asked["criteria"]
                .as_object()
                .unwrap()
                .len()
                <= 4)
        );
    }
}

#[tokio::test]
async fn none_of_these_stays_to_the_final() {
    let jev = Jev::exact(|asked| if asked.id == "target" { Belief::No } else { Belief::Odds(Vec::new()) }).await;
    let mut options = options(rows(300, 300));
    options[299].id = "none".into();
    let answers = ask(&judge(&jev, &[]), [Question::choice("target", "Which?", options)]).await.unwrap();
    assert_eq!(answers.choice("target").unwrap().id, "none");
}

#[tokio::test]
async fn too_many_tokens_means_shrink_and_ask_again_but_not_for_ever() {
    let too_many = Canned::new(400, json!({"detail": {"error_type": "max_tokens_exceeded"}}));
    let request = request(json!({"untrusted_page": "字".repeat(10_000)}), [target(["Help", "Orders"])]);
    let jev = Jev::wanting("Orders").await;
    jev.first_reply([too_many.clone()]);
    let answers = judge(&jev, &[]).ask(&request, &Masker::default()).await.unwrap();
    assert_eq!(answers.choice("target").unwrap().id, "c1");
    assert!(jev.sizes()[1] <= jev.sizes()[0] / 2);

    jev.first_reply(vec![too_many; 6]);
    assert!(judge(&jev, &[]).ask(&request, &Masker::default()).await.unwrap_err().rejected);
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![any::<u32>().prop_map(Value::from), "[a \"😀]{0,300}".prop_map(Value::from)];
    leaf.prop_recursive(3, 200, 7, |inner| {
        let keyed = |members: Vec<Value>| (0..).map(|key| format!("key{key}")).zip(members).collect();
        prop_oneof![vec(inner.clone(), 0..7).prop_map(Value::from), vec(inner, 0..7).prop_map(keyed)]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_json_can_be_shrunk_to_any_size(state in any_json(), limit in 20..2000usize) {
        let mut value = json!({"state": state});
        let over = bytes(&value) > limit;
        prop_assert_eq!(shrink(&mut value, limit), over);
        prop_assert!(bytes(&value) <= limit);
    }
}
