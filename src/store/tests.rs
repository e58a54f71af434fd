//! The store on a Postgres of its own.

use std::time::Duration;

use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tempfile::TempDir;

use super::leases::{Changes, Release};
use super::records::{RecordTail, StoredChange};
use super::sealing::SEALED;
use super::*;
use crate::task::{Edit, PrefixedId, RecordChange, Source, Stop, StopReason, WorkerId};
use crate::vault::Vault;

const RULES: Rules =
    Rules { max_recoveries: 3, resume_window: Duration::from_secs(600), retention: None, max_storage_mib: None };

struct Fixture {
    store: Store,
    key: String,
    lease: Lease,
    revision: i64,
    cluster: Cluster,
    _folder: TempDir,
}

impl Fixture {
    /// With one task, which is claimed.
    async fn start() -> Self {
        let folder = TempDir::with_prefix_in("errand-store-", "/tmp").unwrap();
        let programs = std::env::var_os("ERRAND_POSTGRES_BIN").map(std::path::PathBuf::from);
        let cluster = Cluster::open(folder.path(), programs.as_deref(), false).await.unwrap();
        let key = Vault::generate_key();
        let store = open(cluster.options(), 2, Vault::new(&key, &[]).unwrap(), None, RULES).await.unwrap();
        let (tenant, body) =
            (tenants::DEFAULT_TENANT.into(), json!({"url": "https://shop.example/", "steps": [{"click": "Go"}]}));
        let new = launch::prepare(&store, &tenant, &body.into()).await.unwrap();
        tasks::create(&store, &tenant, &new, None, 1).await.unwrap();
        let claim = leases::claim(&store, &WorkerId::generate(), Duration::from_secs(600), None).await.unwrap();
        Self { store, key, lease: claim.unwrap().lease, revision: 0, cluster, _folder: folder }
    }

    fn batch(&mut self) -> Changes {
        self.revision += 1;
        Changes { revision: self.revision, checkpoint: Some(b"{}".to_vec()), ..Changes::default() }
    }

    async fn write(&mut self, first: usize, changes: Vec<StoredChange>) {
        let batch = Changes { records: Some(RecordTail { first, changes }), ..self.batch() };
        leases::write(&self.store, &self.lease, &batch).await.unwrap();
    }

    async fn rows(&self) -> Value {
        records::get(&self.store, &self.lease.tenant, &self.lease.task_id).await.unwrap().values["rows"].take()
    }

    async fn number(&self, sql: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&self.store.pool).await.unwrap()
    }
}

fn append(rows: Vec<Value>) -> RecordChange {
    RecordChange { name: "rows".into(), source: Source::default(), edit: Edit::Append(rows) }
}

fn plain(row: &str) -> StoredChange {
    StoredChange { shown: append(vec![row.into()]), exact: None }
}

#[tokio::test]
async fn a_long_list_is_written_in_proportion_to_its_size() {
    const LOG_BYTES: &str = "SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint";
    let mut fixture = Fixture::start().await;
    let rows: Vec<Value> = (0..10_000).map(|row| json!({"row": row, "code": WorkerId::generate()})).collect();
    let before = fixture.number(LOG_BYTES).await;
    for (seq, page) in rows.chunks(100).enumerate() {
        fixture.write(seq, vec![StoredChange { shown: append(page.to_vec()), exact: None }]).await;
    }
    let (written, read) = (fixture.number(LOG_BYTES).await - before, fixture.rows().await);
    fixture.cluster.close().await;
    assert_eq!(read, json!(rows));
    // Writing the whole list each time would take 50 times its size.
    assert!(written < 3 * read.to_string().len() as i64, "{written} bytes");
}

#[tokio::test]
async fn a_change_replaces_those_from_its_number_on_and_may_be_written_twice() {
    let mut fixture = Fixture::start().await;
    fixture.write(0, ["a", "b", "c", "d"].map(plain).to_vec()).await;
    for _ in 0..2 {
        fixture.write(1, vec![plain("B")]).await;
    }
    let read = fixture.rows().await;
    fixture.cluster.close().await;
    assert_eq!(read, json!(["a", "B"]));
}

#[tokio::test]
async fn a_masked_change_is_kept_exactly_through_a_new_key_until_its_task_cannot_resume() {
    let mut fixture = Fixture::start().await;
    let change = StoredChange { exact: Some(append(vec!["plum-77".into()])), ..plain("[secret]") };
    fixture.write(0, vec![change.clone()]).await;

    let new = Vault::generate_key();
    let both = Vault::new(&new, std::slice::from_ref(&fixture.key)).unwrap();
    fixture.store.close().await;
    let resealing = open(fixture.cluster.options(), 2, both, None, RULES).await.unwrap();
    // Postgres takes a moment to notice that the older key's connections are closed.
    let resealed = async {
        while secret_keys::reseal(&resealing).await.is_err() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), resealed).await.unwrap();
    fixture.store = open(fixture.cluster.options(), 2, Vault::new(&new, &[]).unwrap(), None, RULES).await.unwrap();
    let resealed = records::changes(&fixture.store, &fixture.lease).await;

    let end =
        Release::End { stop: Stop::new(StopReason::Completed, ""), output: None, profile: None, picture_due: None };
    let batch = fixture.batch();
    leases::release(&fixture.store, &fixture.lease, &batch, &end).await.unwrap();
    let ended = records::changes(&fixture.store, &fixture.lease).await;
    fixture.cluster.close().await;
    assert_eq!((resealed.unwrap(), ended.unwrap()), (vec![change], vec![plain("[secret]")]));
}

#[tokio::test]
async fn every_sealed_column_is_known_to_reseal() {
    let fixture = Fixture::start().await;
    let columns = "SELECT table_name || '.' || column_name FROM information_schema.columns
                   WHERE table_schema = 'public' AND data_type = 'bytea' AND table_name NOT IN ('relays', 'key_proofs')";
    let mut unknown: Vec<String> = sqlx::query_scalar(columns).fetch_all(&fixture.store.pool).await.unwrap();
    fixture.cluster.close().await;
    unknown.retain(|found| SEALED.iter().all(|(_, table, column, _)| *found != format!("{table}.{column}")));
    unknown.sort();
    // Parts are sealed with their blob's key.
    assert_eq!(unknown, ["_sqlx_migrations.checksum", "api_keys.digest", "blob_parts.content"]);
}
