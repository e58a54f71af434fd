//! The vocabulary that every other module speaks: specs, steps, statuses, pauses and the journal. No I/O.

mod body;
mod check_steps;
mod cookie;
mod decode;
mod definition;
mod hosts;
mod ids;
mod invocation;
mod journal;
mod key;
mod output_schema;
mod pause;
pub mod plain;
mod private;
mod records;
mod secret;
mod settings;
mod spec;
mod status;
mod steps;
mod storage;
mod strict;
mod takeover;
pub mod template;
mod view;
mod wire;
mod wording;

pub use body::TaskBody;
pub use cookie::*;
pub use decode::{FieldError, decode, decode_bounded};
pub use definition::*;
pub use hosts::{host_matches, same_site};
pub use ids::*;
pub use invocation::*;
pub use journal::*;
pub use key::{ClipboardUse, Key};
pub use output_schema::compile_schema;
pub use pause::*;
pub use private::{is_card_digits, private_texts};
pub use records::*;
pub use secret::{Secret, SecretMaterial};
pub use settings::*;
pub use spec::*;
pub use status::*;
pub use steps::*;
pub use storage::*;
pub use takeover::*;
pub use template::TextUse;
pub use view::*;

#[cfg(test)]
mod tests;
