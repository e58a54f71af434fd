//! All SQL, as free functions in a file for each table. Postgres is the queue, the lock and the log.
//!
//! Queries are checked at compile time against `.sqlx/`, which `scripts/prepare-sql` writes.

pub mod batch_rows;
pub mod batches;
pub mod blobs;
mod bucket;
mod cluster;
pub mod commands;
mod connection;
mod error;
pub mod feeder;
pub mod files;
pub mod fleet;
pub mod health;
pub mod journal;
mod key_proofs;
pub mod launch;
mod lease;
pub mod leases;
mod locked_task;
pub mod memory;
mod open;
pub mod outbox;
pub mod pictures;
pub mod profiles;
pub mod records;
pub mod relay;
pub mod remask;
pub mod schedules;
mod sealing;
pub mod secret_keys;
pub mod secrets;
mod signals;
mod sql;
pub mod sweep;
mod task_row;
pub mod tasks;
pub mod tenants;
#[cfg(test)]
mod tests;
pub mod workflows;

pub use bucket::Bucket;
pub use cluster::Cluster;
pub use connection::{Rules, Store};
pub use error::{Error, Result};
pub use lease::Lease;
pub use locked_task::cancelled;
pub use open::open;
pub use signals::{POLL, Subscription, Topic};
pub use task_row::StoredProgress;
