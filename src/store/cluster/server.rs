//! Making, starting and stopping the private cluster's server.

use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use data_encoding::HEXLOWER;
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid, User};
use sha2::{Digest, Sha256};
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout};

use super::programs;

/// Recovery after a crash can take a while.
pub const START_TIMEOUT: Duration = Duration::from_secs(60);
const STOP_TIMEOUT: Duration = Duration::from_secs(20);
pub const POLL: Duration = Duration::from_millis(10);
/// A socket's whole path has to fit in 104 bytes.
const LONGEST_SOCKET_FOLDER: usize = 85;

pub struct Server {
    data_dir: PathBuf,
    folder: PathBuf,
    programs: Option<PathBuf>,
}

impl Server {
    pub fn new(data_dir: PathBuf, programs: Option<PathBuf>) -> Self {
        Self { folder: data_dir.join("postgres"), data_dir, programs }
    }

    /// There is no TCP port and no password: only the folder's owner, and root, can reach the socket.
    pub fn options(&self) -> PgConnectOptions {
        PgConnectOptions::new_without_pgpass()
            .socket(self.socket_folder())
            .port(5432)
            .ssl_mode(sqlx::postgres::PgSslMode::Disable)
            .username("errand")
            .database("postgres")
    }

    fn socket_folder(&self) -> PathBuf {
        let path = self.folder.to_string_lossy();
        if path.len() <= LONGEST_SOCKET_FOLDER && !path.contains('"') {
            return self.folder.clone();
        }
        PathBuf::from(format!("/tmp/errand-{}", HEXLOWER.encode(&Sha256::digest(path.as_bytes())[..8])))
    }

    pub async fn accepts(&self) -> bool {
        // The folder is checked because, under /tmp, somebody else could have made it.
        let owner = |folder: &Path| fs::symlink_metadata(folder).map(|found| found.uid()).ok();
        if owner(&self.socket_folder()) != owner(&self.folder) {
            return false;
        }
        match timeout(Duration::from_secs(3), self.options().connect()).await {
            Ok(Ok(connection)) => connection.close().await.is_ok(),
            _ => false,
        }
    }

    /// Returns once it accepts connections. There is no child if one that outlived an earlier process was found.
    pub async fn start(&self) -> anyhow::Result<Option<Child>> {
        if self.accepts().await {
            return Ok(None);
        }
        let version = fs::read_to_string(self.folder.join("PG_VERSION")).ok();
        let major = version.as_ref().and_then(|version| version.trim().parse().ok());
        let programs = programs::find(self.programs.as_deref(), major)?;
        let user = self.user()?;
        if version.is_none() {
            self.initialise(&programs, user).await?;
        }
        make_private(&self.socket_folder(), user)?;

        let deadline = Instant::now() + START_TIMEOUT;
        let mut child = self.spawn(&programs, user)?;
        while !self.accepts().await {
            if child.try_wait()?.is_some() {
                // An earlier server may still be recovering or on its way out. Postgres refuses to run beside it.
                let log = self.log();
                let crowded = log.contains("postmaster.pid\" already exists") || log.contains("still in use");
                ensure!(crowded && Instant::now() < deadline, "the private Postgres did not start:\n{log}");
                sleep(POLL * 20).await;
                child = self.spawn(&programs, user)?;
            }
            ensure!(Instant::now() < deadline, "the private Postgres did not start in time:\n{}", self.log());
            sleep(POLL).await;
        }
        Ok(Some(child))
    }

    fn spawn(&self, programs: &Path, user: Option<(u32, u32)>) -> anyhow::Result<Child> {
        let mut command = command(&programs.join("postgres"), user);
        command.arg("-D").arg(&self.folder).args(["-c", "listen_addresses=", "-c", "port=5432", "-c"]);
        command.arg(format!("unix_socket_directories=\"{}\"", self.socket_folder().display()));
        // Statements and their details would put tasks' contents in the log.
        command.args(["-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"]);
        command.stderr(File::create(self.data_dir.join("postgres.log"))?).spawn().context("could not run postgres")
    }

