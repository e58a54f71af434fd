//! Encrypting and masking secrets.

mod cipher;
mod echo;
mod layers;
mod mask;
mod tokens;
pub mod totp;

pub use cipher::Vault;
pub use mask::Masker;
