//! What a person sees of a task's browser, and what they can do to it during a pause.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{PageView, Viewport};

/// A box in the window, in CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A place in the window, or a distance, in CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// The page and its controls.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ScreenView {
    #[serde(flatten)]
    pub page: PageView,
    pub viewport: Viewport,
    pub controls: Vec<ControlView>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ControlView {
    /// Names this control in `POST /v1/tasks/{id}/input`.
    pub id: String,
    pub role: String,
    pub name: String,
    /// Where the name came from: `label`, `accessibility`, `text`, `nearby`, `icon` or `none`.
    pub name_from: String,
    pub value: Option<String>,
    /// Any of `disabled`, `read-only`, `required`, `invalid`, `truncated`, `checked`, `selected`, `expanded`, `focused`, `covered`.
    pub state: Vec<String>,
    /// The names of the groups around it, innermost first.
    pub groups: Vec<String>,
    #[serde(rename = "box")]
    pub rect: Rect,
}

/// One input from a person.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PersonInput {
    Click(ClickAt),
    /// Typed into the focused field, and treated as a secret.
    Text(String),
    /// A key or chord, such as `Enter` or `Control+a`.
    Key(String),
    /// Scrolls by this much.
    Scroll(Point),
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum ClickAt {
    Point(Point),
    Control { control: String },
}
