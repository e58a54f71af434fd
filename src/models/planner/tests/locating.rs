use super::*;
use crate::models::located::Located;
use crate::task::{Point, Rect};

fn png() -> Vec<u8> {
    [[0; 16].as_slice(), &800u32.to_be_bytes(), &400u32.to_be_bytes()].concat()
}

async fn locate(reply: Value) -> Option<Located> {
    let llm = always(reply).await;
    let planner = planner(&llm, &[("ERRAND_LLM_VISION_MODEL", "eyes")]);
    let located = planner.locate("the dot by violet-canary", &png(), &masker()).await.result.unwrap();
    assert!(planner.sees() && llm.was_sent("\"eyes\"") && llm.was_sent("data:image/png") && !llm.was_sent("canary"));
    located
}

#[tokio::test]
async fn an_answer_has_a_box_a_point_a_confidence_and_risks() {
    let area = json!({"x": 200, "y": 100, "width": 400, "height": 200});
    let reply =
        json!({"found": true, "box": area, "point": {"x": 400, "y": 100}, "confidence": 0.9, "risks": ["payment"]});
    let fractions = Some(Rect { x: 0.25, y: 0.25, width: 0.5, height: 0.5 });
    assert_eq!(
        locate(reply).await,
        Some(Located { point: Point { x: 0.5, y: 0.25 }, area: fractions, confidence: 0.9, risky: true })
    );
    let plain = Located { point: Point { x: 0.5, y: 0.5 }, area: fractions, confidence: 0.8, risky: false };
    assert_eq!(locate(json!({"found": true, "box": area})).await, Some(plain));
}

#[tokio::test]
async fn a_bare_point_is_trusted_less() {
    let expected = Located { point: Point { x: 0.25, y: 0.75 }, area: None, confidence: 0.5, risky: false };
    assert_eq!(locate(json!({"found": true, "x": 200, "y": 300})).await, Some(expected));
}

#[tokio::test]
async fn a_place_that_cannot_be_is_not_found() {
    for reply in [
        json!({"found": false, "x": 1, "y": 1}),
        json!({"found": true}),
        json!({"found": true, "x": 800, "y": 10}),
        json!({"found": true, "x": 10, "y": -1}),
        json!({"found": true, "box": {"x": 10, "y": 10, "width": 0, "height": 5}}),
        json!({"found": true, "box": {"x": 10, "y": 10, "width": 5, "height": 5}, "point": {"x": 90, "y": 12}}),
    ] {
        assert_eq!(locate(reply.clone()).await, None, "{reply}");
    }
}

#[tokio::test]
async fn with_no_vision_model_the_error_names_the_setting() {
    let planner = planner(&Llm::saying([]).await, &[]);
    let error = planner.locate("the dot", &png(), &masker()).await.result.unwrap_err();
    assert!(!planner.sees() && error.to_string().contains("ERRAND_LLM_VISION_MODEL"));
}
