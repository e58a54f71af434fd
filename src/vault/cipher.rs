//! Encryption at rest.
//!
//! A ciphertext is a version byte, the id of its key, a random nonce, and then XChaCha20-Poly1305's output.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use chacha20::{R20, hchacha};
use data_encoding::{HEXLOWER, HEXLOWER_PERMISSIVE};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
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
    secret: [u8; 32],
}

impl Key {
    fn parse(hex: &str) -> Option<Self> {
        let secret: [u8; 32] = HEXLOWER_PERMISSIVE.decode(hex.trim().as_bytes()).ok()?.try_into().ok()?;
        let digest = Sha256::new().chain_update("errand key id").chain_update(secret).finalize();
        Some(Self { id: *digest.first_chunk()?, secret })
    }

    /// XChaCha20 is ChaCha20 under a key that HChaCha20 makes from the nonce's first 16 bytes. ring's ChaCha20 is
    /// assembly. The pure Rust one is compiled at this crate's low `opt-level`, where a large login takes seconds.
    fn cipher(&self, nonce: &[u8; NONCE_BYTES]) -> (LessSafeKey, Nonce) {
        let (mut head, mut tail) = ([0; 16], [0; 12]);
        head.copy_from_slice(&nonce[..16]);
        tail[4..].copy_from_slice(&nonce[16..]);
        let subkey = hchacha::<R20>(&self.secret.into(), &head.into());
        let key = UnboundKey::new(&CHACHA20_POLY1305, &subkey).expect("the subkey has 32 bytes");
        (LessSafeKey::new(key), Nonce::assume_unique_for_key(tail))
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
        let ((cipher, short_nonce), mut body) = (key.cipher(&nonce), plain.to_vec());
        let tag = cipher
            .seal_in_place_separate_tag(short_nonce, Aad::from(key.associated(context)), &mut body)
            .expect("the cipher takes messages of up to 256 GiB");
        [&[VERSION][..], &key.id, &nonce, &body, tag.as_ref()].concat()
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
        let ((cipher, short_nonce), mut plain) = (key.cipher(nonce), body.to_vec());
        let opened = cipher.open_in_place(short_nonce, Aad::from(key.associated(context)), &mut plain);
        let length = opened.map_err(|_| damaged())?.len();
        plain.truncate(length);
        Ok(plain)
    }
}

#[cfg(test)]
mod tests {
    use chacha20poly1305::XChaCha20Poly1305;
    use chacha20poly1305::aead::{Aead, KeyInit, Payload};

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
    fn another_implementation_of_the_cipher_agrees() {
        let vault = fresh();
        let (other, aad) = (XChaCha20Poly1305::new(&vault.current.secret.into()), vault.current.associated("task"));
        for length in [0, 1, 63, 64, 65, 1000] {
            let plain: Vec<u8> = (0..=255).cycle().take(length).collect();
            let sealed = vault.seal(&plain, "task");
            let (nonce, body) = sealed[1 + ID_BYTES..].split_first_chunk::<NONCE_BYTES>().unwrap();
            assert_eq!(body, other.encrypt(nonce.into(), Payload { msg: &plain, aad: &aad }).unwrap());
            assert_eq!(vault.open(&sealed, "task").unwrap(), plain);
        }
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
