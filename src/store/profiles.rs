//! Saved logins.

use std::hash::Hash;

use futures_util::{StreamExt, TryStreamExt};
use indexmap::IndexMap;
use jiff::Timestamp;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::sealing::{Purpose, owner};
use super::sql::with_timeout;
use super::{Error, Lease, Result, Store};
use crate::task::{Cookie, IndexedDatabase, OriginStorage, StorageItem, StorageState, TenantId};

pub struct SavedProfile {
    pub name: String,
    pub state: StorageState,
    pub updated_at: Timestamp,
}

struct ProfileRow {
    name: String,
    state: Vec<u8>,
    updated_at: Json<Timestamp>,
}

fn open(store: &Store, tenant: &TenantId, row: ProfileRow) -> Result<SavedProfile> {
    let state = store.sealer.unseal_json(Purpose::Profile, &owner(tenant, &row.name), &row.state)?;
    Ok(SavedProfile { name: row.name, state, updated_at: row.updated_at.0 })
}

pub async fn get(store: &Store, tenant: &TenantId, name: &str) -> Result<SavedProfile> {
    let query = sqlx::query_as!(
        ProfileRow,
        r#"SELECT name, state, to_json(updated_at) AS "updated_at!: _" FROM profiles WHERE tenant = $1 AND name = $2"#,
        tenant.as_str(),
        name
    );
    open(store, tenant, with_timeout(query.fetch_optional(&store.pool)).await?.ok_or(Error::NotFound("profile"))?)
}

/// In the order of their names. Each is summed up as it comes, since a page of them can be gigabytes.
pub async fn list<T: From<SavedProfile>>(
    store: &Store,
    tenant: &TenantId,
    after: Option<&str>,
    limit: i64,
) -> Result<Vec<T>> {
    let query = sqlx::query_as!(
        ProfileRow,
        r#"SELECT name, state, to_json(updated_at) AS "updated_at!: _"
           FROM profiles WHERE tenant = $1 AND name > $2 ORDER BY name LIMIT $3"#,
        tenant.as_str(),
        after.unwrap_or_default(),
        limit
    );
    with_timeout(query.fetch(&store.pool).map(|row| open(store, tenant, row?).map(T::from)).try_collect()).await
}

pub async fn put(store: &Store, tenant: &TenantId, name: &str, state: &StorageState) -> Result<SavedProfile> {
    let query = sqlx::query_as!(
        ProfileRow,
        r#"INSERT INTO profiles VALUES ($1, $2, $3)
           ON CONFLICT (tenant, name) DO UPDATE SET state = excluded.state, updated_at = now()
           RETURNING name, state, to_json(updated_at) AS "updated_at!: _""#,
        tenant.as_str(),
        name,
        store.sealer.seal_json(Purpose::Profile, &owner(tenant, name), state)?
    );
    open(store, tenant, with_timeout(query.fetch_one(&store.pool)).await?)
}

pub async fn delete(store: &Store, tenant: &TenantId, name: &str) -> Result<()> {
    let query =
        sqlx::query!("DELETE FROM profiles WHERE tenant = $1 AND name = $2 RETURNING name", tenant.as_str(), name);
    with_timeout(query.fetch_optional(&store.pool)).await?.map(drop).ok_or(Error::NotFound("profile"))
}

/// What a task has made of its login.
pub struct LoginChange {
    /// `None` if its profile did not exist yet.
    pub base: Option<StorageState>,
    pub login: StorageState,
}

/// Allowed under the lease, and just after somebody else has ended the task.
pub async fn write_back(store: &Store, lease: &Lease, change: &LoginChange) -> Result<()> {
    with_timeout(async {
        let mut transaction = store.pool.begin().await?;
        write_back_within(store, &mut transaction, lease, change).await?;
        Ok::<_, Error>(transaction.commit().await?)
    })
    .await
}

/// Applies to a task's profile only what the task changed, so that it cannot undo another's login.
pub(super) async fn write_back_within(
    store: &Store,
    connection: &mut PgConnection,
    lease: &Lease,
    LoginChange { base, login }: &LoginChange,
) -> Result<()> {
    let (tenant, task_id) = (lease.tenant.as_str(), lease.task_id.as_str());
    let query = sqlx::query_scalar!(
        "SELECT profile FROM tasks WHERE id = $1 AND (epoch = $2 OR epoch = $2 + 1 AND ended_at IS NOT NULL)
         FOR NO KEY UPDATE",
        task_id,
        lease.epoch
    );
    let Some(name) = query.fetch_optional(&mut *connection).await?.ok_or(Error::Fenced)? else { return Ok(()) };
    let owner = owner(&lease.tenant, &name);
    let seal = |state: &StorageState| store.sealer.seal_json(Purpose::Profile, &owner, state);

    let empty = StorageState::default();
    if base.is_none() {
        let create = sqlx::query!(
            "INSERT INTO profiles VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            tenant,
            name,
            seal(&empty)?
        );
        create.execute(&mut *connection).await?;
    }
    let current =
        sqlx::query_scalar!("SELECT state FROM profiles WHERE tenant = $1 AND name = $2 FOR UPDATE", tenant, name);
    // A profile that was deleted while the task ran stays deleted.
    let Some(current) = current.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let current = store.sealer.unseal_json(Purpose::Profile, &owner, &current)?;
    let query = sqlx::query!(
        "WITH rebased AS (UPDATE tasks SET profile_base = $5 WHERE id = $4 AND ended_at IS NULL)
         UPDATE profiles SET state = $3, updated_at = now() WHERE tenant = $1 AND name = $2",
        tenant,
        name,
        seal(&merge(base.as_ref().unwrap_or(&empty), login, &current))?,
        task_id,
        seal(login)?
    );
    query.execute(connection).await?;
    Ok(())
}

