//! What a person sees of a task's browser, and what they can do to it during a pause.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FieldError, Key, PageView, Step, Target, Viewport, decode_bounded};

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

impl Point {
    fn check(self, pointer: &str) -> Result<(), Vec<FieldError>> {
        const FURTHEST: f64 = 10_000_000.0;
        let too_far = || vec![FieldError::new(pointer, format!("x and y must be from -{FURTHEST} to {FURTHEST}"))];
        (self.x.abs().max(self.y.abs()) <= FURTHEST).then_some(()).ok_or_else(too_far)
    }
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
    /// Any of `disabled`, `read-only`, `required`, `invalid`, `truncated`, `checked`, `selected`, `expanded`, `focused`, `covered`,
    /// and `secret` for a password or card field.
    pub state: Vec<String>,
    /// The names of the groups around it, innermost first.
    pub groups: Vec<String>,
    #[serde(rename = "box")]
    pub rect: Rect,
    /// The shortest target that names it alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// The labels of a select's options.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

/// What a step could take from one place on the page.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Inspection {
    /// A `read` of the value there.
    pub value: Option<Preview>,
    /// An `extract` of the list around it, with its first rows.
    pub list: Option<Preview>,
}

/// A step, and what it would record.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub step: Step,
    pub gives: serde_json::Value,
}

/// One input from a person.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct PersonInput {
    #[serde(flatten)]
    pub action: PersonAction,
    /// Whether `text` is a secret. It always is in a password or card field.
    #[serde(default = "crate::task::wire::yes")]
    pub secret: bool,
}

impl PersonInput {
    /// `flatten` would lose the place and the cause of an error.
    pub fn parse(body: &serde_json::Value) -> Result<Self, Vec<FieldError>> {
        let mut body = body.clone();
        let secret = body.as_object_mut().and_then(|fields| fields.shift_remove("secret"));
        let secret = secret.map_or(Some(true), |given| given.as_bool());
        let secret = secret.ok_or_else(|| vec![FieldError::new("/secret", "expected true or false")])?;
        let action = decode_bounded(&body)?;
        match &action {
            PersonAction::Key(chord) => drop(Key::parse(chord).map_err(|why| vec![FieldError::new("/key", why)])?),
            PersonAction::Click(ClickAt::Point(point)) => point.check("/click")?,
            PersonAction::Scroll(by) => by.check("/scroll")?,
            PersonAction::Click(ClickAt::Control { .. }) | PersonAction::Text(_) => {}
        }
        Ok(Self { action, secret })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PersonAction {
    Click(ClickAt),
    /// Typed into the focused field.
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
