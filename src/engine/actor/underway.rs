//! An input that has been made: what it changed, and the window that it may have opened.

use std::sync::Arc;

use tokio::time::Instant;

use super::input::Input;
use crate::browser::{BrowserError, Download, Tab};
use crate::dom::changes::changes_since;
use crate::dom::{Snapshot, describe, host_of};
use crate::engine::safety::requests::Reaction;
use crate::page::Spot;
use crate::task::{Acted, Changes, Event, Outcome, same_site};
use crate::vault::Masker;

pub struct Underway {
    pub before: Arc<Snapshot>,
    pub tabs: Vec<Tab>,
    pub downloads: usize,
    pub spot: Spot,
    pub screenshot: Option<String>,
    pub fault: Option<BrowserError>,
}

impl Underway {
    /// `after` is missing if the page was lost.
    pub fn changes(
        &self,
        after: Option<&Snapshot>,
        downloads: &[Download],
        reaction: &Reaction,
        masker: &Masker,
    ) -> Changes {
        Changes {
            download: downloads.get(self.downloads).map(|download| download.name.clone()),
            failed_requests: reaction.failures(masker),
            ..after.map(|after| changes_since(after, &self.before, masker)).unwrap_or_default()
        }
    }

    pub fn to_event(&self, input: &Input, changed: Changes, outcome: Outcome, made_at: Instant) -> Event {
        Event::Action(Acted {
            operation: input.gesture.operation().into(),
            control: input.node().map(describe::reference),
            detail: input.detail.clone(),
            outline: Some(self.spot.rect).filter(|rect| rect.width > 0.0),
            screenshot: self.screenshot.clone(),
            changed,
            outcome,
            took_ms: made_at.elapsed().as_millis() as u64,
        })
    }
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
