//! A throwaway Postgres on loopback. Most tests share one, and each has a database of its own in it.

#[path = "../../../src/store/cluster/programs.rs"]
mod programs;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use nix::unistd::{Uid, User};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

pub struct Postgres {
    pub port: u16,
    folder: PathBuf,
    /// Stops the server and removes its folder when its input closes, and so however the tests end.
    _cleanup: Child,
}

#[derive(Clone)]
pub struct Database {
    pub url: String,
}

/// One of Postgres's programs, run as a user that it accepts.
pub fn program(name: &str) -> Command {
    unprivileged(Command::new(folder_of_programs().join(name)))
}

fn folder_of_programs() -> PathBuf {
    programs::find(std::env::var_os("ERRAND_POSTGRES_BIN").map(PathBuf::from).as_deref(), None).unwrap()
}

fn user() -> Option<User> {
    let mut users = ["postgres", "nobody"].into_iter().filter_map(|name| User::from_name(name).unwrap());
    users.next().filter(|_| Uid::effective().is_root())
}

pub fn unprivileged(mut command: Command) -> Command {
    if let Some(user) = user() {
        command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
    }
    command.current_dir("/").env("LC_ALL", "C");
    command
}

/// What it printed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

impl Postgres {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Postgres> = LazyLock::new(Postgres::start);
        &SHARED
    }

    /// A server of one's own, for a test that restarts it.
    pub fn start() -> Self {
        let folder = TempDir::with_prefix_in("errand-postgres-", "/tmp").unwrap().keep();
        let (uid, gid) = user().map(|user| (user.uid, user.gid)).unzip();
        nix::unistd::chown(&folder, uid, gid).unwrap();
        let mut cleanup = unprivileged(Command::new("sh"));
        cleanup.args(["-c", r#"read _; "$0/pg_ctl" stop -D "$1" -m immediate; rm -r "$1""#]);
        cleanup.arg(folder_of_programs()).arg(&folder).process_group(0);
        let cleanup = cleanup.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();

        succeed(program("initdb").arg(&folder).args(["-U", "errand", "-A", "trust", "-E", "UTF8", "--no-sync"]));
        let port = super::process::free_port();
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n\
             fsync = off\nmax_connections = 500\n"
        );
        std::fs::write(folder.join("postgresql.auto.conf"), settings).unwrap();
        let postgres = Self { port, folder, _cleanup: cleanup };
        postgres.control("start");
        postgres
    }

    /// `start`, or with no clean shutdown `stop` or `restart`.
    pub fn control(&self, action: &str) {
        let mut control = program("pg_ctl");
        control.args([action, "-m", "immediate", "-D"]).arg(&self.folder).arg("-l").arg(self.folder.join("log"));
        succeed(&mut control);
    }

    pub async fn database(&self) -> Database {
        let at =
            |name: &str| Database { url: format!("postgres://errand@127.0.0.1:{}/{name}?sslmode=disable", self.port) };
        let name = format!("test_{:016x}", rand::random::<u64>());
        at("postgres").execute(&format!("CREATE DATABASE {name}")).await;
        at(&name)
    }
}

impl Database {
    pub async fn connect(&self) -> PgConnection {
        PgConnection::connect(&self.url).await.unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.connect().await).await.unwrap();
    }

    /// The result of a query such as `SELECT count(*) …`.
    pub async fn count(&self, sql: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut self.connect().await).await.unwrap()
    }

    /// All of it, as SQL.
    pub fn dump(&self) -> String {
        succeed(program("pg_dump").args(["--inserts", "--no-owner", &self.url]))
    }
}
