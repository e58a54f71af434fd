//! All that is needed to go on in another browser. It holds secrets, so it is only ever stored encrypted.
//!
//! A change that an earlier checkpoint would not read as needs a new version, and a migration to it.

mod v1;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::pause::Pause;
use super::program::Program;
use super::safety::commit_log::CommitLog;
use super::safety::refusal::Refusal;
use super::safety::replay_log::Place;
use crate::page::WebStorage;
use crate::task::{Cookie, HttpLogin, Records, StorageState};

const VERSION: u64 = 2;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Checkpoint {
    pub(super) program: Program,
    pub(super) log: CommitLog,
    /// The page as the last finished step left it.
    pub(super) place: Place,
    pub(super) cookies: Vec<Cookie>,
    pub(super) storage: Vec<WebStorage>,
    pub(super) refusal: Option<Refusal>,
    #[serde(default)]
    pub(super) http_logins: Vec<HttpLogin>,
    /// Every text to mask, including what a person typed.
    pub(super) masked: Vec<String>,
    /// The pause that this was saved for.
    pub(super) pause: Option<Pause>,
    /// Records that a checkpoint of version 1 held, and that the host has yet to be given.
    #[serde(default, skip_serializing)]
    pub(super) unkept: Records,
}

impl Checkpoint {
    /// That of a task which has yet to begin.
    pub(super) fn first(profile: Option<StorageState>) -> Self {
        let StorageState { cookies, origins } = profile.unwrap_or_default();
        Self { cookies, storage: origins.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// What a profile keeps of it.
    pub fn login(&self) -> StorageState {
        StorageState { cookies: self.cookies.clone(), origins: self.storage.iter().cloned().map(Into::into).collect() }
    }
}

impl Serialize for Checkpoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u64,
            #[serde(flatten, with = "Checkpoint")]
            checkpoint: &'a Checkpoint,
        }
        Versioned { version: VERSION, checkpoint: self }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Checkpoint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Value::deserialize(deserializer)?;
        let current = match stored["version"].as_u64() {
            None => v1::migrate(stored),
            Some(VERSION) => stored,
            Some(version) => {
                return Err(D::Error::custom(format!("its checkpoint is of version {version}, from a later release")));
            }
        };
        Self::deserialize(current).map_err(D::Error::custom)
    }
}
