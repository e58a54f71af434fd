//! Connections through the guard, against listeners that each test starts on loopback.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::*;

const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

/// Answers every message that ends in a blank line with the same reply, or hangs up if that is empty.
struct Server {
    address: SocketAddr,
    /// What came, by connection.
    heard: Arc<Mutex<Vec<String>>>,
}

impl Server {
    async fn start(reply: impl Into<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { address: listener.local_addr().unwrap(), heard: Arc::default() };
        let (heard, reply) = (server.heard.clone(), reply.into());
        tokio::spawn(async move {
            for index in 0.. {
                let (mut stream, _) = listener.accept().await.unwrap();
                let (heard, reply) = (heard.clone(), reply.clone());
                heard.lock().unwrap().push(String::new());
                tokio::spawn(async move {
                    loop {
                        let message = read_until(&mut stream, "\r\n\r\n").await;
                        heard.lock().unwrap()[index].push_str(&message);
                        if message.is_empty() || reply.is_empty() {
                            return;
                        }
                        stream.write_all(reply.as_bytes()).await.unwrap();
                    }
                });
            }
        });
        server
    }

    fn url(&self) -> Url {
        format!("http://{}/", self.address).parse().unwrap()
    }

    fn get(&self) -> String {
        format!("GET http://{0}/a?b HTTP/1.1\r\nHost: {0}\r\nProxy-Connection: keep-alive\r\n\r\n", self.address)
    }

    fn connect(&self) -> String {
        format!("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n\r\n", self.address)
    }

    fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

async fn read_until(stream: &mut TcpStream, end: &str) -> String {
    let mut text = String::new();
    while !text.ends_with(end)
        && let Ok(byte) = stream.read_u8().await
    {
        text.push(byte.into());
    }
    text
}

async fn exchange(stream: &mut TcpStream, message: &str, end: &str) -> String {
    stream.write_all(message.as_bytes()).await.unwrap();
    read_until(stream, end).await
}

fn allowing(servers: &[&Server]) -> Guard {
    servers.iter().map(|server| server.address.to_string()).collect::<Vec<_>>().join(",").parse().unwrap()
}

async fn enter(proxy: &Proxy) -> TcpStream {
    TcpStream::connect(proxy.address()).await.unwrap()
}

#[tokio::test]
async fn each_request_on_a_shared_connection_is_checked_and_routed_by_itself() {
    let (first, second, denied) = (Server::start(OK).await, Server::start(OK).await, Server::start(OK).await);
    let proxy = Proxy::start(&allowing(&[&first, &second])).await.unwrap();
    let mut stream = enter(&proxy).await;
    for server in [&first, &second, &first] {
        assert_eq!(exchange(&mut stream, &server.get(), "ok").await, OK);
    }
    assert_eq!(exchange(&mut stream, &denied.get(), "ok").await, "");

    assert_eq!(first.heard(), [format!("GET /a?b HTTP/1.1\r\nHost: {}\r\n\r\n", first.address).repeat(2)]);
    assert_eq!((second.heard().len(), denied.heard().len()), (1, 0));
    assert_eq!(proxy.fault(&first.url()), None);
    assert!(matches!(proxy.fault(&denied.url()), Some(Fault::Denied(why)) if why.contains("ERRAND_ALLOW_PRIVATE")));
}

#[tokio::test]
async fn a_reply_is_passed_on_before_it_has_ended() {
    let server = Server::start("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n").await;
    let proxy = Proxy::start(&allowing(&[&server])).await.unwrap();
    assert!(exchange(&mut enter(&proxy).await, &server.get(), "first").await.ends_with("first"));
}

#[tokio::test]
async fn a_tunnel_carries_bytes_until_the_proxy_is_dropped() {
    let (server, denied) = (Server::start("pong").await, Server::start("pong").await);
    let proxy = Proxy::start(&allowing(&[&server])).await.unwrap();
    assert!(exchange(&mut enter(&proxy).await, &denied.connect(), "\r\n\r\n").await.starts_with("HTTP/1.1 502"));
    assert!(denied.heard().is_empty());

    let mut stream = enter(&proxy).await;
    let by_name = server.connect().replace("127.0.0.1", "localhost");
    assert!(exchange(&mut stream, &by_name, "\r\n\r\n").await.starts_with("HTTP/1.1 200"));
    assert_eq!(exchange(&mut stream, "ping\r\n\r\n", "pong").await, "pong");
    drop(proxy);
    assert_eq!(read_until(&mut stream, "never").await, "");
}

#[tokio::test]
async fn nothing_is_passed_on_during_a_hold() {
    let (tunnelled, plain) = (Server::start("pong").await, Server::start(OK).await);
    let proxy = Proxy::start(&allowing(&[&tunnelled, &plain])).await.unwrap();
    let (mut tunnel, mut stream) = (enter(&proxy).await, enter(&proxy).await);
    exchange(&mut tunnel, &tunnelled.connect(), "\r\n\r\n").await;

    proxy.hold_until(tokio::time::Instant::now() + std::time::Duration::from_secs(3600));
    let get = plain.get();
    let release = async {
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        assert_eq!(tunnelled.heard().concat() + &plain.heard().concat(), "");
        proxy.hold_until(tokio::time::Instant::now());
    };
    let (pong, ok, ()) =
        tokio::join!(exchange(&mut tunnel, "ping\r\n\r\n", "pong"), exchange(&mut stream, &get, "ok"), release);
    assert_eq!((pong.as_str(), ok.as_str()), ("pong", OK));
}

#[tokio::test]
async fn a_post_that_gets_no_reply_is_refused_rather_than_left_to_be_sent_again() {
    let server = Server::start("").await;
    let proxy = Proxy::start(&allowing(&[&server])).await.unwrap();
    let reply = exchange(&mut enter(&proxy).await, &server.get().replace("GET", "POST"), "\r\n\r\n").await;
    assert_eq!(reply.matches("location:").count(), 2, "{reply}");
    assert_eq!(server.heard().len(), 1);
    assert!(matches!(proxy.fault(&server.url()), Some(Fault::Unreachable(_))));
}

#[tokio::test]
async fn a_chained_proxy_gets_its_credentials_and_only_permitted_destinations() {
    let upstream = Server::start("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").await;
    let (site, denied) = (Server::start(OK).await, Server::start(OK).await);
    let proxy = Proxy::start(&allowing(&[&upstream, &site])).await.unwrap();
    proxy.chain(format!("http://ada:p%40ss@{}", upstream.address).parse().unwrap());
    for request in [site.get(), site.connect()] {
        assert!(exchange(&mut enter(&proxy).await, &request, "\r\n\r\n").await.starts_with("HTTP/1.1 200"));
        let heard = upstream.heard().pop().unwrap();
        assert_eq!(heard.lines().next(), request.lines().next());
        assert!(heard.contains("Basic YWRhOnBAc3M="), "{heard}");
    }
    assert_eq!(exchange(&mut enter(&proxy).await, &denied.get(), "\r\n\r\n").await, "");
    assert_eq!((upstream.heard().len(), site.heard().len()), (2, 0));
}

#[tokio::test]
async fn a_chained_proxy_is_itself_checked() {
    let (upstream, site) = (Server::start(OK).await, Server::start(OK).await);
    let proxy = Proxy::start(&allowing(&[&site])).await.unwrap();
    proxy.chain(upstream.url());
    assert_eq!(exchange(&mut enter(&proxy).await, &site.get(), "ok").await, "");
    assert!(upstream.heard().is_empty() && site.heard().is_empty());
    assert!(matches!(proxy.fault(&site.url()), Some(Fault::Denied(why)) if why.starts_with("The proxy")));
}

#[tokio::test]
async fn the_client_neither_dials_nor_is_redirected_to_a_denied_port() {
    let denied = Server::start(OK).await;
    let hook =
        Server::start(format!("HTTP/1.1 307 Go\r\nLocation: {}\r\nContent-Length: 0\r\n\r\n", denied.url())).await;
    let client = GuardedClient::new(allowing(&[&hook]));
    for host in ["127.0.0.1", "localhost"] {
        let at = |server: &Server| format!("http://{host}:{}/", server.address.port()).parse::<Url>().unwrap();
        assert_eq!(client.post(&at(&hook)).await.unwrap().send().await.unwrap().status(), 307);
        assert!(matches!(client.post(&at(&denied)).await, Err(Fault::Denied(_))));
    }
    assert!(denied.heard().is_empty());
}
