//! The integration tests. They run the `errand` binary on real Postgres and real Chrome.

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
