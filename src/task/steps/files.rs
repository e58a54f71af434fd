//! `upload` and `download`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;
use super::validator::{Author, Validator};
use crate::task::decode::child;
use crate::task::template;

/// Gives a file to a file input, or to the button that opens one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub to: Target,
    /// An id from `POST /v1/files`.
    pub file: String,
}

impl Kind for Upload {
    type Payload = Self;

    fn describe(upload: &Self) -> String {
        format!("upload a file to {}", upload.to)
    }

    fn parts(upload: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut upload.to]).texts([&mut upload.file])
    }

    fn effect(upload: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([&upload.to])
    }

    fn validate(upload: &Self, at: &str, check: &mut Validator) {
        if let Author::Model { task_text, .. } = check.author {
            let is_input = |name| check.inputs.contains_key(template::root(name));
            let named = template::sole_name(&upload.file).map_or(task_text.contains(&upload.file), is_input);
            check.faults.require(named, &child(at, "file"), "must be a file that the task names");
        }
    }
}

/// Presses the target and waits for the whole file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Download {
    pub what: Target,
    /// The record that gets the file's `id`, `name` and `size`.
    pub into: String,
}

impl Kind for Download {
    type Payload = Self;

    fn describe(download: &Self) -> String {
        format!("download {}", download.what)
    }

    fn parts(download: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut download.what])
    }

    fn effect(download: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([&download.what])
    }

    fn record(download: &Self) -> Option<&str> {
        Some(&download.into)
    }
}
