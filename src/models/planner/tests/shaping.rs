use super::*;
use crate::task::Records;

fn records() -> Records {
    let books =
        json!([{"title": "Emma", "price": 4.5, "note": null}, {"title": "Dracula", "price": 7, "note": "worn"}]);
    let values = json!({"total": "Total: £1,299.50 or 12,75 €", "books": books, "echo": "violet-canary"});
    Records { values: values.as_object().unwrap().clone(), ..Records::default() }
}

async fn shape(schema: Value, output: Value) -> Reply<Value> {
    let llm = always(json!({"output": output})).await;
    let reply = planner(&llm, &[]).shape(Some("List the books"), &schema, &records(), &masker()).await;
    assert!(!llm.was_sent("violet-canary"));
    reply
}

#[tokio::test]
async fn output_may_rearrange_what_was_read() {
    let schema = json!({"properties": {"currency": {"enum": ["GBP", "EUR"]}}});
    let output = json!({"sums": [1299.5, 12.75], "currency": "GBP", "titles": ["Emma"], "count": 2, "isbn": null});
    assert_eq!(shape(schema, output.clone()).await.result.unwrap(), output);
}

#[tokio::test]
async fn output_that_was_not_read_is_refused() {
    for invented in [json!("Ulysses"), json!("Em"), json!(11.5), json!(1275)] {
        assert!(invalid(shape(json!({}), json!({"a": [invented]})).await).contains("not in the records"), "{invented}");
    }
}

#[tokio::test]
async fn output_must_pass_the_schema() {
    let schema = json!({"properties": {"price": {"type": "number", "minimum": 5}}});
    assert!(invalid(shape(schema, json!({"price": 4.5})).await).contains("output/price"));
}

#[test]
fn with_no_llm_properties_take_the_records_of_their_names() {
    let books =
        json!({"type": "array", "items": {"properties": {"title": {"type": "string"}, "note": {"type": "string"}}}});
    let expected = json!([{"title": "Emma"}, {"title": "Dracula", "note": "worn"}]);
    assert_eq!(shape_by_name(&json!({"properties": {"books": books}}), &records()), Ok(json!({"books": expected})));
    assert_eq!(shape_by_name(&books, &records()), Ok(expected));
    assert_eq!(shape_by_name(&json!({"type": "object"}), &records()), Ok(json!(records().values)));
}

#[test]
fn with_no_llm_a_misfit_names_the_property_and_the_records() {
    let message = shape_by_name(&json!({"required": ["sum"]}), &records()).unwrap_err();
    assert!(message.contains("\"sum\"") && message.contains("`total`"), "{message}");
    let message = shape_by_name(&json!({"properties": {"total": {"type": "number"}}}), &records()).unwrap_err();
    assert!(message.contains("output/total"), "{message}");
}
