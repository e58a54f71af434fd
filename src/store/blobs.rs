//! Bytes of any size, sealed and moved one part at a time, so that no more than a part is ever in memory.

use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::bucket::Bucket;
use super::sealing::{Purpose, Sealer, owner};
use super::sql::{off_thread, with_timeout};
use super::{Error, Result, Store};
use crate::vault::Vault;

const PART_BYTES: u64 = 2 << 20;
/// How long the source may take over one part.
const PART_TIMEOUT: Duration = Duration::from_secs(120);
/// The most blobs that one pass erases.
const PASS: i64 = 100;

pub type Parts = BoxStream<'static, Result<Vec<u8>>>;

pub(super) struct Blob {
    pub id: String,
    pub size: u64,
}

/// It is erased again unless a file or a picture soon names it. `check` sees the size as it grows.
pub(super) async fn write(
    store: &Store,
    source: impl AsyncRead + Unpin,
    check: impl Fn(u64) -> Result<()>,
) -> Result<Blob> {
    let (id, key) = (format!("{:032x}", rand::random::<u128>()), Vault::generate_key());
    let query = sqlx::query!(
        "INSERT INTO blobs VALUES ($1, $2, $3, 0, now() + interval '10 minutes')",
        id,
        store.sealer.seal(Purpose::BlobKey, &id, key.as_bytes()),
        store.bucket.is_some()
    );
    with_timeout(query.execute(&store.pool)).await?;
    let written = write_parts(store, &id, sealer_of(&key)?, source, check).await;
    if written.is_err() {
        let _ = with_timeout(sqlx::query!("UPDATE blobs SET erase_at = now() WHERE id = $1", id).execute(&store.pool))
            .await;
    }
    written.map(|size| Blob { id, size })
}

async fn write_parts(
    store: &Store,
    id: &str,
    sealer: Sealer,
    mut source: impl AsyncRead + Unpin,
    check: impl Fn(u64) -> Result<()>,
) -> Result<u64> {
    let (mut size, mut number) = (0, 0);
    loop {
        let (mut part, mut next) = (Vec::new(), (&mut source).take(PART_BYTES));
        let read = tokio::time::timeout(PART_TIMEOUT, next.read_to_end(&mut part)).await;
        match read.unwrap_or_else(|late| Err(late.into())).map_err(Error::Source)? {
            0 => return Ok(size),
            length => size += length as u64,
        }
        check(size)?;
        let (_turn, sealer, owner) = (store.part_turns.acquire().await, sealer.clone(), owner(id, number));
        let sealed = off_thread(move || Ok(sealer.seal(Purpose::Part, &owner, &part))).await?;
        // The count goes first, so that no object is ever in the bucket that an erasure would miss.
        let query = sqlx::query!(
            "WITH blob AS (UPDATE blobs SET parts = $2 + 1, erase_at = now() + interval '10 minutes' WHERE id = $1 RETURNING id),
                  part AS (INSERT INTO blob_parts SELECT id, $2, $3 FROM blob WHERE $3::bytea IS NOT NULL)
             SELECT id FROM blob",
            id,
            number,
            store.bucket.is_none().then_some(&sealed[..])
        );
        with_timeout(query.fetch_one(&store.pool)).await?;
        if let Some(bucket) = &store.bucket {
            bucket.put(id, number, sealed).await?;
        }
        number += 1;
    }
}

pub(super) async fn read(store: &Store, id: String) -> Result<Parts> {
    let query =
        sqlx::query!(r#"SELECT key AS "key!", in_bucket, parts FROM blobs WHERE id = $1 AND key IS NOT NULL"#, id);
    let row = with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("file"))?;
    let sealer = sealer_of(&String::from_utf8_lossy(&store.sealer.unseal(Purpose::BlobKey, &id, &row.key)?))?;
    let unset = || Error::Bucket("it holds this file, and ERRAND_S3_URL is not set".into());
    let (store, bucket) = (store.clone(), row.in_bucket.then(|| store.bucket.clone().ok_or_else(unset)).transpose()?);
    let part = move |number| read_part(store.clone(), bucket.clone(), sealer.clone(), id.clone(), number);
    Ok(stream::iter(0..row.parts).then(part).boxed())
}

async fn read_part(store: Store, bucket: Option<Bucket>, sealer: Sealer, id: String, number: i32) -> Result<Vec<u8>> {
    let _turn = store.part_turns.acquire().await;
    let query = sqlx::query_scalar!("SELECT content FROM blob_parts WHERE blob = $1 AND number = $2", id, number);
    let sealed = match bucket {
        Some(bucket) => bucket.get(&id, number).await?,
        None => with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("file"))?,
    };
    off_thread(move || sealer.unseal(Purpose::Part, &owner(&id, number), &sealed)).await
}

pub(super) async fn read_whole(store: &Store, id: String) -> Result<Vec<u8>> {
    read(store, id).await?.try_concat().await
}

fn sealer_of(key: &str) -> Result<Sealer> {
    Vault::new(key, &[]).map(Sealer::new).map_err(|_| Error::Internal("a blob's key is damaged".into()))
}

/// Erases blobs that have lost their file or picture, or never got one.
pub async fn erase_unowned(store: &Store) -> Result<()> {
    // Each is put off, so that other processes leave it alone, and a failure is tried again.
    let query = sqlx::query!(
        "UPDATE blobs SET erase_at = now() + interval '5 minutes', key = NULL WHERE id = ANY (ARRAY(
            SELECT id FROM blobs WHERE erase_at <= now() AND ($1 OR NOT in_bucket) LIMIT $2 FOR UPDATE SKIP LOCKED))
         RETURNING id, in_bucket, parts",
        store.bucket.is_some(),
        PASS
    );
    for blob in with_timeout(query.fetch_all(&store.pool)).await? {
        if let Some(bucket) = store.bucket.as_ref().filter(|_| blob.in_bucket) {
            bucket.delete(&blob.id, 0..blob.parts).await?;
        }
        with_timeout(sqlx::query!("DELETE FROM blobs WHERE id = $1", blob.id).execute(&store.pool)).await?;
    }
    Ok(())
}
