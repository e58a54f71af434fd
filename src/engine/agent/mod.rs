//! Steps that a model decides on: Jev's next move towards words, and an LLM's plans and rescues. Both are the typed
//! steps that a caller could write, and the runner carries them out alike.

mod calculation;
mod jev;
pub mod llm;
mod moves;
mod table;
mod texts;
pub mod turn;
