//! Finds the credentials that an address or a form carries, which nobody has named as secrets.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// How a parameter's name ends, in lower case and without punctuation, if any value of it is a credential.
const PASSWORDS: [&str; 5] = ["password", "passwd", "passcode", "pwd", "otp"];
/// The same, if a value of [`MIN_TOKEN`] characters is one.
const TOKENS: [&str; 13] = [
    "token",
    "secret",
    "signature",
    "credential",
    "apikey",
    "accesskey",
    "sessionid",
    "sessid",
    "jwt",
    "authorization",
    "assertion",
    "samlresponse",
    "verifier",
];
/// These name products, countries and help desks' tickets too, so their value must also look random.
const MAYBE_TOKENS: [&str; 8] = ["code", "key", "ticket", "session", "sid", "sig", "auth", "hmac"];
/// A path segment that holds one of these announces a link that works once, whose key follows.
const ONE_TIME_LINKS: [&str; 8] = ["token", "reset", "recover", "magic", "verif", "invit", "activat", "signin"];
/// A shorter value could be guessed, and is more likely to be a name, as in `token=ETH`.
const MIN_TOKEN: usize = 8;
const MIN_RANDOM: usize = 16;
/// A slug or a model number passes between digits, small letters and capitals less often than this.
const MIN_RANDOM_SWITCHES: usize = 4;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[?&#;]([A-Za-z0-9_.\[\]-]{1,64})=([A-Za-z0-9._~%+/=:!*$@|-]*[A-Za-z0-9_~%+/=*$-])"));
static USER_INFO: LazyLock<Regex> = LazyLock::new(|| pattern(r"://([A-Za-z0-9._~%+=:!*$&'(),;@-]+)@"));
static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:/[A-Za-z0-9._~=-]+){2,}"));
static JSON_WEB_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[/=#](eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+)"));

/// A quick test that spares most text the search.
pub fn may_hold_address(text: &str) -> bool {
    text.contains(['=', '/', '%', '#'])
}

/// The parts of `text` that are credentials inside an address. They may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let parameters = PARAMETER.captures_iter(text).filter(|found| is_credential(&found[1], &found[2]));
    let shaped = USER_INFO.captures_iter(text).chain(JSON_WEB_TOKEN.captures_iter(text));
    let values = parameters.filter_map(|found| found.get(2)).chain(shaped.filter_map(|found| found.get(1)));
    let mut found: Vec<_> = values.map(|value| value.range()).collect();
    for path in PATH.find_iter(text) {
        let (mut at, mut is_announced) = (path.start(), false);
        for segment in path.as_str().split('/') {
            if is_announced && looks_random(segment) {
                found.push(at..at + segment.len());
            }
            // The first segment of a whole address is its host.
            let is_host = text[..at].ends_with("://");
            is_announced |= !is_host && ONE_TIME_LINKS.iter().any(|word| plain(segment).contains(word));
            at += segment.len() + 1;
        }
    }
    found
}

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Whether a parameter or a field of this name holds a credential. Several words are none.
pub fn is_credential(name: &str, value: &str) -> bool {
    let (name, is_one_word) = (plain(name), !value.contains(char::is_whitespace));
    let is_one_of = |endings: &[&str]| is_one_word && endings.iter().any(|ending| name.ends_with(ending));
    is_one_of(&PASSWORDS)
        || is_one_of(&TOKENS) && value.len() >= MIN_TOKEN
        || is_one_of(&MAYBE_TOKENS) && looks_random(value)
}

fn looks_random(value: &str) -> bool {
    let class = |byte: u8| byte.is_ascii_alphanumeric().then_some((byte.is_ascii_digit(), byte.is_ascii_uppercase()));
    let pairs = value.as_bytes().windows(2).filter_map(|pair| class(pair[0]).zip(class(pair[1])));
    // A capital that begins a word is no sign of chance.
    let switches = pairs.filter(|&(from, to)| from != to && (from, to) != ((false, true), (false, false)));
    value.len() >= MIN_RANDOM && switches.count() >= MIN_RANDOM_SWITCHES
}

#[cfg(test)]
mod tests {
    use crate::vault::Masker;

    #[test]
    fn a_credential_in_an_address_is_hidden_and_the_rest_is_kept() {
        let addresses = [
            ("https://a.example/in#access_token=§&token_type=bearer", "tok_9f3k2m7q1x8z"),
            ("https://a.example/cb?code=§&state=7", "4%2F0AX4XfWh3k9Zq1Lm8"),
            ("/login?user=ada&user[password]=§", "fig"),
            ("https://a.example/f.pdf?X-Amz-Signature=§&X-Amz-Expires=60", "9d2f0c41aa"),
            ("https://a.example/cart;jsessionid=§?page=2", "A1B2C3D4E5"),
            ("Could not load https://§@a.example/.", "ada:p%40ss"),
            ("It went to /in?api_key=§.", "abcdefghij"),
            ("https://a.example/password-reset/MQ/§/", "c3k9zq-1f8e2a7b40d6c5e9"),
            ("https://a.example/go/§", "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln"),
            ("https://a.example/in?next=%2Fhome%3Ftoken%3D§&lang=en", "tok_9f3k2m7q1x8z"),
            ("https://a.example/in?next=/home?token=§", "tok_9f3k2m7q1x8z"),
            ("<a href=\"/in?a=1&amp;authToken=§\">", "tok_9f3k2m7q1x8z"),
        ];
        let masker = Masker::default();
        for (address, token) in addresses {
            let (given, shown) = (address.replace('§', token), address.replace('§', Masker::MARK));
            assert_eq!([masker.mask(&given), masker.mask(&shown)], [shown.clone(), shown]);
            assert_eq!(masker.mask_secrets(&given), given);
        }
    }

    #[test]
    fn an_ordinary_address_is_left_alone() {
        for address in [
            "https://a.example/search?q=token&code=GB&key=blue&sort=price&page=2#results",
            "https://a.example/price?token=ETH&ticket=48213&promo_code=SUMMER-2027-SALE-15",
            "https://a.example/orders/3f2b8c1e-9d4a-4f6b-8a2e-7c5d1e9f0a3b?id=3f2b8c1e9d4a4f6b8a2e",
            "https://magic.example/cards/3f2b8c1e9d4a4f6b8a2e",
            "https://a.example/help/reset/how-to-reset-your-wrt54g-router",
            "https://a.example/@ada/posts?email=ada@a.example",
        ] {
            assert_eq!(Masker::default().mask(address), address);
        }
    }
}
