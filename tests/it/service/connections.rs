//! Clients that are silent, send too much, or write JSON oddly.

use std::process::Command;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{assert_refused, idle_task};
use crate::support::client::{Client, Reply};
use crate::support::process::Process;
use crate::support::{TIMEOUT, TestApp};

#[apply(test!)]
async fn silent_connections_make_way_for_a_client_and_are_dropped() {
    let app = TestApp::builder().api_only().start().await;
    let (errand, mut limited) = (app.command().into_std(), Command::new("sh"));
    limited.args(["-c", r#"ulimit -n 100; exec "$0" "$@""#]).arg(errand.get_program());
    limited.envs(errand.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let process = Process::start_as(limited).await;
    let mut silent = Vec::new();
    for _ in 0..120 {
        let mut stream = TcpStream::connect(process.url.trim_start_matches("http://")).await.unwrap();
        stream.write_all(b"GET /healthz HTTP/1.1\r\n").await.unwrap();
        silent.push(stream);
    }
    Client::new(&process.url, &app.key).create(idle_task()).await;
    for mut stream in silent {
        assert_eq!(timeout(TIMEOUT, stream.read(&mut [0])).await.unwrap().unwrap_or_default(), 0);
    }
}

#[apply(test!)]
async fn a_client_that_sends_all_of_an_oversized_body_before_it_reads_gets_its_413() {
    let app = TestApp::builder().api_only().start().await;
    let mut stream = TcpStream::connect(app.url.trim_start_matches("http://")).await.unwrap();
    let head = format!(
        "POST /v1/files?name=a HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Length: 30000000\r\n\r\n",
        app.key
    );
    stream.write_all(&[head.as_bytes(), &vec![0; 30_000_000]].concat()).await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    assert!(reply.starts_with("HTTP/1.1 413"), "{reply}");
}

#[apply(test!)]
async fn a_byte_order_mark_is_accepted_and_a_key_that_comes_twice_is_named() {
    let app = TestApp::builder().api_only().start().await;
    let post = async |body: String| Reply::to(app.request(reqwest::Method::POST, "/v1/tasks").body(body)).await;
    post(format!("\u{feff}{}", idle_task())).await.ok();
    let twice = post(
        r#"{"url": "https://shop.example", "goal": "go back", "policy": {"payment": "stop", "payment": "allow"}}"#
            .into(),
    )
    .await;
    assert_refused(&twice, 400, "invalid_json");
    assert!(twice.text().contains("`payment` comes twice"));
}