    fn log(&self) -> String {
        fs::read_to_string(self.data_dir.join("postgres.log")).unwrap_or_default()
    }

    /// The user and group to run as, if this process is root, which Postgres refuses to be.
    fn user(&self) -> anyhow::Result<Option<(u32, u32)>> {
        if !Uid::effective().is_root() {
            return Ok(None);
        }
        let mode = fs::metadata(&self.data_dir)?.mode();
        fs::set_permissions(&self.data_dir, Permissions::from_mode(mode | 0o011))?;
        if let Some(made) = fs::metadata(&self.folder).ok().filter(|made| made.uid() != 0) {
            return Ok(Some((made.uid(), made.gid())));
        }
        let user = ["postgres", "nobody"].iter().find_map(|name| User::from_name(name).ok().flatten());
        let user = user.context("Postgres cannot run as root, and there is no user named postgres or nobody")?;
        Ok(Some((user.uid.as_raw(), user.gid.as_raw())))
    }

    /// Works in another folder and renames it, so that an interruption leaves no half-made cluster.
    async fn initialise(&self, programs: &Path, user: Option<(u32, u32)>) -> anyhow::Result<()> {
        let draft = self.data_dir.join("postgres.new");
        let _ = fs::remove_dir_all(&draft);
        make_private(&draft, user)?;
        let mut initdb = command(&programs.join("initdb"), user);
        initdb.arg("-D").arg(&draft).args(["-U", "errand", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]);
        let output = timeout(START_TIMEOUT, initdb.kill_on_drop(true).output()).await.context("initdb hung")?;
        let output = output.context("could not run initdb")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let hint = if user.is_some() && said.contains("Permission denied") {
                "\nUnder root, Postgres runs as another user, who must be able to enter every folder above \
                 ERRAND_DATA_DIR. Choose one such as /var/lib/errand."
            } else {
                ""
            };
            bail!("could not make the private cluster: {}{hint}", said.trim());
        }
        Ok(fs::rename(&draft, &self.folder)?)
    }

    pub async fn stop(&self) {
        let pid_file = self.folder.join("postmaster.pid");
        let pid = fs::read_to_string(&pid_file).ok().and_then(|text| text.lines().next()?.parse().ok());
        // Only a server that answers is signalled, since the number in a stale file may be anybody's by now.
        let (Some(pid @ 2..), true) = (pid, self.accepts().await) else { return };
        let _ = kill(Pid::from_raw(pid), Signal::SIGINT);
        let deadline = Instant::now() + STOP_TIMEOUT;
        while pid_file.exists() && Instant::now() < deadline {
            sleep(POLL).await;
        }
        if self.socket_folder() != self.folder {
            let _ = fs::remove_dir(self.socket_folder());
        }
    }
}

fn command(program: &Path, user: Option<(u32, u32)>) -> Command {
    let mut command = Command::new(program);
    // In a group of its own, Ctrl+C does not take the database away from a worker that is draining.
    command.env_clear().env("LC_ALL", "C").current_dir("/").process_group(0).stdin(Stdio::null()).stdout(Stdio::null());
    if let Some((uid, gid)) = user {
        command.uid(uid).gid(gid);
    }
    command
}

fn make_private(folder: &Path, user: Option<(u32, u32)>) -> anyhow::Result<()> {
    let (uid, gid) = user.unzip();
    match fs::symlink_metadata(folder) {
        Ok(found) => {
            let ours = found.is_dir() && found.uid() == uid.unwrap_or(Uid::effective().as_raw());
            ensure!(ours, "{} belongs to another user", folder.display());
        }
        Err(_) => {
            DirBuilder::new()
                .mode(0o700)
                .create(folder)
                .with_context(|| format!("could not make {}", folder.display()))?;
            chown(folder, uid, gid)?;
        }
    }
    Ok(())
}
