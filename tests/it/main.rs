//! The integration tests. They run the `errand` binary on real Postgres and real Chrome.

mod support;

mod api;
mod pages;
