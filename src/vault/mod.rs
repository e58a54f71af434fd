//! Encrypting and masking secrets.

mod cipher;
mod echo;
mod mask;
pub mod totp;

pub use cipher::Vault;
pub use mask::Masker;
