//! What every tab and frame of a task starts with.

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, fetch, network, page};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use url::Url;

use super::protocol::{Protocol, Reply};
use super::state::State;
use crate::task::{BrowserSettings, host_matches};

/// The function through which `preload` hands over what a page prints: its title, a line break and its HTML.
const PRINT_BINDING: &str = "errandPrinted";
/// Pages size their popups and choose their layout by the screen, which is never smaller than the window.
const SCREEN: (i64, i64) = (1920, 1080);

pub struct Setup {
    pub settings: BrowserSettings,
    /// Where tabs may navigate. Empty means anywhere.
    pub hosts: Vec<String>,
    /// Runs in the page's own world before any script of the page.
    pub preload: String,
    /// Whether every request and every line of the console is kept.
    pub traces: bool,
}

impl Setup {
    pub fn allows(&self, url: &str) -> bool {
        let url = Url::parse(url).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        self.hosts.is_empty() || self.hosts.iter().any(|pattern| host_matches(pattern, host))
    }

    pub(super) fn apply(&self, protocol: &Protocol, session: &str, is_tab: bool) -> Vec<Reply> {
        let BrowserSettings { viewport, locale, timezone, geolocation, .. } = &self.settings;
        let mut replies = vec![
            protocol.send(session, runtime::AddBindingParams::new(PRINT_BINDING)),
            protocol.send(session, page::AddScriptToEvaluateOnNewDocumentParams::new(&self.preload)),
        ];
        if let Some(locale) = locale {
            replies.push(protocol.send(session, emulation::SetLocaleOverrideParams::builder().locale(locale).build()));
            // An empty user agent leaves Chrome's own.
            let agent = emulation::SetUserAgentOverrideParams::new("");
            let agent = emulation::SetUserAgentOverrideParams { accept_language: Some(locale.clone()), ..agent };
            replies.push(protocol.send(session, agent));
        }
        if let Some(timezone) = timezone {
            replies.push(protocol.send(session, emulation::SetTimezoneOverrideParams::new(timezone)));
        }
        if !is_tab {
            return replies;
        }
        let size =
            emulation::SetDeviceMetricsOverrideParams::new(viewport.width, viewport.height, viewport.scale, false);
        let (screen_width, screen_height) = (Some(size.width.max(SCREEN.0)), Some(size.height.max(SCREEN.1)));
        replies.push(
            protocol.send(session, emulation::SetDeviceMetricsOverrideParams { screen_width, screen_height, ..size }),
        );
        if let Some(place) = geolocation {
            let position = emulation::SetGeolocationOverrideParams::builder().accuracy(10.0);
            replies.push(protocol.send(session, position.latitude(place.latitude).longitude(place.longitude).build()));
        }
        replies
    }
}

/// Which of a session's requests Chrome is to hold for us, if any. A frame's are held only to catch files.
pub(super) fn interception(state: &State, is_tab: bool) -> Option<fetch::EnableParams> {
    let guards_hosts = state.setup.as_ref().is_some_and(|setup| !setup.hosts.is_empty());
    let logins = if is_tab { &state.http_logins[..] } else { &[] };
    let origins = logins.iter().map(|login| format!("{}/*", login.origin));
    let mut patterns: Vec<_> = origins.map(|all| fetch::RequestPattern::builder().url_pattern(all).build()).collect();
    patterns
        .extend((is_tab && (guards_hosts || state.serving_blanks)).then(|| documents(fetch::RequestStage::Request)));
    patterns.extend(state.catches_files.then(|| documents(fetch::RequestStage::Response)));
    let handle_auth_requests = Some(!logins.is_empty());
    (!patterns.is_empty()).then_some(fetch::EnableParams { patterns: Some(patterns), handle_auth_requests })
}

/// Tells a session what to hold, after the state has changed that.
pub(super) fn intercept(protocol: &Protocol, state: &State, session: &str) -> Reply {
    match interception(state, state.tabs.iter().any(|tab| tab.session == session)) {
        Some(enable) => protocol.send(session, enable),
        None => protocol.send(session, fetch::DisableParams {}),
    }
}

pub(super) fn documents(stage: fetch::RequestStage) -> fetch::RequestPattern {
    fetch::RequestPattern::builder().resource_type(network::ResourceType::Document).request_stage(stage).build()
}
