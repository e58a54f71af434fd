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
pub use request::{mask_request, masker_for};
