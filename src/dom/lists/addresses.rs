//! What a link's address says about which page of a list it leads to.

use std::collections::HashMap;

use url::Url;

/// Whether an address asks for a page by number or cursor, where the present one does not or asks for another.
pub fn adds_a_page(href: &str, here: &str) -> bool {
    let page = |url: &str| {
        let url = Url::parse(url).ok()?;
        let is_key = |key: &str| {
            let key = key.to_lowercase().replace(|mark: char| !mark.is_alphabetic(), "");
            key.ends_with("page") && !key.contains("per")
                || ["offset", "cursor", "skip"].iter().any(|word| key.contains(word))
                || ["p", "pg", "paged", "pageno", "pagenum", "pagenumber", "pageindex", "pagetoken", "after", "before"]
                    .contains(&key.as_str())
                || key.strip_prefix("start").is_some_and(|rest| ["", "at", "with", "index", "row"].contains(&rest))
        };
        let asked = url.query_pairs().find(|(key, _)| is_key(key)).map(|(_, value)| value.into_owned());
        let named = url.path().rsplit_once("page").map(|(_, rest)| rest.trim_start_matches(['/', '-', '_']).to_owned());
        asked.or(named.filter(|rest| rest.starts_with(|mark: char| mark.is_ascii_digit())))
    };
    page(href).is_some_and(|there| Some(there) != page(here))
}

/// Whether it is the same address but for one number in its query, which is one higher. One that is absent is 1.
/// A higher id is another record.
pub fn counts_on(href: &str, here: &str) -> bool {
    let (Ok(there), Ok(here)) = (Url::parse(href), Url::parse(here)) else { return false };
    let asked: HashMap<_, _> = here.query_pairs().collect();
    let changed: Vec<_> = there.query_pairs().filter(|(key, value)| asked.get(key) != Some(value)).collect();
    let [(key, value)] = &changed[..] else { return false };
    let now = asked.get(key).map_or(Some(1), |now| now.parse::<u32>().ok());
    there.origin() == here.origin()
        && there.path() == here.path()
        && !key.to_lowercase().ends_with("id")
        && value.parse::<u64>().is_ok_and(|next| now.is_some_and(|now| next == u64::from(now) + 1))
}
