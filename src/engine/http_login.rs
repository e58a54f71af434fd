//! Gets past a page that asks for HTTP authentication: with the task's own secrets, or else by asking.

use indexmap::IndexMap;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::actor::input::{Input, Purpose};
use super::attempt::{Attempt, Unfinished};
use super::context::Context;
use super::pause::Pause;
use crate::page::Gesture;
use crate::task::{AskedField, PauseKind};
use crate::vault::Masker;

const USERNAME: &str = "username";
const PASSWORD: &str = "password";

/// Returns `Ok` only if the page asks for none.
pub async fn answer_challenge(cx: &mut Context<'_, '_>) -> Attempt {
    let Some(url) = cx.view().challenged_address() else { return Ok(()) };
    let (host, was_refused) = (url.host_str().unwrap_or_default(), cx.view().has_http_login(&url));
    if let Some((username, password)) = cx.variables().login_for(host).filter(|_| !was_refused) {
        cx.perform(Input::new(Gesture::Open(with_login(url, &username, &password)), Purpose::Setup)).await?;
        cx.tools.attempts.restart_clock();
        return Err(Unfinished::Stale);
    }
    let again = if was_refused { ", and refused what it was given" } else { "" };
    let message = format!("{host} asks for a user name and a password before the step can be done{again}");
    let field =
        |name: &str, label: &str| AskedField { name: name.into(), label: label.into(), secret: name == PASSWORD };
    let fields = vec![field(USERNAME, "User name"), field(PASSWORD, "Password")];
    Err(Pause { challenged: Some(url), ..Pause::new(&message, PauseKind::Login { fields }, &[]) }.into())
}

/// The address to open, given the pause's answer.
pub fn answered(url: Url, values: &IndexMap<String, String>, masker: &Masker) -> Url {
    let [username, password] = [USERNAME, PASSWORD].map(|name| values.get(name).map_or("", String::as_str));
    masker.add(password);
    with_login(url, username, password)
}

/// The browser takes a login out of an address, and keeps it for that origin.
fn with_login(mut url: Url, username: &str, password: &str) -> Url {
    let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let _ = (url.set_username(&encode(username)), url.set_password(Some(&encode(password))));
    url
}
