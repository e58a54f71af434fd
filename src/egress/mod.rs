//! Where connections may go.
//!
//! A name is resolved once, the rules are applied to its addresses, and only those addresses are dialled, so a
//! name that changes its answer gains nothing.

mod client;
mod guard;
mod proxy;
mod route;
mod rules;
#[cfg(test)]
mod tests;

pub use client::{GuardedClient, install_tls, is_loopback};
pub use guard::{Fault, Guard};
pub use proxy::Proxy;
