//! Settings. Each is a flag and an environment variable; `docs/configuration.md` lists them.

mod data;
mod logs;

use std::net::SocketAddr;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum, value_parser};

pub use data::{DataConfig, Database};
pub use logs::LogConfig;

use crate::browser::BrowserConfig;
use crate::egress::Guard;
use crate::models::{JudgeConfig, PlannerConfig, given};

/// Everything that `errand serve` can be told.
#[derive(Clone, Args)]
pub struct Config {
    /// Address of the API, and of health and metrics on a worker
    #[arg(long, env = "ERRAND_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = address)]
    pub listen: SocketAddr,

    /// What this process does
    #[arg(long, env = "ERRAND_ROLES", default_value = "api,worker", value_delimiter = ',', value_parser = role)]
    pub roles: Vec<Role>,

    /// Key of the default tenant [default: generated and kept in the data folder, unless DATABASE_URL is set]
    #[arg(long, env = "ERRAND_API_KEY", hide_env_values = true, value_name = "KEY")]
    pub api_key: Option<String>,

    /// Let MCP clients approve payments
    #[arg(long, env = "ERRAND_MCP_PAYMENTS", value_parser = BoolishValueParser::new())]
    pub mcp_payments: bool,

    #[command(flatten)]
    pub data: DataConfig,
    #[command(flatten)]
    pub caps: CapsConfig,
    #[command(flatten)]
    pub worker: WorkerConfig,
    #[command(flatten, next_help_heading = "Models")]
    pub judge: JudgeConfig,
    #[command(flatten)]
    pub planner: PlannerConfig,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Role {
    Api,
    Worker,
}

/// The caps of a tenant that has none of its own.
#[derive(Debug, Clone, Copy, Args)]
#[command(next_help_heading = "Caps for each tenant")]
pub struct CapsConfig {
    /// Tasks that may wait in the queue
    #[arg(long, env = "ERRAND_MAX_QUEUED", default_value_t = 100_000, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    pub max_queued: i32,

    /// Tasks that may run at once, over the whole fleet [default: no cap]
    #[arg(long, env = "ERRAND_MAX_RUNNING", value_name = "N", value_parser = value_parser!(i32).range(1..))]
    pub max_running: Option<i32>,

    /// Requests a second to each API process [default: no cap]
    #[arg(long, env = "ERRAND_RATE_LIMIT", value_name = "N", value_parser = value_parser!(i32).range(1..))]
    pub rate_limit: Option<i32>,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Worker")]
pub struct WorkerConfig {
    /// Tasks running at once on this worker [default: from cores and memory]
    #[arg(long, env = "ERRAND_SLOTS", value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub slots: Option<u16>,

    /// Paused tasks whose browsers this worker keeps. Others are parked until answered [default: twice the slots]
    #[arg(long, env = "ERRAND_MAX_PAUSED", value_name = "N")]
    pub max_paused: Option<u16>,

    /// How long a silent worker keeps a task
    #[arg(long, env = "ERRAND_LEASE_SECONDS", default_value_t = 15, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub lease_seconds: u16,

    /// How long a stopping worker waits for its tasks to save their checkpoints
    #[arg(long, env = "ERRAND_DRAIN_SECONDS", default_value_t = 20, value_name = "N")]
    pub drain_seconds: u16,

    /// Non-public destinations that pages and webhooks may reach: hosts, host:port or CIDRs, comma-separated
    #[arg(long, env = "ERRAND_ALLOW_PRIVATE", default_value = "", hide_default_value = true, value_name = "LIST")]
    pub allow_private: String,

    /// A program, or the ws:// or http:// address of a Chrome on this host [default: found on PATH]
    #[arg(long, env = "ERRAND_CHROME")]
    pub chrome: Option<String>,

    /// Show the browser's window
    #[arg(long, env = "ERRAND_HEADED", value_parser = BoolishValueParser::new())]
    pub headed: bool,

    /// Turn Chrome's sandbox off, as it always is for root
    #[arg(long, env = "ERRAND_NO_SANDBOX", value_parser = BoolishValueParser::new())]
    pub no_sandbox: bool,

    /// Replace Chrome after this many tasks
    #[arg(long, env = "ERRAND_RECYCLE_AFTER", default_value_t = 300, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub recycle_after: u32,

    /// MiB of memory past which a page is ended, and its task with it
    #[arg(long, env = "ERRAND_PAGE_MEMORY_MIB", default_value_t = 2048, value_name = "N", value_parser = value_parser!(u32).range(100..))]
    pub page_memory_mib: u32,

    /// A PEM file of private certificate authorities that pages may have their certificates from. It needs certutil
    #[arg(long, env = "ERRAND_CA_FILE", value_name = "FILE")]
    pub ca_file: Option<std::path::PathBuf>,
}

impl Config {
    pub fn has_role(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub fn has_model(&self) -> bool {
        self.judge.is_set() || self.planner.is_set()
    }

    pub fn browser(&self, scratch: &std::path::Path) -> BrowserConfig {
        let worker = &self.worker;
        BrowserConfig {
            chrome: given(&worker.chrome).map(String::from),
            headed: worker.headed,
            no_sandbox: worker.no_sandbox,
            recycle_after: worker.recycle_after,
            page_memory_mib: worker.page_memory_mib,
            max_file_bytes: crate::store::files::max_bytes(self.data.s3_url.is_some()),
            ca_file: worker.ca_file.clone(),
            scratch: scratch.to_owned(),
        }
    }
}

impl WorkerConfig {
    pub fn slots(&self) -> u16 {
        const BYTES_PER_SLOT: u64 = 400 << 20;
        let by_cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64) * 4;
        let by_memory = memory_bytes().map_or(u64::MAX, |bytes| bytes / BYTES_PER_SLOT);
        self.slots.unwrap_or(by_cores.min(by_memory).clamp(1, 64) as u16)
    }

    pub fn lease(&self) -> Duration {
        Duration::from_secs(self.lease_seconds.into())
    }

    pub fn guard(&self) -> anyhow::Result<Guard> {
        self.allow_private.parse()
    }
}

/// The machine's memory, or the container's if that is less. Known on Linux only.
fn memory_bytes() -> Option<u64> {
    let first_number = |path| std::fs::read_to_string(path).ok()?.split_whitespace().find_map(|word| word.parse().ok());
    let machine = first_number("/proc/meminfo").map(|kibibytes: u64| kibibytes << 10);
    machine.into_iter().chain(first_number("/sys/fs/cgroup/memory.max")).min()
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|mut found| found.next());
    found.ok_or("expected a host and port, such as 127.0.0.1:8080 or 0.0.0.0:8080")
}

fn role(text: &str) -> Result<Role, &'static str> {
    Role::from_str(text.trim(), true).map_err(|_| "expected api, worker or api,worker")
}
