//! The second half of a turn: recheck, act, settle, record. Presses come here through the gate in `press`.

use std::sync::Arc;

use super::checkpoint::Redo;
use super::gesture::Gesture;
use super::halt::{Halt, Result};
use super::run::{Remedy, Run};
use crate::browser::{Picture, Request, Tab};
use crate::dom::changes::changes_since;
use crate::dom::layers::is_consent;
use crate::dom::{Fingerprint, Found, Handle, Node, Snapshot, describe, host_of};
use crate::page::{Patience, Refusal, Spot};
use crate::task::{Acted, Changes, Event, Point, Screenshots, same_site};
use crate::text;

/// What an action did.
pub struct Effect {
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
    pub changes: Changes,
    pub requests: Vec<Request>,
}

impl Effect {
    pub fn is_nothing(&self) -> bool {
        self.changes == Changes::default() && self.after.same_document(&self.before)
    }

    /// Whether it navigated, or made a request to the site that may have changed something.
    pub fn sent_something(&self) -> bool {
        let site = self.before.host();
        self.changes.address.is_some()
            || self.requests.iter().any(|request| request.writes && same_site(&site, &host_of(&request.url)))
    }
}

/// An action that has begun.
pub struct Underway {
    before: Arc<Snapshot>,
    tabs: Vec<Tab>,
    downloads: usize,
    opens_tab: bool,
    entry: Acted,
}

