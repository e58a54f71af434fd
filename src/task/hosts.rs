//! Host patterns and sites.

use url::Host;

use super::decode::{Faults, child};

const MAX_HOSTS: usize = 100;

/// Whether `host` is the one that `pattern` names. `*.shop.example` covers `shop.example` and all below it.
pub fn host_matches(pattern: &str, host: &str) -> bool {
    let (name, wild) = pattern.strip_prefix("*.").map_or((pattern, false), |suffix| (suffix, true));
    match (canonical(name), canonical(host)) {
        (Some(name), Some(host)) if name == host => true,
        (Some(Host::Domain(name)), Some(Host::Domain(host))) => wild && host.ends_with(&format!(".{name}")),
        _ => false,
    }
}

/// Whether two hosts have one owner by the public suffix list. An IP address or a single label is its own site.
pub fn same_site(one: &str, other: &str) -> bool {
    let site = |host: &str| match canonical(host)? {
        Host::Domain(name) => Some(psl::domain_str(&name).unwrap_or(&name).to_owned()),
        address => Some(address.to_string()),
    };
    site(one).is_some_and(|one| Some(one) == site(other))
}

pub(super) fn validate_patterns(faults: &mut Faults, pointer: &str, patterns: &[String]) {
    faults.count(pointer, patterns.len(), 0, MAX_HOSTS);
    for (index, pattern) in patterns.iter().enumerate() {
        let rule = "must be a host or `*.suffix`, with no scheme, port or path";
        faults.require(is_pattern(pattern), &child(pointer, index), rule);
    }
}

fn is_pattern(pattern: &str) -> bool {
    let suffix = pattern.strip_prefix("*.");
    match canonical(suffix.unwrap_or(pattern)) {
        Some(Host::Domain(name)) => name.split('.').all(|label| !label.is_empty() && !label.contains(['*', ','])),
        Some(_) => suffix.is_none(),
        None => false,
    }
}

/// Lower case and punycode, without a final dot.
fn canonical(host: &str) -> Option<Host> {
    host.parse().map(Host::Ipv6).or_else(|_| Host::parse(host.strip_suffix('.').unwrap_or(host))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_labels() {
        assert!(host_matches("*.shop.example", "pay.eu.shop.example"));
        assert!(host_matches("*.shop.example", "SHOP.example."));
        assert!(host_matches("bücher.example", "xn--bcher-kva.example"));
        assert!(host_matches("::1", "[::1]"));
        assert!(!host_matches("*.shop.example", "myshop.example"));
        assert!(!host_matches("shop.example", "pay.shop.example"));
        assert!(!host_matches("", ""));
    }

    #[test]
    fn sites_follow_the_public_suffix_list() {
        assert!(same_site("www.shop.co.uk", "pay.shop.co.uk"));
        assert!(same_site("localhost", "localhost"));
        assert!(!same_site("shop.co.uk", "other.co.uk"));
        assert!(!same_site("ann.github.io", "bob.github.io"));
        assert!(!same_site("127.0.0.1", "10.0.0.1"));
        assert!(!same_site("127.0.0.1", "localhost"));
        assert!(!same_site("", ""));
    }
}
