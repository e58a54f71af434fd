//! Screenshots, and the controls that were on the page with the last one.

use sqlx::types::Json;

use super::sealing::Purpose;
use super::sql::{json, with_timeout};
use super::{Error, Lease, Result, Store, blobs};
use crate::task::{ScreenView, ScreenshotId, TaskId, TenantId};

/// The id of the picture from the latest pause or ending.
pub const LAST_PICTURE: &str = "last";

#[derive(Default)]
pub struct Picture {
    pub jpeg: Option<Vec<u8>>,
    pub screen: Option<ScreenView>,
}

/// Where to look for a task's present picture.
pub struct BrowserStatus {
    /// A worker has its browser.
    pub live: bool,
    pub paused: bool,
    /// It has just ended, and its last picture is on the way.
    pub coming: bool,
}

/// Allowed until one change of hands after the lease, because the last picture follows the ending.
pub async fn put(store: &Store, lease: &Lease, id: &ScreenshotId, picture: &Picture) -> Result<()> {
    let blob = match picture.jpeg.as_deref().filter(|_| store.has_bucket()) {
        Some(jpeg) => Some(blobs::write(store, jpeg, |_| Ok(())).await?.id),
        None => None,
    };
    // A tenant over its quota still gets the last one, which a person needs to answer a pause.
    let query = sqlx::query!(
        "WITH task AS (
            UPDATE tasks SET picture_due = CASE WHEN $3 <> $6 THEN picture_due END
            WHERE id = $1 AND epoch <= $2::bigint + 1 RETURNING id, tenant
         )
         INSERT INTO pictures SELECT id, $3, $4::bytea, $5::text::json, $7, tenant, $8::bigint FROM task
         WHERE ($8 > 0 OR $5 IS NOT NULL) AND ($3 = $6 OR coalesce(storage_left(tenant, $9) >= $8, true))
         ON CONFLICT (task_id, id) DO UPDATE
         SET jpeg = excluded.jpeg, screen = excluded.screen, blob = excluded.blob, tenant = excluded.tenant, size = excluded.size",
        lease.task_id.as_str(),
        lease.epoch,
        id.as_str(),
        picture.jpeg.as_ref().filter(|_| blob.is_none()).map(|jpeg| store.sealer.seal(Purpose::Picture, &lease.task_id, jpeg)),
        picture.screen.as_ref().map(json).transpose()?,
        LAST_PICTURE,
        blob,
        picture.jpeg.as_ref().map_or(0, Vec::len) as i64,
        store.rules.max_storage_mib
    );
    with_timeout(query.execute(&store.pool)).await.map(drop)
}

/// Empty if none was kept.
pub async fn get(store: &Store, tenant: &TenantId, task_id: &TaskId, id: &ScreenshotId) -> Result<Picture> {
    let query = sqlx::query!(
        r#"SELECT jpeg, blob, screen AS "screen: Json<ScreenView>"
           FROM tasks LEFT JOIN pictures ON task_id = tasks.id AND pictures.id = $3
           WHERE tasks.id = $1 AND tasks.tenant = $2"#,
        task_id.as_str(),
        tenant.as_str(),
        id.as_str()
    );
    let row = with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("task"))?;
    let jpeg = match row.blob {
        Some(blob) => Some(blobs::read_whole(store, blob).await?),
        None => row.jpeg.map(|sealed| store.sealer.unseal(Purpose::Picture, task_id, &sealed)).transpose()?,
    };
    Ok(Picture { jpeg, screen: row.screen.map(|screen| screen.0) })
}

pub async fn browser_status(store: &Store, tenant: &TenantId, id: &TaskId) -> Result<BrowserStatus> {
    let query = sqlx::query_as!(
        BrowserStatus,
        r#"SELECT coalesce(lease_until > now(), false) AS "live!", status = 'needs_human' AS "paused!",
              coalesce(picture_due > now(), false) AS "coming!"
           FROM tasks WHERE id = $1 AND tenant = $2"#,
        id.as_str(),
        tenant.as_str()
    );
    with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("task"))
}
