//! What is encrypted at rest.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result};
use crate::vault::Vault;

/// What a ciphertext holds. With its owner's id this is authenticated, so it opens nowhere else.
#[derive(Clone, Copy)]
pub enum Purpose {
    Spec,
    Checkpoint,
    Record,
    Answer,
    Request,
    WebhookUrl,
    WebhookSecret,
    Profile,
    File,
    Picture,
    Relay,
    Proof,
    Workflow,
    Secret,
    Batch,
    Row,
    Schedule,
    BlobKey,
    /// Sealed with its blob's key, and not with the secret key.
    Part,
}

/// Every sealed column that outlives a request: its table, its name, and the SQL for its owner.
pub const SEALED: [(Purpose, &str, &str, &str); 20] = [
    (Purpose::Spec, "tasks", "spec", "id"),
    (Purpose::Checkpoint, "tasks", "checkpoint", "id"),
    (Purpose::Record, "record_changes", "exact", "task_id"),
    (Purpose::Answer, "tasks", "answer", "id"),
    (Purpose::Request, "tasks", "request_digest", "id"),
    (Purpose::WebhookUrl, "tasks", "webhook_url", "id"),
    (Purpose::Profile, "tasks", "profile_base", "tenant || '/' || profile"),
    (Purpose::Profile, "profiles", "state", "tenant || '/' || name"),
    (Purpose::WebhookSecret, "tenants", "webhook_secret", "id"),
    (Purpose::File, "files", "content", "id"),
    (Purpose::BlobKey, "blobs", "key", "id"),
    (Purpose::Picture, "pictures", "jpeg", "task_id"),
    (Purpose::Workflow, "workflows", "definition", "tenant || '/' || name"),
    (Purpose::Secret, "secrets", "secret", "tenant || '/' || name"),
    (Purpose::Batch, "batches", "plan", "id"),
    (Purpose::Request, "batches", "request_digest", "id"),
    (Purpose::WebhookUrl, "batches", "webhook_url", "id"),
    (Purpose::Row, "batch_rows", "inputs", "batch || '/' || number"),
    (Purpose::Row, "batch_rows", "secrets", "batch || '/' || number"),
    (Purpose::Schedule, "schedules", "request", "tenant || '/' || name"),
];

impl Purpose {
    /// These words are part of the stored format.
    fn context(self, owner: &str) -> String {
        let purpose = match self {
            Self::Spec => "spec",
            Self::Checkpoint => "checkpoint",
            Self::Record => "record",
            Self::Answer => "answer",
            Self::Request => "request",
            Self::WebhookUrl => "webhook-url",
            Self::WebhookSecret => "webhook-secret",
            Self::Profile => "profile",
            Self::File => "file",
            Self::Picture => "picture",
            Self::Relay => "relay",
            Self::Proof => "proof",
            Self::Workflow => "workflow",
            Self::Secret => "secret",
            Self::Batch => "batch",
            Self::Row => "row",
            Self::Schedule => "schedule",
            Self::BlobKey => "blob-key",
            Self::Part => "part",
        };
        format!("{purpose}:{owner}")
    }
}

/// The owner of what is known by two keys, as `SEALED` spells it.
pub fn owner(outer: &str, inner: impl std::fmt::Display) -> String {
    format!("{outer}/{inner}")
}

#[derive(Clone)]
pub struct Sealer {
    vault: Vault,
}

impl Sealer {
    pub fn new(vault: Vault) -> Self {
        Self { vault }
    }

    /// How everything sealed with the current key begins.
    pub fn prefix(&self) -> Vec<u8> {
        self.vault.prefix()
    }

    pub fn seal(&self, purpose: Purpose, owner: &str, plain: &[u8]) -> Vec<u8> {
        self.vault.seal(plain, &purpose.context(owner))
    }

    pub fn unseal(&self, purpose: Purpose, owner: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.vault.open(sealed, &purpose.context(owner)).map_err(|error| Error::Internal(error.to_string()))
    }

    pub fn seal_json(&self, purpose: Purpose, owner: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self.seal(purpose, owner, &serde_json::to_vec(value)?))
    }

    pub fn unseal_json<T: DeserializeOwned>(&self, purpose: Purpose, owner: &str, sealed: &[u8]) -> Result<T> {
        Ok(serde_json::from_slice(&self.unseal(purpose, owner, sealed)?)?)
    }
}
