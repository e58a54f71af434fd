//! The list of steps. A new one needs a line in it, and a [`Kind`] in its family's file.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choose::{self, Choose};
use super::compute::{self, Collect, Fail};
use super::condition::Condition;
use super::effect::{Effect, Reach};
use super::files::{Download, Save, Upload};
use super::keyboard::{self, Slot};
use super::kind::{Kind, Parts};
use super::lists::{Extract, Pick};
use super::pointer::{self, Drag, Scroll};
use super::read::Read;
use super::target::Target;
use super::validator::Validator;
use super::{checks, instruction, navigate};
use crate::task::template::TextUse;

/// A variant's pattern, which binds its payload to `$step`.
macro_rules! pattern {
    ($step:ident, $variant:ident {}) => {
        Action::$variant {}
    };
    ($step:ident, $variant:ident $payload:tt) => {
        Action::$variant($step)
    };
}

/// The payload that `pattern!` bound.
macro_rules! payload {
    ($step:ident, {}) => {
        &mut []
    };
    ($step:ident, $payload:tt) => {
        $step
    };
}

/// Defines `Action` from lines of `"key": Variant(Payload) => Kind, holds ["key": field];`, with the methods that
/// need an arm for each variant.
macro_rules! actions {
    ($(
        $(#[$($attribute:tt)*])*
        $key:literal: $variant:ident $payload:tt => $kind:ty $(, holds [$($branch:literal: $field:ident),+])?;
    )+) => {
        /// What a step does.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        pub enum Action {
            $($(#[$($attribute)*])* $variant $payload,)+
        }

        impl Action {
            /// The step's key on the wire.
            pub fn keyword(&self) -> &'static str {
                match self { $(Self::$variant { .. } => $key,)+ }
            }

            /// The lists of steps inside this one, each with its key on the wire.
            pub fn branches(&self) -> Vec<(&'static str, &[Step])> {
                match self {
                    $(Self::$variant { $(0: $variant { $($field,)+ .. },)? .. } => vec![$($(($branch, $field)),+)?],)+
                }
            }

            pub fn branches_mut(&mut self) -> Vec<&mut Vec<Step>> {
                match self { $(Self::$variant { $(0: $variant { $($field,)+ .. },)? .. } => vec![$($($field),+)?],)+ }
            }

            /// The names of the records that this step writes.
            pub fn record_names(&self) -> Vec<&str> {
                match self { $(pattern!(it, $variant $payload) => <$kind>::records(payload!(it, $payload)),)+ }
            }

            /// What it may do to the page, its nested steps apart.
            pub fn effect(&self) -> Effect<'_> {
                match self { $(pattern!(it, $variant $payload) => <$kind>::effect(payload!(it, $payload)),)+ }
            }

            pub(in crate::task) fn member(&self, branch: &str) -> Option<&str> {
                match self { $(pattern!(it, $variant $payload) => <$kind>::member(payload!(it, $payload), branch),)+ }
            }

            pub(in crate::task) fn validate(&self, at: &str, check: &mut Validator) {
                match self {
                    $(pattern!(it, $variant $payload) => <$kind>::validate(payload!(it, $payload), at, check),)+
                }
            }

            fn describe(&self) -> String {
                match self { $(pattern!(it, $variant $payload) => <$kind>::describe(payload!(it, $payload)),)+ }
            }

            fn parts(&mut self) -> Parts<'_> {
                match self { $(pattern!(it, $variant $payload) => <$kind>::parts(payload!(it, $payload)),)+ }
            }
        }
    };
}

