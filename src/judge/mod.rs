//! Typed questions, and the two who answer them.

pub struct Judge {}
