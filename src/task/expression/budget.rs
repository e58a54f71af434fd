//! Bounds an expression's work. It has no loops, so only the size of its values can make it slow.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use minijinja::Error;

use super::values::fault;

/// In bytes and items: room to go through the largest list a few times.
const MAX_WORK: usize = 32 << 20;

#[derive(Clone, Default)]
pub struct Budget(Arc<AtomicUsize>);

impl Budget {
    /// Call it before the work is done.
    pub fn spend(&self, work: usize) -> Result<(), Error> {
        let work = work.min(MAX_WORK + 1);
        let is_within = self.0.fetch_add(work, Ordering::Relaxed) + work <= MAX_WORK;
        is_within.then_some(()).ok_or_else(|| fault("it goes through more data than an expression may"))
    }
}
