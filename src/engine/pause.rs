//! Asking a person, and doing what the answer says. An answer is applied alike to a live page and a restored one.

use tokio::time::Instant;

use super::checkpoint::{Grant, Intent, Pending, Turn};
use super::halt::{Halt, Result};
use super::run::Run;
use crate::dom::{Node, host_of};
use crate::page::{Mark, Patience};
use crate::task::{Answer, Approval, Cookie, PauseKind, Secret, SecretMaterial};

impl Run<'_> {
    /// Pauses, applies the answer, and has the step attempted again.
    pub async fn pause(&mut self, message: String, kind: PauseKind, about: &[Node<'_>]) -> Halt {
        self.pause_on(Pending::new(&message, kind, about)).await
    }

    pub async fn pause_on(&mut self, pending: Pending) -> Halt {
        let answered = async {
            let answer = self.ask(&pending).await?;
            self.credit_person(&pending, &answer);
            Box::pin(self.apply(pending, answer)).await
        };
        answered.await.err().unwrap_or(Halt::Again)
    }

    pub async fn ask(&mut self, pending: &Pending) -> Result<Answer> {
        self.close_intent();
        self.capture().await?;
        self.report();
        self.state.pending = Some(pending.clone());
        let paused = Instant::now();
        let answer = self.host.ask(pending.ask.clone(), &self.state).await;
        self.meter.discount(paused);
        let answer = answer?;
        (self.state.pending, self.effort.began, self.trail.behind) = (None, Instant::now(), true);
        self.view.outdate();
        Ok(answer)
    }

    pub async fn apply(&mut self, Pending { ask, about, midway }: Pending, answer: Answer) -> Result<()> {
        match (ask.kind, answer) {
            (PauseKind::Approval(approval), Answer::Approve { max_amount }) => {
                let context = about.into_iter().next().map(|control| control.context).unwrap_or_default();
                self.state.grant = Some(Grant { approval, context, max_amount });
            }
            (PauseKind::Review { candidates }, Answer::Choose { candidate, remember }) => {
                let chosen = candidates.iter().zip(about).find(|(offered, _)| offered.id == candidate);
                self.effort.chosen = chosen.map(|(_, control)| (control, remember));
            }
            (PauseKind::Input { fields }, Answer::Provide { mut values }) => {
                for field in fields {
                    let text = values.shift_remove(&field.name).unwrap_or_default();
                    if field.secret {
                        self.masker.add(&text);
                        self.state
                            .provided_secrets
                            .insert(field.name, Secret { material: SecretMaterial::Text(text), hosts: Vec::new() });
                    } else {
                        self.state.provided.insert(field.name, text.into());
                    }
                }
            }
            (PauseKind::Login { fields }, Answer::Provide { values }) => self.sign_in(&fields, &about, &values).await?,
            (kind, Answer::Continue { cookies, url }) => {
                let refused = self.sight.browser.set_cookies(&self.with_domains(&cookies)).await;
                if !refused.is_empty() {
                    self.note_failure(&format!("Chrome refused these cookies: {}", refused.join(", ")));
                }
                // New cookies show only on a new load, and the sign-in page is seldom the one that was wanted.
                let wanted = || Some(self.trail_back()).filter(|_| !cookies.is_empty());
                let url = url.or_else(wanted);
                if let Some(url) = &url {
                    self.view.mark = Mark::default();
                    self.sight.browser.navigate(url).await?;
                }
                self.view.outdate();
                let now = self.look(Patience::Full).await?.url.clone();
                if let PauseKind::Approval(Approval { control, .. }) = kind {
                    self.trail.done_by_hand = !midway;
                    if url.is_none() && now != self.state.place.url {
                        // Their press led here, so a restore must no more open it than if the press were ours.
                        let (position, place) = (self.state.position.clone(), self.state.place.clone());
                        let commitment = about.into_iter().next().map(|control| self.commitment(control));
                        let (last, requested) = (!midway, Some(now));
                        self.state.intent =
                            Some(Intent { control, commitment, last, open: false, requested, position, place });
                    }
                }
                self.keep_place();
            }
            _ => {}
        }
        Ok(())
    }

    /// A gated press that a person made by hand counts as made, before anything can interrupt the task.
    pub fn credit_person(&mut self, pending: &Pending, answer: &Answer) {
        for control in pending.about.iter().filter(|_| pending.is_done_by_hand(answer)) {
            self.state.history.push(Turn::unseen(control.name.clone(), "A person did this by hand."));
            self.state.committed.push(self.commitment(control.clone()));
            self.state.verified = false;
        }
    }

    /// An answer's cookies are for the page's host unless they name another.
    pub fn with_domains(&self, cookies: &[Cookie]) -> Vec<Cookie> {
        let here = host_of(self.view.screen.as_ref().map_or(&self.state.place.url, |screen| &screen.url));
        let mut cookies = cookies.to_vec();
        cookies.iter_mut().filter(|cookie| cookie.domain.is_empty()).for_each(|cookie| cookie.domain.clone_from(&here));
        cookies
    }

    /// The address that the task last set out for, before any redirect. One that a press sent something to is not that.
    fn trail_back(&self) -> url::Url {
        let requests = self.sight.browser.requests_since(self.view.mark.at);
        let first =
            requests.first().filter(|request| request.loads_page && !request.writes).map(|request| &request.url);
        let is_gated = self.state.intent.as_ref().is_some_and(Intent::is_gated);
        let url = first.unwrap_or(&self.state.place.url).parse().ok().filter(|_| !is_gated);
        url.unwrap_or_else(|| self.spec.definition.url.clone())
    }
}
