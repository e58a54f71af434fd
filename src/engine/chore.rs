//! Work on the page that comes before the step in hand. The runner attempts it as it does a step.

use url::Url;

use super::actor::input::{Input, Purpose};
use super::attempt::{Attempt, Unfinished};
use super::context::Parts;
use super::entered::Entered;
use super::program::Position;
use super::restore::Restoring;
use super::safety::commit_log::Change;
use super::sign_in::SigningIn;
use crate::browser::RequestKind;
use crate::page::Gesture;
use crate::task::Cookie;

pub enum Chore {
    Restore(Box<Restoring>),
    SignIn(SigningIn),
    /// Takes the page over from a person.
    Continue {
        cookies: Vec<Cookie>,
        url: Option<Url>,
        /// They made a gated press on the page at this address.
        pressed_on: Option<String>,
    },
}

impl Chore {
    pub async fn attempt(&mut self, parts: &mut Parts<'_>) -> Attempt {
        if !matches!(self, Self::Restore(_)) {
            parts.actor.forgive();
        }
        match self {
            Self::Restore(restoring) => {
                restoring.attempt(&mut parts.context()).await?;
                parts.actor.mark_place();
                return Ok(());
            }
            Self::SignIn(signing_in) => signing_in.attempt(&mut parts.context()).await?,
            Self::Continue { cookies, url, pressed_on } => {
                parts.actor.saver.add_cookies(cookies).await;
                // New cookies show only on a new load, and the sign-in page is seldom the one that was wanted.
                let url = url.clone().or_else(|| (!cookies.is_empty()).then(|| wanted_address(parts)));
                if let Some(url) = url.clone() {
                    parts.context().perform(Input::new(Gesture::Open(url), Purpose::Setup)).await?;
                }
                let address = parts.context().look_afresh().await?.url.clone();
                if let Some(from) = pressed_on.take().filter(|from| url.is_none() && *from != address) {
                    parts.actor.saver.apply(Change::LedTo { address, from });
                }
            }
        }
        // The step finds out for itself whether the wall is still there.
        parts.actor.forgive();
        parts.tools.entered = Entered::default();
        parts.actor.pass();
        Ok(())
    }

    /// What follows when it has failed, unless that is the step's failure too.
    pub fn give_up(&mut self, position: &Position) -> Option<Unfinished> {
        match self {
            Self::Restore(restoring) => Some(restoring.give_up(position)),
            Self::SignIn(_) | Self::Continue { .. } => None,
        }
    }
}

/// The address that the task last set out for, before any redirect. One that a press sent something to is not that.
fn wanted_address(Parts { task, actor, .. }: &Parts) -> Url {
    let (requests, log) = (actor.view.requests(), actor.saver.log());
    let first = requests.into_iter().next().filter(|request| request.kind == RequestKind::Page && !request.writes);
    let address = first.map_or_else(|| actor.saver.place().url, |request| request.url);
    let follows_gated = log.intent().is_some_and(|intent| intent.commitment.is_some());
    let safe = log.safe_address(&address).filter(|_| !follows_gated).and_then(|address| address.parse().ok());
    safe.unwrap_or_else(|| task.definition().url.clone())
}
