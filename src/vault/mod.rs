//! Encrypting and masking secrets.

mod mask;

pub use mask::Masker;
