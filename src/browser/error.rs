/// Why Chrome did not do what was asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum BrowserError {
    #[error("Chrome stopped running")]
    Lost,
    #[error("the page crashed")]
    Crashed,
    #[error("the page took more than the {0} MiB of memory that one may have (ERRAND_PAGE_MEMORY_MIB)")]
    OutOfMemory(u32),
    #[error("the page stopped responding")]
    Unresponsive,
    /// The page runs no script and takes no input until the dialog is answered.
    #[error("a JavaScript dialog is open")]
    Dialog,
    /// Looking again is the remedy.
    #[error("the document was replaced")]
    Gone,
    #[error("the page is too large to read")]
    TooLarge,
    #[error("Chrome refused a request: {0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, BrowserError>;

impl BrowserError {
    /// The protocol has one error code for nearly everything, so only its words tell a vanished document.
    pub(super) fn from_protocol(message: String) -> Self {
        const VANISHED: [&str; 8] = [
            "context was destroyed",
            "Cannot find context",
            "uniqueContextId not found",
            "navigated or closed",
            "Session with given id not found",
            "No frame for given id",
            "Could not find object",
            "Not attached to an active page",
        ];
        if VANISHED.iter().any(|words| message.contains(words)) { Self::Gone } else { Self::Refused(message) }
    }
}
