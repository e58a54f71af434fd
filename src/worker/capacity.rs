//! A worker's capacity for tasks: slots for those that run, and places for paused ones that keep their browsers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::lock;
use crate::metrics::Metrics;
use crate::task::{TaskId, TenantId};

pub struct Capacity {
    slots: Arc<Semaphore>,
    freed: Notify,
    /// The one that a person looked at longest ago first.
    paused: Mutex<VecDeque<(TaskId, TenantId, CancellationToken)>>,
    max_paused: usize,
    metrics: Arc<Metrics>,
}

pub struct Slot {
    capacity: Arc<Capacity>,
    permit: Option<OwnedSemaphorePermit>,
}

pub struct PausedBrowser {
    capacity: Arc<Capacity>,
    task_id: TaskId,
    /// Its place is wanted for a newer pause, so this one has to be parked.
    pub wanted: CancellationToken,
}

impl Capacity {
    pub fn new(slots: u16, max_paused: u16, metrics: Arc<Metrics>) -> Arc<Self> {
        metrics.slots.set(slots.into());
        Arc::new(Self {
            slots: Arc::new(Semaphore::new(slots.into())),
            freed: Notify::new(),
            paused: Mutex::default(),
            max_paused: max_paused.into(),
            metrics,
        })
    }

    /// For a new task. It gets none while an answered task is waiting in [`Self::slot`].
    pub fn try_slot(self: &Arc<Self>) -> Option<Slot> {
        self.slots.clone().try_acquire_owned().ok().map(|permit| self.occupy(Some(permit)))
    }

    pub async fn slot(self: &Arc<Self>) -> Slot {
        self.occupy(self.slots.clone().acquire_owned().await.ok())
    }

    fn occupy(self: &Arc<Self>, permit: Option<OwnedSemaphorePermit>) -> Slot {
        self.metrics.slots_busy.inc();
        Slot { capacity: self.clone(), permit }
    }

    pub async fn slot_freed(&self) {
        self.freed.notified().await;
    }

    /// If there is no room, the tenant that has the most gives up its oldest.
    pub fn hold_paused(self: &Arc<Self>, tenant: &TenantId, task_id: &TaskId) -> PausedBrowser {
        let wanted = CancellationToken::new();
        let mut paused = lock(&self.paused);
        paused.push_back((task_id.clone(), tenant.clone(), wanted.clone()));
        if paused.len() > self.max_paused {
            let held = |at: &usize| paused.iter().filter(|other| other.1 == paused[*at].1).count();
            let oldest = (0..paused.len()).rev().max_by_key(held);
            oldest.and_then(|at| paused.remove(at)).inspect(|(.., wanted)| wanted.cancel());
        }
        self.metrics.paused_browsers.inc();
        PausedBrowser { capacity: self.clone(), task_id: task_id.clone(), wanted }
    }

    /// A person is using this task's browser, so it is the last to be parked.
    pub fn touch(&self, task_id: &TaskId) {
        let mut paused = lock(&self.paused);
        let held = paused.iter().position(|(id, ..)| id == task_id).and_then(|place| paused.remove(place));
        paused.extend(held);
    }
}

impl Slot {
    /// Gives it back without waking the claimer, which has just found nothing for it.
    pub fn unused(mut self) {
        self.permit = None;
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.capacity.metrics.slots_busy.dec();
        if let Some(permit) = self.permit.take() {
            drop(permit);
            self.capacity.freed.notify_one();
        }
    }
}

impl Drop for PausedBrowser {
    fn drop(&mut self) {
        self.capacity.metrics.paused_browsers.dec();
        lock(&self.capacity.paused).retain(|(id, ..)| *id != self.task_id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_looked_at_longest_ago_is_parked_first() {
        let capacity = Capacity::new(1, 2, Arc::new(Metrics::new().unwrap()));
        let hold = |task: &str| capacity.hold_paused(&"acme".into(), &task.into());
        let (first, second) = (hold("first"), hold("second"));
        capacity.touch(&"first".into());
        let third = hold("third");
        assert_eq!([first, second, third].map(|held| held.wanted.is_cancelled()), [false, true, false]);
    }

    #[test]
    fn a_tenant_with_many_pauses_parks_only_its_own() {
        let capacity = Capacity::new(1, 3, Arc::new(Metrics::new().unwrap()));
        let quiet = capacity.hold_paused(&"quiet".into(), &"only".into());
        let noisy = ["a", "b", "c", "d"].map(|task| capacity.hold_paused(&"noisy".into(), &task.into()));
        assert!(!quiet.wanted.is_cancelled());
        assert_eq!(noisy.each_ref().map(|held| held.wanted.is_cancelled()), [true, true, false, false]);
    }
}
