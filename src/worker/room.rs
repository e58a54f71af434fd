//! A worker's room for tasks: slots for those that run, and seats for paused ones that keep their browsers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::lock;
use crate::metrics::Metrics;

pub struct Room {
    slots: Arc<Semaphore>,
    freed: Notify,
    /// By task id, the one that a person looked at longest ago first.
    seats: Mutex<VecDeque<(String, CancellationToken)>>,
    max_seats: usize,
    metrics: Arc<Metrics>,
}

pub struct Slot {
    room: Arc<Room>,
    permit: Option<OwnedSemaphorePermit>,
}

pub struct Seat {
    room: Arc<Room>,
    task_id: String,
    /// The seat is wanted for a newer pause, so this one has to be parked.
    pub wanted: CancellationToken,
}

impl Room {
    pub fn new(slots: u16, max_seats: u16, metrics: Arc<Metrics>) -> Arc<Self> {
        metrics.slots.set(slots.into());
        Arc::new(Self {
            slots: Arc::new(Semaphore::new(slots.into())),
            freed: Notify::new(),
            seats: Mutex::default(),
            max_seats: max_seats.into(),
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
        Slot { room: self.clone(), permit }
    }

    pub async fn slot_freed(&self) {
        self.freed.notified().await;
    }

    pub fn seat(self: &Arc<Self>, task_id: &str) -> Seat {
        let wanted = CancellationToken::new();
        let mut seats = lock(&self.seats);
        seats.push_back((task_id.to_owned(), wanted.clone()));
        let excess = seats.len().saturating_sub(self.max_seats);
        seats.drain(..excess).for_each(|(_, oldest)| oldest.cancel());
        self.metrics.paused_browsers.inc();
        Seat { room: self.clone(), task_id: task_id.to_owned(), wanted }
    }

    /// A person is using this task's browser, so it is the last to be parked.
    pub fn touch(&self, task_id: &str) {
        let mut seats = lock(&self.seats);
        let seat = seats.iter().position(|(id, _)| id == task_id).and_then(|place| seats.remove(place));
        seats.extend(seat);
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
        self.room.metrics.slots_busy.dec();
        if let Some(permit) = self.permit.take() {
            drop(permit);
            self.room.freed.notify_one();
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.room.metrics.paused_browsers.dec();
        lock(&self.room.seats).retain(|(id, _)| *id != self.task_id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_looked_at_longest_ago_is_parked_first() {
        let room = Room::new(1, 2, Arc::new(Metrics::new().unwrap()));
        let (first, second) = (room.seat("first"), room.seat("second"));
        room.touch("first");
        let third = room.seat("third");
        assert_eq!([first, second, third].map(|seat| seat.wanted.is_cancelled()), [false, true, false]);
    }
}
