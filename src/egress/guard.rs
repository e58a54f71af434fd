//! Resolves and dials under the rules.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_ok;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};
use url::Host;

use super::rules::{Allowance, Destination, is_public};

const RESOLVE_DEADLINE: Duration = Duration::from_secs(10);
pub(super) const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
/// The head start of each of a name's addresses over the next, so that a dead one costs little.
const STAGGER: Duration = Duration::from_millis(250);

/// Why a destination was not reached, as a sentence for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    Unreachable(String),
}

impl Fault {
    pub(super) fn unreachable(destination: &Destination, why: impl std::fmt::Display) -> Self {
        Self::Unreachable(format!("{destination} could not be reached: {why}."))
    }
}

/// The rule for non-public destinations. By default it allows none.
#[derive(Debug, Clone, Default)]
pub struct Guard {
    allowed: Arc<[Allowance]>,
}

/// Reads the value of `ERRAND_ALLOW_PRIVATE`.
impl FromStr for Guard {
    type Err = anyhow::Error;

    fn from_str(list: &str) -> anyhow::Result<Self> {
        let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        Ok(Self { allowed: entries.map(str::parse).collect::<Result<_, _>>().map_err(anyhow::Error::msg::<String>)? })
    }
}

impl Guard {
    /// The addresses of `destination` that may be dialled. There is at least one.
    pub(super) async fn resolve(&self, destination: &Destination) -> Result<Vec<SocketAddr>, Fault> {
        self.permitted(destination, addresses_of(destination).await?)
    }

    pub(super) async fn dial(&self, destination: &Destination) -> Result<TcpStream, Fault> {
        let attempts = self.resolve(destination).await?.into_iter().zip(0..).map(|(address, place)| {
            Box::pin(async move {
                if place > 0 {
                    sleep(STAGGER * place).await;
                }
                let stream = TcpStream::connect(address).await?;
                stream.set_nodelay(true).map(|()| stream)
            })
        });
        match timeout(CONNECT_DEADLINE, select_ok(attempts)).await {
            Ok(Ok((stream, _))) => Ok(stream),
            Ok(Err(error)) => Err(Fault::unreachable(destination, error.kind())),
            Err(_) => Err(Fault::unreachable(destination, "the connection timed out")),
        }
    }

    fn permitted(&self, destination: &Destination, mut addresses: Vec<IpAddr>) -> Result<Vec<SocketAddr>, Fault> {
        addresses
            .retain(|&address| is_public(address) || self.allowed.iter().any(|rule| rule.covers(destination, address)));
        if addresses.is_empty() {
            return Err(Fault::Denied(format!(
                "{destination} is not a public address. To allow it, add {destination} to ERRAND_ALLOW_PRIVATE."
            )));
        }
        Ok(addresses.into_iter().map(|address| SocketAddr::new(address, destination.port)).collect())
    }
}

async fn addresses_of(destination: &Destination) -> Result<Vec<IpAddr>, Fault> {
    let name = match &destination.host {
        Host::Ipv4(address) => return Ok(vec![(*address).into()]),
        Host::Ipv6(address) => return Ok(vec![(*address).into()]),
        Host::Domain(name) => name.as_str(),
    };
    // Browsers never ask a resolver about these names (RFC 6761).
    if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") {
        return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
    }
    match timeout(RESOLVE_DEADLINE, lookup_host((name, destination.port))).await {
        Ok(Ok(found)) => Ok(found.map(|address| address.ip()).collect()),
        _ => Err(Fault::unreachable(destination, "its name could not be resolved")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_names_addresses_only_the_permitted_ones_are_kept() {
        let destination = Destination::new("mixed.example", 443).unwrap();
        let addresses = ["10.0.0.1", "1.1.1.1", "192.168.0.1"].map(|address| address.parse().unwrap()).to_vec();
        let guard: Guard = " 192.168.0.0/16, ".parse().unwrap();
        let kept = guard.permitted(&destination, addresses).unwrap();
        assert_eq!(kept, ["1.1.1.1:443", "192.168.0.1:443"].map(|address| address.parse().unwrap()));
    }
}
