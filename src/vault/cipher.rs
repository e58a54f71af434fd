//! Encryption at rest.
//!
//! A ciphertext is a version byte, the id of its key, a random nonce, and then XChaCha20-Poly1305's output.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use data_encoding::{HEXLOWER, HEXLOWER_PERMISSIVE};
use sha2::{Digest, Sha256};

const VERSION: u8 = 1;
const ID_BYTES: usize = 8;
const NONCE_BYTES: usize = 24;

/// Seals with the current key, and opens with it or any older one.
#[derive(Clone)]
pub struct Vault {
    current: Arc<Key>,
    older: Arc<[Key]>,
}

struct Key {
    id: [u8; ID_BYTES],
    cipher: XChaCha20Poly1305,
}

impl Key {
    fn parse(hex: &str) -> Option<Self> {
        let bytes = HEXLOWER_PERMISSIVE.decode(hex.trim().as_bytes()).ok()?;
        let cipher = XChaCha20Poly1305::new_from_slice(&bytes).ok()?;
        let digest = Sha256::new().chain_update("errand key id").chain_update(&bytes).finalize();
        Some(Self { id: *digest.first_chunk()?, cipher })
    }

    /// What is authenticated but not encrypted.
    fn associated(&self, context: &str) -> Vec<u8> {
        [&[VERSION][..], &self.id, context.as_bytes()].concat()
    }
}

impl Vault {
    /// Each key is 64 hex digits.
    pub fn new(current: &str, older: &[String]) -> Result<Self> {
        let current = Key::parse(current)
            .context("ERRAND_SECRET_KEY must be 64 hex digits. Make one with `openssl rand -hex 32`.")?;
        let older = older.iter().enumerate().map(|(index, hex)| {
            Key::parse(hex).with_context(|| format!("Older secret key number {} is not 64 hex digits.", index + 1))
        });
        Ok(Self { current: Arc::new(current), older: older.collect::<Result<_>>()? })
    }

    /// A new random key, as 64 hex digits.
    pub fn generate_key() -> String {
        HEXLOWER.encode(&rand::random::<[u8; 32]>())
    }

    /// How everything sealed with the current key begins.
    pub fn prefix(&self) -> Vec<u8> {
        [&[VERSION][..], &self.current.id].concat()
    }

    /// `context` says what the bytes are and whose, so that a ciphertext moved to another row does not open.
    pub fn seal(&self, plain: &[u8], context: &str) -> Vec<u8> {
        let key = &self.current;
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let body = key
            .cipher
            .encrypt(&XNonce::from(nonce), Payload { msg: plain, aad: &key.associated(context) })
            .expect("the cipher takes messages of up to 256 GiB");
        [&[VERSION][..], &key.id, &nonce, &body].concat()
    }

    pub fn open(&self, sealed: &[u8], context: &str) -> Result<Vec<u8>> {
        let damaged = || anyhow!("The encrypted data is damaged, or belongs to something else.");
        let (&version, rest) = sealed.split_first().ok_or_else(damaged)?;
        if version != VERSION {
            bail!("The encrypted data has format {version}, which this release does not know.");
        }
        let (id, rest) = rest.split_first_chunk::<ID_BYTES>().ok_or_else(damaged)?;
        let (nonce, body) = rest.split_first_chunk::<NONCE_BYTES>().ok_or_else(damaged)?;
        let Some(key) = self.older.iter().chain([&*self.current]).find(|key| key.id == *id) else {
            bail!(
                "The data was encrypted with key {}, but ERRAND_SECRET_KEY is key {}.",
                HEXLOWER.encode(id),
                HEXLOWER.encode(&self.current.id)
            );
        };
        let payload = Payload { msg: body, aad: &key.associated(context) };
        key.cipher.decrypt(&XNonce::from(*nonce), payload).map_err(|_| damaged())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fresh() -> Vault {
        Vault::new(&Vault::generate_key(), &[]).unwrap()
    }

    #[test]
    fn opens_what_it_sealed_only_in_the_same_context() {
        let vault = fresh();
        let sealed = vault.seal(b"hunter2", "task a");
        assert_ne!(sealed, vault.seal(b"hunter2", "task a"));
        assert_eq!(vault.open(&sealed, "task a").unwrap(), b"hunter2");
        assert!(vault.open(&sealed, "task b").is_err());
    }

    #[test]
    fn refuses_any_changed_or_shortened_ciphertext() {
        let vault = fresh();
        let sealed = vault.seal(b"hunter2", "");
        for index in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[index] ^= 1;
            assert!(vault.open(&changed, "").is_err());
            assert!(vault.open(&sealed[..index], "").is_err());
        }
    }

    #[test]
    fn a_rotated_key_still_opens_old_data_and_a_missing_one_is_named() {
        let (old, new) = (Vault::generate_key(), Vault::generate_key());
        let sealed = Vault::new(&old, &[]).unwrap().seal(b"cookie", "profile");
        let (rotated, only_new) = (Vault::new(&new, &[old]).unwrap(), Vault::new(&new, &[]).unwrap());
        assert_eq!(rotated.open(&sealed, "profile").unwrap(), b"cookie");
        assert_eq!(only_new.open(&rotated.seal(b"later", ""), "").unwrap(), b"later");
        assert!(only_new.open(&sealed, "profile").unwrap_err().to_string().contains("ERRAND_SECRET_KEY"));
    }

    #[test]
    fn a_key_must_be_64_hex_digits() {
        for bad in ["", "abcd", &"g".repeat(64), &"a".repeat(66)] {
            assert!(Vault::new(bad, &[]).is_err(), "{bad}");
        }
        assert!(Vault::new(&format!("{}\n", "A".repeat(64)), &[]).is_ok());
    }
}
