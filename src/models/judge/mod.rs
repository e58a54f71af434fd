//! Typed questions, and the two who answer them: Jev, and a local judge that matches words.

mod answer;
mod config;
mod interface;
mod jev;
mod packing;
mod question;
mod vote;
mod wire;
mod words;

pub use answer::{Answers, Chosen, JudgeError};
pub use config::JudgeConfig;
pub use interface::Judge;
pub use jev::Jev;
pub use question::{Choice, Question, Request};
pub use words::WordJudge;

#[cfg(test)]
mod tests;
