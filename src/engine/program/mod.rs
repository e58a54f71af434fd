//! A task as a program: where it is in its steps, and what its names stand for. No I/O.

mod failure;
mod position;
mod script;
mod state;
mod variables;

pub use failure::Failure;
pub use position::{Frame, FrameKind, Opinion, Pin, Position, Rounds, Turn};
pub use script::names_in;
pub use state::{Conclusion, Program, Wheel};
pub use variables::{Typed, Unfilled, Variables, names_password};
