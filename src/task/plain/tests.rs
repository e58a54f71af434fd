use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::property::{seeded, text_of};

fn parsed(words: &str) -> Value {
    json!(step(words))
}

#[test]
fn gestures_and_files_have_plain_words() {
    let by = |x: f64, y: f64| json!([{"drag": {"what": "handle", "by": {"x": x, "y": y}}}]);
    for (words, expected) in [
        ("Double-click on \"15\" in the Gasket row", json!([{"double_click": {"name": "15", "in": "Gasket"}}])),
        ("right click Site survey and click Rename", json!([{"right_click": "Site survey"}, {"click": "Rename"}])),
        ("drag Write report to To do", json!([{"drag": {"what": "Write report", "to": "To do"}}])),
        ("drag the handle 40 pixels to the left", by(-40.0, 0.0)),
        ("drag the handle down by 25px", by(0.0, 25.0)),
        ("upload ${a} and ${b} to the Papers field", json!([{"upload": {"to": "Papers", "file": ["${a}", "${b}"]}}])),
        (
            "download \"Print receipt\" into receipt",
            json!([{"download": {"what": "Print receipt", "into": "receipt"}}]),
        ),
        ("click Save and download PDF", json!([{"click": "Save and download PDF"}])),
        ("drag the handle to the left", Value::Null),
        ("drag Go to bed to Done", Value::Null),
        ("upload my passport to Papers", Value::Null),
        ("download the latest invoice", Value::Null),
    ] {
        assert_eq!(parsed(words), expected, "{words}");
    }
}

#[test]
fn each_verb_becomes_its_typed_step() {
    for (words, expected) in [
        ("Click on Save and continue.", json!({"click": "Save and continue"})),
        ("tap the Save button", json!({"click": {"name": "Save", "role": "button"}})),
        ("click Copy link", json!({"click": "Copy link"})),
        ("click Sign in to continue", json!({"click": "Sign in to continue"})),
        ("click Dr. Okafor", json!({"click": "Dr. Okafor"})),
        (
            "click the 'Edit' link in the Billing section",
            json!({"click": {"name": "Edit", "role": "link", "in": "Billing"}}),
        ),
        ("open the basket", json!({"click": "basket"})),
        ("open The Dome", json!({"click": "The Dome"})),
        ("open report.pdf", json!({"click": "report.pdf"})),
        ("go to example.com/a?b=1.", json!({"open": "https://example.com/a?b=1"})),
        ("open ${row.link}", json!({"open": "${row.link}"})),
        ("go back", json!({"back": {}})),
        ("hover over Products", json!({"hover": "Products"})),
        ("press enter", json!({"press": "Enter"})),
        ("press Control+a", json!({"press": "Control+a"})),
        ("press the Delete key", json!({"press": "Delete"})),
        ("press Delete", json!({"click": "Delete"})),
        ("select Large from the Size list", json!({"choose": {"what": "Size", "option": "Large"}})),
        ("choose \"Tea\" and \"Soup\"", json!({"choose": {"option": ["Tea", "Soup"]}})),
        ("tick Terms and conditions", json!({"check": "Terms and conditions"})),
        ("uncheck the Newsletter box", json!({"uncheck": "Newsletter"})),
        ("read the Order total", json!({"read": {"what": "Order total", "into": "order_total", "as": "text"}})),
        ("wait until \"Saved\" appears", json!({"wait_for": {"text": "Saved"}})),
        ("wait for \"Loading\" to disappear", json!({"wait_for": {"not": {"text": "Loading"}}})),
        ("check that the order is confirmed", json!({"verify": "the order is confirmed"})),
        ("scroll to the bottom of the page", json!({"scroll": {"to": "bottom"}})),
    ] {
        assert_eq!(parsed(words), json!([expected]), "{words}");
    }
}

#[test]
fn typing_splits_where_a_box_is_named() {
    for (words, field, text) in [
        ("enter 560001 into the pincode field", "pincode", "560001"),
        ("type in hello in the search box", "search field", "hello"),
        ("enter the ${voucher} in the voucher box", "voucher", "${voucher}"),
        ("Enter the ${otp}", "text field", "${otp}"),
        ("type \"See you in the garden, then go\" in the greeting field", "greeting", "See you in the garden, then go"),
        ("enter meet in the park in the note field", "note", "meet in the park"),
        ("type Friday in the check in day field", "check in day", "Friday"),
        ("enter ${first name} in Sign in name", "Sign in name", "${first name}"),
        ("fill in Surname with O'Neill", "Surname", "O'Neill"),
    ] {
        assert_eq!(parsed(words), json!([{"enter": {field: text}}]), "{words}");
    }
}

#[test]
fn a_second_instruction_is_done_and_never_typed() {
    let expected = json!([{"enter": {"search field": "salt and pepper"}}, {"press": "Enter"}]);
    assert_eq!(parsed("type salt and pepper in the search box and press Enter"), expected);
    assert_eq!(parsed("search for salt and pepper"), expected);
    assert_eq!(parsed("1. Click A, then click B\n2. Go back"), json!([{"click": "A"}, {"click": "B"}, {"back": {}}]));
}

#[test]
fn words_that_need_judgement_are_not_plain() {
    for words in [
        "",
        "enter Reader mode in Safari",
        "enter my address in the address field",
        "choose 2 adjacent seats",
        "select the cheapest flight",
        "tick all the boxes",
        "check the price",
        "click Save and close the dialog",
        "click Next until the end",
        "wait for 5 seconds",
        "type \"a\" \"b\" in Name",
    ] {
        assert_eq!(step(words), None, "{words}");
    }
    assert_eq!(goal("Click Go. Buy the best one. Go back").unwrap_err(), "Buy the best one");
}

#[test]
fn an_endless_instruction_is_not_plain_unless_its_length_is_quoted() {
    let long = "1 in ".repeat(4000);
    assert_eq!(step(&format!("type {long} Notes")), None);
    assert_eq!(step(&format!("click {}", "«a ".repeat(6000))), None);
    assert_eq!(parsed(&format!("type \"{long}\" in Notes")), json!([{"enter": {"Notes": long}}]));
}

const PIECES: &[&str] = &[
    "click", "type", "enter", "in", "into", "the", "field", "and", "then", "press", "Enter", ".", ",", "é", "日本",
    "${a}", "${", "}", "\n", "fill", "with", "read", "choose", "from", "wait for", "scroll", "open", "1.", "go back",
    "drag", "to", "5", "px", "left", "upload", "download",
];

fn babble(extra: &[&'static str]) -> impl Strategy<Value = String> {
    text_of([PIECES, extra].concat(), 1..9)
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn quoted_text_is_typed_exactly_whatever_it_says(text in babble(&["'"])) {
        let expected = json!([{"enter": {"note": text}}, {"press": "Tab"}]);
        prop_assert_eq!(parsed(&format!("enter \"{text}\" in the note field and press Tab")), expected);
    }

    #[test]
    fn any_words_give_steps_that_survive_storage_or_a_part_of_themselves(words in babble(&["\"", "'", "“", "”"])) {
        match goal(&words) {
            Ok(actions) => prop_assert_eq!(serde_json::from_value::<Vec<Action>>(json!(actions))?, actions),
            Err(part) => prop_assert!(words.contains(&part), "it gave {part:?}"),
        }
    }
}
