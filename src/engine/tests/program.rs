//! Positions and names.

use serde_json::json;

use super::{URL, position, steps};
use crate::engine::program::{Frame, FrameKind, Program, Unfilled, Variables};
use crate::task::TaskSpec;

fn spec() -> TaskSpec {
    let inputs = json!({"rows": [{"tags": ["red", "blue"]}], "note": "${pin}"});
    TaskSpec::parse(&json!({"url": URL, "goal": "look", "inputs": inputs, "secrets": {"pin": "4821"}})).unwrap()
}

#[test]
fn a_round_counts_when_its_last_step_is_done() {
    let mut at =
        position(json!([{"click": "First"}, {"for_each": {"in": "rows", "as": "row", "steps": [{"back": {}}]}}]));
    at.advance();
    for round in 1..=2 {
        at.enter(Frame::new(FrameKind::Round(Some(("row".into(), round.into()))), steps(json!([{"back": {}}]))));
        assert_eq!(
            (at.path(), at.round_numbers(), at.variable("row")),
            ("2.1".into(), vec![round], Some(&round.into()))
        );
        at.advance();
        at.next_step();
        assert_eq!((at.path(), at.parts_done(), at.variable("row")), ("2".into(), round, None));
    }
}

#[test]
fn a_rescue_takes_the_place_of_its_step_and_of_those_that_it_dropped() {
    let mut at = position(json!([{"click": "One", "allow": "payment"}, {"click": "Two"}, {"click": "Three"}]));
    at.skip_later(&[0]);
    at.enter(Frame::new(FrameKind::Written, steps(json!([{"click": "Other"}]))));
    assert!(at.is_written() && !at.allows(crate::task::Allow::Payment));
    at.advance();
    at.next_step();
    assert_eq!(at.path(), "3");
}

#[test]
fn one_path_serves_a_list_and_a_text() {
    let (spec, program) = (spec(), Program::default());
    let variables = Variables { spec: &spec, program: &program };
    assert_eq!(variables.list("rows.0.tags").unwrap(), ["red", "blue"]);
    assert_eq!(variables.expand("${rows.0.tags.1}"), "blue");
    assert_eq!(variables.list("note").unwrap_err().message, "note is not a list");
}

#[test]
fn a_value_is_not_searched_for_names_and_a_secret_is_only_typed() {
    let (spec, program) = (spec(), Program::default());
    let variables = Variables { spec: &spec, program: &program };
    let fill = |words: &str| {
        variables.fill_in(&steps(json!([{"click": words}]))[0].action, &crate::vault::Masker::default()).map(drop)
    };
    assert_eq!(variables.expand("${note} ${pin}"), "${pin} ${pin}");
    assert!(matches!(fill("${pin}"), Err(Unfilled::Failed(_))));
    assert_eq!(fill("${town}"), Err(Unfilled::Missing(vec!["town".into()])));
}
