//! One-time codes as authenticator apps make them (RFC 6238).

use anyhow::{Context, Result, anyhow};
use data_encoding::BASE32_NOPAD;
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use crate::task::TotpKey;

/// `key` is an `otpauth://` address, or a seed as sites show it: in either case, in groups, with or without padding.
pub fn code(key: &str, unix_seconds: u64) -> Result<String> {
    let TotpKey { seed, digits, period, algorithm } = TotpKey::parse(key).map_err(|rule| anyhow!("it {rule}"))?;
    let (seed, count) = (decode(&seed)?, unix_seconds / period);
    let digest = match algorithm.as_str() {
        "SHA256" => sign::<Hmac<Sha256>>(&seed, count),
        "SHA512" => sign::<Hmac<Sha512>>(&seed, count),
        _ => sign::<Hmac<Sha1>>(&seed, count),
    }?;
    let at = usize::from(digest[digest.len() - 1] & 0xf);
    let number = u32::from_be_bytes([digest[at] & 0x7f, digest[at + 1], digest[at + 2], digest[at + 3]]);
    Ok(format!("{:01$}", number % 10_u32.pow(digits), digits as usize))
}

fn sign<M: Mac + KeyInit>(seed: &[u8], count: u64) -> Result<Vec<u8>> {
    Ok(M::new_from_slice(seed)?.chain_update(count.to_be_bytes()).finalize().into_bytes().to_vec())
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
    fn an_otpauth_address_sets_the_digits_and_the_algorithm() {
        let address = format!("otpauth://totp/Shop:me?secret={SEED}GEZDGNBVGY3TQOJQGEZA&algorithm=sha256&digits=8");
        assert_eq!(code(&address, 59).unwrap(), "46119246");
        assert_eq!(code(&format!("otpauth://totp/me?secret={SEED}&period=60"), 119).unwrap(), "287082");
        assert!(code(&format!("otpauth://hotp/me?secret={SEED}"), 59).is_err());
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
