//! Finding something in a screenshot.

use serde::Deserialize;
use serde_json::{Value, json};

use super::chat::{self, Chat, Faults};
use super::reply::{PlannerError, Reply};
use crate::models::located::Located;
use crate::task::{Point, Rect};
use crate::vault::Masker;

const PROMPT: &str = include_str!("prompts/locate.md");

/// In pixels of the image. Some models give only `found`, `x` and `y`, whatever they are asked.
#[derive(Deserialize)]
struct Answer {
    found: bool,
    #[serde(rename = "box")]
    area: Option<Rect>,
    point: Option<Point>,
    x: Option<f64>,
    y: Option<f64>,
    confidence: Option<f64>,
    risks: Option<Vec<String>>,
}

pub(super) async fn locate(
    chat: &dyn Chat,
    model: &str,
    words: &str,
    png: &[u8],
    masker: &Masker,
) -> Reply<Option<Located>> {
    // A PNG's first chunk begins with its width and height.
    let side = |at: usize| Some(f64::from(u32::from_be_bytes(png.get(at..at + 4)?.try_into().ok()?)));
    let Some((width, height)) = side(16).zip(side(20)) else {
        return Reply::unasked(PlannerError::Invalid("The screenshot is not a PNG.".into()));
    };
    let wanted = json!({"find": masker.mask(words), "width": width as u32, "height": height as u32});
    let content = chat::with_image(wanted.to_string(), png);
    chat::ask(chat, model, PROMPT, content, |reply| located(reply, width, height)).await
}

fn located(reply: &Value, width: f64, height: f64) -> Result<Option<Located>, Faults> {
    let seen = Answer::deserialize(reply).map_err(|error| vec![error.to_string()])?;
    let point = seen.point.or(seen.x.zip(seen.y).map(|(x, y)| Point { x, y }));
    let point = point.map(|point| Point { x: point.x / width, y: point.y / height });
    let area = seen.area.map(|area| Rect {
        x: area.x / width,
        y: area.y / height,
        width: area.width / width,
        height: area.height / height,
    });
    let risky = seen.risks.is_some_and(|risks| !risks.is_empty());
    Ok(Located::checked(area, point, seen.confidence, risky).filter(|_| seen.found))
}
