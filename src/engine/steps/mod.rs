//! The steps, a file for each family. All are built from `ground`, `press` and `act`, so none can skip the gate.

mod calendar;
mod choose;
mod columns;
mod conditions;
mod date_parts;
mod enter;
mod extract;
mod files;
mod keys;
mod labels;
mod listing;
mod moves;
mod navigate;
mod paging;
mod pick;
mod pointer;
mod pursue;
mod read;
mod slider;
mod suggestions;
mod values;

pub use keys::{clipboard_use, default_button};
