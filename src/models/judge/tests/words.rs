use super::*;

async fn answers(question: Question) -> Answers {
    let judge = new_judge(&config(&[("TYPESAFE_API_KEY", " ".into())])).unwrap();
    let answers = ask(&*judge, [question]).await.unwrap();
    assert!(judge.decider() == crate::task::Decider::Local && answers.call.is_none());
    answers
}

async fn pick(wanted: &str, names: &[&str]) -> Option<String> {
    answers(target(names.iter().copied()).about(wanted)).await.choice("target").map(|chosen| chosen.id.clone())
}

#[tokio::test]
async fn picks_the_name_that_clearly_matches() {
    assert_eq!(pick("the cart", &["Help", "Basket", "Orders"]).await.as_deref(), Some("c1"));
}

#[tokio::test]
async fn tells_equal_names_apart_by_context() {
    let saves = ["Save | Shipping address", "Save | Billing address", "Cancel | Billing address"];
    assert_eq!(pick("save the billing address", &saves).await.as_deref(), Some("c1"));
}

#[tokio::test]
async fn is_unsure_rather_than_guess() {
    assert_eq!(pick("save", &["Save | Shipping", "Save | Billing"]).await, None);
    assert_eq!(pick("billing", &["Delete | Billing", "Help"]).await, None);
    assert_eq!(pick("birds", &["Heron census"]).await, None);
    assert!(answers(target(["Save", "Help"])).await.choice("target").is_none());
    assert!(answers(Question::find_box("box", "Where?").about("save")).await.found("box").is_none());
}

#[tokio::test]
async fn says_yes_or_no_only_against_given_names() {
    let fits = |wanted: &str| Question::yes_no("fits", "Does any fit?").about(wanted);
    let names = || vec!["Basket".to_owned(), "Help".to_owned()];
    assert!(answers(fits("basket").among(names())).await.yes("fits").unwrap() > 0.9);
    assert_eq!(answers(fits("invoices").among(names())).await.yes("fits"), None);
    assert_eq!(answers(fits("help").among(vec!["No help".into()])).await.yes("fits"), Some(0.0));
    assert_eq!(answers(fits("basket")).await.yes("fits"), None);
}
