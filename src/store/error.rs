//! Why the store did not do something.

use crate::task::FieldError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Worth trying again. A write may have happened all the same.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("the bucket is unavailable: {0}")]
    Bucket(String),
    /// What was to be stored could not be read.
    #[error("the file could not be read: {0}")]
    Source(std::io::Error),
    #[error("the file is over the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    #[error("{0}")]
    Internal(String),
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    /// The request does not suit the state of things. `code` is stable.
    #[error("{message}")]
    Conflict { code: &'static str, message: &'static str },
    #[error("the request is not valid")]
    Invalid(Vec<FieldError>),
    #[error("The queue already holds the {0} tasks that this tenant may have waiting.")]
    QueueFull(i32),
    #[error("the task is no longer this worker's")]
    Fenced,
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::*;
        // Connection faults, idle or read-only transactions, deadlocks, exhausted resources, shutdowns and I/O errors.
        const PASSING_CLASSES: [&str; 6] = ["08", "25", "40", "53", "57", "58"];
        let passing = match &error {
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed | BeginFailed => true,
            Database(fault) => {
                fault.code().is_some_and(|code| PASSING_CLASSES.iter().any(|class| code.starts_with(class)))
            }
            _ => false,
        };
        if passing { Self::Unavailable(error.to_string()) } else { Self::Internal(error.to_string()) }
    }
}

impl Error {
    /// One fault of a request.
    pub(super) fn invalid(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Invalid(vec![FieldError::new(pointer, message)])
    }

    /// Each fault, if it is an invalid request.
    pub(super) fn into_faults(self) -> Result<String> {
        let Self::Invalid(faults) = self else { return Err(self) };
        Ok(Vec::from_iter(faults.iter().map(ToString::to_string)).join("; "))
    }
}

impl From<Vec<FieldError>> for Error {
    fn from(faults: Vec<FieldError>) -> Self {
        Self::Invalid(faults)
    }
}

impl From<serde_json::Error> for Error {
    /// serde's message can quote the value, which may have just been decrypted.
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(format!("a stored document has the wrong shape at column {}", error.column()))
    }
}
