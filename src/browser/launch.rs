//! Starts Chrome, or attaches to a running one, and carries messages to and from it.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use async_tungstenite::tungstenite::Message;
use command_fds::{CommandFdExt, FdMapping};
use futures_util::StreamExt;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use url::Url;

use super::protocol::{DEADLINE, Protocol};
use super::{BrowserConfig, BrowserError, program};
use crate::egress::is_loopback;

const MAX_MESSAGE_BYTES: u64 = 64 * 1024 * 1024;
/// How much of what Chrome prints is kept, in memory, to say why it would not start.
const MAX_OUTPUT_BYTES: usize = 8 * 1024;
const OUTPUT_LINES_SHOWN: usize = 5;
/// The longest wait for a Chrome that failed to finish printing.
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);
/// How long after a process is killed Chrome may take to report it.
const CRASH_DELAY: Duration = Duration::from_secs(5);

/// A link to one Chrome. Dropping it ends a Chrome that we launched, and removes its files.
pub struct Link {
    pub protocol: Arc<Protocol>,
    pub config: BrowserConfig,
    /// When a page was last ended for its memory.
    ended_page: watch::Sender<Option<Instant>>,
    child: Option<Child>,
    folder: TempDir,
    output: watch::Receiver<Vec<u8>>,
}

impl Link {
    pub async fn open(config: &BrowserConfig) -> anyhow::Result<Self> {
        std::fs::create_dir_all(&config.scratch)?;
        let folder = tempfile::Builder::new()
            .prefix("c")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(&config.scratch)?;
        let (sender, outgoing) = mpsc::unbounded_channel();
        let protocol = Protocol::new(sender);
        let address = config.chrome.as_deref().filter(|chrome| chrome.contains("://"));
        let mut child = match address {
            Some(address) => attach(address, &protocol, outgoing).await.map(|()| None),
            None => launch(program::command(config, folder.path()).await?, &protocol, outgoing).map(Some),
        }?;
        let (kept, output) = watch::channel(Vec::new());
        if let Some(stderr) = child.as_mut().and_then(|child| child.stderr.take()) {
            tokio::spawn(read_output(stderr, kept));
        }
        Ok(Self { protocol, config: config.clone(), ended_page: watch::Sender::default(), child, folder, output })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// What a launched Chrome printed, which says why it would not start.
    pub async fn startup_errors(&self) -> String {
        let mut output = self.output.clone();
        let _ = tokio::time::timeout(OUTPUT_TIMEOUT, async { while output.changed().await.is_ok() {} }).await;
        let output = String::from_utf8_lossy(&output.borrow()).into_owned();
        let lines: Vec<_> = output.lines().collect();
        lines[lines.len().saturating_sub(OUTPUT_LINES_SHOWN)..].join("\n")
    }

    /// No two contexts share a process, so only the task of that page is touched.
    pub fn end_page(&self, process: i32) {
        if self.child.is_some() {
            tracing::warn!("a page took more than ERRAND_PAGE_MEMORY_MIB, so it is ended");
            self.ended_page.send_replace(Some(Instant::now()));
            let _ = kill(Pid::from_raw(process), Signal::SIGKILL);
        }
    }

    /// Why a page has crashed just now. Chrome does not say which process a page had.
    pub fn crash(&self) -> BrowserError {
        let was_ended = self.ended_page.borrow().is_some_and(|when| when.elapsed() < CRASH_DELAY);
        if was_ended { BrowserError::OutOfMemory(self.config.page_memory_mib) } else { BrowserError::Crashed }
    }

    pub fn kill(&self) {
        self.protocol.close();
        if let Some(id) = self.child.as_ref().and_then(Child::id) {
            let _ = killpg(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.kill();
        // A process that is dying may still add a file while its folder is being removed.
        for _ in 0..20 {
            if std::fs::remove_dir_all(self.folder()).is_ok() || !self.folder().exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

fn launch(
    mut command: Command,
    protocol: &Arc<Protocol>,
    mut outgoing: mpsc::UnboundedReceiver<String>,
) -> anyhow::Result<Child> {
    let (mut to_chrome, its_input) = pipe::pipe()?;
    let (its_output, from_chrome) = pipe::pipe()?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command.process_group(0).fd_mappings(vec![
        FdMapping { parent_fd: its_input.into_blocking_fd()?, child_fd: 3 },
        FdMapping { parent_fd: its_output.into_blocking_fd()?, child_fd: 4 },
    ])?;
    let child = command
        .spawn()
        .with_context(|| format!("{} could not be started", command.as_std().get_program().display()))?;

    tokio::spawn(async move {
        while let Some(message) = outgoing.recv().await {
            if to_chrome.write_all((message + "\0").as_bytes()).await.is_err() {
                break;
            }
        }
    });
    tokio::spawn(read_pipe(from_chrome, protocol.clone()));
    Ok(child)
}

/// Keeps the beginning and drops the rest. None of it reaches the disk, since a page can have a hand in it.
async fn read_output(mut stderr: ChildStderr, kept: watch::Sender<Vec<u8>>) {
    let mut chunk = vec![0; MAX_OUTPUT_BYTES];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        kept.send_modify(|kept| kept.extend(&chunk[..length.min(MAX_OUTPUT_BYTES - kept.len())]));
    }
}

async fn read_pipe(pipe: pipe::Receiver, protocol: Arc<Protocol>) {
    let mut reader = BufReader::with_capacity(64 * 1024, pipe);
    let mut skipping = false;
    loop {
        let mut message = Vec::new();
        if !matches!((&mut reader).take(MAX_MESSAGE_BYTES).read_until(0, &mut message).await, Ok(1..)) {
            return protocol.close();
        }
        let whole = message.pop_if(|last| *last == 0).is_some();
        match (skipping, whole) {
            (false, true) => protocol.receive(&String::from_utf8_lossy(&message)),
            (false, false) => protocol.receive_oversized(&String::from_utf8_lossy(&message[..message.len().min(40)])),
            (true, _) => {}
        }
        skipping = !whole;
    }
}

async fn attach(
    address: &str,
    protocol: &Arc<Protocol>,
    mut outgoing: mpsc::UnboundedReceiver<String>,
) -> anyhow::Result<()> {
    let connect = async { anyhow::Ok(async_tungstenite::tokio::connect_async(socket_address(address).await?).await?) };
    let connected = tokio::time::timeout(DEADLINE, connect).await.map_err(anyhow::Error::from).flatten();
    let (mut socket, _) = connected.with_context(|| format!("ERRAND_CHROME: cannot use the Chrome at {address}"))?;
    tracing::warn!("an attached Chrome sends WebRTC around the egress guard unless it was started to refuse that");
    let protocol = Arc::downgrade(protocol);
    tokio::spawn(async move {
        loop {
            tokio::select! {
                message = outgoing.recv() => {
                    let Some(message) = message else { break };
                    if socket.send(Message::text(message)).await.is_err() { break }
                }
                message = socket.next() => match (message, protocol.upgrade()) {
                    (Some(Ok(Message::Text(text))), Some(protocol)) => protocol.receive(&text),
                    (Some(Ok(_)), Some(_)) => {}
                    _ => break,
                }
            }
        }
        protocol.upgrade().inspect(|protocol| protocol.close());
    });
    Ok(())
}

async fn socket_address(address: &str) -> anyhow::Result<String> {
    let url = Url::parse(address)?;
    ensure!(is_loopback(&url), "it must run on this host, or it cannot be put behind the egress guard");
    match url.scheme() {
        "ws" => Ok(url.into()),
        "http" => {
            let client = reqwest::Client::builder().no_proxy().build()?;
            let version: serde_json::Value = client.get(url.join("/json/version")?).send().await?.json().await?;
            version["webSocketDebuggerUrl"].as_str().map(str::to_owned).context("it named no debugging address")
        }
        other => bail!("{other}:// is not supported; use ws:// or http://"),
    }
}
