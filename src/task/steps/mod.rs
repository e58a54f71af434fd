//! The step language. `action.rs` lists the steps, and each family's file says all that is known of its own.

mod action;
mod checks;
mod choose;
mod compute;
mod condition;
mod effect;
mod files;
mod flow;
mod instruction;
mod keyboard;
mod kind;
mod lists;
mod navigate;
mod pointer;
mod read;
mod shorthand;
mod target;
mod validator;

pub use action::*;
pub use choose::Choose;
pub use compute::{Collect, Fail};
pub use condition::Condition;
pub use effect::{Pressed, Reach};
pub use files::{Download, PageFormat, Save, Upload};
pub use flow::CAUGHT;
pub use keyboard::Slot;
pub use lists::{ALL_FIELDS, Extract, MAX_ROWS, Pick};
pub use pointer::{Drag, Edge, Offset, Scroll};
pub use read::{Read, ValueKind};
pub use target::Target;
pub(super) use validator::{Author, Validator};
