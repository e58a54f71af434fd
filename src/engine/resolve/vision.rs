//! Finds in a screenshot what has no control. A control is preferred wherever there is one, and a bare point comes last.

use crate::browser::Picture;
use crate::dom::points::{controls_at, is_surface};
use crate::dom::{Node, Snapshot};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::journal::decision;
use crate::engine::judging::{Reuse, judged_risk};
use crate::engine::program::Failure;
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::{LIKELY, SEEN};
use crate::models::{PlannerError, Question, Reply, Request};
use crate::page::Spot;
use crate::task::{ControlRef, Decider, Decision, Point, Rect, StopReason, Target};
use crate::text::{self, Risk};

/// The sides that Jev takes, in image pixels, with room for rounding.
const SIDES: (f64, f64) = (284.0, 1560.0);
const CROP: (f64, f64) = (280.0, 200.0);
/// How far from a crop's centre, as a share of its size, a second sighting still confirms the first.
const CONFIRMS_WITHIN: f64 = 0.45;

pub struct Seen<'s> {
    /// The control, or the surface that the point is on.
    pub node: Node<'s>,
    pub source: RiskSource,
    pub point: Option<(Spot, ControlRef)>,
}

/// A place in the window, in CSS pixels.
struct Glimpse {
    point: Point,
    /// It came with no box around it.
    is_bare: bool,
    confidence: f64,
    risk: Option<Risk>,
}

pub async fn locate<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Snapshot,
    target: &Target,
) -> Attempt<Option<Seen<'s>>> {
    let (words, window) = (target.to_string(), cx.task.definition().browser.viewport);
    let window = Rect { x: 0.0, y: 0.0, width: window.width.into(), height: window.height.into() };
    let Some(mut seen) = glimpse(cx, snapshot, &words, window).await? else { return Ok(None) };
    // Some models answer on a scale of 0 to 1000, which looks like pixels and is somewhere else.
    if seen.is_bare || seen.confidence < SEEN && controls_at(snapshot, seen.point).into_iter().all(is_surface) {
        let (width, height) = (CROP.0.min(window.width), CROP.1.min(window.height));
        let [x, y] = [(seen.point.x, width, window.width), (seen.point.y, height, window.height)]
            .map(|(at, size, all)| (at - size / 2.0).clamp(0.0, all - size).round());
        let agrees = |again: &Glimpse| {
            (again.point.x - seen.point.x).abs() <= width * CONFIRMS_WITHIN
                && (again.point.y - seen.point.y).abs() <= height * CONFIRMS_WITHIN
        };
        let again = glimpse(cx, snapshot, &words, Rect { x, y, width, height }).await?.filter(agrees);
        let again =
            again.ok_or_else(|| Failure::not_found(format!("a closer look did not confirm where {words} is")))?;
        seen = Glimpse { risk: seen.risk.max(again.risk), ..again };
    }
    let source =
        RiskSource::Judged(seen.risk.max(target.name.as_deref().and_then(text::risk_of_control)), seen.confidence);
    let at_point = |node: Node<'s>| {
        let rect = Rect { x: seen.point.x - 8.0, y: seen.point.y - 8.0, width: 16.0, height: 16.0 };
        let control = ControlRef { role: "point".into(), name: target.name.clone().unwrap_or(words.clone()) };
        Seen { node, source, point: Some((Spot { point: seen.point, rect, guards_value: false }, control)) }
    };
    match controls_at(snapshot, seen.point)[..] {
        [] => Ok(snapshot.nodes().find(|node| node.tag == "canvas").or(snapshot.nodes().next()).map(at_point)),
        [node] if is_surface(node) => Ok(Some(at_point(node))),
        [node] => Ok(Some(Seen { node, source, point: None })),
        _ => Err(Failure::ambiguous(format!(
            "the screenshot puts {words} where several controls are, so which is meant is ambiguous"
        ))
        .into()),
    }
}

/// Shows a model one part of the window, and checks that the page is still as it was shown.
async fn glimpse(cx: &mut Context<'_, '_>, snapshot: &Snapshot, words: &str, part: Rect) -> Attempt<Option<Glimpse>> {
    let task = cx.task;
    let zoom = (SIDES.0 / part.width.min(part.height)).max(1.0).min(SIDES.1 / part.width.max(part.height));
    let clip = Rect { x: part.x + snapshot.scroll.x, y: part.y + snapshot.scroll.y, ..part };
    let png =
        cx.view().screenshot(Picture::Png { clip, scale: zoom / task.definition().browser.viewport.scale }).await?;
    let (located, risk, by, call) = match task.planner.filter(|planner| planner.sees()) {
        Some(planner) => {
            let Reply { result, call } = task.await_llm(planner.locate(words, &png, &task.masker)).await?;
            let located = result.map_err(|fault| match fault {
                PlannerError::Invalid(why) => Unfinished::from(Failure::not_found(why)),
                fault => Halt::of_planner(fault, StopReason::StepFailed).into(),
            })?;
            let risk = located.as_ref().is_some_and(|located| located.risky).then_some(Risk::Irreversible);
            (located, risk, Decider::Llm, Some(call))
        }
        None if cx.tools.judge.is_model() => {
            let questions = vec![
                Question::find_box("target", format!("Where in the image is {words}?")),
                Question::yes_no("fits", format!("Does the image show {words}?")),
                Question::yes_no(
                    "irreversible.point",
                    format!("Would pressing {words} do something that cannot be undone?"),
                ),
                Question::yes_no("payment.point", format!("Would pressing {words} pay money or place an order?")),
            ];
            let answers =
                cx.tools.judge.ask(Request { questions, image: Some(png), ..Request::default() }, Reuse::Never).await?;
            let located = answers.found("target").filter(|_| answers.yes("fits") >= Some(LIKELY)).cloned();
            (located, judged_risk(&answers, "point").flatten(), Decider::Jev, answers.call)
        }
        None => {
            let needs =
                "options.vision needs a model that reads screenshots; set TYPESAFE_API_KEY or ERRAND_LLM_VISION_MODEL";
            return Err(Failure::not_found(needs).into());
        }
    };
    let (probability, target) =
        (located.as_ref().map(|located| located.confidence), located.as_ref().map(|_| words.to_owned()));
    task.journal.decide(Decision { probability, call, ..decision(by, "locate", target) })?;

    let now = cx.look_afresh().await?;
    if !now.same_document(snapshot) || now.url != snapshot.url || now.scroll != snapshot.scroll {
        return Err(
            Failure::not_found("the page moved while its screenshot was being read, so that answer is stale").into()
        );
    }
    Ok(located.map(|located| {
        let point = Point { x: part.x + located.point.x * part.width, y: part.y + located.point.y * part.height };
        Glimpse { point, is_bare: located.area.is_none(), confidence: located.confidence, risk }
    }))
}
