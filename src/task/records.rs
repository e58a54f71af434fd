//! What a task read.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Records {
    /// What was read, by the name that each step's `into` gave.
    pub values: Map<String, Value>,
    /// Where each value came from.
    pub sources: IndexMap<String, Source>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Source {
    pub url: String,
    /// The path of the step that read it.
    pub step: String,
    /// The page's text that holds the value.
    pub text: String,
}

/// The largest upload or download.
pub const MAX_FILE_BYTES: usize = 25 * 1024 * 1024;

/// A stored upload or download.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileRef {
    pub id: String,
    pub name: String,
    pub size: u64,
}
