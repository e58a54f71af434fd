//! Errand runs hosted browser tasks. The product is the `errand` binary and its HTTP API;
//! `docs/architecture.md` explains the modules below, whose imports run downward only.

mod cli;

mod api;
mod console;
mod demo;

mod worker;

mod config;
mod metrics;

mod engine;

mod models;

mod pace;
mod page;
mod prefer;

mod browser;

mod dom;

mod store;

mod egress;
mod vault;

mod task;
mod text;

pub use cli::main;

#[cfg(test)]
mod property;
#[cfg(test)]
#[path = "../tests/it/support/models/mod.rs"]
mod stand_ins;
