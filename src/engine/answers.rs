//! What an answer does. It is applied alike to a live page and to one that is about to be restored.

use super::chore::Chore;
use super::context::Parts;
use super::http_login;
use super::pause::Pause;
use super::program::{Frame, FrameKind, Turn, Wheel};
use super::safety::commit_log::{Change, Commitment};
use super::safety::grant::Grant;
use super::safety::replay_log::Place;
use super::sign_in::SigningIn;
use crate::dom::host_of;
use crate::task::{Answer, PauseKind, Secret, SecretMaterial, StepsReason, private_in_steps};

/// What is left to do about an answer.
#[derive(Default)]
pub struct Answered {
    pub chore: Option<Chore>,
    /// The step's own press has been made, so the position has moved past it.
    pub has_moved: bool,
}

/// Takes the answer into the task's state, before anything can interrupt it.
pub fn apply(
    Parts { task, tools, program, actor }: &mut Parts,
    Pause { ask, about, midway, challenged }: Pause,
    answer: Answer,
) -> Answered {
    let mut answered = Answered::default();
    if let (PauseKind::Steps { reason, .. }, Answer::Continue { .. } | Answer::Skip {} | Answer::Finish {}) =
        (&ask.kind, &answer)
    {
        program.wheel = None;
        program.repaired |= *reason == StepsReason::Failed && !matches!(answer, Answer::Continue { .. });
        actor.forgive();
    }
    match (ask.kind, answer) {
        (PauseKind::Steps { reason, .. }, Answer::Run { steps }) => {
            private_in_steps(&steps, &task.spec).iter().for_each(|text| task.masker.add(text));
            program.position.enter(Frame::new(FrameKind::Manual, steps));
            program.wheel = Some(Wheel { reason, error: None });
            program.repaired |= reason != StepsReason::Open;
            program.round_start = task.meter().usage();
            task.meter().count_from(&program.round_start);
        }
        (PauseKind::Steps { .. }, Answer::Skip {}) => program.advance(Vec::new(), true),
        (PauseKind::Steps { .. }, Answer::Finish {}) => program.is_finished = true,
        (PauseKind::Approval(approval), Answer::Approve { max_amount }) => {
            let context = about.into_iter().next().map(|control| control.context).unwrap_or_default();
            actor.saver.apply(Change::Approved(Grant { approval, context, max_amount }));
        }
        (PauseKind::Review { candidates }, Answer::Choose { candidate, remember }) => {
            let chosen = candidates.iter().zip(about).find(|(offered, _)| offered.id == candidate);
            tools.chosen = chosen.map(|(_, control)| (control, remember));
        }
        (PauseKind::Input { fields }, Answer::Provide { mut values }) => {
            for field in fields {
                let text = values.shift_remove(&field.name).unwrap_or_default();
                if field.secret {
                    task.masker.add(&text);
                    program
                        .provided_secrets
                        .insert(field.name, Secret { material: SecretMaterial::Text(text), hosts: Vec::new() });
                } else {
                    program.provided.insert(field.name, text.into());
                }
            }
        }
        (PauseKind::Login { .. }, Answer::Provide { values }) if let Some(url) = challenged => {
            let url = Some(http_login::answered(url, &values, &task.masker));
            answered.chore = Some(Chore::Continue { cookies: Vec::new(), url, pressed_on: None });
        }
        (PauseKind::Login { fields }, Answer::Provide { values }) => {
            answered.chore = Some(Chore::SignIn(SigningIn::new(&fields, &about, &values, &task.masker)));
        }
        (PauseKind::OutcomeUnknown { .. }, Answer::Retry {}) => {
            actor.saver.resolve(&mut program.position, false);
            program.verified = false;
        }
        (kind, Answer::Continue { mut cookies, mut url }) => {
            let here = actor.view.snapshot().map_or_else(|| actor.saver.place().url, |now| now.url.clone());
            cookies
                .iter_mut()
                .filter(|cookie| cookie.domain.is_empty())
                .for_each(|cookie| cookie.domain = host_of(&here));
            actor.saver.cookies.extend(cookies.clone());
            let is_by_hand = matches!(kind, PauseKind::Approval(_));
            if let Some(control) = about.into_iter().next().filter(|_| is_by_hand) {
                program.position.add_turn(Turn::unseen(control.name.clone(), "A person did this by hand."));
                let question = actor.view.snapshot().and_then(|now| Some(now.dialog.as_ref()?.message.clone()));
                actor.saver.apply(Change::MadeByHand(Commitment {
                    control,
                    question,
                    rounds: program.position.rounds(),
                    node: None,
                }));
                (program.verified, answered.has_moved) = (false, !midway);
                if !midway {
                    program.position.advance();
                }
            }
            if matches!(kind, PauseKind::OutcomeUnknown { .. }) {
                actor.saver.resolve(&mut program.position, true);
                if let Some(url) = url.take() {
                    actor.saver.apply(Change::VouchedFor(url.to_string()));
                    actor.saver.set_place(Place::at(url));
                }
                (program.verified, answered.has_moved) = (false, true);
            } else {
                answered.chore = Some(Chore::Continue { cookies, url, pressed_on: is_by_hand.then_some(here) });
            }
        }
        // The host takes only an answer that suits its pause, and a decline ends the task there.
        _ => {}
    }
    answered
}