/// `current`, with the differences between `base` and `mine` applied.
fn merge(base: &StorageState, mine: &StorageState, current: &StorageState) -> StorageState {
    fn cookies(state: &StorageState) -> IndexMap<impl Hash + Eq, &Cookie> {
        state.cookies.iter().map(|one| ((&one.domain, &one.path, &one.name, &one.partition_key), one)).collect()
    }
    fn databases(state: &StorageState) -> IndexMap<(&str, &str), &IndexedDatabase> {
        let origins = state.origins.iter();
        origins.flat_map(|kept| kept.databases.iter().flatten().map(|one| ((&*kept.origin, &*one.name), one))).collect()
    }
    fn items(state: &StorageState) -> IndexMap<(&str, &str), &StorageItem> {
        let origins = state.origins.iter();
        origins.flat_map(|kept| kept.local_storage.iter().map(|item| ((&*kept.origin, &*item.name), item))).collect()
    }

    // A browser gives a cookie back with its attributes filled in, which is no change to a login.
    let same_cookie = |a: &Cookie, b: &Cookie| a.value == b.value && b.expires <= a.expires.or(Some(-1.0));
    let kept_cookies = apply(&cookies(base), cookies(mine), cookies(current), same_cookie);
    // Storage of an origin that the task says nothing of was out of its sight, not cleared.
    let mut seen_items = items(base);
    seen_items.retain(|(origin, _), _| mine.origins.iter().any(|kept| kept.origin == *origin));
    let mut seen_databases = databases(base);
    seen_databases
        .retain(|(origin, _), _| mine.origins.iter().any(|kept| kept.origin == *origin && kept.databases.is_some()));
    let mut origins = IndexMap::<&str, OriginStorage>::new();
    for ((origin, _), item) in apply(&seen_items, items(mine), items(current), PartialEq::eq) {
        origins.entry(origin).or_default().local_storage.push(item.clone());
    }
    for ((origin, _), database) in apply(&seen_databases, databases(mine), databases(current), PartialEq::eq) {
        origins.entry(origin).or_default().databases.get_or_insert_default().push(database.clone());
    }
    StorageState {
        cookies: kept_cookies.into_values().cloned().collect(),
        origins: origins
            .into_iter()
            .map(|(origin, kept)| OriginStorage { origin: origin.to_owned(), ..kept })
            .collect(),
    }
}

fn apply<'a, K: Hash + Eq, V>(
    base: &IndexMap<K, &'a V>,
    mine: IndexMap<K, &'a V>,
    mut current: IndexMap<K, &'a V>,
    same: impl Fn(&V, &V) -> bool,
) -> IndexMap<K, &'a V> {
    current.retain(|key, value| mine.contains_key(key) || !base.get(key).is_some_and(|was| same(was, value)));
    current.extend(mine.into_iter().filter(|(key, value)| !base.get(key).is_some_and(|was| same(was, value))));
    current
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(pairs: &[(&str, &str)]) -> StorageState {
        let cookie =
            |&(name, value): &(&str, &str)| Cookie { name: name.into(), value: value.into(), ..Cookie::default() };
        let item = |&(name, value): &(&str, &str)| StorageItem { name: name.into(), value: value.into() };
        let origin = OriginStorage {
            origin: "https://a.example".into(),
            local_storage: pairs.iter().map(item).collect(),
            databases: None,
        };
        StorageState { cookies: pairs.iter().map(cookie).collect(), origins: vec![origin] }
    }

    #[test]
    fn a_task_that_changed_nothing_keeps_another_tasks_login() {
        let (before, signed_in) = (state(&[("session", "guest")]), state(&[("session", "ada"), ("csrf", "1")]));
        assert_eq!(merge(&before, &before, &signed_in), signed_in);
    }

    #[test]
    fn additions_and_removals_of_both_tasks_survive() {
        let base = state(&[("old", "1"), ("renewed", "1")]);
        let merged = merge(&base, &state(&[("mine", "1")]), &state(&[("old", "1"), ("renewed", "2"), ("theirs", "1")]));
        assert_eq!(merged, state(&[("renewed", "2"), ("theirs", "1"), ("mine", "1")]));
    }

    #[test]
    fn storage_of_an_origin_that_was_not_visited_is_kept() {
        let base = StorageState { cookies: Vec::new(), ..state(&[("token", "1")]) };
        assert_eq!(merge(&base, &StorageState::default(), &base), base);
    }
}
