//! Finds in a screenshot what has no control. A control is preferred wherever there is one, and a bare point comes last.

use std::sync::Arc;

use super::gate::Scrutiny;
use super::ground::Grounded;
use super::halt::{Halt, Result, failed};
use super::judging::{Reuse, judged_stake};
use super::llm::stop_for;
use super::press::Pointed;
use super::run::{Run, decision};
use super::thresholds::{LIKELY, SEEN};
use crate::browser::Picture;
use crate::dom::points::controls_at;
use crate::dom::{Found, Snapshot};
use crate::models::{Located, Question, Request};
use crate::page::{Patience, Spot};
use crate::task::{ControlRef, Decider, Decision, Point, Rect, StopReason, Target};
use crate::text::{self, Risk};

/// The sides that Jev takes, in image pixels, with room for rounding.
const SIDES: (f64, f64) = (284.0, 1560.0);
const CROP: (f64, f64) = (280.0, 200.0);
/// How far from a crop's centre, as a share of its size, a second sighting still confirms the first.
const CONFIRMS_WITHIN: f64 = 0.45;

/// A place in the window, in CSS pixels.
struct Sighting {
    point: Point,
    confidence: f64,
    stake: Option<Risk>,
}

impl Run<'_> {
    pub async fn locate(&mut self, screen: &Arc<Snapshot>, target: &Target) -> Result<Option<Grounded>> {
        let (words, window) = (target.to_string(), self.sight.browser.viewport());
        let window = Rect { x: 0.0, y: 0.0, width: window.width.into(), height: window.height.into() };
        let Some(mut seen) = self.sight_in(screen, &words, window).await? else { return Ok(None) };
        if seen.confidence < SEEN && controls_at(screen, seen.point).is_empty() {
            let (width, height) = (CROP.0.min(window.width), CROP.1.min(window.height));
            let [x, y] = [(seen.point.x, width, window.width), (seen.point.y, height, window.height)]
                .map(|(at, size, all)| (at - size / 2.0).clamp(0.0, all - size).round());
            let agrees = |again: &Sighting| {
                (again.point.x - seen.point.x).abs() <= width * CONFIRMS_WITHIN
                    && (again.point.y - seen.point.y).abs() <= height * CONFIRMS_WITHIN
            };
            let Some(again) = self.sight_in(screen, &words, Rect { x, y, width, height }).await?.filter(agrees) else {
                return failed(format!("a closer look did not confirm where {words} is"));
            };
            seen = Sighting { stake: seen.stake.max(again.stake), ..again };
        }
        let scrutiny =
            Scrutiny::Judged(seen.stake.max(target.name.as_deref().and_then(text::risk_of_control)), seen.confidence);
        match controls_at(screen, seen.point)[..] {
            [] => {
                let Some(surface) = screen.nodes().find(|node| node.tag == "canvas").or(screen.nodes().next()) else {
                    return Ok(None);
                };
                let spot = Spot {
                    point: seen.point,
                    rect: Rect { x: seen.point.x - 8.0, y: seen.point.y - 8.0, width: 16.0, height: 16.0 },
                };
                let control = ControlRef { role: "point".into(), name: target.name.clone().unwrap_or(words) };
                Ok(Some(Grounded { found: Found::new(screen, surface), scrutiny, at: Some(Pointed { spot, control }) }))
            }
            [only] => Ok(Some(Grounded::new(screen, only, scrutiny))),
            _ => failed(format!(
                "the screenshot puts {words} where several controls are, so which is meant is ambiguous"
            )),
        }
    }

    /// Shows a model one part of the window, and checks that the page is still as it was shown.
    async fn sight_in(&mut self, screen: &Snapshot, words: &str, part: Rect) -> Result<Option<Sighting>> {
        let ratio = self.sight.browser.viewport().scale;
        let zoom = (SIDES.0 / part.width.min(part.height)).max(1.0).min(SIDES.1 / part.width.max(part.height));
        let clip = Rect { x: part.x + screen.scroll.x, y: part.y + screen.scroll.y, ..part };
        let png = self.sight.screenshot(Picture::Png { clip, scale: zoom / ratio }, &self.masker).await?;
        let (located, stake, by, call) = match self.engine.planner.as_ref().filter(|planner| planner.sees()) {
            Some(planner) => {
                self.meter.may_spend()?;
                let reply = self.attend(planner.locate(words, &png, &self.masker)).await?;
                let call = reply.call.clone();
                let located = self.pay_for(reply).0.or_else(|fault| match stop_for(fault, StopReason::StepFailed) {
                    Halt::Stop(StopReason::StepFailed, why) => failed(why),
                    halt => Err(halt),
                })?;
                let stake = located.as_ref().is_some_and(|located| located.risky).then_some(Risk::Irreversible);
                (located, stake, Decider::Llm, Some(call))
            }
            None if self.engine.has_jev() => {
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
                    self.consult(Request { questions, image: Some(png), ..Request::default() }, Reuse::Never).await?;
                let located = answers.found("target").filter(|_| answers.yes("fits") >= Some(LIKELY)).cloned();
                (located, judged_stake(&answers, "point").flatten(), Decider::Jev, answers.call)
            }
            None => {
                return failed(
                    "options.vision needs a model that reads screenshots; set TYPESAFE_API_KEY or ERRAND_LLM_VISION_MODEL",
                );
            }
        };
        let (probability, target) =
            (located.as_ref().map(|located| located.confidence), located.as_ref().map(|_| words.to_owned()));
        self.decide(Decision { probability, call, ..decision(by, "locate", target) })?;
        self.view.outdate();
        let now = self.look(Patience::Full).await?;
        if !now.same_document(screen) || now.url != screen.url || now.scroll != screen.scroll {
            return failed("the page moved while its screenshot was being read, so that answer is stale");
        }
        Ok(located.map(|located: Located| {
            let point = Point { x: part.x + located.point.x * part.width, y: part.y + located.point.y * part.height };
            Sighting { point, confidence: located.confidence, stake }
        }))
    }
}
