//! How one proxy's connections reach their destinations: directly, or through the task's own proxy.

use std::collections::HashMap;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use data_encoding::BASE64;
use futures_util::future::BoxFuture;
use hyper::Uri;
use hyper::header::HeaderValue;
use hyper::rt::ReadBufCursor;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tower::{ServiceExt, service_fn};
use url::Url;

use super::guard::{CONNECT_DEADLINE, Fault, Guard};
use super::rules::Destination;

/// A page chooses how many hosts it asks for, so only this many faults are kept.
const MAX_FAULTS: usize = 1024;

#[derive(Clone)]
pub struct Route {
    guard: Guard,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    proxy: Option<Url>,
    faults: HashMap<Destination, Fault>,
}

impl Route {
    pub fn new(guard: Guard) -> Self {
        Self { guard, state: Arc::default() }
    }

    pub fn chain(&self, proxy: Url) {
        self.state().proxy = Some(proxy);
    }

    pub fn fault(&self, destination: &Destination) -> Option<Fault> {
        self.state().faults.get(destination).cloned()
    }

    /// Keeps how the latest attempt on `destination` went.
    pub fn note<T>(&self, destination: Destination, outcome: Result<T, Fault>) -> Result<T, Fault> {
        let faults = &mut self.state().faults;
        if faults.len() >= MAX_FAULTS {
            faults.clear();
        }
        match &outcome {
            Ok(_) => faults.remove(&destination),
            Err(fault) => faults.insert(destination, fault.clone()),
        };
        outcome
    }

    /// The `Proxy-Authorization` that the task's proxy expects.
    pub fn credentials(&self) -> Option<HeaderValue> {
        let proxy = self.state().proxy.clone()?;
        let pair = format!("{}:{}", proxy.username(), proxy.password().unwrap_or_default());
        let encoded = BASE64.encode(&percent_decode_str(&pair).collect::<Vec<u8>>());
        HeaderValue::try_from(format!("Basic {encoded}")).ok().filter(|_| pair != ":")
    }

    /// A stream of raw bytes to `destination`.
    pub async fn tunnel(&self, destination: &Destination) -> Result<TcpStream, Fault> {
        let Hop { stream, is_proxy } = self.first_hop(destination).await?;
        if !is_proxy {
            return Ok(stream.into_inner());
        }
        let target = Uri::try_from(format!("https://{destination}")).map_err(|e| Fault::unreachable(destination, e))?;
        let mut stream = Some(stream);
        let dialled = service_fn(move |_: Uri| {
            std::future::ready(stream.take().ok_or(io::Error::from(io::ErrorKind::NotConnected)))
        });
        let mut tunnel = Tunnel::new(Uri::default(), dialled);
        if let Some(credentials) = self.credentials() {
            tunnel = tunnel.with_auth(credentials);
        }
        match timeout(CONNECT_DEADLINE, tunnel.oneshot(target)).await {
            Ok(Ok(stream)) => Ok(stream.into_inner()),
            Ok(Err(error)) => Err(Fault::unreachable(destination, format!("the task's proxy refused ({error})"))),
            Err(_) => Err(Fault::unreachable(destination, "the task's proxy did not answer")),
        }
    }

    async fn first_hop(&self, destination: &Destination) -> Result<Hop, Fault> {
        let Some(proxy) = self.state().proxy.clone() else {
            return Ok(Hop { stream: TokioIo::new(self.guard.dial(destination).await?), is_proxy: false });
        };
        // The proxy may know names that we do not, but it is not asked for what we would refuse.
        if let Err(denied @ Fault::Denied(_)) = self.guard.resolve(destination).await {
            return Err(denied);
        }
        let Some(proxy) = Destination::of(&proxy).filter(|_| proxy.scheme() == "http") else {
            return Err(Fault::unreachable(destination, "the task's proxy must be an http:// address"));
        };
        match self.guard.dial(&proxy).await {
            Ok(stream) => Ok(Hop { stream: TokioIo::new(stream), is_proxy: true }),
            Err(Fault::Denied(why)) => Err(Fault::Denied(format!("The proxy {why}"))),
            Err(Fault::Unreachable(why)) => Err(Fault::Unreachable(format!("The proxy {why}"))),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where a request to a proxy wants to go. One that names no host was not meant for a proxy.
pub fn destination_of(uri: &Uri) -> Result<Destination, Fault> {
    let destination = uri.host().and_then(|host| Destination::new(host, uri.port_u16().unwrap_or(80)));
    destination.ok_or_else(|| Fault::Denied("The request names no host.".into()))
}

/// Lets hyper's pool open its connections for plain HTTP.
impl tower::Service<Uri> for Route {
    type Response = Hop;
    type Error = Fault;
    type Future = BoxFuture<'static, Result<Hop, Fault>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Fault>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let route = self.clone();
        Box::pin(async move { route.first_hop(&destination_of(&uri)?).await })
    }
}

/// A connection that knows whether a proxy is at its other end, which decides how requests are written on it.
pub struct Hop {
    stream: TokioIo<TcpStream>,
    is_proxy: bool,
}

impl Connection for Hop {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_proxy)
    }
}

impl hyper::rt::Read for Hop {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: ReadBufCursor) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl hyper::rt::Write for Hop {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
