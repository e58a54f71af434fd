//! What may be pressed, what has been, and what may be done again in a new browser. No I/O.

pub mod commit_log;
pub mod gate;
pub mod grant;
pub mod likeness;
pub mod refusal;
pub mod replay_log;
pub mod requests;
