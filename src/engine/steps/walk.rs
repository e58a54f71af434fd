//! Takes `extract` and `pick` through a list: scrolls and presses as its scan says, and hands over each new row.

use std::ops::Range;
use std::sync::Arc;

use super::emptiness::nothing_found;
use super::list_requests::ListRequests;
use super::navigate::click_through;
use crate::dom::lists::List;
use crate::dom::lists::choice::Identity;
use crate::dom::lists::fields::keys;
use crate::dom::lists::pager::Pager;
use crate::dom::lists::scan::{Loads, Move, Scan};
use crate::dom::lists::stated::Stated;
use crate::dom::lists::window::{Change, Scroller, Seen, Window, widen};
use crate::dom::{Found, Handle, Node, Snapshot};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Suspects, Unfinished};
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::program::Failure;
use crate::page::{Gesture, Patience, ScrollTo};
use crate::task::{MAX_ROWS, StopReason};

/// More steps sideways than any grid that a person could use would take.
const MAX_STRIDES: usize = 100;

pub struct Walk {
    pub scan: Scan,
    what: String,
    requests: ListRequests,
    /// The columns that must be drawn for a row to be read. All of them, until that is known.
    pub needed: Option<Vec<String>>,
}

/// Rows that have not been read before.
pub struct Batch {
    /// The look that showed them, and then those that showed their other columns.
    pub looks: Vec<Arc<Snapshot>>,
    pub rows: Range<usize>,
    identity: Identity,
}

/// Where a row was seen, for coming back to it.
#[derive(Clone)]
pub struct Bookmark {
    pub row: Seen,
    /// How many pages had been turned.
    pub turns: usize,
    pub url: String,
}

impl Batch {
    /// Their list, with every column that was brought into view.
    pub fn list(&self) -> Result<List<'_>, Failure> {
        let lost = || Failure::incomplete("its rows changed while their columns were scrolled");
        let mut lists = self.looks.iter().map(|look| self.identity.find(look).ok_or_else(lost));
        let first = lists.next().ok_or_else(lost)??;
        lists.try_fold(
            first,
            |mut all, other| if widen(&mut all, &other?, self.rows.clone()) { Ok(all) } else { Err(lost()) },
        )
    }
}

impl Walk {
    pub fn new(cx: &Context, list: &List, what: &str, most: Loads) -> Self {
        Self { scan: Scan::new(list, what, most), what: what.into(), requests: ListRequests::new(cx), needed: None }
    }

    /// The next rows, or None at the list's end.
    pub async fn next(&mut self, cx: &mut Context<'_, '_>) -> Attempt<Option<Batch>> {
        loop {
            let snapshot = cx.look(Patience::Full).await?;
            cx.expect_no_alert(&snapshot)?;
            let list = self.scan.identity.find(&snapshot);
            let (now, left) = self.requests.circumstances(cx, list.as_ref().is_some_and(|list| !list.rows.is_empty()));
            let Some(list) = list else {
                if self.scan.lose(now.failure.is_none() && nothing_found(cx, &snapshot).is_some()) && !now.fetching {
                    return Ok(None);
                } else if now.fetching && !now.out_of_time {
                    cx.await_change(left).await?;
                    continue;
                }
                let cause = now.failure.map(|failure| format!(" ({failure})")).unwrap_or_default();
                let gone = format!("the list is not on the page{cause}, after {} rows", self.scan.read);
                return Err(Unfinished::Wait(Failure::incomplete(gone)).unless(Suspects::WallsAndLayers));
            };
            match self.scan.next(&list, &now).map_err(Failure::incomplete)? {
                Move::End => return Ok(None),
                Move::Wait => {
                    cx.await_change(left).await?;
                    continue;
                }
                Move::Read(rows) => {
                    self.requests.note_rows(cx);
                    let looks = self.sweep(cx, &snapshot, &list).await?;
                    return Ok(Some(Batch { looks, rows, identity: self.scan.identity.clone() }));
                }
                Move::Scroll(pane, to) => drop(scroll(cx, &snapshot, pane, ScrollTo::Y(to)).await?),
                Move::Press(control) => press(cx, &snapshot, control).await?,
            }
            // A pane that will not go back to its top must not be asked for ever.
            if self.scan.moved() {
                self.requests.note_move();
            }
            cx.tools.attempts.restart_clock();
        }
    }

    /// Fails if the rows that have been read are too many to keep.
    pub fn expect_room(rows: usize) -> Result<(), Failure> {
        let too_many = || Failure::incomplete(format!("the list has more than {MAX_ROWS} rows; set `limit`"));
        if rows > MAX_ROWS { Err(too_many()) } else { Ok(()) }
    }

