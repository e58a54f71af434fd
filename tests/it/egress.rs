//! Where a task's browser can connect. Every address here is a listener that the test opened on loopback.

use std::fs;
use std::io::{Read, Write};
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{Arc, Mutex};

use data_encoding::BASE64;
use futures_util::StreamExt;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use crate::support::visitor::chrome;
use crate::support::{Site, TestApp};

/// Keeps what `serve` says of each connection.
struct Listener {
    address: SocketAddr,
    heard: Arc<Mutex<Vec<String>>>,
    _accepting: AbortOnDropHandle<()>,
}

impl Listener {
    async fn open<F: Future<Output = String> + Send>(serve: impl Fn(TcpStream) -> F + Clone + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, heard) = (listener.local_addr().unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let log = heard.clone();
        let accepting = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (serve, log) = (serve.clone(), log.clone());
                tokio::spawn(async move {
                    let said = serve(stream).await;
                    log.lock().unwrap().push(said);
                });
            }
        });
        Self { address, heard, _accepting: AbortOnDropHandle::new(accepting) }
    }

    /// Hangs up once it has the first bytes.
    async fn bare() -> Self {
        Self::open(async |mut stream| {
            let mut start = [0; 40];
            let length = stream.read(&mut start).await.unwrap_or(0);
            String::from_utf8_lossy(&start[..length]).into_owned()
        })
        .await
    }

    /// Answers a WebSocket's first message.
    async fn socket() -> Self {
        Self::open(async |stream| {
            let mut socket = async_tungstenite::tokio::accept_async(stream).await.unwrap();
            let said = socket.next().await.unwrap().unwrap().to_string();
            socket.send(format!("{said} pong").into()).await.unwrap();
            said
        })
        .await
    }

    /// An HTTP proxy to loopback, which keeps the head of each connection's first request.
    async fn proxy() -> Self {
        Self::open(async |mut near| {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                let Ok(byte) = near.read_u8().await else { return head };
                head.push(byte.into());
            }
            let port = head.split_once("127.0.0.1:").unwrap().1.split(['/', ' ']).next().unwrap();
            let mut far = TcpStream::connect(format!("127.0.0.1:{port}")).await.unwrap();
            match head.starts_with("CONNECT") {
                true => near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap(),
                false => far.write_all(head.as_bytes()).await.unwrap(),
            }
            tokio::spawn(async move { copy_bidirectional(&mut near, &mut far).await });
            head
        })
        .await
    }

    /// One page over HTTPS, under a certificate that nobody has signed.
    async fn secure() -> Self {
        let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 1 -keyout pem -out certificate";
        let folder = TempDir::new().unwrap();
        let made = Command::new("openssl").args(request.split(' ')).current_dir(&folder).output().unwrap();
        assert!(made.status.success(), "{made:?}");
        let certificate = CertificateDer::from_pem_file(folder.path().join("certificate")).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.path().join("pem")).unwrap();
        let config = rustls::ServerConfig::builder_with_provider(CryptoProvider::get_default().unwrap().clone());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key);
        let config = Arc::new(config.unwrap());
        Self::open(move |stream: TcpStream| {
            let (session, stream) =
                (rustls::ServerConnection::new(config.clone()).unwrap(), stream.into_std().unwrap());
            let serve = move || {
                stream.set_nonblocking(false)?;
                let (mut stream, mut request) = (rustls::StreamOwned::new(session, stream), [0; 4096]);
                let length = stream.read(&mut request)?;
                stream
                    .write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 15\r\n\r\n<p>Locked door.")?;
                std::io::Result::Ok(String::from_utf8_lossy(&request[..length]).into_owned())
            };
            async { tokio::task::spawn_blocking(serve).await.unwrap().unwrap_or_default() }
        })
        .await
    }

    fn heard(&self) -> String {
        self.heard.lock().unwrap().iter().map(|said| format!("{said}\n")).collect()
    }
}

async fn allowing(site: &Site, others: &[&Listener]) -> TestApp {
    let others: String = others.iter().map(|listener| format!(",{}", listener.address)).collect();
    TestApp::builder().env("ERRAND_ALLOW_PRIVATE", site.url.replace("http://", "") + &others).start().await
}

fn waiting_for(text: &str, url: String) -> Value {
    json!({"url": url, "steps": [{"wait_for": {"text": text}}]})
}

#[track_caller]
fn assert_ended(task: &Value, reason: &str, words: &str) {
    let message = task["stop"]["message"].as_str().unwrap_or_default();
    assert!(task["stop"]["reason"] == reason && message.contains(words), "{task:#}");
}

