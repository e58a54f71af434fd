//! Asking a person, and doing what the answer says. An answer is applied alike to a live page and a restored one.

use tokio::time::Instant;

use super::checkpoint::{Commitment, Grant, Pending, Turn};
use super::fingerprint::Fingerprint;
use super::halt::{Halt, Result};
use super::run::Run;
use crate::sight::{Mark, Node, Patience};
use crate::task::{Answer, Ask, PauseKind, Secret, SecretMaterial};
use crate::text;

impl Run<'_> {
    /// Pauses, applies the answer, and has the step attempted again.
    pub async fn pause(&mut self, message: String, kind: PauseKind, about: &[Node<'_>]) -> Halt {
        let answered = async {
            let (pending, answer) = self.ask(message, kind, about).await?;
            Box::pin(self.apply(pending, answer)).await
        };
        answered.await.err().unwrap_or(Halt::Again)
    }

    pub async fn ask(&mut self, message: String, kind: PauseKind, about: &[Node<'_>]) -> Result<(Pending, Answer)> {
        self.close_intent();
        let ask = Ask { message: text::sentence(&message), kind };
        let pending = Pending { ask: ask.clone(), about: about.iter().copied().map(Fingerprint::of).collect() };
        self.capture().await?;
        self.report();
        self.state.pending = Some(pending.clone());
        let paused = Instant::now();
        let answer = self.host.ask(ask, &self.state).await;
        self.meter.discount(paused);
        let answer = answer?;
        (self.state.pending, self.effort.began, self.trail.behind) = (None, Instant::now(), true);
        self.view.outdate();
        Ok((pending, answer))
    }

    pub async fn apply(&mut self, Pending { ask, about }: Pending, answer: Answer) -> Result<()> {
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
                if matches!(kind, PauseKind::Approval(_)) {
                    self.credit_person(about);
                }
                let refused = self.sight.browser.set_cookies(&cookies).await;
                if !refused.is_empty() {
                    self.note_failure(&format!("Chrome refused these cookies: {}", refused.join(", ")));
                }
                // New cookies show only on a new load, and the sign-in page is seldom the one that was wanted.
                let wanted = || Some(self.trail_back()).filter(|_| !cookies.is_empty());
                if let Some(url) = url.or_else(wanted) {
                    self.view.mark = Mark::default();
                    self.sight.browser.navigate(&url).await?;
                }
                self.view.outdate();
                self.look(Patience::Full).await?;
                self.keep_place();
            }
            _ => {}
        }
        Ok(())
    }

    /// A person made the gated press by hand, so it counts as made.
    fn credit_person(&mut self, about: Vec<Fingerprint>) {
        let rounds = self.state.position.rounds();
        for control in about {
            self.state.history.push(Turn::unseen(control.name.clone(), "A person did this by hand."));
            self.state.committed.push(Commitment { control, rounds: rounds.clone() });
        }
        self.state.verified = false;
        self.trail.done_by_hand =
            self.state.position.step().is_some_and(|step| !matches!(step.action, crate::task::Action::Do(_)));
    }

    /// The address that the task last set out for, before any redirect. One that a press sent something to is not that.
    fn trail_back(&self) -> url::Url {
        let requests = self.sight.browser.requests_since(self.view.mark.at);
        let first =
            requests.first().filter(|request| request.loads_page && !request.writes).map(|request| &request.url);
        let is_gated = self.state.intent.as_ref().is_some_and(|intent| intent.gated);
        let url = first.unwrap_or(&self.state.place.url).parse().ok().filter(|_| !is_gated);
        url.unwrap_or_else(|| self.spec.url.clone())
    }
}
