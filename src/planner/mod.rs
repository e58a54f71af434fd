//! The LLM: it plans, rescues and shapes output.

pub struct Planner {}