#[apply(test!)]
async fn a_page_reaches_an_allowed_port_in_every_way_and_another_in_none() {
    let (site, open, shut) = (Site::start().await, Listener::bare().await, Listener::bare().await);
    let app = allowing(&site, &[&open]).await;
    for listener in [&shut, &open] {
        let page = site.run().url(&format!("egress/reach.html?to={}", listener.address));
        assert_ended(&app.run(waiting_for("All tried", page)).await, "completed", "");
    }
    for way in ["/image", "/script", "/frame", "/redirected", "/post", "/worker", "/socket", "/beacon", "\u{16}\u{3}"] {
        assert!(open.heard().contains(way), "{way:?} is not in {:?}", open.heard());
    }

    let away = site.run().url(&format!("egress/away.html?to=http://{}/", shut.address));
    let tasks = [
        waiting_for("anything", format!("http://{}", shut.address)),
        waiting_for("anything", format!("https://{}", shut.address)),
        json!({"url": away, "steps": [{"click": "Bouncing link"}]}),
    ];
    for task in tasks {
        assert_ended(&app.run(task).await, "egress_denied", &format!("add {} to ERRAND_ALLOW_PRIVATE", shut.address));
    }
    assert_eq!(shut.heard(), "");
}

#[apply(test!)]
async fn pages_and_websockets_go_through_the_tasks_proxy_with_its_credentials() {
    let (site, socket, proxy) = (Site::start().await, Listener::socket().await, Listener::proxy().await);
    let app = allowing(&site, &[&socket, &proxy]).await;
    let mut task = waiting_for("Heard ping pong", site.run().url(&format!("egress/socket.html?to={}", socket.address)));
    assert_ended(&app.run(task.clone()).await, "completed", "");
    assert_eq!(proxy.heard(), "");

    task["browser"] = json!({"proxy": format!("http://me:p%40ss@{}", proxy.address)});
    assert_ended(&app.run(task.clone()).await, "completed", "");
    let heard = proxy.heard();
    assert!(heard.contains(&format!("GET {}/", site.url)) && heard.contains(&format!("CONNECT {}", socket.address)));
    assert_eq!(heard.matches(&BASE64.encode(b"me:p@ss")).count(), heard.matches("HTTP/1.1\r\n").count(), "{heard}");

    let shut = Listener::bare().await;
    task["browser"] = json!({"proxy": format!("http://{}", shut.address)});
    assert_ended(&app.run(task).await, "egress_denied", "The proxy");
    assert_eq!(shut.heard(), "");
}

#[apply(test!)]
async fn https_is_carried_unopened_so_its_certificate_is_checked() {
    let app = TestApp::start().await;
    let secure = Listener::secure().await;
    let task = waiting_for("Locked door", format!("https://{}/door", secure.address));
    assert_ended(&app.run(task.clone()).await, "navigation_failed", "certificate");
    assert!(!secure.heard().contains("GET"));

    let trusting = app.process.folder.path().join("trusting-chrome");
    fs::write(&trusting, format!("#!/bin/sh\nexec '{}' --ignore-certificate-errors \"$@\"\n", chrome().display()))
        .unwrap();
    fs::set_permissions(&trusting, fs::Permissions::from_mode(0o755)).unwrap();
    let app = TestApp::builder().env("ERRAND_CHROME", trusting.display()).start().await;
    assert_ended(&app.run(task).await, "completed", "");
    assert!(secure.heard().contains("GET /door"));
}

#[apply(test!)]
async fn a_task_cannot_be_led_off_its_hosts() {
    let (app, site, elsewhere) = tokio::join!(TestApp::start(), Site::start(), Site::start());
    let there = elsewhere.run().url("egress/away.html").replace("127.0.0.1", "localhost");
    let url = site.run().url(&format!("egress/away.html?to={there}"));
    let presses = ["Plain link", "Bouncing link", "New tab", "Scripted"].map(|name| json!({"click": name}));
    for step in presses.into_iter().chain([json!({"open": there})]) {
        let task = app.run(json!({"url": url, "steps": [step], "policy": {"hosts": ["127.0.0.1"]}})).await;
        assert_ended(&task, "egress_denied", "policy.hosts");
        assert_eq!(elsewhere.hits(), [""; 0], "after {step}");
    }
    let policy = json!({"hosts": ["127.0.0.1", "localhost"]});
    assert_ended(
        &app.run(json!({"url": url, "steps": [{"click": "Plain link"}], "policy": policy})).await,
        "completed",
        "",
    );
    assert!(!elsewhere.hits().is_empty());
}
