//! Puts a new browser where the task is: at its start, or where its checkpoint left it.

use std::collections::VecDeque;

use url::Url;

use super::actor::input::{Input, Purpose};
use super::attempt::{Attempt, Unfinished};
use super::context::Context;
use super::halt::Halt;
use super::pause::Pause;
use super::program::{Failure, Position};
use super::safety::commit_log::{CommitLog, Intent};
use super::safety::likeness::Likeness;
use super::safety::replay_log::{Place, Replay};
use super::steps::navigate::{Loading, load};
use crate::dom::fields::value_of;
use crate::dom::risk::risk_of;
use crate::dom::{Found, Node};
use crate::page::{Gesture, Patience};
use crate::task::{PauseKind, StopReason};

/// The question that must be answered before a restored task goes on, if a press is in doubt.
pub fn doubt(log: &CommitLog) -> Option<Pause> {
    let Intent { control, position, place, .. } = log.intent()?;
    let (name, path, round) = (&control.name, position.path(), position.round_clause());
    let what = match log.awaits_answer() {
        true => {
            format!("the browser was lost while \"{name}\" was being pressed, so it may or may not have gone through")
        }
        false => format!("\"{name}\" was pressed, and the page with its result was lost"),
    };
    let kind = PauseKind::OutcomeUnknown {
        control: control.clone(),
        url: place.url.clone(),
        rounds: position.round_numbers(),
    };
    Some(Pause::new(&format!("In step {path}{round}, {what}"), kind, &[]))
}

pub struct Restoring {
    /// The address, until it has been opened.
    url: Option<Url>,
    loading: Loading,
    replay: VecDeque<Replay>,
    /// What the page's toggles showed.
    fields: Vec<(String, String)>,
    /// What the page must be like, unless nothing depends on that.
    likeness: Option<Likeness>,
    differences: Vec<String>,
}

impl Restoring {
    pub fn start(url: Url) -> Self {
        let (loading, replay, fields, likeness, differences) = Default::default();
        Self { url: Some(url), loading, replay, fields, likeness, differences }
    }

    /// `start` serves if every address that the task has been on is one that a gated press led to.
    pub fn place(
        Place { url, replay, likeness }: Place,
        log: &CommitLog,
        start: &Url,
        compares: bool,
    ) -> Result<Self, Halt> {
        let safe = log.safe_address(&url).unwrap_or(start.as_str());
        let lost = || {
            Halt::stop(StopReason::WorkerLost, "The task's browser was lost, and its page had no address of its own")
        };
        let address = Url::parse(safe).ok().filter(|url| url.scheme().starts_with("http")).ok_or_else(lost)?;
        let replay = if safe == url { replay.into() } else { VecDeque::new() };
        Ok(Self {
            replay,
            fields: likeness.fields.clone(),
            likeness: compares.then_some(likeness),
            ..Self::start(address)
        })
    }

    pub async fn attempt(&mut self, cx: &mut Context<'_, '_>) -> Attempt {
        if let Some(url) = self.url.clone() {
            load(cx, Input::new(Gesture::Open(url), Purpose::Setup), &mut self.loading).await?;
            self.url = None;
            return Err(Unfinished::Progress);
        }
        if let Some(entry) = self.replay.front() {
            self.make_again(cx, entry).await?;
            self.replay.pop_front();
            return Err(Unfinished::Progress);
        }
        let Some(likeness) = &self.likeness else { return Ok(()) };
        self.differences = likeness.differences(&*cx.look(Patience::Full).await?, &cx.task.masker);
        if self.differences.is_empty() {
            Ok(())
        } else {
            Err(Unfinished::Wait(Failure::not_found("the page is not as it was")))
        }
    }

    async fn make_again(
        &self,
        cx: &mut Context<'_, '_>,
        Replay { on, gesture, sets_value, is_secret }: &Replay,
    ) -> Attempt {
        let snapshot = cx.look(Patience::Brief).await?;
        let gone = || Unfinished::Wait(Failure::not_found("a control did not come back"));
        let node = on.as_ref().map(|print| print.find_loosely(&snapshot).ok_or_else(gone)).transpose()?;
        // A page that kept its own state shows it already, and a second press would undo it.
        let is_kept = |node: Node| {
            let state = node.control().filter(|control| control.is_toggle()).and(value_of(node));
            state.is_some_and(|state| self.fields.contains(&(node.name(), state)))
        };
        // It was harmless on the old page, which says nothing of this one.
        if node.is_some_and(|node| is_kept(node) || !gesture.sets_value() && risk_of(node).is_some()) {
            return Ok(());
        }
        let (on, patience) = (
            node.map(|node| Found::new(&snapshot, node)),
            if *sets_value { Patience::Typing } else { Patience::Brief },
        );
        cx.perform(Input { on, patience, is_secret: *is_secret, ..Input::new(gesture.clone(), Purpose::Setup) })
            .await
            .map(drop)
    }

    /// Time is up. An input that cannot be made again is left out, and the comparison has the last word.
    pub fn give_up(&mut self, position: &Position) -> Unfinished {
        if self.replay.pop_front().is_some() {
            return Unfinished::Progress;
        }
        /// The pause lists the rest.
        const TOLD: usize = 3;
        self.likeness = None;
        let differences = std::mem::take(&mut self.differences);
        let told = differences.iter().take(TOLD).map(String::as_str).collect::<Vec<_>>().join("; ");
        let (path, round) = (position.path(), position.round_clause());
        let message = format!(
            "Before step {path}{round}, the task moved to a new browser, and its page is not as it was: {told}"
        );
        Pause::new(&message, PauseKind::PageChanged { differences, rounds: position.round_numbers() }, &[]).into()
    }
}
