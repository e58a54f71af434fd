//! Screenshots, and the controls that were on the last one.

use sqlx::types::Json;

use super::sealing::Purpose;
use super::{Error, Lease, Result, Store, bounded, json};
use crate::task::ScreenView;

/// The id of the picture from the latest pause or ending.
pub const LAST_PICTURE: &str = "last";

#[derive(Default)]
pub struct Picture {
    pub jpeg: Option<Vec<u8>>,
    pub screen: Option<ScreenView>,
}

/// Where to look for a task's present picture.
#[derive(sqlx::FromRow)]
pub struct Whereabouts {
    /// A worker has its browser.
    pub live: bool,
    pub paused: bool,
    /// It has just ended, and its last picture is on the way.
    pub coming: bool,
}

impl Store {
    /// Allowed until one change of hands after the lease, because the last picture follows the ending.
    pub async fn keep_picture(&self, lease: &Lease, id: &str, picture: &Picture) -> Result<()> {
        let query = sqlx::query(
            "WITH task AS (
                UPDATE tasks SET picture_due = CASE WHEN $3 <> $6 THEN picture_due END
                WHERE id = $1 AND epoch <= $2 + 1 RETURNING id
             )
             INSERT INTO pictures SELECT id, $3, $4, $5::json FROM task WHERE $4 IS NOT NULL OR $5 IS NOT NULL
             ON CONFLICT (task_id, id) DO UPDATE SET jpeg = excluded.jpeg, screen = excluded.screen",
        )
        .bind(&lease.task_id)
        .bind(lease.epoch)
        .bind(id)
        .bind(picture.jpeg.as_ref().map(|jpeg| self.seal(Purpose::Picture, &lease.task_id, jpeg)))
        .bind(picture.screen.as_ref().map(json).transpose()?)
        .bind(LAST_PICTURE);
        bounded(query.execute(&self.pool)).await.map(drop)
    }

    /// Empty if none was kept.
    pub async fn picture(&self, tenant: &str, task_id: &str, id: &str) -> Result<Picture> {
        let query = sqlx::query_as(
            "SELECT jpeg, screen FROM tasks LEFT JOIN pictures ON task_id = tasks.id AND pictures.id = $3
             WHERE tasks.id = $1 AND tenant = $2",
        );
        let found = bounded(query.bind(task_id).bind(tenant).bind(id).fetch_optional(&self.pool)).await?;
        let (sealed, screen): (Option<Vec<u8>>, Option<Json<ScreenView>>) = found.ok_or(Error::NotFound("task"))?;
        let jpeg = sealed.map(|sealed| self.unseal(Purpose::Picture, task_id, &sealed)).transpose()?;
        Ok(Picture { jpeg, screen: screen.map(|screen| screen.0) })
    }

    pub async fn whereabouts(&self, tenant: &str, id: &str) -> Result<Whereabouts> {
        let query = sqlx::query_as(
            "SELECT coalesce(lease_until > now(), false) AS live, status = 'needs_human' AS paused,
                coalesce(picture_due > now(), false) AS coming
             FROM tasks WHERE id = $1 AND tenant = $2",
        );
        bounded(query.bind(id).bind(tenant).fetch_optional(&self.pool)).await?.ok_or(Error::NotFound("task"))
    }
}
