//! The ladder from words to one thing on the page: code, memory, the judge, a person. It gives the page no input.

pub mod candidates;
pub mod choice;
pub mod lists;
pub mod target;
mod tooltips;
mod vision;
