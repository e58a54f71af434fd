//! What is encrypted at rest, and moving it all to a new key.

use anyhow::Context;
use data_encoding::HEXLOWER;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AssertSqlSafe;

use super::{Error, Result, Store, bounded};

/// What a ciphertext holds. With its owner's id this is authenticated, so it opens nowhere else.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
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
}

/// Every sealed column that outlives a request: its table, its name, and the SQL for its owner.
const SEALED: [(Purpose, &str, &str, &str); 11] = [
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
    (Purpose::Picture, "pictures", "jpeg", "task_id"),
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
        };
        format!("{purpose}:{owner}")
    }
}

impl Store {
    pub(super) fn seal(&self, purpose: Purpose, owner: &str, plain: &[u8]) -> Vec<u8> {
        self.vault.seal(plain, &purpose.context(owner))
    }

    pub(super) fn unseal(&self, purpose: Purpose, owner: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.vault.open(sealed, &purpose.context(owner)).map_err(|error| Error::Internal(error.to_string()))
    }

    pub(super) fn seal_json(&self, purpose: Purpose, owner: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self.seal(purpose, owner, &serde_json::to_vec(value)?))
    }

    pub(super) fn unseal_json<T: DeserializeOwned>(&self, purpose: Purpose, owner: &str, sealed: &[u8]) -> Result<T> {
        Ok(serde_json::from_slice(&self.unseal(purpose, owner, sealed)?)?)
    }

    /// Refuses a process that lacks a key with which something may be sealed, and notes that its own is in use.
    pub(super) async fn prove_keys(&self) -> anyhow::Result<()> {
        let mut transaction = self.pool.begin().await?;
        // Two first starts with different keys must not both find the table empty.
        sqlx::query("LOCK TABLE key_proofs IN SHARE ROW EXCLUSIVE MODE").execute(&mut *transaction).await?;
        let proofs: Vec<(String, Vec<u8>)> =
            sqlx::query_as("SELECT id, proof FROM key_proofs").fetch_all(&mut *transaction).await?;
        for (id, proof) in proofs {
            self.unseal(Purpose::Proof, &id, &proof).context(
                "ERRAND_SECRET_KEY is not the key of this database. \
                 To change keys, keep the earlier one in ERRAND_OLD_SECRET_KEYS until `errand key reseal` has run",
            )?;
        }
        let id = HEXLOWER.encode(&self.vault.prefix());
        let note = sqlx::query("INSERT INTO key_proofs VALUES ($1, $2) ON CONFLICT DO NOTHING");
        note.bind(&id).bind(self.seal(Purpose::Proof, &id, b"")).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Encrypts with the current key whatever an older one sealed, after which those are no longer needed.
    pub async fn reseal(&self) -> Result<u64> {
        let mut count = 0;
        for column in SEALED {
            // A row that changed under one pass is found by the next.
            while let (found @ 1.., changed) = self.reseal_column(column).await? {
                tracing::debug!(found, changed, "resealed a column");
                count += changed;
            }
        }
        let forget = sqlx::query("DELETE FROM key_proofs WHERE id <> $1").bind(HEXLOWER.encode(&self.vault.prefix()));
        bounded(forget.execute(&self.pool)).await?;
        Ok(count)
    }

    async fn reseal_column(
        &self,
        (purpose, table, column, owner): (Purpose, &str, &str, &str),
    ) -> Result<(usize, u64)> {
        let find = format!("SELECT ctid::text FROM {table} WHERE substr({column}, 1, length($1)) <> $1");
        let read = format!("SELECT {owner}, {column} FROM {table} WHERE ctid = $1::tid AND {column} IS NOT NULL");
        let write = format!("UPDATE {table} SET {column} = $3 WHERE ctid = $1::tid AND {column} = $2");
        // This reads a whole table, so it has no deadline.
        let places: Vec<String> =
            sqlx::query_scalar(AssertSqlSafe(find)).bind(self.vault.prefix()).fetch_all(&self.pool).await?;
        let mut changed = 0;
        for place in &places {
            let row: Option<(String, Vec<u8>)> =
                bounded(sqlx::query_as(AssertSqlSafe(&*read)).bind(place).fetch_optional(&self.pool)).await?;
            let Some((owner, old)) = row else { continue };
            let new = self.seal(purpose, &owner, &self.unseal(purpose, &owner, &old)?);
            let update = sqlx::query(AssertSqlSafe(&*write)).bind(place).bind(old).bind(new);
            changed += bounded(update.execute(&self.pool)).await?.rows_affected();
        }
        Ok((places.len(), changed))
    }
}
