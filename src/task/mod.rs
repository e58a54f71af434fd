//! The vocabulary that every other module speaks: specs, steps, statuses, pauses and the journal. No I/O.

mod check_answer;
mod check_spec;
mod check_steps;
mod decode;
mod describe;
mod hosts;
mod journal;
mod key;
mod output_schema;
mod pause;
pub mod plain;
mod records;
mod spec;
mod status;
mod step;
mod storage;
mod strict;
mod takeover;
pub mod template;
mod wire;

pub use check_spec::{PLAIN_NAME_RULE, is_plain_name};
pub use check_steps::parse_steps;
pub use decode::{FieldError, decode, decode_bounded};
pub use hosts::{host_matches, same_site};
pub use journal::*;
pub use key::Key;
pub use output_schema::compile_schema;
pub use pause::*;
pub use records::*;
pub use spec::*;
pub use status::*;
pub use step::*;
pub use storage::*;
pub use takeover::*;
pub use template::TextUse;

#[cfg(test)]
mod tests;
