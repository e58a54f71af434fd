//! A cookie, in Playwright's shape. It is also read from Chrome's and from that of browser extensions' exports.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", from = "AnyCookie")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// A leading dot includes subdomains. In an answer to a pause it defaults to the page's host.
    #[serde(default)]
    pub domain: String,
    /// Defaults to `/`.
    #[serde(default)]
    pub path: String,
    /// Unix seconds. Absent or -1 for a session cookie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
    /// For a partitioned cookie. A site alone, as Playwright writes it, will do too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<PartitionKey>,
}

/// Extensions write these in lower case, and `None` as `no_restriction`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PartitionKey {
    pub top_level_site: String,
    pub has_cross_site_ancestor: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnyCookie {
    name: String,
    value: String,
    #[serde(default)]
    domain: String,
    host_only: Option<bool>,
    #[serde(default)]
    path: String,
    expires: Option<f64>,
    expiration_date: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<AnySameSite>,
    partition_key: Option<AnyPartitionKey>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Deserialize)]
enum AnySameSite {
    #[serde(alias = "strict")]
    Strict,
    #[serde(alias = "lax")]
    Lax,
    #[serde(alias = "none", alias = "no_restriction")]
    None,
    #[serde(rename = "unspecified")]
    Unspecified,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase", expecting = "a site, or an object with `topLevelSite`")]
enum AnyPartitionKey {
    Site(String),
    Whole { top_level_site: String, has_cross_site_ancestor: Option<bool> },
}

impl From<AnyCookie> for Cookie {
    fn from(given: AnyCookie) -> Self {
        let AnyCookie { name, value, path, http_only, secure, .. } = given;
        let host = given.domain.trim_start_matches('.');
        let domain = match given.host_only {
            Some(true) => host.to_owned(),
            Some(false) if !host.is_empty() => format!(".{host}"),
            _ => given.domain,
        };
        let same_site = given.same_site.and_then(|rule| match rule {
            AnySameSite::Strict => Some(SameSite::Strict),
            AnySameSite::Lax => Some(SameSite::Lax),
            AnySameSite::None => Some(SameSite::None),
            AnySameSite::Unspecified => None,
        });
        let partition_key = given.partition_key.map(|key| {
            let (top_level_site, is_cross_site) = match key {
                AnyPartitionKey::Site(site) => (site, given.has_cross_site_ancestor),
                AnyPartitionKey::Whole { top_level_site, has_cross_site_ancestor } => {
                    (top_level_site, has_cross_site_ancestor)
                }
            };
            // Partitioned cookies are mostly those of another site's frame.
            PartitionKey { top_level_site, has_cross_site_ancestor: is_cross_site.unwrap_or(true) }
        });
        let expires = given.expires.or(given.expiration_date);
        Self { name, value, domain, path, expires, http_only, secure, same_site, partition_key }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_tools_export_reads_as_the_same_cookie() {
        let stored = json!({"name": "s", "value": "1", "domain": ".a.example", "path": "/", "expires": 2e9,
            "httpOnly": false, "secure": true, "sameSite": "None",
            "partitionKey": {"topLevelSite": "https://b.example", "hasCrossSiteAncestor": true}});
        let playwright = json!({"name": "s", "value": "1", "domain": ".a.example", "path": "/", "expires": 2e9,
            "secure": true, "sameSite": "None", "partitionKey": "https://b.example", "_crHasCrossSiteAncestor": true});
        let extension = json!({"name": "s", "value": "1", "domain": "a.example", "hostOnly": false, "path": "/",
            "expirationDate": 2e9, "secure": true, "sameSite": "no_restriction", "session": false, "storeId": null,
            "partitionKey": {"topLevelSite": "https://b.example"}});
        for export in [&stored, &playwright, &extension] {
            assert_eq!(json!(Cookie::deserialize(export).unwrap()), stored);
        }
    }
}