    /// This look, and one for each stretch of the columns that are drawn only on scrolling sideways.
    async fn sweep(
        &self,
        cx: &mut Context<'_, '_>,
        snapshot: &Arc<Snapshot>,
        list: &List<'_>,
    ) -> Attempt<Vec<Arc<Snapshot>>> {
        let (mut looks, mut drawn) = (vec![snapshot.clone()], keys(&list.columns));
        let suffices =
            |drawn: &[String]| self.needed.as_ref().is_some_and(|needed| needed.iter().all(|key| drawn.contains(key)));
        let Some(home) = Scroller::across(list).filter(|_| !suffices(&drawn)) else { return Ok(looks) };
        let stuck = || Failure::incomplete("the list's columns could not all be scrolled into view");
        let (mut to, mut here) =
            (if home.pane.x == 0 { home.further_across() } else { Some(0) }, Found::new(snapshot, home.node));
        while let Some(x) = to.filter(|_| !suffices(&drawn)) {
            let look =
                scroll(cx, &here.snapshot, here.node(), ScrollTo::X(x)).await.map_err(
                    |unfinished| match unfinished {
                        Unfinished::Halted(_) => unfinished,
                        _ => stuck().into(),
                    },
                )?;
            let list = self.scan.identity.find(&look).filter(|_| looks.len() < MAX_STRIDES).ok_or_else(stuck)?;
            let scroller = look.find(&home.node.handle()).and_then(Scroller::at).ok_or_else(stuck)?;
            drawn.extend(keys(&list.columns));
            (to, here) = (scroller.further_across(), Found::new(&look, scroller.node));
            looks.push(look.clone());
        }
        scroll(cx, &here.snapshot, here.node(), ScrollTo::X(home.pane.x.abs())).await?;
        Ok(looks)
    }

    /// Goes back to a row, and gives its parts. None if it no longer reads as it did.
    pub async fn return_to(&mut self, cx: &mut Context<'_, '_>, mark: &Bookmark) -> Attempt<Option<Vec<Handle>>> {
        let mut has_scrolled = false;
        loop {
            let snapshot = cx.look(Patience::Full).await?;
            let lost = || Failure::incomplete("the list was read, but nothing leads back to the page with the item");
            let list = self.scan.identity.find(&snapshot).ok_or_else(|| Unfinished::Wait(lost()))?;
            let window = Window::of(&list);
            if self.scan.turns > mark.turns {
                let stated = Stated::of(&list, &self.what);
                let pager = Pager::of(&list, &stated);
                let direct =
                    pager.page().and_then(|page| pager.to_page(page.checked_sub(self.scan.turns - mark.turns)?));
                let address = mark.url.parse::<url::Url>().ok().filter(|_| mark.url != snapshot.url);
                self.scan.turns = match (direct, pager.back(), address) {
                    (Some(number), ..) => press(cx, &snapshot, number).await.map(|()| mark.turns)?,
                    (_, Some(back), _) => press(cx, &snapshot, back).await.map(|()| self.scan.turns - 1)?,
                    (.., Some(address)) => {
                        let open = Input::new(Gesture::Open(address.clone()), Purpose::Widget).shown_as(address);
                        cx.perform(open).await.map(|_| mark.turns)?
                    }
                    _ => return Err(lost().into()),
                };
                let has_turned = |now: &Snapshot| {
                    let list = self.scan.identity.find(now).filter(|list| !list.rows.is_empty());
                    list.is_some_and(|list| !window.is_still(&Window::of(&list), Change::Turned))
                };
                cx.await_effect(cx.tools.attempts.timeout, has_turned).await?.ok_or_else(lost)?;
                cx.tools.attempts.restart_clock();
                continue;
            }
            // Of rows that read the same, the one in the same place.
            let same = (0..list.rows.len()).filter(|at| window.rows()[*at].reads_as(&mark.row));
            if let Some(at) = same.min_by_key(|at| !window.rows()[*at].is_at(&mark.row)) {
                return Ok(Some(list.rows[at].parts.iter().map(|part| part.handle()).collect()));
            }
            let Some((scroller, offset)) = Scroller::of(&list).zip(mark.row.offset).filter(|_| !has_scrolled) else {
                return Ok(None);
            };
            scroll(cx, &snapshot, scroller.node, ScrollTo::Y(offset - scroller.height() / 3)).await?;
            has_scrolled = true;
        }
    }
}

async fn scroll(
    cx: &mut Context<'_, '_>,
    snapshot: &Arc<Snapshot>,
    pane: Node<'_>,
    to: ScrollTo,
) -> Attempt<Arc<Snapshot>> {
    Ok(cx.perform(Input::scroll(Found::new(snapshot, pane), to)).await?.after)
}

async fn press(cx: &mut Context<'_, '_>, snapshot: &Arc<Snapshot>, control: Node<'_>) -> Attempt {
    match click_through(cx, Input::click(Found::new(snapshot, control), Purpose::Widget)).await {
        Err(Unfinished::Halted(Halt::Stop(stop))) if stop.reason == StopReason::NavigationFailed => {
            Err(Failure::incomplete(format!("a page of the list did not load: {}", stop.message)).into())
        }
        pressed => pressed.map(drop),
    }
}
