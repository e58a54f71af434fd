//! A page as data, and all that can be told from it without touching it. No I/O.

pub mod amounts;
pub mod approval;
pub mod calendar;
pub mod changes;
mod charges;
pub mod choices;
pub mod complaints;
pub mod conditions;
mod control;
pub mod date_parts;
pub mod describe;
pub mod fields;
mod fingerprint;
pub mod forms;
pub mod grades;
pub mod labels;
pub mod layers;
pub mod layout;
pub mod lines;
pub mod lists;
pub mod markdown;
pub mod markup;
pub mod matching;
mod mentions;
mod naming;
mod navigation;
pub mod options;
mod pairs;
pub mod pointing;
pub mod points;
pub mod private;
pub mod reading;
pub mod reply;
pub mod risk;
mod role;
pub mod scopes;
pub mod segments;
mod snapshot;
pub mod sources;
mod steppers;
pub mod suggestions;
pub mod surroundings;
pub mod tables;
pub mod targets;
pub mod values;
pub mod verdict;
pub mod walls;
pub mod within;

pub use control::{Control, Field, SelectOption, rect_of};
pub use fingerprint::{Fingerprint, find_again};
pub use role::Role;
pub use snapshot::{Dialog, DialogKind, DocumentId, Found, Frame, Handle, Node, Snapshot, host_of};

#[cfg(test)]
pub mod tests;
