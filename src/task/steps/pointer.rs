//! What the mouse does: the three clicks, `stop_before`, `hover`, `scroll` and `drag`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;
use super::validator::Validator;
use crate::task::decode::child;
use crate::task::wording::clause;

/// Wider than any window.
const MAX_OFFSET: f64 = 10_000.0;

pub struct Click;

impl Kind for Click {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("click {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(target: &Target) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([target])
    }
}

pub struct DoubleClick;

impl Kind for DoubleClick {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("double click {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(target: &Target) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([target])
    }
}

pub struct RightClick;

impl Kind for RightClick {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("right click {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(target: &Target) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([target])
    }
}

pub struct StopBefore;

impl Kind for StopBefore {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("stop before {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(target: &Target) -> Effect<'_> {
        Effect::new(Reach::Gated(target)).pressing([target])
    }
}

pub struct Hover;

impl Kind for Hover {
    type Payload = Target;

    fn describe(target: &Target) -> String {
        format!("hover {target}")
    }

    fn parts(target: &mut Target) -> Parts<'_> {
        Parts::default().targets([target])
    }

    fn effect(_: &Target) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }
}

/// Scrolls, for pages that react to it. Other steps scroll by themselves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Scroll {
    pub to: Edge,
    /// What to scroll, if not the page.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    pub within: Option<Target>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edge {
    Top,
    Bottom,
}

impl Kind for Scroll {
    type Payload = Self;

    fn describe(scroll: &Self) -> String {
        let edge = if scroll.to == Edge::Top { "top" } else { "bottom" };
        format!("scroll to the {edge}{}", clause("of", scroll.within.as_ref()))
    }

    fn parts(scroll: &mut Self) -> Parts<'_> {
        Parts::default().targets(&mut scroll.within)
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }
}

/// A pointer or HTML5 drag. It has one of `to` and `by`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Drag {
    pub what: Target,
    /// What to drop it on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Offset>,
}

/// CSS pixels to the right and down. Negative ones go left and up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Offset {
    pub x: f64,
    pub y: f64,
}

impl Kind for Drag {
    type Payload = Self;

    fn describe(drag: &Self) -> String {
        let by = drag.by.map(|Offset { x, y }| format!("{x}, {y} pixels"));
        format!("drag {}{}{}", drag.what, clause("to", drag.to.as_ref()), clause("by", by))
    }

    fn parts(drag: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut drag.what]).targets(&mut drag.to)
    }

    fn effect(drag: &Self) -> Effect<'_> {
        // Dropping something on "Delete" is a press of that, and so is sliding "Slide to pay".
        Effect::new(Reach::MayLeave).pressing([drag.to.as_ref().unwrap_or(&drag.what)])
    }

    fn validate(drag: &Self, at: &str, check: &mut Validator) {
        check.faults.require(drag.to.is_some() != drag.by.is_some(), at, "needs exactly one of `to` and `by`");
        if let Some(by) = drag.by {
            let at = child(at, "by");
            check.faults.require(by != Offset::default(), &at, "needs an `x` or a `y` that is not 0");
            check.faults.range(&child(&at, "x"), by.x, -MAX_OFFSET, MAX_OFFSET);
            check.faults.range(&child(&at, "y"), by.y, -MAX_OFFSET, MAX_OFFSET);
        }
    }
}