actions! {
    /// Looks, decides and acts until the words are done.
    "do": Do(String) => instruction::Do;
    /// Navigates. A relative address resolves against the page.
    "open": Open(String) => navigate::Open;
    /// Goes back one page.
    "back": Back {} => navigate::Back;
    /// One press.
    "click": Click(Target) => pointer::Click;
    /// Two presses in quick succession.
    "double_click": DoubleClick(Target) => pointer::DoubleClick;
    /// A press of the right button, for a menu that the page draws.
    "right_click": RightClick(Target) => pointer::RightClick;
    /// Moves the pointer over the target.
    "hover": Hover(Target) => pointer::Hover;
    /// Fills each field in order, reads it back and commits a matching suggestion.
    #[serde(with = "keyboard::slots")]
    #[schema(value_type = keyboard::Slots)]
    "enter": Enter(Vec<Slot>) => keyboard::Enter;
    "choose": Choose(Choose) => Choose;
    /// Sets a checkbox, switch or radio, pressing only if needed.
    "check": Check(Target) => choose::Check;
    /// Clears a checkbox or switch, pressing only if needed.
    "uncheck": Uncheck(Target) => choose::Uncheck;
    /// A key or chord, named as in Playwright: `Enter`, `Control+a`.
    "press": Press(String) => keyboard::Press;
    "scroll": Scroll(Scroll) => Scroll;
    "drag": Drag(Drag) => Drag;
    "upload": Upload(Upload) => Upload;
    "download": Download(Download) => Download;
    "save": Save(Save) => Save;
    "pick": Pick(Pick) => Pick;
    "read": Read(Read) => Read;
    "extract": Extract(Extract) => Extract;
    "collect": Collect(Collect) => Collect;
    /// Records the value of each expression under its name, in order.
    "set": Set(IndexMap<String, String>) => compute::Set;
    /// Fails unless the condition holds now.
    "verify": Verify(Condition) => checks::Verify;
    /// Fails unless the condition holds within 30 seconds, or the step's `timeout`.
    "wait_for": WaitFor(Condition) => checks::WaitFor;
    "if": If(If) => If, holds ["then": then, "else": otherwise];
    "repeat_until": RepeatUntil(RepeatUntil) => RepeatUntil, holds ["steps": steps];
    "for_each": ForEach(ForEach) => ForEach, holds ["steps": steps];
    "try": Try(Try) => Try, holds ["steps": steps, "catch": catch];
    "fail": Fail(Fail) => Fail;
    /// A click that asks for approval first, whatever the policy and wording.
    "stop_before": StopBefore(Target) => pointer::StopBefore;
}

impl Action {
    /// Whether it is a `verify` or a `wait_for`.
    pub fn is_check(&self) -> bool {
        self.effect().reach == Reach::Checks
    }

    /// Every string of this step that may hold `${name}`, its condition's included, but none of its nested steps'.
    pub fn texts_mut(&mut self) -> Vec<(TextUse, &mut String)> {
        let mut parts = self.parts();
        for Target { name, role, within, css, test_id, .. } in std::mem::take(&mut parts.targets) {
            parts = parts.texts(name.iter_mut().chain(role).chain(within).chain(test_id));
            parts.texts.extend(css.iter_mut().map(|selector| (TextUse::Selector, selector)));
        }
        parts.texts
    }

    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        self.parts().targets
    }

    /// The expressions of its condition, each with the place for whether it holds.
    pub fn verdicts_mut(&mut self) -> Vec<(&str, &mut Option<bool>)> {
        self.parts().verdicts
    }
}

impl Display for Action {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(&self.describe())
    }
}

/// `shorthand.rs` says how it is written.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub action: Action,
    /// Seconds to wait for the step's target or condition.
    pub timeout: Option<f64>,
    pub allow: Option<Allow>,
}

/// The policy that is `allow` for one step alone, and the steps inside it. No model may write it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Allow {
    Irreversible,
    Payment,
}

impl Step {
    /// Whether it, or a step inside it, allows that.
    pub fn allows(&self, what: Allow) -> bool {
        self.with_nested().iter().any(|step| step.allow == Some(what))
    }

    /// Itself, then every step inside it.
    pub fn with_nested(&self) -> Vec<&Self> {
        let inner = self.action.branches().into_iter().flat_map(|(_, steps)| steps);
        std::iter::once(self).chain(inner.flat_map(Self::with_nested)).collect()
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, timeout: None, allow: None }
    }
}

impl Display for Step {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        self.action.fmt(formatter)
    }
}

/// Runs one of two lists of steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct If {
    pub condition: Condition,
    #[schema(no_recursion)]
    pub then: Vec<Step>,
    #[serde(rename = "else", default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub otherwise: Vec<Step>,
}

/// Runs steps until a condition holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RepeatUntil {
    pub condition: Condition,
    #[schema(no_recursion)]
    pub steps: Vec<Step>,
    /// The most rounds. The step fails if the condition still does not hold.
    pub max: usize,
}

/// Runs steps once for each member of a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ForEach {
    /// The name of an input list or of extracted rows.
    #[serde(rename = "in")]
    pub list: String,
    /// The name of each member, as in `${row.title}`.
    #[serde(rename = "as")]
    pub item: String,
    #[schema(no_recursion)]
    pub steps: Vec<Step>,
}

/// Runs steps, and goes on even if one of them fails.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Try {
    #[schema(no_recursion)]
    pub steps: Vec<Step>,
    /// Run after a failure, with `${error.code}`, `${error.message}` and `${error.step}`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub catch: Vec<Step>,
}
