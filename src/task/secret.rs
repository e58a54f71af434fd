//! Text to type that nobody may read back.

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::decode::{Faults, FieldError, child, decode_bounded};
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
    /// A base32 seed or an `otpauth://` address, typed as the code of the moment.
    Totp(String),
}

/// How to make one-time codes.
pub struct TotpKey {
    /// In base32.
    pub seed: String,
    pub digits: u32,
    pub period: u64,
    /// `SHA1`, `SHA256` or `SHA512`.
    pub algorithm: String,
}

impl TotpKey {
    /// No error repeats the text.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let mut key = Self { seed: text.into(), digits: 6, period: 30, algorithm: "SHA1".into() };
        if is_otpauth(text) {
            let address = Url::parse(text.trim()).ok().filter(|address| address.host_str() == Some("totp"));
            for (name, value) in address.ok_or("must be an address that starts with otpauth://totp/")?.query_pairs() {
                match &*name.to_lowercase() {
                    "secret" => key.seed = value.into(),
                    "digits" => key.digits = value.parse().unwrap_or_default(),
                    "period" => key.period = value.parse().unwrap_or_default(),
                    "algorithm" => key.algorithm = value.to_uppercase(),
                    _ => {}
                }
            }
        }
        let is_known = (6..=8).contains(&key.digits)
            && (1..=300).contains(&key.period)
            && matches!(&*key.algorithm, "SHA1" | "SHA256" | "SHA512");
        match (is_totp_seed(&key.seed), is_known) {
            (false, _) => Err("must be 16 or more base32 digits, or an otpauth:// address with such a `secret`"),
            (_, false) => Err("must ask for 6 to 8 `digits`, a `period` of 1 to 300 and SHA1, SHA256 or SHA512"),
            _ => Ok(key),
        }
    }
}

fn is_otpauth(text: &str) -> bool {
    text.trim_start().starts_with("otpauth://")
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
            SecretMaterial::Totp(key) => {
                TotpKey::parse(key).err().into_iter().for_each(|rule| faults.add(&child(pointer, "totp"), rule))
            }
        }
    }

    /// Reads one that is to be stored. It needs `hosts`, or any task could send it anywhere.
    pub fn parse_stored(body: &serde_json::Value) -> Result<Self, Vec<FieldError>> {
        let (secret, mut faults): (Self, _) = (decode_bounded(body)?, Faults::default());
        secret.validate("", &mut faults);
        faults.require(!secret.hosts.is_empty(), "/hosts", "must name the hosts on which it may be typed");
        faults.finish(secret)
    }

    /// The same secret for fewer hosts. `None` if one of them is not among its own.
    pub fn narrowed(self, hosts: Vec<String>) -> Option<Self> {
        let is_own = |wanted: &String| {
            let (host, is_wide) = wanted.strip_prefix("*.").map_or((&**wanted, false), |suffix| (suffix, true));
            self.hosts.iter().any(|own| hosts::host_matches(own, host) && (!is_wide || own.starts_with("*.")))
        };
        if hosts.is_empty() { Some(self) } else { hosts.iter().all(is_own).then_some(Self { hosts, ..self }) }
    }

    /// Every text of it that must not be shown.
    pub fn hidden_texts(&self) -> Vec<String> {
        match &self.material {
            SecretMaterial::Text(text) => vec![text.clone()],
            SecretMaterial::Totp(key) => {
                [key.clone()].into_iter().chain(TotpKey::parse(key).map(|key| key.seed)).collect()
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

/// A secret with one of `value`, `totp` or `stored`.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// A base32 seed or an `otpauth://` address, typed as the code of the moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    totp: Option<String>,
    /// The name of a stored secret. `hosts` can only narrow its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    stored: Option<String>,
    /// Where it may be typed, as hosts or `*.suffix`, on any port. By default, the site of the task's `url`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
}

impl TryFrom<Shorthand<SecretFields>> for Secret {
    type Error = &'static str;
    fn try_from(wire: Shorthand<SecretFields>) -> Result<Self, Self::Error> {
        let fields = match wire {
            Shorthand::Words(text) => SecretFields { value: Some(text), ..SecretFields::default() },
            Shorthand::Full(fields) => fields,
        };
        // A stored one has been looked up by now.
        let material = match (fields.value, fields.totp, fields.stored) {
            // Typing such an address would give its seed to the page.
            (Some(text), None, None) if !is_otpauth(&text) => SecretMaterial::Text(text),
            (Some(key), None, None) | (None, Some(key), None) => SecretMaterial::Totp(key),
            _ => return Err("a secret needs exactly one of `value`, `totp` and, in a task, `stored`"),
        };
        Ok(Self { material, hosts: fields.hosts })
    }
}

impl From<Secret> for Shorthand<SecretFields> {
    fn from(Secret { material, hosts }: Secret) -> Self {
        match material {
            SecretMaterial::Text(text) if hosts.is_empty() => Self::Words(text),
            SecretMaterial::Text(text) => {
                Self::Full(SecretFields { value: Some(text), hosts, ..SecretFields::default() })
            }
            SecretMaterial::Totp(seed) => {
                Self::Full(SecretFields { totp: Some(seed), hosts, ..SecretFields::default() })
            }
        }
    }
}
