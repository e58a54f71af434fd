//! Answers HTTP authentication. Only a task that has a login for it pays for having its requests held.

use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::protocol::Protocol;
use super::setup::intercept;
use super::state::State;
use super::{Context, Result};
use crate::task::HttpLogin;

/// Full Chrome's error for a challenge that nobody answered. The headless shell shows the server's own page.
pub const UNANSWERED: &str = "net::ERR_INVALID_AUTH_CREDENTIALS";
/// A wrong login is challenged again at once, so only the latest answers need to be remembered.
const MAX_ANSWERED: usize = 200;

/// Whether a `WWW-Authenticate` header offers a scheme that takes a user name and a password.
pub fn takes_password(header: &str) -> bool {
    let mut schemes = header.split([',', '\n']).filter_map(|offer| offer.split_whitespace().next());
    schemes.any(|scheme| ["basic", "digest", "ntlm"].contains(&scheme.to_ascii_lowercase().as_str()))
}

/// Takes the login out of an address. Left there, it would break the page's own relative requests.
pub fn take_login(url: &mut Url) -> Option<HttpLogin> {
    let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let (username, password) = (decode(url.username()), decode(url.password().unwrap_or_default()));
    let _ = (url.set_username(""), url.set_password(None));
    let origin = url.origin().ascii_serialization();
    (!username.is_empty() || !password.is_empty()).then_some(HttpLogin { origin, username, password })
}

/// Replaces any earlier login for that origin.
pub async fn add_login(browser: &Context, login: HttpLogin) -> Result<()> {
    browser.0.state.send_modify(|state| {
        state.http_logins.retain(|known| known.origin != login.origin);
        state.http_logins.push(login);
    });
    for tab in browser.tabs() {
        let reply = intercept(browser.protocol(), &browser.state(), &tab.session);
        reply.done().await?;
    }
    Ok(())
}

pub fn logins(browser: &Context) -> Vec<HttpLogin> {
    browser.state().http_logins.clone()
}

/// A login goes only to its own origin, and once for each request.
pub(super) fn answer(protocol: &Protocol, state: &mut State, session: &str, params: &Value) {
    use fetch::AuthChallengeResponseResponse::{CancelAuth, ProvideCredentials};
    let (id, challenge) = (params["requestId"].as_str().unwrap_or_default().to_owned(), &params["authChallenge"]);
    let is_first = challenge["source"] != "Proxy" && !state.answered_challenges.contains(&id);
    let response = match state.http_logins.iter().find(|login| is_first && challenge["origin"] == login.origin) {
        Some(login) => fetch::AuthChallengeResponse {
            response: ProvideCredentials,
            username: Some(login.username.clone()),
            password: Some(login.password.clone()),
        },
        None => fetch::AuthChallengeResponse::new(CancelAuth),
    };
    state.answered_challenges.truncate(MAX_ANSWERED);
    state.answered_challenges.push_front(id.clone());
    protocol.send(session, fetch::ContinueWithAuthParams::new(id, response));
}
