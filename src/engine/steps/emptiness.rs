//! Tells a page that has found nothing from one whose results are still to come.

use crate::dom::Snapshot;
use crate::dom::lines::lines;
use crate::dom::scopes::is_peripheral;
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::thresholds::SHARE_FOR_ANSWER;
use crate::task::StopReason;
use crate::text::Phrase;

/// How many checks in a row have found the page saying that it has nothing.
#[derive(Default)]
pub struct Emptiness(u32);

impl Emptiness {
    /// Ends the task at the second.
    pub fn check(&mut self, cx: &Context, snapshot: &Snapshot) -> Result<(), Failure> {
        let phrase = nothing_found(cx, snapshot);
        self.0 = if phrase.is_some() { self.0 + 1 } else { 0 };
        phrase.filter(|_| self.0 >= 2).map_or(Ok(()), |phrase| {
            Err(Failure {
                reason: StopReason::NoResults,
                ..Failure::not_found(format!("the page says that it found nothing (\"{phrase}\")"))
            })
        })
    }
}

/// The phrase by which the page says so, once it can be believed.
pub fn nothing_found(cx: &Context, snapshot: &Snapshot) -> Option<&'static str> {
    // A list says that it is empty until its request is answered. A long poll never is, so this wait is bounded.
    let attempts = &cx.tools.attempts;
    let awaits_answer = || {
        !attempts.have_lasted(attempts.timeout.mul_f32(SHARE_FOR_ANSWER))
            && cx.view().requests().iter().any(|request| request.open && request.status.is_none())
    };
    let mut notices = lines(snapshot).filter(|line| line.text.len() < 300 && !line.node().behind);
    let phrase =
        notices.find_map(|line| Phrase::NothingFound.within(line.text).filter(|_| !is_peripheral(line.node())));
    phrase.filter(|_| !cx.view().is_loading() && !awaits_answer())
}
