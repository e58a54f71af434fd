//! `open` and `back`.

use url::Url;

use crate::dom::{Control, Node, Snapshot};
use crate::engine::actor::input::{Effect, Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::program::Failure;
use crate::engine::replies::expect_no_doubt;
use crate::engine::thresholds::NETWORK_CHANGE_WAIT;
use crate::page::{Gesture, Patience};
use crate::task::StopReason;

#[derive(Default)]
pub struct Loading {
    is_second_try: bool,
}

pub async fn open(cx: &mut Context<'_, '_>, address: &str, loading: &mut Loading) -> Attempt {
    // After a load that failed there is nothing to look at.
    if !loading.is_second_try {
        expect_no_doubt(cx).await?;
        let snapshot = cx.look(Patience::Brief).await?;
        cx.expect_no_alert(&snapshot)?;
    }
    let definition = cx.task.definition();
    let base =
        cx.view().snapshot().and_then(|snapshot| Url::parse(&snapshot.url).ok()).filter(|url| !url.cannot_be_a_base());
    let url = base
        .as_ref()
        .unwrap_or(&definition.url)
        .join(address.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Failure::refused(format!("\"{address}\" is not an http or https address")))?;
    // The validator saw the step before its names were filled in, perhaps with what a page said.
    let host = url.host_str().unwrap_or_default();
    if cx.position().is_written() && !definition.is_own_site(host) {
        return Err(Failure::refused(format!("a model's step may not leave the task's sites for {host}")).into());
    }
    load(cx, Input::new(Gesture::Open(url), Purpose::Last).shown_as(address), loading).await
}

/// Makes an input that opens an address. A change of the machine's network is given one more try.
pub async fn load(cx: &mut Context<'_, '_>, input: Input, loading: &mut Loading) -> Attempt {
    match cx.perform(input).await {
        Err(Unfinished::Halted(Halt::Stop(_)))
            if cx.view().has_network_changed() && !std::mem::replace(&mut loading.is_second_try, true) =>
        {
            tokio::time::sleep(NETWORK_CHANGE_WAIT).await;
            Err(Unfinished::Stale)
        }
        loaded => loaded.map(drop),
    }
}

pub async fn back(cx: &mut Context<'_, '_>) -> Attempt {
    let snapshot = cx.look(Patience::Brief).await?;
    cx.expect_no_alert(&snapshot)?;
    cx.perform(Input::new(Gesture::Back, Purpose::Widget)).await.map(drop)
}

/// Makes a click. If it was on a link and the page swallowed it, goes where the link points.
pub async fn click_through(cx: &mut Context<'_, '_>, click: Input) -> Attempt<Effect> {
    let (address, purpose) = (click.node().and_then(Node::control).and_then(plain_destination), click.purpose);
    let pressed = cx.perform(click).await?;
    let Some(address) = address.filter(|_| pressed.is_nothing() && !pressed.sent) else { return Ok(pressed) };
    // Any request or change, even of a colour, may be the page doing the link's work or refusing it.
    let after = cx.look(Patience::Full).await?;
    let revisions = |snapshot: &Snapshot| snapshot.frames.iter().map(|frame| frame.revision).collect::<Vec<_>>();
    let is_untouched = after.same_document(&pressed.before) && revisions(&after) == revisions(&pressed.before);
    if !is_untouched
        || !cx.view().requests().is_empty()
        || address.as_str().split('#').next() == after.url.split('#').next()
    {
        return Ok(pressed);
    }
    match cx.perform(Input::new(Gesture::Open(address.clone()), purpose).shown_as(address)).await {
        Err(Unfinished::Halted(Halt::Stop(stop))) if stop.reason == StopReason::NavigationFailed => {
            cx.task.journal.note_failure(&stop.message);
            cx.perform(Input::new(Gesture::Back, Purpose::Setup)).await.map(|_| pressed)
        }
        followed => followed,
    }
}

/// Where a link leads, if that is all that it does.
fn plain_destination(control: &Control) -> Option<Url> {
    let href = control.href.as_deref().filter(|href| href.starts_with("http") && !href.ends_with('#'))?;
    Url::parse(href).ok().filter(|_| control.is_link() && !control.operates_page && control.expanded.is_none())
}
