//! The vocabulary that every other module speaks: specs, steps, statuses, pauses and the journal. No I/O.

mod journal;
mod pause;
mod records;
mod spec;
mod status;
mod step;
mod storage;
mod takeover;

pub use journal::*;
pub use pause::*;
pub use records::*;
pub use spec::*;
pub use status::*;
pub use step::*;
pub use storage::*;
pub use takeover::*;
