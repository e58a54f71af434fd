//! An S3 bucket, which holds the parts of blobs.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3Builder;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use url::Url;

use super::{Error, Result};

/// For one object, with its retries.
const TIMEOUT: Duration = Duration::from_secs(60);
const RETRIES: usize = 4;

#[derive(Clone)]
pub struct Bucket(Arc<dyn ObjectStore>);

impl Bucket {
    /// The endpoint and the credentials come from the `AWS_` variables.
    pub async fn open(address: &Url) -> anyhow::Result<Self> {
        let retry = RetryConfig { max_retries: RETRIES, retry_timeout: TIMEOUT, ..RetryConfig::default() };
        let whole = AmazonS3Builder::from_env().with_url(address.as_str()).with_retry(retry).build()?;
        let bucket = Self(Arc::new(PrefixStore::new(whole, Path::from_url_path(address.path())?)));
        let probe = format!("probe-{:x}", rand::random::<u64>());
        let tried = async {
            bucket.put(&probe, 0, Vec::new()).await?;
            bucket.delete(&probe, 0..1).await
        };
        tried.await.context("cannot write to ERRAND_S3_URL. Check it, and the AWS_ variables")?;
        Ok(bucket)
    }

    pub(super) async fn put(&self, blob: &str, number: i32, bytes: Vec<u8>) -> Result<()> {
        in_time(self.0.put(&path(blob, number), bytes.into())).await.map(drop)
    }

    pub(super) async fn get(&self, blob: &str, number: i32) -> Result<Vec<u8>> {
        in_time(async { self.0.get(&path(blob, number)).await?.bytes().await }).await.map(Into::into)
    }

    pub(super) async fn delete(&self, blob: &str, numbers: Range<i32>) -> Result<()> {
        let paths = Vec::from_iter(numbers.map(|number| Ok(path(blob, number))));
        in_time(self.0.delete_stream(stream::iter(paths).boxed()).try_for_each(async |_| Ok(()))).await
    }
}

fn path(blob: &str, number: i32) -> Path {
    format!("{blob}/{number}").into()
}

async fn in_time<T>(work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
    let outcome =
        tokio::time::timeout(TIMEOUT, work).await.map_err(|_| Error::Bucket("it did not answer in time".into()))?;
    outcome.map_err(|error| Error::Bucket(error.to_string()))
}
