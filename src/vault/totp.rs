//! One-time codes as authenticator apps make them (RFC 6238: SHA-1, 30 seconds, 6 digits).

use anyhow::{Context, Result};
use data_encoding::BASE32_NOPAD;
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;

/// How long one code lasts.
pub const PERIOD_SECONDS: u64 = 30;

/// The seed may be written as sites show it: in either case, in groups, with or without padding.
pub fn code(seed_base32: &str, unix_seconds: u64) -> Result<String> {
    let mut mac = Hmac::<Sha1>::new_from_slice(&decode(seed_base32)?)?;
    mac.update(&(unix_seconds / PERIOD_SECONDS).to_be_bytes());
    let digest = mac.finalize().into_bytes();
    let at = usize::from(digest[19] & 0xf);
    let number = u32::from_be_bytes([digest[at] & 0x7f, digest[at + 1], digest[at + 2], digest[at + 3]]);
    Ok(format!("{:06}", number % 1_000_000))
}

fn decode(seed: &str) -> Result<Vec<u8>> {
    let mut base32 = BASE32_NOPAD.specification();
    // Many sites draw random letters rather than encode random bytes.
    base32.check_trailing_bits = false;
    let mut digits: Vec<u8> = seed.to_ascii_uppercase().bytes().filter(|digit| !b" -=\t\r\n".contains(digit)).collect();
    // For the same reason, the last digit may belong to no byte.
    digits.truncate((digits.len() * 5 / 8 * 8).div_ceil(5));
    let key = base32.encoding()?.decode(&digits).ok();
    key.filter(|key| !key.is_empty()).context("A TOTP seed must be base32: the letters A to Z and the digits 2 to 7.")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn matches_the_vectors_of_rfc_6238() {
        let vectors = [
            (59, "287082"),
            (1_111_111_109, "081804"),
            (1_111_111_111, "050471"),
            (1_234_567_890, "005924"),
            (2_000_000_000, "279037"),
            (20_000_000_000, "353130"),
        ];
        for (time, expected) in vectors {
            assert_eq!(code(SEED, time).unwrap(), expected);
        }
    }

    #[test]
    fn takes_a_seed_as_sites_show_it() {
        assert_eq!(code("gezd gnbv gy3t qojq-gezd gnbv gy3t qojq==", 59).unwrap(), "287082");
        assert_eq!(code(&format!("{SEED}A"), 59).unwrap(), "287082");
        assert!((16..=SEED.len()).all(|length| code(&SEED[..length], 59).is_ok()));
    }

    #[test]
    fn refuses_a_bad_seed_without_repeating_it() {
        assert!(code("", 0).is_err());
        assert!(!code("not base 32: 1890", 0).unwrap_err().to_string().contains("1890"));
    }
}
