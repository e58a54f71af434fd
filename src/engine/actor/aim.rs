//! Where a press on a node would land.

use super::input::{Input, Purpose};
use crate::browser::Picture;
use crate::dom::{Found, describe};
use crate::engine::attempt::{Attempt, Obstacle, Unfinished};
use crate::engine::program::Failure;
use crate::engine::task::Task;
use crate::page::{Miss, Page, Spot};
use crate::task::Screenshots;

/// Where to press a node.
pub async fn reach(page: &dyn Page, found: &Found) -> Attempt<Spot> {
    let title = || describe::title(found.node());
    page.aim(found.node()).await?.map_err(|miss| match miss {
        Miss::Covered(by) => Unfinished::Blocked(Obstacle::Covered(found.clone(), by)),
        Miss::Changed => {
            Unfinished::Wait(Failure::not_found(format!("{} changed each time that it was about to be used", title())))
        }
        Miss::Disabled => Unfinished::Blocked(Obstacle::Disabled(found.clone())),
        Miss::Unseen => Unfinished::Wait(Failure::not_found(format!("{} cannot be scrolled into view", title()))),
    })
}

/// Brings the input's node under the pointer. Gives the spot, and the page as it then looks if the task keeps that.
pub async fn ready(page: &dyn Page, task: &Task<'_>, input: &Input) -> Attempt<(Spot, Option<Vec<u8>>)> {
    let spot = match input.on.as_ref().filter(|_| input.gesture.needs_pointer()) {
        Some(found) => reach(page, found).await?,
        None => input.spot.unwrap_or_default(),
    };
    let wants_picture = task.definition().options.screenshots == Screenshots::Steps && input.purpose != Purpose::Setup;
    Ok((spot, if wants_picture { page.screenshot(Picture::Jpeg, &task.masker).await.ok() } else { None }))
}
