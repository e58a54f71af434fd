//! Goes through a list from its first row to its last, and knows whether it has had them all. It decides, and the
//! engine acts: each look at the page gives one move.

use std::collections::HashSet;
use std::ops::Range;

use super::choice::Identity;
use super::model::{List, Row};
use super::pager::Pager;
use super::stated::{self, Stated};
use super::window::{Change, Scroller, Window, first_gap};
use crate::dom::Node;
use crate::dom::layout::SLACK;

/// No site cuts a list into pages of fewer rows.
const SMALLEST_PAGE: usize = 5;

/// How much of a list a step asks for.
#[derive(Debug, Clone, Copy)]
pub enum Loads {
    /// So many from this page on, the first included.
    Asked(u32),
    /// All of it, which must be no more than this.
    Whole(u32),
}

/// What the engine knows besides what the page shows.
#[derive(Debug, Default)]
pub struct Circumstances {
    /// A request that the last move may have set off is unanswered.
    pub fetching: bool,
    /// How such a request failed.
    pub failure: Option<String>,
    /// The page has had all the time that it gets to react.
    pub out_of_time: bool,
}

pub enum Move<'a> {
    /// These of the list's rows are new.
    Read(Range<usize>),
    /// Scroll this down to so many pixels.
    Scroll(Node<'a>, i64),
    Press(Node<'a>),
    Wait,
    End,
}

/// Why the list cannot be read whole, as a clause.
pub type Incomplete = String;

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    /// On the way to the first page. `pressed` is whether a press is awaited.
    Rewinding {
        pressed: bool,
    },
    /// Nothing of this page has been read.
    Arrived,
    /// So many scrolls in a row have brought no new row.
    Reading {
        tries: usize,
    },
    Awaiting {
        change: Change,
        promised: bool,
    },
}

pub struct Scan {
    pub identity: Identity,
    what: String,
    most: Loads,
    state: State,
    /// The state once the move that was last given has been made.
    planned: Option<State>,
    /// The list has been off the page since rows were last read.
    was_lost: bool,
    window: Window,
    /// How the window that is next taken came about.
    change: Change,
    /// The first rows of each page, which tell a page that comes round again.
    openings: Vec<Window>,
    rewinds: u32,
    has_pager: bool,
    /// Presses and scrolls that brought rows, and the first look.
    pub loads: u32,
    pub turns: usize,
    pub read: usize,
    read_before_page: usize,
    /// The positions of the rows that ARIA counts and that are not data.
    skipped: HashSet<u32>,
    most_skipped: usize,
    stated: Stated,
    /// Nothing has been passed over or left.
    pub is_whole: bool,
}

impl Scan {
    pub fn new(list: &List, what: &str, most: Loads) -> Self {
        Self {
            identity: Identity::of_chosen(list),
            what: what.into(),
            most,
            state: State::Rewinding { pressed: false },
            planned: None,
            was_lost: false,
            window: Window::default(),
            change: Change::Turned,
            openings: Vec::new(),
            rewinds: 0,
            has_pager: false,
            loads: 1,
            turns: 0,
            read: 0,
            read_before_page: 0,
            skipped: HashSet::new(),
            most_skipped: 0,
            stated: Stated::default(),
            is_whole: true,
        }
    }

    /// How many rows the page says that the list has.
    pub fn total(&self) -> Option<usize> {
        let others = self.skipped.len().max(self.most_skipped);
        // Some grids count their header, and some do not.
        let by_aria = self.stated.aria.map(|count| count.saturating_sub(others).max(self.read.min(count)));
        self.stated.total.or(by_aria).filter(|_| !self.identity.is_part())
    }

    /// Call once a scroll or a press has been made. Says whether that was a step forward.
    pub fn moved(&mut self) -> bool {
        self.planned.take().inspect(|planned| self.state = *planned).is_some()
    }

    /// Call when the list is not on the page. Says whether it has only scrolled out of it, or its last page is empty.
    pub fn lose(&mut self, page_says_empty: bool) -> bool {
        self.was_lost = true;
        let is_past_the_end = match self.state {
            State::Reading { tries } => tries > 1 && !self.stated.goes_on() && !self.has_pager,
            State::Awaiting { promised, .. } => page_says_empty && !promised,
            State::Rewinding { .. } | State::Arrived => false,
        };
        is_past_the_end && self.total().is_none_or(|total| self.read >= total)
    }

