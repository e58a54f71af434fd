//! Which addresses are public, and which others an operator has allowed. No I/O.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;
use std::sync::LazyLock;

use ipnet::IpNet;
use url::{Host, Url};

/// What IANA's special-purpose registries mark as not globally reachable, with multicast. IPv6 outside `2000::/3`
/// is refused as a whole.
static RESERVED: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let blocks = [
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        "168.63.129.16/32", // Public on paper, but Azure's hosts answer their own guests there.
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
        "::/3",
        "2001::/23",
        "2001:db8::/32",
        "3fff::/20",
        "4000::/2",
        "8000::/1",
    ];
    blocks.iter().map(|block| block.parse().expect("the blocks are valid")).collect()
});

pub fn is_public(address: IpAddr) -> bool {
    let address = match address {
        IpAddr::V6(v6) => carried_v4(v6).map_or(address, IpAddr::V4),
        IpAddr::V4(_) => address,
    };
    !RESERVED.iter().any(|block| block.contains(&address))
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn carried_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Some(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        _ => None,
    }
}

/// A host and port that something wants to reach.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Destination {
    pub host: Host,
    pub port: u16,
}

impl Destination {
    /// Reads the host as a browser does, so `0x7f.1` is an address and not a name.
    pub fn new(host: &str, port: u16) -> Option<Self> {
        Some(Self { host: Host::parse(host).ok()?, port })
    }

    pub fn of(url: &Url) -> Option<Self> {
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

/// One entry of `ERRAND_ALLOW_PRIVATE`.
#[derive(Debug)]
pub struct Allowance {
    place: Place,
    port: Option<u16>,
}

#[derive(Debug)]
enum Place {
    Name(String),
    Block(IpNet),
}

impl Allowance {
    /// Whether `destination` may be reached at `address`, one of those that it resolved to.
    pub fn covers(&self, destination: &Destination, address: IpAddr) -> bool {
        self.port.is_none_or(|port| port == destination.port)
            && match (&self.place, &destination.host) {
                (Place::Block(block), _) => block.contains(&address.to_canonical()),
                (Place::Name(allowed), Host::Domain(name)) => allowed == name.trim_end_matches('.'),
                (Place::Name(_), _) => false,
            }
    }

    fn parse(entry: &str) -> Option<Self> {
        if let Ok(block) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Some(Self { place: Place::Block(block), port: None });
        }
        let (host, port) = match entry.rsplit_once(':') {
            Some((host, port)) if !entry.ends_with(']') => (host, Some(port.parse().ok()?)),
            _ => (entry, None),
        };
        let place = match Host::parse(host).ok()? {
            Host::Domain(name) if name.contains('*') => return None,
            Host::Domain(name) => Place::Name(name.trim_end_matches('.').to_owned()),
            Host::Ipv4(address) => Place::Block(IpAddr::from(address).into()),
            Host::Ipv6(address) => Place::Block(IpAddr::from(address).into()),
        };
        Some(Self { place, port })
    }
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(entry: &str) -> Result<Self, String> {
        Self::parse(entry).ok_or_else(|| {
            format!("ERRAND_ALLOW_PRIVATE lists {entry:?}, which is not a host, a host:port or a CIDR block.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(entry: &str, host: &str, port: u16, address: &str) -> bool {
        entry.parse::<Allowance>().unwrap().covers(&Destination::new(host, port).unwrap(), address.parse().unwrap())
    }

    #[test]
    fn special_addresses_are_not_public_in_any_disguise() {
        let special = "0.0.0.0 10.1.2.3 100.100.100.200 127.9.9.9 169.254.169.254 172.31.255.255 192.168.0.1 \
            198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 \
            2002:7f00:1:: 2001::1 2001:db8::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        for address in special.split_whitespace() {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn ordinary_addresses_are_public() {
        let ordinary = "1.1.1.1 100.128.0.1 172.15.255.255 172.32.0.1 223.255.255.1 2606:4700::1 2001:4860::8888 \
            ::ffff:8.8.8.8 64:ff9b::808:808";
        for address in ordinary.split_whitespace() {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn odd_spellings_of_an_address_are_read_as_that_address() {
        for host in ["0x7f.1", "2130706433", "0177.0.0.1", "127.1"] {
            assert_eq!(Destination::new(host, 80).unwrap().to_string(), "127.0.0.1:80");
        }
    }

    #[test]
    fn an_allowance_covers_only_what_it_names() {
        assert!(covers("10.0.0.0/8", "wiki.corp", 80, "10.2.3.4"));
        assert!(!covers("10.0.0.0/8", "wiki.corp", 80, "192.168.0.1"));
        assert!(covers("Wiki.Corp", "wiki.corp.", 443, "192.168.0.1"));
        assert!(!covers("wiki.corp", "other.wiki.corp", 443, "192.168.0.1"));
        assert!(covers("127.0.0.1:3000", "localhost", 3000, "::ffff:127.0.0.1"));
        assert!(!covers("127.0.0.1:3000", "127.0.0.1", 3001, "127.0.0.1"));
        assert!(!covers("localhost", "127.0.0.1", 80, "127.0.0.1"));
        for entry in ["::1", "[::1]", "[::1]:80"] {
            assert!(covers(entry, "[::1]", 80, "::1"), "{entry}");
        }
    }

    #[test]
    fn a_malformed_allowance_is_refused_by_name() {
        for entry in ["http://wiki.corp", "10.0.0.0/33", "wiki.corp:99999", "*.corp", "a b"] {
            assert!(entry.parse::<Allowance>().unwrap_err().contains(entry));
        }
    }
}
