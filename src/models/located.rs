//! A place in an image, as a model gave it.

use crate::task::{Point, Rect};

/// For answers that state no confidence. A bare point is too weak to click without a second look.
const BOX_CONFIDENCE: f64 = 0.8;
const POINT_CONFIDENCE: f64 = 0.5;

/// Positions are fractions of the image.
#[derive(Debug, Clone, PartialEq)]
pub struct Located {
    pub point: Point,
    pub area: Option<Rect>,
    pub confidence: f64,
    /// The model thinks that pressing it pays or cannot be undone.
    pub risky: bool,
}

impl Located {
    /// `None` unless the box has an area and lies in the image, and the point lies in both.
    pub fn checked(area: Option<Rect>, point: Option<Point>, confidence: Option<f64>, risky: bool) -> Option<Self> {
        let centre = area.map(|area| Point { x: area.x + area.width / 2.0, y: area.y + area.height / 2.0 });
        let point = point.or(centre)?;
        let confidence = confidence.unwrap_or(if area.is_some() { BOX_CONFIDENCE } else { POINT_CONFIDENCE });
        let bounds = area.unwrap_or(Rect { x: 0.0, y: 0.0, width: 1.0, height: 1.0 });
        let spans = |start: f64, length: f64, at: f64| {
            start >= 0.0 && length > 0.0 && start + length <= 1.0 + 1e-9 && (start..start + length).contains(&at)
        };
        let sound = spans(bounds.x, bounds.width, point.x) && spans(bounds.y, bounds.height, point.y);
        (sound && (0.0..=1.0).contains(&confidence)).then_some(Self { point, area, confidence, risky })
    }
}
