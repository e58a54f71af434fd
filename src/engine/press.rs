//! Every press, by pointer or by key: the gate, the intent, the input and its outcome.

use super::act::Effect;
use super::approval::covers;
use super::checkpoint::Grant;
use super::gate::Scrutiny;
use super::gesture::Gesture;
use super::halt::{Halt, Result};
use super::run::Run;
use super::thresholds::OUTCOME_WAIT;
use crate::browser::Request;
use crate::dom::approval::approval_for;
use crate::dom::changes::changes_since;
use crate::dom::scopes::context;
use crate::dom::{Control, Fingerprint, Found, Node, describe, host_of};
use crate::page::{Patience, Refusal, Spot};
use crate::task::{Changes, ControlRef, StopReason, same_site};
use crate::text::Phrase;

/// A press on, or by way of, one node.
pub struct Press {
    pub on: Found,
    pub gesture: Gesture,
    pub scrutiny: Scrutiny,
    pub purpose: Purpose,
    pub at: Option<Pointed>,
}

/// A place that only a screenshot showed, and what was being looked for there.
pub struct Pointed {
    pub spot: Spot,
    pub control: ControlRef,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The step ends with it.
    Last,
    /// The step goes on after it.
    Middle,
    /// It works a widget, such as a calendar or a list of options.
    Widget,
    /// It gets a layer out of the way.
    Clearing,
}

impl Press {
    /// A click that the engine chose by its own rules.
    pub fn click(on: Found, purpose: Purpose) -> Self {
        Self { on, gesture: Gesture::Click, scrutiny: Scrutiny::Words, purpose, at: None }
    }
}

fn is_plain_link(control: &Control) -> bool {
    control.is_link()
        && !control.operates_page
        && control.expanded.is_none()
        && control.href.as_deref().is_some_and(|href| href.starts_with("http") && !href.ends_with('#'))
}

