//! Logging, which goes to standard error.

use std::io::{IsTerminal, stderr};

use clap::{Args, ValueEnum};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Logs")]
pub struct LogConfig {
    /// off, error, warn, info or debug [default: info for `serve`, else warn]
    #[arg(long, env = "ERRAND_LOG", global = true, value_name = "LEVEL")]
    pub log: Option<LevelFilter>,

    /// How lines are written [default: text on a terminal, else json]
    #[arg(long, env = "ERRAND_LOG_FORMAT", global = true, value_name = "FORMAT")]
    pub log_format: Option<LogFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl LogConfig {
    pub fn install(&self, default_level: LevelFilter) {
        let level = self.log.unwrap_or(default_level);
        // Libraries log what passes through them, and nothing has masked that.
        let filter = Targets::new().with_target("errand", level);
        let on_terminal = stderr().is_terminal();
        let lines = fmt::layer().with_writer(stderr).with_target(false);
        let lines = match self.log_format.unwrap_or(if on_terminal { LogFormat::Text } else { LogFormat::Json }) {
            LogFormat::Text => lines.with_ansi(on_terminal).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(filter).init();

        // A panic's message can quote any text, such as the string that was sliced. Only fixed ones are shown.
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string);
            tracing::error!(place, detail = panic.payload().downcast_ref::<&str>(), "panicked");
        }));
    }
}
