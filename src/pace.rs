//! A rate limit: a second's worth of requests may start at once, and the rest are spaced out.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

pub struct Pace {
    gap: Duration,
    burst: Duration,
    /// When the next request would start if none came in a burst.
    due: Mutex<Instant>,
}

impl Pace {
    pub fn new(per_second: Option<u32>) -> Self {
        let gap = per_second.map_or(Duration::ZERO, |count| Duration::from_secs(1) / count.max(1));
        Self { gap, burst: Duration::from_secs(1) - gap, due: Mutex::new(Instant::now()) }
    }

    /// Takes a turn, and says when it is.
    pub fn next_turn(&self) -> Instant {
        let (mut due, now) = (self.due(), Instant::now());
        let turn = now + due.duration_since(now).saturating_sub(self.burst);
        *due = now.max(*due) + self.gap;
        turn
    }

    /// Takes a turn only if one is free.
    pub fn admits(&self, now: Instant) -> bool {
        let mut due = self.due();
        let is_free = due.duration_since(now) <= self.burst;
        if is_free {
            *due = now.max(*due) + self.gap;
        }
        is_free
    }

    /// Gives no turn for this long.
    pub fn hold(&self, wait: Duration) {
        let mut due = self.due();
        *due = (Instant::now() + wait + self.burst).max(*due);
    }

    fn due(&self) -> MutexGuard<'_, Instant> {
        self.due.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_admits_a_seconds_burst_and_saves_no_more() {
        let (pace, start) = (Pace::new(Some(4)), Instant::now());
        let admitted = |millis| (0..9).filter(|_| pace.admits(start + Duration::from_millis(millis))).count();
        assert_eq!([admitted(0), admitted(500), admitted(60_000)], [4, 2, 4]);
    }
}
