//! `click`, `stop_before`, `check`, `uncheck`, `hover`, `scroll` and `drag`.

use crate::dom::matching::Use;
use crate::dom::risk::risk_of;
use crate::dom::{Fingerprint, Found, Role, Snapshot, describe};
use crate::engine::act::Effect;
use crate::engine::gate::Scrutiny;
use crate::engine::gesture::Gesture;
use crate::engine::ground::{Grounded, Want};
use crate::engine::halt::{Result, failed, insist};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::engine::thresholds::EFFECT_WAIT;
use crate::page::{Patience, ScrollTo};
use crate::task::{Drag, Edge, Scroll, Target};

impl Grounded {
    pub fn into_press(self, purpose: Purpose) -> Press {
        Press { scrutiny: self.scrutiny, at: self.at, ..Press::click(self.found, purpose) }
    }
}

impl Run<'_> {
    pub async fn click(&mut self, target: &Target, asks_first: bool) -> Result<()> {
        let press = self.ground(&Want::new("click", Use::Press, target)).await?.into_press(Purpose::Last);
        let scrutiny = if asks_first { Scrutiny::Requested } else { press.scrutiny };
        self.press(Press { scrutiny, ..press }).await.map(drop)
    }

    pub async fn hover(&mut self, target: &Target) -> Result<()> {
        let Grounded { found, .. } = self.ground(&Want::new("hover", Use::Point, target)).await?;
        self.act(Some(&found), Gesture::Hover, None, Patience::Brief).await.map(drop)
    }

    pub async fn set_toggle(&mut self, target: &Target, on: bool) -> Result<()> {
        let grounded = self.ground(&Want::new(if on { "check" } else { "uncheck" }, Use::Toggle, target)).await?;
        self.set_state(grounded.into_press(Purpose::Last), on).await
    }

    /// Presses only if the node does not show the state yet, and sees that it then does.
    pub async fn set_state(&mut self, press: Press, on: bool) -> Result<()> {
        let before = press.on.clone();
        let node = before.node();
        if node.shows_chosen() == on {
            return Ok(());
        }
        if !on && node.shown_role() == Role::Radio {
            return failed(format!("{} is cleared only by choosing another", describe::title(node)));
        }
        let (handle, print) = (node.handle(), Fingerprint::of(node));
        let effect = self.press(press).await?;
        // Many pages show a choice by colour alone, and then any reaction is all that can be asked for.
        let states_it = node.control().is_some_and(|control| control.checked.is_some());
        let shows = |screen: &Snapshot| match screen.find(&handle).or_else(|| print.find_loosely(screen)) {
            Some(node) => node.shows_chosen() == on || !states_it,
            None => true,
        };
        if shows(&effect.after) || self.await_effect(EFFECT_WAIT, shows).await?.is_some() {
            return Ok(());
        }
        failed(format!("{} was pressed, and is still {}", describe::title(node), if on { "off" } else { "on" }))
    }

    pub async fn scroll(&mut self, Scroll { to, within }: &Scroll) -> Result<()> {
        let inside = match within {
            Some(target) => Some(self.ground(&Want::new("scroll", Use::Point, target)).await?.found),
            None => {
                let screen = self.look(Patience::Brief).await?;
                self.dismiss_alert(&screen).await?;
                None
            }
        };
        // A heading names the box below it.
        let inside = inside.map(|found| {
            let named = found.node();
            let beside = named.lineage().take(3).find_map(|outer| {
                outer.subtree().find(|node| node.scrolls && (node.index >= named.index || node.contains(named)))
            });
            Found::new(&found.snapshot, beside.unwrap_or(named))
        });
        let to = if *to == Edge::Top { ScrollTo::Top } else { ScrollTo::Bottom };
        self.act(inside.as_ref(), Gesture::Scroll(to), None, Patience::Brief).await.map(drop)
    }

    pub async fn drag(&mut self, Drag { what, to }: &Drag) -> Result<()> {
        let onto = self.ground(&Want::new("drop", Use::Point, to)).await?.found;
        self.effort.renew();
        let want = Want::new("drag", Use::Point, what);
        insist!(self, async {
            let carried = self.ground(&want).await?.found;
            self.drag_onto(carried, &onto, Purpose::Last).await
        })
        .map(drop)
    }

    /// Dropping something on "Delete for ever" is a press of that.
    pub async fn drag_onto(&mut self, carried: Found, onto: &Found, purpose: Purpose) -> Result<Effect> {
        let (gesture, scrutiny) =
            (Gesture::Drag(Fingerprint::of(onto.node())), Scrutiny::Judged(risk_of(onto.node()), 1.0));
        self.press(Press { gesture, scrutiny, ..Press::click(carried, purpose) }).await
    }
}
