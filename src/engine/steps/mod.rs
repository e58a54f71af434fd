//! The steps, a file for each family. All are built from `ground`, `press` and `act`, so none can skip the gate.

mod calendar;
mod choose;
mod conditions;
mod enter;
mod extract;
mod files;
mod keys;
mod listing;
mod moves;
mod navigate;
mod pick;
mod pointer;
mod pursue;
mod read;
mod slider;
mod suggestions;

pub use keys::clipboard_use;
