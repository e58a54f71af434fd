//! Ids, each kind with a type of its own. Those that Errand makes sort by age and cannot be guessed.
//!
//! Any text converts to an id, since a malformed one is only one that names nothing.

use data_encoding::BASE32HEX_NOPAD;
use serde::{Deserialize, Serialize};

const LENGTH: usize = 26;

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }
    };
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        id_type!($(#[$doc])* $name);

        impl PrefixedId for $name {
            const PREFIX: &str = $prefix;
        }
    };
}

pub trait PrefixedId: From<String> {
    const PREFIX: &str;

    /// Seven bytes of microseconds, then nine random ones.
    fn generate() -> Self {
        let mut bytes: [u8; 16] = rand::random();
        bytes[..7].copy_from_slice(&jiff::Timestamp::now().as_microsecond().to_be_bytes()[1..]);
        format!("{}_{}", Self::PREFIX, BASE32HEX_NOPAD.encode(&bytes).to_ascii_lowercase()).into()
    }

    /// `text` as an id, if it has the shape of one.
    fn parse(text: &str) -> Option<Self> {
        let body = text.strip_prefix(Self::PREFIX)?.strip_prefix('_')?;
        let fits = body.len() == LENGTH && body.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'v'));
        fits.then(|| text.to_owned().into())
    }
}

id_type!(
    /// A tenant's name, which the operator chose.
    TenantId
);
id_type!(TaskId, "task");
id_type!(PauseId, "pause");
id_type!(BatchId, "batch");
id_type!(FileId, "file");
id_type!(ScreenshotId, "shot");
id_type!(
    /// One webhook, the same in every attempt to deliver it.
    DeliveryId,
    "msg"
);
id_type!(KeyId, "key");
id_type!(WorkerId, "worker");
id_type!(
    /// A call from the API to a task's browser.
    CallId,
    "call"
);
id_type!(RequestId, "req");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_recognised_only_with_its_own_prefix() {
        let id = TaskId::generate();
        assert_eq!(TaskId::parse(&id), Some(id.clone()));
        assert_eq!(FileId::parse(&id), None);
        assert_eq!(TaskId::parse(&format!("{id}\0")), None);
    }
}
