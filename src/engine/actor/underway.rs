//! An input that has been made, and the window that it may have opened.

use std::sync::Arc;

use super::input::Input;
use crate::browser::{BrowserError, Tab};
use crate::dom::Snapshot;
use crate::dom::host_of;
use crate::page::Spot;
use crate::task::same_site;

pub struct Underway {
    pub before: Arc<Snapshot>,
    pub tabs: Vec<Tab>,
    pub downloads: usize,
    pub spot: Spot,
    pub screenshot: Option<String>,
    pub fault: Option<BrowserError>,
}

/// The new window that the task goes along into. Another site's is an advert, unless the control said that it would
/// open one.
pub fn own_window<'t>(input: &Input, before: &[Tab], now: &'t [Tab], site: &str) -> Option<&'t Tab> {
    let pressed = input.press.as_ref().and_then(|press| press.found.node().control());
    let is_ours = |tab: &&Tab| {
        let host = host_of(tab.destination());
        before.iter().all(|old| old.id != tab.id)
            && (pressed.is_some_and(|control| control.opens_tab) || host.is_empty() || same_site(site, &host))
    };
    now.iter().rfind(is_ours).filter(|_| input.follows_tabs)
}
