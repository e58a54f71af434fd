//! One model for tables, ARIA grids, grids of plain boxes and cards, built as a person reads them.

mod addresses;
pub mod cards;
pub mod choice;
mod declared;
pub mod fields;
mod find;
mod grid;
mod headers;
pub mod items;
mod joins;
mod model;
pub mod pager;
pub mod ranking;
mod repeats;
pub mod scan;
mod shape;
pub mod sheet;
pub mod stated;
mod sublines;
mod totals;
pub mod virtualised;
pub mod window;

pub use model::{List, Row};
pub use repeats::flat_row;
