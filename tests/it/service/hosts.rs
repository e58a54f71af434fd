//! What real hosts bring: a pooler, another Postgres, and sites that look at the browser.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::{assert_ends, assert_succeeds, idle_task};
use crate::support::postgres::{Database, Postgres, succeed, unprivileged};
use crate::support::process::{ProcessTree, Settings, command, free_port};
use crate::support::terminal::run;
use crate::support::{Site, TestApp, until};

async fn until_listening(port: u16) {
    until("the server listen", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
}

fn start(command: &mut Command) -> ProcessTree {
    ProcessTree(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(|child| child.id()).unwrap())
}

#[apply(test!)]
async fn it_runs_behind_pgbouncer_in_session_mode_and_names_transaction_mode() {
    let (postgres, port, folder) = (Postgres::shared(), free_port(), TempDir::new_in("/tmp").unwrap());
    let name = url::Url::parse(&postgres.database().await.url).unwrap().path()[1..].to_owned();
    let server = format!("host=127.0.0.1 port={} user=errand dbname={name}", postgres.port);
    let settings = format!(
        "[databases]\nsession = {server}\ntransaction = {server} pool_mode=transaction\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
    );
    fs::write(folder.path().join("ini"), settings).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let program = which::which("pgbouncer").unwrap_or("/usr/sbin/pgbouncer".into());
    let _pooler = start(unprivileged(Command::new(program)).arg(folder.path().join("ini")));
    until_listening(port).await;

    let url = |mode: &str| format!("postgres://errand@127.0.0.1:{port}/{mode}?sslmode=disable");
    let app = TestApp::builder().api_only().database(Database { url: url("session") }).start().await;
    app.create(idle_task()).await;
    let refused = run(app.command().arg("serve").env("DATABASE_URL", url("transaction")), "").await.exited(1);
    assert!(refused.err.contains("transaction mode"), "{}", refused.err);
}

#[apply(test!)]
async fn a_private_cluster_whose_postgres_is_gone_says_which_to_install() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("postgres")).unwrap();
    fs::write(folder.path().join("postgres/PG_VERSION"), "11\n").unwrap();
    let mut errand = tokio::process::Command::from(command(&Settings::new()));
    let refused =
        run(errand.args(["serve", "--roles", "api"]).env("ERRAND_DATA_DIR", folder.path()), "").await.exited(1);
    assert!(refused.err.contains("apt install postgresql-11"), "{}", refused.err);
}

#[apply(test!)]
async fn a_site_with_a_private_authority_opens_only_once_that_is_trusted() {
    let (folder, port) = (TempDir::new().unwrap(), free_port());
    let openssl = |words: &str| {
        let mut command = Command::new("openssl");
        command.args(words.split(' ')).current_dir(&folder);
        command
    };
    let new = "req -x509 -newkey rsa:2048 -nodes -days 1";
    succeed(&mut openssl(&format!("{new} -subj /CN=Office -keyout ca.key -out ca.pem")));
    let leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key";
    succeed(&mut openssl(&format!("{new} -subj /CN=site -keyout site.key -out site.pem {leaf}")));
    fs::write(folder.path().join("door.html"), "<p>Welcome").unwrap();
    let _server = start(&mut openssl(&format!("s_server -accept 127.0.0.1:{port} -cert site.pem -key site.key -WWW")));
    until_listening(port).await;

    let task = super::with(idle_task(), json!({"url": format!("https://127.0.0.1:{port}/door.html")}));
    assert_ends(&TestApp::start().await.run(task.clone()).await, "failed", "navigation_failed");
    let trusting = TestApp::builder().env("ERRAND_CA_FILE", folder.path().join("ca.pem").display()).start().await;
    assert_succeeds(&trusting.run(task).await);
}

#[apply(test!)]
async fn the_browser_says_its_language_and_has_a_screen_around_its_window() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    for (browser, language) in
        [(json!({}), "en-US"), (json!({"locale": "de-DE", "viewport": {"width": 2400, "height": 1400}}), "de-DE")]
    {
        let run = site.run();
        assert_succeeds(
            &app.run(json!({"url": run.url("service/screen.html"), "browser": browser, "steps": [{"click": "Tell"}]}))
                .await,
        );
        assert_eq!(run.reports(), [json!(["fits", true])]);
        assert!(site.last_language().starts_with(language), "{}", site.last_language());
    }
}