impl Run<'_> {
    pub async fn press(&mut self, press: Press) -> Result<Effect> {
        let Press { on, gesture, scrutiny, purpose, at } = press;
        let on = if gesture == Gesture::Click && at.is_none() { self.receiver_of(on).await? } else { on };
        let node = on.node();
        self.meter.may_act()?;
        self.refuse_challenge(node).await?;
        let (at, control) = at.map_or((None, describe::reference(node)), |at| (Some(at.spot), at.control));
        let gated = self.gate(&on, &control, scrutiny, purpose == Purpose::Last).await?;
        let commitment = gated.as_ref().map(|_| self.commitment(Fingerprint::of(node)));
        let is_click = gesture == Gesture::Click;
        let is_harmless =
            is_click && node.control().is_some_and(|control| control.only_sets_value() || is_plain_link(control));
        let intends = gated.is_some() || !is_harmless && matches!(purpose, Purpose::Last | Purpose::Middle);
        if intends {
            self.intend(control, commitment.clone(), purpose == Purpose::Last);
        }
        let spot = match self.prepare(&on, &gesture, at, gated.as_ref()).await {
            Ok(spot) => spot,
            Err(halt) => {
                self.withdraw_intent();
                return Err(halt);
            }
        };
        let detail = if let Gesture::Key(chord, _) = &gesture { Some(chord.clone()) } else { None };
        let subject = Some(&on).filter(|_| detail.is_none() && at.is_none());
        let actions = self.meter.usage.actions;
        self.layers.expect_own(matches!(purpose, Purpose::Last | Purpose::Middle).then(|| on.snapshot.clone()));
        let effect = self.act_at(subject, spot, gesture, detail, Patience::Brief).await;
        if self.meter.usage.actions == actions {
            self.withdraw_intent();
        } else if let Some(commitment) = commitment {
            self.state.committed.push(commitment);
            self.state.grant = None;
            self.trail.commit(node.handle(), self.state.position.rounds());
            self.trail.just_granted = gated.filter(|_| on.snapshot.dialog.is_none());
            return self.await_outcome(effect?).await;
        }
        let effect = effect?;
        self.close_intent();
        if is_click && purpose != Purpose::Clearing && node.control().is_some_and(is_plain_link) && effect.is_nothing()
        {
            return self.follow(node, effect).await;
        }
        Ok(effect)
    }

    /// A card's link is often stretched over its words, and is then what a press on them means.
    async fn receiver_of(&self, on: Found) -> Result<Found> {
        if on.node().control.is_some() {
            return Ok(on);
        }
        let Err(Refusal::Covered(Some(by))) = self.aim(&on).await? else { return Ok(on) };
        let is_its_own = |cover: &Node| {
            let mut cards =
                on.node().ancestors().take(3).filter(|outer| !matches!(outer.tag.as_str(), "body" | "html"));
            cover.control().is_some_and(Control::is_link) && cards.any(|card| card.contains(*cover))
        };
        Ok(on.snapshot.find(&by).filter(is_its_own).map_or_else(|| on.clone(), |link| Found::new(&on.snapshot, link)))
    }

    /// Commits the intent, and checks that the node is still the one that was decided on.
    async fn prepare(
        &mut self,
        on: &Found,
        gesture: &Gesture,
        at: Option<Spot>,
        gated: Option<&Grant>,
    ) -> Result<Spot> {
        let aims = gesture.needs_pointer() && at.is_none();
        let spot = if aims { self.reach(on).await? } else { at.unwrap_or_default() };
        if self.trail.is_intending() {
            self.save().await?;
        }
        if on.node().control().is_some_and(|control| Phrase::MyLocation.within(&control.name).is_some())
            && self.spec.definition.browser.geolocation.is_some()
        {
            self.sight.browser.grant_geolocation().await?;
        }
        if let Some(grant @ Grant { approval, .. }) = gated {
            // Scrolling to it and saving took time, in which a price can move.
            self.view.outdate();
            let screen = self.look(Patience::Brief).await?;
            let is_covered = screen.find(&on.node().handle()).is_some_and(|node| {
                let control = if at.is_some() { approval.control.clone() } else { describe::reference(node) };
                covers(grant, &approval_for(node, control, approval.consequence, &self.masker), &context(node))
            });
            if !is_covered {
                return Err(Halt::Again);
            }
        }
        Ok(spot)
    }

    /// Waits for what a gated press sent to be answered. Until it is, the press is in doubt.
    async fn await_outcome(&mut self, mut effect: Effect) -> Result<Effect> {
        let (site, reacted) = (effect.before.host(), !effect.is_nothing());
        let is_its_own = |request: &Request| request.writes && (!reacted || same_site(&site, &host_of(&request.url)));
        self.trail.acting = true;
        let answered = self.sight.browser.await_requests(self.view.mark.at, OUTCOME_WAIT, is_its_own);
        let waited = async { Ok::<_, Halt>(self.attend(answered).await??) }.await;
        let after = match waited {
            Ok(_) => self.look(Patience::Full).await,
            Err(halt) => Err(halt),
        };
        self.trail.acting = false;
        effect.after = after?;
        let is_elsewhere = effect.after.url != effect.before.url || !effect.after.same_document(&effect.before);
        if let Some(intent) = self.state.intent.as_mut().filter(|_| is_elsewhere && effect.after.dialog.is_none()) {
            intent.requested = Some(effect.after.url.clone());
        }
        self.close_intent();
        Ok(effect)
    }

    /// Goes where a link points if the page swallowed its press. If that fails too, the press stands as it was.
    async fn follow(&mut self, link: Node<'_>, pressed: Effect) -> Result<Effect> {
        let after = self.look(Patience::Full).await?;
        let address =
            link.control().and_then(|control| control.href.as_deref()).and_then(|href| url::Url::parse(href).ok());
        let page = |url: &str| url.split('#').next().map(str::to_owned);
        let reacted = !after.same_document(&pressed.before)
            || changes_since(&after, &pressed.before, &self.masker) != Changes::default();
        let was_requested = |url: &url::Url| {
            self.sight
                .browser
                .requests_since(self.view.mark.at)
                .iter()
                .any(|request| page(&request.url) == page(url.as_str()))
        };
        let Some(address) =
            address.filter(|url| !reacted && page(url.as_str()) != page(&after.url) && !was_requested(url))
        else {
            return Ok(pressed);
        };
        match self.go_to(&address, address.as_str()).await {
            Err(Halt::Stop(StopReason::NavigationFailed, why)) => {
                self.note_failure(&why);
                self.sight.browser.go_back().await?;
                self.view.outdate();
                Ok(pressed)
            }
            followed => followed,
        }
    }
}
