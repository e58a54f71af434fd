//! The HTTP proxy through which one browser context makes all its connections.

use std::error::Error;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::time::Duration;

use axum::body::Body;
use futures_util::StreamExt;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderMap, HeaderValue, LOCATION, PROXY_AUTHORIZATION};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, Version};
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{copy_bidirectional, join, split};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::io::{ReaderStream, StreamReader};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::guard::{Fault, Guard};
use super::route::{Route, destination_of};
use super::rules::Destination;

/// Shorter than common servers keep an idle connection, so that a request is not written to one as it closes.
const KEEP_IDLE: Duration = Duration::from_millis(1500);
const HOP_BY_HOP: [&str; 7] =
    ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "transfer-encoding", "upgrade"];

/// A listener on loopback. Dropping it ends every connection made through it.
pub struct Proxy {
    address: SocketAddr,
    route: Route,
    hold: Hold,
    _open: DropGuard,
}

impl Proxy {
    pub async fn start(guard: &Guard) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, route) = (listener.local_addr()?, Route::new(guard.clone()));
        let (hold, tasks) = (Hold(watch::Sender::new(Instant::now())), Tasks::default());
        tasks.spawn(Server::new(route.clone(), hold.clone(), tasks.clone()).accept(listener));
        Ok(Self { address, route, hold, _open: tasks.0.drop_guard() })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Sends connections through another HTTP proxy, with the credentials in its address. Call it before the
    /// first request: connections already open stay as they are.
    pub fn chain(&self, proxy: Url) {
        self.route.chain(proxy);
    }

    /// Nothing is passed on from the browser before then. This replaces any earlier hold.
    pub fn hold_until(&self, end: Instant) {
        self.hold.0.send_replace(end);
    }

    /// Why the latest attempt on this address's host and port failed, if it did.
    pub fn fault(&self, url: &Url) -> Option<Fault> {
        self.route.fault(&Destination::of(url)?)
    }
}

/// Until when what the browser sends is held back.
#[derive(Clone)]
struct Hold(watch::Sender<Instant>);

impl Hold {
    async fn ended(&self) {
        let mut ends = self.0.subscribe();
        loop {
            let end = *ends.borrow_and_update();
            if end <= Instant::now() || timeout_at(end, ends.changed()).await.is_err() {
                return;
            }
        }
    }
}

/// Runs work until the proxy is dropped.
#[derive(Clone, Default)]
struct Tasks(CancellationToken);

impl Tasks {
    fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.0.clone().run_until_cancelled_owned(work));
    }
}

impl<F: Future<Output: Send> + Send + 'static> hyper::rt::Executor<F> for Tasks {
    fn execute(&self, work: F) {
        self.spawn(work);
    }
}

#[derive(Clone)]
struct Server {
    route: Route,
    hold: Hold,
    tasks: Tasks,
    pool: Client<Route, Incoming>,
    /// For requests that must not be sent twice, and so cannot risk a connection that the server is closing.
    fresh: Client<Route, Incoming>,
}

impl Server {
    fn new(route: Route, hold: Hold, tasks: Tasks) -> Self {
        // Servers are held to what a browser would accept, not to the letter of the standard.
        let mut builder = Client::builder(tasks.clone());
        builder
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(KEEP_IDLE)
            .http1_preserve_header_case(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true);
        let pool = builder.build(route.clone());
        Self { fresh: builder.pool_max_idle_per_host(0).build(route.clone()), route, hold, tasks, pool }
    }

    async fn accept(self, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => self.tasks.spawn(self.clone().serve(stream)),
                // Out of descriptors, most likely. Trying again at once would only spin.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }

    async fn serve(self, stream: TcpStream) -> Result<(), Box<dyn Error + Send + Sync>> {
        stream.set_nodelay(true)?;
        let service = service_fn(move |request| self.clone().answer(request));
        let mut server = http1::Builder::new();
        server.preserve_header_case(true).auto_date_header(false);
        Ok(server.serve_connection(TokioIo::new(stream), service).with_upgrades().await?)
    }

    /// An error closes the connection, which Chrome reports as a network error rather than showing a page.
    async fn answer(self, request: Request<Incoming>) -> Result<Response<Body>, Fault> {
        let destination = destination_of(request.uri())?;
        let method = request.method().clone();
        self.hold.ended().await;
        let outcome = match method {
            Method::CONNECT => self.tunnel(request, &destination).await,
            _ => self.forward(request, &destination).await,
        };
        self.route.note(destination, outcome).or_else(|fault| if method.is_safe() { Err(fault) } else { Ok(refusal()) })
    }

    /// Carries HTTPS and WebSockets.
    async fn tunnel(&self, request: Request<Incoming>, destination: &Destination) -> Result<Response<Body>, Fault> {
        let (mut far, hold) = (self.route.tunnel(destination).await?, self.hold.clone());
        self.tasks.spawn(async move {
            let (from_browser, to_browser) =
                split(TokioIo::new(hyper::upgrade::on(request).await.map_err(io::Error::other)?));
            let passed = ReaderStream::new(from_browser).then(|bytes| async {
                hold.ended().await;
                bytes
            });
            copy_bidirectional(&mut join(StreamReader::new(pin!(passed)), to_browser), &mut far).await
        });
        Ok(Response::default())
    }

    async fn forward(&self, mut request: Request<Incoming>, to: &Destination) -> Result<Response<Body>, Fault> {
        drop_hop_by_hop(request.headers_mut());
        request.headers_mut().extend(self.route.credentials().map(|value| (PROXY_AUTHORIZATION, value)));
        let client = if request.method().is_safe() { &self.pool } else { &self.fresh };
        let mut response = client.request(request).await.map_err(|error| {
            let fault = error.source().and_then(|cause| cause.downcast_ref().cloned());
            fault.unwrap_or_else(|| Fault::unreachable(to, "the connection ended without a valid reply"))
        })?;
        if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err(Fault::unreachable(to, "the task's proxy wants other credentials"));
        }
        drop_hop_by_hop(response.headers_mut());
        *response.version_mut() = Version::HTTP_11;
        Ok(response.map(Body::new))
    }
}

/// A reply that Chrome turns into a network error, as it does any with two locations. Merely closing a kept-alive
/// connection would make it send the request again, and that request may be an order.
fn refusal() -> Response<Body> {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::BAD_GATEWAY;
    for location in ["about:blank#not", "about:blank#reached"] {
        response.headers_mut().append(LOCATION, HeaderValue::from_static(location));
    }
    response
}

fn drop_hop_by_hop(headers: &mut HeaderMap) {
    let listed = headers.get(CONNECTION).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned();
    for name in listed.split(',').map(str::trim).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}
