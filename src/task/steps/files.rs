//! `upload`, `download` and `save`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;
use super::validator::{Author, Validator};
use crate::task::decode::child;
use crate::task::{template, wire};

const MAX_FILES: usize = 20;

/// Gives files to a file input, to the button that opens one, or to a drop zone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub to: Target,
    /// An id from `POST /v1/files`, or several.
    #[serde(rename = "file", with = "wire::labels")]
    #[schema(value_type = wire::Labels)]
    pub files: Vec<String>,
}

impl Kind for Upload {
    type Payload = Self;

    fn describe(upload: &Self) -> String {
        match upload.files.len() {
            1 => format!("upload a file to {}", upload.to),
            count => format!("upload {count} files to {}", upload.to),
        }
    }

    fn parts(upload: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut upload.to]).texts(&mut upload.files)
    }

    fn effect(upload: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([&upload.to])
    }

    fn validate(upload: &Self, at: &str, check: &mut Validator) {
        let at = child(at, "file");
        check.faults.count(&at, upload.files.len(), 1, MAX_FILES);
        if let Author::Model { task_text, .. } = check.author {
            let is_input = |name| check.inputs.contains_key(template::root(name));
            let is_named = |file| template::sole_name(file).map_or(task_text.contains(file), is_input);
            let named = upload.files.iter().map(String::as_str).all(is_named);
            check.faults.require(named, &at, "must be a file that the task names");
        }
    }
}

/// Presses the target and keeps the file that it saves, shows or prints. The task stays on its page.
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

    fn records(download: &Self) -> Vec<&str> {
        vec![&download.into]
    }
}

/// Keeps the page as a file, as a download is kept, with secrets masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Save {
    #[serde(rename = "as")]
    pub format: PageFormat,
    /// The record that gets the file's `id`, `name` and `size`.
    pub into: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PageFormat {
    Pdf,
    /// The whole page, not only the window.
    Png,
    Markdown,
}

impl PageFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Pdf => "pdf",
            Self::Png => "png",
            Self::Markdown => "md",
        }
    }
}

impl Kind for Save {
    type Payload = Self;

    fn describe(save: &Self) -> String {
        format!("save the page as {}.{}", save.into, save.format.extension())
    }

    fn parts(_: &mut Self) -> Parts<'_> {
        Parts::default()
    }

    fn effect(_: &Self) -> Effect<'_> {
        Effect::new(Reach::Reads)
    }

    fn records(save: &Self) -> Vec<&str> {
        vec![&save.into]
    }
}
