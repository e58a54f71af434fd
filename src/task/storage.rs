//! Login state, in the shape of Playwright's `storageState`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::Cookie;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginStorage>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StorageItem>,
    #[serde(rename = "indexedDB", default, skip_serializing_if = "Option::is_none")]
    pub databases: Option<Vec<IndexedDatabase>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StorageItem {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct IndexedDatabase {
    pub name: String,
    pub version: u64,
    /// Its object stores with their indexes and records, as Playwright writes them.
    #[schema(value_type = Vec<Object>)]
    pub stores: Vec<Map<String, Value>>,
}

/// What answers one origin's HTTP authentication.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct HttpLogin {
    pub origin: String,
    pub username: String,
    pub password: String,
}

impl std::fmt::Debug for HttpLogin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "HttpLogin({})", self.origin)
    }
}
