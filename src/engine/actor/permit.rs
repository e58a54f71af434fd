//! Puts an input to the gate, and turns the ruling into a permit, a pause or a stop.

use super::aim;
use super::input::{Input, Press, Purpose};
use crate::dom::approval::approval_for;
use crate::dom::scopes::context;
use crate::dom::walls::is_challenge;
use crate::dom::{Snapshot, describe};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::halt::Halt;
use crate::engine::pause::Pause;
use crate::engine::program::Position;
use crate::engine::safety::commit_log::{CommitLog, Commitment};
use crate::engine::safety::gate::{self, Permit, Proposal, RiskSource, Ruling};
use crate::engine::safety::grant::Grant;
use crate::engine::task::Task;
use crate::engine::view::View;
use crate::page::Page;
use crate::task::{PauseKind, StopReason};
use crate::vault::Masker;

/// `None` if the page has to settle first: nothing gated is asked or allowed on a page that is still changing.
pub async fn ask(
    page: &dyn Page,
    task: &Task<'_>,
    view: &View<'_>,
    log: &CommitLog,
    position: &Position,
    input: &Input,
) -> Attempt<Option<(Permit, Option<Commitment>)>> {
    let Some(Press { found, control, source }) = &input.press else { return Ok(Some(Default::default())) };
    let node = found.node();
    if is_challenge(node) {
        return Err(Pause::challenge(&found.snapshot).into());
    }
    let press = Proposal { node, control: control.clone(), source: *source, position };
    match gate::rule(&press, &task.definition().policy, log, &task.masker) {
        Ruling::Pass(permit) if permit.grant().is_none() => Ok(Some((permit, None))),
        _ if !view.is_final() => Ok(None),
        Ruling::Pass(permit) => Ok(Some((permit, Some(press.commitment())))),
        Ruling::Stop(setting) => {
            let message = format!("The task stopped before \"{}\", because policy.{setting} is `stop`", control.name);
            Err(Halt::stop(StopReason::GateReached, message).into())
        }
        Ruling::Ask(approval, why) => {
            // The person is shown the page, so the control should be in view and clear of banners.
            if node.control.is_some() {
                aim::reach(page, found).await?;
            }
            let message = format!("Pressing \"{}\" on {} {why}", control.name, approval.site);
            let pause = Pause::new(&message, PauseKind::Approval(approval), &[node]);
            Err(Pause { midway: input.purpose != Purpose::Last, ..pause }.into())
        }
    }
}

/// Fails as stale unless the grant covers the press as the page shows it now.
pub fn recheck(grant: &Grant, input: &Input, now: &Snapshot, masker: &Masker) -> Attempt {
    let is_covered = |press: &Press| {
        now.find(&press.found.node().handle()).is_some_and(|node| {
            let keeps_name = input.spot.is_some() || matches!(press.source, RiskSource::Gesture(_));
            let control = if keeps_name { press.control.clone() } else { describe::reference(node) };
            grant.covers(&approval_for(node, control, grant.approval.consequence, masker), &context(node))
        })
    };
    if input.press.iter().all(is_covered) { Ok(()) } else { Err(Unfinished::Stale) }
}
