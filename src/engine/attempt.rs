//! What one attempt at a step comes to, and what the attempts so far have tried.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::entered::Changed;
use super::halt::{Halt, Interrupt};
use super::host::FileFault;
use super::pause::Pause;
use super::program::{Failure, Frame, FrameKind};
use crate::browser::BrowserError;
use crate::dom::matching::Use;
use crate::dom::{Found, Handle};
use crate::task::{Step, Target};

/// `Ok` means that the step, or the part of it that was called, is done.
pub type Attempt<T = ()> = Result<T, Unfinished>;

/// What the runner is to do about a step that is not done.
pub enum Unfinished {
    /// Part of it is. Attempt the rest, with its time afresh.
    Progress,
    /// The page changed under the attempt, and nothing was done. Attempt it again at once.
    Stale,
    /// The page lacks what it needs. Wait for a change, and fail like this when its time is up.
    Wait(Failure),
    /// An answer that it needs is on its way. Wait for a change, for as long as the step says so.
    Busy,
    Blocked(Obstacle),
    Ask(Box<Pause>),
    /// These steps stand for it.
    Enter(Box<Frame>),
    Failed(Failure),
    Halted(Halt),
}

pub enum Obstacle {
    /// An alert or a consent banner, by the control that answers it.
    Notice(Found),
    /// The target lies under this node, if that is known.
    Covered(Found, Option<Handle>),
    /// The target is disabled, perhaps only until the last field is left.
    Disabled(Found),
    /// The target is behind a dialog.
    Behind(Found),
    /// A field of the form that is about to be sent has lost its value.
    Changed(Box<Changed>),
    /// The target may be in a row that its list has not drawn.
    Undrawn(Box<Target>, Use),
    /// None is known, though one would explain why the step cannot go on. If there is none, `otherwise` stands.
    Suspected { suspects: Suspects, otherwise: Box<Unfinished> },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Suspects {
    /// A sign-in or a challenge. A step that only checks the page leaves its layers alone.
    Walls,
    WallsAndLayers,
}

impl Unfinished {
    /// What the step needs is not on the page, or something keeps it away.
    pub fn absent(what: impl Into<String>) -> Self {
        Self::Wait(Failure::not_found(what)).unless(Suspects::WallsAndLayers)
    }

    pub fn enter(kind: FrameKind, steps: impl Into<Arc<[Step]>>) -> Self {
        Self::Enter(Box::new(Frame::new(kind, steps)))
    }

    /// This, unless the runner finds one of the suspects in the way.
    pub fn unless(self, suspects: Suspects) -> Self {
        Self::Blocked(Obstacle::Suspected { suspects, otherwise: Box::new(self) })
    }
}

impl From<Failure> for Unfinished {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Pause> for Unfinished {
    fn from(pause: Pause) -> Self {
        Self::Ask(Box::new(pause))
    }
}

impl From<Halt> for Unfinished {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl From<FileFault> for Unfinished {
    fn from(fault: FileFault) -> Self {
        match fault {
            FileFault::Failed(why) => Failure::incomplete(why).into(),
            FileFault::Interrupt(interrupt) => interrupt.into(),
        }
    }
}

impl From<Interrupt> for Unfinished {
    fn from(interrupt: Interrupt) -> Self {
        Self::Halted(interrupt.into())
    }
}

impl From<BrowserError> for Unfinished {
    fn from(fault: BrowserError) -> Self {
        match fault {
            BrowserError::Gone | BrowserError::Dialog => Self::Stale,
            fault => Self::Halted(fault.into()),
        }
    }
}

/// A way past an obstacle. Each is tried once for each part of a step.
#[derive(PartialEq)]
pub enum Recovery {
    Blur,
    Press(Handle),
    Escape,
    PressOutside,
    AnswerDialog,
    /// Every way to clear the page's layers has been tried.
    Layers,
    Tooltips,
    Vision,
    /// Through the lists that draw only the rows in view.
    Scroll,
}

/// The attempts at one step, or at one part of it.
pub struct Attempts {
    pub timeout: Duration,
    began: Instant,
    tried: Vec<Recovery>,
}

impl Attempts {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, began: Instant::now(), tried: Vec::new() }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Whether this much time has passed, or all that the step has.
    pub fn have_lasted(&self, time: Duration) -> bool {
        self.elapsed() >= time.min(self.timeout)
    }

    pub fn are_spent(&self) -> bool {
        self.have_lasted(self.timeout)
    }

    /// Starts on the next part, with all of the time and every recovery.
    pub fn restart(&mut self) {
        *self = Self::new(self.timeout);
    }

    /// Time that went on an obstacle or on a person does not count.
    pub fn restart_clock(&mut self) {
        self.began = Instant::now();
    }

    /// Whether this is the first time that the recovery comes up.
    pub fn first(&mut self, recovery: Recovery) -> bool {
        let is_new = !self.have_tried(&recovery);
        self.tried.extend(is_new.then_some(recovery));
        is_new
    }

    pub fn have_tried(&self, recovery: &Recovery) -> bool {
        self.tried.contains(recovery)
    }
}
