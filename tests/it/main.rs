//! The integration tests. They run the `errand` binary on real Postgres and real Chrome.
//!
//! Mark a test, async or not, with `#[apply(test!)]`. Each page case is a test too.

#[macro_use]
extern crate macro_rules_attribute;

#[macro_use]
mod harness;
mod support;

mod cli;
mod console;
mod egress;
mod examples;
mod goals;
mod journeys;
mod mcp;
mod pages;
mod service;
mod source;

fn main() -> std::process::ExitCode {
    harness::run(pages::trials())
}
