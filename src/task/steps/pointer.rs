//! What the mouse does: `click`, `stop_before`, `hover`, `scroll` and `drag`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;
use crate::task::wording::clause;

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

/// A pointer or HTML5 drag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Drag {
    pub what: Target,
    pub to: Target,
}

impl Kind for Drag {
    type Payload = Self;

    fn describe(drag: &Self) -> String {
        format!("drag {} to {}", drag.what, drag.to)
    }

    fn parts(drag: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut drag.what, &mut drag.to])
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }
}
