//! What a link's address says about which page of a list it leads to.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::text::ListPhrase;

/// A word in a path, and the number after it.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| Regex::new("([a-z]+)[/_-]*([0-9]+)").expect("a valid pattern"));

/// Whether an address asks for a page by number or cursor, where the present one does not or asks for another.
pub fn adds_a_page(href: &str, here: &str) -> bool {
    let page = |url: &str| {
        let url = Url::parse(url).ok()?;
        let is_key = |key: &str| {
            let key = key.to_lowercase().replace(|mark: char| !mark.is_alphabetic(), "");
            key.ends_with("page") && !key.contains("per")
                || ListPhrase::Page.is(&key)
                || ["offset", "cursor", "skip"].iter().any(|word| key.contains(word))
                || ["p", "pg", "paged", "pageno", "pagenum", "pagenumber", "pageindex", "pagetoken", "after", "before"]
                    .contains(&key.as_str())
                || key.strip_prefix("start").is_some_and(|rest| ["", "at", "with", "index", "row"].contains(&rest))
        };
        let asked = url.query_pairs().find(|(key, _)| is_key(key)).map(|(_, value)| value.into_owned());
        let named = NUMBERED
            .captures_iter(url.path())
            .filter(|part| part[1].ends_with("page") || ListPhrase::Page.is(&part[1]));
        asked.or(named.last().map(|part| part[2].to_owned()))
    };
    page(href).is_some_and(|there| Some(there) != page(here))
}

/// Whether it is the same address but for one number, which is a page or a page's `rows` higher. One that is absent is
/// the first page's. A higher id is another record, and so may be a higher number in the path.
pub fn counts_on(href: &str, here: &str, rows: usize) -> bool {
    let (Ok(there), Ok(here)) = (Url::parse(href), Url::parse(here)) else { return false };
    let asked: HashMap<_, _> = here.query_pairs().collect();
    let changed: Vec<_> = there.query_pairs().filter(|(key, value)| asked.get(key) != Some(value)).collect();
    let follows = |next: &str, now: Option<&str>| match (next.parse::<usize>(), now.map(str::parse::<usize>)) {
        (Ok(next), None) => [2, rows, rows + 1].contains(&next),
        (Ok(next), Some(Ok(now))) => next.checked_sub(now).is_some_and(|step| step == 1 || step == rows),
        _ => false,
    };
    there.origin() == here.origin()
        && match &changed[..] {
            [(key, next)] if there.path() == here.path() => {
                !key.to_lowercase().ends_with("id") && follows(next, asked.get(key).map(AsRef::as_ref))
            }
            [] => added_number(there.path(), here.path()).is_some_and(|next| follows(next, None)),
            _ => false,
        }
}

/// The number in which a path goes on from another, as `/news/2` does from `/news` and `index_2.html` from `index.html`.
fn added_number<'a>(there: &'a str, here: &str) -> Option<&'a str> {
    fn stem(path: &str) -> &str {
        let bare = path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(bare, _)| bare);
        bare.trim_end_matches('/')
    }
    let added = stem(there).strip_prefix(stem(here)).filter(|added| !added.starts_with(char::is_numeric))?;
    Some(added.trim_start_matches(|mark: char| !mark.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_counts_on_by_a_page_or_by_its_rows() {
        let goes = |from: &str, to: &str| counts_on(&format!("http://a.test{to}"), &format!("http://a.test{from}"), 20);
        for (from, to) in [
            ("/news", "/news?s=2"),
            ("/news?alku=20", "/news?alku=40"),
            ("/news/", "/news/2"),
            ("/news/index.html", "/news/index_2.html"),
            ("/news?q=a", "/news/sivu/2?q=a"),
        ] {
            assert!(goes(from, to), "{from} to {to}");
        }
        for (from, to) in
            [("/news", "/news?id=2"), ("/news", "/news/7"), ("/order/1", "/order/12"), ("/order/1", "/order/2")]
        {
            assert!(!goes(from, to), "{from} to {to}");
        }
    }
}
