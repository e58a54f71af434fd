//! An HTTP client for addresses that users choose, such as webhooks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, RequestBuilder, redirect};
use url::{Host, Url};

use super::guard::{CONNECT_DEADLINE, Fault, Guard};
use super::rules::Destination;

const MAX_CLIENTS: usize = 32;

/// Dials only what the guard permits, follows no redirect and ignores the environment's proxy.
#[derive(Clone)]
pub struct GuardedClient {
    guard: Guard,
    /// Rules can name a port, which reqwest does not tell its resolver, so each port has a client of its own.
    by_port: Arc<Mutex<HashMap<u16, Client>>>,
}

/// Must be called before any reqwest client is built.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with nothing more than a C compiler")]
pub fn install_tls() {
    // It fails only when a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

impl GuardedClient {
    pub fn new(guard: Guard) -> Self {
        install_tls();
        Self { guard, by_port: Arc::default() }
    }

    /// A request ready for its headers, body and timeout.
    pub async fn post(&self, url: &Url) -> Result<RequestBuilder, Fault> {
        let destination = Destination::of(url).ok_or_else(|| Fault::Denied("The address has no host.".into()))?;
        // reqwest dials an IP literal without its resolver. A name is checked again when it is dialled.
        self.guard.resolve(&destination).await?;
        let client = self.for_port(destination.port).map_err(|error| Fault::unreachable(&destination, error))?;
        Ok(client.post(url.clone()))
    }

    fn for_port(&self, port: u16) -> reqwest::Result<Client> {
        let mut clients = self.by_port.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&port) {
            return Ok(client.clone());
        }
        let client = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_DEADLINE)
            .user_agent(concat!("errand/", env!("CARGO_PKG_VERSION")))
            .dns_resolver(Resolver { guard: self.guard.clone(), port })
            .build()?;
        if clients.len() >= MAX_CLIENTS {
            clients.clear();
        }
        clients.insert(port, client.clone());
        Ok(client)
    }
}

struct Resolver {
    guard: Guard,
    port: u16,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.guard.clone();
        let destination = Destination { host: Host::Domain(name.as_str().to_owned()), port: self.port };
        Box::pin(async move { Ok(Box::new(guard.resolve(&destination).await?.into_iter()) as Addrs) })
    }
}

/// Whether an address names this machine, going by its spelling alone.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
