//! Encrypting and masking secrets.

mod cipher;
mod echo;
mod layers;
mod mask;
mod request;
mod tokens;
pub mod totp;

pub use cipher::Vault;
pub use mask::Masker;
pub use request::{mask_inputs, mask_request, masker_for, shown_definition, shown_request, shown_webhook};
pub use tokens::is_credential;
