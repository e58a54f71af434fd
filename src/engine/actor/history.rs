//! The addresses that the task has been on, and how it came to each.

use indexmap::IndexMap;

use crate::engine::attempt::Attempt;
use crate::engine::program::Failure;
use crate::engine::safety::commit_log::CommitLog;
use crate::page::{EarlierPage, Page};

/// More than a task goes back through.
const MAX_KEPT: usize = 1000;

/// For each address, whether its page was ever the answer to a form.
#[derive(Default)]
pub struct History(IndexMap<String, bool>);

impl History {
    pub fn visit(&mut self, address: &str, was_posted: bool) {
        *self.0.entry(address.into()).or_default() |= was_posted;
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }

    /// How many addresses it holds, for `had`.
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    /// Whether the task had been there before that mark.
    pub fn had(&self, address: &str, mark: usize) -> bool {
        self.0.get_index_of(address).is_some_and(|at| at < mark) && mark < MAX_KEPT
    }

    pub fn was_posted(&self, address: &str) -> bool {
        self.0.get(address) == Some(&true)
    }
}

pub async fn may_go_back(page: &dyn Page, history: &History, log: &CommitLog) -> Attempt {
    let Some(EarlierPage { url, was_submitted }) = page.earlier_page().await? else { return Ok(()) };
    if was_submitted && history.was_posted(&url) || log.safe_address(&url) != Some(&url) {
        let why =
            "the earlier page is the answer to a form or to a gated press, and going back to it could send that again";
        return Err(Failure::refused(why).into());
    }
    Ok(())
}
