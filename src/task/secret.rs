//! Text to type that nobody may read back.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::decode::{Faults, child};
use super::hosts;
use super::wire::{Shorthand, shorthand_schema};

/// Text to type that nobody may read back.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Shorthand<SecretFields>", into = "Shorthand<SecretFields>")]
pub struct Secret {
    pub material: SecretMaterial,
    /// Where it may be typed, on any port. Empty means the site of the task's `url`.
    pub hosts: Vec<String>,
}

#[derive(Clone)]
pub enum SecretMaterial {
    Text(String),
    /// A base32 seed, typed as the code of the moment.
    Totp(String),
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

impl Secret {
    pub(super) fn validate(&self, pointer: &str, faults: &mut Faults) {
        hosts::validate_patterns(faults, &child(pointer, "hosts"), &self.hosts);
        match &self.material {
            SecretMaterial::Text(text) => faults.require(!text.trim().is_empty(), pointer, "must not be empty"),
            SecretMaterial::Totp(seed) => {
                faults.require(is_totp_seed(seed), &child(pointer, "totp"), "must be 16 or more base32 digits");
            }
        }
    }
}

/// Authenticator apps show seeds in either case, in groups and sometimes padded.
fn is_totp_seed(seed: &str) -> bool {
    let digits: Vec<char> = seed.trim_end_matches('=').chars().filter(|digit| !matches!(digit, ' ' | '-')).collect();
    digits.len() >= 16 && digits.iter().all(|digit| digit.is_ascii_alphabetic() || ('2'..='7').contains(digit))
}

shorthand_schema!(
    Secret,
    SecretFields,
    "Text to type that nobody may read back.",
    ["correct horse", {"value": "4111111111111111", "hosts": ["pay.example"]}]
);

/// A secret with one of `value` or `totp`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// A base32 seed, typed as the code of the moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    totp: Option<String>,
    /// Where it may be typed, as hosts or `*.suffix`, on any port. By default, the site of the task's `url`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
}

impl TryFrom<Shorthand<SecretFields>> for Secret {
    type Error = &'static str;
    fn try_from(wire: Shorthand<SecretFields>) -> Result<Self, Self::Error> {
        let (material, hosts) = match wire {
            Shorthand::Words(text) => (SecretMaterial::Text(text), Vec::new()),
            Shorthand::Full(SecretFields { value, totp, hosts }) => match (value, totp) {
                (Some(text), None) => (SecretMaterial::Text(text), hosts),
                (None, Some(seed)) => (SecretMaterial::Totp(seed), hosts),
                _ => return Err("a secret needs exactly one of `value` and `totp`"),
            },
        };
        Ok(Self { material, hosts })
    }
}

impl From<Secret> for Shorthand<SecretFields> {
    fn from(Secret { material, hosts }: Secret) -> Self {
        match material {
            SecretMaterial::Text(text) if hosts.is_empty() => Self::Words(text),
            SecretMaterial::Text(text) => Self::Full(SecretFields { value: Some(text), totp: None, hosts }),
            SecretMaterial::Totp(seed) => Self::Full(SecretFields { value: None, totp: Some(seed), hosts }),
        }
    }
}
