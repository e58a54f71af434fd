//! One `errand serve` process.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

use super::until;

pub type Settings = BTreeMap<String, String>;

/// It is killed when dropped, and a test that fails shows the end of its log.
pub struct Process {
    pub url: String,
    /// Holds its log and its temporary files.
    pub folder: TempDir,
    child: Child,
}

/// The binary, with none of the developer's own settings but where Chrome and Postgres are.
pub fn command(settings: &Settings) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_errand"));
    for (name, _) in std::env::vars() {
        let is_ours = ["ERRAND_", "TYPESAFE_", "DATABASE_"].iter().any(|prefix| name.starts_with(prefix));
        if is_ours && !["ERRAND_CHROME", "ERRAND_NO_SANDBOX", "ERRAND_POSTGRES_BIN"].contains(&&*name) {
            command.env_remove(name);
        }
    }
    command.env("ERRAND_LISTEN", "127.0.0.1:0").envs(settings).stdin(Stdio::null());
    command
}

pub fn is_alive(pid: Pid) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn children_of(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let listed: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    listed.split_whitespace().map(|pid| Pid::from_raw(pid.parse().unwrap())).collect()
}

fn descendants(pid: Pid) -> Vec<Pid> {
    children_of(pid).into_iter().flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

/// Kills a process and all that it started when dropped. Debian's Chrome outlives the script that launches it.
pub struct ProcessTree(pub u32);

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let head = Pid::from_raw(self.0 as i32);
        for pid in descendants(head).into_iter().chain([head]) {
            let _ = kill(pid, Signal::SIGKILL);
        }
    }
}

/// A port that nothing listens on, for a program that cannot pick its own.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Process {
    pub async fn start(settings: &Settings) -> Self {
        Self::start_as(command(settings)).await
    }

    pub async fn start_as(mut errand: Command) -> Self {
        let folder = TempDir::with_prefix("errand-").unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        let child = errand.arg("serve").env("TMPDIR", folder.path()).stderr(log).spawn().unwrap();
        let mut process = Self { url: String::new(), folder, child };
        until("the service listen", async || {
            assert!(process.child.try_wait().unwrap().is_none(), "the service did not start");
            let listening = process.logged("listening").pop();
            process.url = listening.as_ref().and_then(|line| line["url"].as_str()).unwrap_or_default().to_owned();
            listening.is_some()
        })
        .await;
        process
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    /// The log's lines that have this message.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let parse = |line| serde_json::from_str::<Value>(line).ok();
        self.log().lines().filter_map(parse).filter(|line| line["message"] == message).collect()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    /// The processes that it started itself. With `DATABASE_URL` set, that is its Chrome.
    pub fn children(&self) -> Vec<Pid> {
        children_of(self.pid())
    }

    /// Crashes every page of its Chrome, and leaves Chrome running.
    pub fn kill_renderers(&self) {
        for pid in descendants(self.pid()) {
            if fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains("--type=renderer")) {
                let _ = kill(pid, Signal::SIGKILL);
            }
        }
    }

    pub fn kill_chrome(&self) {
        self.signal_chrome(Signal::SIGKILL);
    }

    pub fn signal_chrome(&self, signal: Signal) {
        for child in self.children() {
            // A launcher script and the Chrome that it starts share a group.
            let _ = killpg(child, signal);
        }
    }

    /// Ends it with no warning.
    pub fn kill(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }

    /// Asks it to stop, as a deploy does, and waits until it has.
    pub async fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::SIGTERM);
        self.exited().await
    }

    pub async fn exited(&mut self) -> ExitStatus {
        until("the service exit", async || self.child.try_wait().unwrap().is_some()).await;
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("The end of the log of {}:\n{}", self.url, lines[lines.len().saturating_sub(25)..].join("\n"));
        }
    }
}