    /// The next move, given the list as it is now.
    pub fn next<'a>(&mut self, list: &List<'a>, now: &Circumstances) -> Result<Move<'a>, Incomplete> {
        self.planned = None;
        if list.is_busy() && !now.out_of_time {
            return Ok(Move::Wait);
        }
        let (stated, window) = (Stated::of(list, &self.what), Window::of(list));
        let pager = Pager::of(list, &stated);
        match self.state {
            State::Rewinding { pressed } => {
                let is_still = pressed && self.window.is_still(&window, Change::Turned);
                if pressed && (is_still || now.fetching) && !now.out_of_time {
                    return Ok(Move::Wait);
                }
                let is_late = pager.page().map(|page| page > 1).or(stated.is_past_the_first()) == Some(true);
                match (self.most, pager.rewind().filter(|_| !is_still)) {
                    (Loads::Asked(_), back) => self.is_whole = !is_late && back.is_none(),
                    (Loads::Whole(most), Some(back)) if self.rewinds < most => {
                        (self.state, self.window) = (State::Rewinding { pressed: false }, window);
                        self.planned = Some(State::Rewinding { pressed: true });
                        self.rewinds += 1;
                        return Ok(Move::Press(back));
                    }
                    // A list that drops its first rows as it scrolls is brought back by scrolling.
                    (Loads::Whole(_), back)
                        if back.is_some()
                            || is_late && Scroller::of(list).is_none_or(|scroller| scroller.pane.y == 0) =>
                    {
                        return Err("the list is past its first page, and nothing leads back to that; set `pages` to read from here".into());
                    }
                    (Loads::Whole(_), _) => {}
                }
                (self.state, self.window) = (State::Arrived, Window::default());
            }
            State::Awaiting { change, promised } => {
                let is_old = self.window.is_still(&window, change)
                    || change == Change::Turned
                        && self.openings.iter().any(|opening| opening.is_still(&window, change));
                if is_old || list.rows.is_empty() || now.fetching && change == Change::Turned && !now.out_of_time {
                    let is_over = list.rows.is_empty() && stated::says_empty(list) || !is_old && !list.rows.is_empty();
                    let has_gone = change == Change::Extended && pager.forward(self.turns, true).is_none();
                    if promised
                        || is_old && self.was_lost
                        || now.fetching
                        || now.failure.is_some()
                        || stated::load_failure(list).is_some()
                    {
                        return self.wait(&now.noting(list), "its next rows did not come");
                    }
                    return if is_over
                        || now.out_of_time
                        || has_gone && self.total().is_some_and(|total| total <= self.read)
                    {
                        self.end(list, now)
                    } else {
                        Ok(Move::Wait)
                    };
                }
                self.loads += 1;
                self.change = change;
                self.state = State::Reading { tries: 0 };
                if change == Change::Turned && self.window.overlap(&window, change) != Some(self.window.rows().len()) {
                    (self.state, self.read_before_page) = (State::Arrived, self.read);
                    self.turns += 1;
                }
            }
            State::Arrived | State::Reading { .. } => {}
        }
        self.stated = stated.clone();
        self.read_on(list, window, &pager, now)
    }

    fn read_on<'a>(
        &mut self,
        list: &List<'a>,
        mut window: Window,
        pager: &Pager<'_, 'a>,
        now: &Circumstances,
    ) -> Result<Move<'a>, Incomplete> {
        let scroller = Scroller::of(list);
        let tries = match self.state {
            State::Reading { tries } => tries,
            _ => {
                if let Some(scroller) = scroller
                    .filter(|scroller| scroller.pane.y > SLACK && !now.out_of_time && !scroller.shows_start(list))
                {
                    return Ok(Move::Scroll(scroller.node, 0));
                }
                let is_ahead = |blank: &Row| list.rows.first().is_none_or(|first| blank.position() < first.position());
                if list.placeholders().any(is_ahead) || list.is_busy() {
                    return self.wait(now, "its rows did not finish loading");
                }
                // What is shown may be what was there before a search or a filter.
                if now.fetching && self.read == 0 {
                    return self.wait(now, "the page is still waiting for an answer from its site");
                }
                if list.rows.is_empty() && !stated::says_empty(list) && !now.out_of_time {
                    return Ok(Move::Wait);
                }
                self.openings.push(window.clone());
                0
            }
        };
        let Some(start) = self.window.overlap(&window, self.change) else {
            return self.wait(now, "rows were lost between one scroll and the next");
        };
        let end = first_gap(list, start);
        self.skipped.extend(list.skipped.iter().filter_map(Row::position));
        self.most_skipped = self.most_skipped.max(list.skipped.len());
        self.state = State::Reading { tries };
        if start < end {
            let has_grown = self.change == Change::Scrolled
                && scroller.is_some_and(|scroller| self.window.has_grown(&window, scroller.height()));
            if has_grown && !self.may_load()? {
                return Ok(Move::End);
            }
            self.loads += u32::from(has_grown);
            window.truncate(end);
            (self.window, self.change, self.state) = (window, Change::Scrolled, State::Reading { tries: 0 });
            self.read += end - start;
            self.was_lost = false;
            return Ok(Move::Read(start..end));
        }
        self.change = Change::Scrolled;

        let expected = matches!(self.most, Loads::Asked(2..)) || self.total().is_some_and(|total| total > self.read);
        let forward = pager.forward(self.turns, expected);
        self.has_pager = forward.is_some();
        let has_page = self.stated.range.is_some_and(|(first, last)| self.read - self.read_before_page > last - first);
        let is_waiting = end < list.rows.len() || list.placeholders().next().is_some();
        // Scrolling on past rows that have yet to come would lose them.
        let may_scroll = tries == 0 || !now.fetching && list.placeholders().all(|blank| blank.position().is_none());
        let further =
            scroller.and_then(|scroller| Some((scroller.node, scroller.further(list.rows[..end].last(), tries)?)));
        if let Some((pane, to)) =
            further.filter(|_| may_scroll && !(has_page && (forward.is_some() || self.stated.ends())))
        {
            self.planned = Some(State::Reading { tries: tries + 1 });
            return Ok(Move::Scroll(pane, to));
        }
        if is_waiting || tries > 0 && now.fetching && forward.is_none() {
            return self.wait(&now.noting(list), "its last rows did not finish loading");
        }
        match forward {
            Some(_) if !self.may_load()? => Ok(Move::End),
            Some(forward) => {
                let change = if forward.turns { Change::Turned } else { Change::Extended };
                self.planned = Some(State::Awaiting { change, promised: forward.promises });
                Ok(Move::Press(forward.control))
            }
            None if stated::says_loading(list) && !now.out_of_time => Ok(Move::Wait),
            None if tries > 0 && now.failure.is_some() && self.total().is_none() => {
                self.wait(now, "its next rows did not come")
            }
            None => match self.doubt(pager) {
                Some(_) if !self.may_load()? => Ok(Move::End),
                Some(control) => Err(format!(
                    "\"{}\" follows its {} rows and may lead to more; set `pages` to 1 to take these, or higher to \
                     follow a link or a button",
                    crate::text::clip(&control.name(), 60),
                    self.read
                )),
                None => self.end(list, now),
            },
        }
    }

    /// A control which suggests that what looks like the list's end is the end of a page.
    fn doubt<'a>(&self, pager: &Pager<'_, 'a>) -> Option<Node<'a>> {
        let is_open = self.read >= SMALLEST_PAGE && self.total().is_none() && !self.stated.ends();
        is_open.then(|| pager.doubtful()).flatten()
    }

    /// Whether there may be another load, now that there is more to load.
    fn may_load(&mut self) -> Result<bool, Incomplete> {
        match self.most {
            Loads::Whole(most) if self.loads >= most => Err(format!(
                "the list had not ended after {most} loads and {} rows; set `pages` or `limit` to say how much to read",
                self.read
            )),
            Loads::Asked(most) if self.loads >= most => {
                self.is_whole = false;
                Ok(false)
            }
            _ => Ok(true),
        }
    }

    /// Nothing leads on. That is the end only if the page agrees.
    fn end<'a>(&mut self, list: &List, now: &Circumstances) -> Result<Move<'a>, Incomplete> {
        let now = &now.noting(list);
        let is_short = self.total().is_some_and(|total| self.read < total) && self.is_whole;
        if (is_short || self.stated.goes_on()) && matches!(self.most, Loads::Asked(most) if self.loads >= most) {
            self.is_whole = false;
        } else if let Some(total) = self.total().filter(|_| is_short) {
            let ask = "nothing leads to the rest; set `pages` or `limit` to take what is shown";
            return self.wait(now, &format!("the page says that the list has {total} rows, and {ask}"));
        } else if self.stated.goes_on() {
            return self.wait(now, "the page says that there are more pages, and nothing leads to the next");
        } else if stated::load_failure(list).is_some() || self.read == 0 && now.failure.is_some() {
            return self.wait(now, "the list could not be loaded");
        }
        Ok(Move::End)
    }

    /// Waits, until time is up. Even after a failure a page may try again.
    fn wait<'a>(&self, now: &Circumstances, trouble: &str) -> Result<Move<'a>, Incomplete> {
        let cause = now.failure.as_ref().map(|failure| format!(" ({failure})")).unwrap_or_default();
        match now.out_of_time {
            true => Err(format!("{trouble}{cause}, after {} rows", self.read)),
            false => Ok(Move::Wait),
        }
    }
}

impl Circumstances {
    /// With the page's own words for a failure, if it has any.
    fn noting(&self, list: &List) -> Self {
        let said =
            stated::load_failure(list).map(|words| format!("the page says \"{}\"", crate::text::clip(words, 120)));
        Self { failure: said.or_else(|| self.failure.clone()), ..*self }
    }
}