impl Run<'_> {
    /// Gives the page an input that commits nothing: typing, choosing, hovering or scrolling.
    pub async fn act(
        &mut self,
        on: Option<&Found>,
        gesture: Gesture,
        detail: Option<String>,
        patience: Patience,
    ) -> Result<Effect> {
        let spot = match on.filter(|_| gesture.needs_pointer()) {
            Some(found) => self.reach(found).await?,
            None => Spot::default(),
        };
        self.layers.expect_own(None);
        self.act_at(on, spot, gesture, detail, patience).await
    }

    pub async fn act_at(
        &mut self,
        on: Option<&Found>,
        spot: Spot,
        gesture: Gesture,
        detail: Option<String>,
        patience: Patience,
    ) -> Result<Effect> {
        let node = on.map(Found::node);
        let underway = self.start_action(gesture.operation(), node, spot, detail).await?;
        let landed = gesture.perform(&self.sight, node, spot).await;
        if matches!(landed, Ok(false)) && !matches!(gesture, Gesture::Scroll(_)) {
            self.trail.acting = false;
            self.withdraw_intent();
            return Err(self.not_yet("the page moved its target each time").await);
        }
        let effect = self.finish_action(underway, landed.map(drop), patience).await?;
        let sets_value =
            gesture.sets_value() || node.and_then(Node::control).is_some_and(|control| control.only_sets_value());
        let is_here = effect.after.same_document(&effect.before)
            || effect.after.dialog.is_some()
            || effect.before.dialog.is_some();
        if is_here && (sets_value || !effect.sent_something()) && (node.is_some() || gesture != Gesture::Click) {
            let now = node.and_then(|node| effect.after.find(&node.handle())?.control()?.field.as_ref());
            let is_secret = now.is_some_and(|field| field.secret);
            self.trail.add(Redo { on: node.map(Fingerprint::of), gesture, sets_value, is_secret });
        }
        Ok(effect)
    }

    /// The last thing before any input: the limits, the lease, and a mark from which the page's reaction is counted.
    pub async fn start_action(
        &mut self,
        operation: &str,
        node: Option<Node<'_>>,
        spot: Spot,
        detail: Option<String>,
    ) -> Result<Underway> {
        self.meter.may_act()?;
        let before = self.view.screen.clone().unwrap_or_default();
        let mut screenshot = None;
        if self.spec.definition.options.screenshots == Screenshots::Steps {
            screenshot = self
                .sight
                .screenshot(Picture::Jpeg, &self.masker)
                .await
                .ok()
                .map(|jpeg| self.host.keep_screenshot(jpeg));
        }
        let mark = self.sight.mark(&before, node.and_then(Node::document)).await;
        self.host.may_act()?;
        self.check()?;
        self.trail.acting = true;
        self.view.outdate();
        self.view.mark = mark;
        if let Some(node) = node {
            self.layers.work_at(node);
        }
        let (control, outline) = (node.map(describe::reference), (spot.rect.width > 0.0).then_some(spot.rect));
        Ok(Underway {
            before,
            tabs: self.sight.browser.tabs(),
            downloads: self.sight.browser.downloads().len(),
            opens_tab: node.and_then(Node::control).is_some_and(|control| control.opens_tab),
            entry: Acted {
                operation: operation.into(),
                control,
                detail,
                outline,
                screenshot,
                changed: Changes::default(),
                took_ms: 0,
            },
        })
    }

    /// Settles, works out what changed and journals it. The input was made, so it counts even if the page is then lost.
    pub async fn finish_action(
        &mut self,
        underway: Underway,
        made: crate::browser::Result<()>,
        patience: Patience,
    ) -> Result<Effect> {
        self.meter.usage.actions += 1;
        self.state.verified = false;
        self.trail.behind = true;
        self.move_on_from_intent();
        let after = match made.map_err(Halt::from) {
            Ok(()) | Err(Halt::Again) => self.look_after(&underway, patience).await,
            Err(halt) => Err(halt),
        };
        self.trail.acting = false;
        let Underway { before, downloads, entry, .. } = underway;
        let requests = self.sight.browser.requests_since(self.view.mark.at);
        let failure = |request: &Request| {
            Some(format!("{}: {}", text::clip(&self.masker.mask(&request.url), 200), request.fault()?))
        };
        let changes = Changes {
            download: self.sight.browser.downloads().get(downloads).map(|download| download.name.clone()),
            failed_requests: requests.iter().filter_map(failure).take(3).collect(),
            ..after.as_ref().map(|after| changes_since(after, &before, &self.masker)).unwrap_or_default()
        };
        let took_ms = self.view.mark.at.elapsed().as_millis() as u64;
        self.record(Event::Action(Acted { changed: changes.clone(), took_ms, ..entry }));
        Ok(Effect { before, after: after?, changes, requests })
    }

    /// Goes along into a window that the action opened, unless that is another site's doing.
    async fn look_after(&mut self, underway: &Underway, patience: Patience) -> Result<Arc<Snapshot>> {
        let screen = self.look(patience).await?;
        let browser = &self.sight.browser;
        browser.await_windows().await?;
        let is_ours = |tab: &Tab| {
            let host = host_of(tab.destination());
            underway.opens_tab || host.is_empty() || same_site(&underway.before.host(), &host)
        };
        match browser.tabs().iter().rfind(|tab| underway.tabs.iter().all(|old| old.id != tab.id) && is_ours(tab)) {
            Some(tab) => browser.switch_to(tab),
            None => return Ok(screen),
        }
        self.view.outdate();
        self.look(patience).await
    }

    /// Where to press a node. If something is in the way, this deals with it and asks for another attempt.
    pub async fn reach(&mut self, found: &Found) -> Result<Spot> {
        let aimed = self.aim(found).await?;
        self.overcome(found, aimed).await
    }

    pub async fn aim(&self, found: &Found) -> Result<std::result::Result<Spot, Refusal>> {
        if found.snapshot.dialog.is_some() { Ok(Ok(Spot::default())) } else { Ok(self.sight.aim(found.node()).await?) }
    }

    pub async fn overcome(&mut self, found: &Found, aimed: std::result::Result<Spot, Refusal>) -> Result<Spot> {
        let title = || describe::title(found.node());
        let reason = match aimed {
            Ok(spot) => return Ok(spot),
            Err(Refusal::Changed) => format!("{} changed each time that it was about to be used", title()),
            Err(Refusal::Disabled) => format!("{} is disabled", title()),
            Err(Refusal::Unseen) => format!("{} cannot be scrolled into view", title()),
            Err(Refusal::Covered(by)) => {
                let cover = self.uncover(found, by).await?;
                format!("{} is covered by {cover}", title())
            }
        };
        Err(self.not_yet(reason).await)
    }

    /// Tries the next remedy for a covered node. When none is left, says what covers it.
    async fn uncover(&mut self, found: &Found, by: Option<Handle>) -> Result<String> {
        let cover = by.and_then(|by| found.snapshot.find(&by));
        if !cover.is_some_and(is_consent) && self.effort.first(Remedy::Uncover) {
            self.check()?;
            self.view.outdate();
            self.view.mark = self.sight.mark(&found.snapshot, found.node().document()).await;
            self.sight.blur_for(found.node()).await?;
            self.sight.browser.move_mouse(Point::default()).await?;
            return Err(Halt::Again);
        }
        let Some(cover) = cover else { return Ok("something else".into()) };
        Box::pin(self.clear(&Found::new(&found.snapshot, cover))).await?;
        Ok(describe::title(cover))
    }
}
