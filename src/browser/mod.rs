//! Chrome: its process, protocol sessions, tabs and input.
//!
//! Commands are chromiumoxide's typed ones, but they travel over our own multiplexer. That crate's `Browser`
//! and `Page` stall on navigations that load nothing, hang on a crashed page and cannot reach cross-site frames.

mod config;
mod context;
mod error;
mod events;
pub mod http_auth;
pub mod input;
mod launch;
pub mod navigate;
mod network;
mod pool;
mod printing;
mod program;
mod protocol;
pub mod script;
mod setup;
mod shown;
mod state;
mod trace;
mod traffic;
pub mod transfer;
mod watchdog;

pub use config::BrowserConfig;
pub use context::{Context, Picture};
pub use error::{BrowserError, Result};
pub use input::Click;
pub use navigate::LoadFailure;
pub use pool::Browsers;
pub use script::{Hidden, World};
pub use setup::Setup;
pub use state::{Download, DownloadProgress, Tab};
pub use trace::Trace;
pub use traffic::{Request, RequestKind};
pub use transfer::Content;
